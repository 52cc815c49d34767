"""Streams people, doors and lifts indoors. Until a building is near, it imports and allocates nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.scene.camera import Point
from vkcity.sim.indoors.life import Life
from vkcity.world.interiors.cache import Interiors
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd

CELL = (3.0, 1.0, 3.0)  # Metres. Eyes within one such box share their people and lifts.
SLACK = 2.2  # From the middle of that box to a corner.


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
        centre, interiors = _centre(context.camera.eye), self._interiors
        if (goal := (centre, context.hour, context.edits)) != self._goal:
            self._goal = goal
            # New passes stall a frame, so with a budget they are added at once, before the camera moves.
            if not self.crowd and (context.is_budgeted or interiors.nearby(centre, interiors.radius + SLACK)):
                from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd

                self.crowd = IndoorCrowd(Life.of(self.world), interiors, self.scene)
            if self.crowd:
                self.crowd.aim(centre, SLACK, context.hour)
        return not self.crowd or self.crowd.work(context.time, context.deadline)

    def prefetch(self, eye: Point, context: FrameContext) -> Iterator[None]:
        return self.crowd.prefetch(_centre(eye), SLACK, context.time) if self.crowd else iter(())


def _centre(eye: Point) -> Point:
    x, y, z = eye
    return round(x / CELL[0]) * CELL[0], round(y / CELL[1]) * CELL[1], round(z / CELL[2]) * CELL[2]
