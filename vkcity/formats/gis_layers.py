"""Reads a map from a file of GIS layers: which layer holds the buildings, and what the others are."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.footprints import MapFile, NotInMapError
from vkcity.formats.geojson import add_features, credit_for
from vkcity.formats.gis_tables import Feature, TableLayer, find_layers, read_layer
from vkcity.formats.projection import MapCoordinates
from vkcity.formats.properties import tags_of
from vkcity.formats.scenery import SCENERY_KEYS
from vkcity.formats.tags import BuildingReader, plain_name
from vkcity.scene.keys import match_choice

# What layers are called, in English and by the national mapping agencies of Europe.
BUILDINGS = re.compile(
    r"build|bldg|footprint|geb(ä|ae|a)ude|b[aâ]timent|\bpand|edific|rakennu|byg?gn|bud[oy]"
)
PARTS = re.compile(r"building ?parts?\b")
# The tag that a layer's name implies. Its `fclass` column, as Geofabrik writes it, replaces the value.
LINE_LAYERS = (
    (re.compile(r"rail"), "railway", "rail"),
    (re.compile(r"waterway|river|canal"), "waterway", "river"),
    (re.compile(r"road|street|highway|stra(ss|ß)e|route|cent(er|re) ?line|edges"), "highway", "residential"),
)
AREA_LAYERS = (
    (re.compile(r"\b(water|lakes?|rivers?)\b"), "natural", "water"),
    (re.compile(r"\b(parks?|green ?spaces?)\b"), "leisure", "park"),
    (re.compile(r"\b(wood(s|land)?|forests?)\b"), "landuse", "forest"),
    (re.compile(r"land ?(use|cover)"), "landuse", "unknown"),
)
POINT_LAYERS = ((re.compile(r"\btrees?\b"), "natural", "tree"),)
GEOFABRIK_FLAGS = {"oneway": {"F": "yes", "T": "-1", "B": "no"}} | {
    key: {"T": "yes", "F": "no"} for key in ("bridge", "tunnel")
}
SAMPLED = 200  # Features that are searched for a credit.


def read_layers(
    path: Path, height_field: str = "height", height_unit: str = "m", layer: str | None = None
) -> MapFile:
    """`layer` names the one that holds the buildings. Others add their roads, water, parks and trees."""
    if not (layers := find_layers(path)):
        raise InputError(f"{path} has no layer with any geometry in it.")
    chosen = _building_layer(path, layers, layer)
    crs = (chosen or layers[0]).crs
    file = MapFile(str(path), crs, axes_are_certain=bool(crs))
    buildings = BuildingReader(file, height_field, height_unit)
    buildings.check_field(map(plain_name, chosen.columns if chosen else ()))
    for each in layers:
        implied = {} if each is chosen else _implied_tags(each)
        if implied is None:
            continue
        features = read_layer(path, each)
        if each.crs and crs and each.crs != crs:
            _reproject(features, MapCoordinates(str(path), each.crs), MapCoordinates(str(path), crs))
        tags = [_with_implied(tags_of(feature), implied) for feature in features]
        add_features(file, buildings, features, tags)
        file.credit = file.credit or credit_for(map(plain_name, each.columns), str(tags[:SAMPLED]))
    return file


def _building_layer(path: Path, layers: Sequence[TableLayer], name: str | None) -> TableLayer | None:
    """The layer of this name, or else the only one that looks like buildings. None if all are lines."""
    names = [layer.name for layer in layers]
    if name:
        if (found := match_choice(name, names)) is None:
            raise NotInMapError("layer", f"{path} has no layer {name!r}. It has: {', '.join(names)}.")
        return layers[names.index(found)]
    areas = [layer for layer in layers if "Line" not in layer.geometry and "Point" not in layer.geometry]
    whole = [layer for layer in areas if not PARTS.search(_words(layer))]
    likely = (
        [layer for layer in whole if BUILDINGS.search(_words(layer))]
        or [layer for layer in whole if "building" in map(plain_name, layer.columns)]
        or [layer for layer in whole if _implied_tags(layer) is None]
        or areas
    )
    if len(likely) > 1:
        raise InputError(
            f"{path} has several layers that may be its buildings: "
            f"{', '.join(layer.name for layer in likely)}. Name one in city.layer."
        )
    return next(iter(likely), None)


def _words(layer: TableLayer) -> str:
    return re.sub(r"[\W_\d]+", " ", layer.name.lower())


def _implied_tags(layer: TableLayer) -> dict[str, str] | None:
    """The tags that all of a layer of no buildings has, or None if nothing in it would be drawn."""
    words, columns = _words(layer), set(map(plain_name, layer.columns))
    if PARTS.search(words):
        return {"building_part": "yes"}
    kinds = {"Line": LINE_LAYERS, "Point": POINT_LAYERS, "Polygon": AREA_LAYERS, "Unknown": LINE_LAYERS}
    table = next((table for kind, table in kinds.items() if kind in layer.geometry), ())
    if not SCENERY_KEYS.isdisjoint(columns) or {"subtype", "class"} <= columns:
        return {"building": "no"}
    return next(({"building": "no", key: value} for name, key, value in table if name.search(words)), None)


def _with_implied(tags: dict[str, Any], implied: dict[str, str]) -> dict[str, Any]:
    if "building" not in implied:
        return implied | tags
    if (kind := tags.get("fclass")) and implied.get("natural") != "water":
        keys = ("landuse", "leisure", "natural") if "landuse" in implied else implied
        implied = implied | dict.fromkeys(keys, kind)
        tags = tags | {
            key: flags[tags[key]] for key, flags in GEOFABRIK_FLAGS.items() if tags.get(key) in flags
        }
    return implied | tags | {"building": "no"}


def _reproject(features: Sequence[Feature], source: MapCoordinates, target: MapCoordinates) -> None:
    for line in (
        line for feature in features for line in _lines((feature["geometry"] or {}).get("coordinates"))
    ):
        moved = target.from_degrees(source.to_degrees(np.array(line, float).reshape(-1, 2)))
        line[:] = moved.tolist() if isinstance(line[0], list) else moved.ravel().tolist()


def _lines(coordinates: Any) -> Iterator[list]:
    """The lists of positions in a geometry's coordinates, or a point's own."""
    if coordinates and isinstance(coordinates[0], list) and isinstance(next(iter(coordinates[0]), []), list):
        for inner in coordinates:
            yield from _lines(inner)
    elif coordinates:
        yield coordinates
