"""The hills round a city. They cast no shadows, since few of them lie within the last cascade."""

from contextlib import closing

import numpy as np

from vkcity.model.instances import Layer
from vkcity.render.feature import RenderFeature
from vkcity.render.features.terrain.mesher import ChunkMesher, prepare_hill_kernels
from vkcity.world.sources.city import CitySource


class DistantHills(RenderFeature):
    draws_flat = True

    def open(self) -> None:
        source = self.world.source
        self._hills = source.hills if isinstance(source, CitySource) else None
        if self._hills:
            prepare_hill_kernels(self.scene.device)  # They compile while the rest is made.

    def load(self) -> None:
        if hills := self._hills:
            page = self.scene.outdoors[-1]
            mesher = self.closing.enter_context(closing(ChunkMesher(page, shaded=False)))
            # Nothing waits for the job: a height field always fits in the room that is first reserved.
            job = mesher.start(hills.recipes(), drop_buried=False)
            regions = np.concatenate([brick.region for bricks in job.bricks for brick in bricks])
            regions["layers"], self.stats["gpu_bytes"] = Layer.SOLID, mesher.gpu_bytes
            page.relist(("hills",), regions)
