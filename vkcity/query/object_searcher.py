"""Rays and spheres against the user's objects. An edit rebuilds only its group's bounding volume tree."""

from functools import cache

import numpy as np

from vkcity.arrays import Records
from vkcity.model.animated import AnimatedModel
from vkcity.model.instances import Batch, Level
from vkcity.model.material_table import MaterialTable
from vkcity.query.index import Index
from vkcity.query.searcher import Searcher
from vkcity.world.objects.groups import NO_OBJECTS, ObjectGroup, ObjectSnapshot
from vkcity.world.objects.objects import UserObjects

SPARE_BYTES = 4 << 20  # The index starts afresh when replaced trees have doubled it and added this.


class ObjectSearcher(Searcher):
    """It has a tree for each group, and a tree of those. A search first brings them up to date.

    Posing animated objects for another time rebuilds their trees, so it waits for a probe that can reach one.
    """

    def __init__(self, objects: UserObjects, materials: MaterialTable) -> None:
        super().__init__([], None, materials=materials)
        self._objects, self._materials, self._indexed = objects, materials, NO_OBJECTS
        self._trees: dict[ObjectGroup, int] = {}
        self._most_bytes = 0
        self._time = 0.0  # Of the poses in its trees.
        self._animated = np.zeros((0, 2, 3))  # The corners of each group that has poses.

    def __bool__(self) -> bool:
        return bool(self._objects)

    def search(self, probes: Records, glass: bool, are_rays: bool = True) -> Records:
        with self._lock:
            snapshot, time = self._objects.snapshot(), self._objects.time
            if snapshot is not self._indexed or (time != self._time and self._reach_animated(probes)):
                self._follow(snapshot, time)
            return self._run(probes, glass)

    def _reach_animated(self, probes: Records) -> bool:
        if not (len(self._animated) and len(probes)):
            return False
        origins, reach = probes["origin"], probes["reach"].max()
        gaps = np.maximum(
            self._animated[:, 0] - origins.max(axis=0), origins.min(axis=0) - self._animated[:, 1]
        )
        return bool((gaps.max(axis=1) <= reach).any())

    def _follow(self, snapshot: ObjectSnapshot, time: float) -> None:
        if starts_afresh := self._index.nbytes > self._most_bytes:
            self._index, self._trees = Index(self._materials), {}
        groups, index = snapshot.groups(), self._index
        animated = [group for group in groups if isinstance(group.series.model, AnimatedModel)]
        stale = set(animated if time != self._time else ())
        frozen = cache(lambda model, meshes: [Level(model.frozen(meshes, time))])

        def new_tree(group: ObjectGroup) -> int:
            batch = Batch(group.instances, frozen(group.series.model, group.series.levels[0].meshes))
            return index.add_tree(index.items_of([batch]))[0]

        self._trees = {
            group: (group not in stale and self._trees.get(group)) or new_tree(group) for group in groups
        }
        self._time, self._animated = time, np.reshape([group.box for group in animated], (-1, 2, 3))
        self._roots, self._indexed = (index.empty_tree, self._link(list(self._trees.values()))), snapshot
        if starts_afresh:
            self._most_bytes = 2 * index.nbytes + SPARE_BYTES
