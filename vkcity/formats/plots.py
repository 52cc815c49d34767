"""Draws a capture. Needs matplotlib, from the `plot` extra."""

import io
from importlib.util import find_spec

from vkcity.errors import Error
from vkcity.formats.captures import Capture

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise Error("--plot needs matplotlib. Install it with: pip install matplotlib")


def plot_capture(capture: Capture, suffix: str) -> bytes:
    """The passes' GPU times, stacked, under the whole frame's time and Python's."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(11, 5), dpi=120, layout="constrained")
    axes = figure.subplots()
    edges = range(len(capture.frames) + 1)
    if capture.pass_ms:
        palette = colormaps["tab20"]
        colours = [palette(index % palette.N) for index in range(len(capture.pass_ms))]
        steps = [[*times, times[-1]] for times in capture.pass_ms.values()]
        axes.stackplot(edges, steps, labels=capture.pass_names, colors=colours, step="post", linewidth=0)
    axes.stairs([frame.frame_ms for frame in capture.frames], baseline=None, color="black", label="frame")
    axes.stairs([frame.cpu_ms for frame in capture.frames], baseline=None, color="crimson", label="Python")
    width, height = capture.size
    axes.set_title(f"{capture.scene}, {width}x{height}, {capture.device}", parse_math=False)
    axes.set(xlabel="frame", ylabel="ms", xlim=(0, len(capture.frames)), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper", frameon=False, fontsize="small", reverse=True)
    encoded = io.BytesIO()
    figure.savefig(encoded, format=suffix.lower().lstrip("."))
    return encoded.getvalue()
