from contextlib import closing

import numpy as np
import pytest
import shapely

from tests.sim.driving import (
    LENGTH,
    WIDTH,
    drive,
    moved_in_each_minute,
    near_pairs,
    outlines,
    overlaps,
    roadway,
)
from vkcity.gpu.device import open_device
from vkcity.model.instances import Layer
from vkcity.model.plane import cross, dot, from_pairs
from vkcity.model.rotations import headings_of
from vkcity.sim.fleet import starting_state
from vkcity.sim.layouts import STEP
from vkcity.sim.traffic import EPOCH, SteppedTraffic, step_at
from vkcity.world.props import lamps
from vkcity.world.roads import sections
from vkcity.world.roads.signal_cycle import RED_AT, SIGNAL_PERIOD, SIGNAL_TICK

EVERY = 6  # Steps between looks.


@pytest.fixture(scope="module")
def ten_minutes(cars):
    return drive(cars.tables, len(cars.instances), 600, EVERY)


def test_no_two_cars_overlap(ten_minutes):
    _, points, headings = ten_minutes
    assert points.shape[1] > 300
    assert overlaps(points, headings).tolist() == []


def test_the_search_for_overlaps_finds_one(ten_minutes):
    points, headings = (values[:3].copy() for values in ten_minutes[1:])
    points[1, 7] = points[1, 200] + 1
    assert [1, 7, 200] in overlaps(points, headings).tolist()


def test_no_car_leaves_the_road(town, ten_minutes):
    _, points, headings = ten_minutes
    road = roadway(town.source.roads)
    shapely.prepare(road)
    assert shapely.contains_xy(road, points.real, points.imag).all()
    assert shapely.contains(road, outlines(points[::20], headings[::20])).all()


def test_no_car_jumps(ten_minutes):
    assert np.abs(np.diff(ten_minutes[1], axis=0)).max() < 18 * EVERY * STEP


def test_no_car_passes_a_lens_that_shows_red(town, ten_minutes):
    times, points, _ = ten_minutes
    batches = lamps.traffic_lights(town.source.roads, np.ones(len(town.source.roads.nodes), bool))
    lenses = next(batch.instances for batch in batches if batch.layers == Layer.GLOW)
    passed = 0
    for lens in lenses[: len(lenses) // 3]:
        forward = -1j * headings_of(lens)
        offset = points - from_pairs(lens["position"][::2])
        beyond = dot(offset, forward) + sections.STOP_LINE - lamps.SIGNAL_ALONG - lamps.LENS_PROUD
        time, car = np.nonzero((beyond[:-1] < 0) & (beyond[1:] >= 0))
        time = time[np.abs(cross(forward, offset[time, car]) + 2) < 2 * sections.LANE_WIDTH]
        into_cycle = (times[[time, time + 1]] + lens["pose"][0] * SIGNAL_TICK) % SIGNAL_PERIOD
        assert not (into_cycle >= RED_AT).all(axis=0).any()
        passed += len(time)
    assert passed > 1000


def test_traffic_keeps_moving(ten_minutes):
    times, points, _ = ten_minutes
    speeds = np.abs(np.diff(points, axis=0)) / (EVERY * STEP)
    minutes = [part.mean() for part in np.array_split(speeds, 10)]
    assert minutes[0] > 4 and min(minutes) > 0.85 * minutes[0]
    assert np.mean(minutes[7:]) > 0.96 * np.mean(minutes[2:5])  # Once the queues of time 0 have formed.
    assert moved_in_each_minute(times, points).min() > 0.95


def test_queues_build_and_clear(ten_minutes):
    standing = np.abs(np.diff(ten_minutes[1], axis=0)) < 0.01
    assert 0.05 < standing.mean() < 0.4
    assert not standing[-200:].all(axis=0).any()


def test_cars_give_way_to_people(walkers, ten_minutes):
    times, points, headings = (values[200:400] for values in ten_minutes)
    people = np.array([walkers.places(time)[0] for time in times])
    assert (people[..., 1] == 0).sum() > 1000  # In the road.
    people = from_pairs(people[..., ::2])
    time, car, person = near_pairs(points, people, LENGTH)
    seen = (people[time, person] - points[time, car]) / headings[time, car]
    assert not ((np.abs(seen.real) < LENGTH / 2) & (np.abs(seen.imag) < WIDTH / 2)).any()


def test_a_step_has_one_state_however_it_is_reached(cars):
    start = starting_state(cars.tables, cars.instances["id"], np.uint32(1))
    states = []
    for route in ([701], [3, 4, 350, 700, 701], [950, 2, 699, 610, 701]):
        with closing(SteppedTraffic(open_device(), cars.tables, start)) as traffic:
            states.append([array.tobytes() for array in [traffic.seek(step) for step in route][-1]])
    assert states[0] == states[1] == states[2]


@pytest.mark.parametrize("time", [-1e-20, -1, 3600, 86_399.99, 1e300])
def test_any_time_is_a_bounded_number_of_steps_away(time):
    step, since = step_at(time)
    assert 1 <= step <= EPOCH / STEP and 0 <= since < STEP
