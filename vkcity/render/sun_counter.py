"""Counts on the GPU from how many directions of the sun each of many points is lit.

Each direction takes one shadow map, which is fitted to the points and reaches far towards the sun, and one
dispatch with a thread for each point.
"""

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu import transfer
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import CASTERS, overlapped
from vkcity.render.page import Page
from vkcity.render.views import orthographic, view_record
from vkcity.scene.camera import Camera

POINT = np.dtype([("position", "f4", 3), ("count", "f4")])
GROUP_SIZE = 64
FARTHEST_CASTER = 200_000.0  # Metres.
SLACK = 1.01, 0.05  # The map's half extents are so many times those of the points, and so many metres more.


class SunCounter:
    """Counts for up to `most` points at a time, in shadow maps of the pages, `side` texels wide."""

    def __init__(self, graph: FrameGraph, pages: list[Page], most: int, side: int) -> None:
        self._graph, self._size, self._views = graph, (side, side), make_views(graph)
        self._groups = np.array([*groups_for([most], GROUP_SIZE), 1, 1])
        self._points = graph.buffer(int(self._groups[0]) * GROUP_SIZE * POINT.itemsize)
        shadows = graph.image(self._size, "D32_SFLOAT")
        casters = overlapped(cull(graph, pages, self._views), CASTERS, in_parts=True)
        graph.render(casters, depth=Target(shadows, clear=True))
        graph.compute(
            "sun_hours/count",
            reads={"Views": self._views.buffer, "shadows": Sampled(shadows, "compare")},
            writes={"Points": self._points},
            groups=self._groups,
            constants={"GROUP_SIZE": GROUP_SIZE},
        )

    def count(self, points: Floats, suns: Floats) -> Floats:
        """For N x 3 points, how many of the M x 3 unit vectors reach the sky. A shadow's edge counts half."""
        low, high = points.min(axis=0), points.max(axis=0)
        middle, records = (low + high) / 2, np.zeros(len(points), POINT)
        records["position"], self._groups[:1] = points - middle, groups_for([len(points)], GROUP_SIZE)
        transfer.upload(self._points, records)
        for sun in suns:
            basis = Camera(sun.tolist(), (0, 0, 0)).basis()
            across, up, along = np.abs(basis) @ (high - middle) * SLACK[0] + SLACK[1]
            matrix = orthographic(basis / ((across,), (up,), (1,)), 1, FARTHEST_CASTER, along)
            self._views.records[0] = view_record(matrix, middle.tolist(), Layer.CASTER, self._size)
            self._graph.run()
        return transfer.download(self._points, POINT)["count"][: len(points)].astype(np.float64)
