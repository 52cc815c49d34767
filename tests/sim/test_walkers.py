import numpy as np
import pytest
import shapely

from tests.sim.driving import near_pairs, roadway
from vkcity import load_scene
from vkcity.errors import InputError
from vkcity.model.plane import from_pairs
from vkcity.sim.outdoors import plan_outdoors
from vkcity.sim.waypoints import INDOORS
from vkcity.world.world import World

DOOR_HALF_WIDTH = 0.5


def legs_of(timetable):
    """The index of each key that has another after it on its journey."""
    followers = timetable.followers
    return np.setdiff1d(np.arange(len(timetable.keys)), followers["first_key"] + followers["keys"] - 1)


def test_people_cross_walls_only_at_street_doors(town, walkers):
    buildings, places, legs = town.source.buildings, walkers.keys["position"][:, ::2], legs_of(walkers)
    outlines, records = buildings.outlines, buildings.records
    walls = np.flatnonzero(buildings.shapes["first_floor"][outlines.owner] == 0)
    walls = walls[buildings.shapes["floors"][outlines.owner[walls]] > 0]
    lines = shapely.linestrings(np.stack([outlines.points, outlines.points + outlines.edges], axis=1)[walls])
    paths = shapely.linestrings(np.stack([places[legs], places[legs + 1]], axis=1))
    path, hit = shapely.STRtree(lines).query(paths, "intersects")
    wall = walls[hit]
    record = records[buildings.shapes["building"][outlines.owner[wall]]]
    assert len(wall) > 200 and (record["entrance_edge"] == wall).all()
    along = shapely.line_locate_point(lines[hit], shapely.intersection(paths[path], lines[hit]))
    door = (record["entrance_bay"] + 0.5) * outlines.lengths[wall] / buildings.bays[wall]
    assert np.abs(along - door).max() < DOOR_HALF_WIDTH / 2


def test_people_leave_sight_only_indoors(town, walkers):
    keys = walkers.keys
    hidden = shapely.points(keys["position"][keys["pose"][:, 3] == 0][:, ::2])
    inside = shapely.union_all(town.source.buildings.outlines.to_shapely()).buffer(-INDOORS / 2)
    assert len(hidden) > 100 and shapely.contains(inside, hidden).all()


def test_people_are_in_the_road_only_at_its_ends_and_never_stand_in_it(town, walkers):
    road = roadway(town.source.roads).buffer(-0.3)
    now, later = (np.concatenate([walkers.places(time + lag)[0] for time in range(40)]) for lag in (0, 0.1))
    crossing = shapely.contains_xy(road, now[:, 0], now[:, 2])
    assert crossing.sum() > 500 and (now[crossing, 1] < 0.01).all()
    assert np.linalg.norm(later - now, axis=1)[crossing].min() > 0.1
    mouths = town.source.roads.mouths.ravel()
    assert np.abs(from_pairs(now[crossing, ::2])[:, None] - mouths).min(axis=1).max() < 13


def test_people_walk_at_a_human_pace_without_a_jump_and_some_wait(walkers):
    times = np.arange(-9, 640, 1.9)
    places = np.array([walkers.places(time)[0][::7] for time in times])
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=2) / 1.9
    assert speeds.max() < 1.7
    assert 0.5 < (speeds[0] > 1).mean() < 0.9 and (speeds > 1).any(axis=0).all()


def test_people_seldom_touch_and_never_while_they_wait(walkers):
    times = np.arange(0, 40, 0.3)
    poses = np.array([walkers.keys["pose"][walkers.legs(time)[0]] for time in times])
    places = np.array([from_pairs(walkers.places(time)[0][:, ::2]) for time in times])
    shown, waits = poses[..., 3] > 0, poses[..., 0] == 0
    time, one, other = near_pairs(places, places, 0.4)
    touch = (one != other) & shown[time, one] & shown[time, other]
    assert shown.sum() > 80_000 and touch.sum() < 0.004 * shown.sum()
    assert (shown & waits).sum() > 5000 and not (touch & waits[time, one] & waits[time, other]).any()


def test_helicopters_clear_every_roof_and_each_other():
    world = World(load_scene("city", {"city.buildings": 2500}))
    flights, shapes = world.simulation.groups["helicopter"].tables, world.source.buildings.shapes
    places = np.array([flights.places(time)[0] for time in np.arange(0, 640, 0.5)])
    flat = places.reshape(-1, 3)
    tree = shapely.STRtree(world.source.buildings.outlines.to_shapely())
    place, shape = tree.query(shapely.points(flat[:, ::2]), "dwithin", 5)
    above = flat[place, 1] - (shapes["top"] + shapes["roof_rise"])[shape]
    assert len(flights.followers) > 2 and 0.9 < above.min() < 1.1  # A pad is a metre thick.
    gaps = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1) + 99 * np.eye(places.shape[1])
    assert gaps.min() > 9
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 25


def test_the_default_city_is_busy():
    counts = World(load_scene("city")).simulation.counts()
    assert counts["cars"] >= 10_000 and counts["people"] >= 20_000 and counts["helicopters"] == 8


def replanned(town, **keys):
    settings = load_scene("city", {f"traffic.{key}": value for key, value in keys.items()}).traffic
    return plan_outdoors(town.source, settings)


@pytest.mark.parametrize("count", [0, 1, 37])
def test_a_scene_sets_the_counts(town, count):
    groups = replanned(town, cars=count, people=count, helicopters=0)
    counts = {kind: len(group.instances) for kind, group in groups.items()}
    assert counts == ({"car": count, "person": count} if count else {})


def test_a_scene_sets_the_area(town, cars):
    small = replanned(town, radius=300)
    assert 0 < len(small["car"].instances) < len(cars.instances)
    assert np.abs(from_pairs(small["car"].tables.pieces["end"])).max() < 310
    assert np.abs(from_pairs(small["person"].tables.keys["position"][:, ::2])).max() < 340
    assert replanned(town, radius=1, helicopters=0) == {}


def test_more_cars_than_fit_are_refused(town):
    with pytest.raises(InputError, match=r"traffic\.cars is 50,000, but these streets keep at most"):
        replanned(town, cars=50_000)
