"""A GPU's code paths on the driver at hand, and their pipelines in AMD's compiler."""

import os
import pickle
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests import rigs
from tests.gltf_files import SQUARE, GltfFile
from tests.maps import real_map
from tests.render.lights.samples import bathroom, look
from vkcity import InputError, Renderer, load_scene, marching_cubes
from vkcity.app.window import screen
from vkcity.gpu import memory, schedule
from vkcity.gpu.binding import vk
from vkcity.gpu.device import open_device
from vkcity.gpu.pipelines import PLAIN, Formats, pipeline
from vkcity.gpu.traits import GPU
from vkcity.render import selftest
from vkcity.render.programs import load_shaders
from vkcity.render.selftest import pictures
from vkcity.scene.loading import bundled_scenes
from vkcity.world.lighting.shadowing import mirrors_of

ARRAYS = ("color", "depth", "normal", "instance", "semantic")
TOWN = {"city.buildings": 300, "seed": 5}
OTHERS = {
    "rain": ("city_night", ("street",), {**TOWN, "weather.kind": "rain", "render.quality": "low"}),
    "massing": ("city", ("aerial", "room"), {**TOWN, "render.shading": "flat"}),
    "mirror": ("office", ("mirror",), {"sky.hour": 22}),
    "flat planets": ("planets", ("orbit",), {"render.shading": "flat"}),
}
RADV = Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json")
BUILD_ON_RADV = """
import pickle, sys
from vkcity.gpu import device, pipelines
device.Queue = lambda *_: None  # The null device makes no timeline semaphore.
radv = device.open_device()
assert "radv" in radv.adapter.driver, radv.adapter
keys = pickle.load(sys.stdin.buffer)
made = [pipelines.pipeline(radv, dict(code), dict(constants), *rest) for code, constants, *rest in keys]
print(sum(bool(each._handle.result()) for each in made))
"""


@contextmanager
def gpu_paths():
    """Every new allocation is also filled with random bytes, as a GPU's may be."""
    allocate, new_block, random = memory.Memory.allocate, memory.Memory._new_block, np.random.default_rng(1)
    noise = np.frombuffer(random.bytes(1 << 20), np.uint8)

    def soiled(self, *arguments, **options):
        made = allocate(self, *arguments, **options)
        for start in range(made.offset, end := made.offset + made.size, len(noise)):
            made.block.mapped[start:end][: len(noise)] = noise[: end - start]
        return made

    def mapped(self, kind, size, _place, for_image):
        return new_block(self, kind, size, memory.Place.UPLOAD, for_image)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VKCITY_TRAITS", "gpu")
        if (device := open_device()).is_cpu and all(
            block.mapped is not None for pool in device.memory._pools.values() for block in pool
        ):
            patch.setattr(memory.Memory, "allocate", soiled)
            patch.setattr(memory.Memory, "_new_block", mapped)
        yield device


def mirror(world):
    floor, room = bathroom(world)
    glass = next(each for each in mirrors_of(floor) if each.room == room)
    middle = glass.corners.mean(axis=0)
    world.switch(middle + glass.normal, on=True)
    return look(middle + 0.7 * glass.normal, middle)


def render(scene, views):
    """For each view: a first frame, and a steady one while the clock runs."""
    frames = []
    with Renderer(scene, pictures.SIZE) as renderer:
        for view in views:
            camera = mirror(renderer.world) if view == "mirror" else renderer.view(view)
            for time in (0, 0.05, 0.1):
                frame = renderer.render(camera, time)
                frames.append({name: getattr(frame, name) for name in (*ARRAYS, "stats")})
    return frames


@cache
def on_gpu_paths(name):
    scene, views, overrides = OTHERS.get(name) or (name, pictures.VIEWS[name], {})
    with gpu_paths():
        return load_scene(scene, overrides), views, render(load_scene(scene, overrides), views)


def render_users_things(folder):
    """A restyled office with an animated model, and one with holes and glass: indoors, outdoors and flat."""
    file, holes = GltfFile(), np.dstack([np.full((4, 4, 3), 200), 255 * np.eye(4)]).astype("u1")
    for at, mode in enumerate(("MASK", "BLEND")):
        colour = {"baseColorTexture": {"index": file.texture(holes)}}
        material = file.add("materials", pbrMetallicRoughness=colour, alphaMode=mode, doubleSided=True)
        file.mesh(SQUARE - np.float32((at, 0, 0)), TEXCOORD_0=SQUARE[:, :2], material=material)
    cards, crane = file.save(folder / "cards.glb"), rigs.crane(folder / "crane.gltf")
    restyled = {name: {"colour": "#406080"} for name in ("brick", "road", "roofs")}
    keys = {"city.buildings": 30, "sky.hour": 22, "materials": restyled, "traffic.car_model": cards}
    frames = []
    with Renderer(load_scene("office", keys), pictures.SIZE) as renderer:
        cameras = [mirror(renderer.world), renderer.view("street")]
        for camera in cameras:
            ahead = camera.eye + 0.4 * camera.basis()[2]
            ids = [renderer.world.add(cards, ahead, yaw=45, scale=0.1)]
            ids += [renderer.world.add(crane, ahead - (0, 0.15, 0), scale=0.05, animation=0)]
        for render in ({}, {"shading": "flat", "samples": 2}):
            renderer.change(load_scene("office", keys | {"render": render}))
            drawn = renderer.render_many(cameras, 0.3)
            frames += [{name: getattr(frame, name) for name in ARRAYS} for frame in drawn]
            assert np.isin(ids, frames[-1]["instance"]).all()
    return frames


