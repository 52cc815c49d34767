import threading
from functools import cache

import numpy as np
import pytest

from vkcity import InputError, planet_mesh
from vkcity.arrays import normalised
from vkcity.geometry.planet import mesh as meshing
from vkcity.gpu.device import lock
from vkcity.world.planets.cube import on_sphere
from vkcity.world.planets.relief import heights

SEED, OCTAVES = 3, 8
RELIEF = meshing.mesh_relief(SEED)
FIELDS = ("vertices", "normals", "tangents", "uvs", "faces")
every_resolution = pytest.mark.parametrize("resolution", [2, 17, 100, 257])


@cache
def made(resolution):
    return planet_mesh(resolution, SEED, OCTAVES)


@cache
def welded(resolution):
    """For each vertex, the first one with the very same bits."""
    bits = made(resolution).vertices.view("V12").ravel()
    _, first, inverse = np.unique(bits, return_index=True, return_inverse=True)
    return first[inverse]


def sample(resolution):
    """Some vertices, with the face and the (u, v) that their UVs name."""
    mesh = made(resolution)
    chosen = np.random.default_rng(0).permutation(len(mesh.vertices))[:1500]
    face = chosen // resolution**2
    within = mesh.uvs[chosen].astype(float) * (3, 2) - np.stack([face % 3, face // 3], axis=1)
    return chosen, face, np.rint(within * (resolution - 1)) / (resolution - 1) * 2 - 1


def reference(face, uv):
    up = on_sphere(face, uv)
    return up * (1 + heights(RELIEF, up, OCTAVES))[:, None]


@every_resolution
def test_shared_vertices_have_the_same_bits_and_normals(resolution):
    mesh, cells = made(resolution), resolution - 1
    assert mesh.vertices.shape == (6 * resolution**2, 3)
    assert mesh.faces.shape == (12 * cells**2, 3)
    assert len(np.unique(welded(resolution))) == 6 * cells**2 + 2
    assert np.array_equal(mesh.normals, mesh.normals[welded(resolution)])


@every_resolution
def test_the_welded_mesh_is_closed_and_faces_outward(resolution):
    mesh = made(resolution)
    faces = welded(resolution)[mesh.faces]
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    there, back = np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)
    assert np.array_equal(there, back)
    assert (np.diff(there) > 0).all()
    assert (np.linalg.det(mesh.vertices[mesh.faces].astype(float)) > 0).all()


@every_resolution
def test_heights_match_numpy(resolution):
    chosen, face, uv = sample(resolution)
    assert np.abs(made(resolution).vertices[chosen] - reference(face, uv)).max() < 3e-6


@every_resolution
def test_normals_and_tangents_match_finite_differences(resolution):
    mesh, (chosen, face, uv) = made(resolution), sample(resolution)
    by_u, by_v = (reference(face, uv + step) - reference(face, uv - step) for step in np.eye(2) * 1e-7)
    assert np.abs(mesh.normals[chosen] - normalised(np.cross(by_u, by_v))).max() < 5e-3
    assert np.abs(mesh.tangents[chosen] - normalised(by_u)).max() < 5e-3
    assert np.abs((mesh.normals * mesh.tangents).sum(1)).max() < 1e-5
    assert np.allclose(np.linalg.norm([mesh.normals, mesh.tangents], axis=2), 1, atol=1e-5)


def test_points_are_spread_evenly_and_the_relief_shows():
    mesh = made(100)
    a, b, c = normalised(mesh.vertices)[mesh.faces].transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    assert areas.max() / areas.min() < 1.5  # A cube that is only normalised gives 5.2.
    radii = np.linalg.norm(mesh.vertices, axis=1)
    assert 0.95 < radii.min() < 0.995
    assert 1.02 < radii.max() < 1.08


@pytest.mark.parametrize("vertices", [1, 17 * 5, 17 * 20])
def test_slices_need_not_divide_a_face(monkeypatch, vertices):
    whole = made(17)
    monkeypatch.setattr(meshing, "SLICE_VERTICES", vertices)
    sliced = planet_mesh(17, SEED, OCTAVES)
    assert all(np.array_equal(getattr(sliced, field), getattr(whole, field)) for field in FIELDS)


def test_other_threads_can_use_the_device_between_slices(monkeypatch):
    free, copy_out = [], meshing.copy_out

    def try_the_lock():
        free.append(lock.acquire(blocking=False))
        lock.release()

    def copy_and_try(*arguments):
        copy_out(*arguments)
        (other := threading.Thread(target=try_the_lock)).start()
        other.join()

    monkeypatch.setattr(meshing, "SLICE_VERTICES", 17 * 17)
    monkeypatch.setattr(meshing, "copy_out", copy_and_try)
    planet_mesh(17)
    assert free == [True] * 6


def test_the_seed_decides_the_planet_and_no_memory_is_kept(device):
    made(17)
    before = device.memory.used_bytes
    shapes = [planet_mesh(17, seed).vertices.tobytes() for seed in (SEED, np.int64(SEED), 4, -1, 2**70)]
    assert shapes[0] == shapes[1]
    assert len(set(shapes)) == 4
    assert device.memory.used_bytes == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("resolution", 1),
        ("resolution", 10**6),
        ("resolution", 2.5),
        ("octaves", 0),
        ("octaves", 99),
        ("seed", "a"),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(InputError, match=f"{name} must be a whole number"):
        planet_mesh(**{name: value})
