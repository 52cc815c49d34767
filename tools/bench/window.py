"""The window's frames a second on the tour of `city`, once it has adapted. It needs a display."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from time import perf_counter
from unittest.mock import patch

from tools.bench.grid_city import SIZE
from tools.bench.report import Row
from vkcity.app import window
from vkcity.app.window.loop import MainLoop

ADAPTING_SECONDS, ROUND_SECONDS = 12.0, 4.0
LEAST_RATE = 30


def add_options(parser: ArgumentParser) -> None:
    pass


def measure(options: Namespace) -> Iterator[Row]:
    step, ends, sizes = MainLoop.step, [], []

    def timed_step(loop: MainLoop) -> None:
        step(loop)
        if renderer := loop.viewer.scenes.renderer:
            ends.append(perf_counter())
            sizes.append(renderer.size)
            if ends[-1] - ends[0] > ADAPTING_SECONDS + options.rounds * ROUND_SECONDS:
                loop.viewer.display.quit()

    with patch.object(MainLoop, "step", timed_step):
        window.run("city", {}, SIZE, None, 0.0, None, False)
    timed = [end for end in ends if end > ends[0] + ADAPTING_SECONDS]
    rate, (width, height) = (len(timed) - 1) / (timed[-1] - timed[0]), sizes[-1]
    yield Row("the window", rate, "frames/s", at_least=LEAST_RATE, detail=f"ending at {width}x{height}")
