"""What cars, pedestrians and helicopters cast from the sun, and which street lamps' maps they change."""

import numpy as np
import pytest

from tests.render.lights.samples import SIZE, brightness, look, points_of
from vkcity import Label, Renderer, load_scene
from vkcity.render.features.lights.feature import Lights
from vkcity.render.features.lights.layouts import SPOT_TANGENT
from vkcity.render.features.lights.pool import SlotState
from vkcity.render.features.object_shadows.volumes import ShadowVolumes

TOWN = {"city.buildings": 500, "seed": 3, "interiors.radius": 0, "traffic.cars": 90, "traffic.people": 36}
TIME, NIGHT = 20.0, 22.0
AGENTS = {"car": Label.CAR, "person": Label.PERSON, "helicopter": Label.HELICOPTER}


def town(hour, quality="low", **render):
    settings = {f"render.{key}": value for key, value in ({"quality": quality} | render).items()}
    return load_scene("city", TOWN | {"sky.hour": hour} | settings)


@pytest.fixture(scope="module")
def streets():
    with Renderer(town(12), SIZE) as renderer:
        yield renderer


def a_shadow(renderer, kind, sun):
    """A time, an agent's id, and where its shadow then falls on something level, under open sky.

    A helicopter is at least 40 m from its shadow.
    """
    world = renderer.world
    radius, least = {"person": (1, 0), "car": (3, 0), "helicopter": (9, 40)}[kind]
    for time in np.arange(1, 40) * 3.0:
        world.seek(time)
        middles = np.add(world.agent_states(kind)["position"], (0, 1, 0))
        is_sunlit = world.raycast_many(middles + radius * sun, sun).label == Label.SKY
        fallen = world.raycast_many(middles - sun * (radius if least else 1), -sun)
        spots = fallen.point[is_sunlit & (fallen.normal[:, 1] > 0.7) & (fallen.distance > least)]
        for spot in spots + 0.02 * sun:
            hit = world.raycast(spot, sun)
            if hit and hit.label == AGENTS[kind] and not world.raycast(np.add(spot, (0, 3, 0)), (0, 1, 0)):
                return time, hit.instance, spot
    raise AssertionError(f"No {kind} casts on open ground.")


@pytest.mark.parametrize(
    ("kind", "hour", "height", "span"),
    [("car", 15, 12, 12), ("car", 17, 250, 16), ("person", 15.5, 70, 5), ("helicopter", 13, 60, 16)],
)
def test_shadows_fall_where_agents_stop_rays_to_the_sun(streets, monkeypatch, kind, hour, height, span):
    streets.change(town(hour))
    sun = streets.world.sun_direction()
    time, agent, spot = a_shadow(streets, kind, sun)
    camera = look(np.add(spot, (0, height, 0.01)), spot, np.degrees(2 * np.arctan(span / 2 / height)))
    frame = streets.render(camera, time)
    shadowed, points = brightness(frame), points_of(frame, camera)
    is_ground = (frame.normal[..., 1] > 0.5) & ~np.isin(frame.semantic, list(AGENTS.values()))
    met = streets.world.raycast_many(points[is_ground] + (0, 0.02, 0), sun)
    monkeypatch.setattr(ShadowVolumes, "update", lambda own: own._groups.put(0, 0))
    is_darker = (brightness(streets.render(camera, time)) - shadowed)[is_ground] > 8
    is_stopped = met.instance == agent
    assert is_stopped.sum() > 100
    slack = 0.25 if kind == "car" else 0.4  # Rays meet limbs and rotors at rest.
    assert is_darker[is_stopped].mean() > 1 - slack
    assert is_darker[met.label == Label.SKY].sum() < 2 * slack * is_stopped.sum()


def test_moving_shadows_redraw_no_cascade_and_do_not_depend_on_culling(streets):
    colours = []
    for culling in ("occlusion", "none"):
        streets.change(town(12.3, culling=culling))
        streets.timers = True
        frame = [streets.render(streets.view("street"), time) for time in (TIME - len(colours) - 1, TIME)][-1]
        streets.timers = False
        assert "moving shadows" in frame.passes and "sun shadows" not in frame.passes
        colours.append(frame.color)
    assert np.array_equal(*colours)


def over_a_car(renderer):
    """One that is moving, some way out of the middle of town, where there are lamps but no crowd."""
    cars = renderer.world.agent_states("car", TIME)
    cars = cars["position"][np.linalg.norm(cars["velocity"], axis=1) > 5]
    car = cars[np.linalg.norm(cars, axis=1).argsort()[len(cars) // 3]]
    return look(np.add(car, (0, 15, 0.01)), car, fov=120)


def agents_at(renderer, time):
    return [renderer.world.agent_states(kind, time)["position"] for kind in ("car", "person")]


def test_traffic_redraws_only_the_maps_of_the_lamps_that_it_is_under(streets):
    streets.change(town(NIGHT, "high"))
    camera, counts = over_a_car(streets), np.zeros(2, int)
    for time in TIME + np.arange(-2, 3):
        before, after = agents_at(streets, time), agents_at(streets, time + 0.2)
        streets.render(camera, time)
        stats, pool = streets.render(camera, time + 0.2).stats, streets.features[Lights].resident.atlas.pool
        used = pool.states >= SlotState.IN_USE
        lamps, is_redrawn = pool.holders[used], pool.states[used] == SlotState.REDRAWN
        assert stats["shadow_maps_redrawn"] == is_redrawn.sum()

        def gaps(points, lamps=lamps):
            offsets = np.abs(points[:, None, ::2] - lamps["position"][:, ::2]).max(axis=2)
            return offsets.min(axis=0, initial=np.inf) - lamps["depth"] * SPOT_TANGENT

        is_alone = gaps(np.concatenate([*before, *after])) > 4
        has_car = gaps(after[0][(before[0] != after[0]).any(axis=1)]) < -2
        assert is_redrawn[has_car].all() and not is_redrawn[is_alone].any()
        counts += is_alone.sum(), has_car.sum()
    assert counts.min() > 1


def test_keeping_the_lamps_maps_changes_no_pixel(streets):
    over, away = over_a_car(streets), streets.view("aerial")
    poses = [(over, TIME), (over, TIME + 0.3), (over, TIME + 3), (away, TIME - 2), (over, TIME - 2)]
    frames = []
    for cache in (True, False):
        streets.change(town(NIGHT, "high", shadow_cache=cache))
        frames.append([(frame.color, frame.stats) for frame in (streets.render(*pose) for pose in poses)])
    for (cached, _), (drawn, stats) in zip(*frames, strict=True):
        assert np.array_equal(cached, drawn) and stats["shadow_maps_redrawn"] == stats["shadow_maps"]
    assert any(0 < stats["shadow_maps_redrawn"] < stats["shadow_maps"] for _, stats in frames[0][1:3])


def test_lamps_are_redrawn_when_the_city_streams_in_near_them(streets):
    streets.change(town(NIGHT))
    street, redrawn = streets.view("street"), []
    maps = streets.render(street).stats["shadow_maps"]
    for gap in (1000, 0):
        corner = np.add([street.eye], (gap, 0, 0))
        streets._runner.gpu_scene.dirty.add(1, corner - 5, corner + 5)
        redrawn.append(streets.render(street).stats["shadow_maps_redrawn"])
    assert redrawn == [0, maps] and maps
