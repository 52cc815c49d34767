"""Linear blend skinning from baked clips. `shaders/geometry/skinning.glsl` does the same for drawing.

A skinned vertex holds its position and normal in the bind pose, and in its `offset` the number of its
influence: up to four bones, with their weights. A clip is a row of frames, each with a matrix for every bone
that takes the bind pose into the unit box. An instance's `pose` (see `skeletons.py`) mixes three clips.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Mask, Records, normal_matrices, unit_or_zero

SKINNED = 8  # The fourth number of a skinned vertex's `offset`.
DIGIT = 2048  # The first two are digits in this base, up to which a half float holds every whole number.
WEIGHT_FULL = 0xFFFF
FLOOR = (-np.inf, 0, -np.inf)  # What a pose takes below its box, such as a seated person's hem, stays on it.
AT_REST = (0.0, 0.0, 0.0, 0.0)  # The pose in which a person stands, and an animation starts.
# The directions along which a bone's farthest vertices stand for all of its own.
_GRID = np.mgrid[-3:4, -3:4, -3:4].reshape(3, -1).T
DIRECTIONS = _GRID[np.gcd.reduce(_GRID, axis=1) == 1].astype(np.float32)

INFLUENCE = np.dtype([
    ("bones", "u2", 4),
    ("weights", "u2", 4),  # Shares of WEIGHT_FULL, the heaviest first.
    # The rest is the same throughout a skin. It is repeated to save the shader a dependent read.
    ("first_matrix", "u4"),
    ("bone_count", "u4"),
    ("frame_counts", "u2", 4),  # Of each clip.
])  # fmt: skip
BONE = np.dtype([("rows", "f4", (3, 4))])  # Its matrix in one frame.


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

    def points_in(self, frames: Floats) -> Floats:
        """F x V x 3, where F sets of matrices put them."""
        return np.array([self.points(frame) for frame in frames])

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


class Clips(NamedTuple):
    """Each is F x B x 3 x 4: frames, bones and an affine matrix. Neighbouring frames are blended."""

    cycle: (
        Floats  # A walk or any other animation. The pose's phase picks its frame, and its stride weighs it.
    )
    sitting: Floats  # From standing to seated, by how much the pose sits,
    reaching: Floats  # and the same with the hands held forward.


@dataclass(frozen=True, eq=False)
class Skin:
    influences: Records
    clips: Clips
    outline: (
        BoundMesh  # A few of the mesh's skinned vertices, which reach about as far as all do in any pose.
    )
    still: Floats  # N x 3 points in the unit box, which bound its other vertices.

    def matrices(self, pose: ArrayLike) -> Floats:
        """B x 3 x 4: the bones in a pose, which is four numbers from 0 to 1."""
        phase, stride, sitting, reach = np.asarray(pose, np.float64)
        cycle, seated, reaching = map(frame_at, self.clips, (phase, sitting, sitting))
        return stride * cycle + (1 - stride) * ((1 - reach) * seated + reach * reaching)

    def posed(self, vertices: Records, pose: ArrayLike) -> Records:
        """The vertices in a pose, as rigid ones. Those that are not skinned stay as they are."""
        vertices, skinned = vertices.copy(), is_skinned(vertices)
        own = self.influences[influence_numbers(vertices[skinned])]
        blended = blend(self.matrices(pose), own["bones"], own["weights"] / WEIGHT_FULL)
        vertices["position"][skinned] = np.maximum(moved(blended, vertices["position"][skinned]), FLOOR)
        vertices["normal"][skinned, :3] = turned(blended, vertices["normal"][skinned, :3])
        vertices["offset"][skinned] = 0
        return vertices

    def extent(self, pose: ArrayLike) -> Floats:
        """The low and high corners, in the unit box, of the mesh in a pose."""
        return np.maximum(corners(np.vstack([self.outline.points(self.matrices(pose)), self.still])), FLOOR)


def corners(points: NDArray) -> Floats:
    """The low and the high corner of a box round N x 3 points, or no rows if there are none."""
    return np.array([points.min(axis=0), points.max(axis=0)], np.float64) if len(points) else np.zeros((0, 3))


def frame_at(clip: Floats, share: float) -> Floats:
    """The bones at this share of the way from a clip's first frame to its last."""
    frame, beyond = divmod(share * (len(clip) - 1), 1)
    return (1 - beyond) * clip[int(frame)] + beyond * clip[min(int(frame) + 1, len(clip) - 1)]


def blend(matrices: Floats, bones: NDArray[np.integer], weights: NDArray) -> Floats:
    """V x 3 x 4: each vertex's own matrix, from those of B bones and its V x 4 bones and weights."""
    return (weights[:, None] @ matrices.reshape(-1, 12)[bones]).reshape(-1, 3, 4)


def moved(matrices: Floats, points: NDArray) -> Floats:
    """Points through affine 3 x 4 matrices. The arguments broadcast."""
    return np.einsum("...ij,...j->...i", matrices[..., :3], points) + matrices[..., 3]


def shifting(by: ArrayLike) -> Floats:
    """What to add to an affine 3 x 4 matrix, to move its results by a vector."""
    return np.outer(np.asarray(by, float), np.eye(4)[3])


def turned(matrices: Floats, normals: NDArray) -> Floats:
    """V unit normals, through the inverse transposes of V matrices. A flattened one's may be zero."""
    return unit_or_zero(np.einsum("vij,vj->vi", normal_matrices(matrices), normals))


def influences_of(bound: BoundMesh, clips: Clips) -> tuple[Records, Indices]:
    """The distinct INFLUENCEs of a mesh, and the number of each vertex's."""
    records = np.zeros(len(bound.bones), INFLUENCE)
    shares = records["weights"]
    shares[:, 1:] = np.rint(bound.weights[:, 1:] * WEIGHT_FULL)
    shares[:, 0] = WEIGHT_FULL - shares.sum(axis=1)
    records["bones"], records["bone_count"] = bound.bones * (shares > 0), clips.cycle.shape[1]
    records["frame_counts"][:, :3] = [len(clip) for clip in clips]
    distinct, numbers = np.unique(records.view(f"V{INFLUENCE.itemsize}"), return_inverse=True)
    return distinct.view(INFLUENCE), numbers


def is_skinned(vertices: Records) -> Mask:
    return vertices["offset"][:, 3] == SKINNED


def influence_numbers(vertices: Records) -> Indices:
    """Of skinned vertices."""
    return vertices["offset"][:, :2].astype(np.intp) @ (1, DIGIT)


def skinned_offsets(numbers: Indices) -> Indices:
    """V x 4: the `offset` of vertices that have these influences."""
    high, low = np.divmod(numbers, DIGIT)
    return np.stack(np.broadcast_arrays(low, high, 0, SKINNED), axis=1)
