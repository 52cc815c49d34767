"""Levels of detail for any mesh, each shown from where it errs by about a pixel."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices, Records
from vkcity.model.builder import Part, combine
from vkcity.model.colours import to_linear
from vkcity.model.detail.collapsing import CollapsingMesh
from vkcity.model.detail.foliage import Leaves
from vkcity.model.detail.silhouettes import coverage
from vkcity.model.detail.voxels import Palette, SurfaceSamples
from vkcity.model.instances import STANDARD_PIXEL

# The errors that are tried, as shares of the mesh's diagonal: from filling the picture to four pixels wide.
ERRORS = 2.0 ** np.array([-10, -9, -8, -7, -6, *np.arange(-5, -1.9, 0.5)])
BOX_ERROR = 0.33  # That of the skin of one cell, with which a chain ends if nothing before it was as small.
SHRINKING = 0.6  # A level has at most this share of the triangles of the one before it.
FEW_ENOUGH = 12
MOST_MISFIT = 0.2  # The logarithm of the factor by which a level may change how much the mesh covers.
MOST_VERTICES = 2_800_000  # Of all levels together, which must fit one page of the GPU's memory.


class SimplifiedPart(NamedTuple):
    part: Part
    sources: Indices  # For each of its vertices, the original one that it stands for, whose `offset` it has.
    error: float  # About how far it is from the original at most, in the mesh's units.

    def shown_from(self, scale: float = 1.0) -> float:
        """The metres from which the standard lens may show it, if one of its units is `scale` metres."""
        return self.error * scale / STANDARD_PIXEL


def _packed_colours(vertices: Records) -> NDArray:
    return to_linear(vertices["material"])


def detail_chain(
    part: Part, traits: NDArray | None = None, colours: Palette = _packed_colours
) -> list[SimplifiedPart]:
    """The part, and ever coarser forms of it down to about a dozen triangles.

    For `traits`, see `CollapsingMesh`. `colours` lets the last levels keep their mean colour.
    """
    chain = [SimplifiedPart(part, np.arange(len(part.vertices)), 0.0)]
    if len(part.triangles) <= FEW_ENOUGH:
        return chain
    mesh, samples = CollapsingMesh(part, traits), cache(partial(SurfaceSamples, part, colours))
    whole = coverage(part, mesh.bounds)

    def misfit(level: SimplifiedPart) -> float:
        return abs(math.log((coverage(level.part, mesh.bounds) + 1) / (whole + 1)))

    for level in _collapsed(mesh):
        most = max(SHRINKING * len(chain[-1].part.triangles), FEW_ENOUGH)
        if len(level.part.triangles) <= most and misfit(level) > MOST_MISFIT:
            if not (skin := samples().wrapped(level.error)):
                continue
            level = min(level, SimplifiedPart(*skin, level.error), key=misfit)
        vertices = sum(len(each.sources) for each in (*chain, level))
        if 0 < len(level.part.triangles) <= most and vertices <= MOST_VERTICES:
            chain.append(level)
        if len(chain[-1].part.triangles) <= FEW_ENOUGH:
            return chain
    error = BOX_ERROR * math.dist(*mesh.bounds)
    box = samples().wrapped(error)
    return [*chain, SimplifiedPart(*box, error)] if box and len(box[1]) else chain


def _collapsed(mesh: CollapsingMesh) -> Iterator[SimplifiedPart]:
    """At each of the ERRORS, with any leaves thinned."""
    foliage: list[Leaves] = []
    for error in (ERRORS * math.dist(*mesh.bounds)).tolist():
        foliage += filter(None, [mesh.take_leaves(error)])
        mesh.coarsen(error)
        parts, sources = zip(
            mesh.part(), *(each.thinned(error, *mesh.bounds) for each in foliage), strict=True
        )
        yield SimplifiedPart(combine(parts), np.concatenate(sources), error)


def level_at(chain: Sequence[SimplifiedPart], distance: float, scale: float = 1.0) -> int:
    """The number of the coarsest that may be shown from `distance` metres."""
    return sum(level.shown_from(scale) <= distance for level in chain) - 1


def shown_levels(
    chain: Sequence[SimplifiedPart], scale: float = 1.0, until: float = math.inf, most: int | None = None
) -> dict[int, float]:
    """The numbers of the levels that show within `until` metres, each with the metres at which it ends.

    If only `most` may, they are those that draw evenly spread copies in the fewest triangles.
    """
    starts = np.array([start for level in chain if (start := level.shown_from(scale)) < until])
    triangles, kept = np.array([len(level.part.triangles) for level in chain]), list(range(len(starts)))
    if most and most < len(kept):
        choices = ([0, *others] for others in combinations(kept[1:], most - 1))
        reach = min(until, 2 * starts[-1])
        kept = min(choices, key=lambda some: triangles[some] @ np.diff(starts[some] ** 2, append=reach**2))
    return dict(zip(kept, [*starts[kept[1:]].tolist(), until], strict=True))
