"""Maps that could cost far more than their size. tools/bench/maps.py times them; these count the work."""

import numpy as np
import pytest
import shapely

from tools.bench import hard_maps
from tools.bench.made_town import PLAIN
from vkcity import InputError, load_scene
from vkcity.formats.maps import read_map
from vkcity.world.buildings.footprints import VOLUME
from vkcity.world.buildings.outline_repair import merge_groups
from vkcity.world.interiors.rects import cells_inside
from vkcity.world.maps.buildings.overlaps import without_overlaps
from vkcity.world.maps.town import build_town
from vkcity.world.world import World

ELL = np.array([(0, 0), (900, 0), (900, 300), (300, 300), (300, 900), (0, 900)])


@pytest.mark.parametrize(
    "hall",
    [
        hard_maps.hall(2000, 30),
        hard_maps.hall(500, 12, building="warehouse"),
        hard_maps.hall(500, 12, building="apartments"),
        hard_maps.jagged(120, 600, 0),
        [([ELL], {"height": 14})],
        [([PLAIN * (2500, 24)], {"height": 14})],
    ],
    ids=["2 km", "warehouse", "flats", "round", "wings", "long"],
)
def test_a_vast_floor_is_all_reached_and_holds_no_more_than_a_large_one(tmp_path, hall):
    world = World(load_scene(hard_maps.write_buildings(tmp_path / "hall.geojson", hall)))
    plan = world.interiors.plan(0)
    assert len(plan.floors) > 1
    for layout in set(plan.floors.values()):
        assert 5 < len(layout.rooms) < 150
        assert len(layout.doors) == len(layout.rooms) - 1
        assert shapely.area(layout.polygons).sum() == pytest.approx(world.source.buildings.outlines.areas[0])
        assert len(world.interiors.floor(0, layout.floors[0]).objects) < 40_000
    assert world.interiors.room_at(world.view("room").eye)


def test_a_jagged_outline_keeps_its_area_and_its_reach_with_few_corners(tmp_path):
    (((ring,), _),) = star = hard_maps.jagged(30_000, 150, 20)
    town = build_town(read_map(hard_maps.write_buildings(tmp_path / "star.geojson", star)))
    assert town.summary["footprint_area_m2"] == pytest.approx(shapely.Polygon(ring).area, rel=1e-3)
    assert len(town.polygons.points) < 10_000
    assert town.polygons.areas.sum() == pytest.approx(shapely.Polygon(ring).area, rel=0.02)
    assert np.ptp(town.polygons.points, axis=0) == pytest.approx(300, abs=3)


def test_a_tangle_becomes_its_hull(tmp_path):
    tangle = [([np.random.default_rng(0).uniform(0, 100, (2000, 2))], {"height": 9})]
    town = build_town(read_map(hard_maps.write_buildings(tmp_path / "tangle.geojson", tangle)))
    assert (town.summary["repaired"], len(town.polygons)) == (1, 1)
    assert town.polygons.areas[0] == pytest.approx(100**2, rel=0.1)


def test_a_shape_with_thousands_of_walls_is_solid(tmp_path):
    world = World(
        load_scene(hard_maps.write_buildings(tmp_path / "a.geojson", hard_maps.jagged(8000, 1000, 20)))
    )
    assert world.source.buildings.records["entrance_edge"][0] >= 0
    assert not world.interiors.plan(0).floors


@pytest.mark.parametrize(
    "buildings",
    [hard_maps.heap(300), hard_maps.heap(300, raised=True), hard_maps.steps(1000)],
    ids=["heap", "raised", "steps"],
)
def test_a_heap_fills_the_space_that_its_footprints_do_once(buildings):
    rings, tags = zip(*buildings, strict=True)
    shapes, volumes = shapely.polygons([ring for (ring,) in rings]), np.zeros(len(tags), VOLUME)
    volumes["building"] = np.arange(len(tags))
    volumes["bottom"], volumes["top"] = np.transpose(
        [(each.get("min_height", 0), each["height"]) for each in tags]
    )
    x, y, z = np.random.default_rng(0).uniform((-20, 0, -20), (60, 60, 60), (1500, 3)).T[..., None]

    def holders(shapes, volumes):
        return (shapely.contains_xy(shapes, x, z) & (volumes["bottom"] < y) & (y < volumes["top"])).sum(
            axis=1
        )

    after = holders(*without_overlaps(shapes, volumes))
    assert after.max() == 1
    assert (after != (holders(shapes, volumes) > 0)).mean() < 0.01  # Slivers are dropped.


def test_a_lattice_is_drawn_whole_or_refused_by_its_crossings(tmp_path, monkeypatch):
    def build(buildings):
        return build_town(read_map(hard_maps.write_buildings(tmp_path / "a.geojson", buildings)))

    monkeypatch.setattr("vkcity.world.buildings.outline_repair.MOST_PIECES", 500)
    assert build(hard_maps.lattice(20)).polygons.areas.sum() == pytest.approx(40**2 - 24**2, rel=0.01)
    for width in (0.8, 1.9):  # The second leaves only slivers.
        with pytest.raises(InputError, match="more than 500 pieces"):
            build(hard_maps.lattice(300, width=width))
    parts = [(rings, tags | {"building:part": "yes"}) for rings, tags in hard_maps.lattice(300)]
    with pytest.raises(InputError, match="more than 500 pieces"):
        build(parts + hard_maps.hall(600, 5, building="yes"))


def test_a_large_group_merges_as_it_would_at_once():
    shapes = shapely.polygons([ring for (ring,), _ in hard_maps.heap(400, side=4, scatter=60)])
    group = np.repeat([0, 1, 2], [2, 397, 1])
    for number, merged in enumerate(merge_groups(shapes, group)):
        assert (merged ^ shapely.union_all(shapes[group == number])).area < 1e-6


def test_cells_are_inside_whether_or_not_corners_lie_on_the_grid():
    (((ring,), _),) = hard_maps.jagged(90, 20, 9)
    ring[1::7, 1] = ring[0:-1:7, 1]  # Some edges run along a row.
    polygon, lines = shapely.Polygon(ring), np.linspace(-21, 21, 30)
    cells = shapely.box(lines[:-1], lines[:-1, None], lines[1:], lines[1:, None])
    found = cells_inside(np.hstack([ring, np.roll(ring, -1, axis=0)]), lines, lines)
    assert (found == shapely.contains(polygon, cells)).all()
