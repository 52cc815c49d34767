"""While `render` waits for the GPU, Python makes what a moving camera will soon need.

It fills only the world's caches, never the GPU, so a wrong guess costs time and changes no picture.
"""

import math
from collections.abc import Callable, Iterator
from itertools import chain

from vkcity.render.context import FrameContext
from vkcity.render.feature import Features
from vkcity.scene.camera import Point

LOOK_AHEAD = 10.0  # Metres.
LONGEST_STEP = 4.0  # An eye that goes farther in a frame has jumped.
LEAST_TURN = 0.9  # As a cosine. One that turns more sharply is not followed.
SPACING = 2.0  # Metres between the places that are made ready.


class Prefetcher:
    def __init__(self, features: Features) -> None:
        self._features = features
        self._last: FrameContext | None = None
        self._heading = (0.0, 0.0, 0.0)
        self._place: Point = (math.inf, 0.0, 0.0)
        self._steps: Iterator[None] | None = None

    def work(self, context: FrameContext, is_over: Callable[[], bool]) -> None:
        """Prefetch ahead of the camera until `is_over()`. Call it once for each frame."""
        if not (ahead := self._follow(context)):
            self._steps = None
            return
        if not self._steps and math.dist(ahead, self._place) >= SPACING:
            self._place = ahead
            self._steps = chain(*(feature.prefetch(ahead, context) for feature in self._features))
        if self._steps and not is_over() and not any(is_over() for _ in self._steps):
            self._steps = None

    def _follow(self, context: FrameContext) -> Point | None:
        """Where the eye will be, if it moves steadily through a world that stays the same."""
        last, self._last, eye = self._last, context, context.camera.eye
        if not last or (last.hour, last.edits) != (context.hour, context.edits) or context.frozen:
            return None
        if not 0 < (step := math.dist(eye, last.camera.eye)) <= LONGEST_STEP:
            return None
        x, y, z = ((now - before) / step for now, before in zip(eye, last.camera.eye, strict=True))
        (a, b, c), self._heading = self._heading, (x, y, z)
        if a * x + b * y + c * z < LEAST_TURN:
            return None
        return eye[0] + x * LOOK_AHEAD, eye[1] + y * LOOK_AHEAD, eye[2] + z * LOOK_AHEAD
