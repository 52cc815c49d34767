"""Finishes a floor's plan from its draft: rooms, their kinds, and doors that a walker can use."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import shapely

from vkcity.util.stepwise import Steps
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.core import Core
from vkcity.world.interiors.doors import connect
from vkcity.world.interiors.floors import FloorPlan, Room, doorstep
from vkcity.world.interiors.kinds import CUPBOARD, HOMES, RoomSurvey, choose_kinds, suit_doors
from vkcity.world.interiors.layout import Programme, Role, Space
from vkcity.world.interiors.partition import Partition, tile_spaces
from vkcity.world.interiors.rects import Rect, grown, key, middle, overlap
from vkcity.world.interiors.regions import Region
from vkcity.world.interiors.shell import Entrance, Shell
from vkcity.world.interiors.tiling import FloorRim

# Metres from a door to the outline, where walls taper and window frames stand, and the extra on a slant.
FACADE_JAMB, SLANT_JAMB = 0.3, 0.6
LARGEST_STAIR_HALL, LARGEST_HOUSE_HALL = 30.0, 13.0


class FloorSpec(NamedTuple):
    """The inputs to `plan_floor` that all the floors sharing one plan have in common."""

    floors: tuple[int, ...]
    programme: Programme
    core: Core | None
    entrance: Entrance | None
    height: float


def plan_floor(shell: Shell, spaces: Sequence[Space], spec: FloorSpec) -> Steps[FloorPlan]:
    """The finished plan. An unreachable room, or one whose entrance is blocked, merges with a neighbour."""
    tiling = tile_spaces(shell, spaces)
    yield
    partition = Partition(shell, spaces, tiling)
    while True:
        yield
        assembly = _FloorAssembly(partition, spec)
        yield
        floor, cut_off = assembly.finish()
        walls = floor.walls if cut_off else []
        frontier = [wall for wall in walls if (wall.before in cut_off) != (wall.after in cut_off)]
        if not frontier:
            return floor
        lifts = {number for number, kind in enumerate(assembly.kinds) if kind is RoomKind.ELEVATOR} - cut_off
        wall = max(frontier, key=lambda w: (lifts.isdisjoint((w.before, w.after)), w.high - w.low))
        partition.join(wall.before, wall.after)
        partition.settle()


class _FloorAssembly:
    def __init__(self, partition: Partition, spec: FloorSpec) -> None:
        self.partition, self.spec, self.regions = partition, spec, partition.regions()
        self.well = spec.core.well if spec.core else None
        self.panes = _panes(partition.rims, len(self.regions))
        self.stair_room = self.entrance_room = None
        if self.well:
            spot = grown(middle(self.well.rect) * 2, 0.1)
            holds = (overlap(region.bounds, spot) and region.covers(spot) for region in self.regions)
            self.stair_room = next(room for room, is_held in enumerate(holds) if is_held)
        if spec.entrance:
            pane = spec.entrance.edge.number, spec.entrance.bay
            self.entrance_room = next(room for room, own in enumerate(self.panes) if pane in own)
        self.surveys = [self._survey(room, region) for room, region in enumerate(self.regions)]
        self.kinds = choose_kinds(self.surveys, spec.programme)
        # Only in these rooms can a door's approach be inside the room and yet out of a walker's reach.
        lifts = {room for room, kind in enumerate(self.kinds) if kind == RoomKind.ELEVATOR}
        irregular = {room for room, region in enumerate(self.regions) if not region.is_rect}
        self._obstructed = lifts | irregular | {self.stair_room}
        self._walkable: dict[int, shapely.Polygon | None] = {}

    def finish(self) -> tuple[FloorPlan, set[int]]:
        """The plan, and the rooms that cannot be reached in it."""
        partition, spec, kinds = self.partition, self.spec, self.kinds
        start = (self.stair_room if self.well else self.entrance_room) or 0
        dwellings = [survey.dwelling for survey in self.surveys]
        doors = connect(partition.walls, start, kinds, dwellings, _jambs(partition.rims), self._is_free)
        suit_doors(kinds, dwellings, self.surveys, [(door.outer, door.inner) for door in doors])
        rooms = list(map(Room, kinds, dwellings, self.regions, self.panes))
        cut_off = set(range(len(rooms))).difference([start], (door.inner for door in doors))
        if spec.entrance and self.entrance_room is not None and not cut_off:
            step = grown(middle(doorstep(spec.entrance)) * 2, 0.3)
            if not self._is_free(self.entrance_room, step):
                cut_off = {self.entrance_room}
        floor = FloorPlan(
            spec.floors, partition.shell, rooms, partition.walls, partition.rims, doors,
            self.well, self.stair_room, spec.entrance, self.entrance_room, spec.height,
        )  # fmt: skip
        return floor, cut_off

    def _survey(self, room: int, region: Region) -> RoomSurvey:
        _, role, dwelling = self.partition.spaces[room]
        has_stair, has_entrance = room == self.stair_room, room == self.entrance_room
        if has_stair or has_entrance:
            role = _role(role, region.area, self.spec.programme, has_stair, has_entrance)
        usable = role <= Role.ROOM and region.is_as_wide_as(CUPBOARD)
        dwelling *= role <= Role.HALL
        return RoomSurvey(role, dwelling, region.area, usable, bool(self.panes[room]), has_entrance)

    def _is_free(self, room: int, rect: Rect) -> bool:
        region, core = self.regions[room], self.spec.core
        if not region.covers(rect):
            return False
        if room not in self._obstructed:
            return True
        if core and self.kinds[room] is RoomKind.ELEVATOR:
            return overlap(grown(rect, 0.01), core.front)
        well = self.well if room == self.stair_room else None
        if room not in self._walkable:
            self._walkable[room] = (
                region.walkable(well.rect, middle(well.landing)) if well else region.walkable()
            )
        if well and overlap(rect, well.rect):
            return False
        walkable = self._walkable[room]
        return walkable is None or bool(shapely.intersects_xy(walkable, *middle(rect)))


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


def _panes(rims: Sequence[FloorRim], rooms: int) -> list[list[tuple[int, int]]]:
    panes: list[list[tuple[int, int]]] = [[] for _ in range(rooms)]
    for start, end, edge, room in rims:
        if edge.bays:
            first = math.ceil(edge.share(start) * edge.bays - 0.5)
            last = math.ceil(edge.share(end) * edge.bays - 0.5)
            panes[room] += [(edge.number, bay) for bay in range(first, last)]
    return panes


def _jambs(rims: Sequence[FloorRim]) -> dict[tuple[int, int], float]:
    jambs: dict[tuple[int, int], float] = {}
    for start, end, edge, _ in rims:
        slant = min(abs(edge.x1 - edge.x0), abs(edge.z1 - edge.z0)) / edge.length
        if slant:
            jambs[key(start)] = jambs[key(end)] = FACADE_JAMB + SLANT_JAMB * slant
        else:
            jambs.setdefault(key(start), FACADE_JAMB)
    return jambs
