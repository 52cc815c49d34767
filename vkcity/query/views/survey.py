"""Finds views of a world that has no street plan, a map or bare boxes, from its buildings alone."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.polygons import quarter_turn
from vkcity.util.hashing import derive
from vkcity.world.buildings.solids import Solids
from vkcity.world.ground.ground import FLAT, Ground
from vkcity.world.ground.sights import from_air, from_street

# Lengths are in metres for buildings of the usual size, and shrink with `Survey.scale` for small boxes.
EYE_HEIGHT = 1.8
STOREY = 3.0
DISTRICT = 250.0  # The side of the squares among which the busiest is the town's heart.
SEARCHED = 100  # Streets are looked for beside this many buildings nearest the heart,
OBSTACLES = 700  # and among this many.
SHORTLIST = 40
ELBOW_ROOM = 3.0
GOOD_WIDTH, MAX_WIDTH = 18.0, 32.0
GOOD_LENGTH, MAX_LENGTH = 260.0, 450.0
FLANKS = np.radians([6, 12, 20, 30, 42])  # Either side of straight ahead, where a street should have walls.
FULL_WALL = math.radians(30)
STREET_PITCH = math.radians(8)

AERIAL_RADIUS = 700.0  # The most of a large town that the aerial view tries to frame.
AERIAL_PITCH = math.radians(16)
AERIAL_HEADING = math.radians(-15)  # From north: the afternoon sun then rakes across from the left.
AERIAL_SKEW = math.radians(35)  # From the street grid, so that every building shows two sides.
HILLSIDE = 0.04  # The mean slope from which the view looks uphill instead.
HILLSIDE_PITCH = math.radians(5)
STAND_BACK = 1.3  # In radii that hold half the town: near enough that the foreground is town too.
SMALL_TOWN = 420.0  # A town that fits the picture from nearer than this is framed whole.
TOWN = 50  # Fewer solids than this are framed whole,
FRAME_WHOLE = 3.0  # from this many of their radii away.


@dataclass(frozen=True, eq=False)
class Survey:
    """Gives a street view, an aerial view and a route for the tour, as a generated `City` does."""

    solids: Solids  # With heights above the terrain.
    terrain: Ground = field(default=FLAT, kw_only=True)

    @cached_property
    def ground(self) -> float:
        return float(np.quantile(self.solids.bottom, 0.25, method="lower"))

    @cached_property
    def scale(self) -> float:
        usual = float(np.median(self.solids.top - self.solids.bottom))
        return float(np.clip(usual / STOREY, 0.1, 1))

    @cached_property
    def heart(self) -> Floats:
        """The town's centre (x, z): the middle of the square with the most wall area in it."""
        solids = self.solids
        walls = (solids.top - solids.bottom) * solids.radius + np.finfo(float).tiny
        squares = derive(*np.floor(solids.centre / DISTRICT).astype(np.int64).T)
        _, square = np.unique(squares, return_inverse=True)
        # Where squares are much alike, the one nearer the middle wins, and has town on all its sides.
        offset = np.hypot(*(solids.centre - np.median(solids.centre, axis=0)).T)
        busiest = square == np.bincount(square, walls / (1 + offset / (np.median(offset) + 1))).argmax()
        return np.average(solids.centre[busiest], axis=0, weights=walls[busiest])

    def street_view(self) -> Floats:
        return from_street(self._level_street_view(), self.terrain)

    def _level_street_view(self) -> tuple[Floats, Floats]:
        height = self.ground + EYE_HEIGHT * self.scale
        if self._street is None:
            return self._view_from_outside(height)
        spot, direction, _, _ = self._street
        eye = np.insert(spot, 1, height)
        return eye, eye + GOOD_LENGTH * np.insert(direction, 1, math.tan(STREET_PITCH))

    def aerial_view(self) -> Floats:
        solids = self.solids.near(self.heart, 2 * AERIAL_RADIUS) if len(self.solids) >= TOWN else self.solids
        tallest = float(solids.top.max()) - self.ground
        if len(solids) >= TOWN:
            middle = (np.median(solids.centre, axis=0) + self.heart) / 2
            radius = min(float(np.median(np.hypot(*(solids.centre - middle).T))), AERIAL_RADIUS)
            whole = min(FRAME_WHOLE * radius, SMALL_TOWN * self.scale)
            distance, aim = max(STAND_BACK * radius, 2.5 * tallest, whole), tallest / 4
        else:
            middle, radius = _enclosing_circle(solids)
            distance, aim = FRAME_WHOLE * math.hypot(radius, tallest / 2), tallest / 2
        distance = max(distance, 1.0)
        bearing, pitch = self._aerial_angles(solids)
        spot = middle - _heading(solids, bearing) * distance * math.cos(pitch)
        height = self.ground + aim + distance * math.sin(pitch)
        below = self.solids.near(spot, ELBOW_ROOM).highest(spot[None], ELBOW_ROOM * self.scale)[0]
        height = max(height, below + 4 * STOREY * self.scale)
        return from_air([np.insert(spot, 1, height), np.insert(middle, 1, self.ground + aim)], self.terrain)

    def _aerial_angles(self, solids: Solids) -> tuple[float, float]:
        """A bearing and a pitch. A town on a slope is seen from below and nearly level, up to its skyline."""
        if self.terrain.is_level:
            return AERIAL_HEADING, AERIAL_PITCH
        heights, places = self.terrain.height(*solids.centre.T), solids.centre - solids.centre.mean(axis=0)
        east, south = np.linalg.lstsq(places, heights - heights.mean())[0]
        is_steep = math.hypot(east, south) > HILLSIDE
        return (math.atan2(east, -south), HILLSIDE_PITCH) if is_steep else (AERIAL_HEADING, AERIAL_PITCH)

    def tour_route(self) -> Floats:
        """The ends of a straight run at street level that meets no building, in heights above the terrain."""
        if self._street is None:
            eye, target = self._level_street_view()
            sideways = np.insert(quarter_turn((target - eye)[::2]), 1, 0)
            return np.array([eye - sideways, eye + sideways])
        spot, direction, ahead, behind = self._street
        ends = [spot - behind * direction, spot + ahead * direction]
        return np.insert(ends, 1, self.ground + 2 * EYE_HEIGHT * self.scale, axis=1)

    @cached_property
    def _street(self) -> tuple[Floats, Floats, float, float] | None:
        """The best place to stand, the way to face, and the clear lengths ahead and behind."""
        solids, scale = self.solids, self.scale
        standing = solids[solids.top > self.ground + EYE_HEIGHT * scale / 2]
        if len(standing) == 0:
            return None
        gaps = standing.gaps(self.heart)
        nearest = np.argsort(gaps, kind="stable")[:OBSTACLES]
        spots, directions, widths = _places_beside(standing[nearest[:SEARCHED]], standing[nearest], scale)
        ahead, _ = standing[nearest].cast(spots, directions, ELBOW_ROOM * scale)
        scores = np.minimum(ahead / (GOOD_LENGTH * scale), 1) * np.minimum(widths / (GOOD_WIDTH * scale), 1)
        scores *= 1 + (widths < MAX_WIDTH * scale)  # A street has two sides.
        best = np.argsort(-scores, kind="stable")[:SHORTLIST]
        scores = scores[best] * enclosure(standing[nearest], spots[best], directions[best], self.ground)
        for index in best[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]:
            # Only now against every building: the nearest ones alone may have missed something.
            spot, both_ways = spots[index], directions[index] * [[1], [-1]]
            around = standing.near(spot, (MAX_LENGTH + ELBOW_ROOM) * scale)
            clear, _ = around.cast(np.array([spot, spot]), both_ways, ELBOW_ROOM * scale)
            if clear[0] > GOOD_WIDTH * scale:
                # The street ends with the last building beside it, though the way on may be clear.
                offsets = around.centre - spot
                beside = np.abs(offsets @ quarter_turn(both_ways[0])) < around.radius + MAX_WIDTH * scale
                lined = (offsets[beside] @ both_ways.T).max(axis=0) + MAX_WIDTH * scale
                return spot, both_ways[0], *np.minimum(clear, np.clip(lined, 0, MAX_LENGTH * scale))
        return None

    def _view_from_outside(self, height: float) -> tuple[Floats, Floats]:
        middle, radius = _enclosing_circle(self.solids)
        tallest = float(self.solids.top.max()) - self.ground
        distance = radius + max(min(radius, GOOD_LENGTH), 1.3 * tallest, 2 * ELBOW_ROOM * self.scale)
        spot = middle - _heading(self.solids) * distance
        return np.insert(spot, 1, height), np.insert(middle, 1, self.ground + tallest / 2)


