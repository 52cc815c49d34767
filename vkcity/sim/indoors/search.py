"""Compiled searches on a grid of costs, which is given row by row and has a BLOCKED rim."""

import numpy as np
from numpy.typing import NDArray

from vkcity.util.compiled import exact_kernel, whole

BLOCKED, TIGHT, ROOMY = 0, 3, 1  # What a step into a cell costs.
UNREACHED = 1 << 29
STEPS_PER_CHECK = 8  # Steps between two checks of whether the fronts have met.

Costs = NDArray[np.uint8]
Cells = NDArray[np.int32]


def search(grid: Costs, columns: int, first: int, last: int, longest: float) -> list[int]:
    """The corners of a cheapest path from the first cell to the last, or none if it would be far too long."""
    spent, log = np.full(2 * len(grid), UNREACHED, np.int32), np.empty(4 * len(grid), np.int32)
    middle = _meet(grid, columns, first, last, round(TIGHT * longest / 2 / STEPS_PER_CHECK) + 1, spent, log)
    if middle < 0:
        return []
    before, after = (
        own[: _descend(half, grid, columns, middle, own)]
        for half, own in zip(spent.reshape(2, -1), log.reshape(2, -1), strict=True)
    )
    cells = np.concatenate([before[::-1], after[1:]])
    return log[: _straighten(grid, columns, cells, log)].tolist()


@exact_kernel
def fill(costs: Costs, rects: NDArray[np.int64], cost: int) -> None:
    """Set the cost in rectangles of a 2D grid. Each is its first row and column, and their ends."""
    for rect in range(len(rects)):
        for row in range(rects[rect, 0], rects[rect, 2]):
            for column in range(rects[rect, 1], rects[rect, 3]):
                costs[row, column] = cost


@exact_kernel
def _meet(grid: Costs, columns: int, first: int, last: int, checks: int, spent: Cells, log: Cells) -> int:
    """Bidirectional Dijkstra search. Returns the best cell in which the fronts meet, or -1.

    Each front spreads in its own half of `spent`. `log` lists each step's front and the cells it reached.
    """
    size = len(grid)
    spent[first] = spent[last + size] = 0
    log[0], log[1] = first, last + size
    checked = front = older = older_end = old = old_end = from_first = from_last = whole(0)
    end = whole(2)
    for step in range(checks * STEPS_PER_CHECK):
        reached = end
        for way in (columns, -columns, whole(1), whole(-1)):
            for at in range(reached - 1, front - 1, -1):
                cell = log[at] + way
                cost = grid[cell - size * (cell >= size)]
                if cost != BLOCKED and spent[cell] == UNREACHED:
                    spent[cell], log[end] = step + cost, cell
                    end += 1
                    from_first, from_last = (step, from_last) if cell < size else (from_first, step)
        for at in range((end - reached) // 2):
            log[reached + at], log[end - 1 - at] = log[end - 1 - at], log[reached + at]
        front = end
        for start, stop in ((reached, front), (older, older_end)):  # A tight cell waits for two more steps.
            for at in range(start, stop):
                if spent[log[at]] == step + 1:
                    log[end] = log[at]
                    end += 1
        older, older_end, old, old_end = old, old_end, reached, front
        if (step + 1) % STEPS_PER_CHECK == 0:
            middle, least = whole(-1), whole(UNREACHED // 2)
            for at in range(checked, front):
                cell = log[at] - size * (log[at] >= size)
                total = spent[cell] + spent[cell + size] - whole(grid[cell])
                has_waited = (
                    0 < spent[log[at]] - (step + 1 - STEPS_PER_CHECK) < grid[cell]
                )  # Its twin is listed.
                if total < least and not has_waited:
                    middle, least = cell, total
            if middle >= 0 or step - from_first > TIGHT or step - from_last > TIGHT:
                return middle
            checked = front
    return -1


@exact_kernel
def _descend(spent: Cells, grid: Costs, columns: int, cell: int, cells: Cells) -> int:
    """List the cells back to a front's start, going straight on where that is as cheap. Returns how many."""
    cells[0], count, way = cell, whole(1), whole(1)
    while spent[cell]:
        if spent[cell + way] > spent[cell] - whole(grid[cell]):
            way = -columns
            for other in (whole(-1), whole(1), columns):
                if spent[cell + other] < spent[cell + way]:
                    way = other
        cell += way
        cells[count] = cell
        count += 1
    return count


@exact_kernel
def _straighten(grid: Costs, columns: int, cells: Cells, kept: Cells) -> int:
    """List the corners of a path that cannot be cut without nearing obstacles. Returns how many."""
    kept[0], count, corner = cells[0], whole(1), whole(0)
    tight = tight_at_corner = whole(0)  # Cells of the path since the last kept corner.
    for at in range(1, len(cells)):
        tight += grid[cells[at]] == TIGHT
        if at + 1 < len(cells) and cells[at + 1] - cells[at] == cells[at] - cells[at - 1]:
            continue
        row, column = kept[count - 1] // columns, kept[count - 1] % columns
        down, across = cells[at] // columns - row, cells[at] % columns - column
        samples, spare = round(2 * np.sqrt(down * down + across * across)) + 1, 2 * tight
        for sample in range(samples * (corner > 0)):
            x, z = row + down / samples * sample + 0.5, column + across / samples * sample + 0.5
            cost = grid[int(x) * columns + int(z)]
            spare -= (cost == TIGHT) + UNREACHED * (cost == BLOCKED)
        if spare < 0:
            kept[count] = cells[corner]
            count, tight = count + 1, tight - tight_at_corner
        corner, tight_at_corner = at, tight
    kept[count] = cells[len(cells) - 1]
    return count + 1
