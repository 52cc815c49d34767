"""Streets that no generated city has: those of a map."""

from itertools import pairwise

import numpy as np
import pytest
import shapely

from tests.sim.driving import follow, moved_in_each_minute, on_carriageways, overlaps, roadway
from vkcity.model.plane import pairs
from vkcity.sim.cars.counts import most_cars
from vkcity.sim.cars.crossings import NO_CROSSINGS
from vkcity.sim.cars.network import make_network
from vkcity.sim.cars.planning import plan_fleet
from vkcity.sim.cars.reservations import Requests, Reservations
from vkcity.sim.cars.slots import SLOTS
from vkcity.world.roads import sections
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import EDGE, NODE, RoadNetwork, corner_setbacks, give_sections

BEND = [*(100 + 300j + 50 * np.exp(1j * np.linspace(0, np.pi, 25)))]
TWO_WAY = {
    sections.Road.AVENUE: [[-200, -90, 0, 150, 300]],
    sections.Road.BOULEVARD: [[0, -120j, -200 - 120j]],
    sections.Road.STREET: [
        [0, 120j, 140j, 50 + 300j],  # Two junctions too near to wait between.
        [-200, -200 + 120j, 120j],
        [140j, 150 + 140j],
        [150, 150 + 140j, *BEND],
        [0, 90 + 90j, 150 + 140j],  # Five arms.
        [-200, -200 - 120j],
        [500, 600, 600 + 100j, 500 + 100j, 500],  # An island.
    ],
}
ONE_WAY = [[300, 300 + 140j, 150 + 140j], [-90, -90 + 70j], [300, 300 - 100j]]  # The last two are traps.


def roads_of(two_way, one_way=(), side=DrivingSide.RIGHT):
    """Each one-way line is driven from its first point. An edge's id is 1 if it is one-way."""
    lines = [(kind, 0, line) for kind, each in two_way.items() for line in each]
    lines += [(sections.Road.STREET, 1, line) for line in one_way]
    rows = [(kind, way, *ends) for kind, way, line in lines for ends in pairwise(line)]
    places, ends = np.unique(np.round([row[2:] for row in rows], 6).astype(complex), return_inverse=True)
    nodes, edges = np.zeros(len(places), NODE), np.zeros(len(rows), EDGE)
    nodes["position"], edges["nodes"] = pairs(places), ends.reshape(-1, 2)
    edges["kind"], edges["id"] = np.transpose([row[:2] for row in rows])
    give_sections(edges)
    edges["lanes"][edges["id"] == 1] = (2, 0)
    roads = RoadNetwork(nodes, edges, side)
    arms = roads.arms
    setbacks = corner_setbacks(arms, edges["width"] / 2, sharpest=0.5)
    edges["setbacks"][arms.edge, arms.end] = np.where(np.bincount(arms.node)[arms.node] > 1, setbacks, 3)
    return roads


def network_of(roads):
    return make_network(roads, np.ones(len(roads.edges), bool), NO_CROSSINGS)


def drive(network, count, seconds, every):
    """Times, and for each the cars' middles, heights, headings and whether they are on the map."""
    times = np.arange(0, seconds, every)
    return times, *follow(plan_fleet(network, count, True, np.uint32(2)), times)


