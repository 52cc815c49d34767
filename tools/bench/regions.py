"""The frame's cost for each size of region."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median
from unittest.mock import patch

from tools.bench.boxes import add_case_option, chosen_cases, time_frames
from tools.bench.grid_city import boxes_file, flat_renderer
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio
from vkcity.render import layouts

SIZES = (16, 32, 64)


def add_options(parser: ArgumentParser) -> None:
    add_case_option(parser)


def measure(options: Namespace) -> Iterator[Row]:
    in_use = layouts.REGION_SIZE
    for count, cases in chosen_cases(options):
        with boxes_file(count) as boxes, ExitStack() as stack:
            renderers = {}
            for size in sorted({*SIZES, in_use}):
                with patch.object(layouts, "REGION_SIZE", size):
                    renderers[size] = stack.enter_context(flat_renderer(boxes))
            for case in cases:
                timers = {size: partial(time_frames, one, case.path()) for size, one in renderers.items()}
                times = interleave(timers, options.rounds)
                for size, own in times.items():
                    detail = f"{median_ratio(own, times[in_use]):.2f} times that of {in_use}"
                    yield Row(f"{case}, regions of {size}", median(own), "ms", detail=detail)
