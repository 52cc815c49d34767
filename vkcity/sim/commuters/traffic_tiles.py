"""Each kind of commuter is planned by traffic tile: a square of districts. A traffic tile depends on the seed and its place.

Traffic tiles are not tiles. People's traffic tiles lie across the corners of four, and rings leave their traffic tiles altogether.
"""

import math
from collections import OrderedDict
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Mask, Records, Seeds
from vkcity.errors import InputError
from vkcity.model.plane import Points, lift
from vkcity.scene.camera import Point
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim import models
from vkcity.sim.commuters.circuits import RING, find_circuits
from vkcity.sim.commuters.driving import Driving
from vkcity.sim.commuters.rides import Rides
from vkcity.sim.commuters.walking import Sidewalks, walkers
from vkcity.sim.figures import figures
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
    ceiling: float  # Metres.


DIVISIONS = {
    "car": Division(RING, 0, RING - 1, 10.0),
    "person": Division(2, 1, 0, 10.0),
    "helicopter": Division(3, 1, 0, 2 * TALLEST),
}


class Rules(NamedTuple):
    """All that a traffic tile depends on, besides the city."""

    seed: int
    traffic: TrafficSettings
    middle: Patch  # Whose helipads are the stepped middle's.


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


class TileAgents(NamedTuple):
    """A traffic tile's agents. Positions in its tables are from its origin, so they are as exact anywhere."""

    origin: complex
    tables: Rides | Timetable
    instances: Records  # How each looks.
    low: Floats  # The corners of a box that the middle of each one's underside never leaves, in the world.
    high: Floats
    visitors: Visitors | None

    def places(self, time: float) -> tuple[Floats, Points, Mask]:
        """Positions in the world, headings, and whether each is in sight."""
        positions, headings, shown = self.tables.places(time)
        return positions + lift(self.origin, 0.0), headings, shown


