"""Models put together from boxes, frustums and faces, in metres, and fitted to the unit box."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Records, normalised
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import VERTEX, Meshes

PRIMARY = int(pack_material(Pattern.PRIMARY))
SECONDARY = int(pack_material(Pattern.SECONDARY))
QUAD_UV = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

BOX_SIDES = ("+x", "-x", "+y", "-y", "+z", "-z")
# Each side's corners, counter-clockwise from its lower left as seen from outside. Their bits are x, y and z.
BOX_CORNERS = np.array([(5, 4, 6, 7), (0, 1, 3, 2), (3, 7, 6, 2), (0, 4, 5, 1), (1, 5, 7, 3), (4, 0, 2, 6)])
CORNER_BITS = np.array(list(np.ndindex(2, 2, 2)), bool)


class Part(NamedTuple):
    vertices: Records
    triangles: Indices


def make_vertices(
    positions: NDArray, normals: ArrayLike, materials: ArrayLike = PRIMARY, uv: ArrayLike = 0
) -> Records:
    """A vertex at each (x, y, z). The other arguments broadcast."""
    vertices = np.zeros(positions.shape[:-1], VERTEX)
    vertices["position"], vertices["normal"][..., :3] = positions, normals
    vertices["material"], vertices["uv"] = materials, uv
    return vertices


def combine(parts: Sequence[Part]) -> Part:
    counts = np.array([len(part.vertices) for part in parts])
    starts = (counts.cumsum() - counts).repeat([len(part.triangles) for part in parts])
    # NumPy would join records field by field, which takes several times as long as joining their bytes.
    vertices = np.frombuffer(bytearray().join([part.vertices.tobytes() for part in parts]), VERTEX)
    return Part(vertices, np.concatenate([part.triangles for part in parts]) + starts[:, None])


def fan(count: int, sides: int) -> Indices:
    """Triangles for `count` convex faces whose corners are numbered in a row, each from its first corner."""
    first = np.array([(0, corner - 1, corner) for corner in range(2, sides)])
    return (np.arange(0, count * sides, sides)[:, None] + first.ravel()).reshape(-1, 3)


def face_normals(corners: NDArray) -> Floats:
    """The normals of F x N x 3 flat faces. For a triangle or a quad, the length is twice the area."""
    if corners.shape[1] == 3:
        return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.cross(corners[:, 2] - corners[:, 0], corners[:, -1] - corners[:, 1])


def flat_faces(
    corners: NDArray, normals: ArrayLike, materials: ArrayLike, uv: ArrayLike = 0, cell: ArrayLike = 0
) -> Part:
    """F x N x 3 convex faces. `uv` is given for each corner and the rest for each face, or once for all."""
    count, sides = corners.shape[:2]
    shared = make_vertices(corners[:, 0], normals, materials)  # Half floats are slow to convert.
    shared["cell"] = cell
    vertices = shared[:, None].repeat(sides, axis=1)
    vertices["position"], vertices["uv"] = corners, uv
    return Part(vertices.ravel(), fan(count, sides))


def faces(corners: ArrayLike, materials: ArrayLike = PRIMARY) -> Part:
    """Flat convex faces, F x N x 3, each counter-clockwise from outside. Quads get uv from 0 to 1."""
    corners = np.asarray(corners, np.float64)
    uv = QUAD_UV[: corners.shape[1]] if corners.shape[1] <= 4 else 0.5
    return flat_faces(corners, normalised(face_normals(corners)), np.ravel(materials), uv)


def box(low: ArrayLike, high: ArrayLike, materials: ArrayLike = PRIMARY, without: str = "") -> Part:
    """A box less the sides in `without`, as "-y +z". One material, or one for each in BOX_SIDES' order."""
    sides = BOX_CORNERS[[name not in without for name in BOX_SIDES]]
    return faces(np.where(CORNER_BITS[sides], high, low), materials)


def lathe(
    profile: ArrayLike, sides: int, materials: ArrayLike = PRIMARY, centre: ArrayLike = (0, 0, 0)
) -> Part:
    """A smooth solid of revolution about Y from (radius, y) points, lowest first. Repeat one for a crease."""
    radius, height = np.asarray(profile, np.float64).T
    angle = np.arange(sides) * 2 * np.pi / sides
    outward = np.stack([np.cos(angle), np.zeros(sides), -np.sin(angle)], axis=1)
    up = np.array([0.0, 1.0, 0.0])
    normals = np.gradient(height)[:, None, None] * outward - np.gradient(radius)[:, None, None] * up
    positions = radius[:, None, None] * outward + height[:, None, None] * up + np.asarray(centre)
    vertices = make_vertices(positions, normalised(normals), np.reshape(materials, (-1, 1)))
    vertices["uv"][..., 1] = ((height - height.min()) / (np.ptp(height) or 1))[:, None]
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
    vertices["normal"][:, :3] = normalised(vertices["normal"][:, :3] @ np.linalg.inv(matrix))
    return Part(vertices, part.triangles)


def squeeze_normals(normals: ArrayLike, size: ArrayLike) -> Floats:
    """The unit normals that become these when the unit box is stretched to this size. Zero stays zero."""
    squeezed = np.asarray(np.multiply(normals, size), np.float64)
    return squeezed / np.sqrt(np.einsum("...i,...i", squeezed, squeezed) + 1e-60)[..., None]


def squeeze(part: Part, size: ArrayLike, base: ArrayLike = 0) -> Part:
    """The part scaled into the unit box, from a box of `size` whose underside is centred on `base`."""
    vertices = part.vertices.copy()
    vertices["position"] = (vertices["position"] - base) / size
    vertices["normal"][:, :3] = squeeze_normals(vertices["normal"][:, :3], size)
    return Part(vertices, part.triangles)


def weld(part: Part) -> Part:
    """The part with identical vertices merged, in the order of their first use."""
    records = part.vertices.view((np.void, part.vertices.itemsize))
    _, first, numbers = np.unique(records, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return Part(part.vertices[first[order]], np.argsort(order)[numbers][part.triangles])


def fit(parts: Sequence[Part], size: ArrayLike = (1, 1, 1)) -> Meshes:
    """One mesh from parts modelled in a box of this size that stands on the origin."""
    model = squeeze(combine(parts), np.asarray(size, np.float64))
    if np.abs(model.vertices["position"] - (0, 0.5, 0)).max() > 0.5 + 1e-5:
        raise ValueError(f"the model reaches outside its size, {size!r}")
    return Meshes.single(*model)


@cache
def unit_quad() -> Meshes:
    """The unit box's floor, facing up: u runs along +X and v along -Z."""
    return fit([box((-0.5, 0, -0.5), (0.5, 0, 0.5), without="+x -x -y +z -z")])
