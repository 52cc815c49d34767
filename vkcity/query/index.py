"""The spatial index: BVHs of instances and of their meshes, in flat arrays that the kernels read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vkcity.model.instances import Batch, Layer
from vkcity.model.material_table import MaterialTable, Needs
from vkcity.model.meshes import Meshes
from vkcity.model.rotations import bounds
from vkcity.query.cut_outs import cut_outs
from vkcity.query.records import CUT_OUT, GLASS, ITEM, LEAF, PLAIN, TRIANGLE, WALL
from vkcity.query.trees import NODE, build_trees
from vkcity.world.buildings.records import STREET_DOOR_PART

ITEMS_A_LEAF, TRIANGLES_A_LEAF = 4, 4
GROWTH = 1.5


class RowTable:
    """Records that are added and dropped at the end. `rows` has spare ones beyond `count`."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.rows = np.empty(0, dtype)
        self.count = 0

    def add(self, rows: NDArray) -> int:
        """Append rows. Returns the index of the first."""
        first, self.count = self.count, self.count + len(rows)
        if self.count > len(self.rows):
            old, self.rows = self.rows, np.empty(int(self.count * GROWTH), self.rows.dtype)
            _bytes(self.rows[:first])[:] = _bytes(old[:first])
        _bytes(self.rows[first : self.count])[:] = _bytes(rows)
        return first


class Index:
    """Any number of trees of instances. All that was added since `keep` can be dropped at once."""

    def __init__(self, materials: MaterialTable | None = None) -> None:
        """With `materials`, rays meet the backs of those that are two-sided, and pass through their holes."""
        self._tables = tuple(map(RowTable, (NODE, ITEM, TRIANGLE, CUT_OUT)))
        self.nodes, self.items, self.triangles, self._cut_outs = self._tables
        self._materials, self._alphas = materials, np.zeros(0, np.uint8)
        self._roots: dict[Meshes, int] = {}  # The root of each one's first mesh. The others' roots follow it.
        self._to_cut_outs: dict[int, int] = {}  # As in an ITEM, by such a root, for the meshes with holes.
        self._kept = [0] * len(self._tables)
        self.empty_tree = self.nodes.add(np.zeros(1, NODE))

    @property
    def arrays(self) -> tuple[NDArray, ...]:
        return self.nodes.rows, self.items.rows, self.triangles.rows, self._cut_outs.rows, self._alphas

    @property
    def nbytes(self) -> int:
        return sum(table.count * table.rows.itemsize for table in self._tables)

    @property
    def droppable_bytes(self) -> int:
        pairs = zip(self._tables, self._kept, strict=True)
        return sum((table.count - kept) * table.rows.itemsize for table, kept in pairs)

    def keep(self) -> None:
        self._kept = [table.count for table in self._tables]
        self._roots.clear()
        self._to_cut_outs.clear()

    def drop(self) -> None:
        for table, kept in zip(self._tables, self._kept, strict=True):
            table.count = kept
        self._roots.clear()
        self._to_cut_outs.clear()

    def items_of(self, batches: Sequence[Batch]) -> NDArray[np.void]:
        """ITEMs, ready for `add_tree`, for what a camera sees from close by. Their meshes are indexed now."""
        seen = (own for own in batches if own.layers & (Layer.SOLID | Layer.GLASS) and not own.near)
        batches = [own for own in seen if len(own.instances)]
        self._add_meshes([batch.levels[0].meshes for batch in batches])
        items, end = np.zeros(sum(len(batch.instances) for batch in batches), ITEM), 0
        for batch in batches:
            some = items[end : (end := end + len(batch.instances))]
            for name in ("position", "size", "rotation", "id"):
                some[name] = batch.instances[name]
            some["label"] = batch.instances["label"] | batch.instances["stand_in"]
            root = self._roots[batch.levels[0].meshes]
            some["root"], some["role"] = root + batch.instances["mesh"], _roles(batch)
            if root in self._to_cut_outs:
                some["has_holes"], some["to_cut_out"] = True, self._to_cut_outs[root]
        return items

    def add_tree(self, items: NDArray[np.void]) -> tuple[int, int, NDArray[np.int32]]:
        """Returns its root, its first row of `items`, and which item went into each row from there."""
        centres, half = (rows.T for rows in bounds(items))
        nodes, order = build_trees(centres - half, centres + half, 0, [len(items)], ITEMS_A_LEAF)
        first = self.items.add(items.take(order))
        return self._add_nodes(nodes, first), first, order

    def _add_meshes(self, wanted: Sequence[Meshes]) -> None:
        """A tree for each new mesh, at rest in its unit box. A node's `extra` is its longest offset."""
        if not (new := [meshes for meshes in dict.fromkeys(wanted) if meshes not in self._roots]):
            return
        table = self._materials
        rigid = [(table.with_backs(meshes) if table else meshes).posed() for meshes in new]
        triangles = np.concatenate([_triangles(meshes) for meshes in rigid])
        counts = np.concatenate([meshes.table["index_count"] // 3 for meshes in rigid])
        a, b, c = triangles[:, 0].transpose(1, 0, 2)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        offsets = abs(triangles[:, 1]).reshape(-1, 9).T.copy().max(axis=0)
        nodes, order = build_trees(low, high, offsets, counts, TRIANGLES_A_LEAF)
        rows = triangles.reshape(-1, 18).take(order, axis=0).view(TRIANGLE).ravel()
        first, start = self.triangles.add(rows), 0
        root = self._add_nodes(nodes, first)
        for given, meshes in zip(new, rigid, strict=True):
            end = start + int(meshes.table["index_count"].sum()) // 3
            if table and table.has_own and Needs.HOLES in table.all_needs(meshes.vertices["material"]):
                corners = meshes.vertices[_corners(meshes)[order[start:end] - start]]
                records, self._alphas = cut_outs(corners, table)
                self._to_cut_outs[root] = self._cut_outs.add(records) - (first + start)
            self._roots[given], root, start = root, root + len(meshes.table), end

    def _add_nodes(self, nodes: NDArray[np.void], first_box: int) -> int:
        nodes["first"] += np.where(nodes["count"] < 0, self.nodes.count, first_box)
        return self.nodes.add(nodes)


def _roles(batch: Batch) -> NDArray[np.integer] | int:
    if batch.layers & Layer.GLASS:
        return GLASS
    part = batch.instances["part"]
    return np.where(part == STREET_DOOR_PART, LEAF, np.where(part, WALL, PLAIN))


def _corners(meshes: Meshes) -> NDArray[np.integer]:
    """The rows of each triangle's three vertices, mesh after mesh."""
    table = meshes.table
    counts = table["index_count"].astype(np.int64)
    places = np.arange(counts.sum()) + np.repeat(table["first_index"] - (np.cumsum(counts) - counts), counts)
    return (meshes.indices[places] + np.repeat(table["first_vertex"], counts)).reshape(-1, 3)


def _triangles(meshes: Meshes) -> NDArray[np.float32]:
    """Each triangle's three positions and then its three offsets."""
    vertices, corners = meshes.vertices, _corners(meshes)
    parts = np.ascontiguousarray(vertices["position"]), vertices["offset"][:, :3].astype(np.float32)
    return np.stack([part.take(corners, axis=0) for part in parts], axis=1)


def joined(parts: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    return np.concatenate([_bytes(part) for part in parts]).view(ITEM)


def _bytes(rows: NDArray[np.void]) -> NDArray[np.uint8]:
    """NumPy copies records a field at a time, and bytes many times faster."""
    return rows.view(np.uint8)