@pytest.fixture(scope="module")
def users_things(tmp_path_factory):
    with gpu_paths():
        return render_users_things(tmp_path_factory.mktemp("models"))


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert [name for name in ARRAYS if not np.array_equal(one[name], other[name])] == []


@pytest.mark.parametrize("name", [*pictures.VIEWS, *OTHERS])
def test_the_paths_and_what_memory_held_change_no_pixel(name):
    scene, views, found = on_gpu_paths(name)
    assert_same(found, render(scene, views))


def test_nor_do_they_in_a_real_town():
    scene = load_scene(real_map("helsinki.osm.pbf"))
    with gpu_paths():
        found = render(scene, ["street"])
    assert_same(found, render(scene, ["street"]))


def test_nor_do_they_with_users_models_and_materials(users_things, tmp_path):
    assert_same(users_things, render_users_things(tmp_path))


@pytest.mark.parametrize("name", bundled_scenes())
def test_the_selftest_s_references_are_current(name):
    """After a change that is meant to show, run `python -m tools.references --selftest`."""
    _, views, frames = on_gpu_paths(name)
    for view, frame in zip(views, frames[::3], strict=True):
        picture = pictures.ReferencePicture.of(frame["color"], frame["depth"])
        assert picture.agreement(pictures.reference(name, view))["both"] > 0.99


@pytest.mark.parametrize("name", ["city", "city_night", "endless"])
def test_a_steady_street_allows_few_draws_and_has_few_barriers(name):
    stats = on_gpu_paths(name)[2][2]["stats"]
    assert 0 < stats["indirect_draws"] <= stats["indirect_draw_capacity"] <= 100
    assert stats["barriers"] <= 50


def test_the_statistics_count_the_commands_that_vulkan_is_given(monkeypatch):
    counted, library = {"barriers": 0, "indirect_draw_capacity": 0}, vk.lib

    class Counting:
        def __getattr__(self, name):
            def call(*arguments):
                counted["barriers"] += name == "vkCmdPipelineBarrier2"
                counted["indirect_draw_capacity"] += (
                    arguments[-2] if "Draw" in name and "Indirect" in name else 0
                )
                return getattr(library, name)(*arguments)

            return call

    with gpu_paths():
        monkeypatch.setattr(vk, "lib", Counting())
        monkeypatch.setattr(schedule, "USES_BEFORE_REPLAY", 100)
        with Renderer(load_scene("city_night", TOWN), (64, 36)) as renderer:
            assert renderer.render(renderer.view("street")).color.any()
            counted.update(dict.fromkeys(counted, 0))
            assert counted.items() <= renderer.render(renderer.view("street"), 0.1).stats.items()


def test_every_kernel_agrees_with_numpy():
    with gpu_paths() as device:
        assert device.traits == GPU
        assert [check for check in selftest.run() if not check.passed] == []


def test_marching_cubes_gives_the_same_mesh():
    volume = np.random.default_rng(0).random((9, 40, 70), np.float32)
    with gpu_paths():
        found = marching_cubes(volume, 0.5)
    assert all(map(np.array_equal, found, marching_cubes(volume, 0.5)))


def test_other_traits_are_refused(monkeypatch):
    monkeypatch.setenv("VKCITY_TRAITS", "fast")
    with pytest.raises(InputError, match="VKCITY_TRAITS"):
        open_device()


def add_overlay_pipelines(device):
    """As the window makes them."""
    shaders, formats = load_shaders().for_traits(GPU), Formats(("B8G8R8A8_UNORM",), "UNDEFINED")
    for names, raster in ((screen.SHADERS[:2], PLAIN), (screen.SHADERS[2:], screen.WIDGETS)):
        code = dict(zip(("VERTEX", "FRAGMENT"), map(shaders.spirv, names), strict=True))
        pipeline(device, code, {}, raster, formats)


@pytest.mark.usefixtures("users_things")
def test_every_pipeline_builds_on_radv_s_null_device():
    for name in [*pictures.VIEWS, *OTHERS]:
        on_gpu_paths(name)
    with gpu_paths() as device:
        marching_cubes(np.eye(4)[None].repeat(4, 0), 0.5)
        list(selftest.run())
        Renderer(load_scene("endless", {"materials.roofs.colour": "#406080"}), pictures.SIZE).close()
        add_overlay_pipelines(device)
    pipelines = [key for key in device.shared if isinstance(key, tuple)]
    shaders, used = load_shaders().for_traits(GPU), {code for key in pipelines for _, code in key[0]}
    assert [name for name in shaders.names() if shaders.spirv(name) not in used] == []

    radv = {"VK_ICD_FILENAMES": os.pathsep.join(map(str, RADV)), "RADV_FORCE_FAMILY": "navi21"}
    result = subprocess.run(
        [sys.executable, "-c", BUILD_ON_RADV],
        input=pickle.dumps(pipelines),
        env=os.environ | radv | {"VKCITY_VALIDATE": "0"},
        capture_output=True,
    )
    assert result.stdout.split() == [b"%d" % len(pipelines)], result.stderr.decode()