@pytest.fixture(scope="module", params=DrivingSide, ids=lambda side: side.name)
def driven(request):
    roads = roads_of(TWO_WAY, ONE_WAY, request.param)
    network = network_of(roads)
    times, points, _, headings, _ = drive(network, most_cars(network) // 3, 200, 0.6)
    return roads, times, points, headings


def test_cars_keep_apart_and_on_the_road(driven):
    roads, _, points, headings = driven
    assert overlaps(points, headings).tolist() == []
    assert shapely.contains_xy(roadway(roads), points.real, points.imag).all()


def test_cars_keep_moving_and_use_every_kind_of_road(driven):
    _, times, points, _ = driven
    assert moved_in_each_minute(times, points).min() > 0.85
    late = points[len(points) // 2 :]
    assert [place for place in (BEND[12], 130j, 550, 300 + 70j) if np.abs(late - place).min() > 4] == []


def test_cars_keep_to_their_side_and_one_way_streets_are_driven_one_way(driven):
    roads, _, points, headings = driven
    _, edge, is_forwards, rightwards = on_carriageways(roads, points, headings)
    is_one_way = roads.edges["id"][edge] == 1
    assert is_one_way.sum() > 100 and is_forwards[is_one_way].all()
    assert set(rightwards[is_one_way].round(1)) == {-1.6, 1.6}  # Its two lanes share the middle.
    assert 0.3 < is_forwards[~is_one_way].mean() < 0.7
    lanes = {-1.6, -4.8, -8.0} if roads.side == DrivingSide.LEFT else {1.6, 4.8, 8.0}
    assert set(rightwards[~is_one_way].round(1)) == lanes


def test_keeping_left_is_the_mirror_image_of_keeping_right():
    def turns(roads, flip):
        network = network_of(roads)
        pieces, turns = network.curves.pieces[network.turns["piece"]], network.turns
        rows = [*(pieces[end] * (1, flip) for end in ("start", "end")), pieces["handle"], turns["time"] / 1e4]
        return sorted((np.column_stack(rows).round(2) + 0.0).tolist())

    mirrored = {kind: [np.conj(line) for line in lines] for kind, lines in TWO_WAY.items()}
    left = roads_of(mirrored, [np.conj(line) for line in ONE_WAY], DrivingSide.LEFT)
    np.testing.assert_allclose(turns(left, -1), turns(roads_of(TWO_WAY, ONE_WAY), 1), atol=0.02)


def test_cars_climb_with_their_lanes():
    roads = roads_of(
        {sections.Road.STREET: [[0, 100, 200, 200 + 100j, 100 + 100j, 100j, 0], [100, 100 + 100j]]}
    )
    roads.nodes["height"] = 50 + 0.1 * roads.nodes["position"][:, 0]
    _, points, y, *_ = drive(network_of(roads), 12, 60, 0.1)
    x = points.real
    errors, is_mid_block = np.abs(y - 50 - 0.1 * x), np.abs(x % 100 - 50) < 35
    assert np.ptp(y) > 19 and errors[is_mid_block].max() < 1e-3
    assert errors.max() < 0.3  # Roads are level across, so those along the slope are up to 0.16 m off it.
    assert np.abs(np.diff(y, axis=0)).max() < 0.13


def test_no_car_enters_a_one_way_dead_end(driven):
    assert min(np.abs(driven[2] - place).min() for place in (-90 + 40j, 300 - 50j)) > 20


def test_a_lone_road_is_driven_to_and_fro():
    network = network_of(roads_of({sections.Road.BYWAY: [[0, 120]]}))
    _, points, _, headings, _ = drive(network, 6, 120, 0.4)
    assert overlaps(points, headings).tolist() == []
    assert (np.ptp(points.real, axis=0) > 100).all()


def test_every_island_of_roads_has_cars():
    town = [[x + 100j * row for x in range(0, 600, 100)] for row in range(6)]
    islands = [[1000 + 200j * number, 1050 + 200j * number] for number in range(4)]
    roads = roads_of({sections.Road.STREET: [*town, *np.transpose(town), *islands]})
    _, points, *_ = drive(network_of(roads), 200, 80, 2)
    assert [line for line in islands if np.abs(points - np.mean(line)).min() > 15] == []


@pytest.mark.parametrize("setback, hairpins", [(13, 1), (26, 2)])
def test_a_hairpin_is_taken_only_if_there_is_room_to_turn(setback, hairpins):
    """Two streets fork so sharply that, near the fork, their inner lanes lie on top of each other."""
    roads = roads_of({sections.Road.STREET: [[-100, 0], [150 + 21j, 0, 150 - 21j]]})
    roads.edges["setbacks"][roads.ends == 0] = setback
    network = network_of(roads)
    at_fork = np.abs(network.runs["end"][network.turns["source"]]) < 40
    assert np.count_nonzero(at_fork & (network.turns["bend"] > 2)) == hairpins


def test_cancelling_a_passage_frees_all_that_it_booked():
    network = network_of(roads_of(TWO_WAY, ONE_WAY))
    holds = network.runs["holds"]
    turns = network.turns[holds[network.turns["source"]] & holds[network.turns["target"]]]
    requests = [Requests(turn, np.array([0]), np.array([1])) for turn in turns.reshape(-1, 1)[:60]]
    reservations = Reservations(network, None)
    waits = [reservations.book(each) for each in requests]
    assert len(np.unique(waits)) > 5
    for each, wait in zip(requests, waits, strict=True):
        if wait < SLOTS:
            reservations.cancel(each, wait)
    np.testing.assert_array_equal([reservations.book(each) for each in requests], waits)


def test_streets_with_no_way_round_have_no_traffic():
    assert network_of(roads_of({}, [[0, 100, 200]])) is None
    roads = roads_of(TWO_WAY)
    assert make_network(roads, np.zeros(len(roads.edges), bool), NO_CROSSINGS) is None
    assert network_of(roads_of({sections.Road.BYWAY: [[0, 8]]})) is None


def test_as_many_cars_as_the_limit_says_all_fit_and_keep_apart():
    network = network_of(roads_of(TWO_WAY, ONE_WAY))
    _, points, _, headings, _ = drive(network, most_cars(network), 40, 0.4)
    assert points.shape[1] == most_cars(network) > 100 and overlaps(points, headings).tolist() == []


def test_cars_wait_to_enter_a_roundabout_and_never_on_it():
    ring = 22 * np.exp(-2j * np.pi * np.arange(17) / 16)
    roads = roads_of({sections.Road.STREET: [[at, 6 * at] for at in ring[:16:4]]}, [ring])
    on_ring = roads.edges["roundabout"] = roads.edges["id"] == 1
    roads.edges["lanes"][on_ring], roads.edges["setbacks"][on_ring] = (1, 0), 3
    _, points, _, headings, _ = drive(network_of(roads), 16, 80, 0.25)
    speeds, radii = np.abs(np.diff(points, axis=0)) / 0.25, np.abs(points[1:])
    assert overlaps(points, headings).tolist() == []
    assert speeds[radii < 23].min() > 2 > speeds[(radii > 23) & (radii < 45)].min()


def test_one_way_roads_across_the_map_carry_cars_that_take_time_to_come_back():
    roads = roads_of({}, [[0, 300, 600], [600 + 50j, 300 + 50j, 50j]])
    roads.nodes["border"] = roads.nodes["position"][:, 0] != 300
    times, points, _, headings, shown = drive(network_of(roads), 20, 200, 0.5)
    assert shown[0].sum() == 20 < shown.shape[1] and shown.sum(axis=1).min() > 10
    assert overlaps(points, headings).tolist() == [] and 0.2 < (headings.real[shown] > 0).mean() < 0.8
    for car, is_shown in zip(points.T, shown.T, strict=True):
        assert (np.abs(np.diff(car[is_shown])) / np.diff(times[is_shown]) < 26).all()
