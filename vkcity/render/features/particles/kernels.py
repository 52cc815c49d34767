"""The compute passes: find the particles in sight, sort them from far to near, and light them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.graph import FrameGraph, GroupsIn, groups_for
from vkcity.gpu.pipelines import Constants
from vkcity.gpu.resources import Buffer
from vkcity.render.features.particles import layouts
from vkcity.render.features.particles.layouts import BATCH_SIZE, BILLBOARD, ENTRY, HEAD, JOB, PACKET_SIZE
from vkcity.render.features.particles.records import ParticleSystem

DIGITS = 1 << layouts.DIGIT_BITS
PACKETS_A_THREAD = 64  # In the sort, which gives each thread its own count of each digit.
MOST_SORT_GROUPS = 16


class Found(NamedTuple):
    """The particles in sight. Each packet has a run of PACKET_SIZE entries, and fills the start of it."""

    entries: Buffer
    lengths: Buffer
    head: Buffer
    job: Records  # Read in every frame.
    emitters: Bindings


def filled(graph: FrameGraph, array: NDArray) -> Buffer:
    buffer = graph.buffer(array.nbytes)
    transfer.upload(buffer, array)
    return buffer


def simulate(graph: FrameGraph, system: ParticleSystem, reads: Bindings, index_count: int = 0) -> Found:
    """Emit, move, kill and cull every particle. `index_count` is that of the draw of one batch."""
    packets = len(system.packets)
    head = np.array((index_count, 0, 0, (0, 1, 1), 0), HEAD)
    found = Found(
        graph.buffer(packets * PACKET_SIZE * ENTRY.itemsize),
        graph.buffer(packets * 4),
        graph.values(head),
        np.array((packets, system.capacity, False), JOB),
        {"Effects": filled(graph, system.effects), "Packets": filled(graph, system.packets)},
    )
    graph.compute(
        "particles/simulate",
        reads={**reads, **found.emitters},
        writes={"Entries": found.entries, "Lengths": found.lengths, "Counted": found.head},
        groups=groups_for([packets], BATCH_SIZE),
        constants={"SHELTERS": bool(system.effects["wraps"].any())},
        push=found.job,
    )
    return found


def sort(graph: FrameGraph, entries: Buffer, lengths: Buffer, head: Buffer, packets: int) -> Buffer:
    """Pack the runs together in order of key. A radix sort is stable, so ties stay in order of id."""
    groups = min(*groups_for([packets], PACKETS_A_THREAD * BATCH_SIZE), MOST_SORT_GROUPS)
    threads = groups * BATCH_SIZE
    places, spare = graph.buffer(DIGITS * (1 + threads) * 4), graph.buffer(entries.size)
    for digit in range(layouts.KEY_DIGITS):
        graph.zero(places)
        for shader, count in {"count": groups, "scan": DIGITS // BATCH_SIZE, "scatter": groups}.items():
            graph.compute(
                f"particles/sort_{shader}",
                reads={"Unsorted": entries, "Lengths": lengths, "Counted": head},
                writes={"Places": places, "Sorted": spare},
                groups=(count,),
                push=np.array([packets, threads, digit], np.uint32),
            )
        entries, spare = spare, entries
    return entries


def make_billboards(
    graph: FrameGraph, found: Found, ordered: Buffer, reads: Bindings, constants: Constants
) -> Buffer:
    """A lit BILLBOARD for each entry. Simulating a particle again is cheaper than sorting its state."""
    billboards = graph.buffer(int(found.job["capacity"]) * BILLBOARD.itemsize)
    graph.compute(
        "particles/billboard",
        reads={**reads, **found.emitters, "Sorted": ordered, "Counted": found.head},
        writes={"NewBillboards": billboards},
        groups=GroupsIn(found.head, DRAW_COMMAND.itemsize),
        constants={"HIGH_QUALITY": False, **constants},
        push=found.job,
    )
    return billboards
