"""What the shadow cache saves in the office, and what more lights cost."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from statistics import fmean, median

import numpy as np

from tools.bench.report import Row
from tools.bench.timing import interleave, mean_ms, median_ratio
from vkcity import Camera, Renderer, World, load_scene

SIZE = (1280, 720)
FRAMES, FRAME_SECONDS, TURN = 4, 0.05, math.radians(1.5)  # In a round, and for each frame.
LARGEST_TOWER = {"landmark.width": 70, "landmark.depth": 64}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--quality", choices=("low", "high"), default="low")


def measure(options: Namespace) -> Iterator[Row]:
    settings = {"render.quality": options.quality}
    yield from cache(settings, options.rounds)
    yield from scaling(settings | LARGEST_TOWER, options.rounds)


def cache(settings: dict, rounds: int) -> Iterator[Row]:
    scenes = [load_scene("office", settings | {"render.shadow_cache": kept}) for kept in (True, False)]
    world = World(scenes[0])
    with Renderer(scenes[0], SIZE, world=world) as cached, Renderer(scenes[1], SIZE, world=world) as uncached:
        times = race({"on": cached, "off": uncached}, world.view("room"), rounds)
        stats = [cached.render(*pose).stats for pose in turning(world.view("room"), 10 * FRAMES)][1:]
    detail = f"{median(times['on']):.0f} ms against {median(times['off']):.0f}"
    yield Row("shadow cache", median_ratio(times["off"], times["on"]), "x as fast", at_least=3, detail=detail)
    maps = fmean(frame["shadow_maps"] for frame in stats)
    yield Row("maps in use", maps, "", at_least=20)
    yield Row(
        "redrawn", fmean(frame["shadow_maps_redrawn"] for frame in stats) / maps, "a frame", at_most=0.2
    )


def scaling(settings: dict, rounds: int) -> Iterator[Row]:
    """The same view, with the nearest tenth of the rooms' lights on, and with all of them."""
    scene = load_scene("office", settings)
    with Renderer(scene, SIZE) as few, Renderer(scene, SIZE) as many:
        camera = among_small_rooms(many.world)
        rooms = lit_rooms(many, camera)
        counts = np.cumsum([lights for _, lights in rooms])
        kept = max(int(np.searchsorted(counts, counts[-1] / 10, "right")), 1)
        lit_rooms(few, camera)
        for point, _ in rooms[kept:]:
            few.world.switch(point, on=False)
        times = race({"few": few, "many": many}, camera, rounds)
        lights = [renderer.render(camera).stats["lights"] for renderer in (few, many)]
    yield Row(
        "more lights",
        lights[1] / lights[0],
        "x",
        at_least=10,
        detail=f"{lights[1]} in {len(rooms)} rooms, against {kept} rooms",
    )
    detail = f"{median(times['many']):.0f} ms against {median(times['few']):.0f}"
    yield Row(
        "their frame", median_ratio(times["many"], times["few"]), "x as long", at_most=1.5, detail=detail
    )


def among_small_rooms(world: World) -> Camera:
    """On the floor above the `room` view, whose own room holds more than a tenth of the lights."""
    assert world.interiors
    view = world.view("room")
    building, *_ = world.interiors.room_at(view.eye) or (0,)
    eye, target = np.add(
        (view.eye, view.target), (0, world.interiors.plan(building).floor_height, 0)
    ).tolist()
    return Camera(eye, target, view.fov)


def lit_rooms(renderer: Renderer, camera: Camera) -> list[tuple[tuple[float, ...], int]]:
    """Switch on every room that has real lights. Returns a point in each, and its lights, the eye's first."""
    interiors, found = renderer.world.interiors, []
    renderer.render(camera)
    assert interiors and renderer.lighting and renderer.lighting.rooms
    own = interiors.room_at(camera.eye)
    for (building, floor), storey in renderer.lighting.rooms.storeys.items():
        plan = interiors.plan(building)
        for room, lights in enumerate(np.bincount(storey.lamps["room"]) if storey.lamps is not None else ()):
            x, z = plan.frame.to_world(plan.floors[floor].records["rect"][room].reshape(2, 2).mean(axis=0))
            point = x, plan.level(floor) + 1, z
            renderer.world.switch(point, on=True)
            found.append(((building, floor, room) != own, math.dist(point, camera.eye), point, int(lights)))
    return [(point, lights) for *_, point, lights in sorted(found)]


def race(renderers: dict[str, Renderer], camera: Camera, rounds: int) -> dict[str, list[float]]:
    def timer(renderer: Renderer) -> float:
        return mean_ms(lambda pose: renderer.render(*pose), turning(camera, FRAMES))

    return interleave({name: partial(timer, renderer) for name, renderer in renderers.items()}, rounds)


def turning(start: Camera, frames: int) -> list[tuple[Camera, float]]:
    """Cameras and times: the view sways from side to side while time runs."""
    x, y, z = np.subtract(start.target, start.eye)
    gazes = (x + 1j * z) * np.exp(1j * TURN * FRAMES * np.sin(np.arange(frames + 1) / FRAMES))
    return [
        (
            Camera(start.eye, np.add(start.eye, (gaze.real, y, gaze.imag)).tolist(), start.fov),
            n * FRAME_SECONDS,
        )
        for n, gaze in enumerate(gazes)
    ]
