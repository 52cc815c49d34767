"""Reads buildings and scenery from OpenStreetMap's XML, PBF and JSON. A bad object is counted, not fatal."""

import random
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely

from vkcity.errors import InputError
from vkcity.formats.footprints import OSM_CREDIT, MapFile, pack_feature
from vkcity.formats.overpass import OverpassSource
from vkcity.formats.scenery import SCENERY_KEYS, SPOTS, Cover, MapLine, Ring, Tags, Way, cover_of, is_coast
from vkcity.formats.tags import BuildingReader, TagRole, plain_name, role_of

if TYPE_CHECKING:
    from vkcity.formats.osm_source import OsmSource

CUT = "cut by the edge of the file"
OPEN = "not closed"
FEW_RINGS, MOST_ADDED_CORNERS = 64, 50_000  # Of one multipolygon.
LEAST_RING = 4  # Points, with the first one repeated.
_KEYS = {"building", "building_part", *SCENERY_KEYS}
_MISSING = np.full((1, 2), np.nan)


class Relation(NamedTuple):
    properties: dict[str, Any]
    ways: list[int]


def read_osm(
    path: Path, height_field: str = "height", height_unit: str = "m", document: dict[str, Any] | None = None
) -> MapFile:
    """Read XML or PBF from `path`, or else `document`, the file's JSON already parsed."""
    file = MapFile(str(path), credit=OSM_CREDIT, axes_are_certain=True)
    file.scenery.is_noded = True
    try:
        _Reader(file, BuildingReader(file, height_field, height_unit)).read(_open(path, document))
    except KeyError as error:
        raise InputError(f"{path} is not valid OpenStreetMap data: an element has no {error}.") from None
    except (RuntimeError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not valid OpenStreetMap data: {str(error).rstrip('.')}.") from None
    return file


def _open(path: Path, document: dict[str, Any] | None) -> "OsmSource | OverpassSource":
    if document:
        return OverpassSource(path, document)
    from vkcity.formats.osm_source import OsmSource

    return OsmSource(path)


class _Reader:
    def __init__(self, file: MapFile, buildings: BuildingReader) -> None:
        self._file, self._buildings = file, buildings
        self._names: set[str] = set()

    def read(self, source: "OsmSource | OverpassSource") -> None:
        relations = {
            relation.id: Relation(found, [member.ref for member in relation.members if member.type == "w"])
            for relation in source.relations()
            if not _KEYS.isdisjoint(_plain(found := _properties(relation)))
        }
        for node in source.nodes(*((key, value) for key, values in SPOTS.items() for value in values)):
            self._file.scenery.add_spot((node.lon, node.lat), _plain(_properties(node)))
        members = dict.fromkeys((way for relation in relations.values() for way in relation.ways), _MISSING)
        seen = set()  # Overpass may list a way twice, once without its tags.
        for way in source.ways():
            found, number = _properties(way), way.id
            if number in members:
                members[number] = source.points(way)
            if not _KEYS.isdisjoint(map(plain_name, found)) and number not in seen:
                seen.add(number)
                self._add([source.points(way)], f"way/{number}", found)
        for number, (found, ways) in relations.items():
            self._add([members[way] for way in dict.fromkeys(ways)], f"relation/{number}", found)
        self._buildings.check_field(self._names)

    def _add(self, lines: list[Ring], name: str, properties: dict[str, Any]) -> None:
        scenery, tags, is_way = self._file.scenery, _plain(properties), name.startswith("way")
        if (role := role_of(tags)) is not TagRole.OTHER:
            self._names.update(tags)
            if polygons := _enclosed(lines):
                self._buildings.add(polygons, tags, role, pack_feature(name, properties))
            else:
                self._file.skipped[CUT if any(np.isnan(line).any() for line in lines) else OPEN] += 1
            return
        cover = cover_of(tags)
        if is_way and (cover is None or is_coast(tags)):
            for run in _runs(lines[0]):
                scenery.add_line(run, tags)
        if cover is None:
            return
        if polygons := _enclosed(lines):
            scenery.areas += [(rings, cover) for rings in polygons]
        elif cover is Cover.WATER:
            scenery.lines += [MapLine(run, Way.BANK) for line in lines for run in _runs(line)]
        elif is_way and np.isnan(lines[0]).any():
            # The file's edge has cut this area. Closing it with a straight line is good enough for land.
            scenery.areas.append(([lines[0][~np.isnan(lines[0][:, 0])]], cover))


def _properties(found: Any) -> dict[str, Any]:
    tags = found.tags  # osmium ends its iteration with a C++ exception, which is slow: stop short of that.
    return {key: value for key, value in islice(tags, len(tags))}  # noqa: C416 (Its tags are not tuples.)


def _plain(properties: dict[str, Any]) -> Tags:
    return {plain_name(key): value for key, value in properties.items()}


def _runs(line: Ring) -> list[Ring]:
    """The stretches of a line whose nodes are all in the file."""
    missing = np.flatnonzero(np.isnan(line[:, 0]))
    if not len(missing):
        return [line]
    pieces = (piece[bool(number) :] for number, piece in enumerate(np.split(line, missing)))
    return [piece for piece in pieces if len(piece) > 1]


def _enclosed(lines: list[Ring]) -> list[list[Ring]]:
    """The polygons that these lines bound, if they all join into rings.

    Roles are often wrong or missing, so a ring inside an odd number of others is a hole.
    """
    if not lines or any(len(line) < 2 or np.isnan(line).any() for line in lines):
        return []
    rings = _join(lines)
    if len(rings) == 1:
        return [rings]
    areas = [shapely.make_valid(shapely.Polygon(ring), method="structure") for ring in rings]
    areas = [area for area in areas if area.area] or [shapely.Polygon()]
    most = shapely.get_num_coordinates(areas).sum() + MOST_ADDED_CORNERS
    if len(areas) > FEW_RINGS:  # Shuffled, so that crossing rings are found early.
        random.Random(0).shuffle(areas)
    while len(areas) > 1:  # Merged in pairs, which takes O(n log n) and not O(n²).
        pairs = zip_longest(areas[::2], areas[1::2], fillvalue=shapely.Polygon())
        areas = [one ^ other for one, other in pairs]
        if shapely.get_num_coordinates(areas).sum() > most:
            raise ValueError(f"a multipolygon's rings cross to make over {MOST_ADDED_CORNERS:,} more corners")
    whole: Any = areas[0]
    polygons = (polygon for polygon in shapely.get_parts(whole) if polygon.area)
    return [[shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)] for polygon in polygons]


def _join(lines: list[Ring]) -> list[Ring]:
    """Rings from lines that meet end to end; none if any stays open."""
    rings, loose = [], dict[bytes, Ring]()  # Each open line is kept under both its ends.
    for line in lines:
        for _ in range(2):
            if line[0].tobytes() != line[-1].tobytes() and (end := line[-1].tobytes()) in loose:
                other = loose.pop(end)
                other = other if other[0].tobytes() == end else other[::-1]
                del loose[other[-1].tobytes()]
                line = np.concatenate([line, other[1:]])
            line = line[::-1]
        if line[0].tobytes() != line[-1].tobytes():
            loose[line[0].tobytes()] = loose[line[-1].tobytes()] = line
        elif len(line) >= LEAST_RING:
            rings.append(line)
    return [] if loose else rings
