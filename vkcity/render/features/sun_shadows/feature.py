"""Cascaded shadows of the sun or moon, redrawn only when it moves or the eye leaves a cascade's cell.

A cascade is centred on a grid point near the eye, whichever way the camera faces, and measures levels of
detail from that point. So its content depends on that point and the light alone, and the cache is exact.
Casters that are streamed say where they changed. The window takes several frames over a wide cascade.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.context import FrameConstants, FrameContext
from vkcity.render.culling import cull, make_views
from vkcity.render.daylight import daylight
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.drawing import Program, overlapped
from vkcity.render.features.sun_shadows.sweep import Sweep
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.page import Page
from vkcity.render.views import orthographic, view_record
from vkcity.scene.camera import Camera, Point

FIRST_RADIUS = 32.0
CASCADE_RATIO = 3.6
RADII = FIRST_RADIUS * CASCADE_RATIO ** np.arange(CASCADE_COUNT)
CELL = 0.25  # The grid's pitch, in radii. A whole number of texels, so that shadows hold still as it moves.
PITCHES = RADII[:, None] * CELL
CASCADE_COVER = 0.85  # The share of its radius about the eye that a cascade is sure to hold.
SHADOW_REACH = 8192.0  # Metres towards the light. Away from it, nothing past the radius can cast into view.
# Besides Layer.CASTER, each cascade draws a layer of its own.
CASCADE_LAYERS = [1 << (24 + cascade) for cascade in range(CASCADE_COUNT)]
NEAREST_RECEIVERS = [0.0, *RADII[:-1] * CASCADE_COVER * 0.8]  # Each shades nothing nearer, even in blending.
BANDS = {3: 5, 4: 12}  # The cascades that the window sweeps, and in how many frames.

CASTERS = Program(
    "geometry/depth",
    None,
    Raster(cull="BACK", depth_test="GREATER", depth_write=True, depth_clamp=True, depth_bias=(0.0, -1.5)),
)


class SunShadows:
    def __init__(
        self,
        graph: FrameGraph,
        pages: list[Page],
        context: FrameConstants,
        resolution: int,
        cached: bool,
        dirty: DirtyRegions,
    ) -> None:
        self.is_behind = False
        self._size, self._cached = (resolution, resolution), cached
        self._dirty = dirty
        self._hour: float | None = None
        self._eye: Point | None = None
        self._basis: NDArray[np.float64] = np.zeros((3, 3))
        self._cells = np.full((CASCADE_COUNT, 3), np.nan)
        self.stale = [True] * CASCADE_COUNT
        self._record = context.record["cascades"]
        maps = graph.image(self._size, "D32_SFLOAT", layers=CASCADE_COUNT)
        self.bindings = {"sun_shadows": Sampled(maps, "compare")}
        with graph.section("sun shadows", lambda: any(self.stale)):
            self._views = make_views(graph, CASCADE_COUNT)
            casters = cull(graph, pages, self._views)
            for cascade in range(CASCADE_COUNT):
                with graph.section(when=partial(self._is_stale, cascade)):
                    parts = overlapped(casters, CASTERS, in_parts=True, view=cascade)
                    graph.render(parts, depth=Target(maps, True, cascade))
        with graph.section("sun shadows"):
            self._sweep = Sweep(graph, pages, CASTERS, maps, self._size)
        self._swept = np.zeros(3)

    def _is_stale(self, cascade: int) -> bool:
        return self.stale[cascade]

    def update(self, context: FrameContext, is_budgeted: bool, offer: Callable[[bool], bool]) -> None:
        """`offer` tells another map whether the frame is heavy, and says if it took the frame."""
        is_unmoved = (context.camera.eye, context.hour) == (self._eye, self._hour)
        if is_unmoved and self._cached and not self._dirty and not self.is_behind:
            self.stale = [False] * CASCADE_COUNT
            offer(False)
            self._sweep.step(False)
            return
        self._eye = context.camera.eye
        if context.hour != self._hour:
            self._hour, basis = (
                context.hour,
                Camera(daylight(context.hour)["key"].tolist(), (0, 0, 0)).basis(),
            )
            if not np.array_equal(basis, self._basis):
                self._basis, self._cells = basis, np.full_like(self._cells, np.nan)
        eye = self._basis @ context.camera.eye
        cells = np.round(eye / PITCHES)
        lags = np.abs(cells - self._cells).max(axis=1).tolist()
        self.stale = [
            not self._cached or self._is_due(cascade, lag, is_budgeted) for cascade, lag in enumerate(lags)
        ]
        if self._sweep.layer is not None and (
            self.stale[self._sweep.layer] or self._dirty or not is_budgeted
        ):
            self._sweep.layer = None
        self._cells[self.stale] = cells[self.stale]
        is_heavy = self.stale[min(BANDS) - 1]
        trailing = [cascade for cascade in BANDS if lags[cascade] and not self.stale[cascade]]
        self._sweep_on(cells, trailing, may_draw=not (offer(is_heavy) or is_heavy))
        self._record[0] = self._basis, eye - self._cells * PITCHES
        for cascade, stale in enumerate(self.stale) if any(self.stale) else ():
            matrix, centre, layers = self._view(cascade, cells[cascade])
            self._views.records[cascade] = view_record(matrix, centre, layers * stale, self._size)

    def _is_due(self, cascade: int, lag: float, is_budgeted: bool) -> bool:
        """Whether it must be drawn in this frame, given by how many cells it trails the eye."""
        if not lag <= (is_budgeted and cascade in BANDS):
            return True
        square = self._cells[cascade] * PITCHES[cascade], RADII[cascade]
        return self._dirty.touch(CASCADE_LAYERS[cascade], self._basis, *square)

    def _sweep_on(self, cells: NDArray[np.float64], trailing: list[int], may_draw: bool) -> None:
        if trailing and self._sweep.layer is None:
            cascade, self._swept = trailing[0], cells[trailing[0]]
            self._sweep.start(cascade, BANDS[cascade], *self._view(cascade, self._swept))
        self.is_behind = self._sweep.layer is not None
        if (done := self._sweep.step(may_draw)) is not None:
            self._cells[done] = self._swept

    def _view(self, cascade: int, cell: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[float], int]:
        matrix = orthographic(self._basis, RADII[cascade], SHADOW_REACH, RADII[cascade])
        return (
            matrix,
            (cell * PITCHES[cascade] @ self._basis).tolist(),
            Layer.CASTER | CASCADE_LAYERS[cascade],
        )
