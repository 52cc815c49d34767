"""What the shadow cache saves in the office, what more lights cost, and what traffic's shadows do."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, product
from statistics import fmean, median

import numpy as np

from tools.bench.report import Row
from tools.bench.timing import interleave, mean_ms, median_ratio
from vkcity import Camera, Renderer, World, load_scene
from vkcity.render.features.lights.feature import Lights
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.lighting.grid import cut_floor
from vkcity.world.lighting.lamps import floor_lamps, spare_downlights
from vkcity.world.walking import EYE_HEIGHT

SIZE = (1280, 720)
FRAMES, FRAME_SECONDS, TURN = 4, 0.05, math.radians(1.5)  # In a round, and for each frame.
LEGS, LEG_SECONDS = 6, 25.0
LARGEST_TOWER = {"landmark.width": 70, "landmark.depth": 64}
QUALITIES = ("low", "high")
MOVING_SHADOWS = ("seat shadows", "tile shadows", "moving shadows")  # Their passes.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--quality", choices=QUALITIES, nargs="+", default=QUALITIES)
    parser.add_argument("--parts", choices=tuple(PARTS), nargs="+", default=tuple(PARTS))


def measure(options: Namespace) -> Iterator[Row]:
    for part, quality in product(options.parts, options.quality):
        for row in PARTS[part]({"render.quality": quality}, options.rounds):
            yield replace(row, name=f"{row.name}, {quality}")


def cache(settings: dict, rounds: int) -> Iterator[Row]:
    scenes = [load_scene("office", settings | {"render.shadow_cache": kept}) for kept in (True, False)]
    world = World(scenes[0])
    with Renderer(scenes[0], SIZE, world=world) as cached, Renderer(scenes[1], SIZE, world=world) as uncached:
        times = race({"on": cached, "off": uncached}, world.view("room"), rounds)
        legs = (turning(world.view("room"), leg) for leg in range(LEGS))
        stats = [frame for leg in legs for frame in [cached.render(*pose).stats for pose in leg][1:]]
        still = [cached.render(world.view("room")).stats for _ in range(2)][-1]
    detail = f"{median(times['on']):.0f} ms against {median(times['off']):.0f}"
    yield Row("shadow cache", median_ratio(times["off"], times["on"]), "x as fast", at_least=3, detail=detail)
    maps = fmean(frame["shadow_maps"] for frame in stats)
    yield Row("maps in use", maps, "", at_least=20)
    yield Row(
        "redrawn", fmean(frame["shadow_maps_redrawn"] for frame in stats) / maps, "a frame", at_most=0.2
    )
    yield Row("redrawn while still", still["shadow_maps_redrawn"], "maps", at_most=0)


def scaling(settings: dict, rounds: int) -> Iterator[Row]:
    """The same view, with every room's lights on, and with at most a tenth of the rooms and of the lights."""
    scene = load_scene("office", settings | LARGEST_TOWER)
    with Renderer(scene, SIZE) as few, Renderer(scene, SIZE) as many:
        camera = among_small_rooms(many.world)
        rooms = lit_rooms(many, camera)
        counts = np.cumsum([lights for _, lights in rooms])
        kept = max(min(int(np.searchsorted(counts, counts[-1] / 10, "right")), len(rooms) // 10), 1)
        lit_rooms(few, camera)
        for point, _ in rooms[kept:]:
            few.world.switch(point, on=False)
        times = race({"few": few, "many": many}, camera, rounds)
        lights = [renderer.render(camera).stats["lights"] for renderer in (few, many)]
    yield Row("lights at once", lights[1], "", at_least=4096)
    yield Row("more lights", lights[1] / lights[0], "x", at_least=10, detail=f"against {lights[0]}")
    yield Row("more rooms", len(rooms) / kept, "x", at_least=10, detail=f"{len(rooms)} against {kept}")
    detail = f"{median(times['many']):.0f} ms against {median(times['few']):.0f}"
    yield Row(
        "their frame", median_ratio(times["many"], times["few"]), "x as long", at_most=1.5, detail=detail
    )


def traffic(settings: dict, rounds: int) -> Iterator[Row]:
    """In `city`: the passes for its shadows from the sun, and the street lamps' maps that it redraws."""
    with Renderer(load_scene("city", settings), SIZE, timers=True) as renderer:
        for view in ("street", "aerial"):
            camera = renderer.view(view)
            passes = [
                renderer.render(camera, frame * FRAME_SECONDS).passes for frame in range(2 * rounds + 1)
            ][1:]
            spent = median(sum(frame[name] for name in MOVING_SHADOWS) for frame in passes)
            yield Row(f"agents' shadows, {view}", spent, "ms")
        renderer.change(load_scene("city", settings | {"sky.hour": 22}))
        stats = [renderer.render(*pose).stats for pose in turning(renderer.view("street"), 0)][1:]
    maps, redrawn = (fmean(frame[name] for frame in stats) for name in ("shadow_maps", "shadow_maps_redrawn"))
    yield Row("street lamps redrawn", redrawn, "a frame", detail=f"of {maps:.0f}")


PARTS = {"cache": cache, "scaling": scaling, "traffic": traffic}


def among_small_rooms(world: World) -> Camera:
    """In an office of the floor that has the most rooms. An open plan holds over a tenth of the lights."""
    assert world.interiors
    building, *_ = world.interiors.room_at(world.view("room").eye) or (0,)
    plan = world.interiors.plan(building)
    floor = max(range(4, 12), key=lambda floor: len(plan.floors[floor].rooms))
    rooms = plan.floors[floor].records
    rect = rooms["rect"][rooms["kind"] == RoomKind.OFFICE][0].reshape(2, 2)
    eye, target = np.insert(plan.frame.to_world(np.array([(0.8, 0.2), (0, 1)]) @ rect), 1, 0, axis=1).tolist()
    eye[1] = target[1] = plan.level(floor) + EYE_HEIGHT
    return Camera(eye, target)


def lit_rooms(renderer: Renderer, camera: Camera) -> list[tuple[tuple[float, ...], int]]:
    """Switch on every room that has real lights. Returns a point in each, and its lights, the eye's first."""
    interiors, found = renderer.world.interiors, []
    renderer.render(camera)
    rooms = renderer.features[Lights].resident.rooms
    assert interiors and rooms
    own = interiors.room_at(camera.eye)
    for (building, floor), storey in rooms.storeys.items():
        if not storey.light_count:
            continue
        plan, standing = interiors.plan(building), interiors.floor(building, floor).standing().result()
        spare = spare_downlights(plan.floors[floor], cut_floor(plan.floors[floor]))
        for room, lights in enumerate(np.bincount(floor_lamps(plan, floor, standing, spare)["room"])):
            x, z = plan.frame.to_world(plan.floors[floor].records["rect"][room].reshape(2, 2).mean(axis=0))
            point = x, plan.level(floor) + 1, z
            renderer.world.switch(point, on=True)
            found.append(((building, floor, room) != own, math.dist(point, camera.eye), point, int(lights)))
    return [(point, lights) for *_, point, lights in sorted(found)]


def race(renderers: dict[str, Renderer], camera: Camera, rounds: int) -> dict[str, list[float]]:
    def timer(renderer: Renderer, legs: Iterator[int]) -> float:
        return mean_ms(lambda pose: renderer.render(*pose), turning(camera, next(legs)))

    return interleave({name: partial(timer, own, count()) for name, own in renderers.items()}, rounds)


def turning(start: Camera, leg: int) -> list[tuple[Camera, float]]:
    """Cameras and times: the view turns while time runs. Legs lie far apart, so that other people walk."""
    x, y, z = np.subtract(start.target, start.eye)
    gazes = (x + 1j * z) * np.exp(1j * TURN * np.arange(FRAMES + 1))
    targets = np.column_stack([gazes.real, np.full(len(gazes), y), gazes.imag]) + start.eye
    times = leg * LEG_SECONDS + np.arange(FRAMES + 1) * FRAME_SECONDS
    return [
        (Camera(start.eye, to, start.fov), time) for to, time in zip(targets.tolist(), times, strict=True)
    ]
