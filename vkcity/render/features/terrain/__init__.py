"""Meshes fields on the GPU, straight into the store."""
