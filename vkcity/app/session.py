"""What the commands share: loading the scene, opening its renderer, and describing both."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vkcity.app.tables import printable
from vkcity.scene.loading import load_scene, locate_scene, path_entries, scene_tables
from vkcity.scene.overrides import parse_overrides
from vkcity.scene.settings import Scene

if TYPE_CHECKING:
    from vkcity.render.renderer import Renderer
    from vkcity.world.sources.source import WorldSource


def load(source: str, assignments: list[str] | None, view: str | None = None) -> Scene:
    scene = load_scene(source, parse_overrides(assignments or []))
    if view is not None:
        check_view(scene, view)
    return scene


def check_view(scene: Scene, view: str) -> str:
    """The view's name as the scene spells it. Refuses an unknown one without building a world."""
    from vkcity.world.sources.choice import source_type

    return source_type(scene).check_view(scene, view)


def input_files(source: str, scene: Scene) -> list[Path]:
    """The files that an output must not replace, and that the window watches."""
    names = dict.fromkeys(table[entry] for table, entry in path_entries(scene_tables(scene)))
    return [locate_scene(source), *map(Path, names)]


@contextmanager
def open_renderer(
    scene: Scene, size: tuple[int, int], device: str | None, validate: bool, **options: Any
) -> Iterator["Renderer"]:
    """A `Renderer` with these options. With `validate`, any validation message is an error on closing."""
    from vkcity.render.renderer import Renderer

    with Renderer(scene, size, device=device, validate=validate, **options) as renderer:
        report_map(renderer.world.source)
        yield renderer
    if validate:
        renderer.device.check_validation()


def describe_device(renderer: "Renderer") -> str:
    return renderer.device.name + (", a CPU driver" if renderer.device.is_cpu else "")


def report_map(source: "WorldSource") -> None:
    """If the world is a map's, describe it on standard error."""
    if source.map_summary:
        print(describe_map(source.map_summary, source.credit), file=sys.stderr)


def describe_map(summary: dict[str, Any], credit: str | None) -> str:
    """One line on what was guessed, repaired and left out of a map, with its credit."""
    counts = {
        "buildings": summary["buildings"],
        "parts": summary["parts"],
        "replaced": summary.get("replaced"),
        "heights from levels": summary["heights_from_levels"],
        "heights estimated": summary["heights_estimated"],
        "heights unreadable": summary["heights_unreadable"],
        "repaired": summary["repaired"],
        **{f"skipped ({reason})": count for reason, count in summary["skipped"].items()},
    }
    text = "Map: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) + "."
    if not summary["heights_stated"] and summary["heights_estimated"]:
        text += " None states a height; if a property holds them, name it in city.height_field."
    return printable(f"{text} Data {credit}." if credit else text)
