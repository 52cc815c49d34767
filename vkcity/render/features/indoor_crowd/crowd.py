"""Keeps the people, busy doors and lifts of the floors near the eye in the page of moving instances.

What stays still is stored once, a floor at a time. All the rest is one run of instances, which is placed by
one pass of NumPy and one upload in a frame.
"""

from collections.abc import Hashable, Iterator
from functools import partial
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.gpu import transfer
from vkcity.model.instances import Batch, Layer
from vkcity.model.rotations import facing
from vkcity.model.skeletons import POSE_FULL
from vkcity.render.dirty_regions import MovedBoxes
from vkcity.render.features.lights.casters import boxes, record_set
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE, REGION
from vkcity.render.moving import add_moving
from vkcity.render.page import Capacity
from vkcity.render.regions import pack_in_order, tile_origins
from vkcity.sim.indoors import models
from vkcity.sim.indoors.building_life import CrowdDetail, FloorTracks
from vkcity.sim.indoors.life import Life
from vkcity.sim.indoors.nearness import Part, Point, details
from vkcity.sim.indoors.tracks import GONE, TrackTable
from vkcity.world.interiors.cache import Interiors

LAYERS = Layer.SOLID | Layer.CASTER | Layer.KEEPS_DETAIL
SPARE = Capacity(instances=1 << 13, vertices=1 << 15, indices=1 << 16, meshes=1 << 11, regions=1 << 11)
MOVING = ("indoors moving",)
REGROUP_FRAMES = 8  # While floors are loading, the moving instances are regrouped only this often.


