"""Levels of detail for any mesh, each shown from where it errs by about a pixel."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.builder import Part, combine
from vkcity.model.colours import to_linear
from vkcity.model.detail.collapsing import CollapsingMesh
from vkcity.model.detail.foliage import Leaves
from vkcity.model.detail.samples import Palette, SurfaceSamples
from vkcity.model.detail.silhouettes import coverage
from vkcity.model.detail.struts import lost_struts
from vkcity.model.detail.voxels import voxel_skin
from vkcity.model.instances import STANDARD_PIXEL

# The errors that are tried, as shares of the mesh's diagonal: from filling the picture to four pixels wide.
ERRORS = 2.0 ** np.array([-10, -9, -8, -7, -6, *np.arange(-5, -1.9, 0.5)])
BOX_ERROR = 0.33  # That of the skin of one cell, with which a chain ends if nothing before it was as small.
SHRINKING = 0.6  # A level has at most this share of the triangles of the one before it,
SMALL_TRIANGLES, SMALL_SHRINKING = 2000, 0.8  # or this, if that is small: most copies in a picture are far.
FEW_ENOUGH = 12
GOOD_COVER = 1.07  # If collapsing changes how much a mesh covers by more than this factor, a skin is tried.
NEAR_TIE = 1.04  # A skin has no textures, so it must be better by this factor.
LEAST_COVER, MOST_COVER = 0.8, 1.5  # A level outside these shares is skipped.
STUCK_TRIANGLES = 1000  # If collapsing cannot reduce a mesh this large, a skin is tried too,
STUCK_SHRINKING, STUCK_COVER = 0.25, 1.15  # which may have at most these shares of its triangles and cover.
MOST_VERTICES = 2_800_000  # Of all levels together, which must fit one page of the GPU's memory.


class SimplifiedPart(NamedTuple):
    part: Part
    sources: Indices  # For each of its vertices, the original one that it stands for, whose `offset` it has.
    error: float  # About how far it is from the original at most, in the mesh's units.

    def shown_from(self, scale: float = 1.0) -> float:
        """The metres from which the standard lens may show it, if one of its units is `scale` metres."""
        return self.error * scale / STANDARD_PIXEL


def _packed_colours(vertices: Records) -> NDArray:
    return np.insert(to_linear(vertices["material"]), 3, 1, axis=1)


def detail_chain(
    part: Part, traits: NDArray | None = None, palette: Palette = _packed_colours
) -> list[SimplifiedPart]:
    """The part, and ever coarser forms of it down to about a dozen triangles.

    For `traits`, see `CollapsingMesh`. `palette` lets skins and struts keep the colours that they replace.
    """
    chain = [SimplifiedPart(part, np.arange(len(part.vertices)), 0.0)]
    if len(part.triangles) <= FEW_ENOUGH:
        return chain
    mesh = CollapsingMesh(part, traits)
    outline = OutlineKeeper(part, mesh.bounds, palette)
    for collapsed in _collapsed(mesh):
        before = len(chain[-1].part.triangles)
        most = before * (SMALL_SHRINKING if before < SMALL_TRIANGLES else SHRINKING)
        level = outline.level_for(collapsed, max(most, FEW_ENOUGH))
        if level and 0 < len(level.sources) <= MOST_VERTICES - sum(len(each.sources) for each in chain):
            chain.append(level)
        if len(chain[-1].part.triangles) <= FEW_ENOUGH:
            return chain
    return [*chain, *filter(None, [outline.last_level(BOX_ERROR * math.dist(*mesh.bounds))])]


class OutlineKeeper:
    """Holds each level to covering as much of the picture as the whole mesh does."""

    def __init__(self, part: Part, bounds: Floats, palette: Palette) -> None:
        self._samples, self._bounds = SurfaceSamples(part, palette), bounds
        self._whole = coverage(part, bounds)
        self._nothing = Part(part.vertices[:0], part.triangles[:0])

    def level_for(self, collapsed: SimplifiedPart, most: float) -> SimplifiedPart | None:
        """The collapsed mesh or else a voxel skin, with any thin parts put back, in `most` triangles.

        None if neither is small enough and true enough.
        """
        part, sources, error = collapsed
        levels, most_cover = [], MOST_COVER
        if len(part.triangles) <= most:
            levels.append(self._mended((part, sources), error))
            if len(levels[0].part.triangles) > most:
                return None
            if _misfit(self._cover(levels[0])) <= GOOD_COVER:
                return levels[0]
        elif len(part.triangles) >= STUCK_TRIANGLES:
            most, most_cover = min(most, STUCK_SHRINKING * len(part.triangles)), STUCK_COVER
        else:
            return None
        if skin := voxel_skin(self._samples, error):
            levels.append(self._mended(skin, error))
        level, cover = self._truest([each for each in levels if len(each.part.triangles) <= most])
        return level if LEAST_COVER < cover < most_cover else None

    def last_level(self, error: float) -> SimplifiedPart | None:
        """A skin of one cell, or struts alone."""
        forms = voxel_skin(self._samples, error), lost_struts(self._samples, self._nothing, error)
        return self._truest([SimplifiedPart(*form, error) for form in forms if form and len(form[1])])[0]

    def _mended(self, form: tuple[Part, Indices], error: float) -> SimplifiedPart:
        return _joined([form, lost_struts(self._samples, form[0], error)], error)

    def _truest(self, levels: list[SimplifiedPart]) -> tuple[SimplifiedPart | None, float]:
        """The one that covers most nearly as much as the mesh, and its share. The first wins a near tie."""
        covers = [self._cover(level) for level in levels]
        misfits = [_misfit(cover) * NEAR_TIE**number for number, cover in enumerate(covers)]
        return (levels[best := int(np.argmin(misfits))], covers[best]) if levels else (None, 0.0)

    def _cover(self, level: SimplifiedPart) -> float:
        return (coverage(level.part, self._bounds) + 1) / (self._whole + 1)


def _misfit(cover: float) -> float:
    return max(cover, 1 / cover)


def _joined(forms: Sequence[tuple[Part, Indices]], error: float) -> SimplifiedPart:
    parts, sources = zip(*forms, strict=True)
    return SimplifiedPart(combine(parts), np.concatenate(sources), error)


def _collapsed(mesh: CollapsingMesh) -> Iterator[SimplifiedPart]:
    """At each of the ERRORS, with any leaves thinned."""
    foliage: list[Leaves] = []
    for error in (ERRORS * math.dist(*mesh.bounds)).tolist():
        foliage += filter(None, [mesh.take_leaves(error)])
        mesh.coarsen(error)
        yield _joined([mesh.part(), *(each.thinned(error, *mesh.bounds) for each in foliage)], error)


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
