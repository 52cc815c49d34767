"""A long flight through `endless` as the window makes it: every frame's time, and memory."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from time import perf_counter, process_time

import numpy as np

from tools.bench.grid_city import SIZE
from tools.bench.memory import resident_bytes
from tools.bench.report import Row
from vkcity import Camera, Renderer, load_scene
from vkcity.app.process import own_process, settle_heap
from vkcity.render.features.tiles.feature import Tiles
from vkcity.world.tiles.tile import Detail, Tile

SHORTEST_LIMIT_MS = 16.0
WARM_UP = 10  # Frames.
FRAME_SECONDS = 0.1  # Of the world's clock.
SETTLED_SHARE = 1 / 3  # Of the flight, after which every cache is full.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--km", type=float, default=30, help="how far to fly, north along the main avenue")
    parser.add_argument("--step", type=float, default=12, help="metres a frame")
    parser.add_argument("--height", type=float, default=90, help="metres")
    parser.add_argument("--hour", type=float, default=16.4)


def measure(options: Namespace) -> Iterator[Row]:
    def camera(number: int) -> Camera:
        z, height = -options.step * number, options.height
        return Camera((0, height, z), (0, 0.9 * height, z - 300))

    frames = round(options.km * 1000 / options.step)
    with (
        own_process(),
        Renderer(
            load_scene("endless", {"render.quality": "low", "sky.hour": options.hour}), SIZE
        ) as renderer,
    ):
        for _ in range(WARM_UP):
            renderer.submit(camera(0))
        first = renderer.render(camera(0))
        before = first.color, first.instance
        renderer.render(camera(0))
        settle_heap()
        tiles = renderer.features[Tiles]
        ends, memory, whole = [], [], 0
        for number in range(frames):
            renderer.submit(camera(number), number * FRAME_SECONDS)
            ends.append((perf_counter(), process_time()))
            x, _, z = camera(number).eye
            under = Tile.over(
                renderer.world.source.tiling.master.lattice.patch_over(x, z, x, z), Detail.WHOLE
            )
            whole += tiles.shown.issuperset(under)
            if number % WARM_UP == 0:
                memory.append(resident_bytes())
        after = renderer.render(camera(0))
        differing = (after.color != before[0]).any(axis=2) | (after.instance != before[1])
    times, busy = np.diff(ends, axis=0)[WARM_UP:].T * 1000
    median, limit = np.median(times), max(2 * np.median(times), SHORTEST_LIMIT_MS)
    detail = f"median {median:.0f} ms, 99% {np.percentile(times, 99):.0f}, worst {times.max():.0f}"
    yield Row("worst frame", 2 * times.max() / limit, "x median", at_most=2, detail=detail)
    yield Row(
        "worst frame, in CPU time",
        busy.max() / np.median(busy),
        "x median",
        detail="less swayed by a busy host",
    )
    yield Row("frames over whole tiles", 100 * whole / frames, "%", at_least=100)
    over = np.flatnonzero(times > limit) + WARM_UP + 1
    yield Row("frames over the limit", len(over), "", at_most=0, detail=" ".join(map(str, over[:8])))
    _, middle, last = (max(part) for part in np.array_split(memory, round(1 / SETTLED_SHARE)))
    detail = f"{middle >> 20} MiB at most in the second third, {last >> 20} in the last"
    yield Row("memory growth", 100 * (last / middle - 1), "%", at_most=5, detail=detail)
    yield Row("pixels changed on coming back", np.count_nonzero(differing), "", at_most=0)
