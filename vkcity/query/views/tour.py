"""A closed flight: down into a street, along it, up over the roofs and round again."""

import math

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.polygons import quarter_turn
from vkcity.scene.camera import Camera
from vkcity.world.buildings.solids import Solids
from vkcity.world.ground.ground import FLAT, Ground

STEP = 2.0  # Metres between the points at which the path is checked; less on a small loop.
MIN_POINTS, MAX_POINTS = 2048, 8192
CHUNK = 128  # Points that share one search for the buildings near them.
HEADROOM = 1.2  # Roofs are cleared by this factor, for their masts and tanks.
SLOPE = 0.4  # Of the climb and the descent, unless the street is too short for it.
LEVEL_SHARE = 0.4  # At least this much of the route, in its middle, is flown at street level.
ABOVE_ROAD = 3.6  # Metres: over the cars and under the traffic lights.
MAX_LEVEL_RUN = 950.0
ALOFT_SHARE = 0.9  # This much of the way back is flown at cruising height.
LOOP_WIDTH = 0.6  # As a share of the street's length.
CRUISE = 0.22  # The height above the street, as a share of the loop's width, unless towers need more.
SPEED_UP = 3.0  # The speed at cruising height, over that in the street.
STREET_SPEED = 20.0  # Metres a second, unless that would take the tour outside these lengths:
MIN_SECONDS, MAX_SECONDS = 40.0, 150.0
MIN_STREET_SECONDS = 12.0
TURN_RATE = math.radians(20)  # Radians a second. The flight slows where it would turn faster.
PACE_SHARE = 0.08  # Changes of speed are spread over this much of the loop each way.
START = 0.8  # How far round the return flight the tour begins: with the town in view, before the descent.
RATE = 30  # Stored cameras a second.
GAZE_SECONDS = 2.5  # The camera's turns are spread over about twice this.
STREET_PITCH = math.radians(6)
GAZE_LENGTH = 100.0
TURN_SHARE = 0.25  # Over this much of the way back, the camera turns from ahead to the street's middle.
GAZE_DROP = 0.8  # It looks down by this share of its height, which keeps the horizon in the picture.
END_HANDLE, SIDE_HANDLE = 0.6, 0.65  # Of the oval's curves, as shares of its width and of its length.
CORNER_POINTS = 8  # Bends in the route are rounded over this many points each way.
EASING_SHARE = 1 / 16  # Changes of slope are spread over this much of the street each way.
TREETOPS = 30.0  # Metres by which hills are cleared.
CLEARANCE_STEPS = 4  # Added to the headroom over every roof.


class Tour:
    """The flight is worked out once and stored at a fixed rate, so that a frame only interpolates."""

    def __init__(self, route: Floats, solids: Solids, ground: Ground = FLAT) -> None:
        """`route` is N x 3 points along a street, at the height above the ground to fly it."""
        path, in_street, width = _loop(route)
        hills = ground.height(path[:, 0], path[:, 2])
        path[:, 1] += _street_levels(hills, in_street)
        floor = path[:, 1].copy()
        cruise = max(CRUISE * width, HEADROOM * float(np.median(solids.top) - floor[0]))
        path[:, 1] = _heights(path, in_street, cruise, solids, hills)
        rise = path[:, 1] - floor
        gaze = _gaze(path, in_street, rise / rise.max(), width)

        slowest = min(STREET_SPEED, math.dist(route[0], route[-1]) / MIN_STREET_SECONDS)
        durations = _durations(path, gaze, slowest * (1 + (SPEED_UP - 1) * np.minimum(rise / cruise, 1)))
        self.seconds = float(round(np.clip(durations.sum(), MIN_SECONDS, MAX_SECONDS)))
        arrivals = np.concatenate([[0], np.cumsum(durations)]) * self.seconds / durations.sum()
        start = arrivals[round(in_street + START * (len(path) - in_street))]
        times = (start + np.arange(self.seconds * RATE) / RATE) % self.seconds

        eyes = _sample(times, arrivals, _closed(path))
        gazes = blur(_sample(times, arrivals, _closed(gaze)), round(GAZE_SECONDS * RATE))
        targets = eyes + GAZE_LENGTH * gazes / np.linalg.norm(gazes, axis=1, keepdims=True)
        self._cameras = _closed(np.hstack([eyes, targets]))

    def camera(self, seconds: float) -> Camera:
        whole, part = divmod(seconds % self.seconds * RATE, 1)
        index = int(whole) % (len(self._cameras) - 1)
        before, after = self._cameras[index : index + 2].tolist()
        x, y, z, to_x, to_y, to_z = (a + (b - a) * part for a, b in zip(before, after, strict=True))
        return Camera((x, y, z), (to_x, to_y, to_z))


