"""The passes of a frame of planets, in order."""

import numpy as np

from vkcity.arrays import normalised
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.schedule import Run
from vkcity.render import post
from vkcity.render.canvas import Canvas
from vkcity.render.culling import make_views
from vkcity.render.frame_passes import FramePasses
from vkcity.render.layouts import TALLY
from vkcity.render.planets.patches import Patches
from vkcity.render.planets.pool import PatchPool
from vkcity.render.planets.shading import Shading
from vkcity.render.shot import Shot, ShotRecord
from vkcity.render.views import Size, perspective, view_record
from vkcity.scene.settings import Render
from vkcity.world.batches import Layer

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
        self.color = self.graph.image(self.size, post.SCREEN)
        self.canvas = Canvas(self.graph, Target(self.color, True, background=MASSING_SPACE), self.depth)
        self.patches.draw(self.canvas, "planet/patches/flat", self._is_thawed, self._light)

    def _add_shaded(self, high: bool) -> None:
        graph = self.graph
        distances = graph.image(self.size, "R32_SFLOAT", storage=True)
        self.canvas = Canvas(graph, Target(distances, True, background=SKY_DISTANCE), self.depth)
        self.patches.draw(self.canvas, "planet/patches/distance", self._is_thawed)
        self._shading = Shading(graph, self._system, self._camera, distances, self.depth, high)
        exposure = ShotRecord(graph, self.size)
        exposure.record["daylight"]["lamps"] = GLARE
        picture = self._shading.picture
        screen = post.tone_map(graph, picture, post.bloom(graph, picture), exposure.bindings)
        self.color = post.anti_alias(graph, screen) if high else screen

    def run(self, shot: Shot, timed: bool, frozen: bool = False) -> Run:
        self._thawed, camera = not frozen, shot.camera
        places = self._system.places(shot.time, shot.hour)
        standing = self._system.standing(camera.eye, shot.time, shot.hour)
        self._camera.records[0] = view_record(
            perspective(camera, self.size), (0, 0, 0), Layer.SOLID, self.size
        )
        self.patches.update(places.centres - camera.eye, standing)
        if self._shading:
            self._shading.update(camera, places, standing)
        else:
            self._light[:] = MASSING_LIGHT @ camera.basis()
        return self.graph.run(timed)
