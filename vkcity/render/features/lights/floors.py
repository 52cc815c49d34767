"""A floor's lighting as the GPU takes it, in the detail that its distance from the eye calls for."""

import math
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.casters import PackedBatches, pack_batches
from vkcity.render.features.lights.cells import CELL_REACH, CELL_SLACK, cell_centre
from vkcity.render.features.lights.layouts import NO_LIGHT
from vkcity.render.features.lights.packing import pack_cells, pack_lights, pack_rooms
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors, Job, large_task
from vkcity.world.interiors.geometry import finishes_of
from vkcity.world.interiors.plan import BuildingPlan
from vkcity.world.lighting import lamps as room_lamps
from vkcity.world.lighting.daylight import light_corners
from vkcity.world.lighting.grid import CellGrid, cut_floor
from vkcity.world.lighting.panes import find_panes
from vkcity.world.lighting.shadowing import Mirror, floor_casters, mirrors_of
from vkcity.world.lighting.switches import switches
from vkcity.world.sun.path import TimeOfDay

Key = tuple[int, int]  # A building and a floor.
Point = tuple[float, ...]


class LightDetail(IntEnum):
    ROOMS = 0  # Daylight, and the mean light of each room's lamps.
    LIGHTS = 1
    SHADOWS = 2  # Its casters too.


class FloorLighting(NamedTuple):
    rooms: Records
    lamps: Records  # Those that are on,
    lights: Records  # and the same for shaders.


class FloorCasters(NamedTuple):
    parts: list[PackedBatches]
    mirrors: list[Mirror]

    def has_any(self, ids: Collection[int]) -> bool:
        return any(
            np.isin(batch.instances["id"], list(ids)).any() for part in self.parts for batch, _ in part
        )


def forecast(interiors: Interiors, eye: Point, time_of_day: TimeOfDay) -> Iterator[Job | None]:
    night = time_of_day.is_night
    for (building, floor), detail in (yield from interiors.task(floors_near, cell_centre(eye)).run()).items():
        yield layout_cells, building, interiors.plan(building).floors[floor].floors[0]
        yield floor_lighting, building, floor, night, detail >= LightDetail.LIGHTS
        if detail is LightDetail.SHADOWS:
            yield packed_casters, building, floor


def floors_near(interiors: Interiors, centre: Point) -> Steps[dict[Key, LightDetail]]:
    """The floors that any eye in the cell with this centre needs, nearest first, and their detail."""
    found: dict[Key, LightDetail] = {}
    for building, shapes in interiors.nearby(centre, interiors.radius + CELL_REACH).items():
        plan, floors = interiors.plan(building), interiors.open_among(building, shapes)
        yield from plan.floors.draw_up(floors)
        found |= {(building, floor): detail for floor, detail in _details(plan, floors, centre)}
    return found


def _details(plan: BuildingPlan, floors: list[int], centre: Point) -> list[tuple[int, LightDetail]]:
    (x, y, z), slack, found = centre, CELL_SLACK, []
    across, along = plan.frame.to_local((x, z)).tolist()
    for floor in floors:
        x0, z0, x1, z1 = plan.floors[floor].shell.bounds
        gap = math.hypot(max(x0 - across, across - x1, 0), max(z0 - along, along - z1, 0))
        gap, over = max(gap - math.hypot(*slack[::2]), 0), y - plan.level(floor)
        rise = max(-over - slack[1], over - slack[1] - plan.floor_height, 0)
        clear = max(-over, over - plan.room_height)
        if gap < layouts.NEAR_GAP[0] and clear < layouts.NEAR_GAP[1] + slack[1]:
            detail = LightDetail.SHADOWS
        else:
            distance = math.hypot(gap, rise * layouts.HEIGHT_COUNTS)
            is_lit = gap < layouts.LIGHT_GAP and distance < layouts.LIGHT_DISTANCE
            detail = LightDetail.LIGHTS if is_lit else LightDetail.ROOMS
        found.append((rise, -floor, detail))
    return [(-floor, detail) for _, floor, detail in sorted(found)]


def layout_cells(interiors: Interiors, building: int, floor: int) -> Steps[tuple[CellGrid, Records]]:
    """The grid and the daylight of all the floors that share a plan. `floor` is the lowest of them."""
    grid = cut_floor(layout := interiors.plan(building).floors[floor])
    yield
    corners = light_corners(grid, find_panes(layout, interiors.record(building), grid))
    return grid, pack_cells(grid.cuts, grid.rooms, corners)


def floor_lighting(
    interiors: Interiors, building: int, floor: int, night: bool, has_lights: bool
) -> Steps[FloorLighting]:
    """A floor's rooms and lamps, with its switches and doors as they now are."""
    plan, lamps, doors = interiors.plan(building), np.zeros(0, room_lamps.LAMP), []
    layout, state = plan.floors[floor], switches(interiors, building, floor, night)
    if has_lights:
        spare = yield from interiors.task(_spare_downlights, building, layout.floors[0]).run()
        standing = yield from interiors.floor(building, floor).standing().run()
        lamps = room_lamps.floor_lamps(plan, floor, standing, spare)
        lamps = lamps.compress(state.on[lamps["room"]])[:NO_LIGHT]
        doors = room_lamps.open_doors(plan, floor, interiors.opened)
    rooms = pack_rooms(state, room_lamps.lamp_colours(layout), finishes_of(plan, layout).floors, layout)
    return FloorLighting(rooms, lamps, pack_lights(lamps, room_lamps.rooms_beyond(lamps, doors)))


@large_task
def packed_casters(interiors: Interiors, building: int, number: int) -> Steps[FloorCasters]:
    """A floor's casters and mirrors, with its doors and drawers as they now are."""
    floor = interiors.floor(building, number)
    yield from floor.prepare()
    yield from floor.standing().steps()
    parts = floor_casters(floor, interiors.record(building))
    yield
    return FloorCasters(list(map(pack_batches, parts)), mirrors_of(floor))


def _spare_downlights(
    interiors: Interiors, building: int, floor: int
) -> Steps[list[tuple[float, float, int]]]:
    grid, _ = yield from interiors.task(layout_cells, building, floor).run()
    return room_lamps.spare_downlights(interiors.plan(building).floors[floor], grid)
