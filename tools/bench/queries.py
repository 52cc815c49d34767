"""Ray casts, alone and in a batch, with spheres and walking."""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from os import environ
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from tools.bench.report import Row
from tools.bench.timing import seconds
from vkcity import Camera, World, load_scene
from vkcity.world.walking import Walker

ONE_RAY_US, BATCHED_RAY_US = 100, 5
SIZE = (160, 90)  # A batch is a ray through each pixel of such a picture.
SINGLES = 500
FRAME_SECONDS, SPEED = 1 / 60, 1.8
FIRST_RAY = """
import time, vkcity
world = vkcity.World(vkcity.load_scene("city"))
start = time.perf_counter()
world.raycast((0, 2, 0), (0, -1, 0))
print(time.perf_counter() - start)
"""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--cold", action="store_true", help="also time the first ray after installing")


def measure(options: Namespace) -> Iterator[Row]:
    world = World(load_scene("city"))
    for view in world.view_names:
        yield from _from_view(world, view, options.rounds)
    yield Row("Index", world.source.searcher.nbytes / 2**20, "MiB")
    yield Row("First ray", _first_ray_seconds({}), "s")
    if options.cold:
        with TemporaryDirectory() as cache:
            yield Row("First ray after installing", _first_ray_seconds({"NUMBA_CACHE_DIR": cache}), "s")


def _from_view(world: World, view: str, rounds: int) -> Iterator[Row]:
    """The first round, which makes the rooms that the rays reach, is left out."""

    def each_us(work: Callable[[], object], count: int) -> float:
        return median([seconds(work) for _ in range(rounds + 1)][1:]) / count * 1e6

    camera = world.view(view)
    eye, ways = camera.eye, _pixel_rays(camera)
    some = ways[np.linspace(0, len(ways) - 1, SINGLES).astype(int)].tolist()
    batched = each_us(lambda: world.raycast_many(eye, ways), len(ways))
    yield Row(f"{view}, a ray in a batch", batched, "us", at_most=BATCHED_RAY_US)
    single = each_us(lambda: [world.raycast(eye, way) for way in some], SINGLES)
    yield Row(f"{view}, one ray", single, "us", at_most=ONE_RAY_US)
    yield Row(
        f"{view}, a sphere of 2 m", each_us(lambda: [world.overlap(eye, 2) for _ in some], SINGLES), "us"
    )
    walker, velocity = Walker(world, eye), camera.basis()[2, ::2] * SPEED
    frames = each_us(lambda: [walker.move(velocity, FRAME_SECONDS) for _ in some], SINGLES)
    yield Row(f"{view}, a frame of walking", frames, "us")


def _pixel_rays(camera: Camera) -> NDArray[np.float64]:
    (width, height), half = SIZE, np.tan(np.radians(camera.fov / 2))
    x, y = np.meshgrid(np.linspace(-half, half, width) * width / height, np.linspace(half, -half, height))
    return np.column_stack([x.ravel(), y.ravel(), np.ones(x.size)]) @ camera.basis()


def _first_ray_seconds(variables: dict[str, str]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", FIRST_RAY], env=environ | variables))
