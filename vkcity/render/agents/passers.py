"""Lets rays and spheres meet the cars, people and helicopters out of doors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import lock
from vkcity.render.agents.movers import Agents
from vkcity.render.store import Store
from vkcity.world.batches import THING
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.world.queries.searcher import Searcher


class Passers:
    """The first query at a new time builds an index of them all."""

    def __init__(self, agents: Sequence[Agents]) -> None:
        self._agents = agents
        self._built: tuple[float, Searcher] | None = None

    def join(self, world: World, store: Store) -> None:
        """The world's queries and walkers meet them until the store is closed."""
        world.passers, world.cars = self.searcher, self.cars
        for name in ("passers", "cars"):
            store.closing.callback(setattr, world, name, None)

    def searcher(self, time: float) -> "Searcher":
        from vkcity.world.queries.searcher import Searcher

        with lock:
            if not self._built or self._built[0] != time:
                self._built = time, Searcher([[own.batch_at(time) for own in self._agents]], None)
            return self._built[1]

    def cars(self, time: float) -> NDArray[np.void]:
        with lock:
            found = [own.batch_at(time).things for own in self._agents if own.kind == "car"]
        return np.concatenate(found) if len(found) > 1 else found[0] if found else np.zeros(0, THING)
