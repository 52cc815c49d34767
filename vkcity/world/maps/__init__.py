"""A real map's buildings, roads, water and parks, made ready to draw and to drive on."""
