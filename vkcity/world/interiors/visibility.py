"""Portal culling: the rooms that can be seen from a point, in any direction. It is conservative.

A straight line of sight crosses a wall or a pane only away from the eye. So rooms are seeded through the
panes that face the eye, and sight spreads through the open doors that lead away from it. Each room holds its
floors as the bits of one integer, so all the floors that share a plan are done at once.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.openness import doors_of
from vkcity.world.interiors.plan import BASEMENT, BuildingPlan
from vkcity.world.interiors.rects import Point, grown, holds

NEAR = 0.25  # The camera's near plane can cut through whatever is this close.
STAIR_REACH = 2  # Floors seen along a stair. Its flights fill the well, and block any longer line of sight.


class _Sightlines:
    """The portals of one floor plan, which do not depend on the eye. Floor f is bit f - BASEMENT."""

    def __init__(self, plan: BuildingPlan, layout: FloorPlan) -> None:
        self.doors = doors_of(plan, layout)
        self.floors: list[int] = self.doors.floors.tolist()
        self.bits = sum(1 << floor - BASEMENT for floor in self.floors)
        self.by_seed = self._pack(self.doors.by_seed)
        self.links = [
            (door.outer, door.inner, 1 - door.wall.axis, door.wall.at, door.way_into(door.inner))
            for door in layout.doors
        ]
        behind: dict[int, set[int]] = {}
        for number, room in enumerate(layout.rooms):
            for edge, _ in room.panes:
                behind.setdefault(edge, set()).add(number)
        self.facades = [(edge, behind[edge.number]) for edge in layout.shell.edges if edge.number in behind]
        self.glazed = set().union(*behind.values())
        shell = layout.shell
        self.bounds = grown(shell.bounds, NEAR)
        self.convex = shell.is_box or shell.polygon.convex_hull.area - shell.area < 1e-3

    @cached_property
    def _with_busy(self) -> list[int]:
        return self._pack(self.doors.by_seed | self.doors.busy)

    def open_bits(self, opened: Mapping[int, bool] | None, has_life: bool) -> list[int]:
        states = self.doors.standing_open(opened)
        if has_life:
            return self._with_busy if states is self.doors.by_seed else self._pack(states | self.doors.busy)
        return self.by_seed if states is self.doors.by_seed else self._pack(states)

    def _pack(self, states: NDArray[np.bool_]) -> list[int]:
        spread = np.zeros((states.shape[1], self.bits.bit_length()), bool)
        spread[:, self.doors.floors - BASEMENT] = states.T
        rows = np.packbits(spread, axis=1, bitorder="little").tolist()
        return [int.from_bytes(row, "little") for row in rows]


class _PortalView:
    """One floor plan as seen from one eye."""

    def __init__(
        self,
        plan: BuildingPlan,
        layout: FloorPlan,
        eye: Point,
        opened: Mapping[int, bool] | None,
        slack: float,
        has_life: bool,
    ) -> None:
        if layout not in _SIGHTS:
            _SIGHTS[layout] = _Sightlines(plan, layout)
        self.layout, self.sight, self.eye, self.opened = layout, _SIGHTS[layout], eye, opened
        self.seen = [0] * len(layout.rooms)
        self.fresh, self.margin, self._has_life = False, NEAR + slack, has_life

    def show(self, rooms: Iterable[int], bits: int) -> None:
        bits &= self.sight.bits
        for room in rooms if bits else ():
            if bits & ~self.seen[room]:
                self.seen[room] |= bits
                self.fresh = True

    def show_panes(self, bits: int) -> None:
        for edge, rooms in self.sight.facades:
            if edge.depth(self.eye) < self.margin:
                self.show(rooms, bits)

    def spread(self) -> None:
        """Doors form a tree, so sight goes towards its root and then away from it: two passes."""
        if not self.fresh:
            return
        self.fresh, seen, eye = False, self.seen, self.eye
        open_bits = self.sight.open_bits(self.opened, self._has_life)
        doors = [door for door in zip(open_bits, self.sight.links, strict=True) if door[0]]
        for bits, (outer, inner, axis, at, way) in reversed(doors):
            if seen[inner] and (eye[axis] - at) * way > -self.margin:
                seen[outer] |= seen[inner] & bits
        for bits, (outer, inner, axis, at, way) in doors:
            if seen[outer] and (eye[axis] - at) * way < self.margin:
                seen[inner] |= seen[outer] & bits

    def masks(self) -> NDArray[np.bool_]:
        """Which rooms are seen: a row for each floor's bit, and a column for each room."""
        size = self.sight.bits.bit_length() // 8 + 1
        packed = np.frombuffer(b"".join([bits.to_bytes(size, "little") for bits in self.seen]), np.uint8)
        return np.unpackbits(packed.reshape(-1, size).T, axis=0, bitorder="little").view(bool)


