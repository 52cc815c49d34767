"""Where cars are, from their state, in NumPy. `agents/place_cars.comp` does the same for drawing."""

import numpy as np

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.plane import Points, from_pairs, lerp, lift, unit
from vkcity.sim.layouts import AXLE, SPACING, STEP
from vkcity.sim.network import SWING, TINY, DrivingTables


def car_poses(
    network: DrivingTables, motions: Records, courses: Records, step: int, since: float
) -> tuple[Floats, Points]:
    """The N x 3 positions and the headings of the cars, `since` seconds into a step."""
    odometers = motions["odometer"].reshape(2, -1).astype(np.float64)
    along = lerp(odometers[1 - step % 2], odometers[step % 2], since / STEP) - courses["origin"]
    lanes = network.lanes.take(courses["lane"])
    heading = from_pairs(lanes["heading"]).astype(complex)
    point = from_pairs(lanes["start"]) + heading * along
    turning = along < AXLE
    turns = network.turns[courses["turn"][turning]]
    rear, front = (_point_on(network, turns, turns["span"] + along[turning] + to) for to in (-AXLE, AXLE))
    point[turning], heading[turning] = (rear + front) / 2, unit(front - rear + TINY * heading[turning])
    height = lanes["heights"][:, 0] + lanes["grade"] * along.clip(0)
    sources = network.lanes.take(turns["source"])
    behind = -along[turning].clip(max=0)  # From the lane's start, back through the turn to the lane before.
    height[turning] = lerp(height[turning], sources["heights"][:, 1], (behind / turns["span"]).clip(max=1))
    height[turning] -= sources["grade"] * (behind - turns["span"]).clip(0)
    return lift(point, height), heading


def _point_on(network: DrivingTables, turns: Records, along: Floats) -> Points:
    within, number = along.clip(0, turns["span"]), turns["first_piece"].copy()
    while (short := network.pieces["ends"][number] < within).any():
        number += short
    pieces = network.pieces[number]
    start, leaving, end, arriving = (
        from_pairs(pieces[name]).astype(complex) for name in ("start", "start_heading", "end", "end_heading")
    )
    t = ((within - pieces["begins"]) / np.maximum(pieces["ends"] - pieces["begins"], TINY)).clip(0, 1)
    controls = (start, start + leaving * pieces["handle"], end - arriving * pieces["handle"], end)
    weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
    point = sum(control * weight for control, weight in zip(controls, weights, strict=True))
    return point + (along - within) * np.where(along < 0, leaving, arriving)


def cars_near(
    network: DrivingTables, motions: Records, courses: Records, place: complex, radius: float
) -> Indices:
    """The cars within `radius` metres of a place in either of the last two steps. May include others."""
    lanes = network.lanes.take(courses["lane"])
    along = motions["odometer"][: len(courses)] - courses["origin"]
    ahead = np.maximum(along, 0)  # A car in a junction is at most the rest of its turn from its lane's start.
    x, z = (lanes["start"][:, axis] + lanes["heading"][:, axis] * ahead for axis in (0, 1))
    reach = radius + SPACING + SWING * (ahead - along)
    return np.flatnonzero(np.hypot(x - place.real, z - place.imag) < reach)
