"""Lets rays and spheres meet the cars, people and helicopters out of doors."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.gpu.device import lock
from vkcity.model.instances import Batch
from vkcity.model.material_table import MaterialTable
from vkcity.query.searcher import Searcher
from vkcity.scene.camera import Point
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.groups import AgentGroup

CELL = 128.0  # Metres. Probes that start in one such cube look for the same agents.
SLACK = CELL * math.sqrt(3) / 2

# The groups that a probe from within some slack of a point may meet within its reach, with their models.
Finder = Callable[[Point, float, float], Iterable[tuple[AgentGroup, AgentModel]]]


class DynamicColliders:
    """An index of the agents at one time. It grows to hold the groups that its probes can meet."""

    def __init__(self, find: Finder, time: float, most_groups: float, materials: MaterialTable) -> None:
        self._find, self.time, self._most_groups = find, time, most_groups
        self._covered: dict[Point, float] = {}  # How far from each cell all agents are held.
        self._batches: dict[AgentGroup, Batch] = {}
        self._index, self._materials = Searcher([], None), materials

    def search(self, probes: NDArray[np.void], glass: bool, are_rays: bool = True) -> NDArray[np.void]:
        if len(self._batches) < self._most_groups:
            with lock:
                self._gather(np.round(probes["origin"] / CELL) * CELL, float(probes["reach"].max(initial=0)))
        return self._index.search(probes, glass, are_rays)

    def _gather(self, cells: Floats, reach: float) -> None:
        distinct = (np.unique(cells, axis=0) if len(cells) > 1 else cells).tolist()
        if wanted := [(x, y, z) for x, y, z in distinct if self._covered.get((x, y, z), -1) < reach]:
            found = {group: model for cell in wanted for group, model in self._find(cell, reach, SLACK)}
            if new := [group for group in found if group not in self._batches]:
                batches = {group: _batch(group.placed(self.time), found[group]) for group in new}
                held = list((self._batches | batches).values())
                self._index = Searcher([held], None, materials=self._materials)
                self._batches |= batches
            self._covered |= dict.fromkeys(wanted, reach)


def _batch(instances: Records, model: AgentModel) -> Batch:
    instances, levels = model.stretched(instances), model.distinct_levels
    instances["mesh"] %= len(levels[0].meshes.table)
    return Batch(instances, levels)
