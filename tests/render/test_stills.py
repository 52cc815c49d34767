"""Samples and the camera, measured against optics and against larger pictures."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.render.samples import arrays, assert_same, batch_of, renderer_of, scene
from vkcity import Camera, InputError, Renderer, load_scene
from vkcity.render.context import PipelineConfig
from vkcity.render.samples import lattice, sample_pattern
from vkcity.render.stills import camera_motion
from vkcity.scene.optics import CameraSettings
from vkcity.scene.settings import Render
from vkcity.world.sun.path import SunPath

SIZE, FOV = (96, 54), 20
PIXEL = 2 * np.tan(np.radians(FOV / 2)) / SIZE[1]  # Its width, one metre away.
FILTER_VARIANCE = 0.375**2
# Each subject has a place of its own, and is seen looking north.
WALL = (-50, -50, -10.001, 0, 50, -10)  # Its edge runs down the middle of the picture from x = 0.
WIRES = [(1000 + x, -5, -10.002, 1000.01 + x, 5, -10) for x in np.linspace(-2.5, 2.5, 11)]
GROUND, ROOF = (1900, -1, -100, 2100, 0, 100), (1950, 39.9, -100, 2000, 40, 100)
ON_WALL = Camera((-25, 0, 0), (-25, 0, -1), FOV)


def from_x(x, z=0.0):
    return Camera((x, 0, z), (x, 0, z - 1), FOV)


@pytest.fixture(scope="module")
def renderer():
    with renderer_of([batch_of([WALL, *WIRES, GROUND, ROOF])], SIZE) as renderer:
        yield renderer


def take(renderer, camera, time=0.0, size=SIZE, optics=None, **render):
    renderer.change(replace(scene(**render), camera=CameraSettings(**optics or {})), size)
    return renderer.render(camera, time)


def linear(frame):
    srgb = frame.color / 255
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def blur_variance(frame):
    """Of the blur across an upright edge, in square pixels, less that of the pixel filter and the grid."""
    rises = np.diff(linear(frame)[..., 2].mean(axis=0))
    return np.cov(np.arange(len(rises)), aweights=abs(rises), bias=True) - FILTER_VARIANCE - 1 / 12


@pytest.mark.parametrize("count", [3, 9, 65, 1025])
def test_every_column_of_the_lattice_is_stratified_and_symmetric(count):
    points = lattice(count, 4)
    assert np.allclose(np.sort(points, axis=0).T, (np.arange(count) + 0.5) / count - 0.5)
    assert np.allclose(points, -points[::-1])


def test_samples_cover_the_lens_evenly_and_independently_of_all_else():
    pattern = sample_pattern(256)
    assert np.allclose(np.sort((pattern.lenses**2).sum(axis=1)), np.linspace(0, 1, 257), atol=0.04)
    assert np.abs(np.corrcoef(np.column_stack(pattern).T) - np.eye(9)).max() < 0.15


def test_wires_hold_as_in_a_picture_of_eight_times_the_size(renderer):
    """They are a sixth of a pixel wide, and lean."""
    camera = Camera((1000, 0, 0), (1000, 0, -1), FOV, up=(0.2, 1, 0))
    large = linear(take(renderer, camera, size=(SIZE[0] * 8, SIZE[1] * 8)))
    wanted = large.reshape(SIZE[1], 8, SIZE[0], 8, 3).mean(axis=(1, 3))
    plain, still = (linear(take(renderer, camera, samples=samples)) for samples in (1, 48))
    assert (still - wanted).std() < 0.15 * (plain - wanted).std()
    hidden_in_rows = (large.max() - still[..., 2]).sum(axis=1)
    assert hidden_in_rows == pytest.approx((large.max() - wanted[..., 2]).sum() / SIZE[1], rel=0.15)


def test_depth_and_labels_are_the_centre_s_and_a_still_has_no_history(renderer):
    def passing(time):
        return Camera((3 * time, 0, 0), (3 * time, 0, -1), FOV, up=(0.2, 1, 0))

    plain, optics = take(renderer, passing(0.1)), {"f_number": 1, "shutter": 0.1, "iso": 800}
    wanted = {name: getattr(plain, name) for name in ("depth", "instance", "semantic", "normal")}
    first = take(renderer, passing, 0.1, optics=optics, samples=4)
    assert first.camera == passing(0.1)
    assert_same(wanted, {name: getattr(first, name) for name in wanted})
    assert (first.color != plain.color).mean() > 0.5
    late, (_, among_many) = renderer.render(passing, 0.1), renderer.render_many([ON_WALL, passing], 0.1)
    take(renderer, ON_WALL, size=(8, 8), samples=2)
    for frame in (late, among_many):
        assert_same(arrays(first), arrays(frame))


def test_passes_that_are_rebuilt_between_samples_lose_none(renderer, monkeypatch):
    wanted = take(renderer, from_x(0.01), samples=4).color
    renderer.render(ON_WALL)
    monkeypatch.setattr("vkcity.render.pipeline.FramePipeline.suits", lambda _, now: now.sample.number != 2)
    assert np.array_equal(renderer.render(from_x(0.01)).color, wanted)


@pytest.mark.parametrize(("focus", "f_number"), [(0.5, 2), (1.0, 0.5), (10.0, 0.5), (1000.0, 0.1)])
def test_an_edge_blurs_by_the_thin_lens_s_circle_of_confusion(renderer, focus, f_number):
    focal_length = 0.012 / np.tan(np.radians(FOV / 2))
    optics = {"f_number": f_number, "focus_distance": focus}
    circle = focal_length / f_number * abs(1 / focus - 1 / 10) / PIXEL
    frame = take(renderer, from_x(0), optics=optics, samples=32)
    assert blur_variance(frame) == pytest.approx(circle**2 / 16, rel=0.1, abs=0.1)


def test_the_focus_is_what_the_middle_shows(renderer):
    for x, focus in ((-0.1, 1.0), (0.1, 1e9)):
        camera = from_x(x, -9)
        found = take(renderer, camera, optics={"f_number": 1}, samples=8).color
        stated = take(renderer, camera, optics={"f_number": 1, "focus_distance": focus}, samples=8).color
        assert np.abs(found.astype(int) - stated).max() <= 1
        assert (len(np.unique(found[0], axis=0)) > 6) == (focus > 1)


def test_a_moving_camera_blurs_by_its_speed_times_the_shutter(renderer):
    frame = take(renderer, lambda time: from_x(40 * (time - 5)), 5, optics={"shutter": 0.03}, samples=32)
    assert blur_variance(frame) == pytest.approx((40 * 0.03 / 10 / PIXEL) ** 2 / 12, rel=0.05)


def test_a_car_blurs_by_its_speed_times_the_shutter(town):
    cars = town.agent_states("car", 7.0)
    speeds = abs(cars["velocity"][:, 0])
    gaps = np.linalg.norm(cars["position"] - cars["position"][:, None], axis=2)
    car = cars[(speeds * (np.sort(gaps)[:, 1] > 12)).argmax()]
    above = Camera(car["position"] + (0, 20, 0), car["position"], FOV)
    with Renderer(town.scene, SIZE, world=town) as renderer:
        sharp, blurred = (take(renderer, above, 7.0, optics={"shutter": s}, samples=16) for s in (0, 0.2))
        rows, columns = np.nonzero(sharp.instance == car["instance"])
        is_changed = (sharp.color != blurred.color)[rows.min() : rows.max()].any(axis=(0, 2))
    streak = np.ptp(np.flatnonzero(is_changed)) - np.ptp(columns)
    assert streak == pytest.approx(abs(car["velocity"][0]) * 0.2 / 19.3 / PIXEL, rel=0.2)


@pytest.mark.parametrize("time", [0.0, 0.02, 0.98])
def test_a_tour_that_starts_again_does_not_blur_across_the_cut(time):
    config = PipelineConfig(Render(samples=8), SIZE, None, CameraSettings(shutter=0.1))
    places = [camera.eye[0] for camera in camera_motion(lambda now: from_x(now % 1), time, config)]
    assert 0.04 < np.ptp(places) < 0.1
    assert places[4] == time
    zooming = camera_motion(lambda now: Camera((0, 0, 0), (0, 0, -1), FOV + now % 1), time, config)
    assert [camera.fov - FOV for camera in zooming] == pytest.approx(places)


def test_a_penumbra_is_as_wide_as_the_sun_s_disc_and_shadows_have_no_steps(renderer):
    sun = SunPath().directions(12.0)
    x, width = 2000 - 40 * sun[0] / sun[1], 40 / sun[1] * np.radians(0.53)
    above = Camera((x, 3, 0), (x, 0, 0), FOV, up=(0.1, 0, -1))
    frame = take(
        renderer, above, samples=32, optics={"vignetting": 0}, shading="full", quality="low", hour=12
    )
    rows = frame.color.mean(axis=2)
    shares = (rows - rows[:, :8].mean()) / (rows[:, -8:].mean() - rows[:, :8].mean())
    # A disc's edge hides a fiftieth of it a twentieth of the way across.
    assert ((shares > 0.02) & (shares < 0.99)).sum(axis=1).mean() * 3 * PIXEL == pytest.approx(
        0.9 * width, rel=0.1
    )
    edge, row = shares.sum(axis=1), np.arange(len(shares))
    assert np.abs(edge - np.polyval(np.polyfit(row, edge, 1), row)).max() < 0.5


@pytest.mark.parametrize(("iso", "read_noise", "samples"), [(1600, 0, 1), (400, 100, 2)])
def test_noise_has_the_variance_of_the_electrons_and_the_readout(renderer, iso, read_noise, samples):
    light, white = linear(take(renderer, ON_WALL))[0, 0], 20_000 * 100 / iso
    noisy = linear(take(renderer, ON_WALL, optics={"iso": iso, "read_noise": read_noise}, samples=samples))
    assert noisy.mean(axis=(0, 1)) == pytest.approx(light, rel=0.01)
    assert noisy.std(axis=(0, 1)) == pytest.approx(np.sqrt(light * white + read_noise**2) / white, rel=0.05)


def test_noise_goes_by_the_seed_the_camera_and_the_time(renderer):
    def noise(x=-25, time=0.0, seed=0):
        frame = take(renderer, from_x(x), time, optics={"iso": 6400, "noise_seed": seed})
        return frame.color[..., 0].ravel()

    first, again = noise(), noise(time=-0.0)
    others = noise(x=-25.001), noise(time=0.001), noise(seed=1 << 40)
    assert np.array_equal(first, again)
    assert np.abs(np.corrcoef([first, np.roll(first, 1), *others]) - np.eye(5)).max() < 0.06


def test_anti_aliasing_leaves_noise_as_it_is(renderer):
    def deviation(quality):
        frame = take(renderer, ON_WALL, optics={"iso": 25_600}, shading="full", quality=quality)
        return np.diff(frame.color.astype(float), axis=1).std()

    assert deviation("high") == pytest.approx(deviation("low"), rel=0.05)
    assert deviation("low") > 10


def test_exposure_and_vignetting_count_in_stops(renderer):
    light = linear(take(renderer, ON_WALL))
    assert linear(take(renderer, ON_WALL, exposure=-1.5)) == pytest.approx(light * 2**-1.5, rel=0.03)
    left = linear(take(renderer, ON_WALL, optics={"vignetting": 2})) / light
    assert (left[27, 48], left[0, 0], left[-1, -1]) == tuple(
        pytest.approx(s, rel=0.04) for s in (1, 0.25, 0.25)
    )
    # The tone curve is the same for both, so what the corner loses, exposure gives back.
    full = {"shading": "full", "quality": "low"}
    plain = take(renderer, ON_WALL, optics={"vignetting": 0}, **full).color.astype(int)
    raised = take(renderer, ON_WALL, optics={"vignetting": 1}, exposure=1, **full).color
    assert np.abs(raised - plain)[0, 0].max() <= 2
    assert (raised - plain)[27, 48].min() > 25


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("f_number", "needs render.samples"),
        ("shutter", "needs render.samples"),
        ("focus_distance", "without f_number"),
        ("read_noise", "without iso"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(key, message):
    with pytest.raises(InputError, match=message):
        load_scene("city", {f"camera.{key}": 2})
