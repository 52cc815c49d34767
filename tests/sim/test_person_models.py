from itertools import pairwise

import numpy as np
import pytest

from tests import rigs
from tests.gltf_files import SQUARE, GltfFile
from tests.maps import REAL_MAPS, real_map, real_model
from vkcity import InputError
from vkcity.model.imported import load_model
from vkcity.model.material_table import MaterialTable
from vkcity.model.skeletons import FIGURE_BOX, FIGURE_HEIGHT, KNEE, POSE_FULL, STRIDE
from vkcity.render.features.indoor_crowd.placing import PackedTracks, PlacedTracks
from vkcity.sim.indoors.gait import Gait, person_tracks
from vkcity.sim.indoors.tracks import TrackTable
from vkcity.sim.people.model import person_model

STANDING, SITTING, TYPING = (0, 0, 0, 0), (0, 0, 1, 0), (0, 0, 1, 1)
SCALE = FIGURE_HEIGHT / rigs.HEIGHT
MANNEQUINS = {
    "plain": {},
    "sideways, in centimetres, with root motion": {"yaw": 90, "unit": 0.01, "root_motion": True},
    "backwards": {"yaw": 180},
}


def person(path):
    return person_model(load_model(path, MaterialTable()), path.name)


def points(model, pose, level=0):
    return model.levels[level].meshes.posed(pose).vertices["position"] * FIGURE_BOX * model.stretch


def sliding(places):
    """How far the lowest vertices move from each of these moments to the next, at the median."""
    soles = [(after - now)[now[:, 1] < now[:, 1].min() + 0.005] for now, after in pairwise(places)]
    return np.median([np.linalg.norm(each[:, ::2], axis=1).min() for each in soles])


def walked(model, steps=40):
    """Its points in the world through one cycle, and the metres of each step."""
    step = STRIDE * FIGURE_BOX[1] * model.stretch[1] / model.cadence / steps
    return [np.add(points(model, (at / steps, 1, 0, 0)), (at * step, 0, 0)) for at in range(steps + 1)], step


@pytest.mark.parametrize("name", MANNEQUINS)
def test_a_model_stands_at_full_height_faces_ahead_and_keeps_its_own_stride(tmp_path, name):
    model = person(rigs.mannequin(tmp_path / "own.gltf", **MANNEQUINS[name]))
    x, y, z = points(model, STANDING).T
    assert (y.min(), y.max(), np.ptp(z)) == pytest.approx((0, FIGURE_HEIGHT, 1.8 * SCALE), abs=0.005)
    assert (x[y < 0.01].min(), x[y < 0.01].max()) == pytest.approx((-0.06 * SCALE, 0.2 * SCALE), abs=0.01)
    places, step = walked(model)
    assert 40 * step == pytest.approx(rigs.STRIDE * SCALE, rel=0.01) and sliding(places) < 0.03 * step
    assert np.allclose(points(model, (0, 1, 0, 0)), points(model, (1, 1, 0, 0)), atol=1e-4)
    assert max(abs(points(model, (at, 1, 0, 0))[:, 0].mean()) for at in (0, 0.3, 0.9)) < 0.1


@pytest.mark.parametrize("yaw", [0, -90])
def test_a_rig_with_no_walk_lowers_its_arms_walks_and_sits_on_its_own_joints(tmp_path, yaw):
    model = person(rigs.mannequin(tmp_path / "own.gltf", yaw, walks=False))
    places, step = walked(model)
    assert np.ptp(points(model, STANDING)[:, 2]) < 0.8 and sliding(places) < 0.2 * step
    assert max(np.ptp(each[each[:, 1] < 0.3, 0]) for each in places) > 0.7
    x, y, _ = points(model, SITTING).T
    thigh = (rigs.HIP - rigs.KNEE) * SCALE
    assert (y.min(), y.max()) == pytest.approx((0, FIGURE_HEIGHT - thigh), abs=0.01)
    assert x[y < 0.01].max() == pytest.approx(thigh + 0.2 * SCALE, abs=0.01)


def test_the_cesium_man_walks_without_sliding_sits_and_stays_in_his_box():
    model = person(real_model("cesium_man.gltf"))
    places, step = walked(model)
    assert sliding(places) < 0.1 * step
    assert all(abs(each[:, 1].min()) < 0.005 and 1.6 < each[:, 1].max() < 1.85 for each in places)
    x, y, z = points(model, TYPING).T
    for side in (
        z < 0,
        z > 0,
    ):  # Each knee is ahead of the hips, with its shin below it, and each hand above.
        assert 0.2 < x[side & (y < KNEE / 2)].min() < 0.4 < x[side & (y > KNEE + 0.2)].max()
    for pose in np.random.default_rng(0).random((10, 4)).round(1):
        assert (np.abs(model.levels[0].meshes.posed(pose).vertices["position"] - (0, 0.5, 0)) < 0.505).all()
        assert np.allclose(*(np.ptp(points(model, pose, level), axis=0) for level in (0, 1)), atol=0.03)


def test_a_skin_is_placed_by_its_joints_and_not_by_its_node():
    model = person(real_map("skinned.glb", REAL_MAPS.parent / "cases" / "models"))
    assert np.ptp(points(model, STANDING), axis=0) == pytest.approx((0.3, 1.8, 0.5), abs=0.001)


def test_a_model_that_cannot_stand_is_refused(tmp_path):
    for name, corners in {
        "no height": SQUARE[:, [0, 2, 1]],
        "limit is 20 m": SQUARE * np.float32((40, 1, 1)),
    }.items():
        (file := GltfFile()).mesh(corners)
        with pytest.raises(InputError, match=f"flat.glb cannot be a person.*{name}"):
            person(file.save(tmp_path / "flat.glb"))


def test_feet_stay_put_indoors_at_each_persons_height(tmp_path):
    model, gaits = (
        person(rigs.mannequin(tmp_path / "own.gltf")),
        [Gait(n).start((0j, 0), 1) for n in (1, 2, 3)],
    )
    for gait in gaits:
        gait.walk([(20 + 0j, 0)])
    tracks = PackedTracks.of(TrackTable.of(person_tracks(gaits), 1, 0, 600)).suiting(model)
    placed, meshes, places = PlacedTracks(tracks, 0, model.cadence), model.levels[0].meshes, []
    for time in np.arange(5, 6, 0.05):
        placed.move(time, np.zeros((6, 7)), 0)
        places.append([
            meshes.posed(each["pose"] / POSE_FULL).vertices["position"] * each["size"] + each["position"]
            for each in placed.instances
        ])  # fmt: skip
    assert np.ptp(placed.instances["size"][:, 1]) > 0.1
    assert max(map(sliding, np.swapaxes(places, 0, 1))) < 0.001
