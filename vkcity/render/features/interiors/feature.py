"""Streams the floors near the eye. Until a building is near, it imports and allocates nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast
from weakref import WeakSet

from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.scene.camera import Point
from vkcity.world.interiors.cache import Interiors
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.interiors.residency import Residency
    from vkcity.world.interiors.floors import FloorPlan


class NearInteriors(RenderFeature):
    draws_flat = True

    @staticmethod
    def is_wanted(world: World) -> bool:
        return bool(world.interiors and world.interiors.radius)

    def open(self) -> None:
        self._interiors = cast(Interiors, self.world.interiors)
        self.residency: Residency | None = None
        self._reached: tuple | None = None
        self._prefetched: WeakSet[FloorPlan] = WeakSet()

    def stream(self, context: FrameContext) -> bool:
        eye, by_room = context.camera.eye, context.settings.culling == "occlusion"
        goal = eye, by_room, context.edits
        if goal == self._reached:
            return True
        nearby = self._interiors.nearby(eye)
        # A new page rebuilds the passes, so with a budget it is added at once, before the camera moves.
        if not self.residency and (nearby or context.is_budgeted):
            from vkcity.render.features.interiors.residency import Residency

            self.residency = Residency(self._interiors, self.scene)
            self.closing.callback(self.residency.furniture.close)
        done = not self.residency or self.residency.update(eye, nearby, by_room, context.deadline)
        self.stats["objects_resident"] = self.residency.furniture.count if self.residency else 0
        self._reached = goal if done else None
        return done

    def prefetch(self, eye: Point, context: FrameContext) -> Iterator[None]:
        """Make each near floor's fabric, and furnish one floor of each plan to cache its rooms' layouts."""
        interiors, residency = self._interiors, self.residency
        if not residency:
            return
        for building, shapes in interiors.nearby(eye).items():
            resident, floors = residency.residents.get(building), interiors.plan(building).floors
            for number in interiors.open_among(building, shapes):
                if resident and number in resident.storeys:
                    continue
                yield from floors.draw_up([number])
                yield from residency.fabrics.task(floor := interiors.floor(building, number)).steps()
                if floor.layout not in self._prefetched:
                    yield
                    floor.furnish()
                    self._prefetched.add(floor.layout)
