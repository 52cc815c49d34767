"""The overlay's panels. Each is a function of the viewer, listed in PANELS."""

import math
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import inspect
from slimgui import imgui

from vkcity.app.window.bindings import BINDINGS, KeyBinding
from vkcity.app.window.metrics import HISTORY
from vkcity.app.window.overlay import theme, widgets
from vkcity.app.window.scene_manager import title
from vkcity.app.window.viewer import Viewer
from vkcity.render.features.lights.feature import Lights
from vkcity.render.features.lights.pool import SlotState
from vkcity.scene.keys import all_keys

GRAPH_HEIGHT = 34.0  # Points.
GRAPH_HEADROOM = 2.0  # The top of the graph, in mean frame times.
KEY_GAP = 16.0
HOURS, MINUTES = 24, 60
SLOT_COLOURS = {
    SlotState.FREE: theme.EMPTY,
    SlotState.KEPT: theme.BAR,
    SlotState.IN_USE: theme.LINE,
    SlotState.REDRAWN: theme.ACCENT,
}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Viewer], None]


class Switch(NamedTuple):
    key: str
    options: tuple[object, ...]
    description: str


def frame_rate(viewer: Viewer) -> None:
    mean_ms = viewer.metrics.mean_ms
    imgui.push_font(None, theme.HEADLINE_SIZE)
    widgets.text(f"{viewer.metrics.rate_text} fps")
    widgets.text_at_right(f"{mean_ms:.1f} ms", theme.FAINT)
    imgui.pop_font()
    times = np.zeros(HISTORY, np.float32)
    times[HISTORY - len(viewer.metrics.frame_ms) :] = viewer.metrics.frame_ms
    size = imgui.get_content_region_avail()[0], GRAPH_HEIGHT
    imgui.plot_lines("##frames", times, scale_min=0.0, scale_max=GRAPH_HEADROOM * mean_ms, graph_size=size)
    widgets.text(viewer.controller.describe(), theme.FAINT)
    picture_size(viewer)


def summary(viewer: Viewer) -> bool:
    """One line for a small window. Returns whether the panels under it are unfolded."""
    is_open = widgets.heading(f"{viewer.metrics.rate_text} fps###summary")
    picture_size(viewer)
    return is_open


def picture_size(viewer: Viewer) -> None:
    width, height = viewer.renderer.size
    widgets.text_at_right(f"{width}x{height}, {viewer.renderer.scene.render.quality}", theme.FAINT)
    imgui.set_item_tooltip(viewer.scenes.device.name)


def scene(viewer: Viewer) -> None:
    scenes, hour = viewer.scenes, viewer.renderer.scene.sky.hour
    picked = widgets.choice("Open", list(map(title, scenes.sources)), scenes.sources.index(scenes.source))
    if picked is not None:
        scenes.open(scenes.sources[picked])
    reading = "{:02}:{:02}".format(*divmod(round(hour * MINUTES), MINUTES))
    flags = imgui.SliderFlags.NO_INPUT | imgui.SliderFlags.NO_ROUND_TO_FORMAT
    moved, hour = imgui.slider_float(widgets.labelled("Time of day"), hour, 0, HOURS, reading, flags)
    if moved:
        scenes.adjust("sky", "hour", hour)
    if day := viewer.renderer.world.source.sun_path(viewer.renderer.scene.sky).day:
        first, last = (date(day.year, *end).toordinal() for end in ((1, 1), (12, 31)))
        moved, number = imgui.slider_int(
            widgets.labelled("Date"), day.toordinal(), first, last, str(day), flags
        )
        if moved:
            scenes.adjust("sky", "date", date.fromordinal(number))


def settings(viewer: Viewer) -> None:
    for key, options, description in switches():
        name, value = key.replace("_", " ").capitalize(), getattr(viewer.renderer.scene.render, key)
        if isinstance(value, bool):
            changed, value = imgui.checkbox(widgets.labelled(name), value)
        else:
            picked = widgets.choice(name, list(map(str, options)), options.index(value))
            changed, value = picked is not None, options[picked or 0]
        imgui.set_item_tooltip(description)
        if changed:
            viewer.scenes.adjust("render", key, value)


def culling(viewer: Viewer) -> None:
    if stats := viewer.metrics.stats:
        share = stats["drawn"] / max(stats["in_frustum"], 1)
        widgets.row("Instances in view", f"{stats['in_frustum']:,}")
        widgets.row("Drawn", f"{stats['drawn']:,} ({share:.0%})")
        widgets.row("Triangles", f"{stats['triangles']:,}")
        widgets.row("Indirect draws", f"{stats['indirect_draws']:,}")


def lights(viewer: Viewer) -> None:
    stats, lighting = viewer.metrics.stats, viewer.renderer.features.get(Lights)
    if stats and stats.get("lights") and lighting and (atlas := lighting.resident.atlas):
        maps = f"{stats['shadow_maps']} maps, {stats['shadow_maps_redrawn']} redrawn"
        widgets.row(f"{stats['lights']:,} lit", maps)
        widgets.squares([SLOT_COLOURS[SlotState(state)] for state in atlas.pool.states.tolist()])


def passes(viewer: Viewer) -> None:
    times = viewer.metrics.passes
    total = sum(times.values())
    for name, milliseconds in times.items():
        widgets.row(name.capitalize(), f"{milliseconds:.2f} ms", milliseconds / total if total else 0.0)


def controls(_viewer: Viewer) -> None:
    for binding in BINDINGS:
        widgets.row(binding.label, binding.help)


def keys(bindings: Iterable[KeyBinding], width: float) -> None:
    """List the bindings, wrapped to lines of at most `width` points."""
    used = math.inf
    for binding in bindings:
        needed = imgui.calc_text_size(f"{binding.label}  {binding.help}")[0] + KEY_GAP
        used += needed
        if used <= width + KEY_GAP:
            imgui.same_line(spacing=KEY_GAP)
        else:
            used = needed
        widgets.text(binding.label, theme.ACCENT)
        imgui.same_line()
        widgets.text(binding.help)


@cache
def switches() -> list[Switch]:
    """Every key of `render` that is true or false, or one of a few values."""
    found = []
    for name, key in all_keys().items():
        if name.startswith("render."):
            short_name, description = name.removeprefix("render."), key.description.replace("`", "")
            match inspect.type_info(key.annotation):
                case inspect.Metadata(type=inspect.BoolType()):
                    found.append(Switch(short_name, (False, True), description))
                case inspect.Metadata(type=inspect.LiteralType(values=values)):
                    found.append(Switch(short_name, values, description))
    return found


PANELS = (
    Panel("Scene", scene),
    Panel("Render", settings),
    Panel("Culling", culling),
    Panel("Lights", lights),
    Panel("Time per pass", passes),
)
# A small window folds the controls and the frame graph into panels too.
COMPACT_PANELS = (Panel("Controls", controls), Panel("Frame times", frame_rate), *PANELS)
