"""Lists of draws that the GPU wrote, and the indirect calls that draw them.

A list has a command for each run of consecutive instances that share a mesh. Only the GPU knows how many
there are, and some drivers pay for every command that a call allows. So a kernel merges each list into one
draw, in the same order, whose vertex shader pulls its own vertices. Lavapipe is faster with the commands
themselves, and with the instances as a vertex stream.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import DRAW_COMMAND, UNINDEXED_COMMAND, Counted, Indirect
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.render.layouts import TALLY
from vkcity.render.page import Page

FIRST_PART, PARTS = 32, 8  # Commands in the first of the parts of a list, and how many parts there are.
MERGE_GROUP_SIZE = 128  # The most that Vulkan promises.
WORD = 4

MERGED_DRAW = np.dtype([*UNINDEXED_COMMAND.descr, ("first_command", "u4"), ("commands", "u4")])


class Views(NamedTuple):
    """VIEW records, to be filled in before each frame, and the buffer that takes them."""

    records: Records
    buffer: Buffer
    by_layer: bool = False  # Whether they are three that differ only in layers that no batch combines.


class Merged(NamedTuple):
    draws: Buffer  # A MERGED_DRAW for each view.
    starts: Buffer  # For each command, the number of its first vertex in that draw.


class DrawList(NamedTuple):
    """What each view draws of one page. There is room for every instance, so it cannot overflow."""

    page: Page
    views: Views
    capacity: int  # Commands for each view.
    commands: Buffer
    tallies: Buffer
    part_counts: Buffer | None = None
    merged: Merged | None = None

    @property
    def bindings(self) -> Bindings:
        """What `geometry/placement.glsl` reads."""
        bindings = {"Views": self.views.buffer, "Instances": self.page.instances.buffer}
        bindings |= self.page.skin_bindings
        if not self.merged:
            return bindings
        return bindings | {
            "MergedDraws": self.merged.draws,
            "Starts": self.merged.starts,
            "Commands": self.commands,
            "Indices": self.page.indices.buffer,
            "Vertices": self.page.vertices.buffer,
        }

    def first_command(self, view: int) -> int:
        return view * self.capacity

    def of(self, view: int) -> Indirect | Counted:
        if self.merged:
            return Indirect(self.merged.draws, view * MERGED_DRAW.itemsize)
        return self._counted(view, 0, self.tallies, view * TALLY.itemsize)

    def in_parts(self, view: int) -> list[Indirect | Counted]:
        """The same draws in parts, each twice as long as the last, or whole if culling counted no parts."""
        if not self.part_counts:
            return [self.of(view)]
        starts = ((FIRST_PART << part) - FIRST_PART for part in range(PARTS))
        return [
            self._counted(view, start, self.part_counts, (view * PARTS + part) * WORD)
            for part, start in enumerate(starts)
            if start < self.capacity
        ]

    def _counted(self, view: int, start: int, counter: Buffer, counter_offset: int) -> Counted:
        offset = (self.first_command(view) + start) * DRAW_COMMAND.itemsize
        return Counted(self.commands, offset, counter, counter_offset, self.capacity - start)


def merge(graph: FrameGraph, listed: DrawList) -> DrawList:
    """Make a list ready to draw, once its commands and tallies are final."""
    return listed if graph.device.traits.counted_draws else listed._replace(merged=add_merging(graph, listed))


def add_merging(graph: FrameGraph, listed: DrawList) -> Merged:
    view_count, capacity = len(listed.views.records), listed.capacity
    merged = Merged(*(graph.buffer(view_count * size) for size in (MERGED_DRAW.itemsize, capacity * WORD)))
    graph.compute(
        "cull/merge",
        reads={"Commands": listed.commands, "Tallies": listed.tallies},
        writes={"MergedDraws": merged.draws, "Starts": merged.starts},
        groups=(view_count,),
        push=np.array([capacity], np.uint32),
    )
    return merged
