"""Stands buildings on the ground."""

import numpy as np

from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground


def elevate(buildings: Buildings, ground: Ground) -> Buildings:
    """Raise new buildings, in place, by the height of the ground at each one's first corner."""
    records, shapes, outlines = buildings.records, buildings.shapes, buildings.outlines
    lowest = np.searchsorted(shapes["building"], np.arange(len(buildings), dtype=np.uint32))
    records["elevation"] = ground.height(*outlines.points[outlines.point_starts[lowest]].T)
    records["base"] += records["elevation"]
    shapes["bottom"] += (rise := buildings.elevations)
    shapes["top"] += rise
    return buildings
