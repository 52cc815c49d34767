"""Overture Maps' properties as OpenStreetMap's tags. The schema is at docs.overturemaps.org/schema."""

import contextlib
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from vkcity.formats.scenery import WAYS, Ring, Tags

BUILDING_SUBTYPES = (
    *("agricultural", "civic", "commercial", "education", "entertainment", "industrial", "medical"),
    *("military", "outbuilding", "religious", "residential", "service", "transportation"),
)
OTHER_TYPES = ("land", "land_use", "land_cover", "water", "bathymetry", "infrastructure", "division_area")
WATERS = ("water", "ocean", "lake", "pond", "reservoir", "river", "canal", "stream")
HIGHWAYS = {"unknown": "road"}  # The other classes are OpenStreetMap's own.
RAILWAYS = dict.fromkeys(("standard_gauge", "broad_gauge", "unknown"), "rail")
ROADSIDE = {"sidewalk": "sidewalk", "crosswalk": "crossing", "cycle_crossing": "crossing"}
FLAGS = {
    "is_bridge": ("bridge", "yes"),
    "is_tunnel": ("tunnel", "yes"),
    "is_link": ("subclass", "link"),
    "is_covered": ("covered", "yes"),
    "is_indoor": ("indoor", "yes"),
    "is_under_construction": ("highway", "construction"),
    "is_abandoned": ("highway", "abandoned"),
}
VALUES = {"width_rules": "width", "level_rules": "layer", "subclass_rules": "subclass"}  # The tag for each.
MODES = {"vehicle": "vehicle", "motor_vehicle": "motor_vehicle", "car": "motorcar"}  # And for their access.
RULES = ("road_flags", "rail_flags", "access_restrictions", "speed_limits", *VALUES)
WHOLE = (0.0, 1.0)


def with_osm_tags(properties: dict[str, Any]) -> dict[str, Any]:
    """The properties, with the equivalent OpenStreetMap tags added if they are Overture's."""
    subtype, kind = properties.get("subtype"), str(properties.get("class", "unknown"))
    if "is_underground" in properties and "level" in properties:
        properties = dict(properties)
        properties["layer"] = properties.pop("level")  # Overture's is a drawing order, not a storey.
    if properties.get("type") == "building_part":
        return {"building_part": properties.get("class", "yes")} | properties
    if subtype == "road":
        roadside = {kind: ROADSIDE.get(str(properties.get("subclass")), "")}
        return roadside | {"highway": HIGHWAYS.get(kind, kind)} | properties
    if subtype == "rail":
        return {"railway": RAILWAYS.get(kind, kind)} | properties
    if subtype in WATERS and "class" in properties:
        return {"building": "no", "natural": "water", "waterway": kind} | properties
    # Land use shares subtypes such as "residential" with buildings, but only it has `source_tags`.
    is_other = (
        "sources" in properties
        and "is_underground" not in properties
        and subtype is not None
        and (subtype not in BUILDING_SUBTYPES or "source_tags" in properties)
    )
    if is_other or (properties.get("type") in OTHER_TYPES and "class" in properties):
        return {"building": "no"} | dict.fromkeys(("leisure", "landuse", "natural"), kind) | properties
    return properties


def stretches(line: Ring, tags: Tags) -> Iterator[tuple[Ring, Tags]]:
    """A segment cut where its rules start and end, with the tags of each piece. Other lines stay whole."""
    rules = list(_rules(tags)) if tags.get("subtype") in ("road", "rail") else []
    for start, end in pairwise(sorted({*WHOLE, *(at for between, _ in rules for at in between)})):
        own = dict(tag for (low, high), tag in rules if low <= start and end <= high)
        own = {**tags, **own}
        if own.get("subclass") == "link" and f"{own.get('highway')}_link" in WAYS["highway"]:
            own["highway"] += "_link"
        yield line if (start, end) == WHOLE else _between(line, start, end), own


def _rules(tags: Tags) -> Iterator[tuple[tuple[float, float], tuple[str, Any]]]:
    """Each rule as a range of the segment's length, from 0 to 1, and the tag that holds there."""
    for name in RULES:
        for rule in _decoded(tags.get(name)):
            low, high = np.clip(rule.get("between") or WHOLE, *WHOLE).tolist()
            when = {key for key, value in (rule.get("when") or {}).items() if value}
            found = [FLAGS[flag] for flag in rule.get("values") or () if flag in FLAGS]
            if "value" in rule:
                found.append((VALUES.get(name, name), rule["value"]))
            if (limit := rule.get("max_speed")) and when <= {"heading"}:
                found.append(("maxspeed", f"{limit['value']} {limit['unit']}"))
            # A road that some cars may use, such as those of its residents, has traffic.
            is_denied = rule.get("access_type") == "denied"
            if "access_type" in rule and (when <= {"heading", "mode"} or not is_denied):
                found += _access(is_denied, rule.get("when") or {})
            yield from (((low, high), tag) for tag in found)


def _access(is_denied: bool, when: dict[str, Any]) -> list[tuple[str, str]]:
    """The tags for an access restriction, if it is for cars."""
    keys = [MODES[mode] for mode in when["mode"] if mode in MODES] if when.get("mode") else ["access"]
    if not (heading := when.get("heading")):
        return [(key, "no" if is_denied else "yes") for key in keys]
    return [("oneway", "-1" if heading == "forward" else "yes")] if is_denied and keys else []


def _decoded(rules: Any) -> list[dict[str, Any]]:
    """The rules as a list of dicts. GDAL writes nested values as JSON in a string."""
    if isinstance(rules, str):
        with contextlib.suppress(ValueError, RecursionError):
            rules = json.loads(rules)
    return [rule for rule in rules if isinstance(rule, dict)] if isinstance(rules, list) else []


def _between(line: Ring, start: float, end: float) -> Ring:
    east = np.cos(np.radians(line[0, 1])) if abs(line[0, 1]) < 90 else 1  # Degrees of longitude are shorter.
    walked = np.cumsum(np.hypot(*(np.diff(line, axis=0, prepend=line[:1]) * (east, 1)).T))
    first, last = start * walked[-1], end * walked[-1]
    places = [first, *walked[(walked > first) & (walked < last)], last]
    return np.column_stack([np.interp(places, walked, values) for values in line.T])
