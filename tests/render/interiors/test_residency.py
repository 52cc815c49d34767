import numpy as np
import pytest

from tests.render.interiors.samples import FAR_AWAY, SIZE, arrays, at_door, camera, differing, scene
from vkcity import Camera, Error, Label, Renderer
from vkcity.model.builder import unit_quad
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.world.furnishing import Kind
from vkcity.world.interiors.openness import STREET_DOOR, door_id
from vkcity.world.interiors.plan import BASEMENT

INDOORS = (Label.WALL, Label.FLOOR, Label.CEILING, Label.DOOR, Label.FURNITURE)


def share(frame, *labels):
    return np.isin(frame.semantic, labels).mean()


def cameras_about(world, count):
    """In, at and near buildings of every family, looking any way."""
    random, families = np.random.default_rng(2), world.source.buildings.records["family"]
    buildings = [world.landmark, *np.unique(families, return_index=True)[1].tolist()]
    for number in range(count):
        plan = world.interiors.plan(buildings[number % len(buildings)])
        low, high = np.reshape(plan.bounds, (2, 2))
        margin = random.choice([0, 0, 3, 15])
        (x, z), (to_x, to_z) = random.uniform(low - margin, high + margin), random.uniform(low, high)
        floor = int(random.choice(list(plan.floors)))
        yield camera(plan, floor, (x, random.uniform(0.3, 2.2), z), (to_x, random.uniform(0, 3), to_z), 90)


def test_room_visibility_and_occlusion_change_no_pixel(shared):
    world = shared.world
    views = [
        world.view("room"),
        world.view("window"),
        *map(world.tour, range(5, 45, 8)),
        *cameras_about(world, 24),
    ]
    drawn = np.zeros(2)
    with Renderer(scene(**{"render.culling": "frustum"}), SIZE, world=world) as plain:
        for view in views:
            frames = shared.render(view), plain.render(view)
            assert differing(*map(arrays, frames)) == [0] * 4, view
            drawn += [frame.stats["drawn"] for frame in frames]
    assert drawn[0] < drawn[1] / 3


def test_nor_do_they_in_full_shading_and_glass_is_absent_from_depth(shared):
    view, full = shared.view("window"), {"render.shading": "full"}
    with Renderer(scene(**full), SIZE, world=shared.world) as renderer:
        culled = arrays(renderer.render(view))
        renderer.change(scene(**full, **{"render.culling": "none"}))
        assert differing(culled, arrays(renderer.render(view))) == [0] * 4
    assert differing(culled[1:], arrays(shared.render(view))[1:]) == [0] * 3


def test_a_room_is_the_same_after_flying_away_and_its_objects_are_freed():
    with Renderer(scene(**{"interiors.memory": 1, "render.culling": "frustum"}), SIZE) as renderer:
        world, view = renderer.world, renderer.view("room")
        first, buffers = arrays(renderer.render(view)), renderer._runner.gpu_scene.buffers
        counts = [renderer.render(other).stats["objects_resident"] for other in cameras_about(world, 12)]
        budget = (1 << 20) // 80
        assert max(counts) > budget >= renderer.render(FAR_AWAY).stats["objects_resident"]
        assert differing(first, arrays(renderer.render(view))) == [0] * 4
        assert renderer._runner.gpu_scene.buffers == buffers


def test_nothing_is_made_for_a_view_from_the_air_and_static_walls_come_back(renderer):
    aerial = renderer.view("aerial")
    before = arrays(frame := renderer.render(aerial))
    assert (frame.stats["objects_resident"], renderer._runner.gpu_scene.indoors) == (0, None)
    renderer.render(renderer.view("window"))
    assert differing(before, arrays(renderer.render(aerial))) == [0] * 4


def test_panes_are_see_through_only_within_the_radius_and_the_wall_stays_put(shared):
    plan = shared.world.interiors.plan(shared.world.landmark)
    x0, z0, x1, _ = plan.bounds
    view = camera(plan, 0, ((x0 + x1) / 2, 1.7, z0 - 5), ((x0 + x1) / 2, 11, z0), 100)
    frames = []
    for radius in (0, 8):
        with Renderer(scene(**{"interiors.radius": radius}), SIZE) as renderer:
            frames.append(renderer.render(view))
    faked, real = frames
    tower, indoors = faked.instance == plan.id, np.isin(real.semantic, INDOORS)
    rows, _ = np.nonzero(tower)
    _, up, forward = view.basis()
    rises = forward[1] + up[1] * (1 - (2 * rows + 1) / SIZE[1]) * np.tan(np.radians(view.fov / 2))
    floors = (view.eye[1] + faked.depth[tower] * rises - plan.base) // plan.floor_height
    assert set(floors[indoors[tower]]) == {0, 1, 2}  # Floor 2 starts 7.7 m from the eye, and floor 3 at 10.7.
    upper = np.flatnonzero(floors > 2)
    assert len(upper) > 1000
    assert np.allclose(real.depth[tower][upper], faked.depth[tower][upper], atol=0.02)


