"""Follows cars, and measures what they did with shapely."""

import numpy as np
import shapely

from vkcity.model.plane import cross, dot, from_pairs, pairs
from vkcity.world.roads import sections

LENGTH, WIDTH = 5.12, 2.0  # Of the largest car.


def follow(cars, times):
    """By time and car: its middle as x + iz, its height, its heading and whether it is on the map.

    Those that are not stand in a row, far away.
    """
    positions, headings, _, shown = map(np.array, zip(*map(cars.places, times), strict=True))
    points = np.where(shown, from_pairs(positions[..., ::2]), 2e4 + 9 * np.arange(shown.shape[1]))
    return points, positions[..., 1], headings, shown


def on_carriageways(roads, points, headings):
    """For the cars that are clear of junctions: each one's index and edge, whether it goes the way of that
    edge, and how many metres it is to its own right of the middle."""
    points, headings = points.ravel(), headings.ravel()
    lines = shapely.linestrings(pairs(roads.mouths))
    strips = shapely.buffer(lines, roads.edges["width"] / 2, cap_style="flat")
    car, edge = shapely.STRtree(strips).query(shapely.points(pairs(points)), "within")
    along = dot(roads.headings[edge, None], points[car, None] - roads.mouths[edge])
    car, edge = (each[(along[:, 0] > LENGTH) & (along[:, 1] < -LENGTH)] for each in (car, edge))
    return (
        car,
        edge,
        dot(roads.headings[edge], headings[car]) > 0,
        cross(headings[car], points[car] - roads.ends[edge, 0]),
    )


def outlines(points, headings, length=LENGTH, width=WIDTH):
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    own = (corners.real * length + 1j * corners.imag * width) / 2
    return shapely.polygons(pairs(points[..., None] + headings[..., None] * own))


def near_pairs(points, others, reach):
    """The (time, one, other) of all that are within reach of each other, by sorting along a slanting line."""
    line = np.exp(0.4j)
    apart = np.arange(len(points))[:, None] * 1e5
    keys, wanted = ((dot(each, line) + apart).ravel() for each in (others, points))
    order = np.argsort(keys)
    first, last = np.searchsorted(keys[order], (wanted - reach, wanted + reach))
    one = np.repeat(np.arange(len(wanted)), last - first)
    other = order[np.arange(len(one)) - np.repeat(np.cumsum(last - first) - last, last - first)]
    near = np.abs(points.ravel()[one] - others.ravel()[other]) < reach
    return one[near] // points.shape[1], one[near] % points.shape[1], other[near] % others.shape[1]


def overlaps(points, headings):
    time, one, other = near_pairs(points, points, np.hypot(LENGTH, WIDTH))
    time, one, other = (column[one < other] for column in (time, one, other))
    shapes = [outlines(points[time, car], headings[time, car]) for car in (one, other)]
    return np.stack([time, one, other], axis=1)[shapely.intersects(*shapes)]


def roadway(roads):
    """Every edge at its full width, with the inner corners rounded as kerbs are."""
    strips = shapely.buffer(shapely.linestrings(pairs(roads.ends)), roads.edges["width"] / 2)
    return shapely.union_all(strips).buffer(sections.CORNER_ROUNDING).buffer(-sections.CORNER_ROUNDING)


def moved_in_each_minute(times, points):
    """For minutes that start at any time, the share of cars that end them over 5 m away."""
    minute = np.searchsorted(times, times[0] + 60)
    return (np.abs(points[minute:] - points[:-minute]) > 5).mean(axis=1)