def route_along(avenue: Floats) -> Floats:
    """A route whose level part starts where these N x 3 points on a straight road do.

    The descent is over before that, so the flight passes under the pylons of a bridge there, not into them.
    """
    start, ahead = avenue[0] + np.array([0, ABOVE_ROAD, 0]), _unit(avenue[-1] - avenue[0])
    run = min(math.dist(avenue[0], avenue[-1]), MAX_LEVEL_RUN)
    return start + np.outer((1 + np.array([-1, 1]) / LEVEL_SHARE) * run / 2, ahead)


def _loop(route: Floats) -> tuple[Floats, int, float]:
    """Evenly spaced points along the route and back by an oval, how many are on the route, and its width."""
    first, last = route[0], route[-1]
    along = (last - first) * (1, 0, 1)
    left = np.insert(-quarter_turn(along[::2]), 1, 0) * LOOP_WIDTH
    far = (first + last) / 2 + left
    handle = np.linalg.norm(left) * END_HANDLE
    leaving, arriving = _unit(last - route[-2]) * handle, _unit(route[1] - first) * handle
    out = _bezier(last, last + leaving, far + along * SIDE_HANDLE, far)
    back = _bezier(far, far - along * SIDE_HANDLE, first - arriving, first)
    corners = np.concatenate([route, out[1:], back[1:]])
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(corners[:, ::2], axis=0).T))])
    count = int(np.clip(travelled[-1] / STEP, MIN_POINTS, MAX_POINTS))
    path = _sample(np.arange(count) * travelled[-1] / count, travelled, corners)
    in_street = int(count * travelled[len(route) - 1] / travelled[-1])
    return blur(path, CORNER_POINTS), in_street, float(np.linalg.norm(left))


def _street_levels(hills: Floats, in_street: int) -> Floats:
    """The ground's heights along the street, smoothed from above, and an even slope on the way back."""
    levels = np.concatenate(
        [hills[:in_street], np.linspace(hills[in_street], hills[0], len(hills) - in_street)]
    )
    return blur(_widened(levels, CORNER_POINTS), CORNER_POINTS)


def _widened(values: Floats, reach: int) -> Floats:
    """The greatest within `reach` entries. A blur of the same reach then stays at or above every value."""
    return np.max([np.roll(values, shift) for shift in range(-reach, reach + 1)], axis=0)


def _heights(path: Floats, in_street: int, cruise: float, solids: Solids, hills: Floats) -> Floats:
    """The lowest smooth heights that reach the cruise on the way back and clear every roof and hill."""
    floor = path[:, 1]
    step = float(np.hypot(*np.diff(path[:, ::2], axis=0).T).max())
    roofs = _roofs_under(path[:, ::2], step, solids) - floor
    needed = np.where(roofs > -step / 2, np.maximum(roofs, 0) * HEADROOM + CLEARANCE_STEPS * step, 0)
    # Level ground is no obstacle: bare boxes may lie below it.
    needed = np.where(
        (hills > floor) & (np.ptp(hills) > 0), np.maximum(needed, hills - floor + TREETOPS), needed
    )
    index = np.arange(len(path))
    aloft = np.abs((index - in_street) / (len(path) - in_street) - 0.5) < ALOFT_SHARE / 2
    needed[aloft] = max(cruise, needed.max())

    reach = math.ceil(in_street * EASING_SHARE)
    needed = _widened(needed, reach)
    from_middle = np.abs((index - in_street / 2 + len(path) / 2) % len(path) - len(path) / 2)
    run = np.maximum(from_middle - LEVEL_SHARE * in_street / 2 - reach, reach)
    climb = max(SLOPE * step, float((needed / run).max()))
    return floor + blur(_ramps(needed, climb), reach)


