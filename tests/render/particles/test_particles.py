"""Particles as they are drawn."""

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from vkcity import Camera, InputError, Renderer, load_scene

SIZE = (160, 90)
QUIET = {"render.quality": "low", "traffic": {"cars": 0, "people": 0, "helicopters": 0}}
FRONT = Camera((0, 2, 12), (0, 2, 0))
FLOOR, WALL = (-99, -1, -99, 99, 0, 99), (-99, 0, -9, 99, 40, -8)
STILL = {"speed": 0, "lift": 0, "radius": 0, "size": 4, "end_size": 4, "count": 8, "effect": "sparks"}


def changed(renderer, **settings):
    renderer.change(replace(renderer.scene, render=replace(renderer.scene.render, **settings)))


@pytest.fixture(scope="module")
def festival():
    keys = {**QUIET, "city.buildings": 300, "interiors.radius": 0}
    with Renderer(load_scene("particles", keys), (320, 180)) as renderer:
        yield renderer


@pytest.fixture
def stage(tmp_path):
    """Renders boxes, in no wind."""

    def render(boxes, camera=FRONT, time=0.0, hour=12, weather="clear", **emitters):
        np.save(tmp_path / "boxes.npy", np.array(boxes, float))
        keys = {
            "city.boxes": tmp_path / "boxes.npy",
            "sky.hour": hour,
            "weather": {"kind": weather, "wind": 0},
        }
        with Renderer(load_scene("city", {**QUIET, **keys, "emitters": emitters}), SIZE) as renderer:
            return renderer.render(camera, time)

    return render


def middle(frame):
    return frame.color[40:50, 75:85].mean(axis=(0, 1))


def test_polygons_draw_the_same_picture_as_quads_with_fewer_fragments(festival):
    street = festival.view("street")
    near, far = (Camera(np.add(street.eye, offset), street.target) for offset in ((-4, 0, -4), (0, 30, 150)))
    frames = {}
    for trimmed in (False, True):
        changed(festival, trim_particles=trimmed)
        rendered = (festival.render(camera, 1.3) for camera in (street, near, far))
        frames[trimmed] = [(frame.color.astype(int), frame.stats["particle_fragments"]) for frame in rendered]
    for (polygons, fewer), (quads, more) in zip(frames[True], frames[False], strict=True):
        assert np.abs(polygons - quads).max() <= 1 and 0 < fewer < more
    assert frames[True][0][1] <= 0.6 * frames[False][0][1]


def test_a_frame_depends_on_its_camera_and_time_alone(festival):
    street = festival.view("street")
    first = festival.render(street, 2.5).color
    assert (festival.render(street, 2.8).color != first).any()
    festival.render(festival.view("aerial"), -40)
    assert np.array_equal(festival.render(street, 2.5).color, first)


def test_culling_drops_hidden_particles_and_changes_no_pixel(festival):
    eye = np.add(festival.view("street").eye, (-60, 0, -20))
    frames = []
    for culling in ("frustum", "occlusion"):
        changed(festival, culling=culling)
        frame = festival.render(Camera(eye, np.add(eye, (60, 20, -30)), 80))
        frames.append((frame.color, frame.stats["particles"]))
    assert np.array_equal(frames[0][0], frames[1][0]) and frames[0][1] > frames[1][1]


def test_particles_are_in_colour_alone_and_fade_into_surfaces(stage):
    bare = stage([FLOOR, WALL])
    glowing = [
        stage([FLOOR, WALL], glow=STILL | {"position": (0, 2, z), "brightness": 0.3})
        for z in (-5, -7.7, -8.5)
    ]
    free, touching, behind = (middle(frame)[0] - middle(bare)[0] for frame in glowing)
    assert free > 2 * touching > 0 and behind == 0
    assert bare.stats["particle_fragments"] == 0 < glowing[0].stats["particle_fragments"]
    for name in ("depth", "instance", "semantic"):
        assert np.array_equal(getattr(glowing[0], name), getattr(bare, name))


