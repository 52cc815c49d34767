"""Small frames with depth and labels, alone and many at once, in Panda3D's frames of bare boxes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from itertools import count
from statistics import fmean, median

from tools.bench.city import STEPS, YARDSTICK, leg
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import interleave, seconds
from vkcity import Camera, Frame, Renderer, load_scene

SMALL, CAMERAS = (128, 128), 64
BUDGETS = {"alone": 0.5, f"each of {CAMERAS}": 0.25}


def add_options(parser: ArgumentParser) -> None:
    pass


def measure(options: Namespace) -> Iterator[Row]:
    """Cameras stand 1 m apart along the street. Each round has a new stretch, with floors to plan."""
    with (
        boxes_file(YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
        Renderer(load_scene("city", {"render.quality": "low"}), SMALL) as renderer,
    ):
        street = renderer.view("street")
        legs = (leg(street, STEPS["street"], first, CAMERAS - 1) for first in count(0, CAMERAS))

        def alone(cameras: list[Camera]) -> list[tuple]:
            return [read(renderer.render(camera)) for camera in cameras]

        def together(cameras: list[Camera]) -> list[tuple]:
            return list(map(read, renderer.render_many(cameras)))

        alone(next(legs))
        timers = {
            name: lambda draw=draw: 1000 * seconds(partial(draw, next(legs))) / CAMERAS
            for name, draw in zip(BUDGETS, (alone, together), strict=True)
        }
        times = interleave(timers | {"peer": partial(peer.mean_ms, YARDSTICK.path())}, options.rounds)
    for name, budget in BUDGETS.items():
        own, panda = fmean(times[name]), median(times["peer"])
        detail = f"{own:.1f} ms against {panda:.1f}"
        yield Row(f"128x128, {name}", own / panda, "x Panda3D", at_most=budget, detail=detail)


def read(frame: Frame) -> tuple:
    return frame.color, frame.depth, frame.instance, frame.semantic
