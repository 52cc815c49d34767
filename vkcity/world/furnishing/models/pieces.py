"""The pieces that models are put together from.

A piece only names a shared shape and says where it goes. `assemble` then makes the vertices of every model in
one pass, which takes a fraction of the time that a thousand separate boxes would.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, normalised
from vkcity.model.builder import BOX_SIDES, PRIMARY, Part, box, combine, faces, flat_faces, lathe
from vkcity.model.meshes import Meshes

Span = float | tuple[float, float]  # From and to, in either order, or a distance to both sides of zero.
Point = tuple[float, float, float]
Profile = tuple[tuple[float, float], ...]

ORIGIN = (0.0, 0.0, 0.0)
FAR_SIDES = 5


class Piece(NamedTuple):
    shape: Part
    coarse: Part  # The shape used at the far level of detail.
    matrix: Floats  # 3 x 4.
    material: int | None  # None keeps the shape's own.
    rounding: Point = ORIGIN  # How far the shape's vertices move along their `offset`, before the matrix.


@cache
def _cube() -> Part:
    return box((0, 0, 0), (1, 1, 1))


@cache
def _sides(without: str, inward: bool = False) -> Part:
    kept = [number for number, name in enumerate(BOX_SIDES) if name not in without]
    vertices, triangles = _cube().vertices.reshape(6, 4)[kept].ravel(), _cube().triangles[: 2 * len(kept)]
    if inward:
        vertices["normal"] *= -1
    return Part(vertices, triangles[:, ::-1] if inward else triangles)


@cache
def _rounded_cube() -> Part:
    """Each side shrinks by the rounding. Bevels share the sides' normals, and so look round."""
    vertices = _cube().vertices.copy()
    position, normal = vertices["position"], vertices["normal"][:, :3].astype(np.float64)
    vertices["offset"][:, :3] = (1 - 2 * position) * (normal == 0)
    # The vertices at each corner, by the axis of their normal.
    corners = np.lexsort((np.abs(normal).argmax(axis=1), *position.T)).reshape(8, 3)
    bevels = [corners]
    for axis in range(3):
        low = np.flatnonzero(position[corners[:, 0], axis] == 0)
        (a, b), (c, d) = (np.delete(corners[ends], axis, axis=1).T for ends in (low, low + (1 << axis)))
        bevels += [np.stack([a, b, d], axis=1), np.stack([a, d, c], axis=1)]
    triangles = np.concatenate(bevels)
    a, b, c = (position + 0.1 * vertices["offset"][:, :3])[triangles].transpose(1, 0, 2)
    inside_out = (np.cross(b - a, c - a) * (a - 0.5)).sum(axis=1) < 0
    triangles[inside_out] = triangles[inside_out, ::-1]
    return Part(vertices, np.concatenate([_cube().triangles, triangles]))


@cache
def _bevelled_cube() -> Part:
    vertices, triangles = _sides("-z").vertices.copy(), _sides("-z").triangles
    vertices["offset"][:, :2] = (1 - 2 * vertices["position"][:, :2]) * vertices["position"][:, 2:]
    return Part(vertices, triangles)


@cache
def _tube(sides: int) -> Part:
    return lathe([(1, 0), (1, 1)], sides)


@cache
def _disc(sides: int) -> Part:
    angles = np.arange(sides) * math.tau / sides
    return faces([np.stack([np.cos(angles), np.sin(angles), np.zeros(sides)], axis=1)])


@cache
def _leaf() -> Part:
    """Seen from both sides, from the origin to z = 1: folded along its rib, and drooping at the tip."""
    base, rib, tip, left, right = (0, 0, 0), (0, 0.1, 0.5), (0, 0, 1), (-1, 0.16, 0.45), (1, 0.16, 0.45)
    upper = np.array([(base, left, rib), (left, tip, rib), (base, rib, right), (rib, tip, right)])
    return combine([faces(upper), faces(upper[:, ::-1])])


def _stretch(x: Span, y: Span, z: Span) -> Floats:
    (x0, x1), (y0, y1), (z0, z1) = (sorted(s) if isinstance(s, tuple) else (-s, s) for s in (x, y, z))
    return np.array([(x1 - x0, 0, 0, x0), (0, y1 - y0, 0, y0), (0, 0, z1 - z0, z0)], np.float64)


