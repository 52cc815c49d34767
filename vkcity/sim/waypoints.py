"""Where errands lead on the ground. People keep right, in lanes on the pavements and in files on crossings.

All in one lane or file walk at one speed, so two who enter it apart stay apart.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.grouping import ranks
from vkcity.model.plane import Points, dot, lerp
from vkcity.model.polygons import starts_of
from vkcity.sim.errands import MOST_POINTS, Errands
from vkcity.sim.pavements import NOWHERE, SPEEDS, Pavements, StreetDoors
from vkcity.util.hashing import derive, uniform
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.roads.signal_cycle import CROSSING_MIDDLE, SIGNAL_PERIOD

ABREAST = 0.52  # From the middle of one lane, file or row to that of the next.
WALKING_LINE = 0.69  # As a share of the pavement from the kerb: behind the trees and the shelters.
WALKING_BAND = 0.19  # The share to each side of it that has lanes.
FILES = 3  # Each way, on a crossing. No pavement has more lanes.
FROM_KERB = (0.4, 0.6)  # Where the first of a file waits.
KERB_STEP = 0.25  # They step down or up within this much of the kerb.
LONGEST_CROSSING = 17.0  # Seconds. People hurry over a wider road.
INDOORS = 0.5  # How far inside its door a building takes a person over.
DOORSTEP = 0.7  # How far outside it they keep right again.
DOOR_WAYPOINTS = 3


class Waypoints(NamedTuple):
    """Listed trip by trip. Each errand has two trips: there and back. A gate is where people wait to go."""

    trip: Indices
    place: Points
    height: Floats
    speed: Floats  # From here on.
    gate: Floats  # The moment of the cycle at which people leave here; NaN where they do not stop.
    indoors: Mask
    strand: Indices  # The lane, file or door that is entered here, or NOWHERE. Modulo 3, it gives which.
    lead: Floats  # Seconds from that one's start to here.

    @staticmethod
    def at(trip: Indices, place: Points, speed: Floats) -> "Waypoints":
        height, gate, strand = (np.full(len(trip), value) for value in (KERB_HEIGHT, np.nan, NOWHERE))
        return Waypoints(trip, place, height, speed, gate, trip < 0, strand, np.zeros(len(trip)))


LANE, FILE, DOOR = STRANDS = range(3)


def _strand(kind: int, number: Indices, abreast: Indices | int = 0) -> Indices:
    return (number * FILES + abreast) * len(STRANDS) + kind


def waypoints_of(errands: Errands, pavements: Pavements, doors: StreetDoors) -> Waypoints:
    ids = derive(errands.ids[:, None], (0, 1)).ravel()
    trip, point = _there_and_back(errands)
    ends = np.stack([errands.doors, errands.doors[:, ::-1]], axis=1).reshape(-1, 2)
    street, share, speed = _street_waypoints(pavements, trip, point, uniform(ids, "lane")[trip])
    firsts = starts_of(np.bincount(trip))
    first, last = firsts[:-1], firsts[1:] - 1
    leaving = _door_waypoints(pavements, doors, ends[:, 0], share[first], speed[first], 1)
    leaving.gate[::DOOR_WAYPOINTS] = uniform(ids, "leaving", 0, SIGNAL_PERIOD)
    entering = _door_waypoints(pavements, doors, ends[:, 1], share[last], speed[last], -1)
    joined = [np.concatenate(column) for column in zip(leaving, street, entering, strict=True)]
    order = np.argsort(joined[0], kind="stable")
    return Waypoints(*(column[order] for column in joined))


def crossed_halves(strand: Indices) -> Indices:
    """For the strands of files, the half-edge at whose mouth each crosses."""
    return strand // (len(STRANDS) * FILES * 2)


def _there_and_back(errands: Errands) -> tuple[Indices, Indices]:
    """The trip and the point of each step. Someone who only turns round at a point passes it twice."""
    points = errands.points.copy()
    points[:, 1] = np.where(points[:, 1] == NOWHERE, points[:, 0], points[:, 1])
    rows = np.stack([points, points[:, ::-1]], axis=1).ravel()
    taken = np.flatnonzero(rows != NOWHERE)
    return taken // MOST_POINTS, rows[taken]


def _door_waypoints(
    pavements: Pavements, doors: StreetDoors, door: Indices, share: Floats, speed: Floats, way: int
) -> Waypoints:
    """Waypoints from inside to the pavement, or for a `way` of -1 from the pavement to inside."""
    point, outward = doors.point[door], doors.outward[door]
    foot, right = pavements.at(doors.pavement[door], doors.along[door], share), way * 0.5j * ABREAST * outward
    step = point + outward * np.clip(dot(foot - point, outward) / 2, INDOORS / 2, DOORSTEP)
    places = np.stack([point - outward * INDOORS, step + right, foot + right][::way], axis=1).ravel()
    trip = np.repeat(np.arange(len(door)), DOOR_WAYPOINTS)
    found, inside = Waypoints.at(trip, places, speed[trip]), slice(1 - way, None, DOOR_WAYPOINTS)
    levels = doors.elevation[door], doors.elevation[door], pavements.road_height(doors.pavement[door], foot)
    found.height[:] += np.stack(levels[::way], axis=1).ravel()
    found.indoors[inside], found.strand[inside] = True, _strand(DOOR, door)
    found.lead[inside] = -way * INDOORS / speed
    return found


def _street_waypoints(
    pavements: Pavements, trip: Indices, point: Indices, roll: Floats
) -> tuple[Waypoints, Floats, Floats]:
    """The waypoints out of doors, and for each point the share of the pavement's width and the speed."""
    is_last = np.append(trip[1:] != trip[:-1], True)
    following = np.where(is_last, point ^ 3, np.roll(point, -1))
    sets_out, crosses = following == point ^ 3, following == point ^ 1
    turns = ~sets_out & ~crosses & (following != point)
    from_junction, right = sets_out | np.roll(turns, 1), 2 * (point % 2) - 1
    width, origin = pavements.width[point], np.where(from_junction, point, point ^ 3)
    lane = (roll * np.clip((WALKING_BAND * width / ABREAST + 0.5) // 1, 1, FILES)).astype(np.intp)
    share = WALKING_LINE + np.where(from_junction, right, -right) * (lane + 0.5) * ABREAST / width
    speed = uniform(derive(origin, lane), "speed", *SPEEDS)

    file = (ranks(point[crosses]) + point[crosses] // 4) % FILES
    along, near = np.full(len(point), CROSSING_MIDDLE), np.flatnonzero(crosses)
    along[near + 1] = along[near] = CROSSING_MIDDLE + right[near] * (file + 0.5) * ABREAST
    place = pavements.at(point, along, share)

    bends = int(pavements.roads.level_junctions)  # A waypoint on each side of a corner, where the slope ends.
    counts = np.where(crosses, 5, 1 + turns * (1 + 2 * bends))
    owner, first = np.repeat(np.arange(len(point)), counts), starts_of(counts)[:-1]
    found, corners = Waypoints.at(trip[owner], place[owner], speed[owner]), np.flatnonzero(turns)
    joins = np.roll(is_last | ~sets_out, 1)  # The others have come along their lanes from the point before.
    found.strand[first[joins]] = _strand(LANE, origin, lane)[joins]
    found.lead[first] = dot(place - pavements.mouth[origin], pavements.heading[origin]) / speed
    apexes = pavements.corner(point[turns], point[corners + 1], place[turns], place[corners + 1])
    at_apex = first[turns] + 1 + bends
    found.place[at_apex] = apexes
    found.speed[at_apex] = found.speed[at_apex + bends] = speed[corners + 1]
    for row, own in ((at_apex - 1, corners), (at_apex + 1, corners + 1)) if bends else ():
        run = dot(place[own] - apexes, pavements.heading[point[own]])
        found.place[row] = lerp(place[own], apexes, along[own] / np.maximum(run, along[own]))
        owner[row] = own
    _cross(found, first[near] + 1, pavements, point[near], along[near], file)
    found.height[:] += pavements.road_height(point[owner], found.place)
    return found, share, speed


def _cross(
    found: Waypoints, first: Indices, pavements: Pavements, point: Indices, along: Floats, file: Indices
) -> None:
    """Fill in four waypoints from `first`: where the file's first waits, in each gutter, and the far kerb."""
    inward = pavements.inward[point]
    near, far = pavements.at(point, along, 0.0), pavements.at(point ^ 1, along, 0.0)
    found.strand[first] = strand = _strand(FILE, point, file)
    waiting = near + inward * uniform(strand, "from kerb", *FROM_KERB)
    step, rows = inward * KERB_STEP, first[:, None] + np.arange(4)
    found.place[rows] = np.stack([waiting, near - step, far + step, far - step], axis=1)
    found.height[rows[:, 1:3]] = 0
    speed = uniform(strand, "speed", *pavements.crossing_speeds)
    found.speed[rows] = np.maximum(speed, np.abs(far - waiting) / LONGEST_CROSSING)[:, None]
    found.gate[first] = pavements.gates(point)
