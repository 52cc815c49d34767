"""Levels of detail for any mesh, each shown from where it errs by about a pixel."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices
from vkcity.model.builder import Part
from vkcity.model.collapsing import CollapsingMesh
from vkcity.model.instances import STANDARD_PIXEL

# The errors that are tried, as shares of the mesh's diagonal: from filling the picture to three pixels wide.
ERRORS = 2.0 ** np.array([-10, -9, -8, -7, -6, *np.arange(-5, -1.4, 0.5)])
SHRINKING = 0.6  # A level has at most this share of the triangles of the one before it.
FEWEST_TRIANGLES, FEW_ENOUGH = 4, 12
MOST_VERTICES = 2_800_000  # Of all levels together, which must fit one page of the GPU's memory.


class SimplifiedPart(NamedTuple):
    part: Part
    sources: Indices  # For each of its vertices, the original one whose position and `offset` it has.
    error: float  # About how far it is from the original at most, in the mesh's units.

    def shown_from(self, scale: float = 1.0) -> float:
        """The metres from which the standard lens may show it, if one of its units is `scale` metres."""
        return self.error * scale / STANDARD_PIXEL


def detail_chain(part: Part, traits: NDArray | None = None) -> list[SimplifiedPart]:
    """The part, and ever coarser forms of it down to about a dozen triangles. See `CollapsingMesh`."""
    chain = [SimplifiedPart(part, np.arange(len(part.vertices)), 0.0)]
    if len(part.triangles) <= FEW_ENOUGH:
        return chain
    mesh, diagonal = CollapsingMesh(part, traits), np.linalg.norm(np.ptp(part.vertices["position"], axis=0))
    for error in (ERRORS * diagonal).tolist():
        mesh.coarsen(error)
        if len(mesh) < FEWEST_TRIANGLES:
            break
        if len(mesh) <= max(SHRINKING * len(chain[-1].part.triangles), FEW_ENOUGH):
            level = SimplifiedPart(*mesh.part(), error)
            if sum(len(each.sources) for each in (*chain, level)) <= MOST_VERTICES:
                chain.append(level)
        if len(mesh) <= FEW_ENOUGH:
            break
    return chain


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


def simplified(part: Part, distances: Sequence[float]) -> list[Part]:
    """For each distance in metres, the coarsest form of a part that the standard lens may show from there."""
    chain = detail_chain(part)
    return [chain[level_at(chain, distance)].part for distance in distances]
