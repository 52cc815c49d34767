"""Runs a graph's passes: barriers worked out once for each set of passes, and two frames in flight."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.barriers import Access, BarrierCache, Tracker
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.device import Device, lock
from vkcity.gpu.memory import Place
from vkcity.gpu.ordering import levels
from vkcity.gpu.passes import Call, Pass
from vkcity.gpu.replay import Replay, Step, play
from vkcity.gpu.resources import Buffer, Image
from vkcity.gpu.timers import Timers
from vkcity.gpu.transfer import record_copy

FRAMES_IN_FLIGHT = 2
MOST_PLANS = 256
USES_BEFORE_REPLAY = 1  # Many plans serve one frame only.


class FramePlan:
    """The calls for one set of passes, barriers included, in spans that share a timer."""

    def __init__(self, device: Device, passes: Sequence[Pass], barriers: BarrierCache, timed: bool) -> None:
        """`barriers` must outlive the plan. If `timed`, passes with different timers do not overlap."""
        tracker = Tracker(barriers)
        self._device, self._steps = device, list[Step]()
        spans = [list(span) for _, span in groupby(passes, lambda step: step.name)] if timed else [passes]
        for first, *others in (level for span in spans for level in levels(span)):
            barrier = _barrier(tracker, [use for step in (first, *others) for use in step.uses])
            self._steps += [(barrier, first), *(([], step) for step in others)]
        self.spans = [
            (name, [call for barrier, step in steps for call in barrier + step.calls])
            for name, steps in groupby(self._steps, lambda step: step[1].name if timed else "")
        ]
        self.counts = {
            "draw_calls": sum(step.draw_calls for step in passes),
            "indirect_draw_capacity": sum(step.indirect_draw_capacity for step in passes),
        }
        self._barrier_count = sum(len(barrier) for barrier, _ in self._steps)
        self.final_layouts = tracker.layouts()
        self._replay: Replay | None = None
        self._uses = 0

    def record(self, commands: Handle, timers: Timers | None) -> None:
        self._uses += 1
        self._device.queue.barriers += self._barrier_count
        if timers or self._uses <= USES_BEFORE_REPLAY:
            self._record_spans(commands, timers)
            return
        if not self._replay or not self._replay.is_current():
            self.close()
            self._replay = Replay(self._device, self._steps)
        play(commands, self._replay.calls)

    def close(self) -> None:
        if self._replay:
            self._replay.close()
            self._replay = None

    def _record_spans(self, commands: Handle, timers: Timers | None) -> None:
        if timers:
            timers.reset(commands, len(self.spans) + 1)
            timers.stamp(commands, 0)
        for number, (_, calls) in enumerate(self.spans, start=1):
            play(commands, calls)
            if timers:
                timers.stamp(commands, number)


def _barrier(tracker: Tracker, uses: list[Access]) -> list[Call]:
    barrier = tracker.barrier(uses)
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
        used = dict.fromkeys(use.resource for step in passes for use in step.uses)
        self._images = [resource for resource in used if isinstance(resource, Image)]
        self._plans: dict[tuple, FramePlan] = {}
        self._barriers: BarrierCache = {}
        report_bytes = reports[-1][1].stop if reports else 0
        self._slots = [FrameSlot(device, report_bytes) for _ in range(FRAMES_IN_FLIGHT)]

    def wait_for_turn(self) -> None:
        """Wait until fewer than two frames are in flight."""
        self._slots[0].wait()

    def run(self, timed: bool) -> Run:
        self.wait_for_turn()
        slot = self._slots.pop(0)
        self._slots.append(slot)
        if timed and not slot.timers:
            slot.timers = Timers(self._device)
        plan, timers = self._plan(timed), slot.timers if timed else None
        ticket = self._device.queue.submit(lambda commands: plan.record(commands, timers))
        for image, layout in plan.final_layouts:
            image.layout = layout
        slot.run = Run(slot, ticket, plan.counts, [name for name, _ in plan.spans] if timed else [])
        return slot.run

    def _plan(self, timed: bool) -> FramePlan:
        holds = {condition: condition() for condition in self._conditions}
        key = (timed, *holds.values(), *(image.layout for image in self._images))
        if key not in self._plans:
            if len(self._plans) >= MOST_PLANS:
                self._forget_plans()
            failed = {condition for condition, held in holds.items() if not held}
            running = [step for step in self._passes if failed.isdisjoint(step.when)]
            self._plans[key] = FramePlan(self._device, running, self._barriers, timed)
        return self._plans[key]

    def _forget_plans(self) -> None:
        while self._plans:
            self._plans.popitem()[1].close()

    def _gather_reports(self, commands: Handle) -> None:
        for buffer, place in self._reports:
            record_copy(commands, buffer, self._slots[-1].reports, place.stop - place.start, place.start)

    def close(self) -> None:
        for slot in self._slots:
            slot.close()
        self._forget_plans()
