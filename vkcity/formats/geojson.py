"""Reads building footprints from GeoJSON as exporters write it. A bad feature is counted, not fatal."""

import difflib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.footprints import OSM_CREDIT, Footprint, MapFile, Ring
from vkcity.formats.heights import METRES_IN, parse_height, parse_levels
from vkcity.scene.settings import MAX_BUILDINGS

MAX_MAP_BYTES = 512 << 20
DEFAULT_HEIGHT_FIELDS = ("height", "building:height", "building_height")
LEVEL_FIELDS = ("building:levels", "building_levels", "num_floors", "levels", "floors")
KIND_FIELDS = ("building", "class", "subtype")
OSM_FIELDS = {"@id", "osmid", "osm_id", "osm_way_id", "building:levels", "building"}
OTHER_OSM_AREAS = {"landuse", "leisure", "natural", "highway", "boundary", "waterway", "amenity", "place"}
_SEPARATOR = re.compile(r"[\s\x1e]*")  # Between the features of a GeoJSON sequence.

Properties = dict[str, Any]


class Skipped(Exception):
    """A feature is no building. The message is the reason under which it is counted."""


def read_geojson(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    text = _read_text(path)
    documents = _parse(path, text)
    features = [feature for document in documents for feature in _features(path, document)]
    properties = [_properties(feature) for feature in features]
    names = set().union(*properties)
    height_fields = _height_fields(path, height_field, names)

    footprints: list[Footprint] = []
    skipped: Counter[str] = Counter()
    unreadable = 0
    for feature, tags in zip(features, properties, strict=True):
        try:
            polygons = _building_polygons(feature, tags, file_tags_buildings="building" in names)
        except Skipped as reason:
            skipped[str(reason)] += 1
            continue
        stated = _first(tags, height_fields)
        height = parse_height(stated, METRES_IN[height_unit])
        unreadable += stated is not None and math.isnan(height)
        kind = str(_first(tags, KIND_FIELDS) or "").strip().lower()
        footprints.append(Footprint(polygons, height, parse_levels(_first(tags, LEVEL_FIELDS)), kind))
        if len(footprints) > MAX_BUILDINGS:
            raise InputError(f"{path} has more than {MAX_BUILDINGS:,} buildings, the limit. Cut out a part.")

    from_osm = bool(names & OSM_FIELDS) or "OpenStreetMap" in text or "openstreetmap" in text
    crs = _crs(documents[0])
    return MapFile(str(path), footprints, crs, OSM_CREDIT if from_osm else None, skipped, unreadable)


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_MAP_BYTES:
            raise InputError(f"{path} is larger than {MAX_MAP_BYTES >> 20} MiB, the limit. Cut out a part.")
        # Only numbers and ASCII names are used, so a street name in another encoding does no harm.
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _parse(path: Path, text: str) -> list[Any]:
    """One document, or the many of a sequence. Python's decoder takes the NaN that pandas writes."""
    decoder, documents, end = json.JSONDecoder(strict=False), [], 0
    try:
        while (gap := _SEPARATOR.match(text, end)) and gap.end() < len(text):
            document, end = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON in the UTF-8 encoding: {error}.") from None
    if not documents:
        raise InputError(f"{path} is empty.")
    return documents


def _features(path: Path, document: Any) -> list[Any]:
    match document:
        case {"elements": list()} | {"type": "Topology"} | {"geometryType": str(), "features": list()}:
            raise InputError(f"{path} is Overpass, Esri or TopoJSON data, not GeoJSON. Export it as GeoJSON.")
        case {"features": list(features)} | list(features):
            return features
        case {"geometry": _}:
            return [document]
        case {"coordinates": _} | {"geometries": _}:
            return [{"geometry": document}]
    raise InputError(f"{path} is not GeoJSON: it holds no FeatureCollection, Feature or geometry.")


def _properties(feature: Any) -> Properties:
    """Those that have a value, by their names in lower case. Some exporters nest them under `tags`."""
    found = feature.get("properties") if isinstance(feature, dict) else None
    if not isinstance(found, dict):
        return {}
    if isinstance(found.get("tags"), dict):
        found = found | found["tags"]
    return {
        name.strip().lower(): value
        for name, value in found.items()
        if value not in (None, "") and value == value  # The second test drops NaN.
    }


def _first(tags: Properties, names: tuple[str, ...]) -> Any:
    return next((tags[name] for name in names if name in tags), None)


def _height_fields(path: Path, wanted: str, names: set[str]) -> tuple[str, ...]:
    field = wanted.strip().lower()
    if field == DEFAULT_HEIGHT_FIELDS[0]:
        return DEFAULT_HEIGHT_FIELDS
    if field not in names:
        nearest = difflib.get_close_matches(field, names, n=5, cutoff=0)
        advice = f"The nearest are: {', '.join(map(repr, nearest))}." if nearest else "They have none."
        raise InputError(f"city.height_field: no feature in {path} has a property {wanted!r}. {advice}")
    return (field,)


def _crs(document: Any) -> str | None:
    match document:
        case {"crs": str(name) | {"properties": {"name": str(name)}}}:
            return name
        case {"crs": {"properties": {"code": code}}}:
            return f"EPSG:{code}"
    return None


def _building_polygons(feature: Any, tags: Properties, file_tags_buildings: bool) -> list[list[Ring]]:
    if not isinstance(feature, dict):
        raise Skipped("not a feature")
    geometry = feature.get("geometry", feature if "coordinates" in feature else None)
    if not geometry:
        raise Skipped("no geometry")
    try:
        polygons = [[_ring(ring) for ring in rings if ring] for rings in _polygons(geometry)]
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise Skipped("bad coordinates") from None
    if not polygons:
        raise Skipped("not a polygon")
    if str(tags.get("building")).strip().lower() == "no":
        raise Skipped("not a building")
    if file_tags_buildings and "building" not in tags:
        if "building:part" in tags:
            raise Skipped("building part")
        if not OTHER_OSM_AREAS.isdisjoint(tags):
            raise Skipped("not a building")
    return polygons


def _polygons(geometry: Any) -> Iterator[Any]:
    match geometry["type"].lower():
        case "polygon":
            yield geometry["coordinates"]
        case "multipolygon":
            yield from geometry["coordinates"]
        case "geometrycollection":
            for member in geometry["geometries"]:
                yield from _polygons(member)


def _ring(positions: Any) -> Ring:
    ring = np.array([(x, y) for x, y, *_ in positions], np.float64)
    if isinstance(positions[0], str) or not np.isfinite(ring).all():
        raise ValueError("not finite numbers")
    return ring
