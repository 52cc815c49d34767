"""Keeps the floors near the camera in a page of their own, and lists the rooms that can be seen."""

import math
from collections.abc import Iterator
from time import perf_counter

from vkcity.gpu.graph import FrameGraph
from vkcity.render.features.interiors.building import Eye, ResidentBuilding
from vkcity.render.features.interiors.fabric import Fabrics, make_fixed_meshes
from vkcity.render.features.interiors.furniture import Furniture
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.page import Capacity
from vkcity.render.programs import load_shaders
from vkcity.world.interiors.cache import Interiors

# Besides the objects' budget: enough for the densest streets, so that no buffer grows on the way.
RESERVED = Capacity(instances=1 << 16, vertices=1 << 19, indices=1 << 20, meshes=1 << 15, regions=1 << 14)

Shapes = list[tuple[int, range]]


class Residency:
    def __init__(self, interiors: Interiors, scene: GpuScene) -> None:
        self._interiors, self._scene, shaders = interiors, scene, load_shaders()
        most_objects = interiors.memory // GPU_INSTANCE.itemsize
        self.page = scene.open_indoors(RESERVED._replace(instances=RESERVED.instances + most_objects))
        self.furniture = Furniture(
            self.page, interiors.catalogue, most_objects, lambda: FrameGraph(scene.device, shaders)
        )
        make_fixed_meshes()
        self.residents: dict[int, ResidentBuilding] = {}
        self.opened = dict(interiors.opened)  # The user's edits, as far as they have been taken up.
        self.fabrics = Fabrics(self.opened)
        self._edits = interiors.edits

    def update(self, eye: Eye, nearby: dict[int, Shapes], by_room: bool, deadline: float) -> bool:
        """Without `by_room`, every room counts as seen. Returns whether all the work is done."""
        done, steps = self._take_edits(at_once=math.isinf(deadline)), 0
        for building in self.residents.keys() - nearby.keys():
            self._leave(building)
        for building, shapes in nearby.items():
            for _ in self._work(building, shapes, eye, by_room, math.isfinite(deadline)):
                if steps and perf_counter() > deadline:
                    done = False
                    break
                steps += 1
        for resident in self.residents.values():
            resident.pierce()
        self.furniture.flush()
        self.furniture.trim(self._in_sight)
        return done

    def close(self) -> None:
        self.furniture.close()

    def _work(
        self, building: int, shapes: Shapes, eye: Eye, by_room: bool, is_budgeted: bool
    ) -> Iterator[None]:
        if building not in self.residents and not self._interiors.is_planned(building):
            yield
        if numbers := self._interiors.open_among(building, shapes):
            if building not in self.residents:
                self.residents[building] = ResidentBuilding(
                    self._interiors, building, self._scene, self.fabrics, self.furniture, self.opened
                )
            yield from self.residents[building].work(numbers, eye, by_room, is_budgeted)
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
        """Take up the user's edits, or only the first of them, and say whether that was all."""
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
