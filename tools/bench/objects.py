"""What 10,000 copies of a model of 20,000 triangles add to a frame, and what edits to them cost."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from itertools import count, product
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np
import trimesh
from numpy.typing import NDArray

from tools.bench.boxes import time_frames
from tools.bench.city import FRAMES, STEPS, leg
from tools.bench.grid_city import SIZE
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio, seconds
from vkcity import Camera, Renderer, World, load_scene

COPIES = 10_000
VIEWS, QUALITIES = ("street", "aerial", "above"), ("low", "high")
REACH = 1_000.0  # Metres round the street view in which the copies line the streets.
PITCH = 6.0  # Metres between the copies of the grid.
MOVES = 4  # In a round.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="your own, in place of a knot 3 m tall")
    for name, choices in {"layout": LAYOUTS, "view": VIEWS, "quality": QUALITIES}.items():
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices), help="only these")


def measure(options: Namespace) -> Iterator[Row]:
    scene = load_scene("city")
    with TemporaryDirectory() as folder, Renderer(scene, SIZE) as bare, Renderer(scene, SIZE) as full:
        model, world = options.model or write_knot(Path(folder) / "knot.glb"), full.world
        yield Row("reading the model", seconds(lambda: world.remove(world.add(model, (0, 0, 0)))), "s")
        for layout in options.layout:
            ids: list[int] = []
            yield Row(f"adding, {layout}", _add(world, model, LAYOUTS[layout](world), ids), "s", at_most=0.5)
            for quality, view in product(options.quality, options.view):
                for renderer in (bare, full):
                    renderer.change(load_scene("city", {"render.quality": quality}))
                times = interleave({"bare": _flight(bare, view), "full": _flight(full, view)}, options.rounds)
                detail = f"{fmean(times['full']):.1f} ms against {fmean(times['bare']):.1f}"
                ratio = median_ratio(times["full"], times["bare"])
                yield Row(f"{layout}, {view}, {quality}", ratio, "x bare", at_most=1.5, detail=detail)
            yield from _moving(full, ids[0], layout, options.rounds)
            for instance in ids:
                world.remove(instance)


def _flight(renderer: Renderer, view: str) -> Callable[[], float]:
    """As the city's benchmark flies. `above` is 60 m over the grid's edge, with most of it in sight."""
    x, _, z = renderer.view("street").eye
    start = Camera((x, 60, z + 320), (x, 0, z + 150)) if view == "above" else renderer.view(view)
    legs = (leg(start, STEPS.get(view, 1.0), first, FRAMES) for first in count(0, FRAMES))
    return lambda: time_frames(renderer, next(legs))


def _add(world: World, model: Path, places: NDArray, ids: list[int]) -> float:
    """The seconds that it takes to add a copy at each place. Their ids are appended."""
    yaws = np.random.default_rng(1).uniform(0, 360, len(places)).tolist()
    pairs = list(zip(places.tolist(), yaws, strict=True))
    return seconds(lambda: ids.extend(world.add(model, place, yaw=yaw) for place, yaw in pairs))


def _moving(renderer: Renderer, instance: int, layout: str, rounds: int) -> Iterator[Row]:
    """Frames from one camera, in which one copy in plain sight moves, against those in which none does."""
    camera, steps, python = renderer.view("street"), count(), []
    start = np.multiply(camera.eye + 12 * camera.basis()[2], (1, 0, 1))

    def move_and_draw() -> None:
        renderer.world.move(instance, start + camera.basis()[0] * 0.05 * next(steps))
        python.append(renderer.render(camera).cpu_ms)

    move_and_draw()
    timers = {
        "still": lambda: median(seconds(lambda: renderer.render(camera)) for _ in range(MOVES)),
        "moving": lambda: median(seconds(move_and_draw) for _ in range(MOVES)),
    }
    times = interleave(timers, rounds)
    detail = f"{1000 * median(times['moving']):.1f} ms, with {median(python):.1f} of Python"
    yield Row(
        f"moving one, {layout}",
        median_ratio(times["moving"], times["still"]),
        "x still",
        at_most=1.25,
        detail=detail,
    )


def along_streets(world: World) -> NDArray:
    """At random places by the kerbs."""
    random, roads, (x, _, z) = np.random.default_rng(0), world.streets, world.view("street").eye
    starts, ends = roads.mouths.T
    lengths = np.abs(ends - starts) * (np.abs((starts + ends) / 2 - complex(x, z)) < REACH)
    edges = random.choice(len(lengths), COPIES, p=lengths / lengths.sum())
    aside = random.choice((-1j, 1j), COPIES) * roads.edges["width"][edges] / 2 * roads.headings[edges]
    points = starts[edges] + (ends - starts)[edges] * random.random(COPIES) + aside
    return np.column_stack([points.real, np.zeros(COPIES), points.imag])


def in_a_grid(world: World) -> NDArray:
    """Round the street view, through whatever stands there."""
    side, (x, _, z) = round(COPIES**0.5), world.view("street").eye
    across, down = (np.indices((side, side)).reshape(2, -1) - (side - 1) / 2) * PITCH
    return np.column_stack([x + across, np.zeros(COPIES), z + down])


LAYOUTS = {"streets": along_streets, "grid": in_a_grid}


def write_knot(path: Path, along: int = 250, around: int = 40) -> Path:
    """A trefoil knot of 2 x `along` x `around` triangles, which stands on the origin and is 3 m tall."""
    angles, turns = (np.linspace(0, 2 * np.pi, number, endpoint=False) for number in (along, around))
    ring = (2 + np.cos(3 * angles)) * np.exp(2j * angles)
    spine = np.column_stack([ring.real, ring.imag, np.sin(3 * angles)])
    ahead = np.roll(spine, -1, axis=0) - np.roll(spine, 1, axis=0)
    right = trimesh.unitize(np.cross(ahead, (0, 0, 1)))
    up = trimesh.unitize(np.cross(ahead, right))
    normals = right[:, None] * np.cos(turns)[:, None] + up[:, None] * np.sin(turns)[:, None]
    points = (spine[:, None] + 0.55 * normals).reshape(-1, 3)
    points = (points - (0, points[:, 1].min(), 0)) * 3 / np.ptp(points[:, 1])
    a = np.arange(along * around).reshape(along, around)
    b, c, d = np.roll(a, -1, axis=1), np.roll(a, (-1, -1), axis=(0, 1)), np.roll(a, -1, axis=0)
    knot = trimesh.Trimesh(points, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3), process=False)
    paint = trimesh.visual.material.PBRMaterial(
        baseColorFactor=(200, 40, 20, 255), metallicFactor=0, roughnessFactor=0.4
    )
    knot.visual, knot.vertex_normals = trimesh.visual.TextureVisuals(material=paint), normals.reshape(-1, 3)
    knot.export(path, include_normals=True)
    return path
