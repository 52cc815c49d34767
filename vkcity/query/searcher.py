"""One world's index, and the queries that search it."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Records
from vkcity.model.hits import Collider, Hit, Hits
from vkcity.model.instances import Batch
from vkcity.model.material_table import MaterialTable
from vkcity.query import probes as checked
from vkcity.query.index import Index
from vkcity.query.links import InteriorLinks, boxes
from vkcity.query.records import FOUND, NOTHING, PENDING, PROBE
from vkcity.query.traversal import search
from vkcity.query.trees import DEEPEST
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.interiors.cache import Interiors

NESTED_TREES = 5  # Shapes, a shape's floors, a floor, a room and a mesh.
INSTANCES_A_TREE = 400_000
FIRST_CONTACTS = 64  # A sphere that touches more instances than this is searched for again.


class Searchable(Protocol):
    def search(self, probes: Records, glass: bool, are_rays: bool = True) -> Records:
        """FOUND records: one for each ray, or one for each instance in each sphere."""


class Searcher:
    """Rays and spheres against one index. Any thread may query it; a lock makes them take turns."""

    def __init__(
        self,
        tiles: Iterable[list[Batch]],
        interiors: Interiors | None,
        colliders: Sequence[Collider] = (),
        chunk: BuildingChunk | None = None,
        materials: MaterialTable | None = None,
    ) -> None:
        """Probes can enter the interiors of the buildings in `chunk`. `materials` is as for an `Index`."""
        self._index, self._colliders, self._lock = Index(materials), colliders, threading.Lock()
        self.objects: Searchable | None = None  # The index of the user's objects. Falsy while there are none.
        outdoors = self._add_tiles(tiles)
        self._links = None
        if chunk and interiors and interiors.radius:
            self._links = InteriorLinks(self._index, interiors, chunk)
        self._index.keep()
        self._roots = self._links.root if self._links else self._index.empty_tree, outdoors
        self._edges = self._links.edges if self._links else np.empty((0, 4))
        self._stack = np.empty(2 * NESTED_TREES * DEEPEST, PENDING)
        self._floors = np.empty(1, np.int64)
        self._run(np.empty(0, PROBE), False)  # Compile now, and not at the first query.

    @property
    def nbytes(self) -> int:
        return self._index.nbytes + self._edges.nbytes

    def raycast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        reach: float,
        glass: bool,
        also: Searchable | None = None,
    ) -> Hit | None:
        hits = self.cast(checked.one_ray(origin, direction, reach), glass, also)
        return hits.listed()[0] if hits.distance[0] < math.inf else None

    def raycast_many(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        reach: float,
        glass: bool,
        also: Searchable | None = None,
    ) -> Hits:
        hits = self.cast(checked.rays(origins, directions, reach), glass, also)
        missed = hits.distance == math.inf
        hits.point[missed] = hits.normal[missed] = math.nan
        return hits

    def overlap(
        self, centre: ArrayLike, radius: float, glass: bool, also: Searchable | None = None
    ) -> list[Hit]:
        sphere = checked.one_sphere(centre, radius)
        others = _columns(also.search(sphere, glass, are_rays=False)).listed() if also else []
        return sorted(self.touch(sphere, glass)[0].listed() + others)

    def movable(self, instance: int) -> str | None:
        """The name, such as "door", of an instance that was just hit, or None if it does not open."""
        return self._links.movable(instance) if self._links else None

    def cast(self, rays: Records, glass: bool, also: Searchable | None = None) -> Hits:
        """A row for each PROBE. `also` is a further index to search."""
        found = self.search(rays, glass)
        for index in filter(None, (self.objects, also)):
            if (nearer := (others := index.search(rays, glass))["distance"] < found["distance"]).any():
                found[nearer] = others[nearer]
        hits = _columns(found)
        for collider in self._colliders:
            more = collider.cast(rays["origin"], rays["direction"], np.minimum(hits.distance, rays["reach"]))
            nearer = (more.distance < hits.distance) & (more.distance <= rays["reach"])
            for name in Hits._fields:
                getattr(hits, name)[nearer] = getattr(more, name)[nearer]
        return hits

    def touch(self, spheres: Records, glass: bool) -> tuple[Hits, NDArray[np.integer]]:
        """A row for each instance that each sphere touches, and for each row its sphere's index."""
        found = self.search(spheres, glass, are_rays=False)
        if self.objects:
            found = np.concatenate([found, self.objects.search(spheres, glass, are_rays=False)])
        hits, owners = _columns(found), found["probe"]
        for collider in self._colliders:
            more = collider.nearest(spheres["origin"], spheres["reach"])
            met = np.flatnonzero(more.distance <= spheres["reach"])
            hits = Hits._make(np.concatenate([getattr(hits, n), getattr(more, n)[met]]) for n in Hits._fields)
            owners = np.concatenate([owners, met])
        return hits, owners

    def _add_tiles(self, tiles: Iterable[list[Batch]]) -> int:
        """Add the tiles' trees, and a tree of links to them, whose root it returns."""
        index = self._index
        roots = [index.add_tree(index.items_of(batches))[0] for batches in _merged(tiles)]
        return self._link([root for root in roots if index.nodes.rows["count"][root]])

    def _link(self, roots: list[int]) -> int:
        """Add a tree of links to these trees, and return its root."""
        bounds = self._index.nodes.rows[roots]
        links = boxes(bounds["low"].astype(np.float64), bounds["high"].astype(np.float64))
        links["root"] = roots
        return self._index.add_tree(links)[0]

    def search(self, probes: Records, glass: bool, are_rays: bool = True) -> Records:
        with self._lock:
            if not self._links:
                return self._run(probes, glass)
            self._links.follow_edits()
            found = self._run(probes, glass)
            if not len(found) or found["wanted"].max() == NOTHING:
                return found
            if are_rays:
                return self._finish_rays(self._links, probes, glass, found)
            return self._finish_spheres(self._links, probes, glass)

    def _finish_spheres(self, links: InteriorLinks, spheres: Records, glass: bool) -> Records:
        if links.is_full:
            links.drop()
        while len(wanted := _wanted(found := self._run(spheres, glass))):
            for row in wanted.tolist():
                links.make(row)
        return found

    def _finish_rays(self, links: InteriorLinks, rays: NDArray, glass: bool, found: NDArray) -> Records:
        """Build the links that rays reached, and cast those again. Groups over budget are halved."""
        waiting = np.flatnonzero(found["wanted"] != NOTHING)
        groups = [waiting[np.argsort(found["wanted"][waiting], kind="stable")]]
        while groups:
            group = groups.pop()
            if links.is_full:
                links.drop()
            while len(group) and (len(group) == 1 or not links.is_full):
                found[group] = again = self._run(rays.take(group), glass)
                group = group[again["wanted"] != NOTHING]
                for row in _wanted(again).tolist():
                    if len(group) == 1 or not links.is_full:
                        links.make(row)
            groups += np.array_split(group, 2) if len(group) else []
        return found

    def _run(self, probes: Records, glass: bool, rows: int = FIRST_CONTACTS) -> Records:
        if self._links and len(self._floors) <= self._links.floor_count:
            self._floors = np.empty(2 * self._links.floor_count, np.int64)
        found, tables = np.empty(max(len(probes), rows), FOUND), (*self._index.arrays, self._edges)
        count = search(tables, self._roots, self._stack, self._floors, probes, bool(glass), found)
        return found[:count] if count <= len(found) else self._run(probes, glass, count)


def _wanted(found: Records) -> NDArray[np.int32]:
    return np.unique(found["wanted"][found["wanted"] != NOTHING])


def _columns(found: Records) -> Hits:
    return Hits(found["distance"], found["instance"], found["label"], found["point"], found["normal"])


def _merged(tiles: Iterable[list[Batch]]) -> Iterator[list[Batch]]:
    """Tiles in large groups. They overlap, so one tree is quicker to search, but takes memory to build."""
    merged: list[Batch] = []
    for batches in tiles:
        merged += batches
        if sum(len(batch.instances) for batch in merged) > INSTANCES_A_TREE:
            yield merged
            merged = []
    yield merged
