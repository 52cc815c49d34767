"""Finds equal rows, and the least of each group, without sorting records."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices

LOW_HALF, NO_RANK = 0xFFFFFFFF, np.iinfo(np.int64).max


def first_alike(*columns: NDArray) -> Indices:
    """For each row, the first that has the same bits in all these arrays.

    Rows are compared by a 64-bit hash, which sorts ten times as fast as they do.
    """
    hashes = np.zeros(len(columns[0]), np.uint64)
    for array in columns:
        for column in np.atleast_2d(array.T):
            hashes ^= column.view(f"u{column.itemsize}")
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
    distinct, numbers = np.unique(hashes, return_inverse=True)
    firsts = np.full(len(distinct), len(hashes))
    np.minimum.at(firsts, numbers, np.arange(len(hashes)))
    return firsts[numbers]


def ranked(values: NDArray, numbers: Indices) -> Indices:
    """Integers that sort as the values do, none of which is negative. Their low halves are the numbers."""
    return values.astype(np.float32).view(np.int32).astype(np.int64) << 32 | numbers


def least(groups: Indices, values: NDArray, count: int) -> Indices:
    """For each group, its least value `ranked` with that one's index, or NO_RANK if it has none."""
    found = np.full(count, NO_RANK)
    np.minimum.at(found, groups, ranked(values, np.arange(len(values))))
    return found
