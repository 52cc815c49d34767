"""The sun's shadows of what moves out of doors."""
