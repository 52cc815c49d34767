"""Indexed draws that Python lists afresh in each frame, each clipped to a rectangle."""

from typing import NamedTuple

from vkcity.gpu.binding import Handle, vk


class Clipped(NamedTuple):
    corner: tuple[int, int]  # Pixels from the top left, not negative.
    size: tuple[int, int]
    index_count: int
    first_index: int
    first_vertex: int


def record_clipped(draws: list[Clipped], commands: Handle) -> None:
    """With `draws` bound, this is a `Draw`'s `what`. It leaves the scissor changed, so it goes last."""
    for corner, size, index_count, first_index, first_vertex in draws:
        vk.lib.vkCmdSetScissor(commands, 0, 1, vk.ffi.new("VkRect2D*", (corner, size)))
        vk.lib.vkCmdDrawIndexed(commands, index_count, 1, first_index, first_vertex, 0)
