import numpy as np
import pytest
import shapely

from tests.maps import box, feature, mapped_world, ring, way, write_map
from tests.world.buildings.samples import all_batches
from tests.world.buildings.test_batching import walls_seen_from
from vkcity.formats.maps import read_map
from vkcity.model.materials import Label, Pattern
from vkcity.world.buildings.records import Roof, Use
from vkcity.world.maps.buildings.parts import _without_strips
from vkcity.world.maps.town import build_town

UP, DOWN, NORTH = (0, 1, 0), (0, -1, 0), (0, 0, -1)


class Site:
    """Asks a map's triangles by ray, in metres east and north."""

    def __init__(self, folder, *features):
        self.world, self.place = mapped_world(write_map(folder, features), **{"interiors.radius": 0})

    def reach(self, east, north, height, direction):
        x, z = self.place(east, north)
        hit = self.world.raycast((x, height, z), direction)
        return hit.distance if hit else np.inf

    def roof(self, east, north):
        return 80 - self.reach(east, north, 80, DOWN)

    def tops(self, east, north):
        buildings = self.world.source.buildings
        inside = shapely.contains_xy(buildings.outlines.to_shapely(), *self.place(east, north))
        return buildings.shapes["top"][inside].round(2).tolist()


def part(outline, **tags):
    return feature(outline, **{"building:part": "yes", **tags})


def test_a_raised_part_leaves_a_passage_with_a_ceiling_and_the_outline_keeps_the_rest(tmp_path):
    outline = feature(box(0, 0, 40, 12), building="yes", height=15)
    site = Site(tmp_path, outline, part(box(17, 0, 23, 12), min_height=4.5, height=15))
    assert site.reach(20, -1, 2.5, NORTH) > 13
    assert site.reach(20, 6, 1, UP) == pytest.approx(3.5, abs=0.01)
    assert [site.tops(east, 6) for east in (8, 20, 32)] == [[15]] * 3
    summary = site.world.source.map_summary
    assert (summary["buildings"], summary["parts"]) == (1, 1)
    assert summary["footprint_area_m2"] == pytest.approx(480, rel=0.002)


@pytest.mark.parametrize(
    "tower", [{"height": 41}, {"height": 41, "min_height": 10}, {"height": 41, "min_height": 5}]
)
def test_a_tower_stands_on_its_podium_and_is_reached_from_the_door(tmp_path, tower):
    podium = feature(box(0, 0, 50, 40), building="office", height=10)
    site = Site(tmp_path, podium, part(box(12, 10, 38, 30), **tower))
    assert (site.tops(5, 5), site.tops(25, 20)[0], site.tops(25, 20)[-1]) == ([10], 10, 41)
    assert site.world.source.map_summary["tallest_m"] == 41
    plan, shapes = site.world.interiors.plan(0), site.world.source.buildings.shapes
    assert plan.base + (max(plan.floors) + 1) * plan.floor_height == pytest.approx(shapes["top"][1])
    assert shapes["top"][1] > 41 - plan.floor_height


def test_a_lower_part_replaces_the_outline_and_a_raised_one_keeps_what_is_beneath(tmp_path):
    site = Site(
        tmp_path,
        feature(box(0, 0, 30, 20), building="yes", height=20),
        part(box(0, 0, 10, 20), height=6),
        feature(box(25, 5, 45, 15), building="yes", min_height=12, height=30),
    )
    assert [site.tops(east, 10) for east in (5, 15, 27, 40)] == [[6], [20], [12, 30], [30]]
    assert site.reach(40, 10, 3, UP) == pytest.approx(9, abs=0.01)


def test_parts_and_outlines_with_no_heights_are_estimated_together(tmp_path):
    site = Site(tmp_path, feature(box(0, 0, 30, 20), building="yes"), part(box(0, 0, 10, 20)))
    assert site.tops(5, 10) == site.tops(20, 10) == pytest.approx([10], abs=2)
    assert site.world.interiors.plan(0).floors


def test_far_buildings_merge_and_keep_their_area(tmp_path):
    houses = [
        feature(box(x, y, x + 9, y + 12), height=7) for x in range(0, 300, 15) for y in range(0, 100, 20)
    ]
    made = all_batches(Site(tmp_path, *houses).world.source.buildings)
    counts = []
    for distance in (100, 740, 1000, 1490, 3000):
        walls = walls_seen_from(made, (0, distance, 0))
        assert walls["size"][:, ::2].prod(axis=1).sum() == pytest.approx(len(houses) * 108, rel=0.01)
        counts.append(len(walls))
    assert counts[0] == len(houses) > 3 * counts[-1]


