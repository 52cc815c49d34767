"""Streams the tiles of a large city, which other processes make."""
