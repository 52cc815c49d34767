from contextlib import closing
from itertools import combinations

import numpy as np
import pytest

from vkcity.gpu.barriers import Access, Tracker, needs_of
from vkcity.gpu.binding import flags, vk
from vkcity.gpu.resources import Buffer

WAYS = [
    ("COMPUTE_SHADER", "SHADER_READ SHADER_WRITE"),
    ("COPY", "TRANSFER_WRITE"),
    ("COMPUTE_SHADER", "SHADER_READ"),
    ("FRAGMENT_SHADER", "SHADER_READ"),
    ("FRAGMENT_SHADER", "UNIFORM_READ"),
    ("DRAW_INDIRECT", "INDIRECT_COMMAND_READ"),
]
WRITE, COPY_TO, READ, READ_IN_FRAGMENT = WAYS[:4]


def stages(use):
    return flags("PIPELINE_STAGE_2", use.stages)


def accesses(use):
    return flags("ACCESS_2", use.accesses)


def orders(dependency, first, second):
    """Whether this one barrier makes `second` wait for `first`, and see what it wrote."""
    if dependency is None:
        return False
    barrier = dependency.pMemoryBarriers[0]
    waits = barrier.srcStageMask & stages(first) and barrier.dstStageMask & stages(second)
    sees = not accesses(first) & ~barrier.srcAccessMask and not accesses(second) & ~barrier.dstAccessMask
    return bool(waits and (sees or not first.writes))


@pytest.mark.parametrize("seed", range(10))
def test_every_hazard_in_a_random_sequence_has_a_barrier(seed):
    random, tracker = np.random.default_rng(seed), Tracker({})
    uses = [Access(str(random.integers(3)), *WAYS[random.integers(len(WAYS))]) for _ in range(60)]
    barriers = [tracker.barrier(needs_of([use])) for use in uses]
    for early, late in combinations(range(len(uses)), 2):
        first, second = uses[early], uses[late]
        rewritten = any(use.writes and use.resource == first.resource for use in uses[early + 1 : late])
        if first.resource == second.resource and (first.writes or second.writes) and not rewritten:
            assert any(orders(barrier, first, second) for barrier in barriers[early + 1 : late + 1])


def test_no_barrier_is_placed_where_none_is_needed():
    tracker = Tracker({})
    steps = [("a", WRITE), ("b", COPY_TO), ("c", READ), ("c", READ_IN_FRAGMENT), ("a", READ), ("a", READ)]
    placed = [tracker.barrier(needs_of([Access(name, *way)])) is not None for name, way in steps]
    assert placed == [False, False, False, False, True, False]


def test_an_image_changes_layout_after_all_its_readers(graph):
    tracker = Tracker({(image := graph.image((4, 4), "R32_UINT")): "UNDEFINED"})
    drawn = Access(image, "COLOR_ATTACHMENT_OUTPUT", "COLOR_ATTACHMENT_WRITE", "COLOR_ATTACHMENT_OPTIMAL")
    reads = [Access(image, *way, "SHADER_READ_ONLY_OPTIMAL") for way in (READ, READ_IN_FRAGMENT)]
    first, second, third, fourth = (tracker.barrier(needs_of([use])) for use in (drawn, *reads, drawn))
    assert first.pImageMemoryBarriers[0].oldLayout == vk.VK_IMAGE_LAYOUT_UNDEFINED
    assert second.pImageMemoryBarriers[0].newLayout == vk.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
    assert third.imageMemoryBarrierCount == 0
    assert third.pMemoryBarriers[0].srcStageMask & stages(reads[0]), "it must follow the transition"
    assert all(fourth.pImageMemoryBarriers[0].srcStageMask & stages(read) for read in reads)


def test_the_validation_layer_sees_a_missing_barrier(device):
    with closing(Buffer(device, 64)) as buffer:
        fills = [(buffer.handle, 0, 64, value) for value in (1, 2)]
        device.queue.wait(
            device.queue.submit(lambda commands: [vk.lib.vkCmdFillBuffer(commands, *fill) for fill in fills])
        )
    assert any("WRITE_AFTER_WRITE" in message.replace("-", "_") for message in device.messages)
    device.messages.clear()
