"""The user's own instances, in the page of those that move: a body that casts shadows, and thrown balls."""

from collections.abc import Callable

import numpy as np

from vkcity.model.instances import Batch, Layer, building_index_of
from vkcity.render.context import FrameContext
from vkcity.render.features.lights.casters import Corners, Watched
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Camera
from vkcity.sim.figures import figure_levels, figures
from vkcity.world.walking import EYE_HEIGHT
from vkcity.world.world import World

BODY_ID = 7
BEHIND_EYE = 0.1  # Metres from the eye back to the body's axis.


class Props:
    def __init__(self, world: World, store: GpuScene, changed: Callable[[Corners, Corners], None]) -> None:
        self._world, self._instances = world, Watched(store.moving_page(), changed)
        self._state: object = None

    def follow(self, context: FrameContext) -> None:
        centres = [ball.centre(context.time) for ball in self._world.balls]
        state = (
            context.embodied and context.camera,
            context.edits,
            [None if at is None else tuple(at) for at in centres],
        )
        if state == self._state:
            return
        self._state = state
        balls = zip(self._world.balls, centres, strict=True)
        self._instances.put(
            ("balls",), [ball.batch(at, self._site(at)) for ball, at in balls if at is not None]
        )
        self._instances.put(("body",), [self._body(context.camera)] if context.embodied else [])

    def _body(self, camera: Camera) -> Batch:
        """The camera does not see it, but lights and mirrors do."""
        right, body = camera.basis()[0], figures(np.array([BODY_ID], np.uint32))
        body["axis"] = x, z = right[2], -right[0]
        body["position"] = body["anchor"] = np.subtract(
            camera.eye, (x * BEHIND_EYE, EYE_HEIGHT, z * BEHIND_EYE)
        )
        return Batch(body, figure_levels(), Layer.CASTER, building_index=self._site(np.array(camera.eye)))

    def _site(self, point: Corners) -> int:
        room = self._world.interiors and self._world.interiors.room_at(point)
        return building_index_of(room[0]) if room else 0