def _scale(x: float, y: float, z: float, at: Point) -> Floats:
    return np.array([(x, 0, 0, at[0]), (0, y, 0, at[1]), (0, 0, z, at[2])], np.float64)


def slab(x: Span, y: Span, z: Span, material: int = PRIMARY, without: str = "") -> Piece:
    return Piece(_sides(without), _sides(without + "-y"), _stretch(x, y, z), material)


def hollow(x: Span, y: Span, z: Span, material: int, mouth: str) -> Piece:
    """The inside of a box that is open on one side."""
    return Piece(_sides(mouth, True), _sides(mouth, True), _stretch(x, y, z), material)


def panel(x: Span, y: Span, z: float, material: int) -> Piece:
    """A rectangle that faces +Z."""
    return slab(x, y, (z - 1, z), material, without="+x -x +y -y -z")


def sheet(x: Span, y: float, z: Span, material: int) -> Piece:
    """A rectangle that faces up."""
    return slab(x, (y - 1, y), z, material, without="+x -x -y +z -z")


def bevelled(x: Span, y: Span, z: Span, bevel: float) -> Piece:
    """A board whose edges slope in towards its face at +Z. It has no back."""
    matrix = _stretch(x, y, z)
    inset = (bevel / matrix[0, 0], bevel / matrix[1, 1], 0)
    return Piece(_bevelled_cube(), _bevelled_cube(), matrix, PRIMARY, inset)


def soft(x: Span, y: Span, z: Span, material: int = PRIMARY, radius: float = 0.035) -> Piece:
    """A box with rounded edges: 44 triangles."""
    matrix = _stretch(x, y, z)
    across, up, deep = (min(radius / side, 0.45) for side in matrix.diagonal().tolist())
    return Piece(_rounded_cube(), _sides("-y"), matrix, material, (across, up, deep))


def rod(start: Point, end: Point, radius: float, material: int, sides: int = 4) -> Piece:
    """A tube with open ends. An upright one has level ends however it leans, so that it can be a leg."""
    x, y, z = (to - since for since, to in zip(start, end, strict=True))
    if abs(y) > math.hypot(x, z):
        first, second = (radius, 0.0, 0.0), (0.0, 0.0, math.copysign(radius, y))
    else:
        scale = radius / math.hypot(x, z)
        first, second = (0.0, radius, 0.0), (z * scale, 0.0, -x * scale)
    return Piece(_tube(sides), _tube(3), np.array([first, (x, y, z), second, start], np.float64).T, material)


def turned(
    profile: Profile, sides: int, material: int = PRIMARY, at: Point = ORIGIN, oval: float = 1
) -> Piece:
    """A solid of revolution from (radius, y) points, `oval` times as deep as it is wide."""
    return Piece(
        _lathe(profile, sides), _lathe(profile, min(sides, FAR_SIDES)), _scale(1, 1, oval, at), material
    )


_lathe = cache(lathe)


def drum(
    radius: float, y: tuple[float, float], material: int, x: float = 0, z: float = 0, sides: int = 8
) -> Piece:
    """An upright cylinder with a lid."""
    profile = ((1, 0), (1, 1), (1, 1), (0, 1))
    matrix = _scale(radius, y[1] - y[0], radius, (x, y[0], z))
    return Piece(_lathe(profile, sides), _lathe(profile, min(sides, FAR_SIDES)), matrix, material)


def disc(at: Point, radius: float, material: int, sides: int = 12) -> Piece:
    """A circle that faces +Z."""
    return Piece(_disc(sides), _disc(min(sides, 8)), _scale(radius, radius, 1, at), material)


def polygon(points: Sequence[tuple[float, float]], z: float, material: int) -> Piece:
    """A convex shape that faces +Z, from its (x, y) corners counter-clockwise."""
    shape = flat_faces(np.array([[(x, y, 0) for x, y in points]]), (0, 0, 1), material)
    return Piece(shape, shape, _scale(1, 1, 1, (0, 0, z)), material)


