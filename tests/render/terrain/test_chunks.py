"""Terrain as it is drawn, against the field's own rays and against itself with each shortcut off."""

import numpy as np
import pytest
from msgspec.structs import replace

import vkcity
from vkcity import Camera, Label
from vkcity.render.features.sun_shadows.feature import SunShadows
from vkcity.render.features.terrain import mesher
from vkcity.render.views import half_extent
from vkcity.scene.particles import Weather
from vkcity.world.terrain import octree

SIZE = (192, 108)
SCENE = """
render.quality = "low"
[terrain.land.shapes]
island = { kind = "box", at = [0, -10, 0], size = [230, 20, 230], radius = 4 }
rock = { kind = "box", at = [0, 8, -30], size = [44, 30, 50], radius = 5, blend = 6 }
cave = { kind = "capsule", op = "subtract", at = [0, 4, 0], to = [0, 4, -36], radius = 4 }
wear = { kind = "noise", form = "rough", amplitude = 1.2, wavelength = 16, octaves = 3 }
[terrain.stones]
material = "granite"
shapes.left = { kind = "sphere", at = [-9, 0, 14], radius = 4 }
shapes.right = { kind = "sphere", at = [-0.8, 0, 14], radius = 4 }
shapes.plank = { kind = "box", at = [-5, 0.4, 9], size = [12, 3, 2] }
"""
NEAR = Camera((3, 6, 30), (-2, 2, 0))
ABOVE = Camera((3, 6, 30), (3, -4, 29), 150)
CAVE = Camera((0, 4, -22), (0, 4, -40))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("terrain") / "island.toml"
    path.write_text(SCENE)
    return vkcity.load_scene(path)


@pytest.fixture(scope="module")
def renderer(scene):
    with vkcity.Renderer(scene, SIZE) as renderer:
        yield renderer


def arrays(renderer, camera):
    frame = renderer.render(camera)
    return frame.color, frame.depth, frame.instance


def assert_same(one, other):
    for first, second in zip(one, other, strict=True):
        assert np.count_nonzero(first != second) == 0


def rays(camera):
    width, height = half_extent(camera.fov, SIZE)
    down, across = (np.indices(SIZE[::-1]) + 0.5) / np.reshape(SIZE[::-1], (2, 1, 1)) * 2 - 1
    return np.stack([across * width, -down * height, np.ones_like(down)], axis=-1) @ camera.basis()


def test_depth_and_labels_agree_with_the_field(renderer):
    frame, ways = renderer.render(NEAR), rays(NEAR)[::4, ::4].reshape(-1, 3)
    lengths = np.linalg.norm(ways, axis=1)
    hits = renderer.world.source.field.cast(
        np.tile(NEAR.eye, (len(ways), 1)), ways / lengths[:, None], lengths * 300
    )
    depth, instance = frame.depth[::4, ::4].ravel(), frame.instance[::4, ::4].ravel()
    assert np.mean(np.isclose(depth, hits.distance / lengths, rtol=0.03)) > 0.95
    assert np.mean(instance == hits.instance) > 0.98
    assert len(np.unique(instance)) == 3
    assert set(np.unique(frame.semantic)) == {Label.SKY, Label.GROUND}


@pytest.mark.parametrize(
    "camera", [ABOVE, Camera((3, 6, 30), (90, 0, 60), 12), Camera((3, 6, 30), (-70, 0, 90), 12)]
)
def test_no_crack_shows_between_chunks_or_levels(renderer, camera):
    """The island's underside faces away, so a ray through a crack would reach the sky."""
    ways = rays(camera)
    landing = camera.eye + ways * (-8 / np.minimum(ways[..., 1:2], -1e-9))
    on_island = np.abs(landing[..., ::2]).max(axis=-1) < 105
    assert on_island.mean() > 0.2
    assert np.isfinite(renderer.render(camera).depth[on_island]).all()


@pytest.mark.parametrize("switch", [{"drop_buried": False}, {"culling": "none"}])
def test_a_shortcut_saves_triangles_and_changes_no_pixel(renderer, scene, switch):
    with_it, triangles = arrays(renderer, NEAR), renderer.render(NEAR).stats["triangles"]
    renderer.change(replace(scene, render=replace(scene.render, **switch)))
    try:
        assert_same(arrays(renderer, NEAR), with_it)
        assert renderer.render(NEAR).stats["triangles"] > triangles
    finally:
        renderer.change(scene)


def test_a_cave_is_dark(renderer):
    assert renderer.render(CAVE).color.mean() < 0.25 * renderer.render(ABOVE).color.mean()


