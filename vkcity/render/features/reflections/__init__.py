"""Screen-space reflections."""
