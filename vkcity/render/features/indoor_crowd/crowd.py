"""Keeps the people, busy doors and lifts of the floors near the eye in the page of moving instances.

Each floor's tracks are stored once. A frame places only the floors on which something moves and may show, and
uploads only the stretch of each that changed.
"""

import math
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import cast

import numpy as np

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.model.instances import Batch, Layer
from vkcity.render.dirty_regions import MovedBoxes
from vkcity.render.features.indoor_crowd.cells import SLACK, cell_centre
from vkcity.render.features.indoor_crowd.placing import BOX_WIDTH, CASTER, PackedTracks, PlacedTracks
from vkcity.render.features.lights.casters import boxes, record_set
from vkcity.render.features.lights.cells import CELL_REACH
from vkcity.render.features.lights.layouts import NEAR_GAP
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.page import Capacity
from vkcity.render.regions import tile_origins
from vkcity.scene.camera import Camera, Point
from vkcity.sim.indoors import models
from vkcity.sim.indoors.building_life import Content
from vkcity.sim.indoors.life import Life
from vkcity.sim.indoors.nearness import Part, parts_near
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors, Job
from vkcity.world.interiors.plan import BuildingPlan
from vkcity.world.interiors.rects import Rect, grown
from vkcity.world.sun.path import TimeOfDay

LAYERS = Layer.SOLID | Layer.CASTER | Layer.KEEPS_DETAIL
SLOTS = [(content >= Content.PLATES) + (content >= Content.CARS) for content in Content]
SWING_ROOM = 0.5  # Metres by which a door or a guest may reach out of a building.
SPARE = Capacity(instances=1 << 13, vertices=1 << 15, indices=1 << 16, meshes=1 << 11, regions=1 << 11)


def forecast(interiors: Interiors, eye: Point, time_of_day: TimeOfDay) -> Iterator[Job | None]:
    for part in (yield from interiors.task(_cell_parts, cell_centre(eye)).run()):
        yield usual_tracks, *part, time_of_day


def _cell_parts(interiors: Interiors, centre: Point) -> Steps[list[Part]]:
    return parts_near(cast(Life, interiors.life), interiors, centre, SLACK)


def usual_tracks(
    interiors: Interiors, building: int, number: int, content: Content, time_of_day: TimeOfDay
) -> Steps[PackedTracks | None]:
    """A part's tracks, until the user presses a button of its building or moves one of its doors."""
    life = cast(Life, interiors.life).building_life(building, time_of_day)
    return PackedTracks.of((yield from life.tracks(number, life.rounds.usual, content).run()))