class Commuters:
    """Which traffic tiles lie where, and the crowds of those that were asked for last."""

    def __init__(self, tiling: Tiling, rules: Rules) -> None:
        self.tiling, self.rules, traffic = tiling, rules, rules.traffic
        counts = {"car": traffic.cars, "person": traffic.people, "helicopter": traffic.helicopters}
        self.kinds = [kind for kind, count in counts.items() if count != 0]
        self._kept: OrderedDict[TrafficTile, TileAgents | None] = OrderedDict()

    def traffic_tiles_near(self, kind: str, point: Point, reach: float) -> list[TrafficTile]:
        """All whose agents may come within reach of a point, nearest first."""
        (x, y, z), (side, shift, spill, ceiling), master = point, DIVISIONS[kind], self.tiling.master
        above = max(y - ceiling, 0)
        if kind not in self.kinds or above > reach:
            return []
        reach = math.sqrt(reach**2 - above**2) + OVERHANG
        cells = master.lattice.patch_over(x - reach, z - reach, x + reach, z + reach)
        cells = cells.within(master.extent) if master.extent else cells
        found = []
        for row in range((cells.north - shift - spill) // side, -((shift - cells.south) // side)):
            for column in range((cells.west - shift - spill) // side, -((shift - cells.east) // side)):
                west, north, east, south = master.lattice.bounds(
                    (traffic_tile := TrafficTile(kind, column, row)).roamed
                )
                if (gap := math.hypot(max(west - x, x - east, 0), max(north - z, z - south, 0))) < reach:
                    found.append((gap, traffic_tile))
        return [traffic_tile for _, traffic_tile in sorted(found)]

    def has(self, traffic_tile: TrafficTile) -> bool:
        return traffic_tile in self._kept

    def tile_agents(self, traffic_tile: TrafficTile) -> TileAgents | None:
        return lru_get(
            self._kept, traffic_tile, lambda: make_tile_agents(self.tiling, (self.rules, traffic_tile)), KEPT
        )

    def keep(self, traffic_tile: TrafficTile, tile_agents: TileAgents | None) -> None:
        """One that was made elsewhere."""
        lru_get(self._kept, traffic_tile, lambda: tile_agents, KEPT)

    def positions(self, kind: str, point: Point, reach: float, time: float) -> Floats:
        """Of all in the traffic tiles within reach of a point."""
        if max(abs(point[0]), abs(point[2])) > FARTHEST:
            raise InputError(f"Agents are listed up to {FARTHEST / 1000:,.0f} km from the origin.")
        crowds = map(self.tile_agents, sorted(self.traffic_tiles_near(kind, point, reach)))
        return np.concatenate([np.zeros((0, 3)), *(each.places(time)[0] for each in crowds if each)])


def make_tile_agents(tiling: Tiling, order: tuple[Rules, TrafficTile]) -> TileAgents | None:
    """None where a traffic tile has nobody."""
    rules, traffic_tile = order
    west, north, east, south = tiling.master.lattice.bounds(traffic_tile.roamed)
    if math.hypot(max(-west, east), max(-north, south)) < rules.traffic.radius:
        return None
    origin = ORIGIN_GRID * complex(
        round((west + east) / 2 / ORIGIN_GRID), round((north + south) / 2 / ORIGIN_GRID)
    )
    make = {"car": _cars, "person": _people, "helicopter": _helicopters}[traffic_tile.kind]
    if not (made := make(tiling, rules, traffic_tile, origin, derive(rules.seed, *traffic_tile))):
        return None
    tables, instances, visitors = made
    low, high = (corner + lift(origin, 0.0) for corner in tables.bounds())
    return TileAgents(origin, tables, instances, low, high, visitors)


Made = tuple[Rides | Timetable, Records, Visitors | None] | None


def _cars(tiling: Tiling, rules: Rules, traffic_tile: TrafficTile, origin: complex, _seed: Seeds) -> Made:
    if not (city := tiling.city(traffic_tile.roamed)):
        return None
    circuits = find_circuits(city, traffic_tile.patch, traffic_tile.patch, rules.traffic.radius)
    if not len(circuits.ids):
        return None
    rides, ids = Driving(city.streets, circuits).rides(origin)
    return (rides, models.car_instances(ids, rules.traffic.car_model), None) if len(ids) else None


def _people(tiling: Tiling, rules: Rules, traffic_tile: TrafficTile, origin: complex, seed: Seeds) -> Made:
    if not (chunk := tiling.chunk(tiling.city(traffic_tile.patch))):
        return None
    around = City(tiling.master.part(traffic_tile.patch.grown(RING - 1)))
    pavements = Sidewalks(around, traffic_tile.patch, rules.traffic.radius, rules.traffic.cars != 0)
    if not (walking := walkers(pavements, chunk.buildings, origin, seed)):
        return None
    ids = _ids(seed, walking[0])
    return walking[0], figures(ids), Visitors(*walking, chunk.buildings, ids)


def _helicopters(
    tiling: Tiling, rules: Rules, traffic_tile: TrafficTile, origin: complex, seed: Seeds
) -> Made:
    """They use the traffic tile's own pads, and clear its neighbours' towers too."""
    if not (city := tiling.city(traffic_tile.patch)):
        return None
    plan = city.plan
    column, row = (plan.grid.districts[name][plan.blocks["district"]] for name in ("column", "row"))
    is_tower = plan.blocks["land"] == Land.TOWER
    is_own = is_tower & traffic_tile.patch.holds(column, row) & ~rules.middle.holds(column, row)
    if not is_own.any() or not len((built := plan.built_on(is_tower)).lots):
        return None
    most = -(-rules.traffic.helicopters // TRAFFIC_TILES_A_DOWNTOWN)
    timetable = flights(tiling.build_on(built.lots), most, seed, is_own[built.strips // 4], origin)
    return (timetable, helicopters(_ids(seed, timetable)), None) if timetable else None


def _ids(seed: Seeds, timetable: Timetable) -> Seeds:
    return np.maximum(derive(seed, np.arange(len(timetable.followers))), 1)
