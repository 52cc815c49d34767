"""Python's own time with a moving camera, against budgets counted in Panda3D's frames of bare boxes."""

import json
import os
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import fmean

from tools.bench.city import STEPS, YARDSTICK, leg
from tools.bench.grid_city import SIZE, boxes_file
from tools.bench.peers.client import Peer
from tools.bench.report import Row
from vkcity import Renderer, load_scene

MEAN, SLOWEST, ALL_WORK = 0.08, 0.25, 0.25  # The budgets, in units.
SIZES = (SIZE, (128, 128))  # Small frames leave no wait for the GPU in which to prefetch.
UNIT = "x Panda3D"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--metres", type=int, default=300, metavar="N", help="of street to fly")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for `vkcity bench`")


def measure(options: Namespace) -> Iterator[Row]:
    with boxes_file(YARDSTICK.boxes) as boxes, Peer("Panda3D", boxes, SIZE) as peer:

        def unit() -> float:
            return fmean(peer.mean_ms(YARDSTICK.path()) for _ in range(options.rounds))

        before, tour, after = unit(), tour_ms(options.set), unit()
        for name, key, budget in (("mean", "mean", MEAN), ("99th percentile", "p99", SLOWEST)):
            yield row(f"in `vkcity bench city`, {name}", tour[key], fmean([before, after]), budget)
        for width, height in SIZES:
            before, (everywhere, in_frames), after = after, street_ms((width, height), options.metres), unit()
            panda = fmean([before, after])
            yield row(f"street at {width}x{height}, all threads and workers", everywhere, panda, ALL_WORK)
            yield row(f"street at {width}x{height}, in the frame", in_frames, panda, None)


def row(name: str, own: float, panda: float, budget: float | None) -> Row:
    return Row(name, own / panda, UNIT, at_most=budget, detail=f"{own:.1f} ms against {panda:.1f}")


def tour_ms(overrides: list[str]) -> dict[str, float]:
    """The command's summary of `Frame.cpu_ms`."""
    command = [sys.executable, "-m", "vkcity", "bench", "city", "--json", "-"]
    command += [word for override in overrides for word in ("--set", override)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["cpu_ms"]


def street_ms(size: tuple[int, int], metres: int) -> tuple[float, float]:
    """For each frame at 1 m a frame: the CPU time of Python's threads and workers, and `Frame.cpu_ms`.

    A worker's start-up counts too. The driver's own threads do not.
    """
    with Renderer(load_scene("city", {"render.quality": "low"}), size) as renderer:
        first, *path = leg(renderer.view("street"), STEPS["street"], 0, metres)
        renderer.render(first)
        threads, workers = thread_seconds(), os.times()
        in_frames = [renderer.render(camera, number / 30).cpu_ms for number, camera in enumerate(path, 1)]
        seconds = thread_seconds() - threads
    # A child's time is counted once it has ended.
    seconds += (
        os.times().children_user
        + os.times().children_system
        - workers.children_user
        - workers.children_system
    )
    return seconds * 1000 / len(path), fmean(in_frames)


def thread_seconds() -> float:
    clocks = (time.pthread_getcpuclockid(thread.ident) for thread in threading.enumerate() if thread.ident)
    return sum(map(time.clock_gettime, clocks))