class IndoorCrowd:
    def __init__(self, life: Life, interiors: Interiors, scene: GpuScene) -> None:
        self._life, self._interiors, self._scene, self._page = life, interiors, scene, scene.moving_page()
        self._levels = models.all_levels(life.figures)
        self._page.reserve(Capacity(*np.add([*(p.capacity for p in self._page.pools), 0], SPARE).tolist()))
        for level in self._levels:
            self._page.hold(level.meshes)
        self._parts: dict[Part, FloorTracks] = {}
        self._instances: dict[Hashable, Records] = {}  # As they are on the GPU.
        self._aim: tuple[Point, float, float] = (0, 0, 0), 0, 0  # The centre, the slack and the hour.
        self._steps: Iterator[None] | None = None
        self._rounds: dict[int, object] = {}  # The round of its timetable that each building was made for.
        self._moving, self._first, self._origins = TrackTable.join([]), 0, np.zeros((0, 3))
        self._placed_at: float | None = None
        self._time, self._is_regrouped, self._stale_frames = 0.0, False, 0

    def aim(self, centre: Point, slack: float, hour: float) -> None:
        """Start loading what any eye within `slack` metres of the centre needs."""
        self._aim, self._steps = (centre, slack, hour), self._gather(centre, slack)

    def work(self, time: float, deadline: float) -> bool:
        """Load until the deadline, and move everything to this time. Returns whether all is loaded."""
        self._time = time
        if self._life.presses and not self._steps and self._is_another_round():
            self.aim(*self._aim)
        if self._steps and not any(perf_counter() > deadline for _ in self._steps):
            self._steps = None
        self._stale_frames += self._is_regrouped
        if self._is_regrouped and (not self._steps or self._stale_frames > REGROUP_FRAMES):
            self._moving = TrackTable.join(
                self._parts[part].moving for part in sorted(self._parts, key=_order)
            )
            self._first, self._origins = self._put(MOVING, self._moving)
            self._placed_at, self._is_regrouped, self._stale_frames = time, False, 0
        if time != self._placed_at and len(self._moving):
            self._placed_at = time
            self._move(time)
        self._page.commit()  # The lights ask whether it holds anything.
        return not self._steps

    def prefetch(self, centre: Point, slack: float, time: float) -> Iterator[None]:
        wanted = yield from details(self._life, self._interiors, centre, slack)
        for (building, number), detail in wanted.items():
            building_life = self._life.building_life(building, self._aim[2])
            yield from building_life.make(number, building_life.rounds.at(time), detail)

    def _is_another_round(self) -> bool:
        return any(
            self._life.building_life(number, self._aim[2]).rounds.at(self._time) is not own
            for number, own in self._rounds.items()
        )

    def _gather(self, centre: Point, slack: float) -> Iterator[None]:
        wanted = yield from details(self._life, self._interiors, centre, slack)
        self._keep(set(wanted))
        self._rounds.clear()
        for (building, number), detail in wanted.items():
            yield from self._make(building, number, detail)

    def _make(self, building: int, number: int | None, detail: CrowdDetail) -> Iterator[None]:
        building_life = self._life.building_life(building, self._aim[2])
        round_ = building_life.rounds.at(self._time)
        yield from building_life.make(number, round_, detail)
        floor_tracks = building_life.floor_tracks(number, round_, detail)
        self._rounds[building] = round_
        if self._parts.get((building, number)) is not floor_tracks:
            self._parts[building, number], self._is_regrouped = floor_tracks, True
            self._put(("indoors", *_order((building, number))), floor_tracks.still)

    def _keep(self, wanted: set[Part]) -> None:
        for part in self._parts.keys() - wanted:
            del self._parts[part]
            self._put(("indoors", *_order(part)), TrackTable.join([]))
            self._is_regrouped = True

    def _put(self, key: Hashable, table: TrackTable) -> tuple[int, Floats]:
        """Replace what is held under a key. Returns its first instance, and each one's tile's origin."""
        self._page.remove(key)
        old = self._instances.pop(key, np.zeros(0, GPU_INSTANCE))
        first, new, origins = 0, old[:0], np.zeros((0, 3))
        if len(table):
            low, high = table.bounds()
            instances = table.instances(table.at(self._time))
            instances["anchor"] = low  # Tiles must not depend on the time at which this is done.
            first = add_moving(self._page, key, Batch(instances, self._levels, LAYERS), low, high)
            new = self._instances[key] = pack_in_order(instances, np.zeros(0, REGION)).instances
            new["building_index"] = table.tracks["building_index"]
            origins = tile_origins(new)
            self._write(table, self._time, new, first, origins)
        differing = record_set(old) ^ record_set(new)
        if (changed := np.frombuffer(b"".join(differing), GPU_INSTANCE))["hidden"].min(initial=GONE) != GONE:
            self._scene.dirty.moved.append(partial(_boxes, changed))
        return first, origins

    def _move(self, time: float) -> None:
        instances = self._instances[MOVING]
        before = _words(instances).copy()
        self._write(self._moving, time, instances, self._first, self._origins)

        def moved_boxes() -> MovedBoxes:
            moved = np.flatnonzero((before != _words(instances)).any(axis=1))
            both = np.concatenate([before[moved], _words(instances)[moved]])
            return _boxes(both.view(GPU_INSTANCE).ravel())

        self._scene.dirty.moved.append(moved_boxes)

    def _write(self, table: TrackTable, time: float, instances: Records, first: int, origins: Floats) -> None:
        position, axis, pose, looks = table.at(time)
        instances["position"] = instances["anchor"] = position - origins
        pose[:, 0] %= 1
        instances["rotation"], instances["pose"] = facing(axis), pose * POSE_FULL
        instances["mesh"], instances["material"][:, 0], instances["hidden"] = looks.T
        transfer.upload(self._page.instances.buffer, instances, first * GPU_INSTANCE.itemsize)


def _boxes(instances: Records) -> MovedBoxes:
    """The world's bounding boxes of those GPU_INSTANCEs that cast shadows."""
    instances = instances[instances["hidden"] != GONE]
    (low, high), origins = boxes(instances), tile_origins(instances)
    return low + origins, high + origins, instances["building_index"] > 0


def _order(part: Part) -> tuple[int, float]:
    return part[0], np.inf if part[1] is None else part[1]


def _words(instances: Records) -> NDArray[np.uint32]:
    return instances.view(np.uint32).reshape(len(instances), -1)
