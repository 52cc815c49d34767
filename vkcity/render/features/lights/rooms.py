"""Keeps the lighting data of each floor near the eye on the GPU, in a detail that goes by distance alone."""

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice
from time import perf_counter
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import building_index_of
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.casters import TrackedBatches
from vkcity.render.features.lights.layouts import BUILDING, MOST_BUILDINGS, NO_LIGHT, STOREY, UNDER_FLOOR
from vkcity.render.features.lights.packing import pack_cells, pack_lights, pack_rooms
from vkcity.render.features.lights.ranking import CANDIDATE
from vkcity.render.features.lights.tables import LightTables, PlacedGrid, Span
from vkcity.render.layouts import TILE
from vkcity.util.lru import lru_get
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.doors import Door
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.geometry import finishes_of
from vkcity.world.interiors.plan import BASEMENT, FINISH, BuildingPlan
from vkcity.world.lighting import lamps as room_lamps
from vkcity.world.lighting.daylight import light_corners
from vkcity.world.lighting.grid import CellGrid, cut_floor
from vkcity.world.lighting.panes import find_panes
from vkcity.world.lighting.shadowing import PARTS, Mirror, floor_casters, mirrors_of
from vkcity.world.lighting.switches import Switches, switches

Key = tuple[int, int]  # A building and a floor.
Point = tuple[float, ...]
KEPT_CUTS = 32
NO_CANDIDATES = np.zeros(0, CANDIDATE)


class Goal(NamedTuple):
    """Load what any eye within `slack` metres of the centre, along each axis, needs."""

    centre: Point
    slack: Point
    night: bool


class LightDetail(IntEnum):
    ROOMS = 0  # Daylight, and the mean light of each room's lamps.
    LIGHTS = 1
    SHADOWS = 2  # Its casters too.


@dataclass
class LayoutGrid:
    """The grid of cells that the floors of one plan share."""

    layout: FloorPlan
    grid: CellGrid
    placed: PlacedGrid

    @cached_property
    def spare(self) -> list[tuple[float, float, int]]:
        return room_lamps.spare_downlights(self.layout, self.grid)


@dataclass
class LitBuilding:
    plan: BuildingPlan
    storeys: Span
    grids: dict[FloorPlan, LayoutGrid] = field(default_factory=dict)


@dataclass
class LitFloor:
    lit_for: tuple | None = None  # All that its lights were made from.
    cast_for: int | None = None  # The world's count of edits when its casters were made.
    spans: list[Span] = field(default_factory=list)
    lamps: Records | None = None
    light_count: int = 0
    candidates: Records = field(default_factory=lambda: NO_CANDIDATES)
    mirrors: list[Mirror] = field(default_factory=list)


