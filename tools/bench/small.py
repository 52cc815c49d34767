"""Small frames with depth and labels, alone and many at once, in Panda3D's frames of bare boxes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import count
from multiprocessing import get_context
from statistics import fmean, median

from tools.bench.city import STEPS, YARDSTICK, leg
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from tools.bench.timing import seconds
from vkcity import Renderer, load_scene

SMALL, CAMERAS = (128, 128), 64
BUDGETS = {"alone": 0.5, f"each of {CAMERAS}": 0.25}


def add_options(parser: ArgumentParser) -> None:
    pass


def measure(options: Namespace) -> Iterator[Row]:
    """Cameras stand 1 m apart along the street. Each round has a new stretch, with floors to plan."""
    with (
        boxes_file(YARDSTICK.boxes) as boxes,
        Peer("Panda3D", boxes, SIZE) as peer,
    ):
        times: dict[str, list[float]] = {}
        for name in BUDGETS:  # Each in a new process, so that neither finds the other's caches.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                for _ in range(options.rounds):
                    times.setdefault(name, []).append(process.submit(next_stretch, name == "alone").result())
                    times.setdefault(f"beside {name}", []).append(peer.mean_ms(YARDSTICK.path()))
    for name, budget in BUDGETS.items():
        own, panda = fmean(times[name]), median(times[f"beside {name}"])
        detail = f"{own:.1f} ms against {panda:.1f}"
        yield Row(f"128x128, {name}", own / panda, "x Panda3D", at_most=budget, detail=detail)


def next_stretch(is_alone: bool) -> float:
    return timer(is_alone)()


@cache
def timer(is_alone: bool) -> Callable[[], float]:
    """Each call gives the milliseconds a camera of the next stretch. The first stretch is not timed."""
    renderer = Renderer(load_scene("city", {"render.quality": "low"}), SMALL)
    draw = partial(map, renderer.render) if is_alone else renderer.render_many
    legs = (leg(renderer.view("street"), STEPS["street"], first, CAMERAS - 1) for first in count(0, CAMERAS))

    def read_next() -> list[tuple]:
        return [(frame.color, frame.depth, frame.instance, frame.semantic) for frame in draw(next(legs))]

    read_next()
    return lambda: 1000 * seconds(read_next) / CAMERAS
