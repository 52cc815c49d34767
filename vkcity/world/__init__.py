"""What exists, in NumPy and with no GPU: streets, buildings and the geometry that shows them."""
