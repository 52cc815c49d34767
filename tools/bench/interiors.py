"""The office tower: planning, furnishing, a walk in, the room view, and memory after many buildings."""

import gc
import resource
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from statistics import median
from time import perf_counter, process_time

import numpy as np

from tools.bench.boxes import time_frames
from tools.bench.city import BUDGETS, YARDSTICK
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio
from vkcity import Camera, Renderer, World, load_scene
from vkcity.world.furnishing import floors
from vkcity.world.furnishing.floors import furnish
from vkcity.world.interiors.planner import plan_building

PLAN_MS, FURNISH_MS, SMOOTH_MS = 20, 10, 16
WALK_SECONDS, WALK_RATE = 24, 5  # Of the tour, which is then on the stair, and frames in each.
VISITED, WARM_UP = 500, 200  # Buildings. The caches are full after the first few.
VISIT_RADIUS = 8  # Metres: each visit opens a few floors of one or two buildings.
MOST_GROWTH = 5  # Per cent.
SMALL = (160, 90)
ROOM_FRAMES = 5


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))


def measure(options: Namespace) -> Iterator[Row]:
    for part in options.only:
        yield from PARTS[part](options.rounds)


def cpu_ms(work: Callable[[], object], rounds: int, before: Callable[[], object] = gc.collect) -> float:
    times = []
    for _ in range(rounds):
        before()
        start = process_time()
        work()
        times.append((process_time() - start) * 1000)
    return median(times)


def making(rounds: int) -> Iterator[Row]:
    world = World(load_scene("office"))
    plan = plan_building(world.source.buildings, world.landmark)
    planning = cpu_ms(lambda: plan_building(world.source.buildings, world.landmark).room_count, rounds)
    yield Row("the tower's plan", planning, "ms", at_most=PLAN_MS, detail=f"{plan.room_count:,} rooms")
    for layout in dict.fromkeys(plan.floors[number] for number in range(1, len(plan.floors) - 1)):
        arguments = layout.records, layout.clearances, plan.floor_seed(layout.floors[0])
        detail = f"{len(furnish(*arguments)):,} objects in {len(layout.rooms)} rooms, no layout remembered"
        spent = cpu_ms(lambda: furnish(*arguments), rounds, floors._layout.cache_clear)  # noqa: B023
        yield Row(f"furnishing floor {layout.floors[0]}", spent, "ms", at_most=FURNISH_MS, detail=detail)


def walk(_rounds: int) -> Iterator[Row]:
    """As the window draws it, but waiting for each frame so that it is timed alone."""
    with Renderer(load_scene("office", {"render.quality": "low"}), SIZE) as renderer:
        path = [renderer.world.tour(step / WALK_RATE) for step in range(WALK_SECONDS * WALK_RATE)]
        for _ in range(2):  # The first frames compile shaders, with labels and without.
            renderer.render(path[0])
        times = []
        for step, camera in enumerate(path):
            start = perf_counter()
            _ = renderer.submit(camera, step / WALK_RATE).passes
            times.append((perf_counter() - start) * 1000)
    usual = median(times)
    detail = f"the median of {len(times)} is {usual:.0f} ms; the worst is frame {np.argmax(times)}"
    yield Row(
        "walking in, the worst frame",
        max(times),
        "ms",
        at_most=round(max(2 * usual, SMOOTH_MS)),
        detail=detail,
    )


def room(rounds: int) -> Iterator[Row]:
    with (
        boxes_file(YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
        Renderer(load_scene("office"), SIZE) as renderer,
    ):
        path = [renderer.view("room")] * (ROOM_FRAMES + 1)
        for quality, budget in BUDGETS.items():
            renderer.change(load_scene("office", {"render.quality": quality}))
            timers = {
                "own": lambda: time_frames(renderer, path),
                "peer": lambda: peer.mean_ms(YARDSTICK.path()),
            }
            times = interleave(timers, rounds)
            detail = f"{median(times['own']):.1f} ms against {median(times['peer']):.1f}"
            yield Row(
                f"the room view, {quality}",
                median_ratio(*times.values()),
                "x Panda3D",
                at_most=budget,
                detail=detail,
            )


def memory(_rounds: int) -> Iterator[Row]:
    """From just outside each building's door, in a shuffled order.

    Block by block, the towers would all come after the warm-up, and their size would pass for growth.
    """
    with Renderer(
        load_scene("office", {"render.shading": "flat", "interiors.radius": VISIT_RADIUS}), SMALL
    ) as renderer:
        buildings, marks = renderer.world.source.buildings, []
        doors = np.random.default_rng(0).permutation(buildings.records["entrance_edge"])
        for count, edge in enumerate(doors[:VISITED], start=1):
            (x, z), (out_x, out_z) = buildings.outlines.points[edge], buildings.outlines.normals[edge]
            stats = renderer.render(Camera((x + out_x, 2, z + out_z), (x, 2, z))).stats
            if count in (WARM_UP, VISITED):
                marks.append((stats["gpu_bytes"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10))
    for name, (early, late) in zip(("GPU", "peak process"), np.transpose(marks) / 2**20, strict=True):
        detail = f"{early:.0f} MiB after {WARM_UP} buildings, {late:.0f} after {VISITED}"
        yield Row(
            f"growth of {name} memory", (late / early - 1) * 100, "%", at_most=MOST_GROWTH, detail=detail
        )


PARTS = {"making": making, "walk": walk, "room": room, "memory": memory}
