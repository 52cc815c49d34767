from collections import deque

import numpy as np
import pytest

from tests.sim.indoors.samples import lively
from vkcity import Error
from vkcity.app.window.audio import mixed
from vkcity.model.materials import Label
from vkcity.sim.indoors.routine import PERIOD
from vkcity.sim.indoors.sounds import RATE, Sound, heard, samples
from vkcity.world.walking import Walker

TICK = 0.25


def watch(world, start, end):
    return [world.simulation.life.states(world.landmark, time)[0] for time in np.arange(start, end, TICK)]


@pytest.mark.parametrize("people", [0, 100])
def test_a_lift_called_from_three_floors_serves_them_all_and_never_moves_with_its_doors_open(people):
    world = lively(**{"traffic.people": people})
    lift = world.simulation.life.lifts(world.landmark)[0]
    for floor in (6, -1, 3):
        world.press(lift.button(floor, inside=False), time=10)
    states = watch(world, 10, 250)
    assert set(states[0].called) >= {-1, 3, 6}
    for floor in (6, -1, 3):
        served = next(s for s in states if s.doors == 1 and s.height == pytest.approx(lift.plan.level(floor)))
        assert served.floor == floor
        assert floor not in served.called
    heights, doors = np.array([(state.height, state.doors) for state in states]).T
    assert (np.diff(heights)[(doors[1:] > 0) & (doors[:-1] > 0)] == 0).all()
    assert np.allclose(((heights[doors > 0] - lift.plan.level(0)) / lift.plan.floor_height + 0.5) % 1, 0.5)
    assert abs(np.diff(heights)).max() < lift.speed * TICK + 1e-6


def test_presses_delay_the_riders_and_change_nothing_before_them(world):
    pressed, other = lively(), lively()
    presses = [(floor, time) for time in range(20, 700, 60) for floor in (7, 0, 4)]
    for own, order in ((pressed, presses), (other, presses[::-1])):
        for floor, time in order:
            own.press(own.simulation.life.lifts(own.landmark)[0].button(floor, inside=True), time)
            own.simulation.life.states(own.landmark, time)

    def places(own, time):
        return own.simulation.life.people(own.landmark, time)[1]

    for time in (-PERIOD, -50, 0, 19.9, 4 * PERIOD):
        assert np.allclose(places(pressed, time), places(world, time))
    times = range(30, 900, 70)
    assert not all(np.allclose(places(pressed, time), places(world, time)) for time in times if time < 200)
    assert all(np.array_equal(places(pressed, time), places(other, time)) for time in times)


def test_a_cars_floor_walls_and_ceiling_have_their_own_labels():
    world = lively(**{"traffic.people": 0})
    lift, state = (
        world.simulation.life.lifts(world.landmark)[0],
        world.simulation.life.states(world.landmark)[0],
    )
    eye = lift.point(0, -1, state.height + 1.5)
    hits = world.raycast_many(eye, [(0, -1, 0), lift.point(0, -1) - lift.point(0, 0), (0, 1, 0)])
    assert hits.label.tolist() == [Label.FLOOR, Label.WALL, Label.CEILING]
    assert hits.distance[0] == pytest.approx(1.5, abs=0.02) and len(set(hits.instance.tolist())) == 1


def test_a_walker_calls_a_lift_and_rides_it():
    world = lively(**{"traffic.people": 0})
    lift = world.simulation.life.lifts(world.landmark)[0]
    walker, sounds = Walker(world, lift.point(0, 1, lift.plan.level(2) + 1.5)), []

    def live(seconds, way=0):
        for _ in range(round(seconds / TICK)):
            world.seek(world.simulation.time + TICK)
            walker.move((lift.point(0, way) - lift.point(0, 0))[::2], TICK)
            sounds.extend(
                sound
                for sound, _ in heard(
                    world.simulation.life, world.interiors, walker.eye, world.simulation.time - TICK
                )
            )

    def press(floor, inside):
        instances = np.concatenate(
            [batch.instances for batch in world.simulation.life.batches(world.landmark, 2)]
        )
        (button,) = instances[instances["id"] == lift.button(floor, inside)]
        assert walker.use(button["position"] + (0, 0.03, 0) - walker.eye).verb == "Press"

    def wait_for_doors(floor):
        while world.simulation.life.states(world.landmark)[0][1:3] != (floor, 1):
            assert world.simulation.time < 100
            live(TICK)

    live(1.5, -1)
    assert not lift.holds(walker.feet)
    press(2, inside=False)
    wait_for_doors(2)
    assert sounds == [Sound.BELL, Sound.SLIDING]
    live(1.25, -1)
    press(6, inside=True)
    assert world.simulation.life.states(world.landmark)[0].chosen == [6]
    wait_for_doors(6)
    live(2, 1)
    assert not lift.holds(walker.feet)
    assert walker.feet[1] == pytest.approx(lift.plan.level(6), abs=0.01)


def test_passengers_do_not_push_a_walker_who_stands_in_their_way():
    world = lively()
    lift = world.simulation.life.lifts(world.landmark)[0]
    walkers = [Walker(world, lift.point(0, out, lift.plan.level(0) + 1.6)) for out in (0.45, 0.8)]
    starts, nearest = [walker.feet.copy() for walker in walkers], np.inf
    for time in np.arange(0, 150, 0.5):
        gap = np.linalg.norm(world.simulation.life.people(world.landmark, time)[1] - starts[0], axis=1).min()
        if gap < 1:
            world.seek(time)
            for walker in walkers:
                walker.move((0, 0), 0.05)
        nearest = min(nearest, gap)
    assert nearest < 0.3
    assert np.allclose([walker.feet for walker in walkers], starts, rtol=0, atol=1e-3)


def test_a_walker_neither_stands_on_people_nor_is_stopped_by_them():
    world = lively()
    lift = world.simulation.life.lifts(world.landmark)[0]
    door = lift.point(0, 0.8, lift.plan.level(0))
    time, place = next(
        (time, place)
        for time in range(150)
        for place in world.simulation.life.people(world.landmark, time)[1]
        if np.linalg.norm(place - door) < 0.3
    )
    world.seek(time)
    walker = Walker(world, place + np.array([0, 2.2, 0]))
    walker.move((0, 0), 1)
    assert walker.feet == pytest.approx(place, abs=0.01)
    along = lift.point(0.5, 0) - lift.point(0, 0)
    for way in (1, -2):
        walker.move(way * along[::2], 1)
    assert walker.feet == pytest.approx(place - along, abs=0.01)


def test_bad_presses_are_refused(world):
    button = world.simulation.life.lifts(world.landmark)[0].button(0, inside=False)
    for arguments in ((5,), ("up",), (None,), (button, float("nan")), (button, "now")):
        with pytest.raises(Error, match=r"button|time"):
            world.press(*arguments)
    with pytest.raises(Error, match="no building"):
        world.simulation.life.lifts(10**6)
    with pytest.raises(Error, match="serves floors -1 to 7"):
        world.simulation.life.lifts(world.landmark)[0].button(8, inside=True)
    assert world.simulation.life.presses == 0


def test_the_bell_rings_at_its_pitch_and_sounds_are_mixed():
    bell, sliding = samples(Sound.BELL), samples(Sound.SLIDING)
    assert abs(np.fft.rfft(bell[:RATE])).argmax() == 880
    stream = mixed(deque([bell, sliding]))
    next(stream)
    played = np.frombuffer(b"".join(stream.send(4000) for _ in range(12)), np.float32)
    assert np.allclose(played[: len(sliding)], bell[: len(sliding)] + sliding)
    assert not played[len(bell) :].any()
