"""Reads CityJSON and its sequences (cityjson.org/specs): buildings with their own roofs, and land cover."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import shapely

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.formats.footprints import TRIANGLE, Footprint, Form, MapFile, pack_feature
from vkcity.formats.heights import MAX_HEIGHT, METRES_IN, parse_levels
from vkcity.formats.properties import tags_of
from vkcity.formats.roof_planes import Face, Prism, prisms_of
from vkcity.formats.scenery import Cover, MapPoint, Ring
from vkcity.formats.tags import BuildingReader, TagRole

COVERS = {
    "Road": Cover.CARRIAGEWAY,
    **dict.fromkeys(("TransportSquare", "Bridge"), Cover.SQUARE),
    **dict.fromkeys(("WaterBody", "Waterway"), Cover.WATER),
    "PlantCover": Cover.LAWN,
    "Railway": Cover.WORKS,
}
# Roads that are no carriageway, by the words in their attributes: English, Dutch and German.
ROAD_USES = {
    Cover.SQUARE: re.compile(r"foot|pedestrian|sidewalk|voet|gehweg|fu(ss|ß)"),
    Cover.CAR_PARK: re.compile(r"parking|parkeer|parkplatz"),
}
USE = re.compile(r"func|funktion|usage|class|type")  # The attributes that say so. A name does not.
# How many lists lie between a geometry's boundaries and its faces.
NESTING = {"MultiSurface": 0, "CompositeSurface": 0, "Solid": 1, "MultiSolid": 2, "CompositeSolid": 2}
FINEST = 3.0  # Levels of detail from this one on model windows and doors, which we draw ourselves.
METRES_IN_A_DEGREE = 111_200.0
ALIASES = {"measuredheight": "height", "storeysaboveground": "levels"}
_BAD_OBJECT = (AttributeError, IndexError, KeyError, TypeError, ValueError, shapely.errors.GEOSException)

CityObject = dict[str, Any]


def read_cityjson(path: Path, documents: list[Any], height_field: str, height_unit: str) -> MapFile:
    """`documents` are the CityJSON object and, in a sequence, each CityJSONFeature after it."""
    try:
        header = documents[0]
        file = MapFile(str(path), _crs(header), has_grid_bearings=True, has_former_origin=False)
        reader = _CityReader(file, BuildingReader(file, height_field, height_unit), METRES_IN[height_unit])
        transform = header.get("transform", {"scale": 1, "translate": 0})
        scale, shift = (np.array(transform[key], np.float64) for key in ("scale", "translate"))
        for document in documents:
            vertices = np.array(document["vertices"], np.float64).reshape(-1, 3)
            reader.read(document["CityObjects"], vertices * scale + shift)
    except KeyError as error:
        raise InputError(f"{path} is not valid CityJSON: it has no {error}.") from None
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not valid CityJSON: {str(error).rstrip('.')}.") from None
    reader.check_field()
    return file


def _crs(header: dict[str, Any]) -> str | None:
    name = (header.get("metadata") or {}).get("referenceSystem")
    code = re.search(r"EPSG\b.*?(\d+)/?$", name or "")
    return f"EPSG:{code[1]}" if code else name


class _CityReader:
    def __init__(self, file: MapFile, buildings: BuildingReader, unit: float) -> None:
        self._file, self._buildings, self._names = file, buildings, set[str]()
        try:
            system = pyproj.CRS(file.crs)
        except pyproj.exceptions.CRSError:  # `city.crs` must then name one.
            self._is_geographic, self._unit = False, unit
        else:
            self._is_geographic, last = system.is_geographic, system.axis_info[-1]
            self._unit = 1.0 if last.unit_name == "degree" else last.unit_conversion_factor

    def check_field(self) -> None:
        self._buildings.check_field(self._names)

    def read(self, objects: dict[str, CityObject], vertices: Floats) -> None:
        if self._is_geographic and (np.abs(vertices[:, 1]) > 90).any():
            vertices = vertices[:, (1, 0, 2)]  # Japan's PLATEAU keeps CityGML's order, the latitude first.
        for name, found in objects.items():
            try:
                kind = found["type"]
                if kind == "Building" or (kind == "BuildingPart" and not found.get("parents")):
                    self._add_building(name, found, _building_faces(name, objects), vertices)
                elif kind in COVERS:
                    self._add_cover(found, vertices)
                elif kind == "SolitaryVegetationObject":
                    corners = vertices[list(_indices(found["geometry"][0]["boundaries"]))]
                    self._file.scenery.spots[MapPoint.TREE].append(tuple(corners.mean(axis=0)[:2]))
            except _BAD_OBJECT:
                self._file.skipped["bad coordinates"] += 1

    def _add_building(self, name: str, found: CityObject, rings: list[Any], vertices: Floats) -> None:
        if not rings:
            self._file.skipped["no geometry"] += 1
            return
        faces, corner, scale = self._in_metres(rings, vertices)
        outline, prisms = prisms_of(faces)
        attributes = found.get("attributes") or {}
        tags = tags_of({"properties": attributes})
        self._names.update(tags)
        tags = {alias: tags[key] for key, alias in ALIASES.items() if key in tags} | tags
        polygons, record = _polygons(outline, corner, scale), pack_feature(name, attributes)
        if not prisms:  # Level of detail 0, a footprint alone.
            self._buildings.add(polygons, tags, TagRole.BUILDING, record)
            return
        if (top := max(prism.top for prism in prisms)) > MAX_HEIGHT:
            raise ValueError("too tall")
        levels = parse_levels(tags.get("levels"))
        form = _form(prisms[0]) if len(prisms) == 1 else Form(roof="flat")
        self._file.footprints.append(Footprint(polygons, top, levels, "", form, record))
        for prism in prisms if len(prisms) > 1 else ():
            own = _polygons(prism.shape, corner, scale)
            self._file.parts.append(Footprint(own, prism.top, math.nan, "", _form(prism)))

    def _add_cover(self, found: CityObject, vertices: Floats) -> None:
        if not (rings := _own_faces(found)):
            return
        faces, corner, scale = self._in_metres(rings, vertices)
        flat = [[ring * (1, 1, 0) for ring in face] for face in faces]
        cover = _cover(found)
        self._file.scenery.areas += [(own, cover) for own in _polygons(prisms_of(flat)[0], corner, scale)]

    def _in_metres(self, rings: list[Any], vertices: Floats) -> tuple[list[Face], Floats, Floats]:
        """The faces in metres from their lowest corner; that corner; and each axis's unit in metres."""
        corner = vertices[np.concatenate([face[0] for face in rings])].min(axis=0)
        scale = np.full(3, self._unit)
        if not np.isfinite(corner).all():
            raise ValueError("not finite numbers")
        if self._is_geographic:
            scale[:2] = METRES_IN_A_DEGREE * np.cos(np.radians([corner[1], 0]))
        return [[(vertices[ring] - corner) * scale for ring in face] for face in rings], corner, scale


