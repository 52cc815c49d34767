"""The streamer of life indoors. Until a building is near, it has imported and allocated nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.graph import FrameGraph
from vkcity.render.context import FrameContext
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Point
from vkcity.scene.settings import Render
from vkcity.sim.indoors.life import Life
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd

CELL = (3.0, 1.0, 3.0)  # Metres. Eyes within one such box share their people and lifts.
SLACK = 2.2  # From the middle of that box to a corner.


class IndoorStreamer:
    def __init__(self, world: World, store: GpuScene) -> None:
        assert world.interiors
        self._interiors, self._store, self._life = world.interiors, store, Life.of(world)
        self.crowd: IndoorCrowd | None = None
        self._goal: object = None

    def stream(self, context: FrameContext, settings: Render, deadline: float) -> bool:
        self._life.hour = context.hour
        centre = _centre(context.camera.eye)
        if (goal := (centre, context.hour, context.edits, self._life.welcomes)) != self._goal:
            self._goal = goal
            # A window takes the pause of new passes at its start, and not in flight.
            if not self.crowd and (
                deadline < np.inf or self._interiors.nearby(centre, self._interiors.radius + SLACK)
            ):
                from vkcity.render.features.indoor_crowd.crowd import IndoorCrowd

                self.crowd = IndoorCrowd(self._life, self._interiors, self._store)
            if self.crowd:
                self.crowd.aim(centre, SLACK)
        return not self.crowd or self.crowd.work(context.time, deadline)

    def prefetch(self, eye: Point, time: float) -> Iterator[None]:
        if not self.crowd:
            return
        from vkcity.sim.indoors.nearness import details

        wanted = yield from details(self._life, self._interiors, _centre(eye), SLACK)
        for (building, number), detail in wanted.items():
            premises = self._life.premises(building)
            yield from premises.make(number, premises.rounds.at(time), detail)


def _centre(eye: Point) -> Point:
    x, y, z = eye
    return round(x / CELL[0]) * CELL[0], round(y / CELL[1]) * CELL[1], round(z / CELL[2]) * CELL[2]


class Occupants:
    """Lists one building's people among the agents. The streamer draws them."""

    kind = "person"

    def __init__(self, world: World, building: int) -> None:
        self._life, self._building = Life.of(world), building

    def positions(self, time: float) -> NDArray[np.float64]:
        return self._life.people(self._building, time)[1]

    def add_passes(self, graph: FrameGraph) -> None:
        pass

    def update(self, context: FrameContext) -> None:
        pass
