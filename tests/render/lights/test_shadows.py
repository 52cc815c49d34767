"""The pooled shadow maps: what they show, and when they are redrawn."""

import numpy as np

from tests.render.lights.samples import SIZE, before_door, brightness, look, office, points_of, viewed_floor
from vkcity import Label, Renderer, load_scene
from vkcity.render.features.lights.feature import Lights
from vkcity.render.features.lights.pool import SlotState
from vkcity.world.furnishing import Kind


def a_door(world):
    floor, room = viewed_floor(world)
    number = next(number for number in floor.layout.doors_of(room) if floor.layout.doors[number].has_leaf)
    return before_door(floor, number, room)


def redrawn_lights(renderer):
    pool = renderer.features[Lights].resident.atlas.pool
    return pool.holders[pool.states == SlotState.REDRAWN]


def play(renderer):
    """A door swings, also behind the camera's back, a body walks and a ball flies."""
    world, (door, threshold, eye) = renderer.world, a_door(renderer.world)
    towards, away = look(eye, np.add(threshold, (0, 0.6, 0))), look(eye, 2 * eye - threshold - (0, 2.4, 0))
    steps = [(towards, False), (towards, True), (away, True), (away, False), (towards, False)]
    steps += [(look(np.add(eye, (0.3 * n, 0, 0.1 * n)), threshold), n % 2 == 0) for n in (1, 2)]
    frames = []
    for number, (camera, is_open) in enumerate(steps):
        (world.open if is_open else world.close)(door)
        renderer.embodied = number >= 4
        frame = renderer.render(camera, time=number * 0.15)
        frames.append((frame.color, frame.stats))
    return frames


def test_the_cache_changes_no_pixel(renderer):
    _, threshold, eye = a_door(renderer.world)
    renderer.world.throw(eye, threshold - eye, time=0.5)
    cached = play(renderer)
    renderer.change(office(shadow_cache=False))
    for (color, _), (fresh, stats) in zip(cached, play(renderer), strict=True):
        assert np.array_equal(color, fresh)
        assert stats["shadow_maps_redrawn"] == stats["shadow_maps"] > 0
    assert sum(stats["shadow_maps_redrawn"] for _, stats in cached[1:]) < 3 * cached[0][1]["shadow_maps"]


def test_the_office_keeps_its_maps_while_it_is_still_or_the_camera_turns_back(renderer):
    camera = renderer.view("room")
    behind = look(camera.eye, 2 * np.array(camera.eye) - camera.target)
    stats = [renderer.render(view).stats for view in (camera, camera, behind, camera)]
    assert 20 <= stats[0]["shadow_maps"] <= 64
    assert stats[1]["shadow_maps_redrawn"] == stats[3]["shadow_maps_redrawn"] == 0
    renderer.change(office(shadow_lights=5))
    assert renderer.render(camera).stats["shadow_maps"] == 5


def test_people_who_walk_there_redraw_at_most_a_fifth_of_the_maps_and_change_no_pixel():
    scenes = [
        load_scene("office", {"render.quality": "low", "render.shadow_cache": on}) for on in (True, False)
    ]
    with Renderer(scenes[0], SIZE) as renderer:
        camera, shares = renderer.view("room"), []
        for time in (25, 50, 100):
            renderer.render(camera, time)
            frame = renderer.render(camera, time + 0.2)
            shares.append(frame.stats["shadow_maps_redrawn"] / frame.stats["shadow_maps"])
        assert 0 < np.mean(shares) <= 0.2
        color = frame.color
        renderer.change(scenes[1])
        assert np.array_equal(renderer.render(camera, time + 0.2).color, color)


def test_a_door_redraws_only_the_maps_that_it_touches(renderer):
    door, threshold, eye = a_door(renderer.world)
    renderer.world.close(door)
    renderer.render(camera := look(eye, threshold))
    renderer.world.open(door)
    stats, lights = renderer.render(camera).stats, redrawn_lights(renderer)
    assert 0 < len(lights) == stats["shadow_maps_redrawn"] < stats["shadow_maps"] / 2
    assert (np.hypot(*(lights["position"] - threshold).T[::2]) < lights["reach"] + 1.5).all()


def test_a_drawer_redraws_the_maps_above_it(renderer):
    floor, room = viewed_floor(renderer.world)
    drawer = floor.objects[(floor.objects["kind"] == Kind.DRAWER) & (floor.objects["room"] == room)][0]
    x, z = floor.plan.frame.to_world(drawer["position"][::2])
    renderer.render(camera := look((x, floor.level + 2.2, z + 0.01), (x, floor.level, z)))
    renderer.world.open(int(drawer["id"]))
    stats = renderer.render(camera).stats
    assert 0 < stats["shadow_maps_redrawn"] < stats["shadow_maps"]


def test_a_walking_body_that_the_camera_cannot_see_casts_and_redraws_few_maps(renderer):
    start = renderer.view("room")
    ahead = start.basis()[2] * (1, 0, 1)
    down = look(start.eye + ahead, start.eye + ahead * 1.1 - (0, 1, 0), fov=100)
    alone = renderer.render(down)
    before, depth = brightness(alone), alone.depth
    renderer.embodied = True
    frame = renderer.render(down)
    assert np.array_equal(frame.depth, depth)
    assert (brightness(frame) < before - 5).sum() > 50
    walk = [
        look(start.eye + ahead * step / 10, start.target + ahead * step / 10, start.fov) for step in range(8)
    ]
    stats = [renderer.render(camera).stats for camera in walk][1:]
    assert sum(s["shadow_maps_redrawn"] for s in stats) <= sum(s["shadow_maps"] for s in stats) / 5


def test_shadows_fall_where_rays_to_the_lamps_are_stopped(renderer):
    camera = renderer.view("room")
    frame = renderer.render(camera)
    shadowed, on_floor = brightness(frame), (frame.semantic == Label.FLOOR) & (frame.depth < 7)
    points, lamps = (
        points_of(frame, camera)[on_floor] + (0, 0.03, 0),
        renderer.features[Lights].resident.candidates,
    )
    lamps = lamps["position"][lamps["indoors"] & (lamps["depth"] > 2)]
    towards = lamps[np.linalg.norm(lamps - points[:, None], axis=2).argmin(axis=1)] - points
    is_stopped = renderer.world.raycast_many(points, towards).distance < np.linalg.norm(towards, axis=1) - 0.1
    renderer.change(office(shadow_lights=0))
    lost = (brightness(renderer.render(camera)) - shadowed)[on_floor]
    assert min(is_stopped.sum(), (~is_stopped).sum()) > 50
    assert np.median(lost[is_stopped]) > 10 + 3 * np.median(lost[~is_stopped])


def test_culling_and_earlier_frames_change_no_light(renderer):
    frame = renderer.render(camera := renderer.view("room"))
    color, stats = frame.color, frame.stats
    renderer.change(office(culling="none"))
    renderer.render(renderer.view("window"))
    again = renderer.render(camera)
    assert np.array_equal(again.color, color)
    assert all(again.stats[key] == stats[key] for key in ("lights", "shadow_maps"))
