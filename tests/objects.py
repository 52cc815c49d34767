"""Models for tests of the user's objects, and where trimesh says that their triangles are."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation


def write_block(path, size=(1, 1, 1), colour=(220, 30, 30)):
    """A box that stands on its origin."""
    block = trimesh.creation.box(size).apply_translation((0, size[1] / 2, 0))
    block.unmerge_vertices()
    paint = trimesh.visual.material.PBRMaterial(baseColorFactor=(*colour, 255), metallicFactor=0)
    block.visual = trimesh.visual.TextureVisuals(material=paint)
    block.export(path)
    return path


def write_lopsided(path):
    """A cone and a slab, away from the origin and with no symmetry, so that any wrong transform shows."""
    cone = trimesh.creation.cone(0.6, 2, sections=9).apply_translation((1, 1.2, 0.3))
    trimesh.util.concatenate(
        cone, trimesh.creation.box((3, 0.5, 1)).apply_translation((0.4, 0.6, -0.5))
    ).export(path)
    return path


def triangles_of(model, position, yaw=0, rotation=None, scale=1):
    turn = Rotation.from_quat(rotation) if rotation else Rotation.from_euler("y", yaw, degrees=True)
    corners = trimesh.load_mesh(model, process=False).triangles * scale
    return turn.apply(corners.reshape(-1, 3)).reshape(-1, 3, 3) + position


def trace(triangles, origin, directions):
    """The distance to the first of the triangles along each unit direction, by trimesh, or inf."""
    rays, faces = np.indices((len(directions), len(triangles))).reshape(2, -1)
    corners, normals = triangles[faces] - origin, trimesh.triangles.normals(triangles)[0][faces]
    points, is_met = trimesh.intersections.planes_lines(corners[:, 0], normals, 0 * normals, directions[rays])
    rays, shares = rays[is_met], trimesh.triangles.points_to_barycentric(corners[is_met], points)
    lengths, found = (points * directions[rays]).sum(axis=1), np.full(len(directions), np.inf)
    is_hit = (shares >= 0).all(axis=1) & (lengths > 0)
    np.minimum.at(found, rays[is_hit], lengths[is_hit])
    return found
