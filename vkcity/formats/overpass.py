"""The objects in the JSON of Overpass and of OpenStreetMap's own API, in the form that `OsmSource` gives."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.scenery import Ring

NOWHERE = (math.nan, math.nan)
SUMMARIES = ("area", "count", "stat", "timeline", "changeset")  # Elements with nothing to draw.


class Member(NamedTuple):
    type: str
    ref: int


class Element(NamedTuple):
    id: int
    tags: list[tuple[str, Any]]
    lon: float = NOWHERE[0]
    lat: float = NOWHERE[1]
    members: tuple[Member, ...] = ()


class OverpassSource:
    """Ways may list their nodes, as after `out body; >; out skel;`, or carry their points (`out geom`)."""

    def __init__(self, path: Path, document: dict[str, Any]) -> None:
        check_remark(path, str(document.get("remark")))
        if not document["elements"]:
            raise InputError(f"{path} is an answer from Overpass with nothing in it. Check the query.")
        self._found: dict[str, dict[int, dict[str, Any]]] = {"node": {}, "way": {}, "relation": {}}
        for element in document["elements"]:
            if (kind := element["type"]) not in self._found:
                if kind in SUMMARIES:
                    continue
                raise ValueError(f"an element has the unknown type {kind!r}")
            # An object may be listed twice, once without its tags.
            self._found[kind][element["id"]] = self._found[kind].get(element["id"], {}) | element
        ways = self._found["way"]
        for relation in self._found["relation"].values():
            for member in relation.get("members", ()):
                if member["type"] == "way" and "geometry" in member:
                    ways.setdefault(member["ref"], {}).setdefault("geometry", member["geometry"])
        if ways and not self._found["node"] and not any("geometry" in way for way in ways.values()):
            raise InputError(
                f"{path} has ways but not their points. End the Overpass query with `out geom;`."
            )

    def relations(self) -> Iterator[Element]:
        for number, relation in self._found["relation"].items():
            if ("type", "multipolygon") in (tags := _tags(relation)):
                members = tuple(Member(each["type"][0], each["ref"]) for each in relation.get("members", ()))
                yield Element(number, tags, members=members)

    def nodes(self, *tags: tuple[str, str]) -> Iterator[Element]:
        """The nodes with one of these tags."""
        for number, node in self._found["node"].items():
            if any(tag in tags for tag in _tags(node)) and _place(node) is not NOWHERE:
                yield Element(number, _tags(node), *_place(node))

    def ways(self) -> Iterator[Element]:
        return (Element(number, _tags(way)) for number, way in self._found["way"].items())

    def points(self, way: Element) -> Ring:
        """Longitudes and latitudes; NaN for a node that the file lacks."""
        found = self._found["way"][way.id]
        nodes = found.get("geometry") or [self._found["node"].get(ref) for ref in found.get("nodes", ())]
        return np.array([_place(node) for node in nodes] or [NOWHERE], np.float64)


def check_remark(path: Path, remark: str) -> None:
    """Refuse a partial answer. When a query fails midway, Overpass returns what it has, with a remark."""
    if "error" in remark:
        raise InputError(f"{path} is incomplete, since Overpass reported {remark!r}. Query it again.")


def _tags(element: dict[str, Any]) -> list[tuple[str, Any]]:
    return list((element.get("tags") or {}).items())


def _place(node: dict[str, Any] | None) -> tuple[float, float]:
    match node:
        case {"lon": int() | float() as lon, "lat": int() | float() as lat}:
            return (lon, lat) if abs(lon) <= 180 and abs(lat) <= 90 else NOWHERE
    return NOWHERE
