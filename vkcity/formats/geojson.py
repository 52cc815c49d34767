"""Reads building footprints from GeoJSON as exporters write it. A bad feature is counted, not fatal."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.footprints import MAX_MAP_BYTES, OSM_CREDIT, MapFile
from vkcity.formats.scenery import Ring, Scenery, cover_of
from vkcity.formats.tags import BuildingReader, is_building, is_part, plain_name

OSM_FIELDS = {"@id", "osmid", "osm_id", "osm_way_id", "building_levels", "building", "building_part"}
OTHER_OSM_AREAS = {"landuse", "leisure", "natural", "highway", "boundary", "waterway", "amenity", "place"}
_SEPARATOR = re.compile(r"[\s\x1e]*")  # Between the features of a GeoJSON sequence.
_HSTORE_PAIR = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
_BAD_GEOMETRY = (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError)

Properties = dict[str, Any]


class Skipped(Exception):
    """A feature is no building. The message is the reason under which it is counted."""


def read_geojson(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    text = _read_text(path)
    documents = _parse(path, text)
    features = [feature for document in documents for feature in _features(path, document)]
    properties = [_properties(feature) for feature in features]
    names = set().union(*properties)
    from_osm = bool(names & OSM_FIELDS) or "OpenStreetMap" in text or "openstreetmap" in text
    file = MapFile(str(path), _crs(documents[0]), OSM_CREDIT if from_osm else None)
    buildings = BuildingReader(file, height_field, height_unit)
    buildings.check_field(names)

    scenery: Counter[str] = Counter()
    for feature, tags in zip(features, properties, strict=True):
        try:
            buildings.add(_building_polygons(feature, tags, file_tags_buildings="building" in names), tags)
        except Skipped as reason:
            (scenery if _add_scenery(file.scenery, feature, tags) else file.skipped)[str(reason)] += 1
    if not file.scenery.has_roads:  # Without roads, no scenery is drawn.
        file.skipped += scenery
    return file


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
    """Those with a value, by their plain names. Overpass nests them under `tags`, and GDAL packs them."""
    found = feature.get("properties") if isinstance(feature, dict) else None
    if not isinstance(found, dict):
        return {}
    if isinstance(found.get("tags"), dict):
        found = found | found["tags"]
    if isinstance(packed := found.get("other_tags"), str):
        found = found | {name: value.replace("\\", "") for name, value in _HSTORE_PAIR.findall(packed)}
    return {
        plain_name(name): value
        for name, value in found.items()
        if value not in (None, "") and value == value  # The second test drops NaN.
    }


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
    except _BAD_GEOMETRY:
        raise Skipped("bad coordinates") from None
    if not polygons:
        raise Skipped("not a polygon")
    if is_building(tags) or is_part(tags):
        return polygons
    if str(tags.get("building")).strip().lower() == "no":
        raise Skipped("not a building")
    if file_tags_buildings and not OTHER_OSM_AREAS.isdisjoint(tags):
        raise Skipped("not a building")
    return polygons


def _add_scenery(scenery: Scenery, feature: Any, tags: Properties) -> bool:
    """Whether the feature is a road, a park, a tree or the like."""
    before = len(scenery)
    try:
        match feature["geometry"]:
            case {"type": "Point", "coordinates": point}:
                scenery.add_spot(tuple(_ring([point])[0]), tags)
            case {"type": "LineString", "coordinates": line}:
                scenery.add_line(_ring(line), tags)
            case {"type": "MultiLineString", "coordinates": lines}:
                for line in lines:
                    scenery.add_line(_ring(line), tags)
            case geometry if (cover := cover_of(tags)) is not None:
                scenery.areas += [([*map(_ring, rings)], cover) for rings in _polygons(geometry) if rings]
    except _BAD_GEOMETRY:
        return False
    return len(scenery) > before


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
    ring = np.array([position[:2] for position in positions], np.float64)
    if ring.shape[1:] != (2,) or not math.isfinite(ring.sum()):
        raise ValueError("not finite numbers")
    return ring
