import numpy as np
import pytest
import trimesh
from trimesh.transformations import rotation_matrix

from tests.gltf_files import GltfFile, saved_mesh
from tests.maps import real_model
from vkcity.model.imported import bounding_box, model_file
from vkcity.model.material_table import MaterialTable
from vkcity.sim.car_fitting import fit_car
from vkcity.sim.models import car_instances, car_levels

UP, RIGHT = (0, 1, 0), (1, 0, 0)


def lorry():
    """4 m long and facing +Z, where its cab is its highest part."""
    bounds = [(-0.9, 0, -2), (0.9, 1, 1)], [(-0.9, 0, 1), (0.9, 1.5, 2)]
    return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bounds])


def driven(path):
    """Its vertices in metres, facing +X, on the origin."""
    turn, scale, _ = fit_car(file := model_file(path))
    points = file.asset.mesh.positions @ turn.T * scale
    return points - bounding_box(points)[1]


@pytest.mark.parametrize(
    ("degrees", "axis"), [(0, UP), (90, UP), (37, UP), (-20, UP), (-90, UP), (90, RIGHT)]
)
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
    path = str(real_model("CesiumMilkTruck.glb"))
    size = car_instances(np.ones(1, np.uint32), path)["size"][0]
    points = car_levels(path, MaterialTable())[0].meshes.vertices["position"] * size
    assert np.ptp(points, axis=0) == pytest.approx((3.66, 1.94, 2.1), abs=0.01)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("name", ["car_taxi.gltf", "CesiumMilkTruck.glb"])
def test_a_real_car_that_is_turned_drives_forwards(tmp_path, name, degrees):
    """The taxi's wheels are named. The truck has only its bonnet, which cannot overrule glTF's +Z."""
    asset, file = model_file(real_model(name)).asset, GltfFile()
    forwards = driven(real_model(name))
    front = forwards[forwards[:, 0] > 0.7 * forwards[:, 0].max()]
    assert name == "car_taxi.gltf" or front[:, 1].max() < 0.7 * forwards[:, 1].max()
    turned = forwards @ rotation_matrix(np.radians(degrees), UP)[:3, :3].T
    for node in np.unique(asset.mesh.nodes):
        triangles = asset.mesh.triangles[asset.mesh.nodes[asset.mesh.triangles[:, 0]] == node]
        child = file.add("nodes", mesh=file.mesh(turned.astype("f4"), triangles.astype("u4")))
        file.add("nodes", name=asset.nodes.names[node], children=[child])
    points = driven(file.save(tmp_path / name))
    way = -1 if (name, degrees) == ("CesiumMilkTruck.glb", 90) else 1
    assert points[:, 0] @ points[:, 1] == pytest.approx(way * forwards[:, 0] @ forwards[:, 1], rel=0.01)


def test_a_rider_who_is_higher_than_long_stays_upright(tmp_path):
    points = driven(saved_mesh(tmp_path / "rider.glb", trimesh.creation.box((0.6, 2.2, 2))))
    assert np.ptp(points, axis=0) == pytest.approx((2, 2.2, 0.6))
