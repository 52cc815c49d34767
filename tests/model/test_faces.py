import numpy as np
import shapely
import trimesh

from vkcity.model.builder import box, face_normals, fit, squeeze, weld
from vkcity.model.faces import Faces, fit_faces, front_quads, grid_quads, join_faces
from vkcity.model.polygons import Polygons
from vkcity.model.triangulation import delaunay, triangulate


def corners_of(meshes, number):
    first, count, base = meshes.table[number].tolist()
    return meshes.vertices[base + meshes.indices[first : first + count]].reshape(-1, 3)


def test_each_group_stretches_back_to_its_own_faces_and_normals():
    random = np.random.default_rng(1)
    corners, group = random.uniform(-5, 5, (40, 3, 3)), random.choice([0, 2, 3], 40)
    bases, sizes = random.uniform(-1, 1, (5, 3)) - (0, 6, 0), random.uniform(12, 40, (5, 3))
    meshes = fit_faces([Faces(corners, np.arange(40), group, face_normals(corners))], bases, sizes)
    assert len(meshes.table) == 5 and not meshes.table["index_count"][[1, 4]].any()
    for number in (0, 2, 3):
        found, own = corners_of(meshes, number), corners[group == number]
        np.testing.assert_allclose(found["position"] * sizes[number] + bases[number], own, atol=1e-5)
        normals = trimesh.unitize(found["normal"][:, 0, :3] / sizes[number])
        np.testing.assert_allclose(normals, trimesh.triangles.normals(own)[0], atol=2e-3)
        assert found["material"][:, 0].tolist() == np.flatnonzero(group == number).tolist()


def test_faces_of_any_number_of_corners_are_covered_once():
    angles = np.arange(6) * np.pi / 3
    hexagon = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)[None]
    square = front_quads(0, 2, 0, 2, 0)
    mixed = join_faces([Faces(square, 0, group=1), Faces(square[:, (0, 1, 2, 0)], 0, group=2)])
    parts = [faces._replace(normals=(0, 0, 1)) for faces in (Faces(hexagon, 0), mixed)]
    meshes = fit_faces(parts, np.zeros((3, 3)), np.ones((3, 3)))
    areas = [trimesh.triangles.area(corners_of(meshes, number)["position"]).sum() for number in range(3)]
    np.testing.assert_allclose(areas, (1.5 * 3**0.5, 4, 2), rtol=1e-6)
    assert meshes.table["index_count"].tolist() == [12, 6, 3]


def test_a_fitted_box_is_the_closed_unit_box():
    corners = corners_of(fit([box((-1, 0, -3), (1, 4, 3))], (2, 4, 6)), 0)
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners["position"]))
    assert mesh.is_volume and np.isclose(mesh.volume, 1)
    np.testing.assert_allclose(mesh.bounds, [(-0.5, 0, -0.5), (0.5, 1, 0.5)])
    np.testing.assert_allclose(corners["normal"][:, 0, :3], mesh.face_normals)


def test_welding_keeps_every_triangle():
    part = squeeze(box((0, 0, 0), (1, 2, 3)), (1, 2, 3), (0.5, 0, 1.5))
    part.vertices["normal"] = part.vertices["uv"] = 0
    welded = weld(part)
    assert len(welded.vertices) == 8
    assert np.array_equal(welded.vertices[welded.triangles], part.vertices[part.triangles])


def test_grid_quads_and_triangles_tile_their_shapes():
    cells = shapely.polygons(grid_quads(np.moveaxis(np.indices((3, 4)), 0, -1)))
    assert len(cells) == 6 and shapely.union_all(cells).equals(shapely.box(0, 0, 2, 3))
    shapes = np.array([shapely.box(0, 0, 5, 4) - shapely.box(1, 1, 2, 3), shapely.Point(9, 9).buffer(2)])
    polygons = Polygons.from_shapely(shapes)
    for corners, is_ccw in ((polygons.points[triangulate(polygons)], True), (delaunay(shapes)[1], False)):
        triangles = shapely.polygons(corners)
        assert np.isclose(shapely.area(triangles).sum(), shapely.area(shapes).sum())
        assert shapely.union_all(triangles).equals(shapely.union_all(shapes))
        assert (shapely.is_ccw(shapely.linearrings(corners)) == is_ccw).all()
