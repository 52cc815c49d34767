"""Models with levels of detail, how they are placed, and the shapes that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Records, Seeds, normalised
from vkcity.model.builder import BOX_CORNERS, BOX_SIDES, CORNER_BITS, Part, combine, faces, squeeze, weld
from vkcity.model.instances import Batch, Level, place
from vkcity.model.materials import Label
from vkcity.model.meshes import Meshes
from vkcity.model.plane import Points, lift, pairs
from vkcity.world.ground.covers import KERB_HEIGHT

Detail = Sequence[Sequence[Part]]  # The parts of each level, finest first.


@dataclass(frozen=True, eq=False)
class PropModel:
    """One or more variants of an object, each modelled in metres round the point on which it stands."""

    levels: list[Level]
    sizes: Floats  # Of each variant's box,
    bases: Floats  # and the middle of that box's underside.

    @staticmethod
    def of(variants: Sequence[Detail], until: Sequence[float]) -> "PropModel":
        meshes, sizes, bases = [], [], []
        for variant in variants:
            levels = [combine(parts) for parts in variant]
            points = np.concatenate([level.vertices["position"] for level in levels])
            size = np.ptp(points, axis=0)
            base = points.min(axis=0) + size * (0.5, 0, 0.5)
            meshes.append([Meshes.single(*weld(squeeze(level, size, base))) for level in levels])
            sizes.append(size)
            bases.append(base)
        joined = [Meshes.join(level) for level in zip(*meshes, strict=True)]
        return PropModel(
            [Level(*level) for level in zip(joined, until, strict=True)], *np.array([sizes, bases])
        )

    def instances(
        self,
        points: Points,
        axes: ArrayLike,
        ids: Seeds,
        *,
        height: ArrayLike = KERB_HEIGHT,
        variant: ArrayLike = 0,
        scale: ArrayLike = 1.0,
        **fields: ArrayLike,
    ) -> Records:
        """An instance at each point, `height` metres above the ground, with its own +X along the axis."""
        base = self.bases[np.asarray(variant)] * scale
        position = lift(points + (base[..., 0] + 1j * base[..., 2]) * axes, base[..., 1] + height)
        size = self.sizes[np.asarray(variant)] * scale
        return place(position, size=size, heading=pairs(axes), mesh=variant, id=ids, **fields)

    def batch(self, instances: Records, label: Label) -> Batch:
        instances["label"] = label
        return Batch(instances, self.levels)


def smooth(corners: Floats, normals: Floats, materials: ArrayLike) -> Part:
    """As `faces`, with a normal for each corner and no uv, so that neighbours can share their vertices."""
    part = faces(corners, materials)
    part.vertices["uv"] = 0
    part.vertices["normal"][:, :3] = normalised(np.broadcast_to(normals, corners.shape)).reshape(-1, 3)
    return part


def beams(
    starts: ArrayLike, ends: ArrayLike, widths: ArrayLike, materials: ArrayLike, sides: int = 4
) -> Part:
    """Open prisms, none along Z. One width, or one at the start and one at the end. v runs along them."""
    starts, ends = np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends))
    along = normalised(ends - starts)
    across = normalised(along[:, [1, 0, 2]] * (1, -1, 0))
    angle = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    ring = (
        np.cos(angle)[:, None] * across[:, None] + np.sin(angle)[:, None] * np.cross(along, across)[:, None]
    )
    first, last = np.broadcast_to(widths, 2) / (2 * np.cos(np.pi / sides))
    low, high = starts[:, None] + first * ring, ends[:, None] + last * ring
    return faces(
        np.stack([low[:, :-1], low[:, 1:], high[:, 1:], high[:, :-1]], axis=2).reshape(-1, 4, 3), materials
    )


def boxes(*each: tuple[ArrayLike, ArrayLike, object]) -> Part:
    """Boxes, each (low corner, high corner, material). Those that start at y <= 0 have no underside."""
    low, high, materials = (np.array(column) for column in zip(*each, strict=True))
    drawn = np.ones((len(each), len(BOX_CORNERS)), bool)
    drawn[:, BOX_SIDES.index("-y")] = low[:, 1] > 0
    corners = np.where(CORNER_BITS[BOX_CORNERS], high[:, None, None], low[:, None, None])
    return faces(corners[drawn], np.repeat(materials, drawn.sum(axis=1)))
