"""The same checks of the traffic in a generated town, and in two real ones."""

from typing import NamedTuple

import numpy as np
import pytest
import shapely

from tests.maps import real_place
from tests.sim.driving import LENGTH, WIDTH, follow, near_pairs, on_carriageways, outlines, overlaps, roadway
from vkcity import Label, World, load_scene
from vkcity.model.instances import Layer
from vkcity.model.plane import cross, dot, from_pairs, pairs
from vkcity.model.rotations import headings_of
from vkcity.sim.cars.collisions import touching
from vkcity.world.props import lamps
from vkcity.world.roads import sections
from vkcity.world.roads.signal_cycle import RED_AT, SIGNAL_PERIOD, SIGNAL_TICK

EVERY = 0.6  # Seconds between samples.
ONE_LEVEL = 2.2


class Watched(NamedTuple):
    world: World
    times: np.ndarray
    points: np.ndarray  # By time and car. Those off the map are set apart, far away.
    heights: np.ndarray
    headings: np.ndarray
    shown: np.ndarray

    @property
    def speeds(self):
        """From each sample to the next. NaN for a car that is off the map at either."""
        return np.where(
            self.shown[1:] & self.shown[:-1], np.abs(np.diff(self.points, axis=0)) / EVERY, np.nan
        )


def watch(world, seconds):
    times = np.arange(-seconds / 2, seconds / 2, EVERY)
    return Watched(world, times, *follow(world.simulation.groups["car"], times))


@pytest.fixture(scope="module")
def generated(town):
    return watch(town, 600)


@pytest.fixture(scope="module")
def monaco():
    keys = {"city.elevation": str(real_place("N43E007.hgt.zip")), "interiors.radius": 0}
    return watch(World(load_scene(real_place("monaco.osm.pbf"), keys)), 130)


@pytest.fixture(scope="module")
def baltimore():
    return watch(World(load_scene(real_place("baltimore.osm.pbf"), {"interiors.radius": 0})), 66)


@pytest.fixture(params=["generated", "monaco", "baltimore"])
def watched(request):
    return request.getfixturevalue(request.param)


def test_no_two_cars_overlap(watched):
    time, one, other = overlaps(watched.points, watched.headings).T
    assert watched.shown.sum(axis=1).min() > 300
    assert not (np.abs(watched.heights[time, one] - watched.heights[time, other]) < ONE_LEVEL).any()


def test_the_search_for_overlaps_finds_one(generated):
    points = generated.points[:3].copy()
    points[1, 7] = points[1, 200] + 1
    assert [1, 7, 200] in overlaps(points, generated.headings[:3]).tolist()


def test_the_planners_own_search_finds_cars_that_are_made_to_touch(cars):
    fleet, everywhere = cars.tables, np.ones(len(cars.tables.pieces), bool)
    assert not len(touching(fleet, everywhere))
    folded = fleet.pieces.copy()
    for end in ("start", "end"):
        folded[end] = np.abs(folded[end])
    assert len(touching(fleet._replace(pieces=folded), everywhere)) > 10


def test_no_car_leaves_the_road(generated):
    road, points = roadway(generated.world.source.roads), generated.points
    shapely.prepare(road)
    assert shapely.contains_xy(road, points.real, points.imag).all()
    assert shapely.contains(road, outlines(points[::20], generated.headings[::20])).all()


@pytest.mark.parametrize("name", ["monaco", "baltimore"])
def test_nor_the_asphalt_of_a_map(request, name):
    world, _, points, _, _, shown = request.getfixturevalue(name)
    highways, middles = world.source._town.highways, shapely.points(pairs(points[::20][shown[::20]]))
    paved = shapely.STRtree(highways.carriageways.outlines(highways.stretches)[0])
    assert len(set(paved.query(middles, "dwithin", 0.7)[0])) == len(middles)


def test_no_car_goes_the_wrong_way_or_too_fast(watched):
    roads, shown = watched.world.source.roads, watched.shown[:-1:10]
    points, headings, heights = (
        each[:-1:10][shown] for each in (watched.points, watched.headings, watched.heights)
    )
    car, edge, is_forwards, rightwards = on_carriageways(roads, points, headings)
    own = np.abs(roads.height_at(2 * edge, points[car]) - heights[car]) < 0.1
    own &= np.bincount(car, own)[car] == 1  # Two roads overlap where one forks.
    lanes = roads.edges["lanes"][edge]
    assert own.sum() > 1000 and (lanes[np.arange(len(edge)), 1 - is_forwards] > 0)[own].all()
    assert (rightwards > 0)[own & (lanes[:, 0] == lanes[:, 1])].all()
    # A car slows over a few seconds, about the start of a lower limit.
    is_speeding = watched.speeds[::10][shown][car] > roads.edges["speed"][edge] + 0.1
    assert is_speeding[own].mean() < 0.003


