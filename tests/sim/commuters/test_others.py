"""The pedestrians and helicopters outside `traffic.radius`."""

import numpy as np
import shapely

from tests.sim.driving import LENGTH, near_pairs, outlines
from vkcity.model.plane import pairs
from vkcity.sim.waypoints import INDOORS
from vkcity.world.tiles.tile import Detail, Tile

TIMES = np.arange(0, 40, 0.6)  # All cycles look alike.


def test_no_car_touches_a_pedestrian_and_many_cross(watch):
    people, _, shown = watch.follow("person", 1, TIMES, within=300)
    cars, headings, _ = watch.follow("car", 500, TIMES, within=550)
    time, person, car = near_pairs(people, cars, LENGTH / 2 + 1)
    time, person, car = (each[shown[time, person]] for each in (time, person, car))
    bodies = outlines(cars[time, car], headings[time, car])
    assert shown.sum() > 2000 and len(time)
    assert not shapely.dwithin(bodies, shapely.points(pairs(people[time, person])), 0.3).any()
    keys = np.concatenate([each.tables.keys for each in watch.groups("person", 1)])
    assert (keys["position"][:, 1] == 0).sum() > 40


def test_people_walk_steadily_far_out_and_across_the_borders_of_tiles(watch_at):
    watch = watch_at("far")
    places = watch.follow("person", 1, 7 + np.arange(5) * 0.02)[0]
    speeds = np.abs(np.diff(places, axis=0)) / 0.02
    assert speeds.max() < 1.7 and (speeds > 1).mean() > 0.4 and np.median(np.ptp(speeds, axis=0)) < 0.02
    tiling, (x, _, z) = watch.commuters.tiling, watch.place
    tiles = Tile.over(tiling.master.lattice.patch_over(x - 1100, z - 1100, x + 1100, z + 1100), Detail.WHOLE)
    quads = [tiling.master.lattice.quads(*tile.patch.cells()) for tile in tiles]
    grounds = shapely.STRtree([shapely.union_all(shapely.polygons(pairs(each))) for each in quads])
    places = watch.follow("person", 1, np.arange(0, 480, 60))[0]
    owners = grounds.nearest(shapely.points(pairs(places.ravel()))).reshape(places.shape)
    assert (np.ptp(owners, axis=0) > 0).sum() > 20


def test_buildings_far_out_are_told_who_comes_in(watch_at):
    watch = watch_at("far")
    tile = watch.commuters.tiles_near("person", watch.place, 1)[0]
    group, tiling = watch.commuters.group(tile), watch.commuters.tiling
    buildings = tiling.chunk(tiling.city(tile.patch)).buildings
    visited = [(n, visit) for n in range(60) for visit in group.visitors.of(int(buildings.records["id"][n]))]
    footprints = buildings.outlines.to_shapely()
    assert len(visited) > 10
    for building, visit in visited[::5]:
        person = np.flatnonzero(group.instances["id"] == visit.people[0])[0]
        moment = visit.enters - visit.ahead[0] * 40
        (place, *_, before), (*_, after) = group.places(moment - 0.01), group.places(moment + 0.01)
        own = shapely.union_all(footprints[buildings.shapes["building"] == building])
        assert before[person] and not after[person]
        assert own.contains(point := shapely.Point(place[person, ::2]))
        assert own.boundary.distance(point) < INDOORS + 0.05


def test_helicopters_clear_every_roof_of_a_far_downtown(watch_at):
    watch = watch_at("far")
    groups, buildings = (
        watch.groups("helicopter", 100),
        watch.commuters.tiling.chunk(watch.city(1500)).buildings,
    )
    places = np.concatenate([each.places(time)[0] for each in groups for time in np.arange(0, 400, 1.0)])
    tree, shapes = shapely.STRtree(buildings.outlines.to_shapely()), buildings.shapes
    place, shape = tree.query(shapely.points(places[:, ::2]), "dwithin", 5)
    above = places[place, 1] - (shapes["top"] + shapes["roof_rise"])[shape]
    assert len(places) >= 800 and 0.9 < above.min() < 1.1 and np.ptp(places[:, 1]) > 30
    assert not watch._replace(place=(0, 0, 0)).groups("helicopter", 1)  # Those pads are the middle's.
