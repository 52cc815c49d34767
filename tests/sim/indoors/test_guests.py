"""Pedestrians between the street's timetable and a building's."""

import numpy as np
import pytest

from tests.sim.indoors.samples import lively
from vkcity import Label
from vkcity.model.skeletons import STRIDE
from vkcity.sim.figures import figures
from vkcity.sim.indoors import models
from vkcity.sim.indoors.building_life import Content
from vkcity.sim.indoors.tracks import GONE

TIMES = np.arange(-21, 61, 0.2)
EYE, CHEST = 1.6, 1.3


@pytest.fixture(scope="module")
def visited(world):
    return [
        building for building in range(len(world.source.buildings)) if world.simulation.life.visits(building)
    ][:6]


def ground_floor(world, building, detail):
    building_life = world.simulation.life.building_life(building)
    return building_life.tracks(0, building_life.rounds.usual, detail).result()


def followed(world, building, detail):
    """By time and guest: the sides that show it, as 1 for the street plus 2 for the building, and where."""
    group, table = world.simulation.groups["person"], ground_floor(world, building, detail)
    rows = np.flatnonzero(table.at(0).looks[:, 0] >= models.GUESTS)
    walkers, everyone = group.tables, group.instances["id"].tolist()
    own = [everyone.index(person) for person in table.tracks["id"][rows].tolist()]
    sides, states = [], []
    for time in TIMES:
        placed, (leg, since) = table.at(time), walkers.legs(time)
        key, following = walkers.keys[leg[own]], walkers.keys[leg[own] + 1]
        share = since[own] / np.maximum(following["time"] - key["time"], 1e-9)
        phase = key["phase"] + (following["phase"] - key["phase"]) * share
        outside = np.column_stack([walkers.places(time)[0][own], phase])
        is_in = placed.looks[rows, 2] != GONE
        sides.append((key["pose"][:, 3] > 0) + 2 * is_in)
        states.append(
            np.where(is_in[:, None], np.hstack([placed.position, placed.pose[:, :1]])[rows], outside)
        )
    return np.array(sides), np.array(states)


@pytest.mark.parametrize("detail", [Content.PEOPLE, Content.DOORS])
def test_a_guest_passes_the_door_in_one_stride_and_leaves_the_street_no_other_way(world, visited, detail):
    handed = 0
    for building in visited:
        sides, states = followed(world, building, detail)
        assert sides.max() == 2
        time, guest = np.nonzero(sides[:-1] + sides[1:] == 3)
        step = states[time + 1, guest] - states[time, guest]
        walked = np.linalg.norm(step[:, :3], axis=1)
        assert (walked < 0.36).all() and np.allclose(step[:, 3] % 1, walked / STRIDE, atol=0.03)
        time, guest = np.nonzero(sides[:-1] + sides[1:] == 1)
        door = world.interiors.plan(building).frame.to_world(world.interiors.plan(building).entrance.centre)
        assert (np.hypot(*(states[time, guest][:, 0:3:2] - door).T) > 1).all()  # At the errand's other end.
        handed += len(walked)
    assert handed >= 4 * len(visited)


def test_a_guest_keeps_its_looks(world, visited):
    table = ground_floor(world, visited[0], Content.PEOPLE)
    instances = table.instances(table.at(0))
    inside = instances[instances["mesh"] >= models.GUESTS]
    outside = figures(inside["id"])
    assert len(inside) >= 12 and np.array_equal(inside["mesh"] - models.GUESTS, outside["mesh"])
    assert all(np.array_equal(inside[name], outside[name]) for name in ("size", "material"))


def test_the_street_door_is_open_for_guests_and_shut_between_them(world, visited):
    for building in visited:
        plan, visits = world.interiors.plan(building), world.simulation.life.visits(building)
        x, z = plan.entrance.along
        outside, inside = (
            np.insert(plan.frame.to_world(np.add(plan.entrance.centre, (-z * depth, x * depth))), 1, CHEST)
            for depth in (-0.3, 0.7)
        )

        def is_shut(time, outside=outside, inside=inside):
            world.seek(time)
            hits = world.overlap(outside + 0.37 * (inside - outside), 0.15)
            return Label.DOOR in [hit.label for hit in hits]

        passes = np.array([(visit.enters, visit.enters + visit.stay) for visit in visits]).ravel()
        assert not any(is_shut(time + lag) for time in passes for lag in (-0.5, 0.5, 599.5))
        assert is_shut(max(range(40), key=lambda time: np.abs((time - passes + 20) % 40 - 20).min()))


def test_the_outside_of_the_street_door_swings_with_it(world, visited):
    for building in visited:
        table = ground_floor(world, building, Content.PEOPLE)
        skins = np.flatnonzero(table.tracks["building_index"] == 0)
        places = np.array([table.at(time).position for time in TIMES[::3]])
        assert np.ptp(places[:, skins], axis=0).any() and np.allclose(places[:, skins], places[:, skins - 1])


def test_guests_leave_sight_where_neither_the_doorstep_nor_the_pavement_can_see(world, visited):
    seen = []
    for building in visited:
        (sides, states), plan = followed(world, building, Content.PEOPLE), world.interiors.plan(building)
        time, guest = np.nonzero(abs(np.diff(sides, axis=0)) == 2)
        places = states[time + (sides[time, guest] == 0), guest, :3]
        assert (places[:, 1] > plan.level(1) - 0.1).all()
        along = complex(*plan.entrance.along)
        spots = complex(*plan.entrance.centre) + along * np.array([1j, 0.6j, -1j, -2 - 2j, 2 - 2j, -3j])
        eyes = np.insert(plan.frame.to_world(np.column_stack([spots.real, spots.imag])), 1, EYE, axis=1)
        ways = (places[:, None] + (0, CHEST, 0) - eyes).reshape(-1, 3)
        hits = world.raycast_many(np.tile(eyes, (len(places), 1)), ways)
        seen += (hits.distance > np.linalg.norm(ways, axis=1) - 0.3).tolist()
    assert len(seen) > 100 and np.mean(seen) < 0.03


def test_a_building_has_a_guest_for_each_visitor_and_none_without_pedestrians(world, visited):
    building = visited[0]
    counts = [
        (ground_floor(own, building, Content.PEOPLE).at(0).looks[:, 0] >= models.GUESTS).sum()
        for own in (lively(**{"traffic.radius": 1}), world)
    ]
    assert counts == [0, sum(len(visit.people) for visit in world.simulation.life.visits(building))]
