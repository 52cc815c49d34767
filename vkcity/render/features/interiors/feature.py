"""Streams the floors near the eye. Until a building is near, it imports and allocates nothing."""

from typing import TYPE_CHECKING, cast

from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.world.interiors.cache import Interiors
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.interiors.residency import Residency


class NearInteriors(RenderFeature):
    draws_flat = True

    @staticmethod
    def is_wanted(world: World) -> bool:
        return bool(world.interiors and world.interiors.radius)

    def open(self) -> None:
        self._interiors = cast(Interiors, self.world.interiors)
        self.residency: Residency | None = None
        self._reached: tuple | None = None

    def stream(self, context: FrameContext) -> bool:
        eye, by_room = context.camera.eye, context.settings.culling == "occlusion"
        goal = eye, by_room, context.edits
        if goal == self._reached:
            return True
        nearby = self._interiors.nearby(eye)
        # A new page rebuilds the passes, so with a budget it is added at once, before the camera moves.
        if not self.residency and (nearby or context.is_budgeted):
            from vkcity.render.features.interiors.residency import Residency, forecast

            self.residency, self.forecast = Residency(self._interiors, self.scene), forecast
            self.closing.callback(self.residency.furniture.close)
        done = not self.residency or self.residency.update(eye, nearby, by_room, context.deadline)
        self.stats["objects_resident"] = self.residency.furniture.count if self.residency else 0
        self._reached = goal if done else None
        return done
