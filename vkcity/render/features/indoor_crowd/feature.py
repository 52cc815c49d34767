"""Streams people, doors and lifts indoors. Until a building is near, it imports and allocates nothing."""

from typing import TYPE_CHECKING, cast

from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.render.features.indoor_crowd.cells import SLACK, cell_centre
from vkcity.sim.indoors.life import Life
from vkcity.world.interiors.cache import Interiors
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd


class IndoorAgents(RenderFeature):
    draws_flat = True

    @staticmethod
    def is_wanted(world: World) -> bool:
        return bool(world.interiors and world.interiors.radius)

    def open(self) -> None:
        self._interiors = cast(Interiors, self.world.interiors)
        self.crowd: IndoorCrowd | None = None
        self._goal: object = None

    def stream(self, context: FrameContext) -> bool:
        centre, interiors = cell_centre(context.camera.eye), self._interiors
        if (goal := (centre, context.time_of_day, context.edits)) != self._goal:
            self._goal = goal
            # New passes stall a frame, so with a budget they are added at once, before the camera moves.
            if not self.crowd and (context.is_budgeted or interiors.nearby(centre, interiors.radius + SLACK)):
                from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd, forecast

                self.forecast = forecast
                self.crowd = IndoorCrowd(Life.of(self.world), interiors, self.scene)
            if self.crowd:
                self.crowd.aim(centre, context.time_of_day)
        return not self.crowd or self.crowd.work(context.camera, context.time, context.deadline)
