from itertools import pairwise

import numpy as np
import pytest
import shapely
import trimesh
from trimesh.triangles import closest_point

from vkcity.model.builder import Part, box, combine, face_normals, faces, make_vertices
from vkcity.model.instances import STANDARD_PIXEL
from vkcity.model.simplifying import detail_chain, level_at, shown_levels

RED, BLUE = 0xFF0000, 0x0000FF


def grid(columns, rows):
    """Its uvs, and its triangles."""
    numbers = np.arange((columns + 1) * (rows + 1)).reshape(columns + 1, rows + 1)
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    uvs = np.indices(numbers.shape).reshape(2, -1).T / (columns, rows)
    return uvs, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def ring():
    """A torus about Z, whose uvs jump from 1 to 0 along two seams."""
    uvs, triangles = grid(64, 24)
    round_hole, round_tube = np.exp(2j * np.pi * (uvs % 1)).T
    middles = np.column_stack([round_hole.real, round_hole.imag, 0 * uvs[:, 0]])
    normals = middles * round_tube.real[:, None] + np.outer(round_tube.imag, (0, 0, 1))
    return Part(make_vertices(1.5 * middles + 0.5 * normals, normals, RED, uvs), triangles)


def sheet():
    uvs, triangles = grid(32, 32)
    return Part(make_vertices(np.insert(uvs, 2, 0, axis=1), (0, 0, 1), BLUE, uvs), triangles)


def wall():
    corners = np.indices((10, 20, 1)).reshape(3, -1).T * (0.22, 0.075, 0)
    return combine([box(low, np.add(low, (0.21, 0.065, 0.1)), RED) for low in corners])


def bush():
    random = np.random.default_rng(0)
    middles = random.uniform(-1, 1, (1500, 1, 3))
    return faces(middles + random.normal(0, 0.035, (1500, 3, 3)), RED)


def mast():
    """A ball on a pole, through a ladder of rungs: all far thinner than the coarse levels' errors."""
    ball = trimesh.creation.icosphere(2, 0.4)
    rungs = [box((-0.5, y, -0.01), (0.5, y + 0.02, 0.01), BLUE) for y in np.arange(-1.2, 0.6, 0.3)]
    top = Part(make_vertices(ball.vertices + np.array([0, 1.5, 0]), ball.vertex_normals, RED), ball.faces)
    return combine([top, box((-0.025, -1.2, -0.025), (0.025, 1.2, 0.025), BLUE), *rungs])


def corners(part):
    return part.vertices["position"][part.triangles].astype(float)


def silhouette(part):
    """How many of a grid of rays along Z meet it."""
    rays = shapely.points(np.indices((70, 70)).reshape(2, -1).T / 19.7 - 1.3)
    shadows = shapely.polygons(corners(part)[..., :2])
    return len(set(shapely.STRtree(rays).query(shadows, "contains")[1]))


@pytest.fixture(scope="module")
def ring_chain():
    return detail_chain(ring())


def test_each_level_is_within_its_error_of_the_mesh(ring_chain):
    whole, *coarser = (level.part for level in ring_chain)
    some = whole.vertices["position"][::53].astype(float)
    counts = [len(part.triangles) for part in (whole, *coarser)]
    assert all(after <= max(0.8 * before, 12) for before, after in pairwise(counts)) and counts[-1] <= 12
    for level in ring_chain[1:]:
        triangles = corners(level.part)
        nearest = closest_point(np.tile(triangles, (len(some), 1, 1)), some.repeat(len(triangles), axis=0))
        gaps = np.linalg.norm(nearest.reshape(len(some), -1, 3) - some[:, None], axis=2).min(axis=1)
        assert gaps.max() <= level.shown_from() * STANDARD_PIXEL
        normals = level.part.vertices["normal"][level.part.triangles][..., :3]
        assert (np.einsum("nci,ni->nc", normals, face_normals(triangles)) > 0).all()