def _roofs_under(points: Floats, margin: float, solids: Solids) -> Floats:
    def around(some: Floats, among: Solids) -> Solids:
        middle = some.mean(axis=0)
        return among.near(middle, float(np.hypot(*(some - middle).T).max()) + 2 * margin)

    nearby = around(points, solids)
    chunks = np.array_split(points, len(points) // CHUNK)
    return np.concatenate([around(chunk, nearby).highest(chunk, margin) for chunk in chunks])


def _ramps(needed: Floats, climb: float) -> Floats:
    """The lowest closed profile above `needed` that changes by at most `climb` a point."""
    laps, slope = np.tile(needed, 3), np.arange(3 * len(needed)) * climb
    after = np.maximum.accumulate(laps + slope) - slope
    before = np.maximum.accumulate((laps - slope)[::-1])[::-1] + slope
    return np.maximum(after, before)[len(needed) : 2 * len(needed)]


def _gaze(path: Floats, in_street: int, height_share: Floats, width: float) -> Floats:
    """Unit directions: ahead in the street, and from the air towards the street's middle."""
    ahead = _unit(np.roll(path, -1, axis=0) - path)[:, ::2]
    to_middle = path[in_street // 2] - path
    # The loop turns left, so the middle is always to the left, and even behind it is reached that way.
    leftward = -(quarter_turn(ahead) * to_middle[:, ::2]).sum(axis=1)
    turn = np.arctan2(np.abs(leftward), (ahead * to_middle[:, ::2]).sum(axis=1))
    share = np.clip((np.arange(len(path)) - in_street) / (len(path) - in_street) / TURN_SHARE, 0, 1)
    turn *= share * share * (3 - 2 * share)
    level = ahead * np.cos(turn)[:, None] - quarter_turn(ahead) * np.sin(turn)[:, None]
    down = np.arctan2(to_middle[:, 1] * GAZE_DROP, np.maximum(np.hypot(*to_middle[:, ::2].T), width))
    pitch = down + STREET_PITCH * (1 - height_share)
    return np.insert(level * np.cos(pitch)[:, None], 1, np.sin(pitch), axis=1)


def _durations(path: Floats, gaze: Floats, speeds: Floats) -> Floats:
    """The seconds from each point to the next: at these speeds, or slower where the path or gaze turns."""
    steps = np.roll(path, -1, axis=0) - path
    lengths = np.linalg.norm(steps, axis=1)
    directions = np.hstack([steps / lengths[:, None], gaze])
    turns = np.linalg.norm(np.roll(directions, -1, axis=0) - directions, axis=1)
    pace = np.hypot(1 / speeds, turns / lengths / TURN_RATE)
    return lengths * blur(pace, round(len(path) * PACE_SHARE))


def _unit(vectors: Floats) -> Floats:
    """The level part of each vector, at unit length."""
    level = vectors * (1, 0, 1)
    return level / np.linalg.norm(level, axis=-1, keepdims=True)


def _bezier(*controls: Floats) -> Floats:
    t = np.linspace(0, 1, MIN_POINTS)[:, None]
    return np.sum([math.comb(3, k) * t**k * (1 - t) ** (3 - k) * controls[k] for k in range(4)], axis=0)


def _closed(rows: Floats) -> Floats:
    return np.concatenate([rows, rows[:1]])


def _sample(at: Floats, positions: Floats, rows: Floats) -> Floats:
    return np.column_stack([np.interp(at, positions, column) for column in rows.T])


def blur(values: Floats, reach: int) -> Floats:
    """Smooth a closed sequence over `reach` entries each way."""
    kernel = np.hanning(2 * reach + 3)[1:-1]
    wrapped = np.concatenate([values[-reach:], values, values[:reach]])
    return np.apply_along_axis(np.convolve, 0, wrapped, kernel / kernel.sum(), "valid")
