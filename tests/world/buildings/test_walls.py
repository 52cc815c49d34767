import numpy as np
import pytest
import shapely

from tests.world.buildings.samples import area_vectors, corners_of, in_world, old_town, town
from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.walls import wall_batches


def each_shape(buildings, step):
    """Shapes with rooms, one at a time: each one's number, instance, vertices and triangles."""
    masses = Masses(buildings)
    for shape in np.flatnonzero(buildings.shapes["floors"])[::step]:
        (batch,) = wall_batches(masses, np.array([shape]))
        instance, vertices, local = corners_of(batch.instances, batch.levels[0].meshes)
        yield shape, batch.instances[0], vertices, in_world(batch.instances[instance], local)


@pytest.mark.parametrize(("sample", "step"), [(town, 7), (old_town, 1)])
def test_roofs_tile_their_polygons_and_face_up(sample, step):
    outlines = sample().outlines.to_shapely()
    for shape, _, vertices, triangles in each_shape(sample(), step):
        roof = triangles[vertices["material"][:, 0] == SECONDARY]
        np.testing.assert_allclose(roof[..., 1], sample().shapes["top"][shape], atol=1e-4)
        assert area_vectors(roof)[:, 1].sum() == pytest.approx(outlines[shape].area, rel=1e-5)
        assert area_vectors(roof)[:, 1].min() > -1e-3
        tiles = shapely.union_all(shapely.make_valid(shapely.polygons(roof[..., ::2])))
        assert (tiles ^ outlines[shape]).area < 0.01


@pytest.mark.parametrize(("sample", "step"), [(town, 7), (old_town, 1)])
def test_walls_face_out_and_carry_their_own_window_grids(sample, step):
    buildings = sample()
    outlines = buildings.outlines
    for shape, instance, vertices, triangles in each_shape(buildings, step):
        first, floors = buildings.shapes[["first_floor", "floors"]][shape].tolist()
        assert instance["grid"][2:].tolist() == [floors, first]
        for edge in outlines.edges_of(np.array([shape])):
            right, left = outlines.points[edge], outlines.points[outlines.following[edge]]
            at_right, at_left = (
                np.abs(triangles[..., ::2] - end).max(axis=2) < 1e-3 for end in (right, left)
            )
            wall = (at_right | at_left).all(axis=1)
            area = outlines.lengths[edge] * instance["size"][1]
            np.testing.assert_allclose(
                area_vectors(triangles[wall]).sum(axis=0)[::2] / area, outlines.normals[edge], atol=1e-4
            )

            corners = vertices[wall]
            assert (corners["material"] == PRIMARY).all() == (buildings.bays[edge] > 0)
            if not buildings.bays[edge]:
                continue
            shared = not corners["cell"].any()
            u = corners["uv"][..., 0] * (
                instance["grid"][int(corners["normal"][0, 0, 0] != 0)] if shared else 1
            )
            assert np.array_equal(u, at_right[wall] * buildings.bays[edge])
            if not shared:
                assert set(corners["uv"][..., 1].ravel()) == {first, first + floors}
                assert corners["cell"][0, 0] @ (buildings.bays[edge], 0) == pytest.approx(
                    outlines.lengths[edge], rel=1e-3
                )
