"""Chooses the tour's landing site: a mountain range near a coast, and a viewpoint in it."""

import math
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, normalised
from vkcity.world.planets.relief import Relief, heights

NORTH = np.array([0.0, 1.0, 0.0])
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
LATITUDES = (-0.55, -0.25)  # As sines. Mild, and with the sun to the north.
SEARCHED_POINTS, COAST_OCTAVES = 600, 5
COAST_WEIGHT = 2.0  # How much nearness to the coast counts in a range's score.
# Lengths are in widths of a mountain range, and heights in units of `Relief.height`.
MAP_SIDE, MAP_WIDTH, MAP_DETAIL = 49, 3.0, 5
BEARINGS = np.radians([-30.0, -15.0, 0.0, 15.0])  # Northwards, so that the sun crosses the view.
VIEW_SPREAD = np.radians([-28.0, -14.0, 0.0, 14.0, 28.0])
NEAR_STEPS, FAR_STEPS = np.arange(1, 4), np.arange(5, 14, 2)  # In the map's cells.
SLOPE_SIDE, SLOPE_POINTS = 0.012, 15
LOOKOUT_HEIGHT, FORWARD_BIAS = 0.25, 0.4
EYE_HEIGHT = 1.8  # Metres.


class Lookout(NamedTuple):
    up: Floats
    ahead: Floats  # The horizontal unit direction of the view.


def compass(up: Floats) -> tuple[Floats, Floats]:
    """The unit vectors east and north at a point of the unit sphere."""
    east = normalised(np.cross(NORTH, up))
    return east, np.cross(up, east)


def find_range(relief: Relief) -> Floats:
    """The unit direction to where the mountains are highest and the coast is near."""
    number = np.arange(SEARCHED_POINTS)
    y = np.linspace(*LATITUDES, SEARCHED_POINTS)
    ring = np.sqrt(1 - y * y)
    points = np.stack([ring * np.sin(number * GOLDEN_ANGLE), y, ring * np.cos(number * GOLDEN_ANGLE)], axis=1)
    smooth = relief._replace(craters=0)
    land = heights(smooth._replace(mountains=0), points, COAST_OCTAVES)
    mountains = heights(smooth, points, COAST_OCTAVES) - land
    return points[np.argmax(mountains - COAST_WEIGHT * np.abs(land))]


def survey(relief: Relief, centre: Floats, width: float, side: int, octaves: int) -> tuple[Floats, Floats]:
    """A `side` x `side` grid of unit directions, indexed [north, east], and their heights."""
    east, north = compass(centre)
    steps = np.linspace(-0.5, 0.5, side)[:, None] * width * 2.0**-relief.ranges
    points = normalised(centre + steps * east + (steps * north)[:, None])
    return points, heights(relief, points, octaves) / relief.height


def find_lookout(relief: Relief, site: Floats, octaves: int) -> Lookout:
    """A mountain side from which the ground falls away, with peaks beyond."""
    points, ground = survey(relief, site, MAP_WIDTH, MAP_SIDE, round(relief.ranges) + MAP_DETAIL)
    margin = FAR_STEPS[-1]
    rows, columns = np.mgrid[margin : MAP_SIDE - margin, margin : MAP_SIDE - margin].reshape(2, -1, 1, 1, 1)
    angles = (BEARINGS[:, None] + VIEW_SPREAD)[..., None]

    def seen(steps: np.ndarray) -> Floats:
        north, east = (np.rint(steps * part(angles)).astype(int) for part in (np.cos, np.sin))
        return ground[rows + north, columns + east]

    here, near, far = ground[rows, columns][..., 0, 0], seen(NEAR_STEPS), seen(FAR_STEPS)
    drop = here - near.mean((2, 3))
    scores = drop + far.max(3).mean(2) - far.min((2, 3)) - np.abs(here - LOOKOUT_HEIGHT) + np.minimum(here, 0)
    spot, bearing = np.unravel_index(scores.argmax(), scores.shape)
    up = points[rows.flat[spot], columns.flat[spot]]
    east, north = compass(up)
    ahead = north * math.cos(BEARINGS[bearing]) + east * math.sin(BEARINGS[bearing])
    return Lookout(up := clear_spot(relief, up, ahead, octaves), normalised(ahead - up * (ahead @ up)))


def clear_spot(relief: Relief, up: Floats, ahead: Floats, octaves: int) -> Floats:
    """The direction to a high point nearby, found in ever finer grids, so that nothing blocks the view."""
    width = SLOPE_SIDE * SLOPE_POINTS
    while width * 2.0**-relief.ranges > 2.0 ** (2 - octaves):
        detail = min(round(relief.ranges - math.log2(width)) + MAP_DETAIL, octaves)
        points, ground = survey(relief, up, width, SLOPE_POINTS, detail)
        forward = (points - up) @ ahead * 2.0**relief.ranges  # The bias finds an edge, not a summit.
        up = points.reshape(-1, 3)[np.argmax(ground + FORWARD_BIAS * forward)]
        width *= 3 / SLOPE_POINTS
    return up
