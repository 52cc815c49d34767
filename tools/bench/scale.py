"""Cities of 250,000 and 1,000,000 buildings, beside that of 15,000."""

import json
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from itertools import count
from statistics import fmean

from tools.bench.boxes import time_frames
from tools.bench.city import FRAMES, STEPS, leg
from tools.bench.grid_city import SIZE
from tools.bench.report import Row
from tools.bench.timing import interleave
from vkcity import Renderer, load_scene

USUAL, LARGE, MILLION = 15_000, 250_000, 1_000_000
CASES = ((MILLION, "street", 1.5), (LARGE, "aerial", 2.0))
FIRST_FRAME = f"""
import time; start = time.perf_counter()
import json, vkcity
from tools.bench.memory import peak_bytes
scene = vkcity.load_scene("city", {{"city.buildings": {MILLION}, "render.quality": "low"}})
with vkcity.Renderer(scene, {SIZE}) as renderer:
    renderer.render(renderer.view("street")).color
    print(json.dumps([time.perf_counter() - start, peak_bytes()]))
"""


def add_options(parser: ArgumentParser) -> None:
    pass


def measure(options: Namespace) -> Iterator[Row]:
    with _open(USUAL) as usual:
        for buildings, view, most in CASES:
            with _open(buildings) as large:
                times = interleave(
                    {"large": _flier(large, view), "usual": _flier(usual, view)}, options.rounds
                )
            own, other = fmean(times["large"]), fmean(times["usual"])
            detail = f"{own:.1f} ms against {other:.1f}"
            yield Row(f"{buildings:,}, {view}", own / other, f"x {USUAL:,}", at_most=most, detail=detail)
    done = subprocess.run([sys.executable, "-c", FIRST_FRAME], capture_output=True, check=True)
    seconds, peak = json.loads(done.stdout)
    yield Row(f"{MILLION:,}, first frame", seconds, "s", at_most=3)
    yield Row(f"{MILLION:,}, peak memory", peak / 2**30, "GiB", at_most=3, detail="with its workers")


def _open(buildings: int) -> Renderer:
    return Renderer(load_scene("city", {"city.buildings": buildings, "render.quality": "low"}), SIZE)


def _flier(renderer: Renderer, view: str) -> Callable[[], float]:
    legs = (leg(renderer.view(view), STEPS[view], first, FRAMES) for first in count(0, FRAMES))
    return lambda: time_frames(renderer, next(legs))
