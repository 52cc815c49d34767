import numpy as np
import pytest

from vkcity import Camera, Label, Renderer, World, load_scene
from vkcity.arrays import normalised
from vkcity.render.views import half_extent
from vkcity.world.planets.quadtree import ROOT_SIZE, SPLIT_RANGE
from vkcity.world.planets.site import EYE_HEIGHT

SIZE = (161, 91)
FLAT = {"render.shading": "flat", "render.quality": "low"}


@pytest.fixture(scope="module")
def world():
    return World(load_scene("planets"))


@pytest.fixture(scope="module")
def shared(world):
    with Renderer(load_scene("planets", FLAT), SIZE, world=world) as renderer:
        yield renderer


@pytest.fixture
def flat(shared):
    shared.change(load_scene("planets", FLAT), SIZE)
    return shared


def shaded(renderer, **keys):
    renderer.change(load_scene("planets", {"render.quality": "low", **keys}))
    return renderer


def rays(camera, size=SIZE):
    (width, height), (right, up, forward) = half_extent(camera.fov, size), camera.basis()
    x, y = ((np.arange(count) + 0.5) / count * 2 - 1 for count in size)
    return forward + x[:, None] * width * right - y[:, None, None] * height * up


def descent(world, count):
    return [world.tour(seconds) for seconds in np.linspace(0, world.tour_seconds / 2, count)]


def looking_down(camera):
    return Camera(camera.eye, tuple(np.multiply(camera.eye, 0.5)), 100, camera.up)


def below_the_skyline(world, camera, depth):
    """The pixels whose rays pass well under sea level, or that have ground straight above them."""
    directions, radius = normalised(rays(camera)), world.source.system.radii[0]
    nearest = np.maximum(-directions @ camera.eye, 0)
    below = np.linalg.norm(camera.eye + directions * nearest[..., None], axis=2) < radius - 0.003 * nearest
    level = abs(camera.basis()[2] @ normalised(camera.eye)) < 0.4
    return below | (level & np.logical_or.accumulate(depth < radius, axis=0))


def test_no_sky_shows_through_the_ground_and_memory_stays_flat(world, flat):
    memory = set()
    for camera in descent(world, 21):
        for view in (camera, looking_down(camera)):
            frame = flat.render(view)
            must = below_the_skyline(world, view, frame.depth)
            assert must.mean() > 0.02
            assert np.isfinite(frame.depth[must]).all()
            flat.device.queue.drain()
            memory.add((frame.stats["gpu_bytes"], flat.device.memory.used_bytes))
    assert len(memory) == 1


def test_the_ground_is_where_numpy_puts_it(world, flat):
    home = world.source.system.home
    for camera in descent(world, 6)[1:]:
        depth = flat.render(camera).depth[::4, ::4]
        seen = np.isfinite(depth)
        points = camera.eye + rays(camera)[::4, ::4][seen] * depth[seen, None]
        errors = (
            np.linalg.norm(points, axis=1)
            - home.settings.radius
            - home.elevations(normalised(points), home.octaves)
        )
        assert np.percentile(np.abs(errors) / depth[seen], 90) < 0.02


@pytest.mark.parametrize("culling", ["frustum", "none"])
def test_culling_changes_no_pixel(world, flat, culling):
    cameras = descent(world, 5)
    cameras += [
        Camera(camera.eye, tuple(2 * np.array(camera.eye) - camera.target), 90, camera.up)
        for camera in cameras[3:]
    ]
    culled = [(frame.color, frame.depth, frame.stats["drawn"]) for frame in map(flat.render, cameras)]
    flat.change(load_scene("planets", FLAT | {"render.culling": culling}))
    for camera, (color, depth, drawn) in zip(cameras, culled, strict=True):
        frame = flat.render(camera)
        assert np.array_equal(frame.depth, depth)
        assert np.array_equal(frame.color, color)
        assert drawn < frame.stats["drawn"]


@pytest.mark.parametrize("level", [3, 10, 16])
def test_levels_change_without_popping(world, flat, level):
    """Two cameras a hair apart, to either side of the altitude at which the patches below them split."""
    surface, radius = world.view("surface"), world.source.system.radii[0]
    up, splitting = normalised(surface.eye), SPLIT_RANGE * ROOT_SIZE * radius / 2**level
    ground = radius if level == 3 else np.linalg.norm(surface.eye) - EYE_HEIGHT
    eyes = (tuple(up * (ground + splitting * share)) for share in (1 + 1e-5, 1 - 1e-5))
    frames = (flat.render(Camera(eye, (0, 0, 0), 50, surface.up)) for eye in eyes)
    (above, coarse), (below, fine) = ((frame.depth, frame.stats["drawn"]) for frame in frames)
    assert fine > coarse
    assert np.abs(below / above - 1).max() < 5e-4


