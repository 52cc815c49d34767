"""The faces that structures are made of, and the prisms that many of those come from."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lift
from vkcity.world.maps.structures.pieces import Pieces

CONCRETE = pack_material(Pattern.FLAT_ROOF, 0xA19D94)  # The pattern weathers it and gives it joints.


class FaceDetail(IntEnum):
    """Faces of each kind are drawn up to a distance of their own."""

    OUTLINE = 0
    BULK = 1
    TRIM = 2


class Quads(NamedTuple):
    corners: Floats  # F x 4 x 3, counter-clockwise from outside.
    piece: Indices
    material: ArrayLike = CONCRETE
    label: ArrayLike = Label.BRIDGE
    detail: ArrayLike = FaceDetail.OUTLINE


def rectangles(middles: Points, headings: Points, length: Floats | float, width: Floats | float) -> Points:
    """N x 4 corners, wound as outlines are."""
    along, right = (headings * length)[:, None] / 2, (1j * headings * width)[:, None] / 2
    return middles[:, None] + along * (-1, 1, 1, -1) + right * (-1, -1, 1, 1)


def blocks(piece: Indices, plan: Points, bottom: ArrayLike, top: ArrayLike) -> Quads:
    """Closed prisms on N x 4 corners."""
    ends = np.stack([lift(plan, bottom), lift(plan, top)[:, ::-1]], axis=1)
    return Quads(np.hstack([_uprights(plan, bottom, top), ends]).reshape(-1, 4, 3), piece.repeat(6))


def flanks(pieces: Pieces, which: Mask, plan: Points, bottom: Floats, top: Floats) -> Quads:
    """The upright faces of a prism on each of these pieces, but those that a neighbour of its form hides."""
    is_shown = which.repeat(4) & (pieces.across != pieces.form.repeat(4))
    edge = np.flatnonzero(is_shown & (pieces.edges[:, 0] != pieces.edges[:, 1]))
    return Quads(_uprights(plan, bottom, top).reshape(-1, 4, 3)[edge], edge // 4)


def tops(which: Mask, plan: Points, heights: Floats, material: ArrayLike = CONCRETE) -> Quads:
    return Quads(lift(plan, heights)[which, ::-1], np.flatnonzero(which), material)


def undersides(which: Mask, plan: Points, heights: Floats, material: ArrayLike = CONCRETE) -> Quads:
    return Quads(lift(plan, heights)[which], np.flatnonzero(which), material)


def _uprights(plan: Points, bottom: ArrayLike, top: ArrayLike) -> Floats:
    """N x 4 quads that face out from N x 4 corners."""
    low, high = lift(plan, bottom), lift(plan, top)
    return np.stack([high, np.roll(high, -1, axis=1), np.roll(low, -1, axis=1), low], axis=2)
