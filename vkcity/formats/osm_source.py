"""The objects of an OpenStreetMap file, in whatever order and with whatever ids it has them."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import osmium

from vkcity.formats.map_bytes import MAX_MAP_BYTES, read_whole
from vkcity.formats.overpass import NOWHERE, check_remark
from vkcity.formats.scenery import Ring

MAX_PBF_BYTES = 128 << 20  # Well over a million buildings.
REMARK_BYTES = 4096  # Overpass says at the end of its answer why it stopped.
WKB_HEADER = 9  # Bytes before a line's coordinates.

# osmium knows neither JOSM's mark on deleted objects nor the geometry that Overpass puts in members.
_DELETED = re.compile(rb"<(node|way|relation)\s[^>]*action=[\"']delete[\"'][^>]*?(?:/>|>.*?</\1>)", re.DOTALL)
_FILLED_MEMBER = re.compile(rb"(<member\s[^>]*ref=\"(\d+)\"[^>]*[^/])>(.*?)</member>", re.DOTALL)
_PLACED_NODE = re.compile(rb"<nd\s[^>]*lat=")
_REMARK = re.compile(rb"<remark>([^<]*)</remark>")


class OsmSource:
    """Each kind of object is read in a pass of its own, so the file need not be sorted."""

    def __init__(self, path: Path) -> None:
        is_pbf = path.suffix.lower() == ".pbf"
        data = read_whole(path, MAX_PBF_BYTES if is_pbf else MAX_MAP_BYTES)
        if not is_pbf and (remark := _REMARK.search(data[-REMARK_BYTES:])):
            check_remark(path, remark[1].decode(errors="replace").strip())
        self._ways_are_placed = not is_pbf and bool(_PLACED_NODE.search(data))
        self._data = data if is_pbf else _plain_xml(data)
        self._buffer = osmium.io.FileBuffer(self._data, "pbf" if is_pbf else "osm")
        self._locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
        self._locations.ignore_errors()
        self._lines = osmium.geom.WKBFactory()

    def relations(self) -> Iterator[Any]:
        return self._objects(osmium.osm.RELATION, osmium.filter.TagFilter(("type", "multipolygon")))

    def nodes(self, *tags: tuple[str, str]) -> Iterator[Any]:
        """The nodes with one of these tags. Call it before `ways`: it also indexes every node's location."""
        found = self._objects(osmium.osm.NODE, self._locations, osmium.filter.TagFilter(*tags))
        return (node for node in found if node.location.valid())

    def ways(self) -> Iterator[Any]:
        return self._objects(osmium.osm.WAY, *([] if self._ways_are_placed else [self._locations]))

    def points(self, way: Any) -> Ring:
        """Longitudes and latitudes; NaN for a node that the file lacks."""
        try:
            line = self._lines.create_linestring(way, osmium.geom.use_nodes.ALL)
            return np.frombuffer(bytes.fromhex(line), np.float64, offset=WKB_HEADER).reshape(-1, 2)
        except (osmium.InvalidLocationError, RuntimeError):
            return np.array([self._place(node) for node in way.nodes]).reshape(-1, 2)

    def _place(self, node: Any) -> tuple[float, float]:
        if node.location.valid():
            return node.lon, node.lat
        return self._new_nodes.get(node.ref, NOWHERE) if node.ref < 0 else NOWHERE

    @cached_property
    def _new_nodes(self) -> dict[int, tuple[float, float]]:
        """The locations of new nodes, which editors give negative ids, and which osmium's index omits."""
        nodes = self._objects(osmium.osm.NODE)
        return {node.id: (node.lon, node.lat) for node in nodes if node.id < 0 and node.location.valid()}

    def _objects(self, kind: Any, *handlers: Any) -> Iterator[Any]:
        processor = osmium.FileProcessor(self._buffer, kind)
        for handler in handlers:
            processor.with_filter(handler)
        try:
            yield from (each for each in processor if not each.deleted)  # type: ignore[union-attr]
        except osmium.InvalidLocationError as error:
            raise ValueError(error) from None


def _plain_xml(data: bytes) -> bytes:
    """The XML without deleted objects, and with the geometry inside relations' members as separate ways."""
    if b"action=" in data:
        data = _DELETED.sub(b"", data)
    if b"</member>" in data:
        ways = b"".join(b'<way id="%s">%s</way>' % found[1:] for found in _FILLED_MEMBER.findall(data))
        data = _FILLED_MEMBER.sub(rb"\1/>", data).replace(b"</osm>", ways + b"</osm>")
    return data
