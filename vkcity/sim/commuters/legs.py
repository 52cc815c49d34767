"""How a car drives from one stop line to the next, having stopped at either, at both or at neither."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points, cross, lift
from vkcity.sim.cars.curves import TINY
from vkcity.sim.commuters.circuits import Circuits
from vkcity.world.roads import sections
from vkcity.world.roads.lanes import STRAIGHT
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import NOSE

ACCELERATION, BRAKING = 2.4, 3.2
SIDEWAYS = 3.0  # The most acceleration in a curve.
APPROACH = NOSE + sections.STOP_LINE  # From the middle of a car that waits to the end of its lane.
WARY = 8.0  # Metres a second, across a junction that has no signals.
HUGGING = 0.25  # Metres nearer the kerb in a tight turn, or a car's ends would swing over the centre line.
ROLLING, STOPPED = range(2)


class Course(NamedTuple):
    """For each lane of some circuits. Its leg starts where cars wait at its end."""

    span: Floats  # Of the way through the junction there, from its end to the next lane's start.
    curve: Floats  # N x 2 x 3: where that way starts and stops bending, at the heights of its ends,
    marks: Floats  # and how far along it each is.
    leg: Floats  # To where cars wait in the next lane.
    limit: Floats  # Metres a second, in the next lane,
    junction_limit: Floats  # and in the junction.


class Phases(NamedTuple):
    """The parts of legs in which acceleration is constant, in order along the last axis."""

    length: Floats
    speed: Floats  # At the start.
    acceleration: Floats

    def seconds(self, covered: Floats | None = None) -> Floats:
        """The seconds that each phase takes, or that its first `covered` metres take."""
        covered = self.length if covered is None else covered
        final = np.sqrt(np.maximum(self.speed**2 + 2 * self.acceleration * covered, 0))
        return 2 * covered / np.maximum(self.speed + final, TINY)

    def time_to(self, distance: Floats) -> Floats:
        before = np.cumsum(self.length, axis=-1) - self.length
        return self.seconds(np.clip(distance[..., None] - before, 0, self.length)).sum(axis=-1)


def lay_out(roads: RoadNetwork, circuits: Circuits) -> Course:
    lanes, following, side = circuits.lanes, circuits.following, roads.side
    after = lanes.take(following)
    angle = np.abs(np.angle(after.heading / lanes.heading))
    margin = roads.edges["width"][lanes.edge] / 2 - side * lanes.offset
    margin = np.minimum(margin, margin[following])
    hug = HUGGING * (angle > STRAIGHT) * (margin < sections.LANE_WIDTH)
    finish, onward = (
        lanes.end + 1j * side * hug * lanes.heading,
        after.start + 1j * side * hug * after.heading,
    )
    stubs = _stubs(finish, lanes.heading, onward, after.heading, margin - hug, side)
    ends = np.stack([finish + lanes.heading * stubs[0], onward - after.heading * stubs[1]])
    curve = lift(ends.T, np.stack([lanes.heights[:, 1], after.heights[:, 0]], axis=1))
    arc = np.abs(ends[1] - ends[0]) / np.sinc(angle / (2 * np.pi))  # The length of a circular arc.
    span, marks = arc + stubs.sum(axis=0), np.stack([stubs[0], stubs[0] + arc], axis=1)
    limit = roads.edges["speed"][lanes.edge]
    within = np.minimum(
        np.sqrt(SIDEWAYS * arc / np.maximum(angle, TINY)), np.minimum(limit, limit[following])
    )
    is_wary = circuits.is_crossed & ~roads.nodes["signalled"][lanes.nodes[:, 1]]
    within = np.where(is_wary, np.minimum(within, WARY), within)
    return Course(span, curve, marks, span + np.abs(finish[following] - onward), limit[following], within)


def _stubs(
    end: Points, leaving: Points, start: Points, arriving: Points, margin: Floats, side: int
) -> Floats:
    """Metres that cars go straight before and after a corner, so as to keep their margin from the kerb."""
    angle = side * np.angle(arriving / leaving)
    sine = side * np.where(is_turn := angle > STRAIGHT, np.sin(angle), np.inf)
    to_corner = np.array([cross(start - end, arriving), cross(leaving, start - end)]) / sine
    return is_turn * np.maximum(to_corner - sections.CORNER_ROUNDING - margin * np.tan(angle / 2), 0)


def drive(course: Course, following: Indices, tails: Floats) -> Phases:
    """The phases of a platoon's first car, indexed by how it begins a leg, how it ends it, and the leg.

    It keeps to a junction's limit until the last car, `tails` behind, is through as well.
    """
    slow = np.minimum(APPROACH + course.span + tails, course.leg)
    fast = course.leg - slow
    from_rest = np.minimum(course.junction_limit**2, 2 * ACCELERATION * slow) + 2 * ACCELERATION * fast
    # A car that rolls over a line does so at one speed, whatever it did before and whatever it does next.
    passing = np.minimum(course.junction_limit, np.sqrt(2 * BRAKING * course.leg))
    passing[following] = np.minimum(passing[following], np.sqrt(from_rest))
    speeds = np.stack([passing, np.zeros_like(passing)])
    first, last = speeds[:, None], speeds[None, :, following]
    between = np.minimum(first**2 + 2 * ACCELERATION * slow, last**2 + 2 * BRAKING * fast)
    between = np.minimum(np.sqrt(between), course.junction_limit)
    stretches = [
        *_run(first, between, slow, course.junction_limit),
        *_run(between, last, fast, course.limit),
    ]
    columns = zip(*(np.broadcast_arrays(between, *stretch)[1:] for stretch in stretches), strict=True)
    return Phases(*(np.stack(column, axis=-1) for column in columns))


def _run(first: Floats, last: Floats, length: Floats, limit: Floats) -> list[tuple[Floats, Floats, float]]:
    """The length, starting speed and acceleration of three phases: speeding up, cruising and braking."""
    peak = (2 * ACCELERATION * BRAKING * length + BRAKING * first**2 + ACCELERATION * last**2) / (
        ACCELERATION + BRAKING
    )
    peak = np.maximum(np.minimum(np.sqrt(peak), limit), np.maximum(first, last))
    rising, falling = (peak**2 - first**2) / (2 * ACCELERATION), (peak**2 - last**2) / (2 * BRAKING)
    level = np.maximum(length - rising - falling, 0)
    return [(rising, first, ACCELERATION), (level, peak, 0.0), (falling, peak, -BRAKING)]


def is_held(roads: RoadNetwork, circuits: Circuits) -> Mask:
    """Whether each lane's end obeys the signal cycle. Rings cross by it even where there are no lights."""
    rings_cross = circuits.is_crossed & circuits.is_ring[circuits.owner]
    return roads.nodes["signalled"][circuits.lanes.nodes[:, 1]] | rings_cross
