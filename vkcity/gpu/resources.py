"""Buffers, images and samplers."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import DeviceError
from vkcity.gpu.binding import WHOLE_SIZE, Handle, check, create, flags, vk
from vkcity.gpu.device import Device
from vkcity.gpu.memory import Place

BUFFER_USES = """TRANSFER_SRC TRANSFER_DST STORAGE_BUFFER UNIFORM_BUFFER UNIFORM_TEXEL_BUFFER
    STORAGE_TEXEL_BUFFER VERTEX_BUFFER INDEX_BUFFER INDIRECT_BUFFER"""
SMALLEST_BUFFER = 16

Size = tuple[int, int]  # Width and height in pixels.
Filter = Literal["nearest", "linear", "mipmapped", "compare"]


class Resource:
    """A buffer or an image, with its memory. Closing frees it once the GPU has finished with it."""

    def __init__(self, device: Device, kind: Literal["Buffer", "Image"], info: Handle, place: Place) -> None:
        self.device = device
        self._kind = kind
        self.handle: Handle = create(f"vkCreate{kind}", f"Vk{kind}", device.handle, info)
        needs = vk.ffi.new("VkMemoryRequirements*")
        getattr(vk.lib, f"vkGet{kind}MemoryRequirements")(device.handle, self.handle, needs)
        try:
            self.allocation = device.memory.allocate(needs, place, for_image=kind == "Image")
        except DeviceError as error:
            device.destroy_later(f"vkDestroy{kind}", self.handle)
            raise DeviceError(
                f"{device.name} has no room for {needs.size >> 20:,} MiB more. "
                f"Try a smaller picture or city. {error}"
            ) from error
        bind, block = getattr(vk.lib, f"vkBind{kind}Memory"), self.allocation.block
        check(bind(device.handle, self.handle, block.handle, self.allocation.offset), "binding memory")

    def close(self) -> None:
        self.device.destroy_later(f"vkDestroy{self._kind}", self.handle)
        self.device.queue.when_unused(partial(self.device.memory.free, self.allocation))


class Buffer(Resource):
    def __init__(self, device: Device, size: int, place: Place = Place.DEVICE) -> None:
        self.size = max(size, SMALLEST_BUFFER)
        kind, usage = vk.VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, flags("BUFFER_USAGE", BUFFER_USES)
        info = vk.ffi.new("VkBufferCreateInfo*", {"sType": kind, "size": self.size, "usage": usage})
        super().__init__(device, "Buffer", info[0], place)  # Frames make some, and the wrapper is slow.
        self._view: Handle = None

    def texel_view(self) -> Handle:
        """A VkBufferView with texels of four words, for `glsl.fetched`."""
        if self._view is None:
            format = vk.VK_FORMAT_R32G32B32A32_UINT
            info = vk.VkBufferViewCreateInfo(buffer=self.handle, format=format, range=WHOLE_SIZE)
            self._view = create("vkCreateBufferView", "VkBufferView", self.device.handle, info)
        return self._view

    def close(self) -> None:
        if self._view is not None:
            self.device.destroy_later("vkDestroyBufferView", self._view)
        super().close()

    @property
    def mapped(self) -> NDArray[np.uint8]:
        """The bytes of a buffer in host memory."""
        block = self.allocation.block.mapped
        assert block is not None, "device-local memory is reached through `transfer`"
        return block[self.allocation.offset :][: self.size]


class Image(Resource):
    """A 2D image or array of them, to draw into and sample. `format` is a VkFormat without its prefix."""

    def __init__(
        self, device: Device, size: Size, format: str, layers: int = 1, storage: bool = False, levels: int = 1
    ) -> None:
        self.size, self.format, self.layers, self.levels = size, format, layers, levels
        self.is_depth = format.startswith("D")
        self.has_stencil = "S8" in format
        self.layout = "UNDEFINED"  # As the commands recorded so far leave it.
        self._views: dict[tuple[int | None, bool], Handle] = {}
        attachment = "DEPTH_STENCIL_ATTACHMENT" if self.is_depth else "COLOR_ATTACHMENT"
        usage = f"SAMPLED TRANSFER_SRC TRANSFER_DST {attachment} {'STORAGE' * storage}"
        info = vk.VkImageCreateInfo(
            imageType=vk.VK_IMAGE_TYPE_2D,
            format=getattr(vk, f"VK_FORMAT_{format}"),
            extent=vk.VkExtent3D(*size, 1),
            mipLevels=levels,
            arrayLayers=layers,
            samples=vk.VK_SAMPLE_COUNT_1_BIT,
            usage=flags("IMAGE_USAGE", usage),
        )
        super().__init__(device, "Image", info, Place.DEVICE)

    def aspects(self, with_stencil: bool) -> int:
        stencil = "STENCIL" if with_stencil and self.has_stencil else ""
        return flags("IMAGE_ASPECT", f"DEPTH {stencil}" if self.is_depth else "COLOR")

    def subresources(self, layer: int | None = None, with_stencil: bool = True) -> Handle:
        count = self.layers if layer is None else 1
        return vk.VkImageSubresourceRange(self.aspects(with_stencil), 0, self.levels, layer or 0, count)

    def view(self, layer: int | None = None, with_stencil: bool = False) -> Handle:
        """A view of one layer or of all."""
        if (key := (layer, with_stencil)) not in self._views:
            is_array = layer is None and self.layers > 1
            info = vk.VkImageViewCreateInfo(
                image=self.handle,
                viewType=vk.VK_IMAGE_VIEW_TYPE_2D_ARRAY if is_array else vk.VK_IMAGE_VIEW_TYPE_2D,
                format=getattr(vk, f"VK_FORMAT_{self.format}"),
                subresourceRange=self.subresources(layer, with_stencil),
            )
            self._views[key] = create("vkCreateImageView", "VkImageView", self.device.handle, info)
        return self._views[key]

    def close(self) -> None:
        for view in self._views.values():
            self.device.destroy_later("vkDestroyImageView", view)
        super().close()


class Sampled(NamedTuple):
    """An image with the filter that a shader reads it through. A bare image is read nearest."""

    image: Image
    filter: Filter = "linear"


def sampler(device: Device, filter: Filter) -> Handle:
    """The shared sampler for a filter. All clamp to the edge. "mipmapped" is bilinear in the nearest level.

    "compare" is percentage-closer filtering: the share of texels that are no nearer than the reference.
    """
    if filter not in device.shared:
        smoothing = vk.VK_FILTER_NEAREST if filter == "nearest" else vk.VK_FILTER_LINEAR
        info = vk.VkSamplerCreateInfo(
            magFilter=smoothing,
            minFilter=smoothing,
            maxLod=vk.VK_LOD_CLAMP_NONE if filter == "mipmapped" else 0,
            compareEnable=filter == "compare",
            compareOp=vk.VK_COMPARE_OP_GREATER_OR_EQUAL,
            **{f"addressMode{axis}": vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE for axis in "UVW"},
        )
        device.shared[filter] = create("vkCreateSampler", "VkSampler", device.handle, info)
    return device.shared[filter]
