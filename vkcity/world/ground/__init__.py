"""The ground: how high it is, what covers it, and the meshes that show it."""
