"""Buildings that are only a roof: a slab on posts."""

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Geometries
from vkcity.model.polygons import spread
from vkcity.world.buildings.records import Roof
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.maps.buildings.overlaps import without_overlaps

SLAB = 0.35
POST, POST_INSET, POST_SPACING = 0.24, 0.5, 7.0
LEAST_POSTS = 4


def open_up(
    polygons: Geometries, volumes: NDArray[np.void], chosen: NDArray[np.bool_]
) -> tuple[Geometries, NDArray[np.void]]:
    """The polygons and volumes, with the chosen ones cut down to slabs, followed by the slabs' posts."""
    chosen = chosen & (volumes["top"] > 2 * SLAB)
    if not chosen.any():
        return polygons, volumes
    # Overlaps are removed first, or each of several stacked roofs would put posts through the others.
    roofs, records = without_overlaps(polygons[chosen], volumes[chosen])
    polygons = np.concatenate([polygons[~chosen], roofs])
    volumes = np.concatenate([volumes[~chosen], records])
    slabs = np.arange(len(volumes) - len(records), len(volumes))
    unstated = slabs[volumes["bottom"][slabs] <= KERB_HEIGHT]
    volumes["bottom"][unstated] = (volumes["top"][unstated] - SLAB).clip(0)
    pieces, slab = shapely.get_parts(shapely.buffer(polygons[slabs], -POST_INSET), return_index=True)
    rings = shapely.get_exterior_ring(pieces)
    counts = np.maximum(shapely.length(rings) // POST_SPACING, LEAST_POSTS) * ~shapely.is_empty(rings)
    ring, number = spread(counts)
    places = shapely.line_interpolate_point(rings[ring], number / counts[ring], normalized=True)
    posts = volumes[slabs[slab[ring]]]
    posts["top"], posts["bottom"], posts["roof"], posts["rise"] = posts["bottom"], 0, Roof.FLAT, 0
    squares = shapely.buffer(places, POST / 2, cap_style="square")
    return np.concatenate([polygons, squares]), np.concatenate([volumes, posts])
