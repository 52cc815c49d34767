"""Which floors of which buildings lie near a point, from the buildings' shapes alone."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.model.plane import from_pairs
from vkcity.model.polygons import Polygons
from vkcity.world.buildings.records import Buildings

CELL = 48.0  # Metres. Points in one cube of this side share a short list of shapes.
RADIUS_STEP = 16.0  # Radii are rounded up to this many metres, so that like ones share a list too.
CACHED_CELLS = 64
TINY = 1e-18


class Proximity:
    def __init__(self, buildings: Buildings) -> None:
        self._buildings = buildings
        self._shortlist = lru_cache(CACHED_CELLS)(self._list_shapes)

    def floors(self, point: ArrayLike, radius: float) -> list[tuple[float, int, range]]:
        """(Plan distance, shape, floors) for shapes within `radius` metres. Floor -1 lies under floor 0."""
        x, y, z = np.asarray(point, np.float64).tolist()
        reach = math.ceil(radius / RADIUS_STEP) * RADIUS_STEP
        shapes, outlines = self._shortlist(x // CELL, y // CELL, z // CELL, reach)
        if not shapes:
            return []
        gaps = plan_distances(outlines, (x, z))
        found = []
        places = (gaps <= radius).nonzero()[0]
        for place, gap in zip(places.tolist(), gaps[places].tolist(), strict=True):
            (shape, first, count, base, rise), reach = shapes[place], math.sqrt(radius**2 - gap**2)
            low, high = (y - reach - base) // rise, (y + reach - base) // rise
            if floors := range(max(int(low), first or -1), min(int(high) + 1, first + count)):
                found.append((gap, shape, floors))
        return found

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        points, starts = self._buildings.outlines.points, self._buildings.outlines.point_starts[:-1]
        return np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)

    def _list_shapes(self, x: float, y: float, z: float, radius: float) -> tuple[list[tuple], Polygons]:
        """The shapes near a cell, as (index, first floor, floors, base, floor height), and their outlines."""
        shapes, (low, high) = self._buildings.shapes, self._bounds
        middle, reach = (np.array([x, z]) + 0.5) * CELL, radius + CELL / 2
        near = np.flatnonzero((low[:, 0] <= middle[0] + reach) & (high[:, 0] >= middle[0] - reach))
        near = near[(low[near, 1] <= middle[1] + reach) & (high[near, 1] >= middle[1] - reach)]
        near = near[(shapes["floors"][near] > 0) & (shapes["top"][near] >= y * CELL - radius)]
        own, records = shapes.take(near), self._buildings.records.take(shapes["building"][near])
        columns = near, own["first_floor"], own["floors"], records["base"], records["floor_height"]
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        return rows, self._buildings.outlines.take(near)


def plan_distances(outlines: Polygons, point: ArrayLike) -> Floats:
    """Metres from an (x, z) point to each polygon; zero from inside."""
    offsets, edges = (
        complex(*np.asarray(point).tolist()) - from_pairs(outlines.points),
        from_pairs(outlines.edges),
    )
    turned, starts = offsets * edges.conj(), outlines.point_starts[:-1]
    share = np.minimum(np.maximum(turned.real, 0) / np.maximum(outlines.lengths**2, TINY), 1)
    is_over = offsets.imag < 0
    crossings = (is_over != is_over[outlines.following]) & ((turned.imag > 0) == (edges.imag > 0))
    return np.minimum.reduceat(np.abs(offsets - share * edges), starts) * ~np.logical_xor.reduceat(
        crossings, starts
    )