def _places_beside(hosts: Solids, obstacles: Solids, scale: float) -> tuple[Floats, Floats, Floats]:
    """The middle of the open space off each side of the hosts, facing each way along it, and its width."""
    outward = np.concatenate([hosts.axis, -hosts.axis, quarter_turn(hosts.axis), -quarter_turn(hosts.axis)])
    depth = np.concatenate([hosts.half[:, 0]] * 2 + [hosts.half[:, 1]] * 2) + ELBOW_ROOM * scale / 10
    walls = np.tile(hosts.centre, (4, 1)) + outward * depth[:, None]
    widths = np.minimum(obstacles.cast(walls, outward)[0], MAX_WIDTH * scale)
    wide = widths > 2 * ELBOW_ROOM * scale
    spots, along = (walls + outward * widths[:, None] / 2)[wide], quarter_turn(outward[wide])
    return np.tile(spots, (2, 1)), np.concatenate([along, -along]), np.tile(widths[wide], 2)


def enclosure(obstacles: Solids, spots: Floats, directions: Floats, ground: float) -> Floats:
    """From 0 to 1, how fully walls line both sides of each view."""
    lining = np.zeros((2, len(spots)))
    for side, sign in enumerate((-1, 1)):
        for angle in sign * FLANKS:
            rays = directions * math.cos(angle) + quarter_turn(directions) * math.sin(angle)
            distance, top = obstacles.cast(spots, rays)
            lining[side] += np.minimum(np.arctan2(top - ground, distance) / FULL_WALL, 1) / len(FLANKS)
    return np.sqrt(lining[0] * lining[1])


def _heading(solids: Solids, preferred: float = AERIAL_HEADING) -> Floats:
    """The (x, z) direction nearest the preferred bearing that looks across the street grid at a slant."""
    bearings = np.arctan2(solids.axis[:, 0], -solids.axis[:, 1])
    grid = np.angle(np.sum(solids.radius * np.exp(4j * bearings))) / 4
    options = grid + np.add.outer(np.arange(-2, 2) * math.pi / 2, (-AERIAL_SKEW, AERIAL_SKEW)).ravel()
    bearing = options[np.cos(options - preferred).argmax()]
    return np.array([math.sin(bearing), -math.cos(bearing)])


def _enclosing_circle(solids: Solids) -> tuple[Floats, float]:
    reach = solids.radius[:, None]
    middle = ((solids.centre - reach).min(axis=0) + (solids.centre + reach).max(axis=0)) / 2
    return middle, float((solids.gaps(middle) + 2 * solids.radius).max())
