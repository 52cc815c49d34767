"""Walking across a floor: the doors between two rooms, obstacles' bounds, and a path round them."""

import heapq
import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.world.furnishing.objects import TURNS, sizes
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.rects import Point
from vkcity.world.interiors.shell import BuildingFrame

CELL = 0.2
WALL_GAP, OBSTACLE_GAP = 0.3, 0.45  # Metres. A path always keeps the first, and the second where it can.
CROWDING = 8.0  # The cost of a step near a wall or an obstacle. One in the open costs 1.
DOORWAY = 0.1  # Half the width of the way through a door.
STEPS = [(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]


def doors_between(layout: FloorPlan, first: int, last: int) -> list[int]:
    """The numbers of the doors on the way from one room to another."""
    parents = {door.inner: number for number, door in enumerate(layout.doors)}
    passed: set[int] = set()
    for room in (first, last):
        while room in parents:
            passed ^= {parents[room]}
            room = layout.doors[parents[room]].outer
    return sorted(passed)


def object_rects(objects: Records) -> Floats:
    """The (x0, z0, x1, z1) that bound these OBJECTs, in the building's frame."""
    return _bounds(objects["position"][:, ::2], pairs(TURNS[objects["turn"]]), sizes(objects))


def leaf_rects(leaves: Records, frame: BuildingFrame) -> Floats:
    """The (x0, z0, x1, z1) that bound these instances of door leaves, in the building's frame."""
    headings = frame.to_local(pairs(headings_of(leaves)) + frame.origin)
    return _bounds(frame.to_local(leaves["position"][:, ::2]), headings, leaves["size"])


def _bounds(middles: NDArray, headings: NDArray, size: NDArray) -> Floats:
    reach = (abs(headings) * size[:, :1] + abs(headings)[:, ::-1] * size[:, 2:]) / 2
    return np.hstack([middles - reach, middles + reach])


def path(layout: FloorPlan, doors: Sequence[int], obstacles: Floats, start: Point, end: Point) -> Floats:
    """N x 2 points, through these doors only, and round these rectangles where there is room."""
    corner = np.array(layout.shell.bounds[:2])
    ends = np.add(layout.shell.bounds[2:], CELL)
    x, z = np.meshgrid(*map(np.arange, corner, ends, (CELL, CELL)), indexing="ij")
    costs = np.full(x.shape, np.inf)
    for gap, cost in ((WALL_GAP, CROWDING), (2 * OBSTACLE_GAP, 1.0)):
        costs[shapely.contains_xy(shapely.union_all(shapely.buffer(layout.polygons, -gap)), x, z)] = cost

    def cells(low: NDArray, high: NDArray) -> tuple[slice, ...]:
        first, last = (np.rint((at - corner) / CELL).astype(int).clip(0) for at in (low, high))
        return tuple(map(slice, first, last + 1))

    for door in (layout.doors[number] for number in doors):
        reach = np.array([DOORWAY, 2 * WALL_GAP])[:: 1 - 2 * door.wall.axis]
        costs[cells(door.centre - reach, door.centre + reach)] = CROWDING
    for rect in obstacles:
        for gap, cost in ((OBSTACLE_GAP, CROWDING), (OBSTACLE_GAP / 2, CROWDING**2), (0, CROWDING**3)):
            costs[cells(rect[:2] - gap, rect[2:] + gap)] += cost
    first, last = (tuple(part.start for part in cells(np.array(at), np.array(at))) for at in (start, end))
    costs[first] = costs[last] = 1
    return np.concatenate([[start], corner + CELL * _cheapest(costs, first, last)[1:-1], [end]])


def _cheapest(costs: Floats, first: tuple[int, ...], last: tuple[int, ...]) -> NDArray[np.int64]:
    """The cells from the first to the last, by Dijkstra's search from the last."""
    queue, onward = [(0.0, last, last)], {}
    while queue and first not in onward:
        spent, cell, towards = heapq.heappop(queue)
        if cell not in onward:
            onward[cell] = towards
            for x, z in STEPS:
                beside = cell[0] + x, cell[1] + z
                if beside not in onward and (cost := costs.item(beside)) < math.inf:
                    heapq.heappush(queue, (spent + cost * math.hypot(x, z), beside, cell))
    route = [first]
    while route[-1] != last:
        route.append(onward.get(route[-1], last))
    return np.array(route)
