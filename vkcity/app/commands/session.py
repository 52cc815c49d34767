"""What the commands that draw have in common: the scene, its renderer, and what they say about both."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vkcity.app.commands.tables import printable
from vkcity.errors import Error
from vkcity.scene.loading import load_scene, locate_scene
from vkcity.scene.overrides import parse_overrides
from vkcity.scene.settings import Scene

if TYPE_CHECKING:
    from vkcity.render.renderer import Renderer
    from vkcity.world.world import World


def load(source: str, assignments: list[str] | None, view: str | None = None) -> Scene:
    from vkcity.world.sources.choice import source_type

    scene = load_scene(source, parse_overrides(assignments or []))
    source_type(scene).check_view(scene, view)
    return scene


def input_files(source: str, scene: Scene) -> list[Path]:
    """The files that an output must not replace."""
    names = (
        scene.city.footprints,
        scene.city.boxes,
        *(emitter.sprite for emitter in scene.emitters.values()),
    )
    return [locate_scene(source), *(Path(name) for name in names if name)]


@contextmanager
def open_renderer(
    scene: Scene,
    size: tuple[int, int],
    device: str | None,
    validate: bool,
    timers: bool = False,
    world: "World | None" = None,
) -> Iterator["Renderer"]:
    """A renderer that, with `validate`, fails on closing if the layer has said anything."""
    from vkcity.render.renderer import Renderer

    with Renderer(scene, size, device=device, validate=validate, timers=timers, world=world) as renderer:
        messages = renderer.device.messages
        if summary := renderer.world.source.map_summary:
            print(describe_map(summary, renderer.world.credit), file=sys.stderr)
        yield renderer
    check_validation(messages if validate else [])


def check_validation(messages: list[str]) -> None:
    if messages:
        raise Error(f"The validation layer gave {len(messages)} message(s). The first: {messages[0]}")


def describe_device(renderer: "Renderer") -> str:
    return renderer.device.name + (", a CPU driver" if renderer.device.is_cpu else "")


def describe_map(summary: dict[str, Any], credit: str | None) -> str:
    """One line on what was guessed, repaired and left out of a map, with its credit."""
    counts = {
        "buildings": summary["buildings"],
        "parts": summary["parts"],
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
