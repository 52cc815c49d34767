"""Keeps the floors near the camera in a page of their own, and lists the rooms that can be seen."""

import math
from collections.abc import Iterator
from functools import partial
from time import perf_counter

from vkcity.gpu.graph import FrameGraph
from vkcity.render.features.interiors.building import ResidentBuilding
from vkcity.render.features.interiors.fabric import floor_fabric, make_fixed_meshes, pierced_shape
from vkcity.render.features.interiors.furniture import Furniture, floor_objects
from vkcity.render.features.interiors.sight import seen_from, square_of
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.page import Capacity
from vkcity.render.programs import load_shaders
from vkcity.scene.camera import Point
from vkcity.world.interiors.cache import Interiors, Job
from vkcity.world.sun.path import TimeOfDay

# Besides the objects' budget: enough for the densest streets, so that no buffer grows on the way.
RESERVED = Capacity(instances=1 << 16, vertices=1 << 19, indices=1 << 20, meshes=1 << 15, regions=1 << 14)

Shapes = list[tuple[int, range]]


def forecast(interiors: Interiors, eye: Point, _time_of_day: TimeOfDay) -> Iterator[Job | None]:
    for building, shapes in interiors.nearby(eye).items():
        plan, numbers = interiors.plan(building), interiors.open_among(building, shapes)
        for number in numbers:
            yield from plan.floors.draw_up([number])
            yield floor_fabric, building, number
            yield floor_objects, building, number
        if numbers and (square := square_of(plan, eye)):
            yield seen_from, building, square
        for shape, floors in interiors.envelope(building).by_shape(numbers).items() if numbers else ():
            # From the street, floors open and close at the top, several between one forecast and the next.
            for count in range(1, len(floors) + 1) if numbers[0] <= 0 else [len(floors)]:
                yield pierced_shape, building, shape, tuple(floors[:count])


class Residency:
    def __init__(self, interiors: Interiors, scene: GpuScene) -> None:
        self._interiors, self._scene, shaders = interiors, scene, load_shaders()
        most_objects = interiors.memory // GPU_INSTANCE.itemsize
        capacity = RESERVED._replace(instances=RESERVED.instances + most_objects)
        page = scene.indoors = scene.open_page(capacity)
        new_graph = partial(FrameGraph, scene.device, shaders)
        self.furniture = Furniture(page, interiors, most_objects, new_graph)
        make_fixed_meshes()
        self.residents: dict[int, ResidentBuilding] = {}
        self.opened = dict(interiors.opened)  # The user's edits, as far as they have been applied.
        self._edits = interiors.edits

    def update(self, eye: Point, nearby: dict[int, Shapes], by_room: bool, deadline: float) -> bool:
        """Without `by_room`, every room counts as seen. Returns whether all the work is done."""
        done, steps = self._take_edits(at_once=math.isinf(deadline)), 0
        for building in self.residents.keys() - nearby.keys():
            self._leave(building)
        for building, shapes in nearby.items():
            for _ in self._work(building, shapes, eye, by_room):
                if steps and perf_counter() > deadline:
                    done = False
                    break
                steps += 1
        for resident in self.residents.values():
            resident.pierce()
        self.furniture.flush()
        self.furniture.trim(self._in_sight)
        return done

    def _work(self, building: int, shapes: Shapes, eye: Point, by_room: bool) -> Iterator[None]:
        if building not in self.residents and not self._interiors.is_planned(building):
            yield
        if numbers := self._interiors.open_among(building, shapes):
            if building not in self.residents:
                self.residents[building] = ResidentBuilding(
                    self._interiors, building, self._scene, self.furniture, self.opened
                )
            yield from self.residents[building].work(numbers, eye, by_room)
        elif building in self.residents:
            self._leave(building)

    def _leave(self, building: int) -> None:
        resident = self.residents.pop(building)
        resident.keep(())
        resident.pierce()

    def _in_sight(self, building: int, number: int) -> bool:
        storey = self.residents[building].storeys.get(number) if building in self.residents else None
        return bool(storey and (storey.seen is None or storey.seen.any()))

    def _take_edits(self, at_once: bool) -> bool:
        """Apply the user's new edits, or only the first unless `at_once`. Returns whether none is left."""
        if self._edits == self._interiors.edits:
            return True
        fresh = [edit for edit in self._interiors.opened.items() if self.opened.get(edit[0]) != edit[1]]
        taken = dict(fresh if at_once else fresh[:1])
        self.opened |= taken
        emptied = self.furniture.free_holders(taken)
        for resident in self.residents.values():
            resident.take_edits(taken, emptied)
        if len(taken) == len(fresh):
            self._edits = self._interiors.edits
        return len(taken) == len(fresh)
