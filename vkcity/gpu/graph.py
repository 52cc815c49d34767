"""The frame graph: passes say what they read and write, and it binds, orders and times them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self, TypeVar

from numpy.typing import NDArray

from vkcity.gpu.barriers import Access
from vkcity.gpu.binding import WHOLE_SIZE, Handle, flags, vk
from vkcity.gpu.descriptors import Bindings, Descriptors
from vkcity.gpu.device import Device
from vkcity.gpu.drawing import Draw, Target, begin_rendering, hints_for, issue
from vkcity.gpu.flush_hints import FlushHints
from vkcity.gpu.passes import Condition, Pass
from vkcity.gpu.pipelines import PLAIN, Constants, Formats, Raster, pipeline
from vkcity.gpu.replay import play
from vkcity.gpu.resources import Buffer, Image, Resource, Size
from vkcity.gpu.schedule import Run, Schedule
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.transfer import READ_BACK
from vkcity.gpu.uploads import Recorder

R = TypeVar("R", bound=Resource)
COUNT_BYTES = 8


class GroupsIn(NamedTuple):
    """An indirect dispatch: workgroup counts at a byte offset in a buffer."""

    buffer: Buffer
    offset: int = 0


def groups_for(size: Sequence[int], group_size: int) -> tuple[int, ...]:
    return tuple(-(-extent // group_size) for extent in size)


class FrameGraph:
    """Built once, then run every frame until its shape changes. It owns the resources that it makes."""

    def __init__(self, device: Device, shaders: Shaders) -> None:
        self.device = device
        self.shaders = shaders
        self._spirv = shaders.for_traits(device.traits).spirv
        self.owned_bytes = 0
        self._passes: list[Pass] = []
        self._reports: list[tuple[Buffer, slice]] = []
        self._skipped: list[tuple[int, int]] = []  # The draw counts of the passes that a run left out.
        self._name = ""
        self._when: tuple[Condition, ...] = ()
        self._cleanup = ExitStack()
        self._descriptors = Descriptors(device)
        self._cleanup.callback(self._descriptors.close)

    def buffer(self, size: int) -> Buffer:
        return self._own(Buffer(self.device, size))

    def image(
        self, size: Size, format: str, layers: int = 1, storage: bool = False, levels: int = 1
    ) -> Image:
        return self._own(Image(self.device, size, format, layers, storage, levels))

    @contextmanager
    def section(self, name: str | None = None, when: Condition | None = None) -> Iterator[None]:
        """Passes added inside are timed under this name, and run only in frames where `when` holds."""
        outer = self._name, self._when
        self._name, self._when = name or self._name, (*self._when, when) if when else self._when
        try:
            yield
        finally:
            self._name, self._when = outer

    @contextmanager
    def rounds(self, most: int, count: Callable[[], int], start: Callable[[int], None]) -> Iterator[None]:
        """Passes added inside run `count()` times in a frame, up to `most`, over the same resources.

        `start(number)` is called just before each round is recorded, to fill in its values.
        """
        first = len(self._passes)
        yield
        body, self._passes[first:] = self._passes[first:], []

        def add_round(number: int, earlier: list[Pass]) -> list[Pass]:
            with self.section(when=lambda: number < count()):
                opening = self._add("round")
                opening.calls.append((lambda _commands: start(number), ()))
                opening.recorded_after = earlier
                steps = [
                    replace(step, when=(*step.when, *self._when), is_fixed=False, recorded_after=[opening])
                    for step in body
                ]
            self._passes += steps
            return steps

        earlier: list[Pass] = []
        for number in range(most):
            earlier = add_round(number, earlier)

    @contextmanager
    def together(self, count: Callable[[], int] | None = None) -> Iterator[None]:
        """Merge the passes added inside, so that no barrier and no other pass comes between them.

        None may use what another writes, except that each may write its own layer of an image. With
        `count`, only the first `count()` of them are recorded.
        """
        first = len(self._passes)
        yield
        whole, *others = self._passes[first:]
        assert all(step.when == whole.when for step in others), "they must run in the same frames"
        ends = list(accumulate((len(step.calls) for step in (whole, *others)), initial=0))
        draws = [(step.draw_calls, step.indirect_draw_capacity) for step in (whole, *others)]
        for step in others:
            whole.absorb(step)
        if count:
            calls = whole.calls

            def record(commands: Handle) -> None:
                play(commands, calls[: ends[count()]])
                self._skipped += draws[count() :]

            whole.calls = [(record, ())]
        whole.is_fixed, self._passes[first + 1 :] = False, []

    def values(self, array: NDArray, size: int = 0, refresh: Callable[[], None] | None = None) -> Buffer:
        """A buffer of at least `size` bytes, to which the array (up to 64 KiB) is uploaded in each frame.

        `refresh` is called just before each upload, to fill the array in.
        """
        buffer = self.buffer(max(size, array.nbytes))
        step = self._add("upload", Access(buffer, "ALL_TRANSFER", "TRANSFER_WRITE"))
        if refresh:
            step.calls.append((lambda _commands: refresh(), ()))
        step.call("vkCmdUpdateBuffer", buffer.handle, 0, array.nbytes, vk.ffi.from_buffer(array))
        return buffer

    def zero(self, buffer: Buffer, size: int = WHOLE_SIZE) -> None:
        step = self._add("clear", Access(buffer, "ALL_TRANSFER", "TRANSFER_WRITE"))
        step.call("vkCmdFillBuffer", buffer.handle, 0, size, 0)
        step.is_fixed = True

    def copy_layer(self, source: Image, target: Image, layer: Callable[[], int]) -> None:
        """Copy `source`, or that layer of it, to layer `layer()` of `target`. It is called in each frame."""
        layouts = "TRANSFER_SRC_OPTIMAL", "TRANSFER_DST_OPTIMAL"
        step = self._add(
            "copy",
            Access(source, "COPY", "TRANSFER_READ", layouts[0]),
            Access(target, "COPY", "TRANSFER_WRITE", layouts[1]),
        )
        whole = (source.aspects(with_stencil=False), 0, 0, 1)
        region = vk.ffi.new("VkImageCopy*", {"srcSubresource": whole, "dstSubresource": whole})
        region.extent = (*source.size, 1)
        read, written = (getattr(vk, f"VK_IMAGE_LAYOUT_{layout}") for layout in layouts)

        def select_layer(_commands: Handle) -> None:
            region.dstSubresource.baseArrayLayer = number = layer()
            region.srcSubresource.baseArrayLayer = number if source.layers > 1 else 0

        step.calls.append((select_layer, ()))
        step.call("vkCmdCopyImage", source.handle, read, target.handle, written, 1, region)

    def compute(
        self,
        shader: str,
        *,
        reads: Bindings,
        writes: Bindings,
        groups: tuple[int, ...] | GroupsIn | NDArray,
        constants: Constants | None = None,
        push: NDArray | None = None,
    ) -> None:
        """Dispatch `shader`.comp. If `groups` is an array of three, it is read again in each frame."""
        step = self._add(shader)
        kernel = pipeline(self.device, {"COMPUTE": self._spirv(f"{shader}.comp")}, constants or {})
        self._descriptors.bind(step, kernel, reads, writes, push)
        step.is_fixed = isinstance(groups, tuple)
        if isinstance(groups, GroupsIn):
            step.uses.append(Access(groups.buffer, "DRAW_INDIRECT", "INDIRECT_COMMAND_READ"))
            step.call("vkCmdDispatchIndirect", groups.buffer.handle, groups.offset)
        elif isinstance(groups, tuple):
            step.call("vkCmdDispatch", *(*groups, 1, 1)[:3])
        else:
            step.calls.append((lambda commands: vk.lib.vkCmdDispatch(commands, *groups.tolist()), ()))

    def render(
        self, draws: Sequence[Draw], colors: Sequence[Target] = (), depth: Target | None = None
    ) -> None:
        step = self._add("draw")
        depth_format = depth.image.format if depth else "UNDEFINED"
        formats = Formats(tuple(target.image.format for target in colors), depth_format)
        hints = FlushHints(self.device, step, hints_for(draws), self._cleanup)
        begin_rendering(step, colors, depth)
        for draw in draws:
            code = {"VERTEX": self._spirv(f"{draw.vertex}.vert")}
            if draw.fragment:
                code["FRAGMENT"] = self._spirv(f"{draw.fragment}.frag")
            program = pipeline(self.device, code, draw.constants, draw.raster, formats)
            self._descriptors.bind(step, program, draw.reads, {}, draw.push)
            issue(step, draw, hints)
        step.call("vkCmdEndRendering")
        varies = any(map(callable, [depth and depth.layer, *(draw.what for draw in draws)]))
        # Older validation layers abort on a query in a command buffer that two frames in flight share.
        step.is_fixed = not varies and not hints.count

    def fullscreen(
        self,
        shader: str,
        *,
        reads: Bindings,
        target: Image,
        constants: Constants | None = None,
        push: NDArray | None = None,
        raster: Raster = PLAIN,
        vertex: str = "common/fullscreen",
    ) -> None:
        """Run `shader`.frag for every pixel of the target."""
        draw = Draw(vertex, shader, 3, raster, reads, constants or {}, push)
        self.render([draw], [Target(target)])

    @contextmanager
    def counting_fragments(self) -> Iterator[Buffer]:
        """Yield a buffer with the exact 64-bit count of fragments that the passes added inside shade."""
        info = vk.VkQueryPoolCreateInfo(queryType=vk.VK_QUERY_TYPE_OCCLUSION, queryCount=1)
        pool, count = vk.vkCreateQueryPool(self.device.handle, info, None), self.buffer(COUNT_BYTES)
        self._cleanup.callback(self.device.destroy_later, "vkDestroyQueryPool", pool)
        with self.together():
            begin = self._add("count")
            begin.call("vkCmdResetQueryPool", pool, 0, 1)
            begin.call("vkCmdBeginQuery", pool, 0, flags("QUERY_CONTROL", "PRECISE"))
            yield count
            end = self._add("count", Access(count, "ALL_TRANSFER", "TRANSFER_WRITE"))
            end.call("vkCmdEndQuery", pool, 0)
            waiting = flags("QUERY_RESULT", "64 WAIT")
            end.call("vkCmdCopyQueryPoolResults", pool, 0, 1, count.handle, 0, COUNT_BYTES, waiting)

    def read_back(self, image: Image, record: Recorder) -> None:
        """`record` copies the image to the host, as `Download.record` does."""
        self._add("read back", Access(image, *READ_BACK)).calls.append((record, ()))

    def report(self, buffer: Buffer, size: int) -> slice:
        """Read back a buffer's first `size` bytes after each frame. Returns the slice for `Run.read`."""
        start = self._reports[-1][1].stop if self._reports else 0
        self._reports.append((buffer, slice(start, start + size)))
        return self._reports[-1][1]

    @cached_property
    def _schedule(self) -> Schedule:
        schedule = Schedule(self.device, self._passes, self._reports)
        self._cleanup.callback(schedule.close)
        return schedule

    def wait_for_turn(self) -> None:
        self._schedule.wait_for_turn()

    def run(self, timed: bool = False) -> Run:
        """Submit a frame, after waiting for the one before last. No pass may be added afterwards."""
        self._skipped = []
        run = self._schedule.run(timed)
        if self._skipped:
            totals = zip(run.counts.items(), map(sum, zip(*self._skipped, strict=True)), strict=True)
            run.counts = {name: count - skipped for (name, count), skipped in totals}
        return run

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _own(self, resource: R) -> R:
        self._cleanup.callback(resource.close)
        self.owned_bytes += resource.allocation.size
        return resource

    def _add(self, default_name: str, *uses: Access) -> Pass:
        self._passes.append(Pass(self._name or default_name, self._when, list(uses)))
        return self._passes[-1]
