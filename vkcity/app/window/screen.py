"""Puts the renderer's picture, and the overlay at full resolution, on the window."""

import ctypes
import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np
from numpy.typing import DTypeLike, NDArray
from slimgui import imgui

from vkcity.gpu import transfer
from vkcity.gpu.clipped import Clipped, record_clipped
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster, Stream
from vkcity.gpu.resources import Buffer, Image, Sampled, Size
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.swapchain import Swapchain

VERTEX = np.dtype([("position", "f4", 2), ("uv", "f4", 2), ("colour", "u4")])  # Dear ImGui's ImDrawVert.
INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")
WIDGETS = Raster((Stream(VERTEX),), blend="premultiplied")
SHADERS = ("common/fullscreen.vert", "overlay/picture.frag", "overlay/widgets.vert", "overlay/widgets.frag")
BACKDROP = (0.05, 0.06, 0.08, 1.0)  # Until there is a picture.
FIRST_BUFFER_BYTES = 1 << 18


class Screen:
    def __init__(self, swapchain: Swapchain, wait_for_refresh: Callable[[], None]) -> None:
        self._device = device = swapchain.device
        self._swapchain, self._wait_for_refresh = swapchain, wait_for_refresh
        self.reload_shaders()
        self._vertices, self._indices = Buffer(device, FIRST_BUFFER_BYTES), Buffer(device, FIRST_BUFFER_BYTES)
        self._atlas: Image | None = None
        self._draws: list[Clipped] = []
        self._size_in_points = np.zeros(2, np.float32)
        self._built_from: tuple[object, ...] = ()
        self._graphs = ExitStack()

    def reload_shaders(self) -> None:
        """Compile the overlay's shaders again. If one fails, the old ones stay."""
        shaders = Shaders({})
        for name in SHADERS:
            shaders.spirv(name)
        self._shaders = shaders

    def fit(self, window: Size) -> Size | None:
        return self._swapchain.fit(window)

    def show(self, picture: Image | None, widgets: imgui.DrawData) -> None:
        self._upload_atlas(widgets)
        if not self._swapchain.acquire():
            return
        self._upload_widgets(widgets)
        parts = (picture, self._atlas, self._vertices, self._indices, self._shaders, *self._swapchain.images)
        if parts != self._built_from:
            self._build(picture)
            self._built_from = parts
        self._graph.run()
        self._wait_for_refresh()
        self._swapchain.present()

    def close(self) -> None:
        self._graphs.close()
        for resource in filter(None, (self._vertices, self._indices, self._atlas)):
            resource.close()

    def _build(self, picture: Image | None) -> None:
        assert self._atlas
        constants = {"TARGET_ENCODES": self._swapchain.format.endswith("SRGB")}
        widgets = Draw(
            "overlay/widgets",
            "overlay/widgets",
            partial(record_clipped, self._draws),
            WIDGETS,
            reads={"atlas": Sampled(self._atlas)},
            constants=constants,
            push=self._size_in_points,
            streams=[self._vertices],
            indices=self._indices,
        )
        draws = [widgets]
        if picture:
            reads = {"picture": Sampled(picture)}
            draws.insert(0, Draw("common/fullscreen", "overlay/picture", 3, reads=reads, constants=constants))
        self._graphs.close()
        self._graph = self._graphs.enter_context(FrameGraph(self._device, self._shaders))
        for image in self._swapchain.images:
            with self._graph.section(when=partial(self._is_current, image)):
                self._graph.render(draws, [Target(image, clear=not picture, background=BACKDROP)])

    def _is_current(self, image: Image) -> bool:
        return image is self._swapchain.current

    def _upload_atlas(self, widgets: imgui.DrawData) -> None:
        """ImGui adds glyphs as they are first used, and moves to a new atlas when one is full."""
        for texture in widgets.textures or ():
            if texture.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
                if self._atlas:
                    self._atlas.close()
                self._atlas = Image(self._device, (texture.width, texture.height), "R8G8B8A8_UNORM")
                transfer.upload_image(self._atlas, np.asarray(texture.get_pixels()))
                texture.set_status(imgui.TextureStatus.OK)
            elif texture.status == imgui.TextureStatus.WANT_DESTROY:
                texture.set_status(imgui.TextureStatus.DESTROYED)

    def _upload_widgets(self, widgets: imgui.DrawData) -> None:
        size, density = self._swapchain.current.size, widgets.framebuffer_scale[0]
        self._size_in_points[:] = size[0] / density, size[1] / density
        self._draws.clear()
        vertices: list[NDArray] = []
        indices: list[NDArray] = []
        for part in widgets.commands_lists:
            first_vertex, first_index = sum(map(len, vertices)), sum(map(len, indices))
            for command in part.commands:
                place = (first_index + command.idx_offset, first_vertex + command.vtx_offset)
                self._draws.append(Clipped(*scissor(command.clip_rect, density), command.elem_count, *place))
            vertices.append(copied(part.vtx_buffer_data, part.vtx_buffer_size, (np.void, VERTEX.itemsize)))
            indices.append(copied(part.idx_buffer_data, part.idx_buffer_size, INDEX))
        if self._draws:
            self._vertices = filled(self._vertices, np.concatenate(vertices))
            self._indices = filled(self._indices, np.concatenate(indices, dtype=np.uint32))


def scissor(rectangle: tuple[float, ...], density: float) -> tuple[Size, Size]:
    """The corner and size in pixels of a rectangle given by its edges in points."""
    left, top, right, bottom = (max(0, math.floor(edge * density)) for edge in rectangle)
    return (left, top), (max(0, right - left), max(0, bottom - top))


def copied(address: int, count: int, dtype: DTypeLike) -> NDArray:
    return np.frombuffer(ctypes.string_at(address, count * np.dtype(dtype).itemsize), dtype)


def filled(buffer: Buffer, array: NDArray) -> Buffer:
    """This buffer with the array in it, or a larger one that replaces it."""
    if array.nbytes > buffer.size:
        buffer.close()
        buffer = Buffer(buffer.device, 2 * array.nbytes)
    transfer.upload(buffer, array)
    return buffer
