import numpy as np
import pytest
import shapely

from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.world.city import generate
from vkcity.world.city.districts import make_districts
from vkcity.world.city.lots import Zone

SIZES = {
    Zone.TOWER: ((28, 70), (28, 70)),
    Zone.BLOCK: ((32, 90), (30, 80)),
    Zone.STREET: ((10, 30), (11, 20)),
    Zone.ROW: ((5.5, 8), (9, 13)),
    Zone.HOUSE: ((15, 24), (18, 32)),
    Zone.INDUSTRY: ((30, 90), (24, 70)),
}


@pytest.mark.parametrize("count", [1, 2, 17, 50, 999, 15_000, 60_001])
def test_count_is_exact_and_ids_are_unique(count):
    lots = generate(count, count).lots
    assert len(np.unique(lots["id"])) == len(lots) == count
    assert lots["id"].all()


@pytest.mark.parametrize("seed", range(25))
def test_the_smallest_towns_are_mixed(seed):
    zones = set(generate(seed, 50).lots["zone"].tolist())
    assert Zone.TOWER in zones
    assert len(zones) >= 2


@pytest.mark.parametrize("seed", [0, 11])
def test_a_full_city_has_every_zone_in_lots_of_the_promised_sizes_that_do_not_overlap(seed, geometry_of):
    lots = generate(seed, 15_000).lots
    for zone, ranges in SIZES.items():
        for name, (least, most) in zip(("width", "depth"), ranges, strict=True):
            sizes = lots[name][lots["zone"] == zone]
            assert least - 1e-6 <= sizes.min() <= sizes.max() <= most + 1e-6
    assert 200 < np.count_nonzero(lots["zone"] == Zone.TOWER) < 600
    assert not geometry_of.overlap(
        geometry_of.rectangles(lots["centre"], lots["axis"], lots["width"], lots["depth"])
    )


def test_lots_stand_on_land_and_face_a_road(city, geometry, lot_shapes):
    shapes, _, labels = geometry.floors
    lines = shapely.linestrings(city.roads.nodes["position"][city.roads.edges["nodes"]])
    roads = shapely.buffer(lines, city.roads.edges["width"] / 2, cap_style="flat")
    pavements = shapely.difference(
        *(shapely.polygons(pairs(city.plan.blocks[line])) for line in ("kerb", "inner"))
    )
    assert not geometry.overlap(lot_shapes, np.concatenate([roads, pavements, shapes[labels == Label.WATER]]))
    lots = city.lots
    front = lots["axis"][:, ::-1] * (-1, 1)
    steps = (lots["depth"][:, None] / 2 + np.arange(1, 16, 2))[..., None] * front[:, None]
    height, ahead = geometry.top((lots["centre"][:, None] + steps).reshape(-1, 2))
    assert ((ahead == Label.ROAD) & (height < 0.1)).reshape(len(lots), -1).any(axis=1).all()


def test_party_walls_have_a_neighbour_behind_them(city, lot_shapes):
    lots = city.lots
    for side, sign in enumerate((-1, 1)):
        beside = lots["centre"] + sign * lots["axis"] * (lots["width"][:, None] / 2 + 0.01)
        found, _ = shapely.STRtree(lot_shapes).query(shapely.points(beside), predicate="within")
        terraced = np.isin(lots["zone"], (Zone.STREET, Zone.ROW))
        assert np.array_equal(np.isin(np.arange(len(lots)), found) & terraced, lots["party_walls"][:, side])


def test_the_seed_decides_the_city():
    def everything(seed):
        city = generate(seed, 200)
        return [
            city.lots.tobytes(),
            *(batch.instances.tobytes() for tile in city.batches() for batch in tile),
        ]

    assert everything(5) == everything(5)
    assert everything(5)[0] != everything(5 + 2**32)[0]


def test_a_district_can_be_made_alone(city):
    plan, together = city.plan, city.plan.grid.districts[-1:]
    alone = make_districts(plan.lattice, together["column"], together["row"], plan.rings)
    for name in ("id", "quad", "slots", "road"):
        assert np.array_equal(alone[name], together[name])
