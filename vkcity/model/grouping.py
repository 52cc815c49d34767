"""Matching and counting among arrays of group numbers."""

import numpy as np

from vkcity.arrays import Indices, Mask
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
    first, second = links.T
    while (apart := (first := root[first]) != (second := root[second])).any():
        first, second = first[apart], second[apart]
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while (root != root[root]).any():
            root = root[root]
    return root


def chains(following: Indices) -> tuple[Indices, Indices]:
    """Items in order along their chains and rings, and where those start, given each one's next or -1."""
    every = np.arange(len(following))
    previous = every.copy()
    previous[following[following >= 0]] = every[following >= 0]
    far, lowest = previous, every
    for _ in range(len(every).bit_length()):  # Pointer jumping.
        if (previous[far] == far).all():
            break
        far, lowest = far[far], np.minimum(lowest, lowest[far])
    first = np.where((previous[far] != far) & (lowest == every), every, previous)  # Rings are cut open.
    place = (first != every).astype(np.intp)
    while (step := place[first]).any():
        first, place = first[first], place + step
    starts = starts_of(np.bincount(first, minlength=len(every)))
    order = np.empty_like(every)
    order[starts[first] + place] = every
    return order, np.append(starts[:-1][first == every], len(every))


def is_on_cycle(source: Indices, target: Indices, count: int) -> Mask:
    """Which edges of a directed graph of `count` vertices lie in a strongly connected component."""
    kept = np.ones(len(source), bool)
    while True:
        before = kept.sum()
        for ends in ((source, target), (target, source)):
            labels = _highest_reaching(ends[0][kept], ends[1][kept], count)
            kept &= labels[source] == labels[target]
        if kept.sum() == before:
            return kept


def _highest_reaching(source: Indices, target: Indices, count: int) -> Indices:
    """For each vertex, the highest-numbered one from which these edges lead to it."""
    labels = np.arange(count)
    while (labels[source] > labels[target]).any():
        np.maximum.at(labels, target, labels[source])
        labels = labels[labels]
    return labels