def leaf(at: Point, length: float, width: float, rise: float, heading: float, material: int) -> Piece:
    flat = Piece(_leaf(), _leaf(), _scale(width / 2, length, length, ORIGIN), material)
    return spun(tilted([flat], -rise), heading, at)[0]


def basin(x: Span, y: Span, z: Span, rim: float, material: int, roundness: float = 0.4) -> Piece:
    """The top of a box with a rounded hollow that reaches its bottom. The rim is a fraction of its width."""
    matrix, shape = _stretch(x, y, z), _basin(roundness)
    rounding = (rim, 0, rim * matrix[0, 0] / matrix[2, 2])
    return Piece(shape, _sides("+x -x -y +z -z"), matrix, material, rounding)


@cache
def _basin(roundness: float) -> Part:
    sides = 16
    vertices, triangles = lathe([(1.1, 1), (1, 1), (1, 1), (0.8, 0), (0, 0)], sides)
    rings = vertices.reshape(-1, sides)
    circle = rings["position"][1, :, ::2].copy()
    square = circle / np.abs(circle).max(axis=1, keepdims=True)
    outline = circle * roundness + square * (1 - roundness)
    plan = np.array([square, outline, outline, 0.8 * outline, 0 * outline])
    rings["position"][..., ::2] = (plan + 1) / 2
    rings["offset"][1:, :, ::2] = -plan[1:]
    return Part(vertices, triangles)


def _moved(pieces: Iterable[Piece], rotation: Sequence[Point], shift: Point) -> list[Piece]:
    matrix, offset = np.array(rotation), _scale(0, 0, 0, shift)
    return [Piece(p.shape, p.coarse, matrix @ p.matrix + offset, p.material, p.rounding) for p in pieces]


def tilted(pieces: Iterable[Piece], degrees: float, to: Point = ORIGIN) -> list[Piece]:
    """The pieces turned about X, with their tops coming forward, and then moved."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _moved(pieces, [(1, 0, 0), (0, cos, -sin), (0, sin, cos)], to)


def spun(pieces: Iterable[Piece], degrees: float, to: Point = ORIGIN) -> list[Piece]:
    """The pieces turned about Y, with their fronts going towards +X, and then moved."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _moved(pieces, [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)], to)


def assemble(models: Sequence[Sequence[Piece]], sizes: Floats) -> Meshes:
    """A mesh for each model, squeezed from its size into the unit box."""
    pieces = [piece for model in models for piece in model]
    model_of = np.repeat(np.arange(len(models)), [len(model) for model in models])
    counts = np.array([len(piece.shape.vertices) for piece in pieces])
    vertices, triangles = combine([piece.shape for piece in pieces])
    in_metres = np.array([piece.matrix for piece in pieces])
    matrices = in_metres / sizes[model_of, :, None]
    normal_matrices = np.linalg.inv(matrices[..., :3]).repeat(counts, axis=0)
    matrices = matrices.repeat(counts, axis=0)

    normals = vertices["normal"][:, :3].astype(np.float64)
    lengths = np.linalg.norm(in_metres[..., :3], axis=1).repeat(counts, axis=0)
    vertices["cell"][:, 0] = np.where(np.abs(normals[:, 0]) == 1, lengths[:, 2], lengths[:, 0])
    vertices["cell"][:, 1] = np.where(np.abs(normals[:, 1]) == 1, lengths[:, 2], lengths[:, 1])
    rounding = np.array([piece.rounding for piece in pieces]).repeat(counts, axis=0)
    points = vertices["position"] + vertices["offset"][:, :3] * rounding
    vertices["position"] = np.einsum("nij,nj->ni", matrices[..., :3], points) + matrices[..., 3]
    vertices["normal"][:, :3] = normalised(np.einsum("ni,nij->nj", normals, normal_matrices))
    vertices["offset"] = 0
    materials = np.repeat([-1 if piece.material is None else piece.material for piece in pieces], counts)
    vertices["material"] = np.where(materials < 0, vertices["material"], materials)

    owners = model_of.repeat([len(piece.shape.triangles) for piece in pieces])
    return Meshes.grouped(vertices, triangles, owners, len(models))
