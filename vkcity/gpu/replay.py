"""Passes that are recorded once, into secondary command buffers, so that a frame makes few calls."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from vkcity.gpu.binding import Handle, check, vk
from vkcity.gpu.device import Device
from vkcity.gpu.passes import Call, Pass

Step = tuple[list[Call], Pass]  # The call for a pass's barrier, if it has one, and the pass.


class Recordings:
    """Secondary command buffers, which the plans of one schedule share wherever their passes are the same."""

    def __init__(self, device: Device) -> None:
        self._device, self._recorded = device, dict[tuple, Call]()
        info = vk.VkCommandPoolCreateInfo(queueFamilyIndex=device.queue.family)
        self._pool = vk.vkCreateCommandPool(device.handle, info, None)

    def calls(self, steps: Sequence[Step]) -> list[Call]:
        """The calls for some steps, with one for each run of fixed passes, as their pushes now are."""
        found: list[Call] = []
        for is_fixed, run in groupby(steps, lambda step: step[1].is_fixed):
            # The first barrier stays outside: lavapipe skips one that opens a command buffer.
            (barrier, first), *others = run
            own = [([], first), *others]
            found += barrier + ([self._shared(own)] if is_fixed else flattened(own))
        return found

    def close(self) -> None:
        self._device.destroy_later("vkDestroyCommandPool", self._pool)

    def _shared(self, steps: Sequence[Step]) -> Call:
        key = tuple((*barrier, step, *map(np.ndarray.tobytes, step.pushes)) for barrier, step in steps)
        if key not in self._recorded:
            self._recorded[key] = self._record(flattened(steps))
        return self._recorded[key]

    def _record(self, calls: list[Call]) -> Call:
        level = vk.VK_COMMAND_BUFFER_LEVEL_SECONDARY
        wanted = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, level=level, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self._device.handle, wanted)[0]
        begin = vk.VkCommandBufferBeginInfo(
            flags=vk.VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
            pInheritanceInfo=vk.VkCommandBufferInheritanceInfo(),
        )
        check(vk.lib.vkBeginCommandBuffer(commands, vk.ffi.addressof(begin)), "recording")
        play(commands, calls)
        check(vk.lib.vkEndCommandBuffer(commands), "recording")
        return vk.lib.vkCmdExecuteCommands, (1, vk.ffi.new("VkCommandBuffer[]", [commands]))


class Replay:
    """The calls of each span of steps, good until the push constants of a fixed pass change."""

    def __init__(self, recordings: Recordings, spans: Sequence[Sequence[Step]]) -> None:
        self.spans = [recordings.calls(steps) for steps in spans]
        fixed = (step for steps in spans for _, step in steps if step.is_fixed)
        self._pushes = [(step, push, push.tobytes()) for step in fixed for push in step.pushes]

    def is_current(self) -> bool:
        """Whether no push constant has changed. A pass whose constants have is marked as not fixed."""
        changed = [step for step, push, recorded in self._pushes if push.tobytes() != recorded]
        for step in changed:
            step.is_fixed = False
        return not changed


def flattened(steps: Sequence[Step]) -> list[Call]:
    return [call for barrier, step in steps for call in barrier + step.calls]


def play(commands: Handle, calls: list[Call]) -> None:
    for function, arguments in calls:
        function(commands, *arguments)
