"""A town of any size as a map file: blocks of plain and notched buildings, with streets and parks."""

import json
import math
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path

import numpy as np
import osmium

from vkcity.util.hashing import uniform

ORIGIN = np.array([13.4, 52.5])
METRES_IN_A_DEGREE = np.array([67_900.0, 111_280.0])
LOTS, LOT, STREET = (10, 2), (16.0, 32.0), 20.0  # A block's lots, a lot's size, and the gap between blocks.
BLOCK = np.multiply(LOTS, LOT) + STREET
PARK_EVERY = 23
PLAIN = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
NOTCHED = np.array([(0, 0), (1, 0), (1, 0.7), (0.6, 0.7), (0.6, 1), (0, 1)])
SKEW = 0.02  # No real wall is quite square to the next.

Way = tuple[np.ndarray, dict[str, str]]


def buildings_and_parks(buildings: int) -> Iterator[Way]:
    """Open rings in metres, block by block."""
    numbers = np.arange(buildings)
    widths, depths = uniform(numbers, "width", 10, LOT[0]), uniform(numbers, "depth", 10, 24)
    levels, made = 1 + (7 * uniform(numbers, "levels") ** 2).astype(int), 0
    for block in count():
        corner = np.array(divmod(block, _rows(buildings))) * BLOCK + STREET / 2
        if block % PARK_EVERY == PARK_EVERY - 1:
            yield corner + PLAIN * (BLOCK - STREET), {"leisure": "park"}
            continue
        for column, row in product(*map(range, LOTS)):
            if made == buildings:
                return
            ring = (NOTCHED if made % 2 else PLAIN) * (widths[made], depths[made] * (1 - 2 * row))
            ring[:, 1] *= 1 + SKEW * ring[:, 0] / LOT[0]
            tags = {"building": "yes", "building:levels": str(levels[made])}
            yield corner + ring + (column * LOT[0], 2 * row * LOT[1]), tags
            made += 1


def write_geojson(path: Path, buildings: int) -> None:
    """The buildings alone."""
    features = [
        {"properties": tags, "geometry": {"type": "Polygon", "coordinates": [_degrees(ring)]}}
        for ring, tags in buildings_and_parks(buildings)
        if "building" in tags
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_osm(path: Path, buildings: int) -> None:
    areas, rows = list(buildings_and_parks(buildings)), _rows(buildings)
    grid = np.stack(np.mgrid[: math.ceil(areas[-1][0][0, 0] / BLOCK[0]) + 1, : rows + 1], axis=-1) * BLOCK
    ways = [(np.concatenate([ring, ring[:1]]), tags) for ring, tags in areas]
    ways += [(line, {"highway": "residential"}) for line in (*grid, *grid.swapaxes(0, 1))]
    places, nodes = np.unique(np.concatenate([line for line, _ in ways]), axis=0, return_inverse=True)
    lines = np.split(nodes + 1, np.cumsum([len(line) for line, _ in ways]))
    with osmium.SimpleWriter(str(path)) as writer:
        for number, place in enumerate(_degrees(places), 1):
            writer.add_node(osmium.osm.mutable.Node(id=number, location=tuple(place)))
        for number, (_, tags) in enumerate(ways):
            writer.add_way(osmium.osm.mutable.Way(id=number + 1, nodes=lines[number].tolist(), tags=tags))


def _rows(buildings: int) -> int:
    """So many that the town is square."""
    return math.ceil(math.sqrt(buildings / math.prod(LOTS) * BLOCK[0] / BLOCK[1]))


def _degrees(metres: np.ndarray) -> list[list[float]]:
    return (ORIGIN + metres / METRES_IN_A_DEGREE).round(7).tolist()
