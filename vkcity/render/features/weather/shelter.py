"""A top-down depth map round the eye, which keeps rain and snow off whatever is under a roof."""

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Sampled
from vkcity.model.instances import Layer
from vkcity.render.cached_map import CachedMap, MapViews
from vkcity.render.context import FrameContext
from vkcity.render.culling import cull
from vkcity.render.drawing import CASTERS, ShaderInputs, draws
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.particles.layouts import SHELTER_RADIUS, SHELTER_REACH
from vkcity.render.features.sun_shadows.layouts import CASCADE_LAYERS

SIZE, PITCH = (768, 768), 16.0
ROOFS = Layer.CASTER | CASCADE_LAYERS[0]  # Terrain casts by cascade, and is finest in the first.


def open_air(graph: FrameGraph) -> Bindings:
    """Stands in for the shelter map where nothing falls."""
    return {"shelter": Sampled(graph.image((1, 1), "D32_SFLOAT"), "compare"), "Shelter": graph.buffer(0)}


class Shelter(RenderFeature):
    def add_passes(self, setup: FrameSetup) -> ShaderInputs:
        graph, self._map = setup.graph, CachedMap(SIZE, SHELTER_RADIUS, (SHELTER_REACH, SHELTER_REACH), PITCH)
        if self.world.scene.weather.kind == "clear":
            return ShaderInputs(open_air(graph))
        self._stale, self._offset = True, np.zeros(3, np.float32)
        heights = graph.image(SIZE, "D32_SFLOAT")
        with graph.section("shelter map", lambda: self._stale):
            self._views = MapViews(graph, SIZE)
            roofs = draws(cull(graph, self.scene.outdoors, self._views.culled), self._views.program(CASTERS))
            graph.render(roofs, depth=self._views.target(heights))
        return ShaderInputs({"shelter": Sampled(heights, "compare"), "Shelter": graph.values(self._offset)})

    def update(self, context: FrameContext) -> None:
        if context.weather.kind != "clear":
            self._map.invalidate(context.dirty)
            self._map.take_edits(context.dirty)
            is_whole = bool(self._map.follow(context.camera.eye))
            self._stale = is_whole or self._map.outdated is not None
            if self._stale:
                self._views.aim(self._map, ROOFS, is_whole)
            east, north, down = self._map.offset
            self._offset[:] = east, -down, -north
