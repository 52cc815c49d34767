"""Runs a graph's passes: barriers worked out once for each set of passes, and two frames in flight."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import cast

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.barriers import Access, BarrierCache, Needs, Tracker, merge, scope_of
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.device import Device, lock
from vkcity.gpu.memory import Place
from vkcity.gpu.ordering import levels
from vkcity.gpu.passes import Call, Pass
from vkcity.gpu.queue import Queue
from vkcity.gpu.replay import Recordings, Replay, Step, flattened, play
from vkcity.gpu.resources import Buffer, Image
from vkcity.gpu.timers import Timers
from vkcity.gpu.transfer import record_copy

FRAMES_IN_FLIGHT = 2
MOST_BATCHED = 32  # Frames in flight while the queue batches its submissions.
MOST_PLANS = 256
USES_BEFORE_REPLAY = 1  # Many plans serve one frame only.


class FramePlan:
    """The calls for one set of passes, barriers included, in spans that share a timer.

    It expects each image in the layout that it leaves it in, as when it runs frame after frame.
    """

    def __init__(self, passes: Sequence[Pass], barriers: BarrierCache, timed: bool) -> None:
        """`barriers` must outlive the plan. If `timed`, passes with different timers do not overlap."""
        needs = (need for step in passes for need in step.needs.items())
        self.layouts = {cast(Image, image): layout for image, (_, _, layout) in needs if layout}
        tracker, self._barriers = Tracker(self.layouts, barriers), barriers
        self.names, self._spans = list[str](), list[list[Step]]()
        for name, span in groupby(passes, lambda step: step.name if timed else ""):
            self.names.append(name)
            self._spans.append(steps := [])
            for first, *others in levels(list(span)):
                barrier = _barrier(tracker, merge(step.needs for step in (first, *others)))
                steps += [(barrier, first), *(([], step) for step in others)]
        self.counts = {
            "draw_calls": sum(step.draw_calls for step in passes),
            "indirect_draw_capacity": sum(step.indirect_draw_capacity for step in passes),
        }
        self._barrier_count = sum(len(barrier) for steps in self._spans for barrier, _ in steps)
        self._replay: Replay | None = None
        self._uses = 0

    def record(self, queue: Queue, recordings: Recordings, timers: Timers | None, commands: Handle) -> None:
        opening = self._opening()
        self._uses += 1
        queue.barriers += self._barrier_count + len(opening)
        if self._uses > USES_BEFORE_REPLAY and not (self._replay and self._replay.is_current()):
            self._replay = Replay(recordings, self._spans)
        play(commands, opening)
        if timers:
            timers.reset(commands, len(self._spans) + 1)
            timers.stamp(commands, 0)
        for number, calls in enumerate(
            self._replay.spans if self._replay else map(flattened, self._spans), 1
        ):
            play(commands, calls)
            if timers:
                timers.stamp(commands, number)

    def _opening(self) -> list[Call]:
        """The barrier, if any, that brings images into the expected layouts."""
        if not (
            others := {image: image.layout for image, own in self.layouts.items() if image.layout != own}
        ):
            return []
        any_use = scope_of("ALL_COMMANDS", "MEMORY_READ MEMORY_WRITE")
        needs: Needs = {image: (any_use, True, self.layouts[image]) for image in others}
        return _barrier(Tracker(others, self._barriers), needs)


def _barrier(tracker: Tracker, needs: Needs) -> list[Call]:
    barrier = tracker.barrier(needs)
    return [] if barrier is None else [(vk.lib.vkCmdPipelineBarrier2, (vk.ffi.addressof(barrier),))]


@dataclass(eq=False)
class Run:
    """One submission of a graph. Its results are ready after `wait`, which any thread may call."""

    slot: "FrameSlot"
    ticket: int
    counts: dict[str, int]  # Draw calls, and the most draws that the indirect ones allow.
    timed: list[str]
    passes: dict[str, float] = field(default_factory=dict)  # GPU milliseconds, if it was timed.
    reports: NDArray[np.uint8] | None = None

    def done(self) -> bool:
        with lock:
            return self.reports is not None or self.slot.device.queue.finished() >= self.ticket

    def wait(self) -> None:
        with lock:
            if self.reports is None:
                self.slot.device.queue.wait(self.ticket)
                if self.timed and self.slot.timers:
                    self.passes = self.slot.timers.read(self.timed)
                self.reports = self.slot.reports.mapped.copy()

    def read(self, report: slice, dtype: np.dtype) -> NDArray:
        """The data that `FrameGraph.report` asked for. Waits for the frame."""
        self.wait()
        assert self.reports is not None
        return self.reports[report].view(dtype)


class FrameSlot:
    """The readback buffer and timers of one frame in flight."""

    def __init__(self, device: Device, report_bytes: int) -> None:
        self.device = device
        self.reports = Buffer(device, report_bytes, Place.READBACK)
        self.timers: Timers | None = None
        self.run: Run | None = None

    def wait(self) -> None:
        if self.run:
            self.run.wait()

    def close(self) -> None:
        self.wait()
        self.reports.close()
        if self.timers:
            self.timers.close()


class Schedule:
    def __init__(self, device: Device, passes: list[Pass], reports: list[tuple[Buffer, slice]]) -> None:
        self._device = device
        self._reports = reports
        name = next((step.name for step in reversed(passes) if not step.when), passes[-1].name)
        gather = Pass(name, (), [Access(buffer, "COPY", "TRANSFER_READ") for buffer, _ in reports])
        gather.calls.append((self._gather_reports, ()))
        self._passes = [*passes, gather]
        self._conditions = list(dict.fromkeys(condition for step in passes for condition in step.when))
        self._recordings = Recordings(device)
        self._plans: dict[tuple, FramePlan] = {}
        self._barriers: BarrierCache = {}
        report_bytes = reports[-1][1].stop if reports else 0
        self._slots = [FrameSlot(device, report_bytes) for _ in range(FRAMES_IN_FLIGHT)]

    def wait_for_turn(self) -> None:
        """Wait until fewer than two frames are in flight, or in a batch fewer than MOST_BATCHED."""
        oldest, slots = self._slots[0].run, self._slots
        if not self._device.queue.is_batching:
            slots[-FRAMES_IN_FLIGHT].wait()
        elif oldest and len(slots) < MOST_BATCHED and not oldest.done():
            slots.insert(0, FrameSlot(self._device, slots[0].reports.size))
        slots[0].wait()

    def run(self, timed: bool) -> Run:
        self.wait_for_turn()
        slot, queue = self._slots.pop(0), self._device.queue
        self._slots.append(slot)
        if timed and not slot.timers:
            slot.timers = Timers(self._device)
        plan = self._plan(timed)
        ticket = queue.submit(partial(plan.record, queue, self._recordings, slot.timers if timed else None))
        for image, layout in plan.layouts.items():
            image.layout = layout
        slot.run = Run(slot, ticket, plan.counts, plan.names if timed else [])
        return slot.run

    def _plan(self, timed: bool) -> FramePlan:
        holds = [condition() for condition in self._conditions]
        if (key := (timed, *holds)) not in self._plans:
            if len(self._plans) >= MOST_PLANS:
                self._recordings.close()
                self._plans, self._recordings = {}, Recordings(self._device)
            failed = {condition for condition, held in zip(self._conditions, holds, strict=True) if not held}
            running = [step for step in self._passes if failed.isdisjoint(step.when)]
            self._plans[key] = FramePlan(running, self._barriers, timed)
        return self._plans[key]

    def _gather_reports(self, commands: Handle) -> None:
        for buffer, place in self._reports:
            record_copy(commands, buffer, self._slots[-1].reports, place.stop - place.start, place.start)

    def close(self) -> None:
        for slot in self._slots:
            slot.close()
        self._recordings.close()
