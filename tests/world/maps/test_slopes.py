"""Mapped buildings on a slope that rises 0.3 m for each metre east."""

import numpy as np
import shapely

from vkcity.model.polygons import Polygons
from vkcity.world.buildings.elevation import elevate
from vkcity.world.buildings.footprints import from_footprints
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.buildings.slopes import fit_to_slopes


class Slope(Ground):
    span = (-300.0, 300.0)

    def height(self, x, z):
        return 0.3 * np.asarray(x) + 0 * np.asarray(z)


def standing(width, height, door_end):
    """One building with shops, whose door is in its wall at the least x (-1) or the greatest (1)."""
    buildings = from_footprints(
        Polygons.from_shapely(np.array([shapely.box(0, 0, width, 12)])), [0], [height], [np.nan], 0
    )
    records = buildings.records
    records["entrance_edge"], records["entrance_bay"] = (
        (door_end * buildings.outlines.normals[:, 0]).argmax(),
        0,
    )
    records["shops"] = True
    fit_to_slopes(buildings := elevate(buildings, Slope()))
    return buildings.records[0], buildings.shapes[0]


def test_a_roof_that_the_ground_would_overlook_is_raised_by_whole_floors():
    record, shape = standing(20, 3.4, door_end=-1)
    assert 6 < shape["top"] < 6 + 3.4
    assert record["floors"] == shape["floors"] == 2
    assert np.isclose(shape["top"], record["base"] + 2 * record["floor_height"])


def test_a_building_that_is_clear_of_the_ground_keeps_its_height_and_its_shops():
    record, shape = standing(20, 12, door_end=-1)
    assert np.isclose(shape["top"] - record["elevation"], 12) and record["shops"]


def test_shops_do_not_hang_over_a_tall_plinth():
    assert not standing(20, 12, door_end=1)[0]["shops"]
    assert standing(6, 12, door_end=1)[0]["shops"]
