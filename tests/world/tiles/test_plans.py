"""Tiles are planned apart, and must add up to what is planned together."""

import numpy as np
import pytest
import shapely

from vkcity.world.city import City, generate
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import CELL_BUILDINGS, Endless
from vkcity.world.city.lattice import Patch
from vkcity.world.tiles.tile import Detail, Tile

PLACES = [Patch(-2, -2, 2, 2), Patch(1922, -1926, 1926, -1922), Patch(-57_600, 57_000, -57_596, 57_004)]


def apart(master, patch):
    cities = (City(master.part(tile.patch)) for tile in Tile.over(patch, Detail.WHOLE))
    return [city for city in cities if city.plan.own.any()]


def in_order(instances):
    instances = np.concatenate(instances)
    return instances[np.lexsort((*instances["position"].T, instances["label"], instances["id"]))]


def furniture(city):
    """But for the surfaces, whose meshes are numbered within their batch."""
    instances = in_order([batch.instances for part in city.furnishings() for batch in part])
    return instances[["id", "label", "position", "size", "rotation", "material", "grid"]]


def assert_same_as_together(parts, together):
    lots = np.concatenate([city.lots for city in parts])
    numbers = np.concatenate([city.plan.built.numbers for city in parts])
    assert np.array_equal(np.sort(numbers), together.plan.built.numbers)
    assert np.array_equal(lots[np.argsort(numbers)], together.lots)
    assert len(np.unique(lots["id"])) == len(lots)
    assert np.array_equal(in_order([furniture(city) for city in parts]), furniture(together))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_tiles_of_a_bounded_city_add_up_to_it(seed):
    master, together = Bounded(seed, 3000), generate(seed, 3000)
    assert together.plan.built.numbers.tolist() == list(range(3000))
    assert_same_as_together(apart(master, master.extent), together)


@pytest.mark.parametrize("patch", PLACES)
def test_the_tiles_of_an_endless_city_add_up_to_it(patch):
    master = Endless(5)
    assert_same_as_together(apart(master, patch), City(master.part(patch)))


@pytest.mark.parametrize("patch", PLACES)
def test_streets_join_across_tiles(patch):
    roads = [city.roads.ends[city.edges_of(city.plan.own)] for city in apart(Endless(5), patch)]
    lines = shapely.linestrings(np.concatenate(roads).view(float).reshape(-1, 2, 2))
    assert shapely.union_all(shapely.buffer(lines, 0.01)).geom_type == "Polygon"
    assert len(set(map(tuple, np.concatenate(roads)))) == len(lines)


@pytest.mark.parametrize("master", [Bounded(3, 3000), Endless(3)], ids=["bounded", "endless"])
def test_a_number_leads_to_its_district_and_a_point_to_its_patch(master):
    plan = master.part(Patch(-3, -4, 3, 3))
    lots, strips, numbers = plan.built
    districts = plan.grid.districts[plan.blocks["district"][strips // 4]]
    assert np.bincount(plan.blocks["district"], plan.blocks["buildings"]).max() < CELL_BUILDINGS
    for index in range(0, len(lots), 37):
        (x, z), (column, row) = lots["centre"][index], districts[["column", "row"]][index].item()
        assert master.cell_of(int(numbers[index])) == (column, row)
        assert master.lattice.patch_over(x, z, x, z).holds(column, row)
        west, north, east, south = master.lattice.bounds(Patch(column, row, column + 1, row + 1))
        assert west < x < east and north < z < south
    assert master.cell_of(-1) is None
