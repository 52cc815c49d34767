"""Finds views of a world, and tours through it."""
