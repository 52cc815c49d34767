"""The user's own objects on the GPU."""
