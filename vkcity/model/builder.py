"""Models put together from boxes, frustums and faces, in metres, and fitted to the unit box."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import VERTEX, Meshes

PRIMARY = int(pack_material(Pattern.PRIMARY))
SECONDARY = int(pack_material(Pattern.SECONDARY))
QUAD_UV = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

# Corners of each side as x, y, z bits, counter-clockwise from outside and starting at the lower left.
BOX_SIDES = {
    "+x": "101 100 110 111",
    "-x": "000 001 011 010",
    "+y": "011 111 110 010",
    "-y": "000 100 101 001",
    "+z": "001 101 111 011",
    "-z": "100 000 010 110",
}


class Part(NamedTuple):
    vertices: NDArray[np.void]
    triangles: NDArray[np.int64]


def combine(parts: Sequence[Part]) -> Part:
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Part(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )


def faces(corners: ArrayLike, materials: ArrayLike = PRIMARY) -> Part:
    """Flat convex faces, F x N x 3, each counter-clockwise from outside. Quads get uv from 0 to 1."""
    corners = np.asarray(corners, np.float64)
    count, sides = corners.shape[:2]
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, -1] - corners[:, 1])
    if sides == 3:
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    vertices = np.zeros((count, sides), VERTEX)
    vertices["position"] = corners
    vertices["normal"][..., :3] = (normals / np.linalg.norm(normals, axis=1, keepdims=True))[:, None]
    vertices["uv"] = QUAD_UV[:sides] if sides <= 4 else 0.5
    vertices["material"] = np.reshape(materials, (-1, 1))
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
    return Part(vertices.ravel(), (np.arange(count)[:, None, None] * sides + fan).reshape(-1, 3))


def box(low: ArrayLike, high: ArrayLike, materials: ArrayLike = PRIMARY, without: str = "") -> Part:
    """A box less the sides named in `without`, as "-y +z". One paint, or one a side in BOX_SIDES' order."""
    sides = [corners for name, corners in BOX_SIDES.items() if name not in without]
    bits = np.array([[[bit == "1" for bit in corner] for corner in side.split()] for side in sides])
    return faces(np.where(bits, high, low), materials)


def lathe(
    profile: ArrayLike, sides: int, materials: ArrayLike = PRIMARY, centre: ArrayLike = (0, 0, 0)
) -> Part:
    """A smooth solid of revolution about Y from (radius, y) points, lowest first. Repeat one for a crease."""
    radius, height = np.asarray(profile, np.float64).T
    angle = np.arange(sides) * 2 * np.pi / sides
    outward = np.stack([np.cos(angle), np.zeros(sides), -np.sin(angle)], axis=1)
    up = np.array([0.0, 1.0, 0.0])
    normals = np.gradient(height)[:, None, None] * outward - np.gradient(radius)[:, None, None] * up
    vertices = np.zeros((len(radius), sides), VERTEX)
    vertices["position"] = radius[:, None, None] * outward + height[:, None, None] * up + np.asarray(centre)
    vertices["normal"][..., :3] = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    vertices["uv"][..., 1] = ((height - height.min()) / (np.ptp(height) or 1))[:, None]
    vertices["material"] = np.reshape(materials, (-1, 1))
    here = np.arange(sides)
    after = (here + 1) % sides
    triangles = []
    for ring in np.flatnonzero(np.hypot(np.diff(radius), np.diff(height))):
        below, above = ring * sides, (ring + 1) * sides
        if radius[ring]:
            triangles.append(np.stack([below + here, below + after, above + after], axis=1))
        if radius[ring + 1]:
            triangles.append(np.stack([below + here, above + after, above + here], axis=1))
    return Part(vertices.ravel(), np.concatenate(triangles))


def transform(part: Part, matrix: ArrayLike, shift: ArrayLike = (0, 0, 0)) -> Part:
    """The part with a 3 x 3 matrix, which must not mirror, applied to it, and then moved."""
    matrix = np.asarray(matrix, np.float64)
    vertices = part.vertices.copy()
    vertices["position"] = vertices["position"] @ matrix.T + np.asarray(shift)
    normals = vertices["normal"][:, :3] @ np.linalg.inv(matrix)
    vertices["normal"][:, :3] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return Part(vertices, part.triangles)


def fit(parts: Sequence[Part], size: ArrayLike = (1, 1, 1)) -> Meshes:
    """One mesh from parts modelled in a box of this size that stands on the origin."""
    model = transform(combine(parts), np.diag(1 / np.asarray(size, np.float64)))
    if np.abs(model.vertices["position"] - (0, 0.5, 0)).max() > 0.5 + 1e-5:
        raise ValueError(f"the model reaches outside its size, {size!r}")
    return Meshes.single(*model)


@cache
def unit_quad() -> Meshes:
    """The unit box's floor, facing up: u runs along +X and v along -Z."""
    return fit([box((-0.5, 0, -0.5), (0.5, 0, 0.5), without="+x -x -y +z -z")])
