"""The streamer of life indoors. Until a building is near, it has imported and allocated nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.graph import FrameGraph
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.scene.camera import Point
from vkcity.scene.settings import Render
from vkcity.sim.indoors.life import Life
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.agents.troupe import Troupe

CELL = (3.0, 1.0, 3.0)  # Metres. Eyes within one such box share their people and lifts.
SLACK = 2.2  # From the middle of that box to a corner.


class IndoorStreamer:
    def __init__(self, world: World, store: Store) -> None:
        assert world.interiors
        self._interiors, self._store, self._life = world.interiors, store, Life.of(world)
        self.troupe: Troupe | None = None
        self._goal: object = None

    def stream(self, shot: Shot, settings: Render, deadline: float) -> bool:
        self._life.hour = shot.hour
        centre = _centre(shot.camera.eye)
        if (goal := (centre, shot.hour, shot.edits, self._life.welcomes)) != self._goal:
            self._goal = goal
            # A window takes the pause of new passes at its start, and not in flight.
            if not self.troupe and (
                deadline < np.inf or self._interiors.nearby(centre, self._interiors.radius + SLACK)
            ):
                from vkcity.render.agents.troupe import Troupe

                self.troupe = Troupe(self._life, self._interiors, self._store)
            if self.troupe:
                self.troupe.aim(centre, SLACK)
        return not self.troupe or self.troupe.work(shot.time, deadline)

    def foresee(self, eye: Point, time: float) -> Iterator[None]:
        if not self.troupe:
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

    def update(self, shot: Shot) -> None:
        pass
