"""One floor's plan: its rooms, walls and doors, and what the furnisher needs to know of them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.interior.core import FRAME_DEPTH, HALF_WALL, Core, Well
from vkcity.world.interior.doors import Door, connect
from vkcity.world.interior.kinds import HOMES, Survey, choose_kinds
from vkcity.world.interior.layout import Programme, Role, Space
from vkcity.world.interior.partition import Partition, Rim, Wall, key
from vkcity.world.interior.rects import TINY, Point, Rect, area, grown, holds, inscribed, narrowness, overlap
from vkcity.world.interior.shell import Entrance, Shell
from vkcity.world.rooms import CLEARANCE, ROOM, RoomKind, Side

ENTRANCE_DEPTH = 1.4
FACADE_JAMB, PARTY_JAMB = 0.6, 0.28  # From a door to the outline, where its wall tapers and frames stand.
NEAR_WALL = 0.25  # A wall this near a side of a room's rectangle still stands along it.
FLUSH = 0.02  # Things can lean on a wall that is this near.
WALLED = 0.95  # The share of a side that must be wall.
LARGEST_STAIR_HALL, LARGEST_HOUSE_HALL = 30.0, 13.0


@dataclass(frozen=True, eq=False)
class Room:
    kind: RoomKind
    dwelling: int  # Rooms of one flat share a number above zero.
    polygon: shapely.Polygon  # To the centre lines of its walls, in the building's frame.
    body: Rect  # The largest rectangle in the polygon.
    panes: list[tuple[int, int]]  # Edge in `Buildings.outlines`, and bay. The entrance's bay is one.


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Shared by all the floors that are alike. Rooms are numbered by their place in `rooms`."""

    shell: Shell
    rooms: list[Room]
    walls: list[Wall]
    rims: list[Rim]
    doors: list[Door]  # A tree that grows from the stair, or else from the entrance.
    well: Well | None
    stair_room: int | None
    entrance: Entrance | None
    entrance_room: int | None
    height: float  # From the floor's finish to the ceiling.

    def doors_of(self, room: int) -> list[int]:
        return [number for number, door in enumerate(self.doors) if room in (door.outer, door.inner)]

    @cached_property
    def polygons(self) -> NDArray[np.object_]:
        return np.array([room.polygon for room in self.rooms])

    @cached_property
    def records(self) -> NDArray[np.void]:
        """A ROOM for each room."""
        lines: list[list] = [[] for _ in self.rooms]
        for axis, at, before, after, low, high in self.walls:
            lines[before].append((3 - axis, at, at, low, high, None))
            lines[after].append((1 - axis, at, at, low, high, None))
        for start, end, edge, room in self.rims:
            axis = int(abs(end[1] - start[1]) > abs(end[0] - start[0]))
            side = 1 - axis + 2 * ((end[axis] > start[axis]) == bool(axis))
            lines[room].append(
                (side, start[1 - axis], end[1 - axis], *sorted((start[axis], end[axis])), edge.bays)
            )
        rooms = enumerate(zip(self.rooms, lines, strict=True))
        return np.array(
            [(n, room.kind, *_free_floor(room.body, near), self.height) for n, (room, near) in rooms], ROOM
        )

    @cached_property
    def clearances(self) -> NDArray[np.void]:
        rects = [(room, door.clearance(room)) for door in self.doors for room in (door.outer, door.inner)]
        if self.well and self.stair_room is not None:
            rects += [(self.stair_room, self.well.rect), (self.stair_room, self.well.landing)]
        if self.entrance and self.entrance_room is not None:
            rects.append((self.entrance_room, doorstep(self.entrance)))
        return np.array(rects, CLEARANCE)


def doorstep(entrance: Entrance) -> Rect:
    """The floor inside the street door."""
    edge, (x, z) = entrance.edge, entrance.centre
    dx, dz = (edge.x1 - edge.x0) / edge.length, (edge.z1 - edge.z0) / edge.length
    half, depth = entrance.width / 2, ENTRANCE_DEPTH / 2
    x, z = x - dz * depth, z + dx * depth
    reach_x, reach_z = abs(dx) * half + abs(dz) * depth, abs(dz) * half + abs(dx) * depth
    return x - reach_x, z - reach_z, x + reach_x, z + reach_z


def _free_floor(body: Rect, lines: Sequence[tuple]) -> tuple[list[float], list[Side]]:
    """A room's rectangle between wall faces, and its sides, from the walls and outline around the room."""
    walled, glazed = [0.0] * 4, [False] * 4
    for side, first, last, low, high, bays in lines:
        gaps = abs(first - body[side]), abs(last - body[side])
        shared = min(high, body[3 - side % 2]) - max(low, body[1 - side % 2])
        if shared > TINY:
            glazed[side] |= bool(bays) and min(gaps) < NEAR_WALL
            walled[side] += shared * (max(gaps) < (NEAR_WALL if bays else FLUSH))
    rect, sides = [], []
    for side in range(4):
        inset = FRAME_DEPTH if glazed[side] else HALF_WALL
        rect.append(body[side] + (inset if side < 2 else -inset))
        whole = walled[side] > WALLED * (body[3 - side % 2] - body[1 - side % 2])
        sides.append(Side.OPEN if not whole else Side.WINDOWS if glazed[side] else Side.WALL)
    return rect, sides


