"""Lets rays and spheres meet the cars, people and helicopters out of doors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import lock
from vkcity.model.instances import INSTANCE
from vkcity.render.features.agents.movers import Agents, Cars
from vkcity.render.gpu_scene import GpuScene
from vkcity.scene.camera import Point
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.query.searcher import Searcher
    from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd


class Passers:
    """The first query at a new time builds an index of them all, or with commuters of those that are near."""

    def __init__(self, agents: Sequence[Agents], crowds: "Sequence[OutdoorCrowd]") -> None:
        self._agents, self._crowds = agents, crowds
        self._built: tuple[float, Searcher] | None = None

    def join(self, world: World, store: GpuScene) -> None:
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
            found = [own.batch_near(time, complex(*point[::2]), radius).instances for own in stepped]
            for mover in self._crowds:
                traffic_tiles = (
                    mover.commuters.traffic_tiles_near("car", point, radius) if mover.kind == "car" else []
                )
                found += [
                    batch.instances
                    for traffic_tile in traffic_tiles
                    if (batch := mover.batch_at(traffic_tile, time))
                ]
        return np.concatenate(found) if len(found) > 1 else found[0] if found else np.zeros(0, INSTANCE)

    def _index(self, time: float) -> "Searcher":
        from vkcity.query.searcher import Searcher
        from vkcity.render.features.agents.nearby import NearbySearcher

        if self._crowds:
            return NearbySearcher(self._agents, self._crowds, time)
        return Searcher([[own.batch_at(time) for own in self._agents]], None)
