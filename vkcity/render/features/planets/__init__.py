"""Planets in a scene: a pool of patches, and the passes that draw and shade them."""