def plan_floor(
    shell: Shell,
    spaces: Sequence[Space],
    programme: Programme,
    core: Core | None,
    entrance: Entrance | None,
    height: float,
) -> FloorPlan:
    """Build the draft's walls and doors. A room that no door can reach joins a neighbour."""
    partition = Partition(shell, spaces)
    shapes: dict[tuple[int, ...], tuple[shapely.Polygon, Rect]] = {}
    while True:
        faces = {room: tuple(faces) for room, faces in partition.rooms().items()}
        shapes.update(
            {group: _shape(partition, room, group) for room, group in faces.items() if group not in shapes}
        )
        floor = _assemble(
            partition,
            {room: shapes[group] for room, group in faces.items()},
            programme,
            core,
            entrance,
            height,
        )
        reached = {floor.stair_room if core else floor.entrance_room, *(door.inner for door in floor.doors)}
        frontier = [wall for wall in floor.walls if (wall.before in reached) != (wall.after in reached)]
        if not frontier:
            return floor
        lifts = {
            number for number, room in enumerate(floor.rooms) if room.kind is RoomKind.ELEVATOR
        } & reached
        wall = max(
            frontier, key=lambda wall: (lifts.isdisjoint((wall.before, wall.after)), wall.high - wall.low)
        )
        leaders = list(faces)
        partition.join(leaders[wall.before], leaders[wall.after])
        partition.settle()


def _shape(partition: Partition, room: int, faces: Sequence[int]) -> tuple[shapely.Polygon, Rect]:
    """A room's polygon and the largest rectangle in it."""
    if len(faces) == 1:
        polygon, bounds = partition.faces[room], tuple(partition.bounds[room])
    else:
        x0, z0, x1, z1 = zip(*(partition.bounds[face] for face in faces), strict=True)
        polygon, bounds = None, (min(x0), min(z0), max(x1), max(z1))
    if area(bounds) - partition.areas[room] < 1e-6:
        return polygon or shapely.box(*bounds), bounds
    polygon = polygon or shapely.coverage_union_all(partition.faces[list(faces)])
    edges = [(*start, *end) for start, end, _, inside in partition.rims if inside == room]
    edges += [(*w.point(w.low), *w.point(w.high)) for w in partition.walls if room in (w.before, w.after)]
    return polygon, next(inscribed(np.round(edges, 7).tolist(), TINY), (*bounds[:2], *bounds[:2]))


def _assemble(
    partition: Partition,
    shapes: dict[int, tuple[shapely.Polygon, Rect]],
    programme: Programme,
    core: Core | None,
    entrance: Entrance | None,
    height: float,
) -> FloorPlan:
    well = core.well if core else None
    number = {leader: number for number, leader in enumerate(shapes)}
    walls = [Wall(axis, at, number[a], number[b], low, high) for axis, at, a, b, low, high in partition.walls]
    rims = [Rim(start, end, edge, number[room]) for start, end, edge, room in partition.rims]
    polygons, bodies = zip(*shapes.values(), strict=True)
    panes = _panes(rims)
    stair_room = _room_at(polygons, _middle(well.rect)) if well else None
    door = (entrance.edge.number, entrance.bay) if entrance else None
    entrance_room = next((room for room, owned in panes.items() if door in owned), None)

    surveys = []
    for leader, room in number.items():
        space, size = partition.spaces[leader], partition.areas[leader]
        role = _role(space.role, size, programme, room == stair_room, room == entrance_room)
        surveys.append(
            Survey(
                role, space.dwelling * (role <= Role.HALL), size, narrowness(bodies[room]), bool(panes[room])
            )
        )
    kinds = choose_kinds(surveys, programme)
    rooms = [Room(kinds[n], surveys[n].dwelling, polygons[n], bodies[n], panes[n]) for n in range(len(kinds))]

    def is_free(room: int, rect: Rect) -> bool:
        if well and room == stair_room and overlap(rect, well.rect):
            return False
        if core and kinds[room] is RoomKind.ELEVATOR and not overlap(grown(rect, 0.01), core.front):
            return False
        return holds(bodies[room], rect) or polygons[room].covers(shapely.box(*grown(rect, -TINY)))

    jambs: dict[tuple[int, int], float] = {}
    for first, last, edge, _ in rims:
        plain = not edge.bays and (edge.x0 == edge.x1 or edge.z0 == edge.z1)
        for end in (key(first), key(last)):
            jambs[end] = max(jambs.get(end, 0), PARTY_JAMB if plain else FACADE_JAMB)
    start = stair_room if well else entrance_room
    dwellings = {room: survey.dwelling for room, survey in enumerate(surveys)}
    doors = connect(walls, start or 0, dict(enumerate(kinds)), dwellings, jambs, is_free)
    return FloorPlan(
        partition.shell, rooms, walls, rims, doors, well, stair_room, entrance, entrance_room, height
    )


def _role(role: Role, size: float, programme: Programme, has_stair: bool, has_entrance: bool) -> Role:
    if has_stair and size < LARGEST_STAIR_HALL:
        return Role.STAIRS
    if has_stair and role is Role.STAIRS and (programme in HOMES or size > 2 * LARGEST_STAIR_HALL):
        return Role.ROOM
    if has_entrance and programme in HOMES and role is not Role.CORRIDOR:
        return Role.HALL if size < LARGEST_HOUSE_HALL else Role.ROOM
    if has_entrance and programme is not Programme.WAREHOUSE and role is not Role.CORRIDOR:
        return Role.LOBBY
    return role


def _middle(rect: Rect) -> Point:
    return (rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2


def _room_at(polygons: Sequence[shapely.Polygon], point: Point) -> int:
    return int(shapely.intersects_xy(polygons, *point).argmax())


def _panes(rims: Sequence[Rim]) -> dict[int, list[tuple[int, int]]]:
    panes = defaultdict(list)
    for start, end, edge, room in rims:
        if edge.bays:
            first, last = (math.ceil(edge.share(point) * edge.bays - 0.5) for point in (start, end))
            panes[room] += [(edge.number, bay) for bay in range(first, last)]
    return panes
