"""Terrain as scalar fields: what they are made of, and their values, with no GPU."""
