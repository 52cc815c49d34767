"""Ways through a floor on foot: the doors between two rooms, and a path that keeps clear of instances."""

import heapq
import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.rects import Point

CELL = 0.2
WALL_GAP, INSTANCE_GAP = 0.3, 0.45  # A path never comes nearer a wall, and avoids coming nearer anything.
CROWDING = 8.0  # What a step costs there, against one in the open.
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


def path(
    layout: FloorPlan, doors: Sequence[int], obstacles: NDArray[np.float64], start: Point, end: Point
) -> NDArray[np.float64]:
    """N x 2 points, through these doors only, and round these rectangles where there is room."""
    corner = np.array(layout.shell.bounds[:2])
    x, z = np.meshgrid(
        *map(np.arange, corner, np.add(layout.shell.bounds[2:], CELL), (CELL, CELL)), indexing="ij"
    )
    costs = np.full(x.shape, np.inf)
    for gap, cost in ((WALL_GAP, CROWDING), (2 * INSTANCE_GAP, 1.0)):
        costs[shapely.contains_xy(shapely.union_all(shapely.buffer(layout.polygons, -gap)), x, z)] = cost

    def cells(low: NDArray, high: NDArray) -> tuple[slice, ...]:
        first, last = (np.rint((at - corner) / CELL).astype(int).clip(0) for at in (low, high))
        return tuple(map(slice, first, last + 1))

    for door in (layout.doors[number] for number in doors):
        reach = np.array([DOORWAY, 2 * WALL_GAP])[:: 1 - 2 * door.wall.axis]
        costs[cells(door.centre - reach, door.centre + reach)] = CROWDING
    for rect in obstacles:
        for gap, cost in ((INSTANCE_GAP, CROWDING), (INSTANCE_GAP / 2, CROWDING**2), (0, CROWDING**3)):
            costs[cells(rect[:2] - gap, rect[2:] + gap)] += cost
    first, last = (tuple(part.start for part in cells(np.array(at), np.array(at))) for at in (start, end))
    costs[first] = costs[last] = 1
    return np.concatenate([[start], corner + CELL * _cheapest(costs, first, last)[1:-1], [end]])


def _cheapest(costs: NDArray[np.float64], first: tuple[int, ...], last: tuple[int, ...]) -> NDArray[np.int64]:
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
