"""A world's `MaterialTable` on the GPU."""