class RoomLights:
    def __init__(self, interiors: Interiors, tables: LightTables, casters: TrackedBatches) -> None:
        self.interiors, self._tables, self._casters = interiors, tables, casters
        self.buildings: dict[int, LitBuilding] = {}
        self.storeys: dict[Key, LitFloor] = {}
        self._pending: list[tuple[Key, LightDetail]] = []
        self._unplanned: list[tuple[int, list[tuple[int, range]]]] = []
        self._goal: Goal | None = None
        self._cuts: OrderedDict[tuple[int, FloorPlan], tuple[CellGrid, Records]] = OrderedDict()

    def aim(self, centre: Point, slack: Point, near: dict, night: bool) -> None:
        """`near` is from `Interiors.nearby`."""
        self._goal = Goal(centre, slack, night)
        self._unplanned, self._pending = list(reversed(near.items())), []
        kept = {(building, floor) for building, shapes in near.items() for _, own in shapes for floor in own}
        for key in self.storeys.keys() - kept:
            self._drop_storey(key)
        for building in self.buildings.keys() - near.keys():
            self._drop_building(building)

    def work(self, deadline: float) -> bool:
        """Load floors, nearest first, until the deadline. Returns whether all is done."""
        while self._pending or self._unplanned:
            if not self._pending:
                if not self._plan_floors(*self._unplanned[-1], deadline):
                    break
                self._pending = self._details(*self._unplanned.pop())
            elif self._make(*self._pending.pop()) and perf_counter() > deadline:
                break
        return not (self._pending or self._unplanned)

    def _plan_floors(self, building: int, shapes: list[tuple[int, range]], deadline: float) -> bool:
        """Take at least one step in planning its open floors, and say whether that is done."""
        steps = self.interiors.plan(building).floors.draw_up(self.interiors.open_among(building, shapes))
        return not any(perf_counter() > deadline for _ in islice(steps, 1, None))

    def _details(self, building: int, shapes: list[tuple[int, range]]) -> list[tuple[Key, LightDetail]]:
        """The building's open floors, the nearest last."""
        assert self._goal
        (x, y, z), slack, _ = self._goal
        plan, found = self.interiors.plan(building), []
        across, along = plan.frame.to_local((x, z)).tolist()
        for floor in self.interiors.open_among(building, shapes):
            x0, z0, x1, z1 = plan.floors[floor].shell.bounds
            gap = math.hypot(max(x0 - across, across - x1, 0), max(z0 - along, along - z1, 0))
            gap, over = max(gap - math.hypot(*slack[::2]), 0), y - plan.level(floor)
            rise = max(-over - slack[1], over - slack[1] - plan.floor_height, 0)
            clear = max(-over, over - plan.room_height)
            if gap < layouts.NEAR_GAP[0] and clear < layouts.NEAR_GAP[1] + slack[1]:
                detail = LightDetail.SHADOWS
            else:
                distance = math.hypot(gap, rise * layouts.HEIGHT_COUNTS)
                detail = LightDetail(gap < layouts.LIGHT_GAP and distance < layouts.LIGHT_DISTANCE)
            found.append((-rise, (building, floor), detail))
        return [(key, detail) for _, key, detail in sorted(found)]

    def _make(self, key: Key, detail: LightDetail) -> bool:
        """Bring one floor to this detail. Returns whether there was anything to do."""
        assert self._goal
        storey, interiors, night = self.storeys.setdefault(key, LitFloor()), self.interiors, self._goal.night
        plan = (self.buildings.get(key[0]) or self._add_building(key[0])).plan
        doors = room_lamps.open_doors(plan, key[1], interiors.opened) if detail >= LightDetail.LIGHTS else []
        lit_for = detail, night, doors, dict(interiors.switched.get(key, {}))
        cast_for = interiors.edits if detail is LightDetail.SHADOWS else None
        if (lit_for, cast_for) == (storey.lit_for, storey.cast_for):
            return False
        if lit_for != storey.lit_for:
            self._light(key, detail, switches(interiors, *key, night), doors)
        if cast_for != storey.cast_for:
            self._cast(key, is_near=detail is LightDetail.SHADOWS)
            storey.mirrors = mirrors_of(interiors.floor(*key)) if detail is LightDetail.SHADOWS else []
        storey.lit_for, storey.cast_for = lit_for, cast_for
        return True

    def _light(self, key: Key, detail: LightDetail, state: Switches, doors: list[Door]) -> None:
        storey, own, floor = self.storeys[key], self.buildings[key[0]], key[1]
        grid = self._grid_for(*key)
        layout, lamps = grid.layout, np.zeros(0, room_lamps.LAMP)
        if detail >= LightDetail.LIGHTS:
            if storey.lamps is None:
                storey.lamps = room_lamps.floor_lamps(own.plan, floor, grid.spare)
            lamps = storey.lamps[state.on[storey.lamps["room"]]][:NO_LIGHT]
        self._tables.free(*storey.spans)
        colours, materials = room_lamps.lamp_colours(layout), finishes_of(own.plan, layout).floors
        rooms = self._tables.add("Rooms", pack_rooms(state, colours, materials, layout))
        lights = pack_lights(lamps, room_lamps.rooms_beyond(lamps, doors))
        spans = self._tables.set_storey(
            own.storeys.first + floor - BASEMENT, grid.placed, rooms.first, lights
        )
        storey.spans, storey.light_count, storey.candidates = [rooms, *spans], len(lights), NO_CANDIDATES
        if detail is LightDetail.SHADOWS and spans:
            storey.candidates = candidates(own.plan, key, lamps, spans[0].first)

    def _cast(self, key: Key, is_near: bool) -> None:
        record = self.interiors.record(key[0])
        parts = floor_casters(self.interiors.floor(*key), record) if is_near else [[]] * PARTS
        for part, batches in enumerate(parts):
            self._casters.put((*key, part), batches)

    def near_heights(self) -> tuple[float, float]:
        """The lowest and highest points of the floors that have casters."""
        keys = [key for key, own in self.storeys.items() if own.cast_for is not None]
        near = [(self.buildings[building].plan, floor) for building, floor in keys]
        low = min((plan.level(floor) for plan, floor in near), default=0.0)
        return low, max((plan.level(floor) + plan.room_height for plan, floor in near), default=1.0)

    def mirrors_about(self, eye: Point) -> list[Mirror]:
        """The mirrors of the eye's own room, and of the rooms behind its open doors."""
        for (building, floor), storey in self.storeys.items():
            own = self.buildings[building]
            if storey.mirrors and 0 <= eye[1] - own.plan.level(floor) < own.plan.room_height:
                grid = own.grids[own.plan.floors[floor]].grid
                if (room := grid.room_at(*own.plan.frame.to_local(eye[::2]))) >= 0:
                    doors = room_lamps.open_doors(own.plan, floor, self.interiors.opened)
                    rooms = {room, *(d.outer + d.inner - room for d in doors if room in (d.outer, d.inner))}
                    return [mirror for mirror in storey.mirrors if mirror.room in rooms]
        return []

    def _add_building(self, building: int) -> LitBuilding:
        plan = self.interiors.plan(building)
        top = max(plan.floors)
        storeys = self._tables.add("Storeys", np.zeros(top + 1 - BASEMENT, STOREY))
        frame = *np.divmod(plan.frame.origin, TILE), plan.frame.axis
        record = (*frame, plan.base + FINISH, plan.floor_height, storeys.first - BASEMENT, top, 0)
        self._tables.set_building(building_index_of(building), np.array([record], BUILDING))
        self.buildings[building] = LitBuilding(plan, storeys)
        return self.buildings[building]

    def _grid_for(self, building: int, floor: int) -> LayoutGrid:
        own = self.buildings[building]
        layout = own.plan.floors[floor]
        if layout not in own.grids:
            grid, cells = self._cut(building, layout)
            placed = self._tables.place(grid.low, grid.cuts, cells, layout.height)
            own.grids[layout] = LayoutGrid(layout, grid, placed)
        return own.grids[layout]

    def _cut(self, building: int, layout: FloorPlan) -> tuple[CellGrid, Records]:
        def make() -> tuple[CellGrid, Records]:
            grid = cut_floor(layout)
            corners = light_corners(grid, find_panes(layout, self.interiors.record(building), grid))
            return grid, pack_cells(grid.cuts, grid.rooms, corners)

        return lru_get(self._cuts, (building, layout), make, KEPT_CUTS)

    def prefetch(self, eye: Point) -> Iterator[None]:
        """Cache the grids and the daylight of the floors that this eye would need."""
        for building, shapes in self.interiors.nearby(eye).items():
            floors, own = self.interiors.plan(building).floors, self.buildings.get(building)
            for number in self.interiors.open_among(building, shapes):
                if (building, number) not in self.storeys:
                    yield from floors.draw_up([number])
                    if not own or floors[number] not in own.grids:
                        self._cut(building, floors[number])
                        yield

    def _drop_storey(self, key: Key) -> None:
        self._tables.free(*self.storeys.pop(key).spans)
        self._tables.clear_storey(self.buildings[key[0]].storeys.first + key[1] - BASEMENT)
        self._cast(key, is_near=False)

    def _drop_building(self, building: int) -> None:
        own = self.buildings.pop(building)
        self._tables.set_building(building_index_of(building), np.zeros(1, BUILDING))
        self._tables.free(own.storeys, *(span for grid in own.grids.values() for span in grid.placed[1:]))


def candidates(plan: BuildingPlan, key: Key, lamps: Records, first_light: int) -> Records:
    found, level, (building, floor) = np.zeros(len(lamps), CANDIDATE), plan.level(key[1]), key
    prefix = building_index_of(building) % MOST_BUILDINGS << 40 | (floor & 0xFF) << 32
    found["key"] = lamps["id"] + np.uint64(prefix)
    found["position"][:, ::2] = plan.frame.to_world(lamps["position"][:, ::2])
    found["position"][:, 1] = level + lamps["position"][:, 1].astype(np.float64)
    found["axis"], found["reach"], found["limit"] = plan.frame.axis, lamps["reach"], layouts.LIGHT_DISTANCE
    low, high = np.reshape(plan.floors[floor].shell.bounds, (2, 2))
    found["middle"] = np.insert(plan.frame.to_world((low + high) / 2), 1, level + plan.room_height / 2)
    found["half_size"] = np.insert(high - low, 1, plan.room_height) / 2
    found["depth"] = lamps["position"][:, 1] + UNDER_FLOOR
    found["light"], found["indoors"] = first_light + np.arange(len(lamps)), True
    return found