def test_an_edit_remeshes_few_chunks_and_history_never_shows(scene, renderer, monkeypatch):
    def edit(world):
        world.dig((0, 0, 20), 3)
        world.fill((6, 3, 16), 2)

    with vkcity.Renderer(scene, SIZE) as used:
        used.submit(CAVE, budget=0)
        assert not used.settled
        everything, before = used.render(NEAR).stats["chunks_meshed"], arrays(used, NEAR)
        assert_same(before, arrays(renderer, NEAR))
        edit(used.world)
        assert 0 < used.render(NEAR).stats["chunks_meshed"] < min(8 * (octree.TOP_LEVEL + 1), everything / 3)
        after = arrays(used, NEAR)
        assert used.render(NEAR).stats["chunks_meshed"] == 0
    assert (after[1] > before[1] + 1).any() and (after[1] < before[1] - 1).any()
    monkeypatch.setattr(mesher, "USUAL_VERTICES", 10)  # Every job overflows, and runs again.
    with vkcity.Renderer(scene, SIZE) as fresh:
        edit(fresh.world)
        assert_same(arrays(fresh, NEAR), after)


def test_snow_stays_out_of_a_cave_until_its_roof_is_dug_and_history_never_shows(scene):
    snowy, floor = replace(scene, weather=Weather(kind="snow")), Camera(CAVE.eye, (0, 0, -29))

    def open_the_roof(world):
        for height in (9, 14, 19, 24):
            world.dig((0, height, -29), 4.5)

    with vkcity.Renderer(snowy, SIZE) as used:
        used.submit(floor, budget=0)  # The shelter map is drawn before the cave's roof is there.
        roofed = used.render(floor).color
        open_the_roof(used.world)
        opened = arrays(used, floor)
    with vkcity.Renderer(snowy, SIZE) as fresh:
        assert np.array_equal(fresh.render(floor).color, roofed)
        open_the_roof(fresh.world)
        fresh.change(size=(8, 8))  # New passes, with no map to keep.
        fresh.change(size=SIZE)
        assert_same(arrays(fresh, floor), opened)
    assert roofed.max() < 100 and np.mean(opened[0].min(axis=2) > 150) > 0.05


def test_a_far_edit_spares_the_near_cascades(scene):
    with vkcity.Renderer(replace(scene, sky=replace(scene.sky, hour=12.0)), (32, 18)) as renderer:
        renderer.render(NEAR)
        renderer.world.dig((-100, 0, -90), 3)
        renderer.render(NEAR)
        stale = renderer.features[SunShadows].stale
    assert not stale[0] and stale[2]


@pytest.mark.parametrize("seed", [0, 5])
def test_a_city_has_hills_clear_of_its_buildings_and_river(seed):
    overrides = {"seed": seed, "city.buildings": 40, "render.shading": "flat", "interiors.radius": 0}
    camera = Camera((0, 40_000, 0), (0, 0, 0), 35)
    frames = []
    for hills in (True, False):
        with vkcity.Renderer(
            vkcity.load_scene("city", overrides | {"city.hills": hills}), (300, 300)
        ) as renderer:
            frame = renderer.render(camera)
            frames.append((40_000 - frame.depth, frame.semantic))
    (heights, _), (flat, labels) = frames
    raised = heights > flat + 1
    assert raised.mean() > 0.1 and 200 < heights[raised].max() < 900
    assert (labels == Label.WATER).sum() > 200
    assert (labels[raised] == Label.GROUND).all()


def test_rays_meet_the_hills_where_they_are_drawn():
    scene = vkcity.load_scene("city", {"city.buildings": 20, "render.shading": "flat", "interiors.radius": 0})
    camera = Camera((0, 3_000, -4_000), (0, 0, -7_000))
    with vkcity.Renderer(scene, SIZE) as renderer:
        frame, ways = renderer.render(camera), rays(camera).reshape(-1, 3)
        hits = renderer.world.raycast_many(camera.eye, ways)
    raised = hits.point[:, 1] > 50
    assert raised.mean() > 0.1
    drawn = frame.depth.ravel() * np.linalg.norm(ways, axis=1)
    assert np.mean(np.isclose(drawn, hits.distance, rtol=0.01)[raised]) > 0.9
    assert np.mean((frame.instance.ravel() == hits.instance)[raised]) > 0.98


def test_a_field_that_does_not_fit_is_refused_every_time(scene, monkeypatch):
    monkeypatch.setattr(mesher, "USUAL_VERTICES", 1 << 22)
    with vkcity.Renderer(replace(scene, render=replace(scene.render, shading="flat")), (8, 8)) as renderer:
        for _ in range(2):
            with pytest.raises(vkcity.InputError, match="more surface"):
                renderer.render(NEAR)
