"""The user's own things, in the page of those that move: a body that casts shadows, and thrown balls."""

from collections.abc import Callable

import numpy as np

from vkcity.render.lights.casters import Corners, Watched
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.scene.camera import Camera
from vkcity.sim.figures import figure_levels, figures
from vkcity.world.batches import Batch, Layer, site_of
from vkcity.world.walking import EYE_HEIGHT
from vkcity.world.world import World

BODY_ID = 7
BEHIND_EYE = 0.1  # Metres from the eye back to the body's axis.


class Props:
    def __init__(self, world: World, store: Store, changed: Callable[[Corners, Corners], None]) -> None:
        self._world, self._things = world, Watched(store.moving_page(), changed)
        self._state: object = None

    def follow(self, shot: Shot) -> None:
        centres = [ball.centre(shot.time) for ball in self._world.balls]
        state = (
            shot.embodied and shot.camera,
            shot.edits,
            [None if at is None else tuple(at) for at in centres],
        )
        if state == self._state:
            return
        self._state = state
        balls = zip(self._world.balls, centres, strict=True)
        self._things.put(("balls",), [ball.batch(at, self._site(at)) for ball, at in balls if at is not None])
        self._things.put(("body",), [self._body(shot.camera)] if shot.embodied else [])

    def _body(self, camera: Camera) -> Batch:
        """The camera does not see it, but lights and mirrors do."""
        right, body = camera.basis()[0], figures(np.array([BODY_ID], np.uint32))
        body["axis"] = x, z = right[2], -right[0]
        body["position"] = body["anchor"] = np.subtract(
            camera.eye, (x * BEHIND_EYE, EYE_HEIGHT, z * BEHIND_EYE)
        )
        return Batch(body, figure_levels(), Layer.CASTER, site=self._site(np.array(camera.eye)))

    def _site(self, point: Corners) -> int:
        room = self._world.interiors and self._world.interiors.room_at(point)
        return site_of(room[0]) if room else 0
