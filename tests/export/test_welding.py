import numpy as np

from vkcity.export.triangles import Triangles
from vkcity.export.welding import joined, welded
from vkcity.model.materials import Pattern, pack_material


def test_equal_corners_are_shared_within_a_group_and_every_triangle_is_kept():
    random = np.random.default_rng(3)
    points = np.hstack([random.integers(-9, 9, (40, 3)), np.tile([0, 1, 0, 0, 0], (40, 1))]).astype(float)
    corners, groups = points[random.integers(0, 40, (900, 3))], random.integers(0, 3, 900)
    corners[::2] = np.where(corners[::2] == 0, -0.0, corners[::2])
    materials = np.full((900, 3), pack_material(Pattern.LAND, 0x808080), np.uint32)
    positions = corners[..., :3]
    has_area = np.cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0]).any(axis=1)

    pieces = list(welded(Triangles(corners, materials, groups, materials)))
    assert [piece.group for piece in pieces] == [0, 1, 2]
    expected = [positions[has_area & (groups == group)] for group in range(3)]
    assert [len(piece.vertices) for piece in pieces] == [
        len(np.unique(own.reshape(-1, 3), axis=0)) for own in expected
    ]
    whole = joined(pieces)
    assert np.array_equal(whole.vertices[whole.faces], np.concatenate(expected))
    assert not list(welded(Triangles(corners, materials, groups, materials).take(~has_area)))
