"""The sun's shadows in the rooms close to the eye, which the static cascades leave out.

The cascades hold each building as a closed shell. The still layer holds the floors near the eye with their
panes cut out, and of the rest of the city only the faces that look away from the sun. So a building's sunny
side lets the light in, while its other wings and its neighbours still cast. The moving layer holds what moves
at the height of those floors: their slabs stop the shadows of the people above.
"""

from dataclasses import replace

import numpy as np

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.cached_map import CachedMap, MapViews
from vkcity.render.context import FrameContext
from vkcity.render.culling import cull
from vkcity.render.drawing import CASTERS, Program, draws
from vkcity.render.features.lights.layouts import NEAR_CELL, NEAR_RADIUS
from vkcity.render.features.sun_shadows.layouts import SHADOW_REACH
from vkcity.render.frame_constants import FrameConstants
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.page import Page
from vkcity.render.views import Size, view_record

LAYERS = Layer.CASTER | Layer.DYNAMIC_CASTER
FAR_SIDES = CASTERS._replace(raster=replace(CASTERS.raster, cull="FRONT"))
BOTH_SIDES = CASTERS._replace(raster=replace(CASTERS.raster, cull="NONE"))


class NearLayer:
    """One shadow map, redrawn when it is both needed and out of date."""

    def __init__(self, graph: FrameGraph, casters: list[tuple[list[Page], Program]], resolution: int) -> None:
        side = resolution if any(pages for pages, _ in casters) else 1
        self.image = graph.image((side, side), "D32_SFLOAT")
        self.is_stale = self._is_drawn = self._is_blank = True
        with graph.section("near sun", lambda: self._is_drawn):
            self.views = views = MapViews(graph, (side, side))
            drawing = [
                draw
                for pages, program in casters
                for draw in draws(cull(graph, pages, views.culled), views.program(program))
            ]
            graph.render(drawing, depth=views.target(self.image))

    def update(self, is_needed: bool) -> None:
        self._is_drawn = self._is_blank or (is_needed and self.is_stale)
        self.is_stale, self._is_blank = self.is_stale and not self._is_drawn, False


class NearSun:
    """The still and the moving layer, which share the view of one `CachedMap`."""

    def __init__(
        self, graph: FrameGraph, scene: GpuScene, floors: list[Page], constants: FrameConstants, sizes: Size
    ) -> None:
        self._record, self._floors, self._moving_pages = constants.record, floors, scene.moving
        self._map = CachedMap((sizes[0], sizes[0]), NEAR_RADIUS, (SHADOW_REACH, NEAR_RADIUS), NEAR_CELL)
        self._heights: tuple[float, float] | None = None
        self._goal: object = None
        still = [(scene.outdoors, FAR_SIDES), (floors, BOTH_SIDES)] if floors else []
        self._still = NearLayer(graph, still, sizes[0])
        self._moving = NearLayer(graph, [(scene.moving, CASTERS)] if floors else [], sizes[1])
        self.bindings = {
            "still_shadows": Sampled(self._still.image, "compare"),
            "moving_shadows": Sampled(self._moving.image, "compare"),
        }

    def forget(self, still: bool, moving: bool) -> None:
        self._still.is_stale |= still
        self._moving.is_stale |= moving

    def update(self, context: FrameContext, is_sunlit: bool, heights: tuple[float, float]) -> None:
        """Call it after the cascades' update, whose axes it shares. The floors lie between `heights`."""
        self._map.invalidate(context.dirty)
        self._map.take_edits(context.dirty)
        is_read = is_sunlit and any(page.region_count[0] for page in self._floors)
        goal = context.camera.eye, context.sun, context.sample, heights
        if is_read and (goal != self._goal or not self._map.held):
            self._goal = goal
            self._follow(context, heights)
        if is_read and (self._still.is_stale or self._map.outdated is not None):
            self._still.views.aim(self._map, LAYERS, is_whole=self._still.is_stale)
            self._still.is_stale = True
        if is_read:
            self._record["eye_in_near"] = self._map.offset
        self._still.update(is_read)
        self._moving.update(is_read and bool(self._moving_pages))

    def _follow(self, context: FrameContext, heights: tuple[float, float]) -> None:
        self._map.turn(self._record["cascades"]["basis"][0].astype(np.float64), context.sample.offset)
        if (lag := self._map.follow(context.camera.eye)) or heights != self._heights:
            self.forget(bool(lag), True)
            self._heights, moving = heights, self._moving.views
            # Culling keeps depths from 0 to 1, so mapping the heights to those culls what is above or below.
            (matrix, middle), (low, high) = self._map.projection(), heights
            moving.drawn.records[0] = view_record(matrix, middle, LAYERS, self._map.size)
            matrix[2] = np.divide((0, 1, 0, middle[1] - low), high - low)
            moving.culled.records[0] = view_record(matrix, middle, LAYERS, self._map.size)
