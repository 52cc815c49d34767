"""Passes that are recorded once, into secondary command buffers, so that a frame makes few calls."""

from collections.abc import Sequence
from itertools import groupby

from vkcity.gpu.binding import Handle, check, vk
from vkcity.gpu.device import Device
from vkcity.gpu.passes import Call, Pass

Step = tuple[list[Call], Pass]  # The call for a pass's barrier, if it has one, and the pass.


class Replay:
    """The calls for some steps, with each run of fixed passes recorded into one secondary command buffer."""

    def __init__(self, device: Device, steps: Sequence[Step]) -> None:
        self._device, self.calls = device, list[Call]()
        info = vk.VkCommandPoolCreateInfo(queueFamilyIndex=device.queue.family)
        self._pool = vk.vkCreateCommandPool(device.handle, info, None)
        fixed = (step for _, step in steps if step.is_fixed)
        self._pushes = [(step, push, push.tobytes()) for step in fixed for push in step.pushes]
        for is_fixed, run in groupby(steps, lambda step: step[1].is_fixed):
            # The first barrier stays outside: lavapipe skips one that opens a command buffer.
            (barrier, first), *others = run
            calls = first.calls + [call for before, step in others for call in before + step.calls]
            self.calls += barrier + ([self._recorded(calls)] if is_fixed else calls)

    def is_current(self) -> bool:
        """Whether no push constant has changed. A pass whose constants have is marked as not fixed."""
        changed = [step for step, push, recorded in self._pushes if push.tobytes() != recorded]
        for step in changed:
            step.is_fixed = False
        return not changed

    def close(self) -> None:
        self._device.destroy_later("vkDestroyCommandPool", self._pool)

    def _recorded(self, calls: list[Call]) -> Call:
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


def play(commands: Handle, calls: list[Call]) -> None:
    for function, arguments in calls:
        function(commands, *arguments)
