"""What writing a dataset adds to the time of rendering its frames."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from tools.bench.grid_city import SIZE
from tools.bench.report import Row
from vkcity import Renderer, load_scene
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.folder import Folder
from vkcity.sensors.datasets.frames import DatasetRenderer

MOST_ADDED_PERCENT = 30
STEP = 0.1  # Seconds. Frames this close keep their shadows and draw fastest, so writing counts for most.
QUALITIES = ("high", "low")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--frames", type=int, default=12, help="from the start of the tour")
    parser.add_argument("--quality", nargs="*", choices=QUALITIES, default=list(QUALITIES))


def measure(options: Namespace) -> Iterator[Row]:
    for quality in options.quality:
        with Renderer(load_scene("city", {"render.quality": quality}), SIZE) as renderer:
            orders = [
                (number, Pose(renderer.world.tour(number * STEP), 0.0)) for number in range(options.frames)
            ]
            dataset = DatasetRenderer(renderer)
            _rendering(dataset, orders)  # Builds the passes that these views need.
            pairs = [(_rendering(dataset, orders), _writing(dataset, orders)) for _ in range(options.rounds)]
        added = median(100 * (written / rendered - 1) for rendered, written in pairs)
        rendered, written = (1000 * median(times) / options.frames for times in zip(*pairs, strict=True))
        detail = f"{written:.0f} ms a frame against {rendered:.0f}"
        yield Row(f"writing city, {quality}", added, "% more", at_most=MOST_ADDED_PERCENT, detail=detail)


def _rendering(dataset: DatasetRenderer, orders: list[tuple[int, Pose]]) -> float:
    """With colour, depth and ids read back."""
    start = perf_counter()
    for order in orders:
        dataset.render(*order)
    return perf_counter() - start


def _writing(dataset: DatasetRenderer, orders: list[tuple[int, Pose]]) -> float:
    with TemporaryDirectory() as folder:
        start = perf_counter()
        dataset.write_frames(orders, Folder(Path(folder), {"frames": len(orders)}).write, lambda: None)
        return perf_counter() - start
