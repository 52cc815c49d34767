"""Surfaces that Xvfb does not offer."""

from types import SimpleNamespace

import pytest

from vkcity.errors import NoDisplayError
from vkcity.gpu.binding import vk
from vkcity.gpu.swapchain import UNDEFINED_EXTENT, choose_extent, choose_format


def surface(width, height):
    extents = {"currentExtent": (width, height), "minImageExtent": (1, 1), "maxImageExtent": (4096, 4096)}
    return SimpleNamespace(**{name: vk.VkExtent2D(*size) for name, size in extents.items()})


def test_the_surface_sets_the_size_unless_it_has_none():
    assert choose_extent(surface(800, 600), (640, 480)) == (800, 600)
    assert choose_extent(surface(UNDEFINED_EXTENT, UNDEFINED_EXTENT), (5000, 480)) == (4096, 480)


def test_a_format_that_stores_colours_as_they_are_comes_first():
    assert choose_format([vk.VK_FORMAT_B8G8R8A8_SRGB, vk.VK_FORMAT_R8G8B8A8_UNORM]) == "R8G8B8A8_UNORM"
    assert choose_format([vk.VK_FORMAT_B8G8R8A8_SRGB]) == "B8G8R8A8_SRGB"
    with pytest.raises(NoDisplayError):
        choose_format([vk.VK_FORMAT_R16G16B16A16_SFLOAT])
