"""Keeps the lighting data of each floor near the eye on the GPU, in a detail that goes by distance alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import building_index_of
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.casters import TrackedBatches
from vkcity.render.features.lights.floors import (
    FloorCasters,
    FloorLighting,
    Key,
    LightDetail,
    Point,
    floor_lighting,
    floors_near,
    forecast,
    layout_cells,
    packed_casters,
)
from vkcity.render.features.lights.layouts import BUILDING, MOST_BUILDINGS, STOREY, UNDER_FLOOR
from vkcity.render.features.lights.ranking import CANDIDATE
from vkcity.render.features.lights.tables import LightTables, PlacedGrid, Span
from vkcity.render.layouts import TILE
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.plan import BASEMENT, FINISH, BuildingPlan
from vkcity.world.lighting import lamps as room_lamps
from vkcity.world.lighting.grid import CellGrid
from vkcity.world.lighting.shadowing import PARTS, Mirror

NO_CANDIDATES = np.zeros(0, CANDIDATE)
NO_CASTERS = FloorCasters([[]] * PARTS, [])


@dataclass
class LitBuilding:
    plan: BuildingPlan
    storeys: Span
    grids: dict[FloorPlan, tuple[CellGrid, PlacedGrid]] = field(default_factory=dict)


@dataclass
class LitFloor:
    goal: tuple | None = None  # The detail, the time of day and the count of edits that it is ready for.
    lit_for: tuple | None = None  # All that its lights were made from.
    cast_for: int | None = None  # The world's count of edits when its casters were made.
    spans: list[Span] = field(default_factory=list)
    light_count: int = 0
    candidates: Records = field(default_factory=lambda: NO_CANDIDATES)
    mirrors: list[Mirror] = field(default_factory=list)


class RoomLights:
    forecast = staticmethod(forecast)

    def __init__(self, interiors: Interiors, tables: LightTables, casters: TrackedBatches) -> None:
        self.interiors, self._tables, self._casters = interiors, tables, casters
        self.buildings: dict[int, LitBuilding] = {}
        self.storeys: dict[Key, LitFloor] = {}
        self._steps: Iterator[None] = iter(())

    def aim(self, centre: Point, night: bool) -> None:
        """Start loading what any eye in the cell with this centre needs."""
        self._steps = self._load(centre, night)

    def work(self, deadline: float) -> bool:
        """Load floors, nearest first, until the deadline. Returns whether all is done."""
        return not any(perf_counter() > deadline for _ in self._steps)

    def _load(self, centre: Point, night: bool) -> Iterator[None]:
        near = yield from self.interiors.task(floors_near, centre).run()
        for key in self.storeys.keys() - near.keys():
            self._drop_storey(key)
        for building in self.buildings.keys() - {building for building, _ in near}:
            self._drop_building(building)
        edits = self.interiors.edits
        for key, detail in near.items():
            if key not in self.storeys or self.storeys[key].goal != (detail, night, edits):
                yield from self._make(key, detail, night)
                self.storeys[key].goal = detail, night, edits

    def _make(self, key: Key, detail: LightDetail, night: bool) -> Iterator[None]:
        """Bring one floor to this detail. What the user has edited is made here, and not cached."""
        interiors, has_lights = self.interiors, detail >= LightDetail.LIGHTS
        own = self.buildings.get(key[0]) or self._add_building(key[0])
        storey, switched = self.storeys.setdefault(key, LitFloor()), dict(interiors.switched.get(key, {}))
        storey.goal = None
        has_doors = (
            has_lights and bool(interiors.opened) and interiors.floor(*key).has_door_among(interiors.opened)
        )
        lit_for = detail, night, has_doors and interiors.floor(*key).door_states, switched
        if lit_for != storey.lit_for:
            if (layout := own.plan.floors[key[1]]) not in own.grids:
                grid, cells = yield from interiors.task(layout_cells, key[0], layout.floors[0]).run()
                own.grids[layout] = grid, self._tables.place(grid.low, grid.cuts, cells, layout.height)
            job = *key, night, has_lights
            steps = (
                floor_lighting(interiors, *job)
                if has_doors or switched
                else interiors.task(floor_lighting, *job).run()
            )
            self._light(key, detail, (yield from steps))
            storey.lit_for = lit_for
            yield
        if (cast_for := interiors.edits if detail is LightDetail.SHADOWS else None) != storey.cast_for:
            casters = (
                NO_CASTERS if cast_for is None else (yield from interiors.task(packed_casters, *key).run())
            )
            if interiors.opened and casters.has_any(interiors.opened):
                casters = yield from packed_casters(interiors, *key)
            self._cast(key, casters)
            storey.cast_for, storey.mirrors = cast_for, casters.mirrors
            yield

    def _light(self, key: Key, detail: LightDetail, made: FloorLighting) -> None:
        storey, own, floor = self.storeys[key], self.buildings[key[0]], key[1]
        self._tables.free(*storey.spans)
        rooms, (_, grid) = self._tables.add("Rooms", made.rooms), own.grids[own.plan.floors[floor]]
        spans = self._tables.set_storey(own.storeys.first + floor - BASEMENT, grid, rooms.first, made.lights)
        storey.spans, storey.light_count, storey.candidates = [rooms, *spans], len(made.lights), NO_CANDIDATES
        if detail is LightDetail.SHADOWS and spans:
            storey.candidates = candidates(own.plan, key, made.lamps, spans[0].first)

    def _cast(self, key: Key, casters: FloorCasters) -> None:
        for part, batches in enumerate(casters.parts):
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
                grid = own.grids[own.plan.floors[floor]][0]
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

    def _drop_storey(self, key: Key) -> None:
        self._tables.free(*self.storeys.pop(key).spans)
        self._tables.clear_storey(self.buildings[key[0]].storeys.first + key[1] - BASEMENT)
        self._cast(key, NO_CASTERS)

    def _drop_building(self, building: int) -> None:
        own = self.buildings.pop(building)
        self._tables.set_building(building_index_of(building), np.zeros(1, BUILDING))
        self._tables.free(own.storeys, *(span for _, grid in own.grids.values() for span in grid[1:]))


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