_SIGHTS: WeakKeyDictionary[FloorPlan, _Sightlines] = WeakKeyDictionary()


def visible_rooms(
    plan: BuildingPlan,
    eye: ArrayLike,
    floors: Iterable[int] | None = None,
    opened: Mapping[int, bool] | None = None,
    slack: float = 0.0,
    has_life: bool = False,
) -> dict[int, NDArray[np.bool_]]:
    """For each of these floors, or of all, a mask of the rooms that may be seen from a point of the world.

    That holds up to `slack` metres to any side of it too, provided that all of those places are outside.
    With `has_life`, the doors that people use count as open.
    """
    if not plan.floors:
        return {}
    x, y, z = np.asarray(eye, np.float64).tolist()
    local = tuple(plan.frame.to_local((x, z)).tolist())
    wanted = list(plan.floors if floors is None else floors)
    # Only floors within sight of the wanted ones or of the eye's, along the stair, need be planned.
    here, reach = int((y - plan.base) // plan.floor_height), STAIR_REACH + 1
    steps = (0,) if floors is None else range(-STAIR_REACH, reach)
    near = {floor + step for floor in wanted for step in steps}
    near.update(range(here - reach, here + reach + 1))
    layouts = dict.fromkeys(plan.floors[floor] for floor in near if floor in plan.floors)
    views = {layout: _PortalView(plan, layout, local, opened, slack, has_life) for layout in layouts}
    panes = _show_surroundings(plan, views, local, y)
    if panes is not None:
        _look_through(views.values())
    looks_out = panes is None or any(view.seen[room] for view in views.values() for room in view.sight.glazed)
    if looks_out:
        for view in views.values():
            view.show_panes(-1 if panes is None else panes)
        if any(view.fresh for view in views.values()):
            _look_through(views.values())
    masks = {layout: view.masks() for layout, view in views.items()}
    return {floor: masks[plan.floors[floor]][floor - BASEMENT] for floor in wanted}


def _show_surroundings(
    plan: BuildingPlan, views: Mapping[FloorPlan, _PortalView], eye: Point, y: float
) -> int | None:
    """Mark the rooms at the eye. If it is well inside, returns the bits of floors seen from its windows."""
    panes = None
    view = views.get(plan.floors[BASEMENT]) if y < plan.base - NEAR and BASEMENT in plan.floors else None
    if view and (y < plan.level(BASEMENT) or not view.layout.shell.covers(grown((*eye, *eye), NEAR))):
        view.show(range(len(view.seen)), 1)  # From underground, its walls are culled as back faces.
    slab = plan.floor_height - plan.room_height
    first, last = (int((y + reach - plan.level(0)) // plan.floor_height) for reach in (-NEAR, NEAR + slab))
    for floor in range(first, last + 1):
        layout = plan.floors.get(floor)
        if layout is None or not holds(views[layout].sight.bounds, (*eye, *eye)):
            continue
        view, bit, point = views[layout], 1 << floor - BASEMENT, shapely.points(eye)
        if not shapely.dwithin(layout.shell.polygon, point, NEAR):
            continue
        height = y - plan.level(floor)
        if not NEAR < height < layout.height - NEAR:  # In a slab, or cutting into one.
            view.show(range(len(view.seen)), bit)
        else:
            view.show(np.flatnonzero(shapely.dwithin(layout.polygons, point, NEAR)).tolist(), bit)
            if not shapely.dwithin(layout.shell.boundary, point, NEAR):
                # Higher floors stand within this one, so from a convex floor no window shows them.
                panes = 2 * bit - 1 if view.sight.convex else -1
    return panes


def _look_through(views: Iterable[_PortalView]) -> None:
    """Spread sight through doors, once along the stair, and through doors again."""
    stairs = reach = 0
    for view in views:
        view.spread()
        if view.layout.stair_room is not None:
            stairs |= view.seen[view.layout.stair_room]
    for floors in range(1, STAIR_REACH + 1):
        reach |= stairs << floors | stairs >> floors
    for view in views:
        if view.layout.stair_room is not None:
            view.show([view.layout.stair_room], reach)
            view.spread()