def test_the_nearer_of_two_clouds_covers_the_other_and_shadows_darken_them(stage):
    cloud = STILL | {"blend": "alpha", "brightness": 0}
    red, blue = (
        cloud | {"position": (0, 2, 1), "colour": "#ff0000"},
        cloud | {"position": (0, 2, -1), "colour": "0000ff"},
    )
    front, back = (middle(stage([FLOOR], Camera((0, 2, z), (0, 2, 0)), red=red, blue=blue)) for z in (9, -9))
    assert front[0] > 2 * front[2] and back[2] > 2 * back[0]
    shaded = middle(stage([FLOOR, (-9, 6, -9, 9, 6.2, 12)], Camera((0, 2, 9), (0, 2, 0)), red=red, blue=blue))
    assert shaded[0] < 0.85 * front[0]


def test_a_users_flipbook_plays_upright_and_is_trimmed(stage, tmp_path):
    texels = np.zeros((40, 81, 3), np.uint8)  # On black: red at the top, and then green at the bottom.
    texels[4:16, 10:30, 0] = texels[24:36, 50:70, 1] = 255
    Image.fromarray(texels).save(tmp_path / "book.png")
    book = STILL | {
        "sprite": tmp_path / "book.png",
        "columns": 2,
        "count": 1,
        "life": 10,
        "position": (0, 2, 0),
    }
    book |= {"glow": "#ffffff", "end_glow": "#ffffff", "brightness": 3}
    bare = stage([FLOOR, WALL], hour=0).color.astype(int)
    quad = (4 / 12 * SIZE[1] / 2 / np.tan(np.radians(30))) ** 2
    for time, channel, is_above in ((1, 0, True), (5.01, 1, False)):
        frame = stage([FLOOR, WALL], time=time, hour=0, book=book)
        gain = frame.color - bare
        row, _, brightest = np.unravel_index(gain.argmax(), gain.shape)
        assert (brightest, row < SIZE[1] / 2) == (channel, is_above)
        assert 0 < frame.stats["particle_fragments"] < 0.4 * quad


def test_a_missing_sprite_is_named(stage, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.png"):
        stage([FLOOR], mine={"sprite": tmp_path / "gone.png"})


@pytest.mark.parametrize("weather", ["rain", "snow"])
def test_weather_stays_out_from_under_a_roof_and_is_seen_beyond_it(stage, weather):
    """The roof covers all that is left of the camera, and the picture's middle looks along its edge."""
    boxes, along = [FLOOR, (-60, 30, -60, 0, 31, 60)], Camera((-0.01, 2, 0), (-0.01, 2, -1))
    frames = [stage(boxes, along, time, weather=weather) for time in (0.0, 0.4)]
    under, beside = np.hsplit(np.abs(frames[0].color.astype(int) - frames[1].color).max(axis=2), 2)
    assert under[:, :-2].max() <= 1 and (beside > 2).mean() > 0.01
    sheltered, exposed = frames[0].color[-8:, :40].mean(), frames[0].color[-8:, -40:].mean()
    assert exposed > sheltered + 5 if weather == "snow" else exposed < sheltered - 5


def test_rain_stays_out_of_a_room_and_shows_in_its_windows():
    with Renderer(
        load_scene("city", {**QUIET, "city.buildings": 300, "weather.kind": "rain"}), (320, 180)
    ) as renderer:
        frame = renderer.render(renderer.view("room"))
        first, depth = frame.color.astype(int), frame.depth
        moved = np.abs(renderer.render(renderer.view("room"), 0.01).color - first).max(axis=2) > 3
    assert moved.any() and not (moved & (depth < np.percentile(depth, 60))).any()


def test_lamplight_falls_on_a_cloud_at_night(stage):
    cloud = STILL | {"position": (0, 2, 0), "blend": "alpha", "brightness": 0, "colour": "#ffffff"}
    lamp = {"effect": "fire", "position": (2, 0.5, 0), "opacity": 0, "brazier": True}
    dark, lit = (middle(stage([FLOOR], hour=0, cloud=cloud, **more)) for more in ({}, {"lamp": lamp}))
    assert lit[0] > 1.5 * dark[0]
