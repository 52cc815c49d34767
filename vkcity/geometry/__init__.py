"""Geometry made on the GPU. Each part is usable by itself, with no scene."""
