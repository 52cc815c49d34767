import numpy as np
import pytest
import shapely

from vkcity import load_scene
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.model.plane import cross, from_pairs, pairs
from vkcity.model.rotations import headings_of
from vkcity.world.props.lamps import traffic_lights
from vkcity.world.world import World


def rightwards(roads, instances, headings):
    """Metres from the nearest road's middle to each instance, rightwards of its heading, and to the kerbs."""
    points = from_pairs(instances["position"][:, ::2])
    edge = shapely.STRtree(shapely.linestrings(pairs(roads.ends))).nearest(shapely.points(pairs(points)))
    aside = cross(roads.headings[edge], points - roads.ends[edge, 0]) * 1j * roads.headings[edge]
    return cross(headings, aside), roads.edges["width"][edge] / 2


@pytest.mark.parametrize(("side", "sign"), [("left", -1), ("right", 1)])
def test_parked_cars_and_signals_are_on_the_driving_side(side, sign):
    source = World(load_scene("city", {"city.buildings": 400, "traffic.side": side})).source
    batches = [batch for tile in source.city.furnishings() for batch in tile if batch.layers & Layer.SOLID]
    cars = np.concatenate([each.instances for each in batches if each.instances["label"][0] == Label.CAR])
    aside, kerbs = rightwards(source.roads, cars, headings_of(cars))
    on_road = cars["position"][:, 1] < 0.1
    assert on_road.sum() > 100
    assert (sign * aside)[on_road] == pytest.approx(kerbs[on_road] - 1.1, abs=0.1)

    # A lens shines towards its own +Z, at the drivers who come the other way.
    lenses = traffic_lights(source.roads, source.roads.nodes["signalled"])[1].instances
    aside, kerbs = rightwards(source.roads, lenses, -1j * headings_of(lenses))
    assert len(lenses) > 20 and (sign * aside > 0).all() and (sign * aside < kerbs).all()


def test_the_tiles_of_an_endless_city_keep_its_side():
    source = World(load_scene("endless", {"traffic.side": "left", "traffic.radius": 100})).source
    lanes = source.tiling.city(
        source.tiling.master.lattice.patch_over(9_000, 9_000, 9_100, 9_100)
    ).roads.lanes
    assert len(lanes.offset) and (lanes.offset < 0).all()