def test_no_triangle_stretches_across_a_seam_in_the_uvs(ring_chain):
    whole = ring_chain[0].part.vertices
    fine = [level for level in ring_chain[1:] if level.error < 0.2]
    assert len(fine[-1].part.triangles) < 400
    for part, sources, error in fine:
        assert np.ptp(part.vertices["uv"][part.triangles], axis=1).max() < 0.6
        assert np.array_equal(part.vertices["position"], whole["position"][sources])
        slides = (part.vertices["uv"] - whole["uv"][sources] + 0.5) % 1 - 0.5
        assert np.abs(slides * 2 * np.pi * (1.5, 0.5)).max() <= 1.5 * error


def test_a_flat_face_keeps_its_outline_and_the_border_between_its_materials():
    plain = sheet()
    loose = plain.vertices[plain.triangles]
    loose["material"][(np.abs(corners(plain).mean(axis=1)[:, :2] - 0.5) < 0.25).all(axis=1)] = RED
    chain = detail_chain(Part(loose.ravel(), np.arange(loose.size).reshape(-1, 3)))
    part = chain[level_at(chain, 0.01 / STANDARD_PIXEL)].part
    areas, is_red = (
        trimesh.triangles.area(corners(part)),
        part.vertices["material"][part.triangles[:, 0]] == RED,
    )
    assert len(areas) < 60
    assert (areas[is_red].sum(), areas.sum()) == pytest.approx((0.25, 1), abs=0.005)


def test_a_straight_limb_keeps_vertices_where_its_traits_change():
    part = sheet()
    bend = np.interp(part.vertices["position"][:, :1], (0.45, 0.55), (0, 1))
    chain = detail_chain(part, bend)
    level = chain[level_at(chain, 0.02 / STANDARD_PIXEL)]
    blended, exact = (
        bend[level.sources][level.part.triangles].mean(axis=1)[:, 0],
        corners(level.part).mean(axis=1)[:, 0],
    )
    wrong = np.abs(blended - np.interp(exact, (0.45, 0.55), (0, 1))) @ trimesh.triangles.area(
        corners(level.part)
    )
    assert len(level.part.triangles) < len(part.triangles) / 4 and wrong < 0.02


@pytest.mark.parametrize("make", [wall, bush])
def test_loose_pieces_cover_as_much_at_every_level(make):
    chain = detail_chain(part := make())
    low, high = corners(part).min(axis=(0, 1)), corners(part).max(axis=(0, 1))
    assert len(chain) > 3 and len(chain[-1].part.triangles) <= 12
    whole = silhouette(part)
    for level in chain[1:]:
        assert 0.6 < silhouette(level.part) / whole < 1.6 or len(level.part.triangles) <= 12
        assert (corners(level.part) >= low).all() and (corners(level.part) <= high).all()


def test_thin_parts_neither_vanish_nor_swell():
    chain = detail_chain(part := mast())

    def thin_area(part):
        return trimesh.triangles.area(corners(part))[
            part.vertices["material"][part.triangles[:, 0]] == BLUE
        ].sum()

    levels = [level for level in chain[1:] if len(level.part.triangles) > 12]
    assert levels[-1].error > 0.1
    for level in levels:
        assert 0.5 < thin_area(level.part) / thin_area(part) < 1.3
        assert corners(level.part)[..., 1].min() < -1.2 + level.error


def test_overlapping_triangles_get_levels_between_the_whole_and_a_box():
    chain = detail_chain(faces(np.random.default_rng(0).uniform(-1, 1, (1200, 3, 3)), RED))
    assert sum(12 < len(level.part.triangles) <= 300 for level in chain) >= 2


def test_a_few_levels_are_chosen_from_many(ring_chain):
    every, few = shown_levels(ring_chain, 2, 900), shown_levels(ring_chain, 2, 900, most=3)
    assert list(every.values()) == [*(level.shown_from(2) for level in ring_chain[1 : len(every)]), 900]
    assert len(few) == 3 < len(every) and list(few.values()) == [
        *(every[number - 1] for number in list(few)[1:]),
        900,
    ]


def test_a_mesh_that_cannot_be_simpler_stays_as_it_is():
    cube = box((0, 0, 0), (1, 1, 1))
    assert [level.part for level in detail_chain(cube)] == [cube]
