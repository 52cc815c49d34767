"""Thread pools. shapely releases the GIL, so its work on a large map can use every core."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Geometries

CHUNK = 2_000  # Fixed, so that results do not depend on the number of cores.

A = TypeVar("A")
B = TypeVar("B")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[A], B], items: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, items))


def in_background(work: Callable[[], B]) -> Future[B]:
    return each_in_background(lambda only: only(), [work])[0]


def each_in_background(work: Callable[[A], B], items: Iterable[A]) -> list[Future[B]]:
    """Start on the items in order, on all cores but the caller's."""
    pool = ThreadPoolExecutor(max(cores() - 1, 1))
    started = [pool.submit(work, item) for item in items]
    pool.shutdown(wait=False)
    return started


def by_chunks(work: Callable[[NDArray], NDArray], shapes: Geometries) -> NDArray:
    """Apply `work` to chunks of the shapes on all cores, and concatenate the results."""
    return np.concatenate(in_threads(work, np.split(shapes, range(CHUNK, len(shapes), CHUNK))))
