"""Bidirectional Dijkstra search on a grid. The two fronts spread at once, each in its own copy of it."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from vkcity.util.stepwise import Steps

BLOCKED, TIGHT, ROOMY = 0, 3, 1  # What a step into a cell costs.
UNREACHED = 1 << 29
STEPS_PER_CHECK = 8  # Steps between two checks of whether the fronts have met.
CHECKS_PER_YIELD = 6  # A search pauses after so many, so that it can be spread over frames.


def search(grid: NDArray[np.uint8], columns: int, first: int, last: int, longest: float) -> Steps[list[int]]:
    """The cells from first to last, or none. `grid` holds costs, row by row, and its rim is BLOCKED."""
    size, around = len(grid), np.array([[-1], [1], [-columns], [columns]])
    costs, spent = np.tile(grid, 2), np.full(2 * size, UNREACHED, np.int32)
    front = np.array([first, last + size])
    spent[front], costs[front] = 0, BLOCKED
    held, step = deque([front[:0]] * (TIGHT - ROOMY)), np.int32(0)
    for check in range(1, round(TIGHT * longest / 2 / STEPS_PER_CHECK) + 2):
        reached = [front]
        for _ in range(STEPS_PER_CHECK):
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
        if not check % CHECKS_PER_YIELD:
            yield
    return []


def _descend(spent: NDArray[np.int32], grid: NDArray[np.uint8], columns: int, cell: int) -> list[int]:
    """The cells from this one back to its front's start, going straight on wherever that is as cheap."""
    heights, costs, cells, way = spent.data, grid.data, [cell], 1
    while height := heights[cell]:
        if heights[cell + way] > height - costs[cell]:
            way = min((heights[cell + step], step) for step in (-1, 1, -columns, columns))[1]
        cells.append(cell := cell + way)
    return cells
