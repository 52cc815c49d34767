"""A first-fit free list, for bytes of device memory and for records in a buffer."""

from bisect import bisect


class Ranges:
    def __init__(self, size: int) -> None:
        self.size = 0
        self.used = 0
        self._free: list[tuple[int, int]] = []  # (start, end), ascending and never touching.
        self.grow(size)

    def take(self, size: int, alignment: int = 1) -> int | None:
        """The start of a range of this size, or None if none is free."""
        for position, (start, end) in enumerate(self._free):
            aligned = -(-start // alignment) * alignment
            if aligned + size <= end:
                left_over = [(start, aligned), (aligned + size, end)]
                self._free[position : position + 1] = [(low, high) for low, high in left_over if low < high]
                self.used += size
                return aligned
        return None

    def give_back(self, start: int, size: int) -> None:
        self.used -= size
        self._add(start, start + size)

    def grow(self, size: int) -> None:
        self._add(self.size, size)
        self.size = size

    def room_below(self, limit: int) -> int:
        """The longest range that could be taken after growing to `limit`."""
        ends = [(start, limit if end == self.size else end) for start, end in self._free]
        return max([limit - self.size] + [end - start for start, end in ends])

    def _add(self, start: int, end: int) -> None:
        if start == end:
            return
        first = last = bisect(self._free, (start, end))
        if first and self._free[first - 1][1] == start:
            first -= 1
            start = self._free[first][0]
        if last < len(self._free) and self._free[last][0] == end:
            end = self._free[last][1]
            last += 1
        self._free[first:last] = [(start, end)]
