"""Indexed draws that Python lists in each frame, each with its own scissor rectangle."""

from typing import NamedTuple

from vkcity.gpu.binding import Handle, vk


class Clipped(NamedTuple):
    corner: tuple[int, int]  # Pixels from the top left, not negative.
    size: tuple[int, int]
    index_count: int
    first_index: int
    first_vertex: int


def record_clipped(draws: list[Clipped], commands: Handle) -> None:
    """Record the draws. Use it, through `partial`, as the last `Draw`'s `what`: it changes the scissor."""
    for corner, size, index_count, first_index, first_vertex in draws:
        vk.lib.vkCmdSetScissor(commands, 0, 1, vk.ffi.new("VkRect2D*", (corner, size)))
        vk.lib.vkCmdDrawIndexed(commands, index_count, 1, first_index, first_vertex, 0)
