"""GPU time for each pass."""

from collections.abc import Sequence
from itertools import pairwise

from vkcity.errors import DeviceError
from vkcity.gpu.binding import Handle, check, flags, vk
from vkcity.gpu.device import Device

MOST_STAMPS = 1024
NANOSECONDS_IN_A_MILLISECOND = 1e6


class Timers:
    """The timestamps of one frame in flight."""

    def __init__(self, device: Device) -> None:
        if not device.timestamp_bits:
            raise DeviceError(f"{device.name} cannot time passes")
        self._device = device
        info = vk.VkQueryPoolCreateInfo(queryType=vk.VK_QUERY_TYPE_TIMESTAMP, queryCount=MOST_STAMPS)
        self._pool = vk.vkCreateQueryPool(device.handle, info, None)
        self._ticks = vk.ffi.new("uint64_t[]", MOST_STAMPS)
        self._stage = flags("PIPELINE_STAGE_2", "ALL_COMMANDS")
        self._result_flags = flags("QUERY_RESULT", "64 WAIT")

    def reset(self, commands: Handle, count: int) -> None:
        vk.lib.vkCmdResetQueryPool(commands, self._pool, 0, count)

    def stamp(self, commands: Handle, index: int) -> None:
        # Without a full barrier on each side, work drifts across the stamp and is charged to the wrong pass.
        self._device.queue.full_barrier(commands)
        vk.lib.vkCmdWriteTimestamp2(commands, self._stage, self._pool, index)
        self._device.queue.full_barrier(commands)

    def read(self, names: Sequence[str]) -> dict[str, float]:
        """Milliseconds for each name, given the name of each span between stamps."""
        count, device = len(names) + 1, self._device
        result = vk.lib.vkGetQueryPoolResults(
            device.handle, self._pool, 0, count, 8 * count, self._ticks, 8, self._result_flags
        )
        check(result, "reading timers")
        tick_ms = device.limits.timestampPeriod / NANOSECONDS_IN_A_MILLISECOND
        times = dict.fromkeys(names, 0.0)
        for name, (start, end) in zip(names, pairwise(self._ticks[0:count]), strict=True):
            times[name] += (end - start) % (1 << device.timestamp_bits) * tick_ms
        return times

    def close(self) -> None:
        self._device.destroy_later("vkDestroyQueryPool", self._pool)
