"""Streamers keep in the store the parts of a world that exist only near the camera."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from vkcity.render.context import FrameContext
from vkcity.render.features.lights.lighting import Lighting
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.moving import Mover
from vkcity.scene.settings import Render
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.tiles.streamer import TileStreamer

FRAME_BUDGET = 0.004  # Seconds of each submitted frame in which streamers may start work.


class Streamer(Protocol):
    def stream(self, context: FrameContext, settings: Render, deadline: float) -> bool:
        """Bring the store up to date for a context, and say whether it now is.

        No step but the first starts once `perf_counter()` passes the deadline. With an infinite one, what is
        drawn must depend on the context and the settings alone. Nothing to do must cost a few microseconds.
        """
        ...


def streamers_for(
    world: World, store: GpuScene, movers: Sequence[Mover], tiles: "TileStreamer | None"
) -> list[Streamer]:
    """Each is imported here, so that a scene pays only for its own."""
    streamers: list[Streamer] = []
    if tiles:
        from vkcity.render.features.agents.commuters import CommuterStreamer
        from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
        from vkcity.render.features.tiles.streamer import Herald

        streamers.append(Herald(tiles))
        if crowds := [mover for mover in movers if isinstance(mover, OutdoorCrowd)]:
            streamers.append(CommuterStreamer(tiles.world, crowds, tiles.workers))
    if world.interiors and world.interiors.radius:
        from vkcity.render.features.indoor_crowd.feature import IndoorStreamer
        from vkcity.render.features.interiors.streamer import InteriorStreamer

        streamers += [InteriorStreamer(world.interiors, store), IndoorStreamer(world, store)]
    if tiles:
        streamers.append(tiles)
    if world.hills:
        from vkcity.render.features.terrain.hills import add_hills

        add_hills(world.hills, store)
    if world.field:
        from vkcity.render.features.terrain.streamer import TerrainStreamer

        streamers.append(TerrainStreamer(world.field, store))
    store.lighting = Lighting(world, store)
    store.closing.callback(store.lighting.close)
    return [*streamers, store.lighting]
