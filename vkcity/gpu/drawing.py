"""What a render pass draws, and into what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.barriers import Access
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.flush_hints import FlushHints
from vkcity.gpu.passes import Pass
from vkcity.gpu.pipelines import PLAIN, Constants, Raster
from vkcity.gpu.resources import Buffer, Image

DRAW_COMMAND = np.dtype([
    ("index_count", "u4"),
    ("instance_count", "u4"),
    ("first_index", "u4"),
    ("first_vertex", "u4"),
    ("first_instance", "u4"),
])  # fmt: skip
UNINDEXED_COMMAND = np.dtype([("vertex_count", "u4"), ("instance_count", "u4"), ("firsts", "u4", 2)])


class Target(NamedTuple):
    """An attachment, cleared to `background` or else loaded. In reversed depth, zero is infinitely far."""

    image: Image
    clear: bool = False
    layer: int | Callable[[], int] = 0  # For a depth target, a function is called at each recording.
    background: tuple[float, ...] = (0, 0, 0, 0)
    # For a depth target: the x, y, width and height that alone are cleared and drawn. Read in each frame.
    area: NDArray[np.int32] | None = None


class Indirect(NamedTuple):
    """An indirect draw. Its DRAW_COMMAND or UNINDEXED_COMMAND is at a byte offset in a buffer."""

    command: Buffer
    offset: int = 0


class Counted(NamedTuple):
    """Indexed indirect draws with a count buffer. Needs `counted_draws`. Offsets are in bytes."""

    commands: Buffer
    offset: int
    counter: Buffer
    counter_offset: int
    capacity: int


@dataclass(frozen=True)
class Draw:
    vertex: str
    fragment: str | None
    # A number of vertices or indices, draws that the GPU wrote, or a function that records draws of its own.
    # Or a list of parts, with a flush hint after each.
    what: int | Indirect | Counted | list[Indirect | Counted] | Callable[[Handle], None]
    raster: Raster = PLAIN
    reads: Bindings = field(default_factory=dict)
    constants: Constants = field(default_factory=dict)
    push: NDArray | None = None
    streams: Sequence[Buffer] = ()
    indices: Buffer | None = None  # 32 bits each.


def attachment(step: Pass, target: Target) -> Handle:
    if target.image.is_depth:
        stages, kind = "EARLY_FRAGMENT_TESTS LATE_FRAGMENT_TESTS", "DEPTH_STENCIL_ATTACHMENT"
    else:
        stages, kind = "COLOR_ATTACHMENT_OUTPUT", "COLOR_ATTACHMENT"
    step.uses.append(Access(target.image, stages, f"{kind}_READ {kind}_WRITE", f"{kind}_OPTIMAL"))
    return vk.VkRenderingAttachmentInfo(
        imageView=target.image.view(0 if callable(target.layer) else target.layer, with_stencil=True),
        imageLayout=getattr(vk, f"VK_IMAGE_LAYOUT_{kind}_OPTIMAL"),
        loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR if target.clear else vk.VK_ATTACHMENT_LOAD_OP_LOAD,
        storeOp=vk.VK_ATTACHMENT_STORE_OP_STORE,
        clearValue=vk.VkClearValue(color=vk.VkClearColorValue(float32=list(target.background))),
    )


def begin_rendering(step: Pass, colors: Sequence[Target], depth: Target | None) -> None:
    size = (depth or colors[0]).image.size
    area = vk.VkRect2D(extent=vk.VkExtent2D(*size))
    depth_info = attachment(step, depth) if depth else None
    info = vk.VkRenderingInfo(
        renderArea=area,
        layerCount=1,
        pColorAttachments=[attachment(step, target) for target in colors],
        pDepthAttachment=depth_info,
        pStencilAttachment=depth_info if depth and depth.image.has_stencil else None,
    )
    if depth and callable(layer := depth.layer):

        def select_layer(_commands: Handle) -> None:
            info.pDepthAttachment.imageView = depth.image.view(layer(), with_stencil=True)

        step.calls.append((select_layer, ()))
    if depth and (part := depth.area) is not None:

        def select_area(_commands: Handle) -> None:
            area.offset.x, area.offset.y, area.extent.width, area.extent.height = part.tolist()
            info.renderArea = area

        step.calls.append((select_area, ()))
        step.pushes.append(part)  # So the pass is replayed for as long as it stays the same.
    step.call("vkCmdBeginRendering", step.pointer(info))
    step.call("vkCmdSetViewport", 0, 1, step.pointer(vk.VkViewport(0, 0, *size, 0, 1)))
    step.call("vkCmdSetScissor", 0, 1, step.pointer(area))


def issue(step: Pass, draw: Draw, hints: FlushHints) -> None:
    """Bind a draw's geometry and draw it."""
    step.draw_calls += 1
    if draw.streams:
        step.uses += [Access(stream, "VERTEX_INPUT", "VERTEX_ATTRIBUTE_READ") for stream in draw.streams]
        handles = vk.ffi.new("VkBuffer[]", [stream.handle for stream in draw.streams])
        offsets = vk.ffi.new("VkDeviceSize[]", len(handles))
        step.call("vkCmdBindVertexBuffers", 0, len(handles), handles, offsets)
    if draw.indices:
        step.uses.append(Access(draw.indices, "VERTEX_INPUT", "INDEX_READ"))
        step.call("vkCmdBindIndexBuffer", draw.indices.handle, 0, vk.VK_INDEX_TYPE_UINT32)
    match draw.what:
        case int(count) if draw.indices:
            step.call("vkCmdDrawIndexed", count, 1, 0, 0, 0)
        case int(vertices):
            step.call("vkCmdDraw", vertices, 1, 0, 0)
        case Indirect() | Counted():
            issue_indirect(step, draw.what, bool(draw.indices))
        case list(parts):
            for part in parts:
                issue_indirect(step, part, bool(draw.indices))
                hints.add()
        case record:
            step.calls.append((record, ()))


def issue_indirect(step: Pass, listed: Indirect | Counted, is_indexed: bool) -> None:
    function = "vkCmdDrawIndexedIndirect" if is_indexed else "vkCmdDrawIndirect"
    if isinstance(listed, Indirect) and listed.command.device.traits.counted_draws:
        # Lavapipe 22.3 reuses the last call's count buffer. The draw's vertex count serves as a new one.
        listed = Counted(*listed, *listed, capacity=1)
    if isinstance(listed, Indirect):
        buffers, capacity = [listed.command], 1
        step.call(function, listed.command.handle, listed.offset, capacity, DRAW_COMMAND.itemsize)
    else:
        commands, offset, counter, counter_offset, capacity = listed
        buffers, places = [commands, counter], (commands.handle, offset, counter.handle, counter_offset)
        step.call(f"{function}Count", *places, capacity, DRAW_COMMAND.itemsize)
    step.uses += [Access(buffer, "DRAW_INDIRECT", "INDIRECT_COMMAND_READ") for buffer in buffers]
    step.indirect_draw_capacity += capacity


def hints_for(draws: Sequence[Draw]) -> int:
    """How many flush hints these draws need: one after each part, unless that part ends the pass."""
    parts = [len(draw.what) if isinstance(draw.what, list) else 0 for draw in draws]
    return sum(parts) - any(parts[-1:])
