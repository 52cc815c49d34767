"""Rays and spheres against the user's objects. An edit rebuilds one group's tree, and never a mesh's."""

from vkcity.arrays import Records
from vkcity.query.index import Index
from vkcity.query.searcher import Searcher
from vkcity.world.objects.groups import NO_OBJECTS, ObjectGroup, ObjectSnapshot
from vkcity.world.objects.objects import UserObjects

SPARE_BYTES = 4 << 20  # Trees that edits have replaced stay until they pass this, and the size of the rest.


class ObjectSearcher(Searcher):
    """It has a tree for each group, and one of links to those. It follows the edits when it is searched."""

    def __init__(self, objects: UserObjects) -> None:
        super().__init__([], None)
        self._objects, self._indexed = objects, NO_OBJECTS
        self._trees: dict[ObjectGroup, int] = {}
        self._most_bytes = 0

    def __bool__(self) -> bool:
        return bool(self._objects)

    def search(self, probes: Records, glass: bool, are_rays: bool = True) -> Records:
        with self._lock:
            if (snapshot := self._objects.snapshot()) is not self._indexed:
                self._follow(snapshot)
            return self._run(probes, glass)

    def _follow(self, snapshot: ObjectSnapshot) -> None:
        if starts_afresh := self._index.nbytes > self._most_bytes:
            self._index, self._trees = Index(), {}
        index, old = self._index, self._trees
        self._trees = {
            group: old.get(group) or index.add_tree(index.items_of([group.batch]))[0]
            for group in snapshot.groups()
        }
        self._roots, self._indexed = (index.empty_tree, self._link(list(self._trees.values()))), snapshot
        if starts_afresh:
            self._most_bytes = 2 * index.nbytes + SPARE_BYTES
