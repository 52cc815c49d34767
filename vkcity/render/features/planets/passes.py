"""The passes of a frame of planets, in order."""

import numpy as np

from vkcity.arrays import normalised
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.schedule import Run
from vkcity.model.instances import Layer
from vkcity.render.context import FrameConstants, FrameContext
from vkcity.render.culling import make_views
from vkcity.render.features.planets.patches import Patches
from vkcity.render.features.planets.pool import PatchPool
from vkcity.render.features.planets.shading import Shading
from vkcity.render.features.post import feature
from vkcity.render.frame_passes import FramePasses
from vkcity.render.layouts import TALLY
from vkcity.render.targets import RenderTargets
from vkcity.render.views import Size, perspective, view_record
from vkcity.scene.settings import Render

MASSING_SPACE = (0.05, 0.06, 0.09, 1.0)
MASSING_LIGHT = normalised([-0.5, 0.7, -0.5])  # Along the camera's right, up and forward.
SKY_DISTANCE = (1e30, 0.0, 0.0, 0.0)
GLARE = 0.4  # Between the city's bloom by day, at 0, and by night.


class PlanetPasses(FramePasses):
    """The city's targets, statistics, bloom and tone mapping, with other passes before them."""

    def __init__(self, pool: PatchPool, graph: FrameGraph, settings: Render, size: Size) -> None:
        super().__init__(graph, size)
        self._system = pool.system
        self._camera = make_views(graph)
        self.patches = Patches(graph, pool, self._camera, settings)
        self.buffers = pool.buffers
        self.depth = graph.image(size, "D32_SFLOAT")
        self._light = np.zeros(3, np.float32)
        self._shading: Shading | None = None
        if settings.shading == "flat":
            self._add_massing()
        else:
            self._add_shaded(settings.quality == "high")
        self._tallies = [graph.report(listed.tally, TALLY.itemsize) for listed in self.patches.lists]

    def _add_massing(self) -> None:
        self.color = self.graph.image(self.size, feature.SCREEN)
        self.targets = RenderTargets(
            self.graph, Target(self.color, True, background=MASSING_SPACE), self.depth
        )
        self.patches.draw(self.targets, "planets/patches/flat", self._is_culling_live, self._light)

    def _add_shaded(self, high: bool) -> None:
        graph = self.graph
        distances = graph.image(self.size, "R32_SFLOAT", storage=True)
        self.targets = RenderTargets(graph, Target(distances, True, background=SKY_DISTANCE), self.depth)
        self.patches.draw(self.targets, "planets/patches/distance", self._is_culling_live)
        self._shading = Shading(graph, self._system, self._camera, distances, self.depth, high)
        exposure = FrameConstants(graph, self.size)
        exposure.record["daylight"]["lamps"] = GLARE
        picture = self._shading.picture
        screen = feature.tone_map(graph, picture, feature.bloom(graph, picture), exposure.bindings)
        self.color = feature.anti_alias(graph, screen) if high else screen

    def run(self, context: FrameContext, timed: bool, frozen: bool = False) -> Run:
        self._culling_live, camera = not frozen, context.camera
        places = self._system.places(context.time, context.hour)
        standing = self._system.standing(camera.eye, context.time, context.hour)
        self._camera.records[0] = view_record(
            perspective(camera, self.size), (0, 0, 0), Layer.SOLID, self.size
        )
        self.patches.update(places.centres - camera.eye, standing)
        if self._shading:
            self._shading.update(camera, places, standing)
        else:
            self._light[:] = MASSING_LIGHT @ camera.basis()
        return self.graph.run(timed)
