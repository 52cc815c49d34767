"""The city from straight above, kept until the eye has travelled far: its lamplight, and how tall it stands.

One look-up tells a pixel which street lamps shine on it and how deep it lies in a street canyon.
"""

import math

from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.context import FrameConstants, FrameContext
from vkcity.render.culling import cull, make_views
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.drawing import Program, draws
from vkcity.render.page import Page
from vkcity.render.views import orthographic, view_record
from vkcity.scene.camera import Camera

OVERHEAD_RADIUS = 2560.0
OVERHEAD_REACH = 1024.0  # Metres above and below the ground.
CELL = 640.0  # A whole number of texels, so that nothing shifts when the map moves.
LAMP_SIZE, HEIGHT_SIZE = (2048, 2048), (640, 640)
EVERY_LAYER = -1
DOWN_BASIS = Camera((0, 1, 0), (0, 0, 0)).basis()
DOWNWARD = orthographic(DOWN_BASIS, OVERHEAD_RADIUS, OVERHEAD_REACH, OVERHEAD_REACH)

HEIGHTS = Program("geometry/depth", None)
POOLS = Program("overhead/pool", "overhead/pool", Raster(blend="add"))


class Overhead:
    def __init__(
        self, graph: FrameGraph, pages: list[Page], context: FrameConstants, dirty: DirtyRegions
    ) -> None:
        self._dirty = dirty
        self._centre: tuple[float, ...] | None = None
        self._measured: tuple[float, ...] | None = None  # The centre of the half-blurred heights.
        self._measures = self._materials = True
        self.is_behind = False
        self._offset = context.record["eye_in_map"]
        depth = graph.image(HEIGHT_SIZE, "D32_SFLOAT")
        across, blurred = (graph.image(HEIGHT_SIZE, "R16_SFLOAT") for _ in range(2))
        overhead = graph.image(LAMP_SIZE, "R16G16B16A16_SFLOAT")
        self.bindings = {"overhead": Sampled(overhead), "roof_heights": Sampled(blurred)}
        with graph.section("overhead maps", self.is_busy):
            self._views = make_views(graph, 2)
            listed = cull(graph, pages, self._views)
        with graph.section("overhead maps", lambda: self._measures):
            graph.render(draws(listed, HEIGHTS), depth=Target(depth, clear=True))
            graph.fullscreen(
                "overhead/blur", reads={"source": depth}, target=across, constants={"FROM_DEPTH": True}
            )
        with graph.section("overhead maps", lambda: self._materials):
            graph.fullscreen("overhead/blur", reads={"source": across}, target=blurred)
            graph.fullscreen("overhead/heights", reads={"blurred": Sampled(blurred)}, target=overhead)
            graph.render(draws(listed, POOLS, view=1), [Target(overhead)])

    def is_busy(self) -> bool:
        return self._measures or self._materials

    def update(self, context: FrameContext, is_budgeted: bool, is_heavy: bool) -> bool:
        """In a hurry, a map one cell off serves until two light frames make the next. Returns `is_busy`."""
        x, _, z = context.camera.eye
        centre = (round(x / CELL) * CELL, 0.0, round(z / CELL) * CELL)
        if self._dirty and self._dirty.touch(
            EVERY_LAYER, DOWN_BASIS, DOWN_BASIS @ centre, OVERHEAD_RADIUS + 2 * CELL
        ):
            self._centre = self._measured = None
        self._measures, self._materials = centre not in (self._centre, self._measured), centre != self._centre
        if is_budgeted and self._centre and math.dist(centre, self._centre) < 2 * CELL:
            self._materials &= not (self._measures or is_heavy)
            self._measures &= not is_heavy
        self._measured = centre if self._measures else self._measured
        self._centre = shown = centre if self._materials or not self._centre else self._centre
        self.is_behind = shown != centre
        self._offset[:] = x - shown[0], z - shown[2]
        if self.is_busy():
            self._views.records[0] = view_record(
                DOWNWARD, centre, Layer.OCCLUDER * self._measures, HEIGHT_SIZE
            )
            self._views.records[1] = view_record(DOWNWARD, centre, Layer.POOL * self._materials, LAMP_SIZE)
        return self.is_busy()
