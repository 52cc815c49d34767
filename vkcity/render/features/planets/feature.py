"""The passes of a frame of planets, in order."""

from contextlib import closing
from typing import cast

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import normalised
from vkcity.gpu.drawing import Target
from vkcity.model.instances import Layer
from vkcity.render.context import FrameContext
from vkcity.render.drawing import tally_counts
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.planets.patches import Patches
from vkcity.render.features.planets.pool import PatchPool
from vkcity.render.features.planets.shading import PlanetShading
from vkcity.render.targets import SCREEN, Outputs, RenderTargets
from vkcity.render.views import perspective, view_record
from vkcity.world.sources.planets import PlanetSource

FLAT_SPACE = (0.05, 0.06, 0.09, 1.0)
FLAT_LIGHT = normalised([-0.5, 0.7, -0.5])  # Along the camera's right, up and forward.
SKY_DISTANCE = (1e30, 0.0, 0.0, 0.0)


class Planets(RenderFeature):
    draws_flat = True
    GLARE = 0.4  # Between the city's bloom by day, at 0, and by night.

    def open(self) -> None:
        self._system = cast(PlanetSource, self.world.source).system
        self.pool = self.closing.enter_context(closing(PatchPool(self.scene.device, self._system)))
        self._light = np.zeros(3, np.float32)

    def stream(self, context: FrameContext) -> bool:
        return self.pool.stream(context)

    def add_flat(self, setup: FrameSetup) -> Outputs:
        color = setup.graph.image(setup.size, SCREEN)
        targets = self._draw(setup, Target(color, True, background=FLAT_SPACE), "flat", self._light)
        self._shading: PlanetShading | None = None
        return Outputs(color, targets, self.pool.legend)

    def add_passes(self, setup: FrameSetup) -> Outputs:
        """Returns outputs whose colour is HDR, still to be post-processed."""
        distances = setup.graph.image(setup.size, "R32_SFLOAT", storage=True)
        targets = self._draw(setup, Target(distances, True, background=SKY_DISTANCE), "distance")
        self._shading = PlanetShading(setup, self._system, distances, targets.depth)
        return Outputs(self._shading.picture, targets, self.pool.legend)

    def update(self, context: FrameContext) -> None:
        camera, size, shift = context.camera, context.config.size, context.sample.shift
        places = self._system.places(context.time, context.hour)
        standing = self._system.standing(camera.eye, context.time, context.hour)
        self._camera.records[0] = view_record(perspective(camera, size, shift), (0, 0, 0), Layer.SOLID, size)
        self.patches.update(places.centres - camera.eye, standing)
        if self._shading:
            self._shading.update(camera, shift, places, standing)
        else:
            self._light[:] = FLAT_LIGHT @ camera.basis()

    def _draw(self, setup: FrameSetup, first: Target, shader: str, *push: NDArray) -> RenderTargets:
        graph, self._camera = setup.graph, setup.camera
        self.patches = Patches(graph, self.pool, setup.camera, setup.settings)
        targets = RenderTargets(graph, first, graph.image(setup.size, "D32_SFLOAT"))
        self.patches.draw(targets, f"planets/patches/{shader}", setup.culling_live, *push)
        self.stats |= tally_counts(graph, [listed.tally for listed in self.patches.lists])
        self.stats["gpu_bytes"] = sum(buffer.size for buffer in self.pool.buffers)
        return targets
