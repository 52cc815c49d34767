"""The city from straight above."""
