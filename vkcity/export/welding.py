"""Loose triangles as indexed primitives: one for each group and material, with equal corners shared."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices
from vkcity.export.finishes import texture_floors
from vkcity.export.triangles import BLANK, FLAGS, NORMAL, POSITION, UV, Triangles, is_facade, pattern_of
from vkcity.formats.gltf import Primitive
from vkcity.model.colours import WHITE, to_linear
from vkcity.model.materials import PATTERN_SHIFT, Pattern, without_markings

GRASSY, TURF = 0.81, 0x5F6B38  # Land whose normal points up by more than this has that colour.
COLOUR, PIECE = UV.stop, UV.stop + 1  # Further columns of a vertex. Both are whole numbers under 2^24.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Of Fibonacci hashing.


class WeldedPiece(NamedTuple):
    group: int
    finish: int  # A packed material, which is white if it is a pattern.
    vertices: NDArray[np.float32]  # POSITION, NORMAL, UV and COLOUR.
    faces: Indices


def welded(triangles: Triangles, styled: Sequence[int] = ()) -> Iterator[WeldedPiece]:
    """A piece for each value of `instances` and each finish, without the triangles that have no area.

    `styled` are the packed materials of facade styles, each of which is a finish of its own.
    """
    edges = triangles.corners[:, 1:, POSITION] - triangles.corners[:, :1, POSITION]
    finishes, groups = _finishes(triangles.materials[:, 0], styled), triangles.instances
    order = np.flatnonzero(np.count_nonzero(np.cross(edges[:, 0], edges[:, 1]), axis=1))
    order = order[np.lexsort((finishes[order], groups[order]))]
    (corners, materials, groups, tints), finishes = triangles.take(order), finishes[order]
    is_start = (np.diff(groups, prepend=-1) != 0) | (np.diff(finishes, prepend=-1) != 0)
    starts, pieces = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    floors = np.array([texture_floors(finish >> PATTERN_SHIFT) for finish in finishes[starts].tolist()])
    uv_scales = np.column_stack([floors > 0, -1 / np.where(floors, floors, np.inf)])
    uv_scales[pattern_of(finishes[starts]) == Pattern.TABLE] = 1

    rows = np.empty((len(order), 3, PIECE + 1), np.float32)
    rows[..., POSITION], rows[..., NORMAL] = corners[..., POSITION], _unit(corners[..., NORMAL])
    rows[..., UV], rows[..., PIECE] = corners[..., UV] * uv_scales[pieces, None], pieces[:, None]
    is_turf = (pattern_of(materials) == Pattern.LAND) & (rows[..., NORMAL.start + 1] > GRASSY)
    colours = np.where(pattern_of(materials) == Pattern.TABLE, tints, without_markings(materials) & WHITE)
    if styled:
        colours[np.isin(materials & ~FLAGS, styled)] = WHITE
    rows[..., COLOUR] = np.where(is_turf, TURF, colours)
    vertices, faces = _distinct(rows.reshape(-1, PIECE + 1))

    for start, end in pairwise([*starts.tolist(), len(order)]):
        own = faces[3 * start : 3 * end].reshape(-1, 3)
        first = own[0, 0]
        yield WeldedPiece(
            int(groups[start]), int(finishes[start]), vertices[first : own.max() + 1], own - first
        )


def joined(pieces: Sequence[WeldedPiece]) -> Primitive:
    """One primitive of pieces that have the same finish."""
    rows = np.concatenate([piece.vertices for piece in pieces])
    firsts = np.cumsum([0, *(len(piece.vertices) for piece in pieces[:-1])])
    colours, kind = rows[:, COLOUR].astype(np.uint32), pieces[0].finish >> PATTERN_SHIFT
    return Primitive(
        rows[:, POSITION],
        np.concatenate([piece.faces + first for piece, first in zip(pieces, firsts, strict=True)]),
        rows[:, NORMAL],
        uvs=rows[:, UV] if kind & Pattern.TABLE == Pattern.TABLE or texture_floors(kind) else None,
        colours=to_linear(colours) if (colours != WHITE).any() else None,
    )


def _finishes(materials: NDArray[np.uint32], styled: Sequence[int]) -> NDArray[np.uint32]:
    is_blank, patterns = (materials & BLANK > 0) & is_facade(materials), pattern_of(materials)
    finishes = np.where(is_blank, materials & ~FLAGS | BLANK, materials) >> PATTERN_SHIFT
    finishes = np.where(patterns <= Pattern.SECONDARY, patterns, finishes)
    colours = np.where(np.isin(materials & ~FLAGS, styled), materials & WHITE, WHITE) if styled else WHITE
    return np.where(patterns == Pattern.TABLE, materials, finishes << PATTERN_SHIFT | colours)


def _distinct(rows: NDArray[np.float32]) -> tuple[NDArray[np.float32], Indices]:
    """The distinct rows in the order of their first use, and each row's number among them.

    Sorting hashes is several times as fast as `np.unique` of rows. A collision can only leave a duplicate.
    """
    rows += 0  # It turns -0 into 0, so that equal rows have equal bytes.
    words, hashes = rows.view(np.uint64), np.zeros(len(rows), np.uint64)
    for column in words.T:
        hashes = (hashes ^ hashes >> 29 ^ column ^ column >> 32) * MULTIPLIER
    bits = len(rows).bit_length()
    order = (np.sort(hashes >> bits << bits | np.arange(len(rows), dtype=np.uint64)) % (1 << bits)).astype(
        np.intp
    )
    is_new, in_order = np.arange(len(rows)) == 0, words.take(order, axis=0)
    for column in in_order.T:
        is_new[1:] |= column[1:] != column[:-1]
    firsts = np.empty_like(order)
    firsts[order] = order[is_new][np.cumsum(is_new) - 1]
    is_first = firsts == np.arange(len(rows))
    return rows.compress(is_first, axis=0), (np.cumsum(is_first) - 1)[firsts]


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    units = vectors / np.where(lengths > 0, lengths, 1)[..., None]
    units[~(lengths > 0)] = (0, 1, 0)
    return units
