"""Commuters are planned by traffic tile: a square of districts, which depends on the seed and its place.

They differ from the geometry's tiles. A pedestrians' tile overlaps four of those, and cars roam past theirs.
"""

import math
from collections import OrderedDict
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Seeds
from vkcity.errors import InputError
from vkcity.scene.camera import Point
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim import models
from vkcity.sim.commuters.circuits import RING, find_circuits
from vkcity.sim.commuters.driving import Driving
from vkcity.sim.commuters.walking import Sidewalks, walkers
from vkcity.sim.figures import figures
from vkcity.sim.groups import AgentGroup
from vkcity.sim.helicopters import flights, helicopters
from vkcity.sim.layouts import ORIGIN_GRID
from vkcity.sim.timetables import Timetable
from vkcity.sim.visits import Visitors
from vkcity.util.hashing import derive
from vkcity.util.lru import lru_get
from vkcity.world.city import City
from vkcity.world.city.endless import FARTHEST
from vkcity.world.city.lattice import Patch
from vkcity.world.city.zoning import Land
from vkcity.world.tiles.tile import OVERHANG, TALLEST
from vkcity.world.tiles.tiling import Tiling

KEPT = 96  # Traffic tiles.
TRAFFIC_TILES_A_DOWNTOWN = 3  # About. They share `traffic.helicopters`.


class Division(NamedTuple):
    side: int  # In cells of the lattice.
    shift: int  # East and south of the origin.
    spill: int  # How far east and south of their traffic tile its agents go.
    ceiling: float  # Metres above the ground that none of them passes.


DIVISIONS = {
    "car": Division(RING, 0, RING - 1, 10.0),
    "person": Division(2, 1, 0, 10.0),
    "helicopter": Division(3, 1, 0, 2 * TALLEST),
}


class Rules(NamedTuple):
    """All that a traffic tile depends on, besides the city."""

    seed: int
    traffic: TrafficSettings
    middle: Patch  # The part that is made at the start, whose helipads are already in use.


class TrafficTile(NamedTuple):
    kind: str
    column: int  # In traffic tiles.
    row: int

    @property
    def patch(self) -> Patch:
        side, shift, *_ = DIVISIONS[self.kind]
        west, north = self.column * side + shift, self.row * side + shift
        return Patch(west, north, west + side, north + side)

    @property
    def roamed(self) -> Patch:
        (west, north, east, south), spill = self.patch, DIVISIONS[self.kind].spill
        return Patch(west, north, east + spill, south + spill)


