"""Small frames with depth and labels, alone and many at once, in Panda3D's frames of bare boxes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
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
    scene = load_scene("city", {"render.quality": "low"})
    with (
        boxes_file(YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
        Renderer(scene, SMALL) as first,
        Renderer(scene, SMALL) as second,
    ):
        ways = (first, partial(map, first.render)), (second, second.render_many)
        timers = {name: timer(*way) for name, way in zip(BUDGETS, ways, strict=True)}
        times = interleave(timers | {"peer": partial(peer.mean_ms, YARDSTICK.path())}, options.rounds)
    for name, budget in BUDGETS.items():
        own, panda = fmean(times[name]), median(times["peer"])
        detail = f"{own:.1f} ms against {panda:.1f}"
        yield Row(f"128x128, {name}", own / panda, "x Panda3D", at_most=budget, detail=detail)


def timer(renderer: Renderer, draw: Callable[[list[Camera]], Iterable[Frame]]) -> Callable[[], float]:
    """Each call gives the milliseconds a camera of the next stretch. The first stretch is not timed."""
    legs = (leg(renderer.view("street"), STEPS["street"], first, CAMERAS - 1) for first in count(0, CAMERAS))

    def read_next() -> list[tuple]:
        return [(frame.color, frame.depth, frame.instance, frame.semantic) for frame in draw(next(legs))]

    read_next()
    return lambda: 1000 * seconds(read_next) / CAMERAS
