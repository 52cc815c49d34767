"""Groups of agents out of doors: cars that are stepped on the GPU, and anything that keeps a timetable."""

import math
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Mask, Records, Seeds
from vkcity.errors import DeviceError
from vkcity.gpu.device import Device, lock, open_device
from vkcity.model.plane import Points, lift, pairs
from vkcity.model.rotations import facing
from vkcity.scene.camera import Point
from vkcity.sim.fleet import starting_state
from vkcity.sim.network import DrivingTables
from vkcity.sim.poses import car_poses, cars_near
from vkcity.sim.rides import Rides
from vkcity.sim.timetables import Timetable
from vkcity.sim.traffic import SteppedTraffic, step_at
from vkcity.sim.visits import Visitors

INSTANT = 1e-3  # Seconds over which a velocity is measured.
WIDEST_JUNCTION = 100.0  # Metres by which a turn may stray past the ends of all lanes.

Places = tuple[Floats, Points, Mask]  # Positions, headings, and whether each is in sight.

# The traffic of collected worlds. It is closed later, since the garbage collector may run within a frame.
_abandoned: list[SteppedTraffic] = []


class AgentGroup:
    """Agents of one kind, in a fixed order. `low` and `high` bound where their undersides' middles go."""

    def __init__(self, instances: Records, low: Floats, high: Floats) -> None:
        size = instances["size"].max(axis=0)
        reach = math.hypot(size[0], size[2]) / 2
        self.instances = instances  # How each looks.
        self.low = np.broadcast_to(low - np.array([reach, 0, reach]), (len(instances), 3))
        self.high = np.broadcast_to(high + np.array([reach, size[1], reach]), (len(instances), 3))

    def places(self, time: float) -> Places:
        raise NotImplementedError

    def velocities(self, time: float, positions: Floats) -> Floats:
        """N x 3, in metres a second, given their positions at that time."""
        return (self.places(time + INSTANT)[0] - positions) / INSTANT

    def placed(self, time: float) -> Records:
        """The instances of those that are in sight, where they are. Their limbs are at rest."""
        positions, headings, shown = self.places(time)
        return moved(self.instances, positions, headings).compress(shown)

    def placed_near(self, time: float, point: Point, radius: float) -> Records:
        """Those of `placed` within `radius` metres of a point. May include others."""
        return self.placed(time)

    def gap_from(self, point: Point) -> float:
        """A lower bound on the metres between a point and any of these agents, at any time."""
        sides = zip(point, *self._box, strict=True)
        return math.hypot(*(max(low - at, at - high, 0) for at, low, high in sides))

    @cached_property
    def _box(self) -> tuple[list[float], list[float]]:
        return self.low.min(axis=0).tolist(), self.high.max(axis=0).tolist()


class TimetabledGroup(AgentGroup):
    """Positions in its tables are relative to its origin, so float32 is as exact anywhere in the world."""

    def __init__(
        self,
        tables: Rides | Timetable,
        instances: Records,
        visitors: Visitors | None = None,
        origin: complex = 0,
    ) -> None:
        super().__init__(instances, *(corner + lift(origin, 0.0) for corner in tables.bounds()))
        self.tables, self.visitors, self.origin = tables, visitors, origin

    def places(self, time: float) -> Places:
        positions, headings, shown = self.tables.places(time)
        return positions + lift(self.origin, 0.0), headings, shown


class SteppedCars(AgentGroup):
    """Renderers and queries share its state on a device. A query opens one if no renderer has."""

    def __init__(self, tables: DrivingTables, instances: Records, seed: Seeds) -> None:
        ends = np.concatenate([tables.lanes["start"], tables.turns["leads_to"]])
        low, high = ends.min(axis=0) - WIDEST_JUNCTION, ends.max(axis=0) + WIDEST_JUNCTION
        heights = tables.lanes["heights"]
        super().__init__(instances, np.insert(low, 1, heights.min()), np.insert(high, 1, heights.max()))
        self.tables, self._start = tables, starting_state(tables, instances["id"], seed)
        self._open: dict[Device, SteppedTraffic] = {}
        self._users: Counter[Device] = Counter()
        self._device: Device | None = None  # The last that was used, so that queries agree with frames.

    @contextmanager
    def on(self, device: Device) -> Iterator[SteppedTraffic]:
        """Its state on a device, which is freed when the last user leaves."""
        traffic = self._acquire(device)
        try:
            yield traffic
        finally:
            self._users[device] -= 1
            if not self._users[device]:
                self._open.pop(device).close()

    def forget(self) -> None:
        """A frame was cut short, so its steps may not have been taken."""
        for traffic in self._open.values():
            traffic.forget()

    def places(self, time: float) -> Places:
        step, since = step_at(time)
        positions, headings = car_poses(self.tables, *self._state(step, since), step, since)
        return positions, headings, np.ones(len(positions), bool)

    def velocities(self, time: float, positions: Floats) -> Floats:
        """Measured within the step that holds the time, so that no further step need be taken."""
        step, since = step_at(time)
        state = self._stepped(step)
        now, soon = (car_poses(self.tables, *state, step, at)[0] for at in (since, since + INSTANT))
        return (soon - now) / INSTANT

    def placed_near(self, time: float, point: Point, radius: float) -> Records:
        step, since = step_at(time)
        motions, courses = self._state(step, since)
        near = cars_near(self.tables, motions, courses, complex(*point[::2]), radius)
        poses = car_poses(self.tables, motions.reshape(2, -1)[:, near], courses[near], step, since)
        return moved(self.instances[near], *poses)

    def _state(self, step: int, since: float) -> tuple[Records, Records]:
        """Motions and courses. Where cars are at time 0 is known with no device."""
        return (self._start.motions, self._start.courses) if (step, since) == (1, 0) else self._stepped(step)

    def _stepped(self, step: int) -> tuple[Records, Records]:
        with lock:
            try:
                device = self._device or open_device()
            except DeviceError as error:
                raise DeviceError(f"Cars move on the GPU, unless traffic.cars is 0. {error}") from error
            if device not in self._open:
                weakref.finalize(self, _abandoned.append, self._acquire(device))
            return self._open[device].read(step)

    def _acquire(self, device: Device) -> SteppedTraffic:
        while _abandoned:
            _abandoned.pop().close()
        if device not in self._open:
            self._open[device] = SteppedTraffic(device, self.tables, self._start)
        self._device = device
        self._users[device] += 1
        return self._open[device]


def moved(instances: Records, positions: Floats, headings: Points) -> Records:
    instances = instances.copy()
    instances["position"] = instances["anchor"] = positions
    instances["rotation"] = facing(pairs(headings))
    return instances
