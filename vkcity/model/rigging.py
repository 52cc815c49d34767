"""Turns a mesh that is bound to bones, and clips in metres, into skinned `Meshes` in the unit box."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Mask, unit_or_zero
from vkcity.model.builder import squeeze
from vkcity.model.meshes import Meshes
from vkcity.model.simplifying import SimplifiedPart
from vkcity.model.skins import (
    BoundMesh,
    Clips,
    Skin,
    blend,
    corners,
    influences_of,
    moved,
    shifting,
    skinned_offsets,
)

OUTLINE_MARGIN = 0.01  # Of the longest side of a box round an outline: how far other vertices may pass it.


class RiggedMesh(NamedTuple):
    bound: BoundMesh
    outline: BoundMesh
    rest: Floats  # B x 3 x 4: the bones in the pose and the space that its levels of detail are in.
    clips: Clips  # In metres.

    def swept_box(self) -> Floats:
        """The low and high corners of a box round it in every frame, and so in any mix of them."""
        boxes = np.array([corners(self.outline.points(frame)) for clip in self.clips for frame in clip])
        margin = OUTLINE_MARGIN * np.ptp(boxes, axis=1).max()
        return np.array([boxes[:, 0].min(axis=0) - margin, boxes[:, 1].max(axis=0) + margin])


class Skinner:
    """Gives each level of detail of a mesh one shared `Skin`, in a box that holds every pose."""

    def __init__(self, rigged: RiggedMesh, size: Floats, base: Floats, still: ArrayLike = ()) -> None:
        """The box is of `size`, on `base`. `still` are points that bound any vertices with no skin."""
        self._bound, outline, self._rest, clips = rigged
        self._size, self._base = size, base
        clips = Clips._make((clip - shifting(base)) / size[:, None] for clip in clips)
        influences, numbers = influences_of(self._bound, clips)
        self._offsets = skinned_offsets(numbers)
        self.skin = Skin(influences, clips, outline, (np.reshape(still, (-1, 3)) - base) / size)

    def meshes(self, level: SimplifiedPart, moves: Mask | None = None) -> Meshes:
        """With `moves`, only those of the original's vertices are skinned, and the rest stay as at rest."""
        vertices, triangles = squeeze(level.part, self._size, self._base)
        skinned = slice(None) if moves is None else moves[level.sources]
        own = self._bound.take(sources := level.sources[skinned])
        at_rest, matrices = level.part.vertices[skinned], blend(self._rest, own.bones, own.weights)
        if level.error:  # A coarse level may have moved its vertices.
            shifts = at_rest["position"] - moved(matrices, own.positions)
            own.positions[:] += np.einsum("vij,vj->vi", _inverses(matrices), shifts)
        # The transpose undoes the inverse transpose that posed its normals.
        normals = np.einsum("vij,vi->vj", matrices[..., :3], at_rest["normal"][:, :3])
        vertices["position"][skinned], vertices["normal"][skinned, :3] = own.positions, unit_or_zero(normals)
        vertices["offset"][skinned] = self._offsets[sources]
        return replace(Meshes.single(vertices, triangles), skin=self.skin)


def _inverses(matrices: Floats) -> Floats:
    """Of the linear parts of V matrices, or zeros where there is none."""
    inverses, is_regular = np.zeros((len(matrices), 3, 3)), np.linalg.det(matrices[..., :3]) != 0
    inverses[is_regular] = np.linalg.inv(matrices[is_regular, :, :3])
    return inverses