def test_roofs_alone_are_open_and_cellars_are_only_counted(tmp_path):
    cellar = feature(box(30, 0, 50, 20), building="yes", location="underground")
    site = Site(tmp_path, feature(box(0, 0, 20, 12), building="roof", height=5), cellar)
    assert site.reach(10, 6, 1, UP) == pytest.approx(3.65, abs=0.01)
    assert (site.tops(40, 10), site.world.source.map_summary["buildings"]) == ([], 2)


def test_an_underground_part_leaves_its_outline_whole_and_adds_no_height(tmp_path):
    station = feature(box(40, 0, 60, 20), building="train_station", tunnel="yes", height=30)
    house = feature(box(0, 0, 30, 20), building="yes", height=9)
    site = Site(tmp_path, house, part(box(0, 0, 10, 20), level=-2), station, part(box(40, 0, 50, 20)))
    assert [site.tops(east, 10) for east in (5, 20, 45, 55)] == [[9], [9], [], []]
    assert site.world.source.map_summary["tallest_m"] == 9


@pytest.mark.parametrize(
    ("pieces", "tallest"),
    [
        ([part(box(0, 0, 10, 20), height=25)], 25),
        ([part(box(0, 0, 10, 20), **{"building:levels": 10})], 32),
        ([part(box(0, 0, 10, 20), height=6)], 15),
        ([part(box(0, 0, 30, 20), height=6)], 6),
        ([part(box(0, 0, 30, 20))], 15),
    ],
)
def test_the_tallest_is_as_drawn(tmp_path, pieces, tallest):
    world = Site(tmp_path, feature(box(0, 0, 30, 20), building="yes", height=15), *pieces).world
    assert (
        world.source.map_summary["tallest_m"]
        == tallest
        == pytest.approx(world.source.buildings.shapes["top"].max(), abs=0.2)
    )


def test_strips_between_parts_are_dropped_and_wider_rests_kept():
    cut = shapely.MultiPolygon([shapely.box(0, 0, 0.5, 9), shapely.box(2, 0, 5, 9), shapely.box(7, 0, 9, 9)])
    left = _without_strips(np.array([shapely.box(0, 0, 0.5, 9), cut, shapely.Polygon()]))
    assert shapely.area(left) == pytest.approx([0, 45, 0])


def test_a_building_id_makes_a_part_only_within_an_outline(tmp_path):
    inside, apart = (feature(box(x, 0, x + 10, 20), building_id="a", height=20) for x in (0, 50))
    for features, counts in [
        ((feature(box(0, 0, 30, 20), height=9), inside, apart), (2, 1)),
        ((inside, apart), (2, 0)),
    ]:
        summary = build_town(read_map(write_map(tmp_path, features))).summary
        assert (summary["buildings"], summary["parts"]) == counts


ROOF_PART = part(box(0, 0, 20, 12), min_height=3, height=4, **{"building:part": "roof"})


@pytest.mark.parametrize(
    "features",
    [
        [feature(box(0, 0, 20, 12), building="yes", height=4), ROOF_PART, part(box(0, 0, 8, 12), height=3)],
        [feature(box(0, 0, 20, 12), building="shed", levels=1), ROOF_PART],
        [feature(box(0, 0, 20, 12), building="roof", min_height=3, height=4)],
        [feature(box(0, 0, 20, 12), building="yes", wall="no", height=3.35)],
    ],
)
def test_an_open_shed_has_an_underside_and_no_walls(tmp_path, features):
    site = Site(tmp_path, *features)
    assert site.reach(16, 6, 1, UP) == pytest.approx(2, abs=0.01)
    assert np.median([site.reach(east, -0.2, 2, NORTH) for east in range(10, 19)]) > 12


def test_a_house_keeps_its_walls_under_a_roof_part(tmp_path):
    site = Site(tmp_path, feature(box(0, 0, 20, 12), building="house", levels=1), ROOF_PART)
    assert site.reach(16, -1, 0.4, NORTH) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("tags", "ceiling"),
    [
        ({"highway": "residential", "tunnel": "building_passage"}, 3.8),
        ({"highway": "service", "tunnel": "building_passage", "maxheight": "4.5"}, 4.65),
        ({"railway": "tram", "tunnel": "building_passage", "maxheight": "4.5"}, 4.65),
        ({"highway": "footway", "covered": "yes"}, 3.35),
    ],
)
@pytest.mark.parametrize("roof", ["flat", "hipped"])
def test_a_passage_is_open_under_an_unbroken_roof(tmp_path, tags, ceiling, roof):
    block = feature(box(0, 0, 60, 14), building="yes", **{"building:levels": 5, "roof:shape": roof})
    site = Site(tmp_path, block, way((24, 0), (31, 14), **tags))
    assert site.reach(23.5, -1, 2.4, (0.5, 0, -1)) > 17
    assert site.reach(27.5, 7, 1, UP) == pytest.approx(ceiling - 1, abs=0.01)
    assert site.tops(10, 7)[0] == pytest.approx(16.15, abs=0.06)
    assert max(site.tops(27.5, 7)) == 16.15
    if roof == "hipped":
        assert np.ptp([site.roof(east, 4) for east in range(20, 36)]) < 0.01
    assert site.world.interiors.plan(0).floors