def test_the_ground_holds_still_at_eye_height(world, flat):
    """Float32 would move the eye in steps of half a metre here."""
    start = looking_down(world.view("surface"))
    up = normalised(start.eye)
    rises = np.arange(6) * 0.01
    cameras = [Camera(tuple(start.eye + up * rise), start.target, 1, start.up) for rise in rises]
    depths = np.array([flat.render(camera).depth[SIZE[1] // 2, SIZE[0] // 2] for camera in cameras])
    assert 1.3 < depths[0] < 2.3
    assert np.abs(depths - depths[0] - rises).max() < 1e-3


def test_the_window_spreads_patches_over_frames_and_ends_at_the_same_picture(world, flat):
    expected = flat.render(world.view("surface")).depth
    flat.render(world.view("orbit"))
    frames = 0
    while not frames or not flat.settled:
        depth, frames = flat.submit(world.view("surface"), budget=0).depth, frames + 1
    assert 10 < frames < 30
    assert np.array_equal(depth, expected)


def test_frozen_culling_can_be_seen_from_outside(world, flat):
    whole = np.isfinite(flat.render(world.view("orbit")).depth).sum()
    flat.frozen = world.tour(20.0)
    try:
        assert 0 < np.isfinite(flat.render(world.view("orbit")).depth).sum() < whole / 2
    finally:
        flat.frozen = None


def test_each_planet_has_its_ids_and_labels_and_the_others_move(world, flat):
    frame = flat.render(world.view("orbit"))
    assert set(np.unique(frame.semantic)) == {Label.SKY, Label.GROUND, Label.WATER}
    assert len(np.unique(frame.instance[frame.semantic == Label.GROUND])) == 4
    assert np.array_equal(frame.instance == 0, np.isinf(frame.depth))
    later, home = (
        flat.render(world.view("orbit"), time=60.0).depth,
        frame.depth < 3 * world.source.system.radii[0] * 1.15,
    )
    assert np.array_equal(later[home], frame.depth[home])
    assert not np.array_equal(later, frame.depth)


def test_the_sky_is_blue_by_day_and_starry_by_night(world, shared):
    camera = world.view("surface")
    day = shaded(shared).render(camera)
    sky = np.isinf(day.depth)
    red, _, blue = np.median(day.color[sky], axis=0)
    assert blue > 130
    assert blue > red + 25
    night = shaded(shared, **{"sky.hour": 0}).render(camera).color.mean(2)
    assert np.median(night[sky]) < 45
    assert (night[sky] > 110).sum() > 5
    assert 5 < night[~sky].mean() < day.color[~sky].mean() / 2


def test_from_orbit_there_is_a_day_side_a_night_side_and_a_rim_of_air(world, shared):
    camera = Camera(world.view("orbit").eye, (0, 0, 0), 36)
    frame = shaded(shared, **{"sky.hour": 18}).render(camera)
    directions, radius = normalised(rays(camera)), world.source.system.radii[0]
    closest = camera.eye - directions * (directions @ camera.eye)[..., None]
    sunward, height = (
        closest @ normalised(world.source.system.places(0.0, 18.0).sun) / radius,
        np.linalg.norm(closest, axis=2) / radius,
    )
    brightness = frame.color.mean(2)
    assert np.median(brightness[(height < 1) & (sunward > 0.3)]) > 4 * np.median(
        brightness[(height < 1) & (sunward < -0.3)]
    )
    red, _, blue = frame.color[np.isinf(frame.depth) & (height < 1.012) & (sunward > 0.3)].mean(0)
    assert blue > max(red + 20, 80)


def test_a_shaded_frame_does_not_depend_on_earlier_ones(world, shared):
    first = shaded(shared).render(world.tour(40.0), 3.0).color
    shared.render(world.view("surface"), 500.0)
    shared.change(load_scene("planets", {"render.shading": "flat"}))
    shared.render(world.tour(10.0))
    assert np.array_equal(shaded(shared).render(world.tour(40.0), 3.0).color, first)


def test_every_orbit_is_drawn_in_one_call(world, shared):
    places = world.source.system.places(0.0, world.scene.sky.hour)
    above = 6e8
    camera = Camera((places.sun[0], above, places.sun[2]), tuple(places.sun), 50)
    frame = shaded(shared).render(camera)
    from_sun = np.linalg.norm(rays(camera)[..., ::2] * above, axis=2)
    for orbit in np.delete(world.source.system.orbits, 1):
        on, off = (frame.color[np.abs(from_sun - at) < 2e6, 2] for at in (orbit, orbit + 2e7))
        assert np.median(on) > np.median(off) + 15
    fixed = 2 + 1  # The two phases, and space.
    assert frame.stats["draw_calls"] == fixed + 2 * len(places.centres) + 1
