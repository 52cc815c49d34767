"""Matching and counting among arrays of group numbers."""

import numpy as np

from vkcity.arrays import Indices
from vkcity.model.polygons import members, spread, starts_of


def pairs_by(wanted: Indices, offered: Indices) -> tuple[Indices, Indices]:
    """Every (i, j) with wanted[i] == offered[j], in order of i."""
    starts = starts_of(np.bincount(offered, minlength=wanted.max(initial=0) + 1))
    return spread(np.diff(starts)[wanted])[0], np.argsort(offered, kind="stable")[members(starts, wanted)]


def ranks(groups: Indices) -> Indices:
    """For each entry, how many earlier entries have the same value."""
    order, found = np.argsort(groups, kind="stable"), np.empty(len(groups), np.intp)
    found[order] = spread(np.unique(groups, return_counts=True)[1])[1]
    return found


def components(links: Indices, count: int) -> Indices:
    """For each of `count` vertices, the lowest-numbered one that these N x 2 links connect it to."""
    root = np.arange(count)
    while (root[links[:, 0]] != root[links[:, 1]]).any():
        np.minimum.at(root, root[links].max(axis=1), root[links].min(axis=1))
        while (root != root[root]).any():
            root = root[root]
    return root
