"""A cached map of the city from straight above, which holds its lamplight and the heights of its roofs.

One look-up tells a pixel which street lamps shine on it and how deep it lies in a street canyon. On uneven
ground it takes two, since the map then also holds how high those lamps stand.
"""

from vkcity.gpu.drawing import Target
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.cached_map import CachedMap
from vkcity.render.context import FrameContext
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import Program, ShaderInputs, draws
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.overhead.layouts import OVERHEAD_RADIUS, OVERHEAD_REACH
from vkcity.render.targets import HDR

PITCH, REACH = 640.0, (OVERHEAD_REACH, OVERHEAD_REACH)
LAMP_SIZE, HEIGHT_SIZE = (2048, 2048), (640, 640)
FROM_DEPTH = {"FROM_DEPTH": True}

HEIGHTS = Program("geometry/depth", None)
POOLS = Program("overhead/pool", "overhead/pool", Raster(blend="add"))


class Overhead(RenderFeature):
    """`SunShadows` refreshes it, so that the two do not both make one frame heavy."""

    def add_passes(self, setup: FrameSetup) -> ShaderInputs:
        graph, self._pages = setup.graph, [] if self.scene.has_terrain else self.scene.outdoors
        self._heights = CachedMap(HEIGHT_SIZE, OVERHEAD_RADIUS, REACH, PITCH)
        self._lamps = CachedMap(LAMP_SIZE, OVERHEAD_RADIUS, REACH, PITCH)
        self._draws_heights = self._draws_lamps = True
        self._offset = setup.constants.record["eye_in_map"]
        self._is_uneven = self.world.source.is_uneven
        uneven = {"UNEVEN": self._is_uneven}
        depth = graph.image(HEIGHT_SIZE, "D32_SFLOAT")
        ground = graph.image(HEIGHT_SIZE, "D32_SFLOAT") if self._is_uneven else depth
        across, blurred = (graph.image(HEIGHT_SIZE, "R16_SFLOAT") for _ in range(2))
        overhead = graph.image(LAMP_SIZE, HDR)
        with graph.section("overhead maps", self.is_busy):
            self._views = make_views(graph, 2 + self._is_uneven)
            listed = cull(graph, self._pages, self._views)
        with graph.section("overhead maps", lambda: self._draws_heights):
            graph.render(draws(listed, HEIGHTS), depth=Target(depth, clear=True))
            if self._is_uneven:
                graph.render(draws(listed, HEIGHTS, view=2), depth=Target(ground, clear=True))
            reads = {"source": depth, "ground": ground}
            graph.fullscreen("overhead/blur", reads=reads, target=across, constants=FROM_DEPTH | uneven)
        with graph.section("overhead maps", lambda: self._draws_lamps):
            graph.fullscreen("overhead/blur", reads={"source": across, "ground": ground}, target=blurred)
            roofs = {"blurred": Sampled(blurred)}
            graph.fullscreen("overhead/heights", reads=roofs, target=overhead, constants=uneven)
            pools = POOLS._replace(inputs=ShaderInputs({}, uneven))
            graph.render(draws(listed, pools, view=1), [Target(overhead)])
        return ShaderInputs({"overhead": Sampled(overhead), "roof_heights": Sampled(blurred)}, uneven)

    def is_busy(self) -> bool:
        return self._draws_heights or self._draws_lamps

    def refresh(self, context: FrameContext, is_heavy: bool) -> bool:
        """Returns `is_busy`. With a budget, a map one cell behind is redrawn over two light frames."""
        (x, _, z), heights, lamps = context.camera.eye, self._heights, self._lamps
        for each in (heights, lamps) if self._pages else ():
            each.invalidate(context.dirty)
        lag = lamps.follow((x, 0, z))
        self._draws_lamps, self._draws_heights = bool(lag), bool(lag and heights.follow((x, 0, z)))
        if context.is_budgeted and lag <= 1:
            self._draws_lamps &= not (self._draws_heights or is_heavy)
            self._draws_heights &= not is_heavy
        self.is_behind = bool(lag) and not self._draws_lamps
        if self.is_busy():
            self._views.records["layers"] = 0
            if self._draws_heights:
                self._views.records[0] = heights.redraw(Layer.OCCLUDER)
                if self._is_uneven:
                    self._views.records[2] = heights.redraw(Layer.KEEPS_DETAIL)
            if self._draws_lamps:
                self._views.records[1] = lamps.redraw(Layer.POOL)
            self._views.records["eye"][:, 1] = context.level
        east, north, _ = lamps.offset
        self._offset[:] = east, -north
        return self.is_busy()
