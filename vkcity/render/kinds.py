"""Which store and which passes a scene has. Those of planets are imported only by a scene that has some."""

from typing import TYPE_CHECKING, cast

from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.frame_passes import FramePasses
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.render.moving import Mover
from vkcity.render.passes import SHADOW_RESOLUTION, Passes
from vkcity.render.store import Store
from vkcity.render.views import Size
from vkcity.scene.settings import Render, Scene
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.world.planets.planet_world import PlanetWorld

DEPTH_BYTES, PIXEL_BYTES = 4, 80


def expect_images(device: Device, scene: Scene, size: Size) -> None:
    """A low guess at the bytes of a frame's targets and the sun's shadow maps."""
    if device.is_cpu and scene.render.shading != "flat":
        shadows = CASCADE_COUNT * SHADOW_RESOLUTION[scene.render.quality] ** 2 * DEPTH_BYTES
        device.memory.expect_images(size[0] * size[1] * PIXEL_BYTES + shadows * (not scene.planets))


def store_for(world: World, device: Device) -> Store:
    if world.hills:
        from vkcity.render.terrain.mesher import prepare_hill_kernels

        prepare_hill_kernels(device)  # While the tiles are made.
    if not world.scene.planets:
        return Store(device)
    from vkcity.render.planets.pool import PatchPool

    return PatchPool(device, cast("PlanetWorld", world).system)


def movers_for(world: World, store: Store) -> list[Mover]:
    if world.streets is None:
        return []
    from vkcity.render.agents.indoors import Occupants
    from vkcity.render.agents.outdoors import outdoor_movers
    from vkcity.sim.indoors.life import listed_building

    listed = listed_building(world)
    return outdoor_movers(world, store) + ([] if listed is None else [Occupants(world, listed)])


def passes_for(
    graph: FrameGraph, store: Store, settings: Render, size: Size, movers: list[Mover], world: World
) -> FramePasses:
    if type(store) is Store:
        return Passes(graph, store, settings, size, movers, world)
    from vkcity.render.planets.passes import PatchPool, PlanetPasses

    return PlanetPasses(graph, cast(PatchPool, store), settings, size)
