from itertools import pairwise

import numpy as np

from vkcity.sim.indoors.search import BLOCKED, ROOMY, TIGHT, search

ROWS, COLUMNS = 24, 31


def flooded(grid, cell):
    reached = np.zeros(grid.shape, bool)
    reached.flat[cell] = True
    for _ in range(grid.size // 4):
        for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
            reached |= np.roll(reached, step, axis) & (grid != BLOCKED)
    return reached


def test_a_path_is_found_wherever_a_flood_reaches_and_cuts_through_nothing():
    random, outcomes = np.random.default_rng(3), []
    for _ in range(40):
        inner = random.choice([BLOCKED, TIGHT, ROOMY], (ROWS - 2, COLUMNS - 2), p=[0.36, 0.2, 0.44])
        grid = np.pad(inner, 1).astype(np.uint8)
        first, last = random.choice(np.flatnonzero(grid), 2, replace=False).tolist()
        corners = search(grid.ravel(), COLUMNS, first, last, grid.size)
        outcomes.append(bool(corners))
        assert outcomes[-1] == flooded(grid, first).flat[last]
        assert not corners or (corners[0], corners[-1]) == (first, last)
        for start, end in pairwise(np.transpose(np.divmod(corners, COLUMNS))):
            line = np.linspace(start, end, round(2 * np.hypot(*(end - start))) + 2)
            low, high = (np.floor(line + 0.5 + slack).astype(int) for slack in (-1e-9, 1e-9))
            assert (
                grid[low[:, 0], low[:, 1]]
                | grid[high[:, 0], high[:, 1]]
                | grid[low[:, 0], high[:, 1]]
                | grid[high[:, 0], low[:, 1]]
            ).all()
    assert 8 < sum(outcomes) < 32
