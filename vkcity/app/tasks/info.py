"""Builds a scene's world, with no GPU, and prints what it holds."""

import json
from typing import Any

from vkcity.app.tables import print_table
from vkcity.render.preflight import check_drawable
from vkcity.scene.settings import Scene
from vkcity.world.world import World

# The JSON has these keys for every kind of scene.
NOTHING_BUILT: dict[str, object] = {
    **dict.fromkeys(("buildings", "footprint_area_m2", "courtyards", "tallest_m", "floors"), 0),
    **dict.fromkeys(("cars", "people", "helicopters"), 0),
    "skipped": {},
    **dict.fromkeys(("origin", "crs")),
}
UNITS = {"_m2": " m²", "_m": " m"}
LABELS = {"crs": "CRS"}
NOTES = {"former_origin": ". Set city.origin to it for metres that were noted with vkcity 0.4 or earlier"}


def print_summary(scene: Scene, as_json: bool) -> None:
    world = World(scene)
    check_drawable(world)
    summary = world.summary()
    if "buildings" in summary:
        summary |= world.simulation.counts()
    if world.simulation.commuters:
        summary["traffic_counted_within_m"] = round(world.scene.traffic.radius)
    if as_json:
        print(json.dumps(NOTHING_BUILT | summary, indent=2))
    else:
        print_table(_row(key, value) for key, value in summary.items() if value != {})


def _row(key: str, value: Any) -> tuple[str, str]:
    if key.endswith("_estimate"):
        return _row(key.removesuffix("_estimate"), f"about {value:,} (estimated from a sample)")
    suffix = next((suffix for suffix in UNITS if key.endswith(suffix)), "")
    match value:
        case dict():
            text = ", ".join(f"{count:,} ({reason})" for reason, count in value.items())
        case [float(), float()]:
            text = f"{value} (longitude, latitude){NOTES.get(key, '')}"
        case list():
            text = ", ".join(value)
        case str():
            text = value
        case _:
            text = f"{value:,}{UNITS.get(suffix, '')}"
    return LABELS.get(key) or key.removesuffix(suffix).replace("_", " ").capitalize(), text
