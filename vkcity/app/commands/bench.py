"""`vkcity bench`."""

import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Option

from vkcity import __version__
from vkcity.app import STARTED, session
from vkcity.app.commands import options
from vkcity.app.process import settle_heap
from vkcity.app.tables import print_table
from vkcity.errors import InputError
from vkcity.formats.captures import Capture, FrameTiming
from vkcity.formats.outputs import check_output, write_whole
from vkcity.formats.plots import PLOT_SUFFIXES, plot_capture, require_matplotlib
from vkcity.scene.loading import locate_scene

if TYPE_CHECKING:
    from vkcity.render.renderer import Renderer

MAX_FRAMES = 100_000
LEGS = 5
FLIGHT_RATE = 30  # Frames in a second of the tour.
STANDARD_OUTPUT = Path("-")

Seconds = Annotated[
    float | None,
    Option(min=0, callback=options.finite, metavar="S", help="Fly S seconds unbroken, not five short legs."),
]
Json = Annotated[Path | None, Option(metavar="FILE", help="Write the summary. - is standard output.")]


def bench(
    scene: options.SceneArgument,
    frames: Annotated[int, Option(min=1, max=MAX_FRAMES, metavar="N", help="How many frames to time.")] = 300,
    seconds: Seconds = None,
    json: Json = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each frame.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="Write a trace for Perfetto.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the times: .png, .svg or .pdf.")] = None,
    overrides: options.Overrides = None,
    size: options.Size = options.DEFAULT_SIZE,
    view: options.View = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Fly the tour, or hold a --view, and time every frame."""
    pixels = options.parse_size(size)
    settings = session.load(scene, overrides, view)
    wanted: list[tuple[Path | None, Callable[[Capture], bytes]]]
    wanted = [(json, Capture.to_json), (csv, Capture.to_csv), (trace, Capture.to_trace)]
    if plot:
        check_output(plot.expanduser(), PLOT_SUFFIXES)
        require_matplotlib()
        wanted.append((plot, lambda capture: plot_capture(capture, plot.suffix)))
    outputs = [(path.expanduser(), encode) for path, encode in wanted if path]
    paths = [path for path, _ in outputs]
    _check_outputs(paths, session.input_files(scene, settings))

    with session.open_renderer(settings, pixels, device, validate, timers=True) as renderer:
        legs = _legs(frames, time, seconds, renderer.world.tour_seconds)
        startup_s, timings = _fly(renderer, legs, view)
        name = locate_scene(scene).name
        capture = Capture(__version__, name, renderer.device.name, pixels, startup_s, timings)
        stream = sys.stderr if STANDARD_OUTPUT in paths else sys.stdout
        _report(capture, session.describe_device(renderer), stream)
        for path, data in [(path, encode(capture)) for path, encode in outputs]:
            if path == STANDARD_OUTPUT:
                print(data.decode(), end="")
            else:
                write_whole(path, data)


def _check_outputs(paths: list[Path], inputs: list[Path]) -> None:
    if paths.count(STANDARD_OUTPUT) > 1:
        raise InputError("Only one of --json, --csv and --trace can go to standard output.")
    files = [path for path in paths if path != STANDARD_OUTPUT]
    for index, path in enumerate(files):
        check_output(path, taken=inputs + files[:index])


def _legs(frames: int, start: float, seconds: float | None, lap: float) -> list[list[float]]:
    """The world's time in each frame, grouped into legs of unbroken flight that are spread over the tour.

    Frames spread evenly over the whole tour would each be a jump, and would mostly time shadow-map updates.
    """
    if seconds is not None:
        return [[start + number * seconds / frames for number in range(frames)]]
    count = min(LEGS, frames)
    return [
        [start + leg * lap / count + number / FLIGHT_RATE for number in range(len(range(leg, frames, count)))]
        for leg in range(count)
    ]


def _fly(renderer: "Renderer", legs: list[list[float]], view: str | None) -> tuple[float, list[FrameTiming]]:
    """The seconds from the command's start to the end of the first frame, and the timed frames."""
    world, arrivals, timings = renderer.world, [], []
    camera_at = (lambda _: world.view(view)) if view else world.tour
    for leg in legs:
        renderer.render(camera_at(leg[0] - 1 / FLIGHT_RATE), time=leg[0])  # The jump to the leg is not timed.
        arrivals.append(perf_counter())
        settle_heap()  # As the window does once a frame has made its imports.
        for now in leg:
            camera = camera_at(now)
            began = perf_counter()
            frame = renderer.render(camera, time=now)
            frame_ms = (perf_counter() - began) * 1000
            timings.append(FrameTiming((began - arrivals[0]) * 1000, frame_ms, frame.cpu_ms, frame.passes))
    return arrivals[0] - STARTED, timings


def _report(capture: Capture, device: str, file: TextIO) -> None:
    summary = capture.summary()
    width, height = capture.size
    print(
        f"{summary['frames']:,} frames at {width}x{height} on {device}\n"
        f"{summary['fps']:.1f} fps, 1% low {summary['low_1_percent_fps']:.1f} fps, "
        f"first frame after {capture.startup_s:.2f} s\n",
        file=file,
    )
    totals = {"frame": summary["frame_ms"], "Python": summary["cpu_ms"]}
    rows = [[name, *(f"{time:.2f}" for time in times.values())] for name, times in totals.items()]
    rows += [[f"  {name}", f"{mean:.2f}"] for name, mean in summary["passes"].items()]
    print_table(rows, ["ms", *summary["frame_ms"]], numeric=True, file=file)
