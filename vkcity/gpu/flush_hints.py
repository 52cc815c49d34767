"""Makes lavapipe start on a pass's pixels before it has seen all of the pass's triangles.

Lavapipe shades and bins triangles on one thread, and rasterises on the others only once the pass has ended
or it meets a timestamp. So a timestamp that nobody reads, between two draws, sets both going at once.
"""

from contextlib import ExitStack

from vkcity.gpu.binding import flags, vk
from vkcity.gpu.device import Device
from vkcity.gpu.passes import Pass


class FlushHints:
    """A query pool for `count` flush hints. Make it before rendering begins. On a GPU it does nothing."""

    def __init__(self, device: Device, step: Pass, count: int, cleanup: ExitStack) -> None:
        self._step = step
        self.count = self._left = count if device.traits.flush_hints else 0
        if self.count:
            info = vk.VkQueryPoolCreateInfo(queryType=vk.VK_QUERY_TYPE_TIMESTAMP, queryCount=count)
            self._pool = vk.vkCreateQueryPool(device.handle, info, None)
            cleanup.callback(device.destroy_later, "vkDestroyQueryPool", self._pool)
            step.call("vkCmdResetQueryPool", self._pool, 0, count)

    def add(self) -> None:
        """Record a hint, unless all `count` are used."""
        if self._left:
            self._left -= 1
            stage = flags("PIPELINE_STAGE_2", "ALL_COMMANDS")
            self._step.call("vkCmdWriteTimestamp2", stage, self._pool, self._left)
