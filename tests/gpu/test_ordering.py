from itertools import combinations

import numpy as np
import pytest

from vkcity.gpu import transfer
from vkcity.gpu.barriers import Access
from vkcity.gpu.ordering import levels
from vkcity.gpu.passes import Pass

WAYS = [
    ("COMPUTE_SHADER", "SHADER_WRITE", "GENERAL"),
    ("COMPUTE_SHADER", "SHADER_READ", "GENERAL"),
    ("FRAGMENT_SHADER", "SHADER_READ", "GENERAL"),
    ("FRAGMENT_SHADER", "SHADER_READ", "SHADER_READ_ONLY_OPTIMAL"),
]


def conflict(first, second):
    return any(
        one.resource == other.resource and (one.writes or other.writes or one.layout != other.layout)
        for one in first.uses
        for other in second.uses
    )


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("layouts", [1, 2])
def test_each_pass_comes_after_those_that_it_conflicts_with_and_no_later(seed, layouts):
    """Only a reader may come later: it waits for an earlier reader that changes the layout."""
    random = np.random.default_rng(seed)
    passes = [
        Pass(
            "",
            (),
            [
                Access(name, *WAYS[random.integers(2 + layouts)])
                for name in random.choice(20, 2, replace=False)
            ],
        )
        for _ in range(60)
    ]
    level = {step: number for number, steps in enumerate(levels(passes)) for step in steps}
    earliest = dict.fromkeys(passes, 0)
    for first, second in combinations(passes, 2):
        if conflict(first, second):
            earliest[second] = max(earliest[second], level[first] + 1)
    assert all(level[step] >= earliest[step] for step in passes)
    assert layouts > 1 or level == earliest


def test_rounds_keep_their_own_values_though_their_passes_share_nothing(graph):
    push, ones = np.zeros(1, np.uint32), graph.values(np.ones(16, np.uint32))
    sums, slow = [graph.buffer(64), graph.buffer(64)], graph.buffer(64)
    with graph.rounds(3, lambda: 3, lambda number: push.fill(10**number)):
        graph.compute("add", reads={"Source": ones}, writes={"Result": sums[0]}, groups=(1,), push=push)
        graph.compute("add", reads={"Source": sums[0]}, writes={"Result": slow}, groups=(1,), push=push)
        graph.compute("add", reads={"Source": slow}, writes={"Result": sums[1]}, groups=(1,), push=push)
    graph.run()
    assert [transfer.download(each, np.uint32)[0] for each in sums] == [101, 301]


@pytest.mark.parametrize("seed", range(5))
def test_uploads_share_barriers_and_still_happen_in_order(graph, device, seed):
    random, words = np.random.default_rng(seed), 512
    buffers, expected = [graph.buffer(4 * words) for _ in range(3)], np.zeros((3, words), np.uint32)
    for buffer in buffers:
        transfer.fill(buffer, 0, 0, buffer.size)
    for number in range(1, 200):
        target, start, count = random.integers([3, words - 8, 8]).tolist()
        if number % 25:
            transfer.upload(buffers[target], np.full(count, number, np.uint32), 4 * start)
            expected[target, start : start + count] = number
        else:
            transfer.copy(buffers[target - 1], buffers[target], 4 * (words - start), 4 * start)
            expected[target, start:] = expected[target - 1, : words - start]
    assert len(device.queue.uploads.batches) < 40
    assert np.array_equal([transfer.download(buffer, np.uint32) for buffer in buffers], expected)