class IndoorCrowd:
    def __init__(self, life: Life, interiors: Interiors, scene: GpuScene) -> None:
        self._life, self._interiors, self._scene, self._page = life, interiors, scene, scene.moving_page()
        self._levels = models.all_levels(life.figures.levels)
        self._page.reserve(Capacity(*np.add([*(p.capacity for p in self._page.pools), 0], SPARE).tolist()))
        for level in self._levels:
            self._page.hold(level.meshes)
        self._sources: dict[Part, object] = {}  # The time of day of its usual tracks, or its own task.
        self._placed: dict[Part, PlacedTracks] = {}
        self._outlines: dict[int, tuple[complex, complex, Rect, float, float]] = {}
        self._aim: tuple[Point, TimeOfDay] = (0, 0, 0), self._life.time_of_day
        self._steps: Iterator[None] | None = None
        self._rounds: dict[int, object] = {}  # For edited buildings, the round that each was made for.
        self._time, self._boxes, self._box_count = 0.0, np.zeros((0, BOX_WIDTH)), 0

    def aim(self, centre: Point, time_of_day: TimeOfDay) -> None:
        """Start loading what any eye in the cell with this centre needs."""
        self._aim, self._steps = (centre, time_of_day), self._gather(centre)

    def work(self, camera: Camera, time: float, deadline: float) -> bool:
        """Load until the deadline, and move what may show to this time. Returns whether all is loaded."""
        self._time = time
        if self._life.presses and not self._steps and self._is_another_round():
            self.aim(*self._aim)
        if self._steps and not any(perf_counter() > deadline for _ in self._steps):
            self._steps = None
        passed = {building for building, box in self._outlines.items() if _is_behind(camera, *box)}
        for part, placed in self._placed.items():
            if not (placed.since <= time < placed.until or time == placed.since or part[0] in passed):
                self._show(placed)
        if self._box_count:
            moved, self._box_count = self._boxes[: self._box_count].copy(), 0
            self._scene.dirty.moved.append(lambda: (moved[:, :3], moved[:, 3:6], moved[:, 6]))
        self._page.commit()  # The lights ask whether it holds anything.
        return not self._steps

    def _is_another_round(self) -> bool:
        return any(
            self._life.building_life(number, self._aim[1]).rounds.at(self._time) is not own
            for number, own in self._rounds.items()
        )

    def _gather(self, centre: Point) -> Iterator[None]:
        wanted = yield from self._interiors.task(_cell_parts, centre).run()
        if unwanted := self._sources.keys() - wanted:
            slots = set(map(_slot, wanted - self._sources.keys()))  # Those stay until they are replaced.
            for part in [part for part in unwanted if _slot(part) not in slots]:
                self._remove(part)
        self._rounds.clear()
        self._outlines = {
            building: self._outlines.get(building) or _outline(self._interiors.plan(building))
            for building in {part[0] for part in wanted}
        }
        for building in self._outlines:
            self._life.lifts(building)  # So that the buttons in sight can be pressed.
        is_edited, time_of_day = self._life.presses or self._interiors.opened, self._aim[1]
        for part in wanted:
            if is_edited and self._is_edited(*part):
                yield from self._load_edited(part)
            elif self._sources.get(part) != time_of_day:
                self._put(
                    part,
                    time_of_day,
                    (yield from self._interiors.task(usual_tracks, *part, time_of_day).run()),
                )

    def _is_edited(self, building: int, number: int, content: Content) -> bool:
        has_presses = any(lift.presses for lift in self._life.lifts(building))
        return has_presses or (
            content.has_doors
            and self._interiors.floor(building, number).has_door_among(self._interiors.opened)
        )

    def _load_edited(self, part: Part) -> Iterator[None]:
        building, number, content = part
        life = self._life.building_life(building, self._aim[1])
        round_ = self._rounds[building] = life.rounds.at(self._time)
        if self._sources.get(part) is not (task := life.tracks(number, round_, content)):
            self._put(part, task, PackedTracks.of((yield from task.run())))

    def _put(self, part: Part, source: object, tracks: PackedTracks | None) -> None:
        """Show these tracks in place of the same floor's in another detail."""
        old = self._placed.pop(part, None) if tracks else None
        for other in ((*part[:2], content) for content in Content):
            if other in self._sources and _slot(other) == _slot(part):
                self._remove(other)
        self._sources[part] = source
        if not tracks:
            return
        tracks = tracks.suiting(figures := self._life.figures)
        first = self._page.add(
            _slot(part), Batch(tracks.packed.instances, self._levels, LAYERS), tracks.packed
        )
        new = self._placed[part] = PlacedTracks(tracks, first, figures.cadence)
        if old:  # An edit changes few of them, and the others' shadows stay.
            count = self._box_count
            self._show(new)
            differing = b"".join(record_set(old.instances) ^ record_set(new.instances))
            self._scene.dirty.moved.append(partial(_caster_boxes, np.frombuffer(differing, GPU_INSTANCE)))
            self._box_count = count

    def _show(self, placed: PlacedTracks) -> None:
        first, end = self._move(placed, self._time)
        offset = (placed.first + first) * GPU_INSTANCE.itemsize
        transfer.upload(self._page.instances.buffer, placed.instances[first:end], offset)

    def _remove(self, part: Part) -> None:
        del self._sources[part]
        if placed := self._placed.pop(part, None):
            self._move(placed, None)
        self._page.remove(_slot(part))

    def _move(self, placed: PlacedTracks, time: float | None) -> tuple[int, int]:
        if (most := self._box_count + 2 * len(placed.instances)) > len(self._boxes):
            self._boxes = np.resize(self._boxes, (2 * most, BOX_WIDTH))
        first, end, self._box_count = placed.move(time, self._boxes, self._box_count)
        return first, end


def _outline(plan: BuildingPlan) -> tuple[complex, complex, Rect, float, float]:
    """A building's origin and axis, its bounds in that frame, and the heights between which it has floors."""
    heights = plan.level(min(plan.floors) - 1), plan.level(max(plan.floors) + 2)
    return complex(*plan.frame.origin), complex(*plan.frame.axis), grown(plan.bounds, SWING_ROOM), *heights


def _is_behind(
    camera: Camera, origin: complex, axis: complex, bounds: Rect, bottom: float, top: float
) -> bool:
    """Whether a building is wholly behind the camera, and too far to have shadow maps or mirrors."""
    (x, y, z), (to_x, to_y, to_z), (x0, z0, x1, z1) = camera.eye, camera.target, bounds
    eye, ahead, rise = (complex(x, z) - origin) / axis, complex(to_x - x, to_z - z) / axis, to_y - y
    x0, z0, x1, z1 = x0 - eye.real, z0 - eye.imag, x1 - eye.real, z1 - eye.imag
    farthest = max(x0 * ahead.real, x1 * ahead.real) + max(z0 * ahead.imag, z1 * ahead.imag)
    is_far = math.hypot(max(x0, -x1, 0), max(z0, -z1, 0)) > NEAR_GAP[0] + 2 * CELL_REACH
    return is_far and farthest + max((bottom - y) * rise, (top - y) * rise) < 0


def _caster_boxes(instances: Records) -> MovedBoxes:
    """The world's bounding boxes of those GPU_INSTANCEs that cast shadows."""
    instances = instances[instances["hidden"] & CASTER == 0]
    (low, high), origins = boxes(instances), tile_origins(instances)
    return low + origins, high + origins, instances["building_index"] > 0


def _slot(part: Part) -> tuple[str, int, int, int]:
    """A part's key in the page, which it shares with the same things in another detail."""
    building, number, content = part
    return "indoors", building, number, SLOTS[content]
