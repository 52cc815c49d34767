"""The terrain scene's costs, what dropping buried triangles saves, and the cost of a city's hills."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np

import vkcity
from tools.bench.report import Row
from tools.bench.timing import interleave

LOW = {"render.quality": "low"}
SPADE = 2.0


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--part", choices=("scene", "hills"), help="measure only this")


def milliseconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return (perf_counter() - start) * 1000


def measure(options: Namespace) -> Iterator[Row]:
    if options.part != "hills":
        yield from scene_rows(options.rounds)
    if options.part != "scene":
        yield from hill_rows(options.rounds)


def pair(stack: ExitStack, scene: str, key: str) -> dict[bool, vkcity.Renderer]:
    scenes = {on: vkcity.load_scene(scene, LOW | {key: on}) for on in (True, False)}
    return {on: stack.enter_context(vkcity.Renderer(scene)) for on, scene in scenes.items()}


def compared(
    renderers: dict[bool, vkcity.Renderer], view: str, rounds: int
) -> tuple[float, float, list[vkcity.Frame]]:
    """The frame's time with the switch on, how much longer that is than with it off, and both frames."""
    draws = {on: partial(one.render, one.view(view)) for on, one in renderers.items()}
    frames = [draw() for draw in draws.values()]
    times = interleave({on: partial(milliseconds, draw) for on, draw in draws.items()}, rounds)
    return median(times[True]), median(np.subtract(times[True], times[False])), frames


def scene_rows(rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        renderers = pair(stack, "terrain", "render.drop_buried")
        renderer = renderers[True]
        yield Row("first frame", milliseconds(partial(renderer.render, renderer.view("street"))), "ms")
        for view in ("aerial", "street"):
            frame_ms, more, (kept, whole) = compared(renderers, view, rounds)
            yield Row(f"{view}, frame", frame_ms, "ms", detail=f"{kept.stats['triangles']:,} triangles")
            saved = whole.stats["triangles"] - kept.stats["triangles"]
            yield Row(f"{view}, drop_buried saves", -more, "ms", detail=f"{saved:,} triangles")
            changed = np.count_nonzero((kept.color != whole.color).any(axis=2) | (kept.depth != whole.depth))
            yield Row(f"{view}, drop_buried changes", changed, "pixels", at_most=0)
        camera = renderer.view("street")
        renderer.world.dig(np.subtract(camera.eye, (0, SPADE, 3 * SPADE)), SPADE)
        start, frame = perf_counter(), renderer.render(camera)
        yield Row(
            "frame after a dig",
            (perf_counter() - start) * 1000,
            "ms",
            detail=f"{frame.stats['chunks_meshed']} chunks",
        )


def hill_rows(rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        renderers = pair(stack, "city", "city.hills")
        for view in ("aerial", "street"):
            _, more, (hilly, flat) = compared(renderers, view, rounds)
            detail = f"{hilly.stats['triangles'] - flat.stats['triangles']:,} triangles"
            yield Row(f"city {view}, hills add", more, "ms", detail=detail)
