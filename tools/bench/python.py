"""Python's own time in a steady frame, at several sizes of city."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import fmean, median

from tools.bench.city import STEPS, leg
from tools.bench.report import Row
from vkcity import Renderer, load_scene

BUILDINGS = (1_000, 15_000, 250_000)
SIZE = (320, 180)  # Python's work is the same at any size.
FRAMES = 10  # In a round.
BUDGET_MS = 1


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--buildings", nargs="+", type=int, default=BUILDINGS, metavar="N")


def measure(options: Namespace) -> Iterator[Row]:
    for buildings in options.buildings:
        with Renderer(load_scene("city", {"city.buildings": buildings}), SIZE) as renderer:
            path = leg(renderer.view("street"), STEPS["street"], 0, FRAMES * options.rounds)
            _, *times = [renderer.render(camera).cpu_ms for camera in path]
            still = [renderer.render(path[-1]).cpu_ms for _ in range(FRAMES * options.rounds)]
        yield Row(
            f"{buildings:,} buildings, moving",
            median(times),
            "ms",
            at_most=BUDGET_MS,
            detail=f"mean {fmean(times):.1f}",
        )
        yield Row(f"{buildings:,} buildings, still", median(still), "ms", at_most=BUDGET_MS)
