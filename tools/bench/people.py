"""What life indoors costs: in each frame, and to make."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import fmean, median
from time import perf_counter, process_time

from tools.bench.report import Row
from vkcity import Renderer, World, load_scene
from vkcity.render.features.indoor_crowd.feature import IndoorAgents
from vkcity.sim.indoors.life import Life
from vkcity.sim.indoors.routine import PERIOD

SIZE, FRAME_SECONDS, FRAMES = (640, 360), 1 / 30, 4  # In a round.
LOW = {"render.quality": "low"}


def add_options(parser: ArgumentParser) -> None:
    pass


def measure(options: Namespace) -> Iterator[Row]:
    world = World(load_scene("office", LOW))
    Life.of(world).people(int(world.landmark == 0))  # Another building loads the compiled loops.
    start = process_time()
    people, floors = (
        len(Life.of(world).people(world.landmark)[0]),
        len(world.interiors.plan(world.landmark).floors),
    )
    yield Row(
        "making a floor", (process_time() - start) * 1000 / floors, "ms", detail=f"{people:,} people in all"
    )
    with Renderer(world.scene, SIZE, world=world) as renderer:
        view, shares, count = renderer.view("room"), [], FRAMES * options.rounds
        for number in range(count):
            time = number * PERIOD / count
            stats = [renderer.render(view, time + step * FRAME_SECONDS).stats for step in (0, 1)][1]
            shares.append(stats["shadow_maps_redrawn"] / stats["shadow_maps"])
    yield Row("shadow maps redrawn in the room", fmean(shares), "a frame", at_most=0.2)
    with Renderer(load_scene("city", LOW), SIZE) as renderer:
        view, spent = renderer.view("street"), []
        renderer.render(view)
        crowd = renderer.features[IndoorAgents].crowd
        for number in range(1, count + 1):
            start = perf_counter()
            crowd.work(view, number * FRAME_SECONDS, float("inf"))
            spent.append(perf_counter() - start)
            renderer.render(view, number * FRAME_SECONDS)
    yield Row("Python in the street", median(spent) * 1000, "ms", at_most=0.2)
