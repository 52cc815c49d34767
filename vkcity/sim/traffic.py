"""Cars on the GPU, stepped to any time from the nearest checkpoint before it."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import glsl, transfer
from vkcity.gpu.device import Device
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Buffer
from vkcity.gpu.shaders import Shaders
from vkcity.sim.fleet import State
from vkcity.sim.layouts import GROUP_SIZE, STEP, STEP_JOB, declarations
from vkcity.sim.network import DrivingTables

EPOCH = 1800.0  # Seconds after which the cars start again as at time 0. It bounds the cost of any seek.
STEPS_AT_ONCE = 8
CHECKPOINT_STEPS = 300
CHECKPOINT_BYTES = 64 << 20  # If all of an epoch's would take more, they are spaced wider.


def step_at(time: float) -> tuple[int, float]:
    """The first step that ends after a time, and the seconds since the one before it ended."""
    steps = time % EPOCH % EPOCH / STEP  # A tiny negative time rounds up to EPOCH the first time.
    return math.floor(steps) + 1, steps % 1 * STEP


class SteppedTraffic:
    def __init__(self, device: Device, tables: DrivingTables, start: State) -> None:
        self._device, self.tables, self._cleanup = device, tables, ExitStack()
        self._dtypes = [array.dtype for array in start]
        self._job = np.array((0, len(start.courses), len(start.junctions), tables.roaming), STEP_JOB)
        self._state = [self._holding(array) for array in start]
        self._checkpoints = {0: self._copies()}
        most = max(CHECKPOINT_BYTES // sum(array.nbytes for array in start), 1)
        self._spacing = max(CHECKPOINT_STEPS, math.ceil(EPOCH / STEP / most))
        self._shaders = Shaders(glsl.includes(declarations()))
        self._last_read: tuple[int, NDArray[np.void], NDArray[np.void]] | None = None
        self._seeker: FrameGraph | None = None
        self.step = self._wanted = 0
        arrays = {"Lanes": tables.lanes, "Turns": tables.turns, "Pieces": tables.pieces}
        self.bindings = {name: self._holding(table) for name, table in arrays.items()}
        self.bindings |= dict(zip(("Motions", "Courses", "Queues"), self._state, strict=False))

    def add_steps(self, graph: FrameGraph) -> None:
        """In each run, the graph takes the steps that `aim` left."""
        names = ("MotionStore", "CourseStore", "QueueStore", "JunctionStore")
        writes = dict(zip(names, self._state, strict=True))
        with graph.section("step traffic"), graph.rounds(STEPS_AT_ONCE, self._steps_left, self._start_step):
            for shader, count in (("sim/drive", self._job["cars"]), ("sim/admit", self._job["junctions"])):
                groups = groups_for([int(count)], GROUP_SIZE)
                graph.compute(shader, reads=self.bindings, writes=writes, groups=groups, push=self._job)
        self._shaders = graph.shaders  # So seeks use any shaders that a renderer has reloaded.

    def aim(self, step: int) -> None:
        """Bring the state so near a step that the next run of a graph can take the remaining steps."""
        last = step - step % self._spacing
        known = min(last, max(self._checkpoints))
        if not known <= self.step <= step:
            for saved, live in zip(self._checkpoints[known], self._state, strict=True):
                transfer.copy(saved, live, live.size)
            self.step = known
        for missing in range(known + self._spacing, last + 1, self._spacing):
            self._run_to(missing)
            self._checkpoints[missing] = self._copies()
        if step - self.step > STEPS_AT_ONCE:
            self._run_to(step - 1)
        self._wanted = step

    def approach(self, step: int) -> None:
        """Go as far towards a step as one run of a graph takes the cars."""
        known = min(step - step % self._spacing, max(self._checkpoints))
        nearest = self.step if known <= self.step <= step else known
        self.aim(min(step, nearest + STEPS_AT_ONCE))

    def seek(self, step: int) -> State:
        """Go to a step now, and read the state back."""
        return State(*self._read_at(step))

    def read(self, step: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
        """As `seek`, for the motions and the courses alone. The last result is cached."""
        if not self._last_read or self._last_read[0] != step:
            motions, courses = islice(self._read_at(step), 2)
            self._last_read = step, motions, courses
        return self._last_read[1:]

    def forget(self) -> None:
        """Start from a checkpoint next time, since the state on the GPU cannot be trusted."""
        self.step = self._wanted = -1

    def close(self) -> None:
        self._cleanup.close()

    def _read_at(self, step: int) -> Iterator[NDArray]:
        self.aim(step)
        self._run_to(step)
        return map(transfer.download, self._state, self._dtypes)

    def _run_to(self, step: int) -> None:
        if not self._seeker or self._seeker.shaders is not self._shaders:
            if self._seeker:
                self._seeker.close()
            self._seeker = self._cleanup.enter_context(FrameGraph(self._device, self._shaders))
            self.add_steps(self._seeker)
        self._wanted = step
        try:
            while self._steps_left():
                self._seeker.run()
        except BaseException:
            self.forget()
            raise

    def _steps_left(self) -> int:
        return self._wanted - self.step

    def _start_step(self, _round: int) -> None:
        self._job["step"] = self.step = self.step + 1

    def _buffer(self, size: int) -> Buffer:
        return self._cleanup.enter_context(closing(Buffer(self._device, size)))

    def _holding(self, array: NDArray) -> Buffer:
        buffer = self._buffer(array.nbytes)
        transfer.upload(buffer, array)
        return buffer

    def _copies(self) -> list[Buffer]:
        copies = [self._buffer(live.size) for live in self._state]
        for live, copy in zip(self._state, copies, strict=True):
            transfer.copy(live, copy, live.size)
        return copies
