"""Groups of agents out of doors: each keeps a timetable that repeats, so any time costs the same."""

import math
from functools import cached_property

import numpy as np

from vkcity.arrays import Mask, Records
from vkcity.model.plane import lift, pairs
from vkcity.model.rotations import facing, tilted
from vkcity.scene.camera import Point
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.rides import Rides
from vkcity.sim.timetables import AgentPlaces, Timetable
from vkcity.sim.visits import Visitors


class AgentGroup:
    """Agents of one kind, in a fixed order. `low` and `high` bound all that each one ever fills.

    Positions in its tables are relative to its origin, so float32 is as exact anywhere in the world.
    """

    def __init__(
        self,
        tables: Fleet | Rides | Timetable,
        instances: Records,
        visitors: Visitors | None = None,
        origin: complex = 0,
    ) -> None:
        self.tables, self.visitors, self.origin = tables, visitors, origin
        self.instances = instances  # How each looks.
        size, (low, high) = instances["size"].max(axis=0), tables.bounds()
        reach = math.hypot(size[0], size[2]) / 2
        dip = 0 if isinstance(tables, Timetable) else reach / 2  # Of the end of a car on a slope.
        self.low = np.broadcast_to(low + lift(origin, 0.0) - (reach, dip, reach), (len(instances), 3))
        self.high = np.broadcast_to(high + lift(origin, size[1]) + (reach, dip, reach), (len(instances), 3))

    def places(self, time: float) -> AgentPlaces:
        places = self.tables.places(time)
        return places._replace(positions=places.positions + lift(self.origin, 0.0))

    def listed(self, places: AgentPlaces) -> Mask | slice:
        """Those that are in the world: a pedestrian in a building is, and a car off the map is not."""
        return places.is_shown if isinstance(self.tables, Fleet) else slice(None)

    def placed(self, time: float) -> Records:
        """The instances of those that are in sight, where they are. Their limbs are at rest."""
        return _moved(self.instances, self.places(time))

    def placed_near(self, time: float, point: Point, radius: float) -> Records:
        """Those of `placed` within `radius` metres of a point. May include others."""
        if not isinstance(fleet := self.tables, Fleet):
            return self.placed(time)
        near = np.flatnonzero(fleet.near(time, complex(*point[::2]), radius))
        return _moved(self.instances[near], fleet._replace(cars=fleet.cars[near]).places(time))

    def gap_from(self, point: Point) -> float:
        """A lower bound on the metres between a point and any of these agents, at any time."""
        sides = zip(point, *self._box, strict=True)
        return math.hypot(*(max(low - at, at - high, 0) for at, low, high in sides))

    @cached_property
    def _box(self) -> tuple[list[float], list[float]]:
        return self.low.min(axis=0).tolist(), self.high.max(axis=0).tolist()


def _moved(instances: Records, places: AgentPlaces) -> Records:
    instances = instances.copy()
    instances["position"] = instances["anchor"] = places.positions
    instances["rotation"] = tilted(facing(pairs(places.headings)), places.grades)
    return instances.compress(places.is_shown)
