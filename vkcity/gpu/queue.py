"""The device's one queue: command buffers, a timeline semaphore and deferred deletion."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from vkcity.gpu.binding import Handle, check, flags, vk
from vkcity.gpu.uploads import Recorder, Uploads

WAIT_NANOSECONDS = 500_000_000  # Ctrl+C gets through between waits.


class Queue:
    """Submissions run one after another. Each is known by its ticket, a value of the timeline semaphore."""

    def __init__(self, device: Handle, family: int, validated: bool) -> None:
        self._device, self._validated = device, validated
        self.family = family
        self.handle = vk.vkGetDeviceQueue(device, family, 0)
        reusable = vk.VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT
        pool = vk.VkCommandPoolCreateInfo(flags=reusable, queueFamilyIndex=family)
        self._pool = vk.vkCreateCommandPool(device, pool, None)
        timeline = vk.VkSemaphoreTypeCreateInfo(semaphoreType=vk.VK_SEMAPHORE_TYPE_TIMELINE)
        self._timeline = vk.vkCreateSemaphore(device, vk.VkSemaphoreCreateInfo(pNext=timeline), None)
        self.submitted = self._awaited = 0
        self.uploads = Uploads()  # Recorded at the start of the next submission.
        self.barriers = 0  # How many barrier commands have been recorded.
        self.is_batching = False
        self._unsent: list[tuple] = []
        self._idle: list[Handle] = []
        self._deferred: deque[tuple[int, Callable[[], object]]] = deque()
        self._prepare_structs()

    def _prepare_structs(self) -> None:
        """Built once: making a struct through the wrapper costs more than recording a pass."""
        self._everything = everything = flags("PIPELINE_STAGE_2", "ALL_COMMANDS")
        self._begin = vk.VkCommandBufferBeginInfo(flags=vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)
        barrier = vk.VkMemoryBarrier2(
            srcStageMask=everything,
            srcAccessMask=flags("ACCESS_2", "MEMORY_WRITE"),
            dstStageMask=everything | flags("PIPELINE_STAGE_2", "HOST"),
            dstAccessMask=flags("ACCESS_2", "MEMORY_READ MEMORY_WRITE HOST_READ"),
        )
        self._barrier = vk.VkDependencyInfo(pMemoryBarriers=[barrier])
        self._wait = vk.VkSemaphoreWaitInfo(pSemaphores=[self._timeline], pValues=[0])
        self._counter = vk.ffi.new("uint64_t*")

    def full_barrier(self, commands: Handle) -> None:
        vk.lib.vkCmdPipelineBarrier2(commands, vk.ffi.addressof(self._barrier))
        self.barriers += 1

    def submit(self, record: Recorder, wait: Handle = None, signal: Handle = None) -> int:
        """Record and submit, optionally between two binary semaphores. `record` must upload nothing."""
        self._run_deferred()
        if self._validated and self._awaited == self.submitted:
            # Older validation layers ignore timeline waits, so they keep every access and get ever slower.
            check(vk.lib.vkQueueWaitIdle(self.handle), "waiting")
        commands = self._idle.pop() if self._idle else self._new_commands()
        check(vk.lib.vkBeginCommandBuffer(commands, vk.ffi.addressof(self._begin)), "recording")
        self.full_barrier(commands)
        for batch in (*self.uploads.batches, [record]):
            for recorder in batch:
                recorder(commands)
            self.full_barrier(commands)
        check(vk.lib.vkEndCommandBuffer(commands), "recording")
        # Ctrl+C strikes only after a call, so not between these two.
        self._unsent += [self._submission(self.submitted + 1, commands, wait, signal)]
        self.submitted += 1
        self.uploads = Uploads()  # Only now, so that a recording that fails loses no upload.
        self.when_unused(partial(self._idle.append, commands))
        if not self.is_batching or self.finished() == self.submitted - len(self._unsent):
            self._send()
        return self.submitted

    @contextmanager
    def batching(self) -> Iterator[None]:
        """Inside, what is recorded while the device is busy goes to it in one call."""
        self.is_batching = True
        try:
            yield
        finally:
            self.is_batching = False
            self._send()

    def _submission(self, ticket: int, commands: Handle, wait: Handle, signal: Handle) -> tuple:
        """The fields of a VkSubmitInfo2, which keep its arrays alive."""
        null, kind = vk.ffi.NULL, vk.VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO

        def semaphores(*handles: Handle) -> tuple[int, Handle]:
            infos = [(kind, null, each, ticket, self._everything) for each in handles if each]
            return len(infos), vk.ffi.new("VkSemaphoreSubmitInfo[]", infos)

        buffer = vk.ffi.new(
            "VkCommandBufferSubmitInfo*", (vk.VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, null, commands)
        )
        return (
            vk.VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
            null,
            0,
            *semaphores(wait),
            1,
            buffer,
            *semaphores(self._timeline, signal),
        )

    def _send(self) -> None:
        """What the driver refuses is kept, so that a later wait tries it again and does not hang."""
        if unsent := self._unsent:
            submit, infos = vk.lib.vkQueueSubmit2, vk.ffi.new("VkSubmitInfo2[]", unsent)
            arguments, self._unsent = (self.handle, len(unsent), infos, vk.ffi.NULL), []
            if (result := submit(*arguments)) < 0:
                self._unsent = unsent
            check(result, "submitting")

    def finished(self) -> int:
        """The ticket of the last submission that has finished."""
        check(vk.lib.vkGetSemaphoreCounterValue(self._device, self._timeline, self._counter), "polling")
        return self._counter[0]

    def wait(self, ticket: int) -> None:
        if ticket > self.submitted - len(self._unsent):
            self._send()
        self._wait.pValues[0] = ticket
        arguments = self._device, vk.ffi.addressof(self._wait), WAIT_NANOSECONDS
        while (result := vk.lib.vkWaitSemaphores(*arguments)) == vk.VK_TIMEOUT:
            pass
        check(result, "waiting")
        self._awaited = max(self._awaited, ticket)
        self._run_deferred()

    def drain(self) -> None:
        """Finish all work and all clean-up."""
        self.wait(self.submit(lambda _commands: None) if self.uploads.batches else self.submitted)

    def when_unused(self, callback: Callable[[], object]) -> None:
        """Call this once all submitted work and all pending uploads have finished."""
        self._deferred.append((self.submitted + bool(self.uploads.batches), callback))

    def _run_deferred(self) -> None:
        finished = self.finished()
        while self._deferred and self._deferred[0][0] <= finished:
            self._deferred.popleft()[1]()

    def _new_commands(self) -> Handle:
        info = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, commandBufferCount=1)
        return vk.vkAllocateCommandBuffers(self._device, info)[0]
