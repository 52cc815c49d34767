"""Which store and which passes a scene has. Those of planets are imported only by a scene that has some."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.contents import Contents
from vkcity.render.frame_passes import FramePasses
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.moving import Mover
from vkcity.render.pipeline import SHADOW_RESOLUTION, Passes
from vkcity.render.streaming import Streamer, streamers_for
from vkcity.render.views import Size
from vkcity.scene.settings import Render, Scene
from vkcity.world.world import World, is_tiled

if TYPE_CHECKING:
    from vkcity.render.features.tiles.streamer import TileStreamer
    from vkcity.world.sources.planets import PlanetWorld
    from vkcity.world.sources.tiled import TiledWorld

DEPTH_BYTES, PIXEL_BYTES = 4, 80


class Stage(NamedTuple):
    """A world on the GPU, what keeps it up to date, and how to build the passes that draw it."""

    contents: Contents
    movers: list[Mover]
    streamers: list[Streamer]
    add_passes: Callable[[FrameGraph, Render, Size], FramePasses]


def expect_images(device: Device, scene: Scene, size: Size) -> None:
    """A low guess at the bytes of a frame's targets and the sun's shadow maps."""
    if device.traits.host_memory and scene.render.shading != "flat":
        shadows = CASCADE_COUNT * SHADOW_RESOLUTION[scene.render.quality] ** 2 * DEPTH_BYTES
        device.memory.expect_images(size[0] * size[1] * PIXEL_BYTES + shadows * (not scene.planets))


def open_stage(world: World, device: Device, cleanup: ExitStack) -> Stage:
    return (_open_planets if world.scene.planets else _open_batches)(world, device, cleanup)


def _open_planets(world: World, device: Device, cleanup: ExitStack) -> Stage:
    from vkcity.render.features.planets.passes import PlanetPasses
    from vkcity.render.features.planets.pool import PatchPool

    pool = cleanup.enter_context(closing(PatchPool(device, cast("PlanetWorld", world).system)))
    return Stage(pool, [], [pool], partial(PlanetPasses, pool))


def _open_batches(world: World, device: Device, cleanup: ExitStack) -> Stage:
    if world.hills:
        from vkcity.render.features.terrain.mesher import prepare_hill_kernels

        prepare_hill_kernels(device)  # While the tiles are made.
    store = cleanup.enter_context(closing(GpuScene(device)))
    tiles = _start_tiles(world, store)
    for number, batches in enumerate(world.tiles()):
        store.add(("tile", number), batches)
    movers = movers_for(world, store)

    def add_passes(graph: FrameGraph, settings: Render, size: Size) -> FramePasses:
        return Passes(graph, store, settings, size, movers, world)

    return Stage(store, movers, streamers_for(world, store, movers, tiles), add_passes)


def _start_tiles(world: World, store: GpuScene) -> "TileStreamer | None":
    if not is_tiled(world.scene):
        return None
    from vkcity.render.features.tiles.streamer import TileStreamer

    return TileStreamer(cast("TiledWorld", world), store)


def movers_for(world: World, store: GpuScene) -> list[Mover]:
    if world.streets is None:
        return []
    from vkcity.render.features.agents.outdoors import outdoor_movers
    from vkcity.render.features.indoor_crowd.feature import Occupants
    from vkcity.sim.indoors.life import listed_building

    listed = listed_building(world)
    return outdoor_movers(world, store) + ([] if listed is None else [Occupants(world, listed)])
