import numpy as np
import pytest

from tests import rigs
from tests.gltf_files import SQUARE, GltfFile
from tests.maps import REAL_MAPS, real_map, real_model
from tests.rigs import sliding
from vkcity import InputError
from vkcity.formats.models.reader import read_model
from vkcity.model.imported import load_model
from vkcity.model.material_table import MaterialTable
from vkcity.model.skeletons import FIGURE_BOX, FIGURE_HEIGHT, KNEE, STRIDE
from vkcity.sim.people.model import person_model
from vkcity.sim.people.posing import pose_figure

TYPING = (0, 0, 1, 1)
SCALE = FIGURE_HEIGHT / rigs.HEIGHT
MANNEQUINS = {
    "plain": {},
    "sideways, in centimetres, with root motion": {"yaw": 90, "unit": 0.01, "root_motion": True},
    "backwards": {"yaw": 180},
    "named, after a walk backwards": {"walks": {"Walk_Back": -1, "Standing Walk Forward": 1}},
    "with a cane": {"cane": True},
}


def person(path):
    return person_model(load_model(path, MaterialTable()), path.name)


def figure(path):
    """Its stride, and its points in each frame of its walk, when it stands, and when it sits."""
    mesh, stride, _ = pose_figure(read_model(path))
    walk, (standing, *_, seated), _ = map(mesh.bound.points_in, mesh.clips)
    return stride, walk, standing, seated


def slip(walk, stride):
    """How far its soles move, as a share of the ground that it covers."""
    covered = np.linspace(0, stride, len(walk))
    return sliding(walk + covered[:, None, None] * (1, 0, 0)) / covered[1]


@pytest.mark.parametrize("name", MANNEQUINS)
def test_a_model_stands_at_full_height_faces_ahead_and_keeps_its_own_stride(tmp_path, name):
    stride, walk, standing, _ = figure(rigs.mannequin(tmp_path / "own.gltf", **MANNEQUINS[name]))
    x, y, z = standing.T
    assert (y.min(), y.max(), np.ptp(z)) == pytest.approx((0, FIGURE_HEIGHT, 1.8 * SCALE), abs=0.005)
    assert (x[y < 0.01].min(), x[y < 0.01].max()) == pytest.approx((-0.06 * SCALE, 0.2 * SCALE), abs=0.01)
    assert stride == pytest.approx(rigs.STRIDE * SCALE, rel=0.01) and slip(walk, stride) < 0.03
    assert np.allclose(walk[0], walk[-1], atol=1e-4) and np.abs(walk[..., 0].mean(axis=1)).max() < 0.2


@pytest.mark.parametrize("keys", [{}, {"yaw": -90}, {"cane": True}, {"walks": {"mixamo.com": -1}}], ids=str)
def test_a_rig_with_no_walk_ahead_lowers_its_arms_walks_and_sits_on_its_own_joints(tmp_path, keys):
    stride, walk, standing, seated = figure(rigs.mannequin(tmp_path / "own.gltf", **{"walks": {}} | keys))
    assert np.ptp(standing[:, 2]) < 0.8 and slip(walk, stride) < 0.2
    assert max(np.ptp(each[each[:, 1] < 0.3, 0]) for each in walk) > 0.7
    x, y, _ = seated.T
    thigh = (rigs.HIP - rigs.KNEE) * SCALE
    assert y.max() == pytest.approx(FIGURE_HEIGHT - thigh, abs=0.01)
    assert x[np.abs(y) < 0.01].max() == pytest.approx(thigh + 0.2 * SCALE, abs=0.01)


@pytest.mark.parametrize(
    "channel",
    [
        (1, "translation", "LINEAR", [0, 1], [(0, 0, 0), (1, 0, 0)]),
        (0, "rotation", "LINEAR", [0, 1, 2, 3], rigs.turn("y", [0, 120, 240, 360])),
        (0, "scale", "LINEAR", [0, 1], [(0, 0, 0), (1, 1, 1)]),
    ],
    ids=["camera", "turntable", "spawn"],
)
def test_a_statue_walks_as_it_would_without_an_animation_that_is_no_gait(tmp_path, channel):
    file = rigs.RiggedFile()
    file.node(mesh=file.surface(rigs.posed(rigs.mannequin(tmp_path / "rig.gltf"), 0, 0)))
    file.node()
    _, plain, _, _ = figure(file.save(tmp_path / "plain.glb"))
    file.animation("Take 001", channel)
    assert np.allclose(figure(file.save(tmp_path / "animated.glb"))[1], plain)
    assert np.ptp(plain[..., 0], axis=0).max() > 0.5


def test_the_cesium_man_walks_without_sliding_sits_and_stays_in_his_box():
    model = person(real_model("cesium_man.gltf"))

    def points(pose, level=0):
        return model.levels[level].meshes.posed(pose).vertices["position"] * FIGURE_BOX * model.stretch

    walk = np.array([points((phase, 1, 0, 0)) for phase in np.linspace(0, 1, 41)])
    assert slip(walk, STRIDE * FIGURE_BOX[1] * model.stretch[1] / model.cadence) < 0.1
    assert all(abs(each[:, 1].min()) < 0.005 and 1.6 < each[:, 1].max() < 1.85 for each in walk)
    x, y, z = points(TYPING).T
    # Each knee is ahead of the hips, with its shin below it, and each hand above.
    for side in (z < 0, z > 0):
        assert 0.2 < x[side & (y < KNEE / 2)].min() < 0.4 < x[side & (y > KNEE + 0.2)].max()
    for pose in np.random.default_rng(0).random((10, 4)).round(1):
        assert (np.abs(model.levels[0].meshes.posed(pose).vertices["position"] - (0, 0.5, 0)) < 0.505).all()
        assert np.allclose(*(np.ptp(points(pose, level), axis=0) for level in (0, 1)), atol=0.03)


def test_what_sitting_takes_below_the_ground_lies_on_it(tmp_path):
    meshes = person(rigs.mannequin(tmp_path / "own.gltf", cane=True)).levels[0].meshes
    x, y, _ = meshes.posed(TYPING).vertices["position"].T
    assert y[x.argmax()] == y.min() == meshes.skin.extent(TYPING)[0, 1] == 0


def test_a_skin_is_placed_by_its_joints_and_not_by_its_node():
    _, _, standing, _ = figure(real_map("skinned.glb", REAL_MAPS.parent / "cases" / "models"))
    assert np.ptp(standing, axis=0) == pytest.approx((0.3, 1.8, 0.5), abs=0.001)


def test_a_model_that_cannot_stand_is_refused(tmp_path):
    for name, corners in {
        "no height": SQUARE[:, [0, 2, 1]],
        "limit is 20 m": SQUARE * np.float32((40, 1, 1)),
    }.items():
        (file := GltfFile()).mesh(corners)
        with pytest.raises(InputError, match=f"flat.glb cannot be a person.*{name}"):
            person(file.save(tmp_path / "flat.glb"))
