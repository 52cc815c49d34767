"""What emits particles, and where. The renderer moves them."""
