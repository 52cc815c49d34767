import numpy as np
import pytest
import trimesh
from trimesh.transformations import rotation_matrix

from tests.gltf_files import saved_mesh
from tests.maps import real_model
from vkcity.model.material_table import MaterialTable
from vkcity.sim.models import car_instances, car_levels

UP, RIGHT = (0, 1, 0), (1, 0, 0)


def lorry():
    """4 m long and facing +Z, where its cab is its highest part."""
    bounds = [(-0.9, 0, -2), (0.9, 1, 1)], [(-0.9, 0, 1), (0.9, 1.5, 2)]
    return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bounds])


def driven(path):
    """Its vertices in metres, facing +X."""
    size = car_instances(np.ones(1, np.uint32), str(path))["size"][0]
    return car_levels(str(path), MaterialTable())[0].meshes.vertices["position"] * size


@pytest.mark.parametrize(("degrees", "axis"), [(0, UP), (90, UP), (37, UP), (-20, UP), (90, RIGHT)])
def test_a_car_drives_along_its_long_axis_at_its_own_size(tmp_path, degrees, axis):
    turned = lorry().apply_transform(rotation_matrix(np.radians(degrees), axis)).apply_translation((7, 3, 1))
    points = driven(saved_mesh(tmp_path / "lorry.glb", turned))
    assert (*points.min(axis=0), *points.max(axis=0)) == pytest.approx((-2, 0, -0.9, 2, 1.5, 0.9), abs=1e-3)
    assert points[points[:, 1] > 1.4, 0].min() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_a_car_in_other_units_is_as_large_as_fits(tmp_path, scale):
    points = driven(saved_mesh(tmp_path / "lorry.glb", lorry(), scale=[scale] * 3))
    assert np.ptp(points, axis=0) == pytest.approx(np.array([4, 1.5, 1.8]) * 2.1 / 1.8)


def test_a_real_truck_whose_length_is_along_x_does_not_drive_sideways():
    assert np.ptp(driven(real_model("CesiumMilkTruck.glb")), axis=0) == pytest.approx(
        (3.66, 1.94, 2.1), abs=0.01
    )
