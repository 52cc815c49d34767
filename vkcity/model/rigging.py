"""Turns a mesh that is bound to bones, and clips in metres, into skinned `Meshes` in the unit box."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Mask, unit_or_zero
from vkcity.model.builder import make_vertices, squeeze
from vkcity.model.meshes import Meshes
from vkcity.model.simplifying import SimplifiedPart
from vkcity.model.skins import Clips, Skin, blend, influences_of, moved, skinned_offsets

# The directions along which a bone's farthest vertices stand for all of its own.
_GRID = np.mgrid[-3:4, -3:4, -3:4].reshape(3, -1).T
DIRECTIONS = _GRID[np.gcd.reduce(_GRID, axis=1) == 1].astype(np.float32)
OUTLINE_MARGIN = 0.01  # Of the longest side of a box round an outline: how far other vertices may pass it.


class BoundMesh(NamedTuple):
    """V vertices in the bind pose, and the bones that each follows."""

    positions: NDArray[np.float32]
    bones: Indices  # V x 4, the heaviest first.
    weights: NDArray[np.float32]

    def take(self, which: Indices | Mask) -> "BoundMesh":
        return BoundMesh._make(each[which] for each in self)

    def points(self, matrices: Floats) -> Floats:
        """V x 3, where B x 3 x 4 matrices put them."""
        return moved(blend(matrices, self.bones, self.weights), self.positions)

    def height(self, matrices: Floats) -> float:
        return float(np.ptp(self.points(matrices)[:, 1]))

    def outline(self, at_rest: NDArray) -> "BoundMesh":
        """A few vertices for each bone, which reach about as far as all do in any pose.

        `at_rest` is V x 3: the vertices in one pose. A pose of the outline costs the same for any V.
        """
        order = np.argsort(self.bones[:, 0], kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self.bones[order, 0])) + 1)
        farthest = (group[(DIRECTIONS @ at_rest[group].T).argmax(axis=1)] for group in groups)
        return self.take(np.unique(np.concatenate(list(farthest))))


class RiggedMesh(NamedTuple):
    bound: BoundMesh
    outline: BoundMesh
    rest: Floats  # B x 3 x 4: the bones in the pose and the space that its levels of detail are in.
    clips: Clips  # In metres.

    def swept_box(self) -> Floats:
        """The low and high corners of a box round it in every frame, and so in any mix of them."""
        boxes = np.array([corners(self.outline.points(frame)) for clip in self.clips for frame in clip])
        return corners(boxes.reshape(-1, 3)) + OUTLINE_MARGIN * np.ptp(boxes, axis=1).max() * np.array(
            [[-1], [1]]
        )


def corners(points: NDArray) -> Floats:
    """The low and the high corner of a box round N x 3 points, or no rows if there are none."""
    return np.array([points.min(axis=0), points.max(axis=0)], np.float64) if len(points) else np.zeros((0, 3))


class Skinner:
    """Gives each level of detail of a mesh one shared `Skin`, in a box that holds every pose."""

    def __init__(self, rigged: RiggedMesh, size: Floats, base: Floats, still: ArrayLike = ()) -> None:
        """The box is of `size`, on `base`. `still` are points that bound any vertices with no skin."""
        self._bound, outline, self._rest, clips = rigged
        self._size, self._base = size, base
        clips = Clips._make((clip - np.outer(base, (0, 0, 0, 1))) / size[:, None] for clip in clips)
        bones = np.vstack([self._bound.bones, outline.bones])
        influences, numbers = influences_of(bones, np.vstack([self._bound.weights, outline.weights]), clips)
        self._offsets, of_outline = np.split(skinned_offsets(numbers), [len(self._bound.positions)])
        vertices = make_vertices(
            np.vstack([outline.positions, (np.reshape(still, (-1, 3)) - base) / size]), 0
        )
        vertices["offset"][: len(of_outline)] = of_outline
        self.skin = Skin(influences, clips, vertices)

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
