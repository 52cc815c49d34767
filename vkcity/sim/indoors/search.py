"""A cheap way between two cells of a grid. Fronts spread from both at once, each in its own copy of it."""

from collections import deque
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

BLOCKED, TIGHT, ROOMY = 0, 3, 1  # What a step into a cell costs.
UNREACHED = 1 << 29
STEPS_A_LOOK = 8  # Between two looks at whether the fronts have met.
LOOKS_A_TURN = 6  # A search pauses after so many, so that it can be spread over frames.


def search(
    grid: NDArray[np.uint8], columns: int, first: int, last: int, longest: float
) -> Generator[None, None, list[int]]:
    """The cells from first to last, or none. `grid` holds costs, row by row, and its rim is BLOCKED."""
    size, around = len(grid), np.array([[-1], [1], [-columns], [columns]])
    costs, spent = np.tile(grid, 2), np.full(2 * size, UNREACHED, np.int32)
    front = np.array([first, last + size])
    spent[front], costs[front] = 0, BLOCKED
    held, step = deque([front[:0]] * (TIGHT - ROOMY)), np.int32(0)
    for look in range(1, round(TIGHT * longest / 2 / STEPS_A_LOOK) + 2):
        reached = [front]
        for _ in range(STEPS_A_LOOK):
            cells = (front + around).ravel()
            cells = cells.compress(costs.take(cells))
            spent[cells] = ranks = np.arange(len(cells), dtype=np.int32)
            cells = cells.compress(spent.take(cells) == ranks)  # Of a cell's duplicates, one kept its rank.
            own = costs.take(cells)
            spent[cells], costs[cells] = step + own, BLOCKED
            held.append(cells.compress(is_tight := own == TIGHT))
            front, step = np.concatenate([cells.compress(~is_tight), held.popleft()]), step + 1
            reached.append(cells)
        cells = np.concatenate(reached) % size
        totals = spent.take(cells) + spent.take(cells + size) - grid.take(cells)
        if totals.min(initial=UNREACHED) < UNREACHED // 2:
            middle = int(cells[totals.argmin()])
            before, after = (_descend(half, grid, columns, middle) for half in spent.reshape(2, -1))
            return before[::-1] + after[1:]
        alive = np.concatenate([front, *held])
        if not 0 < np.count_nonzero(alive < size) < len(alive):
            break
        if not look % LOOKS_A_TURN:
            yield
    return []


def _descend(spent: NDArray[np.int32], grid: NDArray[np.uint8], columns: int, cell: int) -> list[int]:
    """Downhill, and straight on wherever that is as good."""
    heights, costs, cells, way = spent.data, grid.data, [cell], 1
    while height := heights[cell]:
        if heights[cell + way] > height - costs[cell]:
            way = min((heights[cell + step], step) for step in (-1, 1, -columns, columns))[1]
        cells.append(cell := cell + way)
    return cells
