"""A navigation grid for one furnished floor, and paths across it."""

from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.sim.indoors.gait import metres
from vkcity.sim.indoors.search import BLOCKED, ROOMY, TIGHT, fill, search
from vkcity.world.furnishing.objects import Flag, sizes
from vkcity.world.interiors.core import FRAME_DEPTH, HALF_WALL
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.leaves import DEPTH as LEAF_DEPTH
from vkcity.world.interiors.openness import is_lift
from vkcity.world.interiors.rects import Rect, middle, span
from vkcity.world.interiors.routes import leaf_rects, object_rects

CELL = 0.2
BODY, ELBOWS = 0.23, 0.45  # Metres that a path keeps from obstacles: always, and where it can.
BRUSH = 0.1  # How much nearer it may come to a door's leaf, which can half bar a corridor.
LOW, HEADROOM = 0.05, 1.85  # Rugs and what hangs higher than this are no obstacles.
THROUGH_DOOR = 0.65  # Metres to each side of a doorway that are always free.
REACH = 150.0  # From the stair, or else the street door. Nobody walks on what a floor has beyond this.

_INSIDE: WeakKeyDictionary[FloorPlan, NDArray[np.bool_]] = WeakKeyDictionary()


class NavGrid:
    """Places are in the building's frame. Only busy doors and bare doorways are passed."""

    def __init__(self, floor: Floor, standing: NDArray[np.void], street_is_open: bool = True) -> None:
        layout = floor.layout
        self._corner = np.array(_walked(layout)[:2]) - CELL
        self._origin = complex(*self._corner)
        costs = self._inside(layout) * np.uint8(ROOMY)
        walls = [span(w.axis, w.low, w.high, w.at - HALF_WALL, w.at + HALF_WALL) for w in layout.walls]
        built = np.reshape([*walls, layout.well.rect] if layout.well else walls, (-1, 4))
        leaves = _leaves(floor, street_is_open) + np.multiply(BRUSH, (1, 1, -1, -1))
        rects = np.vstack([built, leaves, _furniture(standing)])
        is_inside = costs > 0
        for gap, cost in ((ELBOWS, TIGHT), (BODY, BLOCKED)):
            self._fill(costs, rects + np.multiply(gap, (-1, -1, 1, 1)), cost)
        self._fill(costs, _doorways(floor), TIGHT)
        self._columns, self._costs = costs.shape[1], (costs * is_inside).ravel()

    def is_free(self, place: complex) -> bool:
        cell = self._cell(place)
        return 0 <= cell < len(self._costs) and self._costs.item(cell) > 0

    def are_free(self, places: NDArray[np.complex128]) -> NDArray[np.bool_]:
        at = np.rint((places - self._origin) / CELL)
        cells = at.real.astype(np.intp) * self._columns + at.imag.clip(0, self._columns - 1).astype(np.intp)
        return self._costs.take(cells, mode="clip") > 0  # The grid's rim is outside the building.

    def find_path(self, start: complex, goal: complex, longest: float) -> list[complex]:
        """The corners of a path of at most `longest` metres, or an empty list."""
        if not (self.is_free(start) and self.is_free(goal)):
            return []
        cells = search(self._costs, self._columns, self._cell(start), self._cell(goal), longest / CELL)
        corners = [self._origin + CELL * complex(*divmod(cell, self._columns)) for cell in cells]
        way = [start, *corners, goal] if cells else []
        return way if metres(way) <= longest else []

    def _cell(self, place: complex) -> int:
        at = (place - self._origin) / CELL
        return round(at.real) * self._columns + round(at.imag) if 0 <= at.imag < self._columns - 1 else -1

    def _fill(self, costs: NDArray[np.uint8], rects: NDArray[np.float64], cost: int) -> None:
        cells = np.ceil((rects - np.tile(self._corner, 2)) / CELL).astype(np.int64)
        fill(costs, cells.clip(0, costs.shape * 2), cost)

    def _inside(self, layout: FloorPlan) -> NDArray[np.bool_]:
        if layout not in _INSIDE:
            x, z = map(np.arange, self._corner, np.add(_walked(layout)[2:], 2 * CELL), (CELL, CELL))
            inner = layout.shell.polygon.buffer(-FRAME_DEPTH - BODY)
            if layout.shell.is_box and not inner.is_empty:
                x0, z0, x1, z1 = inner.bounds
                _INSIDE[layout] = np.outer((x > x0) & (x < x1), (z > z0) & (z < z1))
            else:
                _INSIDE[layout] = shapely.contains_xy(inner, x[:, None], z)
            _INSIDE[layout][[0, -1]] = _INSIDE[layout][:, [0, -1]] = False
        return _INSIDE[layout]


def _walked(layout: FloorPlan) -> Rect:
    """The part of a floor's bounds that is within REACH."""
    x0, z0, x1, z1 = bounds = layout.shell.bounds
    well, entrance = layout.well, layout.entrance
    x, z = entrance.centre if entrance and not well else middle(well.rect if well else bounds)
    return max(x0, x - REACH), max(z0, z - REACH), min(x1, x + REACH), min(z1, z + REACH)


def _furniture(objects: NDArray[np.void]) -> NDArray[np.float64]:
    bottom = objects["position"][:, 1]
    on_floor = (bottom < LOW) & (sizes(objects)[:, 1] > LOW)
    hangs = (objects["flags"] & (Flag.ON_WALL | Flag.ON_CEILING).value > 0) & (bottom < HEADROOM)
    return object_rects(objects[on_floor | hangs])


def _leaves(floor: Floor, street_is_open: bool) -> NDArray[np.float64]:
    """The bounds of a floor's door leaves as they stand when open, since the user may open any."""
    opened = dict.fromkeys(floor.door_ids, True) | {floor.door_ids[0]: street_is_open}
    return leaf_rects(floor.doors(opened)[0].instances, floor.plan.frame)


def _doorways(floor: Floor) -> NDArray[np.float64]:
    """A strip through each doorway that people use, clear of its open leaf."""
    rects = []
    for door, is_busy in zip(floor.layout.doors, floor.busy_doors, strict=True):
        if (is_busy or not door.has_leaf) and not is_lift(floor.layout, door):
            wall, half = door.wall, max((door.high - door.low) / 2 - 2 * BODY, CELL / 2)
            from_hinge = 1 if door.low - wall.low < wall.high - door.high else -1
            centre = (door.low + door.high + from_hinge * LEAF_DEPTH * door.has_leaf) / 2
            across = wall.at - THROUGH_DOOR, wall.at + THROUGH_DOOR
            rects.append(span(wall.axis, centre - half, centre + half, *across))
    return np.reshape(rects, (-1, 4))
