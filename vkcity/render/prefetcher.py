"""Makes the floors that a moving camera will soon need: while `render` waits for the GPU, or in a worker.

It fills only the world's caches, never the GPU, so a wrong guess costs time and changes no picture.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator

from vkcity.errors import Error
from vkcity.render.context import FrameContext
from vkcity.render.feature import Features, Forecast
from vkcity.render.floor_worker import FloorWorker
from vkcity.scene.camera import Point
from vkcity.util.stepwise import Task
from vkcity.world.sun.path import TimeOfDay
from vkcity.world.world import World

LOOK_AHEAD = 15.0  # Metres.
LONGEST_STEP = 4.0  # An eye that goes farther in a frame has jumped.
LEAST_TURN = 0.9  # As a cosine. One that turns more sharply is not followed.
SPACING = 3.0  # Metres between the places that are made ready.
# The worker starts once frames have taken so many steps of tasks themselves, less so many a metre.
MOST_STEPS, STEPS_A_METRE = 400, 3.0
BUDGETED_WEIGHT = 8  # A frame with a budget takes few of the steps that it needs.


class Prefetcher:
    def __init__(self, world: World, features: Features, has_spare_core: bool = True) -> None:
        """With no spare core, only frames with a budget start the worker: the others would wait for it."""
        self._world, self._features, self._has_spare_core = world, features, has_spare_core
        self.worker: FloorWorker | None = None
        self._last: FrameContext | None = None
        self._heading: Point | None = None
        self._covered = self._planned = 0.0  # Metres along the flight: of the eye, and of the last place.
        self._places: deque[tuple[float, Iterator[None]]] = deque()  # How far along each is, and its steps.
        self._missed, self._steps_seen, self._has_failed = 0.0, 0, False

    def follow(self, context: FrameContext) -> None:
        """Before a frame streams: choose the places ahead of its camera, and take in the worker's floors."""
        last, self._last, eye = self._last, context, context.camera.eye
        if last and (step := math.dist(eye, last.camera.eye)):
            self._advance(context, last, step)
        try:
            if self.worker:
                self.worker.receive(-math.inf if context.is_budgeted else self._covered + SPACING)
        except Error:  # It only guesses. If the fault is real, the frame meets it too.
            self.close()
            self.worker, self._has_failed = None, True
        self._steps_seen = Task.steps_taken

    def work(self, is_over: Callable[[], bool]) -> None:
        """Prefetch on this thread until `is_over()`."""
        before = Task.steps_taken
        while self._places and not is_over() and not any(is_over() for _ in self._places[0][1]):
            self._places.popleft()
        self._steps_seen += Task.steps_taken - before

    def close(self) -> None:
        if self.worker:
            self.worker.close()

    def _advance(self, context: FrameContext, last: FrameContext, step: float) -> None:
        eye, before, self._covered = context.camera.eye, self._heading, self._covered + step
        x, y, z = ((now - then) / step for now, then in zip(eye, last.camera.eye, strict=True))
        self._heading = (x, y, z) if step <= LONGEST_STEP else None
        has_turned = before and before[0] * x + before[1] * y + before[2] * z < LEAST_TURN
        if not self._heading or has_turned or last.time_of_day != context.time_of_day:
            self._planned = -math.inf
            self._drop(math.inf)
            return
        missed = Task.steps_taken - self._steps_seen if before else 0
        if context.is_budgeted:
            missed *= BUDGETED_WEIGHT
        elif not self._has_spare_core:
            missed = 0
        self._missed = max(self._missed + missed - step * STEPS_A_METRE, 0)
        self._drop(self._covered)
        self._planned = max(self._planned, self._covered)
        while (ahead := self._planned + SPACING - self._covered) <= LOOK_AHEAD:
            self._planned += SPACING
            self._request((eye[0] + x * ahead, eye[1] + y * ahead, eye[2] + z * ahead), context.time_of_day)

    def _drop(self, covered: float) -> None:
        """Give up the places that lie less far along the flight."""
        while self._places and self._places[0][0] < covered:
            self._places.popleft()
        if self.worker:
            self.worker.cancel(covered)

    def _request(self, eye: Point, time_of_day: TimeOfDay) -> None:
        if not (forecasts := [feature.forecast for feature in self._features if feature.forecast]):
            return
        if self._missed > MOST_STEPS and not (self.worker or self._has_failed):
            self.worker = FloorWorker(self._world)
        if not (self.worker and self.worker.request(self._planned, eye, time_of_day, forecasts)):
            self._places.append((self._planned, self._steps(eye, time_of_day, forecasts)))

    def _steps(self, eye: Point, time_of_day: TimeOfDay, forecasts: list[Forecast]) -> Iterator[None]:
        interiors = self._world.interiors
        assert interiors
        for forecast in forecasts:
            for job in forecast(interiors, eye, time_of_day):
                if not job:
                    yield
                elif not (task := interiors.task(*job)).is_done:
                    yield from task.steps()
