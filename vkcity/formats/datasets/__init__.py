"""Datasets on disk: their folder, their cameras, and the poses that users bring."""

MOST_FRAMES = 100_000
