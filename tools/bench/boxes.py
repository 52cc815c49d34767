"""Bare boxes in flat shading, beside Panda3D and pygfx."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from tools.bench.grid_city import FLIGHTS, SIZE, boxes_file, flat_renderer
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import interleave, mean_ms, median_ratio
from vkcity import Camera, Renderer

FRAMES = 10  # In a round.
LEAST_AGREEMENT = 99.5  # Percent of pixels. Rasterisers differ along edges.


class Case(NamedTuple):
    boxes: int
    view: str
    speed_up: float  # The target, over Panda3D.

    def __str__(self) -> str:
        return f"{self.boxes // 1000}k-{self.view}"

    def path(self) -> list[Camera]:
        return FLIGHTS[self.view].path(FRAMES)


CASES = (
    Case(15_000, "street", 2.5),
    Case(15_000, "aerial", 2),
    Case(250_000, "street", 10),
    Case(250_000, "aerial", 3),
)


def add_case_option(parser: ArgumentParser) -> None:
    names = [str(case) for case in CASES]
    parser.add_argument("--case", nargs="+", choices=names, default=names, help="only these")


def chosen_cases(options: Namespace) -> Iterator[tuple[int, Iterator[Case]]]:
    """By the number of boxes, so that each city is loaded once."""
    return groupby((case for case in CASES if str(case) in options.case), lambda case: case.boxes)


def add_options(parser: ArgumentParser) -> None:
    add_case_option(parser)
    parser.add_argument("--no-pygfx", action="store_true", help="compare with Panda3D alone")


def measure(options: Namespace) -> Iterator[Row]:
    names = ["Panda3D"] if options.no_pygfx else ["Panda3D", "pygfx"]
    for count, cases in chosen_cases(options):
        with boxes_file(count) as boxes, ExitStack() as stack:
            peers = [stack.enter_context(Peer(name, boxes, SIZE)) for name in names]
            renderer = stack.enter_context(flat_renderer(boxes))
            for case in cases:
                yield from race(case, renderer, peers, options.rounds)


def time_frames(renderer: Renderer, path: list[Camera]) -> float:
    return mean_ms(lambda camera: renderer.render(camera).color, path)


def race(case: Case, renderer: Renderer, peers: list[Peer], rounds: int) -> Iterator[Row]:
    path = case.path()
    frame = renderer.render(path[-1])
    covered, drawn = np.isfinite(frame.depth), frame.stats["drawn"]
    agreement = min(float(np.mean(peer.coverage(path[-1]) == covered)) for peer in peers)
    timers = {peer.name: partial(peer.mean_ms, path) for peer in peers}
    times = interleave({"vkcity": partial(time_frames, renderer, path), **timers}, rounds)
    own = times["vkcity"]
    for peer in peers:
        yield Row(
            f"{case}, beside {peer.name}",
            median_ratio(times[peer.name], own),
            "x as fast",
            at_least=case.speed_up if peer.name == "Panda3D" else None,
            detail=f"{median(own):.1f} ms against {median(times[peer.name]):.1f}, {drawn:,} drawn",
        )
    yield Row(f"{case}, same coverage", 100 * agreement, "%", at_least=LEAST_AGREEMENT)
