"""Cascaded shadows of the sun or moon, redrawn only when it moves or the eye leaves a cascade's cell.

A cascade is centred on a grid point near the eye, whichever way the camera faces, and measures levels of
detail from that point. So its content depends on that point and the light alone, and the cache is exact.
Casters that are streamed say where they changed.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Sampled
from vkcity.render.culling import cull, make_views
from vkcity.render.daylight import daylight
from vkcity.render.disturbances import Disturbances
from vkcity.render.geometry import STREAMS, Program, draws
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.page import Page
from vkcity.render.shot import Shot, ShotRecord
from vkcity.render.views import orthographic, view_record
from vkcity.scene.camera import Camera, Point
from vkcity.world.batches import Layer

FIRST_RADIUS = 32.0
CASCADE_RATIO = 3.6
RADII = FIRST_RADIUS * CASCADE_RATIO ** np.arange(CASCADE_COUNT)
CELL = 0.25  # The grid's pitch, in radii. A whole number of texels, so that shadows hold still as it moves.
CASCADE_COVER = 0.85  # The share of its radius about the eye that a cascade is sure to hold.
SHADOW_REACH = 8192.0  # Metres towards the light. Away from it, nothing past the radius can cast into view.
# Besides Layer.CASTER, each cascade draws a layer of its own.
CASCADE_LAYERS = [1 << (24 + cascade) for cascade in range(CASCADE_COUNT)]
NEAREST_RECEIVERS = [0.0, *RADII[:-1] * CASCADE_COVER * 0.8]  # Each shades nothing nearer, even in blending.

CASTERS = Program(
    "geometry/depth",
    None,
    Raster(
        STREAMS, cull="BACK", depth_test="GREATER", depth_write=True, depth_clamp=True, depth_bias=(0.0, -1.5)
    ),
)


class SunShadows:
    def __init__(
        self,
        graph: FrameGraph,
        pages: list[Page],
        shot: ShotRecord,
        resolution: int,
        cached: bool,
        disturbed: Disturbances,
    ) -> None:
        self._size, self._cached = (resolution, resolution), cached
        self._disturbed = disturbed
        self._hour: float | None = None
        self._eye: Point | None = None
        self._basis: NDArray[np.float64] = np.zeros((3, 3))
        self._cells = np.full((CASCADE_COUNT, 3), np.nan)
        self.stale = [True] * CASCADE_COUNT
        self._record = shot.record["cascades"]
        maps = graph.image(self._size, "D32_SFLOAT", layers=CASCADE_COUNT)
        self.bindings = {"sun_shadows": Sampled(maps, "compare")}
        with graph.section("sun shadows", lambda: any(self.stale)):
            self._views = make_views(graph, CASCADE_COUNT)
            casters = cull(graph, pages, self._views)
            for cascade in range(CASCADE_COUNT):
                with graph.section(when=partial(self._is_stale, cascade)):
                    graph.render(draws(casters, CASTERS, view=cascade), depth=Target(maps, True, cascade))

    def _is_stale(self, cascade: int) -> bool:
        return self.stale[cascade]

    def update(self, shot: Shot) -> None:
        is_unmoved = (shot.camera.eye, shot.hour) == (self._eye, self._hour)
        if is_unmoved and self._cached and not self._disturbed:
            self.stale = [False] * CASCADE_COUNT
            return
        self._eye = shot.camera.eye
        if shot.hour != self._hour:
            self._hour, basis = shot.hour, Camera(daylight(shot.hour)["key"].tolist(), (0, 0, 0)).basis()
            if not np.array_equal(basis, self._basis):
                self._basis, self._cells = basis, np.full_like(self._cells, np.nan)
        eye = self._basis @ shot.camera.eye
        pitch = RADII[:, None] * CELL
        cells = np.round(eye / pitch)
        self.stale = ((cells != self._cells).any(axis=1) | (not self._cached)).tolist()
        if self._disturbed:
            views = zip(self.stale, CASCADE_LAYERS, cells * pitch, RADII, strict=True)
            self.stale = [
                stale or self._disturbed.touch(layer, self._basis, *square) for stale, layer, *square in views
            ]
        self._cells = cells
        self._record[0] = self._basis, eye - cells * pitch
        if any(self.stale):
            self._aim(cells * pitch @ self._basis)

    def _aim(self, centres: NDArray[np.float64]) -> None:
        for cascade, (radius, centre, stale) in enumerate(zip(RADII, centres, self.stale, strict=True)):
            matrix = orthographic(self._basis, radius, SHADOW_REACH, radius)
            self._views.records[cascade] = view_record(
                matrix, centre, Layer.CASTER | CASCADE_LAYERS[cascade] if stale else 0, self._size
            )
