"""A GPU-driven procedural world renderer."""
