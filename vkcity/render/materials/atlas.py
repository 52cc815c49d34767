"""Pictures of any size, with their mipmaps, packed into one image.

Some drivers cannot index an array of images, and a real array needs pictures of one size. Here each level
has a border of one texel that continues it as it wraps, so bilinear filtering never meets a neighbour.
`shaders/materials/textures.glsl` blends levels and follows a slanted footprint, alike on every driver.
"""

import logging
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from vkcity.gpu.resources import Size
from vkcity.model.mipmaps import Bytes, Content, mipmaps
from vkcity.model.textures import Picture

LARGEST_SIDE = 4096  # A picture with a longer side is halved until it fits.
WIDEST_ATLAS = 16384
MOST_ATLAS_BYTES = 512 << 20
LEVEL_GAP = 3  # Texels from the top of a level to that of the next, besides its height.

log = logging.getLogger("vkcity")


class AtlasPicture(NamedTuple):
    """A picture as one kind of texture needs it."""

    picture: Picture
    content: Content
    cutoff: float = 0.0
    repeats: tuple[bool, bool] = (False, False)  # Along u and along v.


class AtlasPlace(NamedTuple):
    corner: Size  # Of the finest level's border.
    size: Size  # Of the finest level.


class Atlas:
    """Packs pictures into one image. It keeps their mipmaps, so each is filtered only once."""

    def __init__(self, widest: int = WIDEST_ATLAS, most_bytes: int = MOST_ATLAS_BYTES) -> None:
        self._widest, self._most_bytes = widest, most_bytes
        self._levels: dict[AtlasPicture, list[Bytes]] = {}
        self.places: dict[AtlasPicture, AtlasPlace] = {}

    def pack(self, pictures: Collection[AtlasPicture]) -> Bytes:
        """The atlas's texels, with `places` set. Where it would be too large, the largest are halved."""
        for each in pictures:
            if each not in self._levels:
                levels = mipmaps(each.picture.pixels, each.content, each.cutoff)
                self._levels[each] = [level for level in levels if max(level.shape) <= LARGEST_SIDE]
        side = LARGEST_SIDE
        while True:
            chains = [[own for own in self._levels[each] if max(own.shape[:2]) <= side] for each in pictures]
            sizes = [chain[0].shape[1::-1] for chain in chains]
            corners, (width, height) = _arrange([_block_size(size) for size in sizes], self._widest)
            if max(width, height) <= self._widest and 4 * width * height <= self._most_bytes:
                break
            side = max(map(max, sizes)) - 1
        if side < LARGEST_SIDE:
            most = self._most_bytes >> 20
            log.warning(f"The textures need over {most} MiB, so those over {side} pixels a side are reduced.")
        self.places = dict(zip(pictures, map(AtlasPlace, corners, sizes), strict=True))
        texels = np.zeros((height, width, 4), np.uint8)
        for (each, place), chain in zip(self.places.items(), chains, strict=True):
            for number, level in enumerate(chain):
                (x, y), bordered = np.add(place.corner, _offset(place.size, number)), _bordered(level, each)
                texels[y : y + bordered.shape[0], x : x + bordered.shape[1]] = bordered
        return texels


def _offset(size: Size, level: int) -> Size:
    """Where a level is in its picture's block: the finest on the left, and the rest in a column beside it."""
    return (size[0] + 2, size[1] - (size[1] >> level - 1) + LEVEL_GAP * (level - 1)) if level else (0, 0)


def _block_size(size: Size) -> Size:
    return size[0] + size[0] // 2 + 5, size[1] + LEVEL_GAP * max(size).bit_length()


def _bordered(level: Bytes, picture: AtlasPicture) -> Bytes:
    for axis, repeats in zip((1, 0), picture.repeats, strict=True):
        level = level.take(np.arange(-1, level.shape[axis] + 1), axis, mode="wrap" if repeats else "clip")
    return level


def _arrange(blocks: Sequence[Size], widest: int) -> tuple[list[Size], Size]:
    """Each block's corner and the size of the whole, on shelves of whichever width wastes least."""
    unit, side = max(width for width, _ in blocks), math.isqrt(sum(map(math.prod, blocks)))
    widths = {max(min(unit * max(side // unit + more, 1), widest), unit) for more in (0, 1, 2)}
    tried = [_shelves(blocks, width) for width in sorted(widths)]
    return min(tried, key=lambda found: (max(found[1]) > widest, math.prod(found[1])))


def _shelves(blocks: Sequence[Size], width: int) -> tuple[list[Size], Size]:
    corners, x, y, right, bottom = [(0, 0)] * len(blocks), 0, 0, 0, 0
    for number in sorted(range(len(blocks)), key=lambda each: -blocks[each][1]):
        if x + blocks[number][0] > width:
            x, y = 0, bottom
        corners[number] = x, y
        x += blocks[number][0]
        right, bottom = max(right, x), max(bottom, y + blocks[number][1])
    return corners, (right, bottom)
