"""Datasets on disk: their folder, their cameras, and the poses that users bring."""
