"""The `Renderer`, the scene on the GPU, culling, and the features that add passes to a frame."""
