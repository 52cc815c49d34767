import numpy as np
import pytest

from vkcity.gpu.ranges import Ranges


def first_fit(taken, size, alignment=1):
    starts = range(0, len(taken) - size + 1, alignment)
    return next((start for start in starts if not any(taken[start : start + size])), None)


@pytest.mark.parametrize("seed", range(5))
def test_the_free_list_agrees_with_a_map_of_every_unit(seed):
    random = np.random.default_rng(seed)
    ranges, taken, held = Ranges(100), [False] * 100, []
    for step in range(600):
        if step % 150 == 149:
            taken += [False] * 37
            ranges.grow(len(taken))
        elif held and random.random() < 0.45:
            start, size = held.pop(random.integers(len(held)))
            ranges.give_back(start, size)
            taken[start : start + size] = [False] * size
        else:
            size, alignment = int(random.integers(1, 25)), int(random.choice([1, 4, 16]))
            start = ranges.take(size, alignment)
            assert start == first_fit(taken, size, alignment)
            if start is not None:
                held.append((start, size))
                taken[start : start + size] = [True] * size
        assert ranges.used == sum(taken)
        gaps = "".join(" " if unit else "." for unit in [*taken, *[False] * 9]).split()
        assert ranges.room_below(len(taken) + 9) == max(map(len, gaps))
    for start, size in held:
        ranges.give_back(start, size)
    assert ranges.take(len(taken)) == 0
