"""An index of the agents of an endless city at one time. It grows to hold those that its probes can meet."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import lock
from vkcity.model.instances import Batch
from vkcity.query.searcher import Searcher
from vkcity.render.features.agents.movers import Agents
from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
from vkcity.scene.camera import Point

CELL = 128.0  # Metres. Probes that start in one such cube look for the same agents.
SLACK = CELL * math.sqrt(3) / 2


class NearbySearcher(Searcher):
    def __init__(self, agents: Sequence[Agents], crowds: Sequence[OutdoorCrowd], time: float) -> None:
        super().__init__([], None)
        self._agents, self._crowds, self._time = agents, crowds, time
        self._covered: dict[Point, float] = {}  # How far from each cell all agents are held.
        self._batches: dict[Hashable, Batch] = {}
        self._held: Searcher | None = None

    def search(self, probes: NDArray[np.void], glass: bool, are_rays: bool = True) -> NDArray[np.void]:
        with lock:
            count, reach = len(self._batches), float(probes["reach"].max(initial=0))
            cells = np.round(probes["origin"] / CELL) * CELL
            for x, y, z in (np.unique(cells, axis=0) if len(cells) > 1 else cells).tolist():
                if self._covered.get((x, y, z), -1) < reach:
                    self._gather((x, y, z), reach)
            if len(self._batches) > count:
                self._held = Searcher([list(self._batches.values())], None)
            held = self._held
        return held.search(probes, glass, are_rays) if held else super().search(probes, glass, are_rays)

    def _gather(self, centre: Point, reach: float) -> None:
        self._covered[centre] = reach
        for own in self._agents:
            if own not in self._batches and own.gap_from(centre) < min(reach, own.reach) + SLACK:
                self._batches[own] = own.batch_at(self._time)
        for mover in self._crowds:
            for traffic_tile in mover.commuters.traffic_tiles_near(
                mover.kind, centre, min(reach, mover.reach) + SLACK
            ):
                if traffic_tile not in self._batches and (batch := mover.batch_at(traffic_tile, self._time)):
                    self._batches[traffic_tile] = batch
