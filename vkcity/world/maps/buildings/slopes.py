"""Fits mapped buildings to the slopes that they stand on."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.world.buildings.records import Buildings

EAVES = 0.5  # Metres by which every roof's edge is at least above the ground beside it.
SHOP_DROP = 2.5  # Metres. A shop front with more plinth under it hangs in the air,
MOST_HANGING = 0.15  # and a building has no shops if that holds for a greater share of its windowed walls.


def fit_to_slopes(buildings: Buildings) -> None:
    """Change buildings that `elevate` has stood on uneven ground, in place."""
    assert buildings.ground_lines is not None
    _clear_the_ground(buildings, buildings.ground_lines[:, 1])
    _close_hanging_shops(buildings, buildings.ground_lines.mean(axis=1))


def _clear_the_ground(buildings: Buildings, highest: Floats) -> None:
    """Add floors to each shape whose roof is lower than the `highest` y along one of its walls.

    A building with no door already stands on its highest ground. No shape grows into one above it.
    """
    records, shapes, is_grounded = buildings.records, buildings.shapes, buildings.is_grounded
    building, ceilings = shapes["building"], np.full(len(records), np.inf)
    np.minimum.at(ceilings, building[~is_grounded], shapes["bottom"][~is_grounded])
    buried = np.maximum.reduceat(highest, buildings.outlines.point_starts[:-1]) + EAVES - shapes["top"]
    pitch = records["floor_height"][building]
    added = np.ceil(buried / pitch).clip(0) * (is_grounded & (records["entrance_edge"][building] >= 0))
    added *= shapes["top"] + added * pitch <= ceilings[building]
    shapes["top"] += added * pitch
    shapes["floors"] += added.astype(np.uint16)
    np.maximum.at(records["floors"], building, shapes["first_floor"] + shapes["floors"])


def _close_hanging_shops(buildings: Buildings, middling: Floats) -> None:
    """Shop fronts go all round a ground floor. `middling` is the y of the ground along each wall."""
    records, outlines = buildings.records, buildings.outlines
    building = buildings.shapes["building"][outlines.owner]
    fronts = outlines.lengths * (buildings.is_grounded[outlines.owner] & (buildings.bays > 0))
    hanging = fronts * (records["base"][building] - middling > SHOP_DROP)
    records["shops"] &= np.bincount(building, hanging) <= MOST_HANGING * np.bincount(building, fronts)
