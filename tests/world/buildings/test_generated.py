import numpy as np
import shapely

from tests.world.buildings.samples import town, town_lots
from vkcity.model.materials import Pattern
from vkcity.world.buildings.generated import from_lots
from vkcity.world.buildings.records import Family, Roof
from vkcity.world.buildings.selection import select
from vkcity.world.city.lots import Zone
from vkcity.world.ground.covers import KERB_HEIGHT

HAIR = 1e-6


def lot_outlines(lots):
    garden = lots["zone"] == Zone.HOUSE
    x, back, front = lots["width"] / 2 - 2 * garden, 3 * garden - lots["depth"] / 2, lots["depth"] / 2
    local = np.stack([-x + 1j * back, x + 1j * back, x + 1j * front, -x + 1j * front], axis=1)
    corners = local * (lots["axis"] @ (1, 1j))[:, None] + (lots["centre"] @ (1, 1j))[:, None]
    return shapely.polygons(np.stack([corners.real, corners.imag], axis=2))


def test_every_family_is_built():
    assert set(town().records["family"]) == set(Family) - {Family.BOX, Family.MAPPED}
    assert 2.2 < len(town().shapes) / len(town()) < 4


def test_shapes_are_valid_wound_as_promised_and_inside_their_lots():
    outlines = town().outlines.to_shapely()
    assert shapely.is_valid(outlines).all()
    assert shapely.equals_exact(outlines, shapely.orient_polygons(outlines)).all()
    lots = shapely.buffer(lot_outlines(town_lots()), HAIR)
    assert shapely.contains(lots[town().shapes["building"]], outlines).all()


def test_no_two_shapes_overlap():
    shapes, outlines = town().shapes, shapely.buffer(town().outlines.to_shapely(), -HAIR)
    first, second = shapely.STRtree(outlines).query(outlines, "intersects")
    tops = shapes["top"] + shapes["roof_rise"]
    shared = np.minimum(tops[first], tops[second]) - np.maximum(
        shapes["bottom"][first], shapes["bottom"][second]
    )
    assert (shared[first != second] < HAIR).all()


def test_floors_stack_whole_and_each_tier_stands_on_the_last():
    records, outlines = town().records, town().outlines.to_shapely()
    lived_in = town().shapes["floors"] > 0
    shapes, outlines = town().shapes[lived_in], outlines[lived_in]
    height = records["floor_height"][shapes["building"]]
    np.testing.assert_allclose(shapes["bottom"], KERB_HEIGHT + shapes["first_floor"] * height)
    np.testing.assert_allclose(shapes["top"] - shapes["bottom"], shapes["floors"] * height)
    upper = np.flatnonzero(np.diff(shapes["building"]) == 0) + 1
    assert (np.delete(shapes["first_floor"], upper) == 0).all()
    assert (shapes["first_floor"][upper] == (shapes["first_floor"] + shapes["floors"])[upper - 1]).all()
    assert shapely.contains(shapely.buffer(outlines[upper - 1], -0.5), outlines[upper]).all()
    assert not shapely.is_empty(shapely.buffer(outlines[upper], -2.5)).any()  # Room for stairs.
    ordinary = records["floor_height"][records["family"] != Family.WAREHOUSE]
    assert ordinary.min() >= 2.8 and ordinary.max() <= 4.2


def test_every_raised_solid_stands_on_a_flat_roof():
    shapes, outlines = town().shapes, town().outlines.to_shapely()
    for raised in np.flatnonzero(shapes["bottom"] > KERB_HEIGHT):
        mine = shapes["building"] == shapes["building"][raised]
        (below,) = np.flatnonzero(mine & np.isclose(shapes["top"], shapes["bottom"][raised]))
        assert shapes["roof"][below] == Roof.FLAT
        assert outlines[below].buffer(-0.35).contains(outlines[raised])


def test_bays_are_of_a_real_width():
    buildings = town()
    windowed = buildings.bays > 0
    widths = buildings.outlines.lengths[windowed] / buildings.bays[windowed]
    facade = buildings.records["facade"][buildings.shapes["building"][buildings.outlines.owner]]
    curtain = facade[windowed] == Pattern.CURTAIN
    assert widths[curtain].min() >= 1.6 - HAIR and widths[curtain].max() <= 3.2
    assert widths[~curtain].min() >= 2.4 - HAIR and widths[~curtain].max() <= 4.8
    assert np.mean(widths[~curtain] <= 3.8 + HAIR) > 0.98


def test_no_window_is_cut_by_another_shape():
    buildings = town()
    outlines, shapes = buildings.outlines, buildings.shapes
    edge = np.repeat(np.arange(len(buildings.bays)), buildings.bays)
    bay = np.concatenate([np.arange(count) for count in buildings.bays])
    on_ground = shapes["bottom"] == KERB_HEIGHT
    edge, bay = edge[on_ground[outlines.owner[edge]]], bay[on_ground[outlines.owner[edge]]]
    others = shapely.union_all(outlines.to_shapely()[on_ground])

    def covered(across):
        along = ((bay + across) / buildings.bays[edge])[:, None]
        points = outlines.points[edge] + outlines.edges[edge] * along + outlines.normals[edge] * 0.05
        return shapely.contains_xy(others, points)

    assert covered(0.5).any()
    assert (covered(0.05) == covered(0.95)).all()
    doors = np.isin(
        edge * 1000 + bay, buildings.records["entrance_edge"] * 1000 + buildings.records["entrance_bay"]
    )
    assert doors.sum() == len(buildings)
    assert not covered(0.5)[doors].any()


def test_entrances_face_the_street_and_party_walls_are_blank():
    buildings, lots = town(), town_lots()
    normals = buildings.outlines.normals
    np.testing.assert_allclose(
        normals[buildings.records["entrance_edge"]], lots["axis"][:, ::-1] * (-1, 1), atol=HAIR
    )
    lot = lots[buildings.shapes["building"][buildings.outlines.owner]]
    sideways = (normals * lot["axis"]).sum(axis=1)
    party = (lot["party_walls"][:, 0] & (sideways < -0.9)) | (lot["party_walls"][:, 1] & (sideways > 0.9))
    assert party.any() and not buildings.bays[party].any()


def test_towers_rise_towards_the_centre():
    lots = np.tile(town_lots()[town_lots()["zone"] == Zone.TOWER], 4)
    lots["id"], lots["centrality"] = np.arange(len(lots)) + 1, np.repeat([0.2, 0.5, 0.8, 1], len(lots) // 4)
    records = from_lots(lots).records
    heights = (records["floors"] * records["floor_height"]).reshape(4, -1)
    assert (np.diff(heights.mean(axis=1)) > 0).all()
    assert 220 < heights.max() <= 320


def test_a_building_depends_on_its_lot_alone():
    chosen = np.random.default_rng(1).permutation(len(town()))[:300]
    expected, built = select(town(), chosen), from_lots(town_lots()[chosen])
    assert np.array_equal(built.records, expected.records)
    assert np.array_equal(built.shapes, expected.shapes)
    assert np.array_equal(built.outlines.points, expected.outlines.points)
    assert np.array_equal(built.bays, expected.bays)
