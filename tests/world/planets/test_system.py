import math

import numpy as np
import pytest

from vkcity import Camera, InputError, World, load_scene
from vkcity.arrays import normalised
from vkcity.world.planets.site import EYE_HEIGHT


@pytest.fixture(scope="module")
def world():
    return World(load_scene("planets"))


def test_the_bundled_scene_has_three_worlds_and_a_moon(world):
    summary = world.summary()
    assert (summary["planets"], summary["moons"], summary["views"]) == (3, 1, ["orbit", "surface"])
    assert len({body.settings.kind for body in world.source.system.bodies}) == 4


@pytest.mark.parametrize("time", [0.0, 700.0, -1e7])
def test_planets_keep_to_their_orbits_and_the_first_stays_put(world, time):
    places = world.source.system.places(time, 9.0)
    terra, luna, rust, rime = places.centres
    assert not terra.any()
    apart = [
        math.dist(*pair)
        for pair in ((terra, places.sun), (luna, terra), (rust, places.sun), (rime, places.sun))
    ]
    assert apart == pytest.approx([planet.orbit for planet in world.scene.planets.values()])
    assert np.allclose(places.sun, world.source.system.places(0.0, 9.0).sun, atol=1e-3)
    assert time == 0 or math.dist(luna, world.source.system.places(0.0, 9.0).centres[1]) > 1e6


def test_the_hour_is_local_time_where_the_tour_lands(world):
    site = world.source.system.site
    east = np.cross((0, 1, 0), site)
    suns = {hour: normalised(world.source.system.places(0.0, hour).sun) for hour in (0, 6, 12, 18)}
    assert suns[12] @ site > 0.8 > -0.8 > suns[0] @ site
    assert suns[6] @ east > 0.8 > -0.8 > suns[18] @ east


@pytest.mark.parametrize("planet", [{}, {"kind": "barren", "radius": 10_000, "mountains": 500}])
def test_the_tour_is_smooth_stays_above_ground_and_lands(planet):
    world = World(load_scene("city", {"planets.only": planet | {"phase": 0}, "seed": 5}))
    cameras = [world.tour(seconds) for seconds in np.linspace(0, world.tour_seconds, 401)]
    altitudes = np.array([world.source.system.standing(camera.eye, 0.0, 12.0).altitude for camera in cameras])
    assert cameras[0] == cameras[-1] == world.view("orbit")
    assert cameras[200] == world.view("surface")
    assert altitudes.min() == pytest.approx(EYE_HEIGHT, abs=0.01)
    steps = np.linalg.norm(np.diff([camera.eye for camera in cameras], axis=0), axis=1)
    assert (steps < 0.9 * altitudes[1:] + 1).all()
    assert np.abs(np.diff([camera.basis() for camera in cameras], axis=0)).max() < 0.09


def test_the_surface_view_is_upright_on_a_mountain(world):
    camera = world.view("surface")
    right, top, _ = camera.basis()
    assert abs(right @ normalised(camera.eye)) < 1e-6
    assert top @ normalised(camera.eye) > 0.99
    assert np.linalg.norm(camera.eye) - world.source.system.radii[0] > 1000


def test_a_cameras_up_rolls_it():
    assert np.allclose(
        Camera((0, 0, 0), (0, 0, -1), up=(2, 0, -7)).basis(), [(0, -1, 0), (1, 0, 0), (0, 0, -1)]
    )
    assert np.allclose(
        Camera((0, 0, 0), (1, 0, 0), up=(1, 0, 0)).basis(), Camera((0, 0, 0), (1, 0, 0)).basis()
    )
    with pytest.raises(InputError, match="up must be a direction"):
        Camera((0, 0, 0), (1, 0, 0), up=(0, 0, 0))


def test_rays_are_refused_and_not_answered_wrongly(world):
    with pytest.raises(InputError, match="Planets have no rays"):
        world.raycast((0, 1e7, 0), (0, -1, 0))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"planets.luna.around": "tera"}, r"around must name a planet .*terra, rust, rime"),
        ({"planets.luna.around": "luna"}, "around must name a planet"),
        ({"planets.luna.orbit": 7e6}, "orbit must be at least 10,135,000 m"),
        ({"planets.luna.mountains": 4e5}, "mountains must be at most 86,850 m"),
        ({"planets.luna.radius": 5}, "radius must be a number from 10,000"),
        ({"planets.luna.raduis": 5}, r"Did you mean planets\.luna\.radius"),
        ({"planets.twin.kind": "desert"}, "terra and twin are in one place"),
        ({f"planets.p{number}.phase": number + 1 for number in range(5)}, "at most 8"),
    ],
)
def test_impossible_systems_are_explained(overrides, message):
    with pytest.raises(InputError, match=message):
        load_scene("planets", overrides)
