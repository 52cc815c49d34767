"""A map's land and water, flat or on hills, and the meshes that show them."""
