"""Streamers keep in the store the parts of a world that exist only near the camera."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from vkcity.render.lights.lighting import Lighting
from vkcity.render.moving import Mover
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.scene.settings import Render
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.tiles.streamer import TileStreamer

FRAME_BUDGET = 0.004  # Seconds of each submitted frame in which streamers may start work.


class Streamer(Protocol):
    def stream(self, shot: Shot, settings: Render, deadline: float) -> bool:
        """Bring the store up to date for a shot, and say whether it now is.

        No step but the first starts once `perf_counter()` passes the deadline. With an infinite one, what is
        drawn must depend on the shot and the settings alone. Nothing to do must cost a few microseconds.
        """
        ...


def streamers_for(
    world: World, store: Store, movers: Sequence[Mover], tiles: "TileStreamer | None"
) -> list[Streamer]:
    """Each is imported here, so that a scene pays only for its own."""
    streamers: list[Streamer] = []
    if tiles:
        from vkcity.render.agents.commuters import CommuterStreamer
        from vkcity.render.agents.throngs import Throngs
        from vkcity.render.tiles.streamer import Herald

        streamers.append(Herald(tiles))
        if throngs := [mover for mover in movers if isinstance(mover, Throngs)]:
            streamers.append(CommuterStreamer(tiles.world, throngs, tiles.workshop))
    if world.interiors and world.interiors.radius:
        from vkcity.render.agents.indoors import IndoorStreamer
        from vkcity.render.interiors.streamer import InteriorStreamer

        streamers += [InteriorStreamer(world.interiors, store), IndoorStreamer(world, store)]
    if tiles:
        streamers.append(tiles)
    if world.hills:
        from vkcity.render.terrain.hills import add_hills

        add_hills(world.hills, store)
    if world.field:
        from vkcity.render.terrain.streamer import TerrainStreamer

        streamers.append(TerrainStreamer(world.field, store))
    store.lighting = Lighting(world, store)
    store.closing.callback(store.lighting.close)
    return [*streamers, store.lighting]
