"""Instances as loose triangles, with the transforms and materials that shaders/geometry/ gives them."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.model.builder import face_normals, flat_faces
from vkcity.model.colours import WHITE, vertex_tints
from vkcity.model.materials import PATTERN_SHIFT, Facade, Pattern
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import spread
from vkcity.model.rotations import rotate
from vkcity.model.triangulation import delaunay

FLAGS = np.uint32((Facade.BLANK | Facade.SHOPS) << PATTERN_SHIFT)
BLANK = np.uint32(Facade.BLANK << PATTERN_SHIFT)
THINNEST = 1e-4  # Metres. Flat instances still have normals.
UPRIGHT = 0.1  # The most that a wall's normal points up.
POSITION, NORMAL, UV = slice(0, 3), slice(3, 6), slice(6, 8)
RECTANGLE_INDICES = 6


class Area(NamedTuple):
    west: float
    north: float
    east: float
    south: float

    def holds(self, points: NDArray[np.float64], margin: NDArray | float = 0.0) -> NDArray[np.bool_]:
        """Which of these (x, z) points lie in the area, or within `margin` metres of it."""
        gaps = np.maximum(np.subtract(self[:2], points), np.subtract(points, self[2:]))
        return gaps.max(axis=-1) <= margin

    def holds_middles(self, instances: NDArray[np.void]) -> NDArray[np.bool_]:
        """Which of these instances have their anchors in the area."""
        return self.holds(instances["anchor"][:, ::2])


class Triangles(NamedTuple):
    corners: NDArray[np.float64]  # T x 3 x 8: POSITION, NORMAL and UV.
    materials: NDArray[np.uint32]  # T x 3.
    instances: NDArray[np.intp]  # The index of the instance that each belongs to.
    tints: NDArray[np.uint32]  # T x 3 sRGB colours of vertices, where the material is a row of the table.

    def take(self, which: NDArray) -> "Triangles":
        return Triangles._make(column[which] for column in self)

    @staticmethod
    def join(parts: list["Triangles"]) -> "Triangles":
        return Triangles._make(np.concatenate(column) for column in zip(*parts, strict=True))


def pattern_of(materials: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return (materials & ~FLAGS) >> np.uint32(PATTERN_SHIFT)


def is_facade(materials: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (pattern_of(materials) >= Pattern.BRICK) & (pattern_of(materials) <= Pattern.CLADDING)


def placed(instances: NDArray[np.void], meshes: Meshes) -> Triangles:
    table = meshes.table[instances["mesh"]]
    owner, number = spread(table["index_count"].astype(np.int64) // 3)
    indices = meshes.indices[(table["first_index"][owner] + 3 * number)[:, None] + np.arange(3)]
    vertices = meshes.vertices.take(indices + table["first_vertex"][owner, None])
    size, rotation = instances["size"][owner, None], instances["rotation"][owner, None]
    own_normals = vertices["normal"].astype(np.float32)
    own_normals = np.where(own_normals[:, :1, 3:] > 0, own_normals[:, :1, :3], own_normals[..., :3])
    normals = own_normals / np.maximum(size, THINNEST)
    positions = vertices["position"] * size + vertices["offset"][..., :3]
    materials, patterns = vertices["material"], pattern_of(vertices["material"])
    given = instances["material"][owner[:, None], np.minimum(patterns, Pattern.SECONDARY)]
    materials = np.where(patterns > Pattern.SECONDARY, materials, given | materials & FLAGS)
    uvs, is_blank = _mapped(vertices, own_normals, instances["grid"][owner, None])
    materials |= BLANK * (is_blank & is_facade(materials))
    tints = np.full(materials.shape, WHITE, np.uint32)
    if (is_row := pattern_of(materials) == Pattern.TABLE).any():
        uvs[is_row] = vertices["uv"][is_row]
        tints[patterns == Pattern.TABLE] = vertex_tints(vertices[patterns == Pattern.TABLE]) & WHITE
    parts = rotate(rotation, positions) + instances["position"][owner, None], rotate(rotation, normals), uvs
    return Triangles(np.concatenate(parts, axis=-1), materials, owner, tints)


def _mapped(vertices: NDArray[np.void], normals: NDArray, grid: NDArray) -> tuple[NDArray, NDArray[np.bool_]]:
    """Facade uv, in bays and floors, and a mask of where a facade would have no windows."""
    is_fitted, floors = vertices["cell"][..., 0] == 0, grid[..., 2]
    bays = np.where(np.abs(normals[..., 2]) >= np.abs(normals[..., 0]), grid[..., 0], grid[..., 1])
    fitted = vertices["uv"][..., 0] * bays, vertices["position"][..., 1] * floors + grid[..., 3]
    uvs = np.where(is_fitted[..., None], np.stack(fitted, axis=-1), vertices["uv"])
    return uvs, (np.abs(normals[..., 1]) >= UPRIGHT) | is_fitted & ((bays == 0) | (floors == 0))


def clipped(triangles: Triangles, area: Area) -> Triangles:
    for axis, bound, sign in zip((0, 2, 0, 2), area, (1, 1, -1, -1), strict=True):
        depths = (triangles.corners[..., axis] - bound) * sign
        if (depths > 0).all():
            continue
        inside = (depths > 0).sum(axis=1)
        tips, stumps = (_cut(triangles.take(inside == n), depths[inside == n], n == 1) for n in (1, 2))
        triangles = Triangles.join([triangles.take(inside == 3), *tips, *stumps])
    return triangles


def _cut(triangles: Triangles, depths: NDArray[np.float64], keeps_tip: bool) -> list[Triangles]:
    """The inner parts of triangles that cross a plane. The tip is the corner that is alone on its side."""
    rows = np.arange(len(depths))[:, None]
    order = (((depths > 0) == keeps_tip).argmax(axis=1)[:, None] + np.arange(3)) % 3
    corners, depths = triangles.corners[rows, order], depths[rows, order, None]
    tips, tip_depths = corners[:, :1], depths[:, :1]
    crossings = tips + (corners[:, 1:] - tips) * tip_depths / (tip_depths - depths[:, 1:])
    points = np.concatenate([corners, crossings], axis=1)
    kept = [[0, 3, 4]] if keeps_tip else [[3, 1, 2], [3, 2, 4]]
    materials, tints = triangles.materials[rows, order], triangles.tints[rows, order]
    return [Triangles(points[:, three], materials, triangles.instances, tints) for three in kept]


def with_holes(sheets: Meshes) -> Meshes:
    """Sheets whose panes are really cut out, since a viewer has no stencil."""
    meshes = []
    for first, count, base in sheets.table.tolist():
        rects = sheets.vertices[base + sheets.indices[first : first + count].reshape(-1, RECTANGLE_INDICES)]
        points = rects["position"][..., :2].astype(np.float64)
        boxes = shapely.box(*points.min(axis=1).T, *points.max(axis=1).T)
        is_wall = face_normals(rects["position"][:, :3])[:, 2] > 0
        walls, corners = delaunay(shapely.difference(boxes[is_wall], shapely.union_all(boxes[~is_wall])))
        corners, materials = np.insert(corners[:, ::-1], 2, 0, axis=2), rects["material"][is_wall][walls, 0]
        meshes.append(Meshes.single(*flat_faces(corners, (0, 0, 1), materials)))
    return Meshes.join(meshes)