@pytest.mark.parametrize("time", [0, 1800, 3600, -40, -1800, 86_400, 1e9])
def test_no_car_jumps_and_the_streets_stay_as_full(watched, time):
    before, after = (watched.world.agent_states("car", time + lead) for lead in (-0.05, 0.05))
    _, one, other = np.intersect1d(before["instance"], after["instance"], return_indices=True)
    expected = before["position"][one] + (before["velocity"][one] + after["velocity"][other]) * 0.05
    assert np.abs(after["position"][other] - expected).max() < 0.5
    assert np.linalg.norm(after["velocity"], axis=1).max() < 37
    assert len(one) > 0.99 * len(after) and len(after) == pytest.approx(watched.shown[0].sum(), rel=0.06)
    assert np.linalg.norm(after["velocity"], axis=1).mean() > 0.8 * np.nanmean(watched.speeds)


def test_cars_come_and_go_only_at_the_border(watched):
    nodes, (_, _, points, _, _, shown) = watched.world.source.roads.nodes, watched
    changes = np.concatenate([points[:-1][shown[:-1] & ~shown[1:]], points[1:][shown[1:] & ~shown[:-1]]])
    gaps = np.abs(changes[:, None] - from_pairs(nodes["position"][nodes["border"]]))
    assert len(changes) > 10 * nodes["border"].any() - 1 and (gaps.min(axis=1, initial=99) < 30).all()
    assert np.nanmax(watched.speeds) < 1.05 * watched.world.source.roads.edges["speed"].max()


