import numpy as np
import pytest
import trimesh
from trimesh.triangles import closest_point

from vkcity.model.builder import Part, box, combine, face_normals, make_vertices
from vkcity.model.instances import STANDARD_PIXEL
from vkcity.model.simplifying import simplified

DISTANCES = (5, 30, 150)
RED, BLUE = 0xFF0000, 0x0000FF


def ring():
    mesh = trimesh.creation.torus(1.5, 0.5, major_sections=48, minor_sections=24)
    colours = np.where(mesh.vertices[:, 0] > 0, RED, BLUE)
    return Part(make_vertices(mesh.vertices, mesh.vertex_normals, colours), np.asarray(mesh.faces))


def heap():
    """Loose pieces, which edge collapse cannot join."""
    corners = np.random.default_rng(0).uniform(-0.4, 0.4, (150, 3))
    return combine([box(low, low + 0.15, RED if low[0] > 0 else BLUE) for low in corners])


@pytest.mark.parametrize("make", [ring, heap])
def test_each_level_is_coarser_and_within_a_pixel_of_the_mesh(make):
    part = make()
    levels, points = simplified(part, DISTANCES), part.vertices["position"].astype(float)
    counts = [len(each.triangles) for each in (part, *levels)]
    assert counts == sorted(counts, reverse=True) and counts[-1] < counts[0] / 3
    for level, distance in zip(levels, DISTANCES, strict=True):
        corners = level.vertices[level.triangles]
        triangles, some = corners["position"].astype(float), points[:: len(points) // 25]
        nearest = closest_point(np.tile(triangles, (len(some), 1, 1)), some.repeat(len(triangles), axis=0))
        gaps = np.linalg.norm(nearest.reshape(len(some), -1, 3) - some[:, None], axis=2).min(axis=1)
        assert gaps.max() <= distance * STANDARD_PIXEL
        assert (triangles >= points.min(axis=0)).all() and (triangles <= points.max(axis=0)).all()
        assert (np.einsum("nci,ni->nc", corners["normal"][..., :3], face_normals(triangles)) > 0).all()
        east = triangles[..., 0].min(axis=1) > 0.3
        assert (corners["material"][east] == RED).all()


def test_a_mesh_that_cannot_be_simpler_stays_as_it_is():
    cube = box((0, 0, 0), (1, 1, 1))
    assert all(level is cube for level in simplified(cube, (1, 100)))
    speck = Part(cube.vertices[:3], np.array([[0, 1, 2]]))
    assert simplified(speck, (1e6,))[0] is speck
