import numpy as np
import pytest
import shapely

from tests.world.city.conftest import lane_lines
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.world.city import generate
from vkcity.world.city.zoning import RURAL
from vkcity.world.ground.covers import KERB_HEIGHT


def along(lines, count=3):
    return np.linspace(lines[:, 0], lines[:, 1], count + 2)[1:-1].reshape(-1, 2)


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 50), (2, 300), (3, 2_000), (4, 15_000), (5, 40_000)])
def test_the_graph_is_connected_and_planar_with_room_between_junctions(seed, count):
    roads = generate(seed, count).roads
    ends = roads.edges["nodes"]
    reached = np.arange(len(roads.nodes)) == 0
    while (reached[ends[:, 0]] != reached[ends[:, 1]]).any():
        reached[ends[reached[ends].any(axis=1)]] = True
    assert reached.all()
    assert np.bincount(ends.ravel()).min() >= 2
    lines = shapely.linestrings(roads.nodes["position"][ends])
    assert shapely.is_simple(shapely.multilinestrings(lines))
    assert (shapely.length(lines) - roads.edges["setbacks"].sum(axis=1)).min() > 4


def test_lanes_are_on_the_road_and_keep_to_the_right(city, geometry):
    lines, nodes = lane_lines(city.roads), city.roads.nodes["position"]
    assert len(lines) == city.roads.edges["lanes"].sum()
    height, label = geometry.top(along(lines))
    assert np.allclose(height, 0, atol=1e-4)
    assert (label == Label.ROAD).all()
    start, end = nodes[city.roads.lanes.nodes.T]
    forward = np.insert(end - start, 1, 0, axis=1)
    right = np.cross(forward, (0, 1, 0))[:, ::2]
    assert (np.sum((lines[:, 0] - start) * right, axis=1) > 0).all()
    assert (np.sum(np.diff(lines, axis=1)[:, 0] * (end - start), axis=1) > 0).all()


def test_pavement_lines_are_on_pavements_or_on_verges_in_the_country(city, geometry):
    blocks = city.roads.edges["blocks"]
    height, label = geometry.top(along(pairs(city.roads.pavements[blocks >= 0])))
    is_rural = np.isin(city.plan.blocks["land"][blocks[blocks >= 0]], RURAL)
    assert (label.reshape(-1, len(is_rural)) == np.where(is_rural, Label.GROUND, Label.PAVEMENT)).all()
    assert np.allclose(height, KERB_HEIGHT, atol=1e-4)


def test_bridges_and_nothing_else_cross_the_water(city, geometry):
    shapes, heights, _ = geometry.floors
    lines = shapely.linestrings(city.roads.nodes["position"][city.roads.edges["nodes"]])
    wet, _ = shapely.STRtree(shapes[heights < -1]).query(lines, predicate="dwithin", distance=0.1)
    assert np.array_equal(np.unique(wet), np.flatnonzero(city.roads.edges["bridge"]))
    assert len(geometry.instances(Label.BRIDGE)) == len(np.unique(wet)) > 0


def test_the_street_view_and_the_tour_are_on_the_road(city, geometry):
    eye, _ = city.street_view()
    route = city.tour_route()
    assert len(route) >= 2
    points = along(np.stack([route[:-1, ::2], route[1:, ::2]], axis=1))
    height, _ = geometry.top(np.vstack([points + np.array([0.01, 0]), eye[::2]]))
    assert np.allclose(height, 0, atol=1e-4)
