"""Planets: their heights, looks, orbits and viewpoints."""
