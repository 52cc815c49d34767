import numpy as np
import pytest
import shapely

from tests.world.buildings.samples import all_batches, polygons_of
from vkcity.world.buildings.footprints import from_footprints
from vkcity.world.buildings.records import id_of_door

NAN = np.nan


def build(shapes, heights, levels=None, building=None):
    building = np.arange(len(shapes)) if building is None else building
    return from_footprints(polygons_of(shapes), building, heights, levels or [NAN] * len(heights), seed=1)


def walls_at(buildings, shape, x):
    """The edges of a shape that run along the line at x."""
    outlines = buildings.outlines
    return np.flatnonzero(
        (outlines.owner == shape) & (outlines.points[:, 0] == x) & (outlines.edges[:, 0] == 0)
    )


@pytest.mark.parametrize(
    ("height", "levels", "floors"), [(21.15, 7, [7]), (30, 1, [8, 9]), (12, 40, [3, 4]), (1, NAN, [1])]
)
def test_roofs_are_at_their_height_and_stated_levels_are_kept_if_believable(height, levels, floors):
    buildings = build([shapely.box(0, 0, 20, 15)], [height], [levels])
    (record,), (shape,) = buildings.records, buildings.shapes
    assert shape["top"] == height
    assert record["floors"] in floors
    assert record["base"] + record["floors"] * record["floor_height"] == pytest.approx(height)


def test_a_wall_is_blank_only_against_a_neighbour_as_tall():
    row = [shapely.box(x, 0, x + 10, 30) for x in (0, 10, 20)]
    buildings = build(row, [30, 12, 12])
    assert buildings.bays[walls_at(buildings, 0, 10)].item() > 0
    for shape, x in ((1, 10), (1, 20), (2, 20)):
        assert buildings.bays[walls_at(buildings, shape, x)].item() == 0
    doors = buildings.records["entrance_edge"]
    assert doors[0] == walls_at(buildings, 0, 0).item()
    assert buildings.outlines.lengths[doors[1]] == 10
    assert (buildings.records["entrance_bay"] < buildings.bays[doors]).all()


def test_a_building_walled_in_on_every_side_has_no_entrance():
    core = shapely.box(10, 10, 20, 20)
    buildings = build([shapely.box(0, 0, 30, 30) - core, core], [10, 20])
    assert buildings.records["entrance_edge"][0] in range(4)
    assert buildings.records["entrance_edge"][1] == -1


def test_a_building_of_several_polygons_has_one_id_and_one_entrance():
    parts = [shapely.box(0, 0, 8, 8), shapely.box(20, 0, 50, 12), shapely.box(70, 0, 80, 9)]
    buildings = build(parts, [9, 15], building=[0, 0, 1])
    assert buildings.outlines.owner[buildings.records["entrance_edge"]].tolist() == [1, 2]
    ids = buildings.records["id"]
    assert {each for batch in all_batches(buildings) for each in batch.instances["id"]} == {
        *ids,
        *id_of_door(ids),
    }


def test_slivers_and_tiny_huts_give_finite_geometry():
    sliver = shapely.Polygon([(0, 0), (60, 0), (60, 0.02), (30, 0.01), (29.999, 9)])
    for batch in all_batches(build([sliver, shapely.box(80, 0, 80.3, 0.3)], [90, 0.1])):
        assert np.isfinite(batch.instances["size"]).all()
        for field in ("position", "normal", "uv", "cell"):
            assert np.isfinite(batch.levels[0].meshes.vertices[field]).all()


def test_the_entrance_faces_open_ground_and_not_an_alley():
    row = [shapely.box(x, 0, x + 10, 30) for x in (0, 13, 26)]
    buildings = build([*row, shapely.box(0, -20, 36, -4)], [20] * 4)
    assert buildings.outlines.normals[buildings.records["entrance_edge"][1]].tolist() == [0, 1]
