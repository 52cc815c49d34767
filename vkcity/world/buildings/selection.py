"""Takes a subset of `Buildings`."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.polygons import members, spread, starts_of
from vkcity.world.buildings.records import Buildings


def select(buildings: Buildings, chosen: NDArray[np.integer]) -> Buildings:
    """These buildings, in this order."""
    shape_starts = starts_of(np.bincount(buildings.shapes["building"], minlength=len(buildings)))
    kept = members(shape_starts, chosen)
    records, shapes = buildings.records.take(chosen), buildings.shapes.take(kept)
    counts = shape_starts[chosen + 1] - shape_starts[chosen]
    shapes["building"] = spread(counts)[0]
    outlines = buildings.outlines.take(kept)
    old_starts = buildings.outlines.point_starts[shape_starts[chosen]]
    moved = outlines.point_starts[starts_of(counts)[:-1]] - old_starts
    records["entrance_edge"] += moved * (records["entrance_edge"] >= 0)
    edges, lines, openings = buildings.outlines.edges_of(kept), buildings.ground_lines, buildings.openings
    return Buildings(
        records,
        shapes,
        outlines,
        buildings.bays[edges],
        None if lines is None else lines[edges],
        None if openings is None else openings[edges],
    )
