"""Transfers that wait for the next submission, in batches that need no barrier within them."""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Callable, Hashable

from vkcity.gpu.binding import Handle

Recorder = Callable[[Handle], None]


class Uploads:
    """A transfer joins the last batch unless it touches what the batch writes, or writes what it reads."""

    def __init__(self) -> None:
        self.batches: list[list[Recorder]] = []
        self._written: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)  # Ascending and disjoint.
        self._read: set[Hashable] = set()

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def add(self, record: Recorder, target: Hashable, start: int, size: int, source: Hashable = None) -> None:
        """`record` writes `size` bytes of the target from `start`, and may read any of the source."""
        if not self.batches or self._conflicts(target, start, start + size, source):
            self.batches.append([])
            self._written.clear()
            self._read.clear()
        self.batches[-1].append(record)
        insort(self._written[target], (start, start + size))
        self._read.add(source)

    def _conflicts(self, target: Hashable, start: int, end: int, source: Hashable) -> bool:
        written = self._written.get(target, [])
        before = bisect(written, (end,))  # How many ranges start before this one ends.
        overlaps = before > 0 and written[before - 1][1] > start
        return overlaps or target in self._read or source in self._written
