"""Trimming a sprite, what trimmed polygons save, and the simulation at several sizes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np
from PIL import Image

from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio
from vkcity import Camera, Frame, Renderer, load_scene, trim_sprite
from vkcity.world.particles.effects import SMOKE_PUFFS

SPRITE_SIDE, TRIM_BUDGET_MS = 512, 50
MOST_FRAGMENTS = 60  # Percent of those that quads shade.
COUNTS = (10_000, 100_000, 1_000_000)
LINEAR_SLACK = 1.5  # A particle of the most may cost this many times one of a tenth as many.
COMPUTE_PASSES = ("simulate particles", "sort particles", "light particles")
# High over a hamlet, so that every particle is in sight and nothing else is.
SWARM = {"effect": "sparks", "position": (0, 900, 0), "spread": 180, "size": 0.2}
SWARM_CAMERA = Camera((0, 895, 60), (0, 895, 0))


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--counts", nargs="+", type=int, default=COUNTS, metavar="N")


def measure(options: Namespace) -> Iterator[Row]:
    yield from _trimming(options.rounds)
    yield from _drawing(options.rounds)
    yield from _simulating(options.counts, options.rounds)


def _trimming(rounds: int) -> Iterator[Row]:
    """A disc has about as many corners on its hull as a sprite can."""
    with Image.open(SMOKE_PUFFS.path) as atlas:
        puff = atlas.resize((SPRITE_SIDE,) * 2, box=(0, 0, *np.divide(atlas.size, SMOKE_PUFFS.grid)))
    disc = np.hypot(*np.indices(puff.size) - (SPRITE_SIDE - 1) / 2) < 0.49 * SPRITE_SIDE
    for name, sprite, vertices in (("puff", np.asarray(puff), 8), ("disc", disc, 8), ("disc", disc, 16)):
        times = []
        for _ in range(rounds):
            start = perf_counter()
            trim_sprite(sprite, vertices)
            times.append((perf_counter() - start) * 1000)
        yield Row(f"trim a 512² {name}, {vertices} vertices", median(times), "ms", at_most=TRIM_BUDGET_MS)


def _drawing(rounds: int) -> Iterator[Row]:
    scene, as_quads = load_scene("particles"), load_scene("particles", {"render.trim_particles": False})
    with (
        Renderer(scene, timers=True) as trimmed,
        Renderer(as_quads, timers=True, world=trimmed.world) as quads,
    ):
        renderers = {"polygons": trimmed, "quads": quads}
        fragments = [_street(each).stats["particle_fragments"] for each in renderers.values()]
        times = interleave({name: partial(_drawing_ms, each) for name, each in renderers.items()}, rounds)
    share, counts = 100 * fragments[0] / fragments[1], "{:,} of {:,}".format(*fragments)
    yield Row("fragments shaded, polygons to quads", share, "%", at_most=MOST_FRAGMENTS, detail=counts)
    saved = 100 * (1 - median_ratio(times["polygons"], times["quads"]))
    detail = ", ".join(f"{name} {median(values):.1f} ms" for name, values in times.items())
    yield Row("drawing time saved", saved, "%", detail=detail)


def _street(renderer: Renderer) -> Frame:
    return renderer.render(renderer.view("street"))


def _drawing_ms(renderer: Renderer) -> float:
    return _street(renderer).passes["draw particles"]


def _simulating(counts: list[int], rounds: int) -> Iterator[Row]:
    costs = []
    for count in counts:
        keys = {"city.buildings": 1, "render.quality": "low", "emitters.swarm": SWARM | {"count": count}}
        with Renderer(load_scene("city", keys), (320, 180), timers=True) as renderer:
            frames = [renderer.render(SWARM_CAMERA, time) for time in range(rounds + 1)][1:]
            spent = {name: median(frame.passes[name] for frame in frames) for name in COMPUTE_PASSES}
            detail = ", ".join(f"{name.split()[0]} {value:.1f} ms" for name, value in spent.items())
            detail += f"; {frames[-1].stats['particles']:,} in sight"
        costs.append(sum(spent.values()) * 1e6 / count)
        yield Row(f"{count:,} particles, compute", costs[-1], "ns each", detail=detail)
        python_ms = median(frame.cpu_ms for frame in frames)
        yield Row(f"{count:,} particles, Python", python_ms, "ms", detail="the whole frame's")
    if len(costs) > 1:
        yield Row("cost of one, most to next most", costs[-1] / costs[-2], "times", at_most=LINEAR_SLACK)
