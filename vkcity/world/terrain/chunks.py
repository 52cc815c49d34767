"""Chunks: cubes of a field that are meshed independently, and which solids have a surface in each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.materials import Label
from vkcity.world.terrain.solids import Solid
from vkcity.world.terrain.terms import TERM, Term, Terms, marker

if TYPE_CHECKING:
    from vkcity.world.terrain.field import Field

CHUNK_CELLS = 28  # With a cell more on each side, a row of samples fits in one word of bits.
MARGIN_CELLS = 3  # Holds that cell, and the samples that its gradients read.
DETAIL_CELLS = 0.9  # Terms narrower than this many cells are left out.
SHADE_REACH = 32.0  # Metres, or SHADE_CELLS if that is more: the range of a vertex's ambient occlusion.
SHADE_CELLS = 6.0
SHADING_DETAIL = 5.0  # Metres. Smaller shapes add no ambient occlusion.
PROBES = 5  # Along each side, in the finer search for a surface.


class Chunk(NamedTuple):
    corner: tuple[float, float, float]
    cell: float

    @property
    def side(self) -> float:
        return CHUNK_CELLS * self.cell


class ChunkPiece(NamedTuple):
    """One solid's part of a chunk."""

    solid: Solid
    terms: Terms


class Recipe(NamedTuple):
    """All that a chunk's meshes depend on."""

    chunk: Chunk
    pieces: list[ChunkPiece]
    shade: Terms  # The field that ambient occlusion samples.


def bounds(chunks: Sequence[Chunk], margin_cells: float = MARGIN_CELLS) -> tuple[Floats, Floats]:
    corners = np.array([chunk.corner for chunk in chunks]).reshape(-1, 3)
    cells = np.array([chunk.cell for chunk in chunks])[:, None]
    return corners - margin_cells * cells, corners + (CHUNK_CELLS + margin_cells) * cells


def recipes(field: "Field", chunks: Sequence[Chunk]) -> list[Recipe]:
    """Recipes for the chunks that may hold a surface. A solid that fills one is kept: it hides others."""
    detail = DETAIL_CELLS * np.array([chunk.cell for chunk in chunks])
    chosen = [solid.within(*bounds(chunks), detail) for solid in field.solids]
    found = [_occupancy(solid, own, chunks) for solid, own in zip(field.solids, chosen, strict=True)]
    present, crossed = np.swapaxes(found, 0, 1)
    kept, made = np.flatnonzero(crossed.any(axis=0)).tolist(), []
    for at, shade in zip(kept, _shades(field, [chunks[at] for at in kept]), strict=True):
        solids = zip(field.solids, chosen, present[:, at], strict=True)
        pieces = [ChunkPiece(solid, solid.terms[own[at]]) for solid, own, is_present in solids if is_present]
        made.append(Recipe(chunks[at], pieces, shade))
    return made


def touched_by(edit: Terms, chunks: Sequence[Chunk]) -> list[bool]:
    """Whether each chunk's recipe has this term."""
    detail = DETAIL_CELLS * np.array([chunk.cell for chunk in chunks])
    return Solid(edit, 0, 0).within(*bounds(chunks), detail)[:, 0].tolist()


def _occupancy(solid: Solid, chosen: np.ndarray, chunks: Sequence[Chunk]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each chunk may be partly inside, and whether the surface may cross it. Both err to true."""
    low, high = bounds(chunks, margin_cells=1)
    present, crossed = np.ones(len(chunks), bool), np.ones(len(chunks), bool)
    for probes in (1, PROBES):
        rows, places = np.flatnonzero(crossed), (np.indices((probes,) * 3).reshape(3, -1).T + 0.5) / probes
        sides = (high - low)[rows]
        points = low[rows, None] + places * sides[:, None]
        least, greatest = solid.bounds(points, chosen[rows], np.linalg.norm(sides, axis=1) / probes / 2)
        present[rows] = greatest.max(axis=1) >= 0
        crossed[rows] = present[rows] & (least.min(axis=1) <= 0)
    return present, crossed


def _shades(field: "Field", chunks: Sequence[Chunk]) -> list[Terms]:
    """Each chunk's terms for ambient occlusion. Edits are left out, so that one remeshes no far chunk."""
    cells = np.array([chunk.cell for chunk in chunks])
    reach, (low, high) = np.maximum(SHADE_REACH, SHADE_CELLS * cells)[:, None], bounds(chunks)
    detail = np.maximum(SHADING_DETAIL, DETAIL_CELLS * cells)
    shades: list[list[Terms]] = [[] for _ in chunks]
    for solid in field.unedited:
        if solid.label != Label.WATER:
            terms = np.concatenate([solid.terms, marker(Term.NEXT_SOLID)])
            for shade, chosen in zip(shades, solid.within(low - reach, high + reach, detail), strict=True):
                if (solid.terms["kind"][chosen] == Term.SHAPE).any():
                    shade.append(terms[np.append(chosen, True)])
    return [joined(shade) for shade in shades]


def joined(parts: Sequence[Terms]) -> Terms:
    """The terms, concatenated as bytes, which is many times as fast as `np.concatenate` on records."""
    return np.frombuffer(b"".join(part.tobytes() for part in parts), TERM)