def test_the_ground_keeps_off_the_basement_stair(shared):
    plan = shared.world.interiors.plan(shared.world.landmark)
    assert BASEMENT in plan.floors
    well = plan.floors[0].well
    low, high = np.reshape(well.rect, (2, 2))
    for height in (1.6, 0.1, -0.1, -1.0):
        (x, z), (to_x, to_z) = low + (high - low) * 0.7, low + (high - low) * 0.6
        frame = shared.render(camera(plan, 0, (x, height, z), (to_x, -3, to_z)))
        assert share(frame, *INDOORS) == 1


def test_the_basement_stair_shows_from_the_street_but_not_through_what_stands_there():
    with Renderer(scene(**{"city.buildings": 300}), SIZE) as renderer:
        plans = map(renderer.world.interiors.plan, reversed(range(300)))
        cellars = (plan for plan in plans if BASEMENT in plan.floors and plan.floors[0].well)
        plan = next(plan for plan in cellars if plan.floors[0].rooms[plan.floors[0].stair_room].panes)
        middle = np.reshape(plan.floors[0].well.rect, (2, 2)).mean(axis=0)
        gaps = np.subtract(plan.bounds, np.tile(middle, 2))
        side = np.abs(gaps).argmin()
        x, z = middle + np.eye(2)[side % 2] * (gaps[side] + np.sign(gaps[side]))
        view = camera(plan, 0, (x, 2.4, z), (middle[0], 0, middle[1]), fov=12)
        frame = renderer.render(view)
        assert share(frame, *INDOORS) == 1
        assert np.mean(frame.depth > np.linalg.norm(np.subtract(view.target, view.eye)) * 1.5) > 0.3
        awning = place([view.eye + view.basis()[2] * 0.5], size=(0.8, 0.01, 0.8), id=7)
        renderer._runner.gpu_scene.add(("tile", 99), [Batch(awning, [Level(unit_quad())], Layer.SOLID)])
        assert (renderer.render(view).instance == 7).all()


def test_the_street_door_opens_and_an_older_frame_is_then_refused(renderer):
    world = renderer.world
    plan = world.interiors.plan(world.landmark)
    view, door = at_door(plan, 2.5, 0.3), int(door_id(plan, 0, STREET_DOOR))
    world.close(door)
    shut, older = arrays(renderer.render(view)), renderer.render(view)
    assert shut[2][SIZE[1] // 2, SIZE[0] // 2] == door
    world.open(door)
    assert renderer.render(view).depth[SIZE[1] // 2, SIZE[0] // 2] > shut[1][SIZE[1] // 2, SIZE[0] // 2] + 2
    with pytest.raises(Error, match="changed after this frame"):
        _ = older.color
    world.close(door)
    assert differing(shut, arrays(renderer.render(view))) == [0] * 4


def drawers_view(world):
    floor = world.interiors.floor(world.landmark, 2)
    drawers = floor.objects[floor.objects["kind"] == Kind.DRAWER]
    drawer = drawers[drawers["position"][:, 1].argmax()]
    angle = drawer["turn"] / 256 * 2 * np.pi
    eye = drawer["position"] + (-0.8 * np.sin(angle), 0.9, 0.8 * np.cos(angle))
    return camera(floor.plan, 2, eye, drawer["position"]), drawers["id"], drawer["id"]


def test_an_opened_drawer_shows_its_contents_and_stays_open(renderer):
    view, _, drawer = drawers_view(renderer.world)
    shut = set(np.unique(renderer.render(view).instance))
    assert drawer in shut
    renderer.world.open(drawer)
    opened = arrays(renderer.render(view))
    assert set(np.unique(opened[2])) - shut
    with Renderer(scene(), SIZE, world=renderer.world) as fresh:
        assert differing(opened, arrays(fresh.render(view))) == [0] * 4


def test_submitted_frames_spread_the_work_and_end_on_the_same_picture(renderer, shared):
    view, frames = renderer.view("window"), []
    while not frames or not renderer.settled:
        frame = renderer.submit(view, budget=0)
        frames.append(share(frame, *INDOORS))
    assert len(frames) > 5
    assert frames[0] == 0
    assert frames[-1] > 0.3
    assert differing(arrays(frame), arrays(shared.render(view))) == [0] * 4


def test_submitted_frames_open_one_drawer_each(renderer):
    view, drawers, _ = drawers_view(renderer.world)
    renderer.render(view)
    for drawer in drawers[:3]:
        renderer.world.open(drawer)
    settled = [renderer.submit(view, budget=10) and renderer.settled for _ in range(3)]
    assert settled == [False, False, True]


def test_frozen_culling_pauses_streaming(renderer):
    renderer.frozen = view = renderer.view("room")
    resident = renderer.render(view).stats["objects_resident"]
    x, y, z = view.eye
    assert renderer.render(Camera((x + 60, y, z), view.target)).stats["objects_resident"] == resident > 0
