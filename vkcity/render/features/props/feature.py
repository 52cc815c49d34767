"""The user's own props, in the page of moving instances: a body that casts shadows, and thrown balls."""

import math

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.instances import Batch, Layer, building_index_of
from vkcity.model.rotations import facing
from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.render.features.lights.casters import TrackedBatches, pack_batches
from vkcity.scene.camera import Camera
from vkcity.sim.figures import figure_levels, figures
from vkcity.world.walking import EYE_HEIGHT

BODY_ID = 7
BEHIND_EYE = 0.1  # Metres from the eye back to the body's axis.


class Props(RenderFeature):
    draws_flat = True

    def open(self) -> None:
        self._instances: TrackedBatches | None = None
        self._state: object = None

    def stream(self, context: FrameContext) -> bool:
        if context.embodied or self.world.simulation.balls or self._instances:
            page, moved = self.scene.moving_page(), self.scene.dirty.add_moved
            self._instances = self._instances or TrackedBatches(page, moved)
            self._follow(self._instances, context)
        return True

    def _follow(self, held: TrackedBatches, context: FrameContext) -> None:
        centres = [ball.centre(context.time) for ball in self.world.simulation.balls]
        places = [None if at is None else tuple(at) for at in centres]
        state = context.embodied and context.camera, context.edits, places
        if state == self._state:
            return
        self._state = state
        balls = zip(self.world.simulation.balls, centres, strict=True)
        batches = [ball.batch(at, self._building_index(at)) for ball, at in balls if at is not None]
        held.put(("balls",), pack_batches(batches))
        held.put(("body",), pack_batches([self._body(context.camera)] if context.embodied else []))

    def _body(self, camera: Camera) -> Batch:
        """The body under the camera. The camera does not see it, but lights and mirrors do."""
        right, body = camera.basis()[0], figures(np.array([BODY_ID], np.uint32))
        angle = math.atan2(-right[0], right[2])  # A rolled camera's right is not level.
        x, z = math.cos(angle), math.sin(angle)
        body["rotation"] = facing((x, z))
        eye = np.array(camera.eye)
        body["position"] = body["anchor"] = eye - (x * BEHIND_EYE, EYE_HEIGHT, z * BEHIND_EYE)
        return Batch(body, figure_levels(), Layer.CASTER, building_index=self._building_index(eye))

    def _building_index(self, point: Floats) -> int:
        room = self.world.interiors and self.world.interiors.room_at(point)
        return building_index_of(room[0]) if room else 0
