import numpy as np
import pytest
import shapely

from tests.world.city.conftest import Geometry
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.world.buildings.generated import from_lots
from vkcity.world.city import generate
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import FLAT
from vkcity.world.maps.ground.surroundings import ground_for_map


@pytest.fixture(scope="module", params=[1, 400])
def town(request):
    buildings = from_lots(generate(3, request.param).lots)
    return buildings, Geometry(ground_for_map(buildings, FLAT))


def test_every_wall_stands_on_pavement(town):
    buildings, geometry = town
    height, label = geometry.top(buildings.outlines.points)
    assert np.allclose(height, KERB_HEIGHT, atol=1e-4)
    assert (label == Label.PAVEMENT).all()


def test_roads_and_country_surround_the_pavements(town):
    _, geometry = town
    _, label = geometry.top(np.random.default_rng(0).uniform(-150_000, 150_000, (500, 2)))
    assert (label == Label.GROUND).all()
    shapes, _, labels = geometry.floors
    paved, asphalt = (
        shapely.union_all(shapes[labels == each], grid_size=0.01) for each in (Label.PAVEMENT, Label.ROAD)
    )
    assert asphalt.buffer(0.1).contains(paved.buffer(2))
    assert geometry.coplanar_overlaps() == 0


def test_trees_stay_out_of_buildings(town):
    buildings, geometry = town
    trees = geometry.instances(Label.VEGETATION)
    crowns = shapely.buffer(shapely.points(trees["position"][:, ::2]), trees["size"][:, ::2].min(axis=1) / 2)
    assert not geometry.overlap(crowns, buildings.outlines.to_shapely(), slack=0.1)
    assert len(geometry.instances(Label.STREET_FURNITURE))


def test_cars_are_parked_on_the_road(town):
    _, geometry = town
    cars = geometry.instances(Label.CAR)
    outlines = geometry.rectangles(
        cars["position"][:, ::2], pairs(headings_of(cars)), *cars["size"][:, ::2].T
    )
    assert (geometry.top(shapely.get_coordinates(shapely.buffer(outlines, -0.15)))[1] == Label.ROAD).all()
    assert not geometry.overlap(outlines)
