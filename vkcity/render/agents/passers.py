"""Lets rays and spheres meet the cars, people and helicopters out of doors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import lock
from vkcity.render.agents.movers import Agents, Cars
from vkcity.render.store import Store
from vkcity.scene.camera import Point
from vkcity.world.batches import THING
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.render.agents.throngs import Throngs
    from vkcity.world.queries.searcher import Searcher


class Passers:
    """The first query at a new time builds an index of them all, or with commuters of those that are near."""

    def __init__(self, agents: Sequence[Agents], throngs: "Sequence[Throngs]") -> None:
        self._agents, self._throngs = agents, throngs
        self._built: tuple[float, Searcher] | None = None

    def join(self, world: World, store: Store) -> None:
        """The world's queries and walkers meet them until the store is closed."""
        world.traffic.append(self)
        store.closing.callback(world.traffic.remove, self)

    def searcher(self, time: float) -> "Searcher":
        with lock:
            if not self._built or self._built[0] != time:
                self._built = time, self._index(time)
            return self._built[1]

    def cars(self, time: float, point: Point, radius: float) -> NDArray[np.void]:
        """Some, among them all that are within the radius."""
        with lock:
            stepped = (own for own in self._agents if isinstance(own, Cars) and own.gap_from(point) <= radius)
            found = [own.batch_near(time, complex(*point[::2]), radius).things for own in stepped]
            for mover in self._throngs:
                wards = mover.commuters.wards_near("car", point, radius) if mover.kind == "car" else []
                found += [batch.things for ward in wards if (batch := mover.batch_at(ward, time))]
        return np.concatenate(found) if len(found) > 1 else found[0] if found else np.zeros(0, THING)

    def _index(self, time: float) -> "Searcher":
        from vkcity.render.agents.nearby import NearbySearcher
        from vkcity.world.queries.searcher import Searcher

        if self._throngs:
            return NearbySearcher(self._agents, self._throngs, time)
        return Searcher([[own.batch_at(time) for own in self._agents]], None)
