"""Rays and spheres against the triangles that a camera would draw, with no GPU.

This package compiles nothing until `searcher` is imported, which a world does at its first query.
"""

from vkcity.model.hits import Collider, Hit, Hits

__all__ = ["Collider", "Hit", "Hits"]