def test_a_passage_goes_through_a_building_and_a_tunnel_under_it(tmp_path):
    block = feature(box(0, 0, 60, 14), building="yes", height=16)
    roads = [way((30, north), (30, north + 150), highway="residential") for north in (-150, 14)]
    for tunnel, is_open in (("building_passage", True), ("yes", False)):
        site = Site(tmp_path, block, *roads, way((30, 0), (30, 14), highway="residential", tunnel=tunnel))
        network = site.world.source.roads  # Either road alone is too short for traffic.
        assert (network.nodes["height"].min() > -1) == is_open
        assert (site.reach(30, -1, 3, NORTH) > 15) is is_open


ISLAND = [(-60, -60), (80, -60), (80, 80), (-60, 80)]


@pytest.mark.parametrize(
    "water",
    [
        way(*ISLAND, ISLAND[0], natural="coastline"),
        feature(ring(ISLAND[::-1]), natural="coastline"),
        way((80, -400), (80, 400), natural="coastline"),
        feature(box(80, -100, 300, 100), natural="water"),
        feature(box(80, -100, 300, 100), subtype="lake", **{"class": "lake"}),
        way((150, -400), (150, 400), waterway="river"),
    ],
)
def test_water_needs_no_roads(tmp_path, water):
    site = Site(tmp_path, feature(height=6), water)
    hits = [site.world.raycast((x, 1, z), DOWN) for x, z in (site.place(150, 10), site.place(40, 10))]
    assert [hit.label == Label.WATER for hit in hits] == [True, False]
    assert site.world.source.map_summary["buildings"] == 1


# Heights at the middle, half way to the north wall, and near the east wall, of a roof from 10 to 16 m.
@pytest.mark.parametrize(
    ("tags", "heights"),
    [
        ({"roof:shape": "gabled"}, (16, 13, 16)),
        ({"roof:shape": "gabled", "roof:orientation": "across"}, (16, 16, 10.6)),
        ({"roof:shape": "hipped"}, (16, 13, 11)),
        ({"roof:shape": "pyramidal"}, (16, 13, 10.6)),
        ({"roof:shape": "skillion", "roof:direction": "N"}, (13, 11.5, 13)),
        ({"roof:shape": "dome"}, (16, 15.2, 12.5)),
        ({"roof:shape": "round"}, (16, 15.2, 16)),
        ({"roof:shape": "gambrel"}, (16, 14.5, 16)),
    ],
    ids=str,
)
def test_roof_shapes(tmp_path, tags, heights):
    site = Site(tmp_path, feature(box(0, 0, 20, 12), building="yes", height=16, **{"roof:height": 6}, **tags))
    assert [site.roof(*at) for at in ((10.05, 6.02), (10.05, 9), (19, 6.02))] == pytest.approx(
        heights, abs=0.45
    )


@pytest.mark.parametrize("shape", [roof.name.lower() for roof in Roof][1:])
def test_every_roof_closes_over_an_odd_footprint(tmp_path, shape):
    corners = [(0, 0), (24, 1), (23, 9), (19, 9), (19, 13), (1, 12)]
    site = Site(
        tmp_path, feature(ring(corners), building="yes", height=16, **{"roof:shape": shape, "roof:height": 5})
    )
    assert 14 < max(site.roof(east, north) for east in (8, 11, 14) for north in (1.5, 6, 11.5)) <= 16.01
    # Backs of faces are not drawn, so a wrong winding or a missing gable would let one of these pass.
    walls = [((11, -3), NORTH), ((11, 16), (0, 0, 1)), ((-3, 6), (1, 0, 0)), ((27, 6), (-1, 0, 0))]
    assert all(site.reach(*at, 11.3, direction) < 9 for at, direction in walls)


def test_colour_material_and_kind_come_from_the_map(tmp_path):
    tags = {"building:colour": "blue", "building:material": "glass"}
    buildings = Site(tmp_path, feature(building="warehouse", height=30, **tags)).world.source.buildings
    (colour,), (record,) = buildings.shapes["colour"], buildings.records
    assert colour & 0xFF > 2 * (colour >> 16)
    assert (record["facade"], record["use"]) == (Pattern.CURTAIN, Use.STORAGE)
