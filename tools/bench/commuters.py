"""What the timetabled traffic of `endless` adds to a frame, 1,000 km out, by day and by night."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from statistics import median
from time import perf_counter

from msgspec.structs import replace

from tools.bench.report import Row
from vkcity import Camera, Renderer, load_scene

FAR = -1_000_000.0
CAMERAS = {"street": Camera((3, 3, FAR), (3, 2, FAR - 80)), "air": Camera((0, 300, FAR), (0, 0, FAR - 700))}
HOURS = {"day": 13.0, "night": 22.5}
KEYS = {"render.quality": "low", "interiors.radius": 0}
NOBODY = {"traffic.cars": 0, "traffic.people": 0, "traffic.helicopters": 0}
FRAMES, WARM_UP = 6, 2  # In a round, and before the first.
MOST_MS = 8.0


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--views", nargs="+", choices=CAMERAS, default=list(CAMERAS))


def frame_ms(renderer: Renderer, camera: Camera, time: float) -> float:
    start = perf_counter()
    renderer.render(camera, time)
    return 1000 * (perf_counter() - start)


def measure(options: Namespace) -> Iterator[Row]:
    with (
        Renderer(load_scene("endless", KEYS)) as busy,
        Renderer(load_scene("endless", KEYS | NOBODY)) as empty,
    ):
        for view in options.views:
            for name, hour in HOURS.items():
                for renderer in (busy, empty):
                    renderer.change(replace(renderer.scene, sky=replace(renderer.scene.sky, hour=hour)))
                times = [0.1 * number for number in range(WARM_UP + FRAMES * options.rounds)]
                pairs = [[frame_ms(each, CAMERAS[view], time) for each in (busy, empty)] for time in times]
                added = median(first - second for first, second in pairs[WARM_UP:])
                detail = f"to {median(second for _, second in pairs[WARM_UP:]):.0f} ms"
                yield Row(f"added in the {view} by {name}", added, "ms", at_most=MOST_MS, detail=detail)
