"""What a sample of a still costs, in plain frames."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from statistics import median

from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio, seconds
from vkcity import Renderer, load_scene

SAMPLES = 9


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--quality", choices=("high", "low"), default="high")


def measure(options: Namespace) -> Iterator[Row]:
    keys = {"render.quality": options.quality}
    with (
        Renderer(load_scene("city", keys)) as plain,
        Renderer(load_scene("city", keys | {"render.samples": SAMPLES}), world=plain.world) as still,
    ):
        for view in ("street", "aerial"):
            renderers = {1: plain, SAMPLES: still}
            draws = {count: partial(each.render, plain.view(view)) for count, each in renderers.items()}
            for draw in draws.values():
                draw()
            times = interleave(
                {count: partial(seconds, draw) for count, draw in draws.items()}, options.rounds
            )
            detail = f"{median_ratio(times[SAMPLES], times[1]) / SAMPLES:.1f} plain frames"
            yield Row(f"{view}, a sample", median(times[SAMPLES]) * 1000 / SAMPLES, "ms", detail=detail)
