"""Animated objects, against the glTF specification's formulas."""

import numpy as np
import pytest
import trimesh

from tests import rigs
from tests.maps import real_model
from tests.render.objects.samples import SIZE, snowy_town
from tests.render.samples import arrays, assert_same, rays
from vkcity import Camera, InputError
from vkcity.export.assembly import GltfAssembly
from vkcity.formats.gltf import Gltf
from vkcity.sensors.datasets.objects import with_posed_objects

PLACE = np.array((40.0, 900.0, -30.0))


@pytest.fixture(scope="module")
def crane(tmp_path_factory):
    return rigs.crane(tmp_path_factory.mktemp("rig") / "crane.gltf")


def in_the_sky(height, metres):
    """A camera that looks up at an object at PLACE."""
    middle = np.add(PLACE, (0, height, 0))
    return Camera(middle + np.multiply((0.3, -0.1, 1), metres), middle, 50)


def assert_shows(frame, instance, mesh, within):
    expected, shows = rigs.depths(mesh, frame.camera, SIZE), frame.instance == instance
    both = shows & np.isfinite(expected)
    assert both.sum() > 300 and (shows != np.isfinite(expected)).sum() < 0.02 * both.sum()
    assert np.quantile(np.abs(frame.depth[both] - expected[both]), 0.9) < within


@pytest.mark.parametrize(("given", "number"), [("swing", 0), (1, 1), ("Ease", 2)])
def test_every_kind_of_key_is_drawn_and_met_by_rays_as_specified(renderer, crane, given, number):
    world, camera, scale = renderer.world, in_the_sky(1.6, 5), (1.2, 1, 0.8)
    instance = world.add(crane, PLACE, scale=scale, animation=given)
    for time in (0.1, 0.499, 0.5, 0.83, 1.37, 1e6 + 0.7, -0.2):
        frame = renderer.render(camera, time)
        mesh = rigs.posed(crane, number, time).apply_scale(scale).apply_translation(PLACE)
        assert_shows(frame, instance, mesh, 0.005)
        met = world.raycast_many(camera.eye, rays(camera, SIZE).reshape(-1, 3)).instance == instance
        assert (met != (frame.instance == instance).ravel()).sum() < 5


def test_the_cesium_man_is_drawn_as_specified_near_and_far(renderer):
    path = real_model("cesium_man.gltf")
    instance = renderer.world.add(path, PLACE, animation=0)
    meshes = {time: rigs.posed(path, 0, time).apply_translation(PLACE) for time in (0.31, 1.2)}
    for time, mesh in meshes.items():
        assert_shows(renderer.render(in_the_sky(0.75, 1.7), time), instance, mesh, 0.003)
    renderer.change(snowy_town(shading="flat"))
    for time, mesh in meshes.items():
        assert (seen := renderer.render(far := in_the_sky(0.75, 12), time).instance == instance).sum() > 20
        assert (seen != np.isfinite(rigs.depths(mesh, far, SIZE))).sum() < seen.sum() / 2


def test_normals_follow_a_mirrored_and_stretched_part(renderer, crane, tmp_path):
    """Flat shading gives each face the colour of its normal."""
    camera, still = in_the_sky(1.6, 5), tmp_path / "still.glb"
    instance = renderer.world.add(crane, PLACE, animation="Jerk")
    animated = renderer.render(camera, 1.4)
    mesh = rigs.posed(crane, 1, 1.4)
    mesh.fix_normals(multibody=True)
    mesh.export(still)
    renderer.world.move(instance, model=still, animation=None)
    difference = np.abs(animated.color.astype(int) - renderer.render(camera, 1.4).color).max(axis=2)
    assert np.quantile(difference[animated.instance == instance], 0.8) <= 2


def test_boxes_and_exports_follow_the_pose(renderer, crane, tmp_path):
    world = renderer.world
    instance, mesh = world.add(crane, PLACE, animation="Swing"), rigs.posed(crane, 0, 0.9)
    seen = with_posed_objects(renderer.render(in_the_sky(1.6, 5), 0.9).id_buffer, world.objects)
    [box] = seen.instances[seen.ids == instance]
    assert box["size"] == pytest.approx(mesh.extents, abs=0.005)
    GltfAssembly(gltf := Gltf(), world.source.materials).add_objects(world.objects)
    (tmp_path / "out.glb").write_bytes(gltf.to_glb())
    assert trimesh.load(tmp_path / "out.glb").bounds == pytest.approx(mesh.bounds + PLACE, abs=0.005)


@pytest.mark.parametrize("light", ["by_day", "by_night"])
def test_shadows_follow_the_pose_and_no_earlier_frame(request, crane, light):
    renderer = request.getfixturevalue(light)
    world, street = renderer.world, renderer.view("street")
    place = np.multiply(street.eye + 8 * street.basis()[2], (1, 0, 1))
    camera = Camera(np.add(place, (0.1, 9, 0.1)), place, 70)
    bare = [renderer.render(camera, time).color.astype(int) for time in (0.7, 1.2)]
    instance = world.add(crane, place, scale=1.5, animation="Jerk")
    frames = [renderer.render(camera, time) for time in (0.7, 1.2)]
    ground = (frames[0].instance != instance) & (frames[1].instance != instance)
    first, second = (
        (own - frame.color).sum(axis=2)[ground] > 9 for own, frame in zip(bare, frames, strict=True)
    )
    assert (first & ~second).sum() > 20 and (second & ~first).sum() > 20
    assert_same(arrays(renderer.render(camera, 0.7)), arrays(frames[0]))


def test_an_animation_that_cannot_play_is_refused(renderer, crane, tmp_path):
    with pytest.raises(InputError, match=r"crane.gltf has no animation 'Run'.* 0 \('Swing'\), 1"):
        renderer.world.add(crane, PLACE, animation="Run")
    file = rigs.RiggedFile()
    file.node(mesh=file.mesh())
    with pytest.raises(InputError, match=r"no animation 0\. It has none"):
        renderer.world.add(file.save(tmp_path / "still.gltf"), PLACE, animation=0)
    file.animation("Elsewhere", (file.node(), "scale", "LINEAR", [0, 1], [(1, 1, 1), (2, 2, 2)]))
    file.animation("Long", (0, "scale", "LINEAR", range(20_000), [(1, 1, 1)] * 20_000))
    for name, message in {"Elsewhere": "moves no node that has a mesh", "Long": "limit is 16,384"}.items():
        with pytest.raises(InputError, match=message):
            renderer.world.add(file.save(tmp_path / f"{name}.gltf"), PLACE, animation=name)
    assert not renderer.world.objects
