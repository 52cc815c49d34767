"""Timetabled cars, judged by their poses and the street plan alone."""

import numpy as np
import pytest
import shapely

from tests.sim.driving import LENGTH, near_pairs, outlines, overlaps, roadway
from vkcity.model.plane import cross, dot, pairs
from vkcity.sim.commuters.legs import ACCELERATION, BRAKING
from vkcity.world.roads import sections, signals
from vkcity.world.roads.signal_cycle import RED_AT, SIGNAL_PERIOD, SIGNAL_TICK

STEP = 0.37  # No part of a cycle, so that each cycle is seen at other moments.
TIMES = np.arange(-40, 45, STEP)
REACH = 500.0


@pytest.fixture(scope="module")
def cars(watch):
    return watch.follow("car", REACH, TIMES, within=600)[:2]


@pytest.fixture(scope="module")
def roads(watch):
    return watch.city(1900).roads


def test_no_two_overlap(cars):
    assert cars[0].shape[1] > 100
    assert not len(overlaps(*cars))


def test_none_leaves_the_road_or_drives_on_the_left(cars, roads):
    points, headings = (each[::16].ravel() for each in cars)
    tree = shapely.STRtree(shapely.linestrings(pairs(roads.ends)))
    edge = tree.nearest(shapely.points(pairs(points)))
    ahead = dot(roads.headings[edge], headings)
    aside = cross(roads.headings[edge], points - roads.ends[edge, 0]) * np.sign(ahead)
    lane = aside / sections.LANE_WIDTH - 0.5
    in_lane = (np.abs(ahead) > 0.999) & (np.abs(lane - np.round(lane)) < 0.1)
    in_lane &= (lane > -0.5) & (lane < roads.edges["lanes"][edge, 0] - 0.5)
    along = dot(roads.headings[edge, None], points[:, None] - roads.mouths[edge])
    assert in_lane[(along[:, 0] > 0) & (along[:, 1] < 0)].all() and 0.02 < 1 - in_lane.mean() < 0.2
    turning = np.flatnonzero(~in_lane)[:150]
    near = np.unique(tree.query(shapely.points(pairs(points[turning])), "dwithin", 25)[1])
    road = roadway(type(roads)(roads.nodes, roads.edges[near]))
    shapely.prepare(road)
    assert shapely.contains(road, outlines(points[turning], headings[turning])).all()


def test_none_runs_a_red_light_and_many_wait_at_one(cars, roads):
    points, headings = cars
    noses, lanes = points + headings * LENGTH / 2, roads.lanes
    lanes = lanes.take(np.flatnonzero(roads.nodes["signalled"][lanes.nodes[:, 1]]))
    start, end = lanes.start, lanes.end
    way = (end - start) / np.abs(end - start)
    lines = end - way * sections.STOP_LINE
    _, sample, lane = near_pairs(noses[:-1].reshape(1, -1), lines[None], 7)
    step, car = np.divmod(sample, points.shape[1])
    before, after = ((noses[step + later, car] - lines[lane]) / way[lane] for later in (0, 1))
    arrives = (np.abs(before.imag) < 0.5) & (before.real < 0) & (dot(headings[step, car], way[lane]) > 0.9)
    ahead = signals.head_start(roads, lanes.nodes[:, 1], roads.edges["phase"][lanes.edge])[lane]
    share = before.real / np.minimum(before.real - after.real, -1e-9)
    is_red = (TIMES[step] + STEP * share.clip(0, 1) + ahead * SIGNAL_TICK) % SIGNAL_PERIOD > RED_AT
    passes, waits = arrives & (after.real >= 0), arrives & (before == after)
    assert passes.sum() > 30 and not is_red[passes].any()
    assert waits.sum() > 500 and is_red[waits].mean() > 0.85


def test_they_drive_smoothly_and_get_somewhere(cars):
    points, headings = cars
    steps = np.diff(points, axis=0)
    speeds, is_straight = np.abs(steps) / STEP, np.abs(np.diff(headings, axis=0)) < 1e-4
    assert speeds.max() < 16 and np.abs(np.angle(headings[1:] / headings[:-1])).max() < 0.7
    changes = np.diff(speeds, axis=0) / STEP
    assert np.abs(changes).max() < 1.4 * BRAKING
    assert np.percentile(changes[is_straight[1:] & is_straight[:-1]], 99.9) < 1.05 * ACCELERATION
    assert (dot(steps, headings[1:]) >= 0.9 * np.abs(steps) - 0.002).all()
    assert (np.abs(steps).sum(axis=0) > 50).all()


def test_they_keep_out_of_the_middle_but_come_near_it(watch_at):
    watch = watch_at("edge")._replace(place=(0, 0, 0))
    points = watch.follow("car", 1100, np.arange(0, 40, 2.5))[0].ravel()
    roads, radius = watch.city(1200).roads, watch.commuters.rules.traffic.radius
    inner = shapely.linestrings(pairs(roads.ends[np.abs(roads.ends).max(axis=1) <= radius]))
    points = points[np.abs(points) < radius + 250]
    assert not shapely.STRtree(inner).query(shapely.points(pairs(points)), "dwithin", 20).size
    assert len(np.unique(np.angle(points) // (np.pi / 8))) >= 14


def test_nearly_every_street_is_driven_and_avenues_most(watch_at):
    watch = watch_at("far")
    points, roads = watch.follow("car", 500, np.arange(0, 40, 2.0))[0], watch.city(500).roads
    near = np.abs(roads.ends - complex(*watch.place[::2])).max(axis=1) < 500
    lines = shapely.linestrings(pairs(roads.mouths[near]))
    edge = shapely.STRtree(shapely.points(pairs(points.ravel()))).query(lines, "dwithin", 7)[0]
    cars, kinds = np.bincount(edge, minlength=len(lines)) / len(points), roads.edges["kind"][near]
    assert (cars > 0).all()
    street, avenue = (
        cars[kinds == kind].sum() / shapely.length(lines[kinds == kind]).sum() for kind in (1, 2)
    )
    assert 0.008 < street < 0.02 and 2.5 * street < avenue < 0.1  # A metre. In the middle: 0.014 and 0.06.


def test_the_same_cars_come_back_and_cross_tiles(watch_at):
    first, second = watch_at("far"), watch_at("far")
    second._replace(place=(5e5, 0, 0)).groups("car", REACH)
    for one, other in zip(first.groups("car", REACH), second.groups("car", REACH), strict=True):
        assert one.instances.tobytes() == other.instances.tobytes()
        assert np.array_equal(one.places(1e7 + 3)[0], other.places(1e7 + 3)[0])
    ids = np.concatenate([each.instances["id"] for each in first.groups("car", REACH)])
    points = first.follow("car", REACH, np.arange(0, 2000, 100))[0]
    assert len(np.unique(ids)) == len(ids) and (np.ptp(points.real, axis=0) > 1300).mean() > 0.2


def test_no_cars_means_none(watch_at):
    assert not watch_at("far", cars=0).groups("car", 1000)
    assert not watch_at("far", people=0).groups("person", 1000)
