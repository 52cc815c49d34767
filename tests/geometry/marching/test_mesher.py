"""`vkcity.marching_cubes` against real volumes, counted edges and exact shapes."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

import vkcity
from vkcity import InputError, marching_cubes
from vkcity.geometry.marching import slabs

VOLUMES = Path(__file__).parents[4] / "shared" / "data" / "volumes"
RANDOM = np.random.default_rng(6).random((19, 23, 67))


def solid(mesh, process=False):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=process)


def crossed_edges(inside):
    return sum(np.count_nonzero(np.diff(inside, axis=axis)) for axis in range(3))


def assert_closed_manifold(mesh):
    """Each directed edge occurs once and has its reverse, and each vertex has one fan of triangles."""
    faces = mesh.faces.astype(np.int64)
    centre, start, end = (np.roll(faces, -turn, axis=1).ravel() for turn in range(3))
    keys, following = centre << 32 | start, centre << 32 | end
    order = np.argsort(keys)
    assert len(np.unique(keys)) == len(keys)
    assert np.array_equal(keys[order], np.sort(following))
    onward, fan = order[np.searchsorted(keys[order], following)], np.arange(len(keys))
    for _ in range(6):
        fan, onward = np.minimum(fan, fan[onward]), onward[onward]
    assert len(np.unique(fan)) == len(mesh.vertices)
    assert solid(mesh).volume > 0


def assert_same(one, other, tolerance=0.0):
    assert np.array_equal(one.faces, other.faces)
    np.testing.assert_allclose(one.vertices, other.vertices, rtol=0, atol=tolerance)
    np.testing.assert_allclose(one.normals, other.normals, rtol=0, atol=tolerance)


def ball(shape=(24, 26, 40), spacing=(1, 1, 1), radius=9.3):
    centre = (np.array(shape) - 1) * spacing / 2
    points = np.moveaxis(np.indices(shape), 0, -1) * spacing
    return radius - np.linalg.norm(points - centre, axis=-1), centre


@pytest.mark.parametrize("name", ["iron_protein", "head_mr", "m4_density", "motor_fmri"])
def test_real_volumes(name):
    if not VOLUMES.is_dir():
        pytest.skip("the shared volumes are not beside this checkout")
    volume = np.load(VOLUMES / f"{name}.npz")["volume"]
    area_spread, volume_spread = (0.037, 0.017) if name == "head_mr" else (0.004, 0.004)
    for case in json.loads((VOLUMES / "expected.json").read_text())[f"{name}.npz"]:
        padded = case["padded_with"] is not None
        mesh = marching_cubes(
            np.pad(volume, 1, constant_values=case["padded_with"]) if padded else volume, case["level"]
        )
        assert len(mesh.vertices) == case["vertices"]
        assert solid(mesh).area == pytest.approx(case["area"], rel=area_spread)
        if padded:
            assert solid(mesh).volume == pytest.approx(case["enclosed_volume"], rel=volume_spread)


@pytest.mark.parametrize(
    ("volume", "level"),
    [(RANDOM, 0.5), (RANDOM > 0.3, 0.5), (RANDOM > 0.6, 0), ((RANDOM * 3).astype(np.uint8), 1)],
)
def test_padded_noise_masks_and_ties_are_closed_manifolds(volume, level):
    volume = np.pad(volume, 1)
    mesh = marching_cubes(volume, level)
    assert len(mesh.vertices) == crossed_edges(volume > level)
    assert_closed_manifold(mesh)
    assert len(np.unique(mesh.vertices, axis=0)) == len(mesh.vertices), "a file without indices would tear"
    np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-5)


def test_uneven_spacing_gives_true_positions_and_normals():
    spacing = (0.5, 1.0, 0.25)
    volume, centre = ball((44, 24, 90), spacing)
    mesh = marching_cubes(volume, 0, spacing)
    radii = np.linalg.norm(mesh.vertices - centre, axis=1)
    np.testing.assert_allclose(radii, 9.3, atol=0.02)
    np.testing.assert_allclose(mesh.normals, (mesh.vertices - centre) / radii[:, None], atol=0.01)
    assert solid(mesh).volume == pytest.approx(4 / 3 * np.pi * 9.3**3, rel=0.01)


def test_memory_layout_changes_nothing():
    volume = RANDOM.astype(np.float32)
    expected = marching_cubes(volume, 0.5)
    strided = np.repeat(volume[::-1], 2, axis=2)[::-1, :, ::2]
    for same in (np.asfortranarray(volume), strided, volume.astype(">f4"), volume):
        assert_same(marching_cubes(same, 0.5), expected)


@pytest.mark.parametrize("level", [100, 100.5, 100.1, 100 - 1e-9])
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4"])
def test_integers_give_the_mesh_of_their_floats(dtype, level):
    volume = (RANDOM * 200).astype(dtype)
    assert_same(marching_cubes(volume, level), marching_cubes(volume.astype(float), level))


@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [(1e-20, 0, "f4"), (1e30, 0, "f4"), (1, 1e10, "f8"), (1e-200, 0, "f8"), (1e200, 0, "f8")],
)
def test_scale_and_offset_change_nothing(scale, offset, dtype):
    volume, _ = ball()
    assert_same(
        marching_cubes((volume * scale + offset).astype(dtype), offset), marching_cubes(volume, 0), 1e-4
    )


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("length", [2, 32, 33])
def test_a_surface_in_the_last_layer_is_complete(axis, length):
    volume = np.zeros((length, 5, 6))
    volume[-1] = 1
    mesh = marching_cubes(np.moveaxis(volume, 0, axis), 0.5)
    assert solid(mesh).area == pytest.approx(4 * 5)
    assert (mesh.vertices[:, axis] == length - 1.5).all()
    np.testing.assert_allclose(mesh.normals[:, axis], -1, atol=1e-6)


def test_cells_that_touch_nan_are_skipped():
    unknown = np.random.default_rng(1).random(RANDOM.shape) < 0.05
    mesh, whole = marching_cubes(np.where(unknown, np.nan, RANDOM), 0.5), marching_cubes(RANDOM, 0.5)
    spoilt = np.lib.stride_tricks.sliding_window_view(unknown, (2, 2, 2)).any(axis=(3, 4, 5))
    triangles = whole.vertices[whole.faces]
    kept = ~spoilt[tuple(triangles.mean(axis=1, dtype=float).astype(int).T)]
    assert np.array_equal(mesh.vertices[mesh.faces], triangles[kept])
    assert len(np.unique(mesh.faces)) == len(mesh.vertices)
    assert np.isfinite(mesh.normals).all()
    assert_same(marching_cubes(np.ma.masked_array(RANDOM, unknown), 0.5), mesh)


def test_infinities_are_inside_and_outside():
    mesh = marching_cubes(np.pad(np.where(RANDOM > 0.9, np.inf, RANDOM), 1, constant_values=-np.inf), 0.5)
    assert np.isfinite(mesh.vertices).all() and np.isfinite(mesh.normals).all()
    assert_closed_manifold(mesh)


@pytest.mark.parametrize("level", [-1, 2, 1e300])
def test_a_level_out_of_range_gives_an_empty_mesh(level):
    assert [array.shape for array in marching_cubes(RANDOM.astype(np.float32), level)] == [(0, 3)] * 3


@pytest.mark.parametrize("planes", [1, 2, 6])
def test_slabs_give_the_same_mesh(monkeypatch, device, planes):
    volume = np.where(RANDOM > 0.99, np.nan, RANDOM * np.linspace(0.4, 1, len(RANDOM))[:, None, None])
    expected = marching_cubes(volume, 0.5)
    monkeypatch.setattr(slabs, "SLAB_WORDS", planes * slabs.plane_words(volume.shape))
    # Without host memory, samples are copied to the device's own.
    monkeypatch.setattr(device, "traits", device.traits._replace(host_memory=planes == 1))
    assert_same(marching_cubes(volume, 0.5), expected)


def test_a_gap_may_first_come_in_a_later_slab(monkeypatch):
    volume = RANDOM.copy()
    volume[-2, 5, 5] = np.nan
    expected = marching_cubes(volume, 0.5)
    monkeypatch.setattr(slabs, "SLAB_WORDS", 6 * slabs.plane_words(volume.shape))
    assert_same(marching_cubes(volume, 0.5), expected)


def test_a_slab_whose_mesh_overflows_a_page_is_cut(monkeypatch):
    expected = marching_cubes(RANDOM, 0.5)
    monkeypatch.setattr(slabs, "PAGE_BYTES", expected.faces.nbytes // 5)
    assert_same(marching_cubes(RANDOM, 0.5), expected)


def test_the_densest_mesh_of_the_largest_plane_fits_a_page(monkeypatch):
    volume = np.indices((6, 32, 32)).sum(axis=0) % 2
    expected, words = marching_cubes(volume, 0.5), slabs.plane_words(volume.shape)
    monkeypatch.setattr(slabs, "PAGE_BYTES", words * (slabs.PAGE_BYTES // slabs.PLANE_WORDS))
    assert_same(marching_cubes(volume, 0.5), expected)


def test_planes_larger_than_a_slab_are_cut_along_another_axis(monkeypatch):
    volume, spacing = np.pad(RANDOM[:3], 1), (1, 2, 3)
    expected = marching_cubes(volume, 0.5, spacing)
    monkeypatch.setattr(slabs, "PLANE_WORDS", slabs.plane_words(volume.shape) - 1)
    mesh = marching_cubes(volume, 0.5, spacing)
    assert np.array_equal(np.unique(mesh.vertices, axis=0), np.unique(expected.vertices, axis=0))
    assert_closed_manifold(mesh)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.zeros((4, 1, 4)), 0), "Axis 1 of the volume has length 1"),
        ((np.zeros((4, 4)), 0), "3 axes"),
        ((RANDOM.astype(complex), 0), "real numbers"),
        ((RANDOM, float("nan")), "finite"),
        ((RANDOM, 0.5, (1, 0, 1)), "positive"),
        ((RANDOM, 0.5, (1, 1)), "3 positive"),
        ((np.broadcast_to(0, (5000,) * 3), 0), "too large"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        vkcity.marching_cubes(*arguments)
