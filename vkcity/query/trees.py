"""Bounding volume hierarchies over boxes.

Each box counts as the 7D point (low, high, extra), and a node is split at the middle of its longest range.
That separates large boxes from small ones as readily as east from west, and needs no sorting.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.util.compiled import kernel, whole

NODE = np.dtype([
    ("low", "f4", 3),
    ("high", "f4", 3),
    ("extra", "f4"),  # The greatest `extra` of its boxes.
    ("first", "i4"),  # Its first box, or in a branch the first of its two children.
    ("count", "i4"),  # -1 in a branch.
])  # fmt: skip

COLUMNS = 7
DEEPEST = 96  # Below this, boxes stay together in one leaf, so a walk down the tree has a bounded stack.
WEIGHTS = (1.0, 2.0, 1.0, 1.0, 2.0, 1.0, 0.15)  # Of each column's range, in splitting. Most rays run level.
ROUNDING = 2.0**-22  # Boxes grow by this share of their coordinates, so float32 never rounds them inward.


def build_trees(
    low: NDArray, high: NDArray, extra: ArrayLike, counts: ArrayLike, leaf_size: int
) -> tuple[NDArray[np.void], NDArray[np.int32]]:
    """The nodes of a tree for each run of `counts` boxes, and the boxes' order. Tree n's root is node n."""
    keys = np.empty((len(low), COLUMNS), np.float32)
    keys[:, :3], keys[:, 3:6], keys[:, 6] = low - abs(low) * ROUNDING, high + abs(high) * ROUNDING, extra
    counts = np.asarray(counts)
    nodes = np.zeros(2 * len(keys) + len(counts), NODE)
    nodes["first"][: len(counts)], nodes["count"][: len(counts)] = np.cumsum(counts) - counts, counts
    order, depths = np.arange(len(keys), dtype=np.int32), np.zeros(len(nodes), np.int32)
    used = _grow(keys, order, nodes, depths, np.empty((2, COLUMNS), np.float32), len(counts), leaf_size)
    return nodes[:used], order


@kernel
def _grow(
    keys: NDArray, order: NDArray, nodes: NDArray, depths: NDArray, span: NDArray, used: int, leaf_size: int
) -> int:
    """Bound each node in turn, and split those that hold too many. Returns how many nodes there are."""
    number = 0
    while number < used:
        node, depth = nodes[number], depths[number]
        number += 1
        first, end = node["first"], node["first"] + node["count"]
        for column in range(COLUMNS):
            span[0, column], span[1, column] = np.inf, -np.inf
        for row in range(first, end):
            for column in range(COLUMNS):
                key, least, most = keys[row, column], span[0, column], span[1, column]
                span[0, column], span[1, column] = key if key < least else least, key if key > most else most
        for axis in range(3):
            node["low"][axis], node["high"][axis] = span[0, axis], span[1, 3 + axis]
        node["extra"] = span[1, 6]
        if end - first <= leaf_size or depth == DEEPEST:
            continue
        widest, longest = whole(0), 0.0
        for column in range(COLUMNS):
            length = (span[1, column] - span[0, column]) * WEIGHTS[column]
            if length > longest:
                widest, longest = column, length
        middle, cut = (span[0, widest] + span[1, widest]) / 2, first
        for row in range(first, end):
            if keys[row, widest] < middle:
                order[row], order[cut] = order[cut], order[row]
                for column in range(COLUMNS):
                    keys[row, column], keys[cut, column] = keys[cut, column], keys[row, column]
                cut += 1
        if cut == first or cut == end:  # noqa: SIM109 - a tuple is slower to compile.
            cut = (first + end) // 2
        nodes[used]["first"], nodes[used]["count"] = first, cut - first
        nodes[used + 1]["first"], nodes[used + 1]["count"] = cut, end - cut
        depths[used] = depths[used + 1] = depth + 1
        node["first"], node["count"] = used, -1
        used += 2
    return used
