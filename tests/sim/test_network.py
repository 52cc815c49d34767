"""Streets that no generated city has: those of a map."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pytest
import shapely

from tests.sim.driving import drive, moved_in_each_minute, overlaps, roadway
from vkcity.model.plane import pairs
from vkcity.sim.fleet import most_cars
from vkcity.sim.network import NO_CROSSINGS, make_network
from vkcity.world.roads import sections
from vkcity.world.roads.network import EDGE, NODE, RoadNetwork, corner_setbacks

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


class PartlyOneWay(RoadNetwork):
    @cached_property
    def lanes(self):
        lanes = RoadNetwork(self.nodes, self.edges).lanes
        edges = self.edges[lanes["edge"]]
        return lanes[(edges["id"] == 0) | (lanes["nodes"][:, 0] == edges["nodes"][:, 0])]


def streets_of(two_way, one_way=()):
    lines = [(kind, 0, line) for kind, each in two_way.items() for line in each]
    lines += [(sections.Road.STREET, 1, line) for line in one_way]
    rows = [(kind, way, *ends) for kind, way, line in lines for ends in pairwise(line)]
    places, ends = np.unique(np.round([row[2:] for row in rows], 6).astype(complex), return_inverse=True)
    nodes, edges = np.zeros(len(places), NODE), np.zeros(len(rows), EDGE)
    nodes["position"], edges["nodes"] = pairs(places), ends.reshape(-1, 2)
    edges["kind"], edges["id"] = np.transpose([row[:2] for row in rows])
    edges["width"], edges["lanes"] = sections.WIDTH[edges["kind"]], sections.LANES[edges["kind"]]
    streets = PartlyOneWay(nodes, edges)
    arms = streets.arms
    setbacks = corner_setbacks(arms, edges["width"] / 2, sharpest=0.5)
    edges["setbacks"][arms.edge, arms.end] = np.where(np.bincount(arms.node)[arms.node] > 1, setbacks, 3)
    return streets


def network_of(streets):
    return make_network(streets, np.ones(len(streets.edges), bool), NO_CROSSINGS)


@pytest.fixture(scope="module")
def driven():
    streets = streets_of(TWO_WAY, ONE_WAY)
    network = network_of(streets)
    return streets, *drive(network, most_cars(network) // 3, 300, 6)


def test_cars_keep_apart_and_on_the_road(driven):
    streets, _, points, headings = driven
    assert overlaps(points, headings).tolist() == []
    assert shapely.contains_xy(roadway(streets), points.real, points.imag).all()


def test_cars_keep_moving_and_use_every_kind_of_road(driven):
    _, times, points, _ = driven
    assert moved_in_each_minute(times, points).min() > 0.85
    late = points[len(points) // 2 :]
    assert [place for place in (BEND[12], 130j, 550, 300 + 70j) if np.abs(late - place).min() > 4] == []


def test_no_car_enters_a_one_way_dead_end(driven):
    assert min(np.abs(driven[2] - place).min() for place in (-90 + 40j, 300 - 50j)) > 20


def test_a_lone_road_is_driven_to_and_fro():
    network = network_of(streets_of({sections.Road.BYWAY: [[0, 120]]}))
    _, points, headings = drive(network, 6, 60, 4)
    assert overlaps(points, headings).tolist() == []
    assert (np.ptp(points.real, axis=0) > 100).all()


def test_streets_with_no_way_round_have_no_traffic():
    assert network_of(streets_of({}, [[0, 100, 200]])) is None
    assert network_of(streets_of({sections.Road.BYWAY: [[0, 8]]})) is None
