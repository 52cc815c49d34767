"""Whether objects are inside a building, from its shapes alone, so that no floor has to be planned."""

import numpy as np
import shapely

from vkcity.arrays import Mask, Records
from vkcity.model.rotations import rotate
from vkcity.world.buildings.records import Buildings

# Points of the unit box that must all be inside: a ring round its middle, and its top. They keep clear of
# its corners and faces, so that a round table may touch a wall and a rug may sink into the floor.
_RING = 0.45 * np.exp(2j * np.pi * np.arange(8) / 8)
SAMPLES = np.array([*((point.real, 0.5, point.imag) for point in _RING), (0, 0.95, 0)])


class Enclosure:
    """The space that one building's storeys fill, with its basement."""

    def __init__(self, buildings: Buildings, index: int) -> None:
        own = np.arange(*buildings.shapes["building"].searchsorted((index, index + 1)))
        own = own[buildings.shapes["floors"][own] > 0]
        record, shapes = buildings.records[index], buildings.shapes[own]
        first = shapes["first_floor"].astype(np.int64)
        floors = np.array([np.where(first, first, -1), first + shapes["floors"]])
        self._bottoms, self._tops = record["base"] + floors * record["floor_height"]
        self._outlines = buildings.outlines.take(own).to_shapely()
        west, north, east, south = shapely.total_bounds(self._outlines) if len(own) else np.zeros(4)
        heights = (self._bottoms.min(), self._tops.max()) if len(own) else (0, 0)
        self.box = np.array([(west, heights[0], north), (east, heights[1], south)])

    def holds(self, instances: Records) -> Mask:
        """Which are within it. One that reaches out, such as a proposal for its site, is not."""
        offsets = rotate(instances["rotation"][:, None], SAMPLES * instances["size"][:, None])
        x, y, z = (instances["position"][:, None] + offsets).T
        is_inside = np.zeros(y.shape, bool)
        for outline, bottom, top in zip(self._outlines, self._bottoms, self._tops, strict=True):
            is_level = (bottom <= y) & (y < top)
            is_inside[is_level] |= shapely.intersects_xy(outline, x[is_level], z[is_level])
        return np.logical_and.reduce(is_inside)