def test_no_car_passes_a_lens_that_shows_red(watched):
    (world, times, points, heights, *_), passed = watched, 0
    batches = lamps.traffic_lights(world.source.roads, np.ones(len(world.source.roads.nodes), bool), True)
    lenses = next(batch.instances for batch in batches if batch.layers == Layer.GLOW)
    for lens in lenses[: len(lenses) // 3]:
        place, forward = from_pairs(lens["position"][::2]), -1j * headings_of(lens)
        near = np.flatnonzero((np.abs(points[::8] - place) < 50).any(axis=0))
        offset = points[:, near] - place
        beyond = dot(offset, forward) + sections.STOP_LINE - lamps.SIGNAL_ALONG - lamps.LENS_PROUD
        time, car = np.nonzero((beyond[:-1] < 0) & (beyond[1:] >= 0))
        is_under = np.abs(cross(forward, offset[time, car]) + 1) < 1.5 * sections.LANE_WIDTH
        is_under &= np.abs(lens["position"][1] - 5 - heights[time, near[car]]) < 3
        time = time[is_under & (dot(watched.headings[time, near[car]], forward) > 0.99)]
        into_cycle = (times[[time, time + 1]] + lens["pose"][0] * SIGNAL_TICK) % SIGNAL_PERIOD
        assert not (into_cycle >= RED_AT).all(axis=0).any()
        passed += len(time)
    assert passed > len(lenses) / 3


def test_traffic_keeps_moving(watched):
    minute = round(60 / EVERY)
    moved = np.abs(watched.points[minute:] - watched.points[:-minute]) > 5
    assert np.nanmean(watched.speeds, axis=1).min() > 4
    assert moved.mean(axis=1, where=watched.shown[minute:]).min() > 0.95


def test_cars_pass_along_nearly_every_street(watched):
    roads, shown = watched.world.source.roads, watched.shown[:110]
    middles = roads.mouths.mean(axis=1)
    cars = shapely.STRtree(shapely.points(pairs(watched.points[:110][shown])))
    is_passed = np.zeros(len(middles), bool)
    is_passed[cars.query(shapely.points(pairs(middles)), "dwithin", 8)[0]] = True
    assert np.average(is_passed, weights=np.abs(np.diff(roads.mouths))[:, 0]) > 0.9


def test_a_town_of_roundabouts_and_short_streets_is_busy(monaco):
    assert monaco.shown[0].sum() > 550


def test_queues_build_and_clear(generated):
    standing = generated.speeds < 0.02
    assert 0.05 < standing.mean() < 0.4
    assert not standing[-200:].all(axis=0).any()


def test_cars_turn_both_ways_and_seldom_come_round_again(generated):
    turns = np.angle(generated.headings[10::10] / generated.headings[:-10:10])
    assert min((turns > 1).mean(), (turns < -1).mean()) > 0.03
    laps = generated.world.simulation.groups["car"].tables.cars["cycles"] * SIGNAL_PERIOD
    assert np.percentile(laps, 10) > 600


def test_cars_give_way_to_people(watched):
    times, points, heights, headings = (values[:100] for values in watched[1:5])
    people = np.array([watched.world.simulation.groups["person"].places(time).positions for time in times])
    places = from_pairs(people[..., ::2])
    time, car, person = near_pairs(points, places, LENGTH)
    seen = (places[time, person] - points[time, car]) / headings[time, car]
    touch = (np.abs(seen.real) < LENGTH / 2) & (np.abs(seen.imag) < WIDTH / 2)
    assert (
        len(time) > 100
        and not (touch & (np.abs(people[time, person, 1] - heights[time, car]) < ONE_LEVEL)).any()
    )


def test_motorways_are_driven_at_speed_and_never_walked(baltimore):
    world, roads = baltimore.world, baltimore.world.source.roads
    is_motorway, shown = roads.edges["kind"] == sections.Road.MOTORWAY, baltimore.shown[:-1:10]
    points, headings, heights = (
        each[:-1:10][shown] for each in (baltimore.points, baltimore.headings, baltimore.heights)
    )
    car, edge, *_ = on_carriageways(roads, points, headings)
    own = is_motorway[edge] & (roads.edges["speed"][edge] > 22) & (roads.edges["lanes"][edge, 0] > 1)
    own &= np.abs(roads.height_at(2 * edge, points[car]) - heights[car]) < 0.1
    assert own.sum() > 500 and np.nanpercentile(baltimore.speeds[::10][shown][car[own]], 1) > 12

    steps = world.simulation.groups["person"].tables.keys["position"]
    lines = shapely.linestrings(pairs(roads.ends[is_motorway]))
    step, edge = shapely.STRtree(lines).query(shapely.points(steps[:, ::2]), "dwithin", 3)
    under = roads.height_at(2 * np.flatnonzero(is_motorway)[edge], from_pairs(steps[step, ::2].astype(float)))
    assert not (np.abs(under - steps[step, 1]) < ONE_LEVEL).any()


@pytest.fixture(scope="module")
def hills():
    return World(load_scene("hills", {"city.buildings": 200, "interiors.radius": 0}))


def test_both_ends_of_a_car_are_on_the_road_and_rays_meet_it_pitched(hills):
    hills.seek(17.0)
    cars = hills.agent_states("car")
    yaw, pitch = np.radians(cars["yaw"]), np.radians(cars["pitch"])
    forward = np.column_stack([np.cos(yaw) * np.cos(pitch), np.sin(pitch), -np.sin(yaw) * np.cos(pitch)])
    axles = np.concatenate([cars["position"] + way * forward for way in (-1.3, 1.3)])
    road = hills.source.searcher.raycast_many(axles + np.array([0, 1, 0]), (0, -1, 0), 3, False)
    assert cars["pitch"].max() > 3 and cars["pitch"].min() < -3
    assert np.percentile(np.abs(road.point - axles)[:, 1], 97) < 0.02

    # A ray that runs along the road passes under a car only if that is parallel to it.
    steep = np.abs(cars["pitch"]) > 3
    for height, is_met in ((0.1, False), (0.6, True)):
        starts = cars["position"][steep] - 3 * forward[steep] + (0, height, 0)
        hits = hills.raycast_many(starts, forward[steep], 6)
        assert ((hits.instance == cars["instance"][steep]) == is_met).all()


def test_a_cars_pitch_changes_smoothly(hills):
    pitches = [hills.agent_states("car", time)["pitch"] for time in np.arange(0, 8, 0.04)]
    assert np.ptp(pitches, axis=0).max() > 4 and np.abs(np.diff(pitches, axis=0)).max() < 2.5


def test_people_walk_on_sloping_pavements(hills):
    people = np.concatenate([hills.agent_states("person", time) for time in (0, 20)])
    feet = people["position"][~people["visiting"]]
    hits = hills.source.searcher.raycast_many(feet + np.array([0, 1, 0]), (0, -1, 0), 3, False)
    assert np.ptp(feet[:, 1]) > 5 and (hits.label == Label.PAVEMENT).mean() > 0.7
    assert np.percentile(np.abs(hits.point - feet)[:, 1], 99) < 0.25
