"""sRGB and linear colours, and the colours of vertices."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Records
from vkcity.util.srgb import srgb_bytes, srgb_curve

WHITE = 0xFFFFFF
# A vertex's colour is 28 bits: four of alpha and 24 of sRGB, all inverted so that a blank vertex is white.
# Each half of `cell` holds 14 of them, added to the bits of a float16 that keep it normal and finite.
TINT_BITS, TINT_BASE, TINT_OPAQUE = 14, 0x2000, 15
TINT_MASK = (1 << 2 * TINT_BITS) - 1


def to_linear(colours: ArrayLike) -> NDArray[np.float32]:
    """Linear RGB from sRGB colours written 0xRRGGBB, or from the low three bytes of packed materials."""
    return srgb_curve().take(np.stack([np.asarray(colours) >> shift & 0xFF for shift in (16, 8, 0)], axis=-1))


def to_srgb(linear: ArrayLike) -> NDArray[np.uint32]:
    """Colours written 0xRRGGBB, from linear RGB along the last axis."""
    return srgb_bytes(linear).astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)


def set_vertex_colours(vertices: Records, linear: ArrayLike) -> None:
    """Give VERTEXes linear RGB or RGBA colours, which multiply those of their `MaterialTable` rows."""
    colours = np.asarray(linear, np.float64)
    alpha = colours[..., 3].clip(0, 1) if colours.shape[-1] == 4 else 1.0
    bits = ~(np.rint(alpha * TINT_OPAQUE).astype(np.uint32) << 24 | to_srgb(colours[..., :3])) & TINT_MASK
    halves = np.stack([bits % (1 << TINT_BITS), bits >> TINT_BITS], axis=-1) + TINT_BASE
    vertices["cell"] = halves.astype(np.uint16).view(np.float16)


def vertex_tints(vertices: Records) -> NDArray[np.uint32]:
    """Each vertex's sRGB colour, 0xRRGGBB, with its alpha above that in steps of 1 / TINT_OPAQUE."""
    halves = np.ascontiguousarray(vertices["cell"]).view(np.uint16).clip(TINT_BASE).astype(np.uint32)
    halves -= TINT_BASE
    return (~(halves[..., 0] | halves[..., 1] << TINT_BITS) & TINT_MASK).astype(np.uint32)
