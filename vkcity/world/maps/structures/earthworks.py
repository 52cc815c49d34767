"""The ground with the tops of ramps and embankments, and the floors of cuttings, in its place."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.model.builder import face_normals
from vkcity.model.plane import from_pairs
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.structures.plates import HALVES

STEEPEST = 0.5  # The least y of the unit normal of a face that counts as a top.
SHORTEST_NORMAL = 1e-6  # Of a triangle that has an area.


class Earthworks(Ground):
    def __init__(self, quads: Floats, holes: MapLayer, ground: Ground) -> None:
        """`quads` are F x 4 x 3 corners of what has no air under it. `ground` is not drawn in `holes`."""
        triangles = quads[:, HALVES].reshape(-1, 3, 3)
        normals = face_normals(triangles)
        tops = triangles[normals[:, 1] > STEEPEST * np.linalg.norm(normals, axis=1) + SHORTEST_NORMAL]
        self._tops = TriangulatedGround(from_pairs(tops[..., ::2]), tops[..., 1], ground)
        self._holes, self._ground = shapely.MultiPolygon(list(holes.shapes)), ground
        shapely.prepare(self._holes)

    @property
    def span(self) -> tuple[float, float]:
        return self._tops.span

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        every = points.ravel()
        heights, (found, _, tops) = self._ground.under(every), self._tops.locate(every)
        heights[found[shapely.contains_xy(self._holes, every.real[found], every.imag[found])]] = -np.inf
        np.maximum.at(heights, found, tops)
        return heights.reshape(points.shape)
