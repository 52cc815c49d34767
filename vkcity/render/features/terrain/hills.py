"""Puts a city's hills in the store."""

import numpy as np

from vkcity.model.instances import Layer
from vkcity.render.features.terrain.mesher import ChunkMesher
from vkcity.render.gpu_scene import GpuScene
from vkcity.world.terrain.hills import Hills


def add_hills(hills: Hills, store: GpuScene) -> None:
    """Nothing waits for them: a height field has fewer vertices than the room that a job is first given.

    They cast no shadows, since few of them lie within the last cascade.
    """
    page = store.outdoors[-1]
    mesher = store.keep(ChunkMesher(page, shaded=False))
    job = mesher.start(hills.recipes(), drop_buried=False)
    regions = np.concatenate([brick.region for bricks in job.bricks for brick in bricks])
    regions["layers"] = Layer.SOLID
    page.relist(("hills",), regions)
