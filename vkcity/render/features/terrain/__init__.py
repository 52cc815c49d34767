"""Meshes implicit terrain on the GPU by marching cubes, straight into a page of the `GpuScene`."""
