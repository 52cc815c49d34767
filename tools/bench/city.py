"""The generated city in full shading, against budgets counted in Panda3D's frames of bare boxes."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, product
from statistics import fmean, median

import numpy as np

from tools.bench.boxes import Case, time_frames
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import interleave
from vkcity import Camera, Renderer, load_scene

SCENES = ("city", "city_night")
BUDGETS = {"low": 3, "high": 8}
STEPS = {"street": 1.0, "aerial": 3.0, "room": 0.05}  # Metres a frame: the tour's speeds, at 20 a second.
FRAMES = 8  # In a round.
YARDSTICK = Case(15_000, "aerial", 1)


def add_options(parser: ArgumentParser) -> None:
    for name, choices in {"scene": SCENES, "view": STEPS, "quality": BUDGETS}.items():
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    with (
        boxes_file(YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
        Renderer(load_scene(SCENES[0], {"render.shading": "flat"}), SIZE) as renderer,
    ):
        for quality, scene, view in product(options.quality, options.scene, options.view):
            # The scenes are one world at two hours.
            renderer.change(load_scene(scene, {"render.quality": quality}))
            own, panda = fly(renderer, peer, view, options.rounds)
            detail = f"{fmean(own):.1f} ms (rounds {min(own):.0f} to {max(own):.0f}) against {panda:.1f}"
            name = f"{scene}, {view}, {quality}"
            yield Row(name, fmean(own) / panda, "x Panda3D", at_most=BUDGETS[quality], detail=detail)


def fly(renderer: Renderer, peer: Peer, view: str, rounds: int) -> tuple[list[float], float]:
    """Each round flies on from the last, and all count, since only some of them refresh a shadow map."""
    times = interleave(
        {"own": flight(renderer, view), "peer": partial(peer.mean_ms, YARDSTICK.path())}, rounds
    )
    return times["own"], median(times["peer"])


def flight(renderer: Renderer, view: str) -> Callable[[], float]:
    """Each call flies on from the last, and gives the mean milliseconds of its frames."""
    legs = (leg(renderer.view(view), STEPS[view], first, FRAMES) for first in count(0, FRAMES))
    return lambda: time_frames(renderer, next(legs))


def leg(start: Camera, step: float, first: int, frames: int) -> list[Camera]:
    """Level flight, the way that the camera faces."""
    eye, target = np.array(start.eye), np.array(start.target)
    ahead = (target - eye) * (1, 0, 1)
    moves = np.arange(first, first + frames + 1)[:, None] * ahead * step / math.hypot(*ahead)
    return [Camera((eye + move).tolist(), (target + move).tolist(), start.fov) for move in moves]
