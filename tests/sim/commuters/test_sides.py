"""Timetabled cars and pedestrians on left-hand, one-way and sloping roads."""

import numpy as np
import pytest
import shapely

from tests.sim.driving import LENGTH, near_pairs, on_carriageways, outlines, overlaps, roadway
from vkcity.model.plane import pairs
from vkcity.render.programs import load_shaders
from vkcity.render.selftest import agents
from vkcity.render.selftest.rig import Rig
from vkcity.util.hashing import uniform
from vkcity.world.city import city
from vkcity.world.city.roads import make_roads
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import FlatGround
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import RoadNetwork

TIMES = np.arange(0, 40, 0.6)


@pytest.mark.parametrize("side", DrivingSide, ids=lambda side: side.name)
def test_cars_keep_their_side_and_their_way_and_touch_nobody(watch_at, monkeypatch, side):
    def partly_one_way(plan, ground):
        roads = make_roads(plan, ground)
        edges = roads.edges
        edges["lanes"][(edges["lanes"][:, 0] == 1) & (uniform(edges["id"], "one way") < 0.15), 1] = 0
        return RoadNetwork(roads.nodes, edges)

    monkeypatch.setattr(city, "make_roads", partly_one_way)
    watch = watch_at("far", side=side)
    cars, headings, _ = watch.follow("car", 500, TIMES, within=550)
    roads = watch.city(1900).roads
    assert cars.shape[1] > 100 and not len(overlaps(cars, headings))

    _, edge, is_forwards, rightwards = on_carriageways(roads, cars[::4], headings[::4])
    is_one_way = roads.edges["lanes"][edge, 1] == 0
    assert is_one_way.sum() > 20 and is_forwards[is_one_way].all()
    towards_kerb = rightwards * (1 if side == DrivingSide.RIGHT else -1)
    assert np.abs(towards_kerb[is_one_way]).max() < 0.3 and towards_kerb[~is_one_way].min() > 1.5
    is_avenue = roads.edges["lanes"][edge, 0] == 2
    assert 0.2 < (towards_kerb[is_avenue] < 2).mean() < 0.9  # Rings take the inner lanes.

    is_turning = np.abs(np.diff(headings, axis=0)) > 0.05
    turning = outlines(cars[1:][is_turning][:100], headings[1:][is_turning][:100])
    near = shapely.STRtree(shapely.linestrings(pairs(roads.ends))).query(turning, "dwithin", 25)[1]
    assert shapely.contains(roadway(RoadNetwork(roads.nodes, roads.edges[np.unique(near)])), turning).all()

    people, _, shown = watch.follow("person", 1, TIMES, within=300)
    time, person, car = near_pairs(people, cars, LENGTH / 2 + 1)
    time, person, car = (each[shown[time, person]] for each in (time, person, car))
    bodies = outlines(cars[time, car], headings[time, car])
    assert len(time) and not shapely.dwithin(bodies, shapely.points(pairs(people[time, person])), 0.3).any()


def test_cars_and_people_follow_sloping_roads(watch_at, monkeypatch):
    def slope(_, x, z):
        return 0.02 * (np.asarray(x) - 1_002_000) + 0 * z

    monkeypatch.setattr(FlatGround, "height", slope)
    watch = watch_at("far")
    # Roads are level across and doors have their building's height, so each is a few metres' climb off.
    for kind, above in (("car", 0), ("person", KERB_HEIGHT)):
        x, y, z = np.concatenate([group.places(5.0)[0] for group in watch.groups(kind, 1)]).T
        errors = np.abs(y - above - slope(None, x, z))
        assert np.ptp(y) > 10 and np.median(errors) < 0.25 and errors.max() < (0.25 if kind == "car" else 2)


def test_the_kernels_agree_with_numpy_on_rolling_ground(device, monkeypatch):
    monkeypatch.setattr(FlatGround, "height", lambda _, x, z: 4 * np.sin(np.add(x, z) / 60))
    checks = list(agents.checks(Rig(device, load_shaders())))
    assert len(checks) >= 5 and [check for check in checks if not check.passed] == []