def _cover(found: CityObject) -> Cover:
    if found["type"] != "Road":
        return COVERS[found["type"]]
    words = str(
        [value for key, value in tags_of({"properties": found.get("attributes")}).items() if USE.search(key)]
    )
    return next((cover for cover, use in ROAD_USES.items() if use.search(words.lower())), COVERS["Road"])


def _building_faces(name: str, objects: dict[str, CityObject]) -> list[Any]:
    """The faces of a building and its parts. Its own are left out if they are coarser than its parts'."""
    family, seen = [objects[name]], {name}
    for member in family:
        children = [child for child in member.get("children") or () if child in objects and child not in seen]
        seen.update(children)
        family += [objects[child] for child in children if objects[child]["type"] == "BuildingPart"]
    levels = [int(_level(_best_geometry(member))) for member in family]
    if levels[0] < max(levels):
        family = family[1:]
    return [face for member in family for face in _own_faces(member)]


def _level(geometry: dict[str, Any] | None) -> float:
    return float(geometry.get("lod", 0)) if geometry else -1


def _best_geometry(found: CityObject) -> dict[str, Any] | None:
    def merit(geometry: dict[str, Any]) -> float:
        return 1.9 if _level(geometry) >= FINEST else _level(geometry)

    surfaces = (geometry for geometry in found.get("geometry") or () if geometry["type"] in NESTING)
    return max(surfaces, key=merit, default=None)


def _own_faces(found: CityObject) -> list[Any]:
    """Each face as rings of vertex indices."""
    if not (geometry := _best_geometry(found)):
        return []
    faces, depth = geometry["boundaries"], NESTING[geometry["type"]]
    if depth:  # Only a solid's first shell is its outside.
        faces = [face for solid in (faces if depth == 2 else [faces]) for face in solid[0]]
    whole = (face for face in faces if face and len(face[0]) >= TRIANGLE)
    return [[np.array(ring, np.intp) for ring in face if len(ring) >= TRIANGLE] for face in whole]


def _indices(nested: Any) -> Iterator[int]:
    """All the vertex indices in a geometry's boundaries."""
    for item in nested:
        yield from _indices(item) if isinstance(item, list) else (int(item),)


def _polygons(shape: shapely.Geometry, corner: Floats, scale: Floats) -> list[list[Ring]]:
    """A shape's polygons, back in the file's coordinates."""
    polygons = (shapely.get_rings(polygon) for polygon in shapely.get_parts(shape) if polygon.area)
    return [[shapely.get_coordinates(ring) / scale[:2] + corner[:2] for ring in own] for own in polygons]


def _form(prism: Prism) -> Form:
    roof = "skillion" if prism.rise else "flat"
    return Form(prism.bottom or math.nan, roof=roof, roof_height=prism.rise, roof_direction=prism.bearing)
