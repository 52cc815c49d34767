"""Pictures that materials lay over a surface."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from hashlib import sha1

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.util.srgb import srgb_curve


class Wrap(IntEnum):
    """What lies past a texture's edge. The values are glTF's."""

    REPEAT = 10497
    CLAMP = 33071
    MIRROR = 33648


class Picture:
    """H x W x 4 bytes of RGBA, top row first. Pictures with the same pixels are equal."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels = np.ascontiguousarray(pixels, np.uint8)
        assert self.pixels.shape[2:] == (4,) and self.pixels.size, "a picture is RGBA, and not empty"
        self._key = self.pixels.shape, sha1(self.pixels.data, usedforsecurity=False).digest()

    @cached_property
    def mean(self) -> Floats:
        """Its mean colour, linear."""
        counts = np.array(
            [np.bincount(self.pixels[..., channel].ravel(), minlength=256) for channel in range(3)]
        )
        return counts @ srgb_curve() / counts[0].sum()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


@dataclass(frozen=True)
class Texture:
    """A picture and how it is sampled. As in glTF, uv (0, 0) is its top left corner and v runs down."""

    picture: Picture = field(repr=False)
    wrap: tuple[Wrap, Wrap] = (Wrap.REPEAT, Wrap.REPEAT)  # Along u and along v.
    nearest: bool = False  # Whether it shows square texels close up, and is not smoothed.
    # glTF's KHR_texture_transform: uv is scaled, turned by this many radians, and then offset.
    scale: tuple[float, float] = (1.0, 1.0)
    rotation: float = 0.0
    offset: tuple[float, float] = (0.0, 0.0)
    size: tuple[float, float] = (1.0, 1.0)  # What the picture spans, of the uv that results.

    @property
    def matrix(self) -> Floats:
        """The 2 x 3 matrix that takes a vertex's (u, v, 1) to a place in the picture."""
        cos, sin = math.cos(self.rotation), math.sin(self.rotation)
        return (
            np.column_stack([np.array([(cos, sin), (-sin, cos)]) * self.scale, self.offset])
            / np.array(self.size)[:, None]
        )