class Commuters:
    """Which traffic tiles lie where, and the groups of those that were asked for last."""

    def __init__(self, tiling: Tiling, rules: Rules) -> None:
        self.tiling, self.rules, traffic = tiling, rules, rules.traffic
        counts = {"car": traffic.cars, "person": traffic.people, "helicopter": traffic.helicopters}
        self.kinds = [kind for kind, count in counts.items() if count != 0]
        self._kept: OrderedDict[TrafficTile, AgentGroup | None] = OrderedDict()

    def tiles_near(self, kind: str, point: Point, reach: float) -> list[TrafficTile]:
        """The tiles whose agents may come within `reach` metres of a point, nearest first."""
        (x, y, z), (side, shift, spill, ceiling), master = point, DIVISIONS[kind], self.tiling.master
        above = max(y - self.tiling.ground.span[1] - ceiling, 0)
        if kind not in self.kinds or above > reach:
            return []
        reach = math.sqrt(reach**2 - above**2) + OVERHANG
        cells = master.lattice.patch_over(x - reach, z - reach, x + reach, z + reach)
        cells = cells.within(master.extent) if master.extent else cells
        found = []
        for row in range((cells.north - shift - spill) // side, -((shift - cells.south) // side)):
            for column in range((cells.west - shift - spill) // side, -((shift - cells.east) // side)):
                tile = TrafficTile(kind, column, row)
                west, north, east, south = master.lattice.bounds(tile.roamed)
                if (gap := math.hypot(max(west - x, x - east, 0), max(north - z, z - south, 0))) < reach:
                    found.append((gap, tile))
        return [tile for _, tile in sorted(found)]

    def box(self, tile: TrafficTile) -> tuple[Point, Point]:
        """The low and the high corner of a box that the tile's agents never leave."""
        (west, north, east, south), (low, high) = (
            self.tiling.master.lattice.bounds(tile.roamed),
            self.tiling.ground.span,
        )
        top = high + DIVISIONS[tile.kind].ceiling
        return (west - OVERHANG, low, north - OVERHANG), (east + OVERHANG, top, south + OVERHANG)

    def has(self, tile: TrafficTile) -> bool:
        return tile in self._kept

    def group(self, tile: TrafficTile) -> AgentGroup | None:
        return lru_get(self._kept, tile, lambda: make_group(self.tiling, (self.rules, tile)), KEPT)

    def keep(self, tile: TrafficTile, group: AgentGroup | None) -> None:
        """Cache a group that a worker process made."""
        lru_get(self._kept, tile, lambda: group, KEPT)

    def groups_near(self, kind: str, point: Point, reach: float) -> list[AgentGroup]:
        """The groups of `tiles_near`, in an order that does not depend on the point."""
        if max(abs(point[0]), abs(point[2])) > FARTHEST:
            raise InputError(f"Agents are listed up to {FARTHEST / 1000:,.0f} km from the origin.")
        return [group for tile in sorted(self.tiles_near(kind, point, reach)) if (group := self.group(tile))]

    def pedestrians_of(self, building: int) -> AgentGroup | None:
        """The group that may visit the building with this number."""
        if "person" not in self.kinds or not (cell := self.tiling.master.cell_of(building)):
            return None
        side, shift, *_ = DIVISIONS["person"]
        return self.group(TrafficTile("person", *((at - shift) // side for at in cell)))


def make_group(tiling: Tiling, order: tuple[Rules, TrafficTile]) -> AgentGroup | None:
    """The agents of a traffic tile, or None if it has none."""
    rules, tile = order
    west, north, east, south = tiling.master.lattice.bounds(tile.roamed)
    if math.hypot(max(-west, east), max(-north, south)) < rules.traffic.radius:
        return None
    origin = ORIGIN_GRID * complex(*np.round(np.array([west + east, north + south]) / 2 / ORIGIN_GRID))
    make = {"car": _cars, "person": _people, "helicopter": _helicopters}[tile.kind]
    return make(tiling, rules, tile, origin, derive(rules.seed, *tile))


def _cars(
    tiling: Tiling, rules: Rules, tile: TrafficTile, origin: complex, _seed: Seeds
) -> AgentGroup | None:
    if not (city := tiling.city(tile.roamed)):
        return None
    circuits = find_circuits(city.roads, city.plan, tile.patch, tile.patch, rules.traffic.radius)
    if not len(circuits.ids):
        return None
    rides, ids = Driving(city.roads, circuits).rides(origin)
    if not len(ids):
        return None
    return AgentGroup(rides, models.car_instances(ids, rules.traffic.car_model), None, origin)


def _people(
    tiling: Tiling, rules: Rules, tile: TrafficTile, origin: complex, seed: Seeds
) -> AgentGroup | None:
    if not (chunk := tiling.chunk(tiling.city(tile.patch))):
        return None
    around = City(tiling.master.part(tile.patch.grown(RING - 1)), tiling.ground, tiling.side)
    pavements = Sidewalks(around, tile.patch, rules.traffic.radius, rules.traffic.cars != 0)
    if not (walking := walkers(pavements, chunk.buildings, origin, seed)):
        return None
    ids = _ids(seed, walking[0])
    return AgentGroup(walking[0], figures(ids), Visitors(*walking, chunk.buildings, ids), origin)


def _helicopters(
    tiling: Tiling, rules: Rules, tile: TrafficTile, origin: complex, seed: Seeds
) -> AgentGroup | None:
    """Helicopters between the traffic tile's own pads. They clear its neighbours' towers too."""
    if not (city := tiling.city(tile.patch)):
        return None
    plan = city.plan
    column, row = (plan.grid.districts[name][plan.blocks["district"]] for name in ("column", "row"))
    is_tower = plan.blocks["land"] == Land.TOWER
    is_own = is_tower & tile.patch.holds(column, row) & ~rules.middle.holds(column, row)
    if not is_own.any() or not len((built := plan.built_on(is_tower)).lots):
        return None
    most = -(-rules.traffic.helicopters // TRAFFIC_TILES_A_DOWNTOWN)
    timetable = flights(
        tiling.build_on(built.lots, city), tiling.ground, most, seed, is_own[built.strips // 4], origin
    )
    return AgentGroup(timetable, helicopters(_ids(seed, timetable)), None, origin) if timetable else None


def _ids(seed: Seeds, timetable: Timetable) -> Seeds:
    return np.maximum(derive(seed, np.arange(len(timetable.followers))), 1)
