"""Fits mapped buildings to the slopes that they stand on."""

import numpy as np
import shapely

from vkcity.arrays import Floats
from vkcity.world.buildings.records import Buildings
from vkcity.world.maps.features import MapLayer

EAVES = 0.5  # Metres by which every roof's edge is at least above the ground beside it.
TOUCHING = 0.05  # Metres. Shapes that overlap by less only stand side by side.
SHOP_DROP = 2.5  # Metres. A shop front with more plinth under it hangs in the air,
MOST_HANGING = 0.15  # and a building has no shops if that holds for a greater share of its windowed walls.


def fit_to_slopes(buildings: Buildings) -> None:
    """Change buildings that `elevate` has stood on uneven ground, in place."""
    assert buildings.ground_lines is not None
    _clear_the_ground(buildings, buildings.ground_lines[:, 1])
    _close_hanging_shops(buildings, buildings.ground_lines.mean(axis=1))


def _clear_the_ground(buildings: Buildings, highest: Floats) -> None:
    """Add floors to each shape whose roof is lower than the `highest` y along one of its walls.

    A building with no door already stands on its highest ground, and a shape under another cannot grow.
    """
    records, shapes, outlines = buildings.records, buildings.shapes, buildings.outlines
    building, is_grounded = shapes["building"], buildings.is_grounded
    depths = np.maximum.reduceat(highest, outlines.point_starts[:-1]) + EAVES - shapes["top"]
    low = np.flatnonzero((depths > 0) & is_grounded & (records["entrance_edge"][building] >= 0))
    raised = MapLayer(outlines.take(np.flatnonzero(~is_grounded)).to_shapely())
    low = low[~raised.meets(shapely.buffer(outlines.take(low).to_shapely(), -TOUCHING))]
    pitch = records["floor_height"][building[low]]
    added = np.ceil(depths[low] / pitch).astype(np.uint16)
    shapes["top"][low] += added * pitch
    shapes["floors"][low] += added
    np.maximum.at(records["floors"], building, shapes["first_floor"] + shapes["floors"])


def _close_hanging_shops(buildings: Buildings, middling: Floats) -> None:
    """Shop fronts go all round a ground floor. `middling` is the y of the ground along each wall."""
    records, outlines = buildings.records, buildings.outlines
    building = buildings.shapes["building"][outlines.owner]
    fronts = outlines.lengths * (buildings.is_grounded[outlines.owner] & (buildings.bays > 0))
    hanging = fronts * (records["base"][building] - middling > SHOP_DROP)
    records["shops"] &= np.bincount(building, hanging) <= MOST_HANGING * np.bincount(building, fronts)
