"""Reads building footprints from GeoJSON as exporters write it. A bad feature is counted, not fatal."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from vkcity.errors import InputError
from vkcity.formats.cityjson import read_cityjson
from vkcity.formats.footprints import OSM_CREDIT, MapFile, pack_feature
from vkcity.formats.map_bytes import MAX_MAP_BYTES, read_whole
from vkcity.formats.osm import read_osm
from vkcity.formats.overture import stretches
from vkcity.formats.properties import tags_of
from vkcity.formats.scenery import Ring, Scenery, Tags, cover_of, is_coast, is_merged, is_tunnel
from vkcity.formats.tags import OSM_IDS, BuildingReader, TagRole, building_key_of, role_of

OSM_FIELDS = {*OSM_IDS, "building_levels", "building", "building_part"}
ID_FIELDS = ("@id", "id", "osm_id", "osmid", "fid", "objectid")
_SEPARATOR = re.compile(r"[\s\x1e]*")  # Between the features of a GeoJSON sequence.
_BAD_GEOMETRY = (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError)


class Skipped(Exception):
    """A feature is not a usable building. The message is the reason under which it is counted."""


def read_geojson(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    """Read GeoJSON, or else CityJSON or Overpass's JSON, which only their content tells apart."""
    # A name in another encoding loses a letter or two, which is no reason to refuse the map.
    text = read_whole(path, MAX_MAP_BYTES).decode("utf-8-sig", errors="replace")
    documents = _parse(path, text)
    match documents:
        case [{"elements": list()} as answer]:
            return read_osm(path, height_field, height_unit, answer)
        case [{"type": "CityJSON"}, *_]:
            return read_cityjson(path, documents, height_field, height_unit)
    features = [feature for document in documents for feature in _features(path, document)]
    properties = [tags_of(feature) for feature in features]
    names = set().union(*properties)
    file = MapFile(str(path), _crs(documents[0]), credit_for(names, text))
    buildings = BuildingReader(file, height_field, height_unit)
    buildings.check_field(names)
    add_features(file, buildings, features, properties)
    return file


def credit_for(names: Iterable[str], text: str) -> str | None:
    """The credit that is due for a file with these properties and this text."""
    from_osm = not OSM_FIELDS.isdisjoint(names) or "OpenStreetMap" in text or "openstreetmap" in text
    return OSM_CREDIT if from_osm else None


def add_features(
    file: MapFile, buildings: BuildingReader, features: Sequence[Any], properties: Sequence[Tags]
) -> None:
    """Add each feature as a building, a part or scenery, by its tags in `properties`. Others are counted."""
    scenery: Counter[str] = Counter()
    key = building_key_of(properties)
    for number, (feature, tags) in enumerate(zip(features, properties, strict=True)):
        try:
            polygons = _polygons_of(feature)
            if (role := role_of(tags, key, from_osm=False)) is TagRole.OTHER:
                raise Skipped("not a building")
            packed = pack_feature(_source_id(feature, tags, number), feature.get("properties"))
            buildings.add(polygons, tags, role, packed)
        except Skipped as reason:
            if _add_scenery(file.scenery, feature, tags):
                scenery[str(reason)] += 1
            else:
                file.skipped[_tunnel_reason(tags) or str(reason)] += 1
    if not file.scenery.is_drawn:
        file.skipped += scenery


def _source_id(feature: dict[str, Any], tags: Tags, number: int) -> Any:
    """The feature's own id, or else one among its properties, or else its place in the file."""
    if feature.get("id") is not None:
        return feature["id"]
    if "osm_way_id" in tags:
        return f"way/{tags['osm_way_id']}"
    found = next((tags[name] for name in ID_FIELDS if name in tags), feature.get("fid", number))
    element = tags.get("element", tags.get("element_type"))  # As osmnx writes them.
    return f"{element}/{found}" if element in ("way", "relation") else found


def _tunnel_reason(tags: Tags) -> str | None:
    """Why a way in a tunnel is skipped, or None. In an edge that osmnx merged, its position is unknown."""
    if "highway" not in tags or not is_tunnel(tags):
        return None
    return "merged with a tunnel: export with simplify=False" if is_merged(tags) else "in a tunnel"


def _parse(path: Path, text: str) -> list[Any]:
    """One document, or the many of a sequence. Python's decoder takes the NaN that pandas writes."""
    decoder, documents, end = json.JSONDecoder(strict=False), [], 0
    try:
        while (gap := _SEPARATOR.match(text, end)) and gap.end() < len(text):
            document, end = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        is_table = ".csv" in path.name.lower() and not documents
        table = " Tables are not read: export it as GeoJSON." if is_table else ""
        raise InputError(f"{path} is not valid JSON in the UTF-8 encoding: {error}.{table}") from None
    if not documents:
        raise InputError(f"{path} is empty.")
    return documents


def _features(path: Path, document: Any) -> list[Any]:
    match document:
        case {"type": "Topology"} | {"geometryType": str(), "features": list()}:
            raise InputError(f"{path} is Esri or TopoJSON data, not GeoJSON. Export it as GeoJSON.")
        case {"features": list(features)} | list(features):
            return features
        case {"geometry": _}:
            return [document]
        case {"coordinates": _} | {"geometries": _}:
            return [{"geometry": document}]
    raise InputError(f"{path} is not GeoJSON: it holds no FeatureCollection, Feature or geometry.")


def _crs(document: Any) -> str | None:
    match document:
        case {"crs": str(name) | {"properties": {"name": str(name)}}}:
            return name
        case {"crs": {"properties": {"code": code}}}:
            return f"EPSG:{code}"
    return None


def _polygons_of(feature: Any) -> list[list[Ring]]:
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
    return polygons


def _add_scenery(scenery: Scenery, feature: Any, tags: Tags) -> bool:
    """Add the feature if it is a road, a park, a tree or the like. Returns whether it was."""
    before = len(scenery)
    try:
        match feature["geometry"]:
            case {"type": "Point", "coordinates": point}:
                scenery.add_spot(tuple(_ring([point])[0]), tags)
            case {"type": "LineString" | "MultiLineString" as kind, "coordinates": lines}:
                for line in [lines] if kind == "LineString" else lines:
                    for piece, own in stretches(_ring(line), tags):
                        scenery.add_line(piece, own)
            case geometry if is_coast(tags):  # An island. Exporters wind its outline either way.
                for outline in (_ring(rings[0]) for rings in _polygons(geometry)):
                    scenery.add_line(outline if shapely.LinearRing(outline).is_ccw else outline[::-1], tags)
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
