"""A map's roads as straight stretches that meet only at their ends, each as wide as there is room for."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Geometries, Records
from vkcity.formats.scenery import Way
from vkcity.model.plane import Points, from_pairs, pairs, unit
from vkcity.world.maps.features import MapFeatures
from vkcity.world.roads import sections
from vkcity.world.roads.sections import Road

STRETCH = np.dtype([("ends", "c16", 2), ("kind", "u1"), ("width", "f8"), ("main", "?"), ("bridge", "?")])

STRAIGHT = 0.7  # Metres that a stretch may deviate from the map's line.
LONGEST = 70.0  # So that moving a junction turns only the ends of its roads.
LEAST_PAVEMENT = 2.0  # A road gives up its parking to keep this.
OPEN_LAND = 15.0  # With no building nearer than this, a road has no parking.
AVENUE_LANES = 4
NARROWEST = 3.0
GUTTER = 0.2  # Between a wall and a lane that has no pavement.


def find_stretches(features: MapFeatures) -> Records:
    """Roads are flat, so where one passes over another, the two get a junction."""
    lines, records = features.of_ways(Way.MAIN_ROAD, Way.STREET)
    chains = shapely.get_parts(shapely.line_merge(shapely.union_all(lines)))
    ends, chain = segments_of(shapely.segmentize(shapely.simplify(chains, STRAIGHT), LONGEST))
    stretches = np.zeros(len(ends), STRETCH)
    if not len(ends):
        return stretches
    mapped = records[shapely.STRtree(lines).nearest(shapely.points(pairs(ends.mean(axis=1))))]
    lengths, room = np.abs(np.diff(ends))[:, 0], features.footprints.room(as_lines(ends), 2 * OPEN_LAND)
    usual = np.bincount(chain, lengths * room)[chain] / np.bincount(chain, lengths)[chain]
    main = mapped["way"] == Way.MAIN_ROAD

    def fits(kind: Road) -> np.ndarray:
        return np.minimum(usual, room + LEAST_PAVEMENT / 2) > sections.WIDTH[kind] / 2 + LEAST_PAVEMENT

    avenue = (mapped["lanes"] >= AVENUE_LANES) & ~mapped["one_way"] & fits(Road.AVENUE)
    street = fits(Road.STREET) & (usual < OPEN_LAND) & ~(main & mapped["one_way"])
    stretches["ends"], stretches["main"], stretches["bridge"] = ends, main, mapped["bridge"]
    stretches["kind"] = np.select([avenue, street], [Road.AVENUE, Road.STREET], Road.BYWAY)
    stretches["width"] = np.clip(2 * (room - GUTTER), NARROWEST, sections.WIDTH[stretches["kind"]])
    return stretches


def segments_of(lines: Geometries) -> tuple[Points, np.ndarray]:
    """The N x 2 end points of the lines' segments, and the index of the line of each."""
    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    points = from_pairs(coordinates)
    kept = (np.diff(line) == 0) & (np.diff(points) != 0)
    return np.stack([points[:-1], points[1:]], axis=1)[kept], line[1:][kept]


def as_lines(ends: Points) -> Geometries:
    return np.asarray(shapely.linestrings(pairs(ends)))


def corners_of(ends: Points, widths: ArrayLike) -> Points:
    """N x 4 corners of strips, wound as outlines are: along the left side first."""
    right = 1j * unit(np.diff(ends)) * np.reshape(widths, (-1, 1)) / 2
    return np.hstack([ends - right, ends[:, ::-1] + right])


def as_strips(ends: Points, widths: ArrayLike) -> Geometries:
    return np.asarray(shapely.polygons(pairs(corners_of(ends, widths))))
