import numpy as np
import pytest

from tests.render.samples import GivenBatches, arrays, assert_same, batch_of
from vkcity import Camera, Renderer, World, load_scene

SIZE, HEIGHT = (64, 480), 30
BOXES = [(-3000, -1, -3000, 3000, 0, 3000), (-8, 0, -8, 8, HEIGHT, 8)]


def scene_at(place, date, hour):
    return load_scene("city", {"city.origin": place, "sky.date": date, "sky.hour": hour})


@pytest.fixture(scope="module")
def helsinki():
    scene = scene_at((24.945, 60.17), "2026-12-21", 12)
    with Renderer(scene, SIZE, world=World(scene, GivenBatches(scene, [batch_of(BOXES)]))) as renderer:
        yield renderer


def move_to(renderer, date, hour):
    renderer.change(scene_at(renderer.scene.city.origin, date, hour))


# The elevations and azimuths are pvlib's.
@pytest.mark.parametrize(
    ("date", "hour", "elevation", "azimuth"),
    [("2026-12-21", 12, 6.44, 175.79), ("2026-06-21", 18, 30.36, 264.61)],
)
def test_a_shadow_is_as_long_as_the_sun_implies(helsinki, date, hour, elevation, azimuth):
    move_to(helsinki, date, hour)
    away = np.array([-np.sin(np.radians(azimuth)), 0, np.cos(np.radians(azimuth))])
    length, wall = HEIGHT / np.tan(np.radians(elevation)), 8 / abs(away).max()
    tip = away * (wall + length)
    camera = Camera(np.add(tip, (0, 1.2 * length, 0)), tip, fov=30, up=away)
    column = helsinki.render(camera).color[:, SIZE[0] // 2].mean(axis=1)
    assert column[:20].mean() > 1.1 * column[-20:].mean()
    lit_rows = np.count_nonzero(column > (column[:20].mean() + column[-20:].mean()) / 2)
    metres_a_row = 2 * camera.eye[1] * np.tan(np.radians(15)) / SIZE[1]
    assert length + (SIZE[1] / 2 - lit_rows) * metres_a_row == pytest.approx(length, rel=0.015)


def test_a_new_date_at_the_same_hour_renews_the_light_the_sky_and_the_shadows(helsinki):
    camera = Camera((0, 20, -200), (0, 20, 0))
    move_to(helsinki, "2026-12-21", 17)
    winter = helsinki.render(camera).color
    move_to(helsinki, "2026-06-21", 17)
    summer = arrays(helsinki.render(camera))
    assert winter.mean() < summer["color"].mean() / 2
    assert helsinki.world.sun_direction()[1] > 0.5
    move_to(helsinki, "2026-06-21", 9)
    helsinki.render(camera)
    move_to(helsinki, "2026-06-21", 17)
    assert_same(summer, arrays(helsinki.render(camera)))
