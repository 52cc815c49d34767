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
from vkcity.formats.tags import HEIGHT, LEVELS, BuildingReader, plain_name
from vkcity.scene.keys import match_choice

# What layers are called, in English and by the national mapping agencies of Europe.
BUILDINGS = re.compile(
    r"build|bldg|footprint|geb(ä|ae|a)ude|b[aâ]timent|\bpand|edific|rakennu|byg?gn|bud[oy]"
)
PARTS = re.compile(r"building ?parts?\b")
# For each kind of geometry, the tag that a layer's name implies. Geofabrik's `fclass` replaces its value.
NAMED_LAYERS = {
    "LineString": (
        (r"\brail", "railway", "rail"),
        (r"waterway|\b(river|canal)s?\b", "waterway", "river"),
        (r"\b(road|street|highway|cent(er|re) ?line|edges)|stra(ss|ß)e|\bde route", "highway", "residential"),
    ),
    "Polygon": (
        (r"\b(water(bod(y|ies))?|lakes?|rivers?)\b", "natural", "water"),
        (r"\b(parks?|green ?spaces?)\b", "leisure", "park"),
        (r"\b(wood(s|land)?|forests?)\b", "landuse", "forest"),
        (r"land ?(use|cover)", "landuse", "unknown"),
    ),
    "Point": ((r"\btrees?\b", "natural", "tree"),),
}
# OpenStreetMap's values for the letters in tables of roads. A one-way street runs From its start or To it.
YES_OR_NO = {**dict.fromkeys(("T", "Y"), "yes"), **dict.fromkeys(("F", "N"), "no")}
FLAGS = {
    "oneway": {
        **dict.fromkeys(("F", "FT", "Y"), "yes"),
        **dict.fromkeys(("T", "TF"), "-1"),
        **dict.fromkeys(("B", "BOTH", "N", "TW", "TWO-WAY", "TWO WAY"), "no"),
    },
    "bridge": YES_OR_NO,
    "tunnel": YES_OR_NO,
}
SAMPLED = 200  # Features that are searched for a credit.


def read_layers(
    path: Path, height_field: str, height_unit: str, layer: str | None, is_alone: bool
) -> MapFile:
    """`layer` names the one that holds the buildings. Others add their roads, water, parks and trees.

    A file that `is_alone` must have the buildings, whatever it is called. One in a list may be just a lake.
    """
    if not (layers := find_layers(path)):
        raise InputError(
            f"{path} has no layer with points, lines or polygons in it. If it has 3D meshes (a multipatch or "
            "a TIN), export their footprints, or convert it to CityJSON."
        )
    chosen = (
        _named_layer(path, layers, layer) if layer else _building_layer(path, layers, height_field, is_alone)
    )
    if not (chosen or any(map(_implied_tags, layers))):
        raise InputError(
            f"{path} has no polygons, and nothing says what its lines or points are. Name the file or the "
            'layer "roads", "railways", "rivers" or "trees", or add a column such as highway.'
        )
    crs = (chosen or layers[0]).crs
    file = MapFile(str(path), crs, axes_are_certain=bool(crs), has_former_origin=False)
    buildings = BuildingReader(file, height_field, height_unit)
    buildings.check_field(map(plain_name, chosen.columns if chosen else ()))
    for each in layers:
        implied = {} if each is chosen else _implied_tags(each)
        if implied is None:
            continue
        features = read_layer(path, each)
        if each.crs and crs and each.crs != crs:
            _reproject(features, MapCoordinates(str(path), each.crs), MapCoordinates(str(path), crs))
        tags = [_osm_tags(tags_of(feature), implied) for feature in features]
        add_features(file, buildings, features, tags)
        file.credit = file.credit or credit_for(_columns(each), str(tags[:SAMPLED]))
    return file


def _named_layer(path: Path, layers: Sequence[TableLayer], name: str) -> TableLayer:
    names = [layer.name for layer in layers]
    if (found := match_choice(name, names)) is None:
        raise NotInMapError("layer", f"{path} has no layer {name!r}. It has: {', '.join(names)}.")
    return layers[names.index(found)]


def _building_layer(
    path: Path, layers: Sequence[TableLayer], height_field: str, is_alone: bool
) -> TableLayer | None:
    """The only layer that looks like buildings, or None if none does."""
    areas = [layer for layer in layers if layer.geometry == "Polygon"]
    whole = [layer for layer in areas if not PARTS.search(_words(layer))]
    measures = {*HEIGHT, *LEVELS, plain_name(height_field)}
    likely = (
        [layer for layer in whole if BUILDINGS.search(_words(layer))]
        or [layer for layer in whole if "building" in _columns(layer)]
        or [layer for layer in whole if _implied_tags(layer) is None]
        or [layer for layer in areas if is_alone or measures & _columns(layer) or not _named_tag(layer)]
    )
    if len(likely) > 1:
        raise InputError(
            f"{path} has several layers that may be its buildings: "
            f"{', '.join(layer.name for layer in likely)}. Name one in city.layer."
        )
    return next(iter(likely), None)


def _words(layer: TableLayer) -> str:
    """Its name as words in lower case, from "WaterBodies" or "water_2020"."""
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", layer.name).lower()


def _columns(layer: TableLayer) -> set[str]:
    return set(map(plain_name, layer.columns))


def _named_tag(layer: TableLayer) -> dict[str, str]:
    """The one tag that the layer's name implies, or none."""
    words = _words(layer)
    return next(
        ({key: value} for name, key, value in NAMED_LAYERS[layer.geometry] if re.search(name, words)), {}
    )


def _implied_tags(layer: TableLayer) -> dict[str, str] | None:
    """The tags that all of a layer of no buildings has, or None if nothing in it would be drawn."""
    columns, named = _columns(layer), _named_tag(layer)
    if PARTS.search(_words(layer)):
        return {"building_part": "yes"}
    is_overture = {"subtype", "class"} <= columns
    if named and not (is_overture or columns & named.keys()):
        return {"building": "no"} | named
    return {"building": "no"} if is_overture or columns & SCENERY_KEYS else None


def _osm_tags(tags: dict[str, Any], implied: dict[str, str]) -> dict[str, Any]:
    """A row's tags with those of its layer, and OpenStreetMap's values in place of Geofabrik's and Esri's."""
    kind = str(tags.get("fclass", "")).partition("_grade")[0]  # As in "track_grade2".
    if "building" not in implied:
        return implied | ({"building": tags.get("type", "yes")} if kind == "building" else {}) | tags
    if kind and implied.get("natural") != "water":
        implied = dict.fromkeys(("landuse", "leisure", "natural") if "landuse" in implied else implied, kind)
    flags = {key: known.get(str(tags[key]).upper(), tags[key]) for key, known in FLAGS.items() if key in tags}
    return implied | tags | flags | {"building": "no"}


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
