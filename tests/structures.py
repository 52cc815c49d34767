"""Measures of a real map's roads and structures, for the tests that have such a map open."""

import numpy as np
import shapely

from vkcity import Label
from vkcity.model.plane import lerp, lift
from vkcity.world.maps.roads.stretches import as_lines, lengths_of, levels_of


def separations(town):
    """The metres from each road down to any that it crosses."""
    stretches = town.highways.stretches
    lines, levels = as_lines(stretches["ends"]), levels_of(stretches)
    upper, lower = shapely.STRtree(lines).query(lines, "crosses")
    upper, lower = upper[levels[upper] > levels[lower]], lower[levels[upper] > levels[lower]]
    points = shapely.intersection(lines[upper], lines[lower])

    def height(which):
        share = shapely.line_locate_point(lines[which], points, normalized=True)
        return lerp(*stretches["heights"][which].T, share)

    assert len(points) > 40
    return height(upper) - height(lower)


def check_profiles(town, steepest, steepest_main):
    """Grades are limited, roads keep to the ground, bridges are over it and tunnels under it."""
    stretches = town.highways.stretches
    grades = np.abs(np.diff(stretches["heights"]))[:, 0] / lengths_of(stretches)
    assert grades.max() < steepest, grades.max()
    assert np.percentile(grades[stretches["main"]], 99) < steepest_main
    above = stretches["heights"] - town.ground.rough.under(stretches["ends"])
    assert np.percentile(np.abs(above[~stretches["bridge"] & ~stretches["tunnel"]]), 75) < 2.5
    assert np.median(above[stretches["bridge"]]) > 3
    assert np.percentile(above[stretches["tunnel"]], 90) < -5


def carried_lanes(town):
    """The starts and the ends of the lanes on structures, 1 m over the road."""
    roads, stretches = town.roads, town.highways.stretches
    carried = town.highways.profiles.carried[: len(stretches)][stretches["driven"]]
    is_long = np.abs(roads.lanes.end - roads.lanes.start) > 2
    lanes = roads.lanes.take(np.flatnonzero(carried[roads.lanes.edge] & is_long))
    assert len(lanes.start) > 300
    return lift(lanes.start, lanes.heights[:, 0] + 1), lift(lanes.end, lanes.heights[:, 1] + 1)


def sound_shares(town, searcher):
    """The share of those lanes that have their road under them, and the share that nothing stands in."""
    starts, ends = carried_lanes(town)
    floors = searcher.raycast_many((starts + ends) / 2, (0, -1, 0), 9, False)
    ahead = searcher.raycast_many(starts, ends - starts, 200, False)
    return (
        np.mean((floors.label == Label.ROAD) & (np.abs(floors.distance - 1) < 0.1)),
        np.mean(ahead.distance > np.linalg.norm(ends - starts, axis=1)),
    )
