"""Kerbs, quays and retaining walls between ground of different heights, and the parapets on them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.builder import face_normals, fan
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, from_pairs, lift, unit
from vkcity.world.ground import covers
from vkcity.world.ground.smooth import SmoothMesh

RETAINING_WALL = pack_material(Pattern.PAVING, 0xA09684)
LEAST_WALL, HIGHEST_KERB = 1e-3, 0.4  # Metres.
PARAPET_HEIGHT, PARAPET_WIDTH = 0.85, 0.3
COURSE_REPEAT = 16.0  # Metres after which a wall's stones repeat.
AROUND = [0, 1, 1, 0]  # The end that each corner of a wall is at.


class Walls(NamedTuple):
    """Upright faces, each of which looks to the right of the way from its first end to its second."""

    ends: Points  # N x 2, as are the next two.
    bottoms: Floats
    tops: Floats
    group: Indices

    def take(self, which: Mask) -> "Walls":
        return Walls._make(field[which] for field in self)

    def sheet(self, material: ArrayLike | None = None, label: Label = Label.PAVEMENT) -> SmoothMesh:
        """By default a low one is a kerb, and a high one masonry."""
        ends, tops, bottoms = self.ends, self.tops, np.minimum(self.bottoms, self.tops)
        heights, along = np.hstack([bottoms, tops[:, ::-1]]), unit(np.diff(ends))
        u = (ends[:, AROUND] / along).real
        # v runs down from the top, where a coping is painted.
        uv = np.stack([u - u[:, :1] // COURSE_REPEAT * COURSE_REPEAT, tops[:, AROUND] - heights], axis=2)
        if material is None:
            material = np.where(np.maximum(*(tops - bottoms).T) > HIGHEST_KERB, RETAINING_WALL, covers.KERB)
        return _quads(
            lift(ends[:, AROUND], heights), lift(1j * along[:, 0], 0), uv, material, label, self.group
        )

    def parapets(self) -> list[SmoothMesh]:
        """A low wall on top of each, closed at any end where no other follows."""
        ends, feet, group = self.ends, self.tops - covers.KERB_HEIGHT, self.group
        inner, tops = ends - 1j * PARAPET_WIDTH * unit(np.diff(ends)), self.tops + PARAPET_HEIGHT
        is_open = [~np.isin(ends[:, end], ends[:, 1 - end]) for end in (0, 1)]
        # Where two meet, they share the mean of their inner corners.
        _, joint = np.unique(ends.ravel(), return_inverse=True)
        sums = np.bincount(joint, inner.real.ravel()) + 1j * np.bincount(joint, inner.imag.ravel())
        inner[:] = (sums / np.bincount(joint))[joint].reshape(-1, 2)
        caps = np.stack([inner[:, 0], ends[:, 0]], axis=1), np.stack([ends[:, 1], inner[:, 1]], axis=1)
        faces = [
            Walls(ends, self.tops, tops, group),
            Walls(inner[:, ::-1], feet[:, ::-1], tops[:, ::-1], group),
            *(
                Walls(caps[end], feet[:, [end] * 2], tops[:, [end] * 2], group).take(is_open[end])
                for end in (0, 1)
            ),
        ]
        lids = lift(np.hstack([ends, inner[:, ::-1]]), tops[:, AROUND])
        up = np.tile((0.0, 1, 0), (len(ends), 1))
        coping = _quads(lids, up, np.zeros((len(ends), 4, 2)), covers.KERB, Label.PAVEMENT, group)
        return [
            coping,
            *(each.take(each.ends[:, 0] != each.ends[:, 1]).sheet(RETAINING_WALL) for each in faces),
        ]


def battered_walls(corners: Floats, group: Indices) -> SmoothMesh:
    """T x 3 x 3 triangles that are too steep to walk on, as masonry."""
    normals = face_normals(corners)
    across = np.exp(1j * np.arctan2(normals[:, :1], -normals[:, 2:]))
    u, v = (from_pairs(corners[..., ::2]) / across).real, -corners[..., 1]
    uv = np.stack([each - (each[:, :1] // COURSE_REPEAT - 2) * COURSE_REPEAT for each in (u, v)], axis=2)
    fields = RETAINING_WALL, Label.PAVEMENT, group.repeat(3), fan(len(corners), 3)
    return SmoothMesh.plain(corners.reshape(-1, 3), normals.repeat(3, axis=0), *fields)._replace(
        uv=uv.reshape(-1, 2)
    )


def _quads(
    corners: Floats, normals: Floats, uv: Floats, material: ArrayLike, label: Label, group: Indices
) -> SmoothMesh:
    count = len(corners)
    fields = np.full(count, material).repeat(4), label, group.repeat(4), fan(count, 4)
    return SmoothMesh.plain(corners.reshape(-1, 3), normals.repeat(4, axis=0), *fields)._replace(
        uv=uv.reshape(-1, 2)
    )
