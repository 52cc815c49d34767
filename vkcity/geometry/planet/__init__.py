"""Whole planets as meshes."""

from vkcity.geometry.planet.mesh import PlanetMesh, planet_mesh

__all__ = ["PlanetMesh", "planet_mesh"]
