"""A ray through each pixel's centre finds what the renderer drew there."""

import numpy as np
import pytest

from tests.maps import real_map
from tests.query.samples import fullest_room, tower_with_basement
from vkcity import Camera, Label, Renderer, load_scene
from vkcity.world.furnishing.nesting import can_open
from vkcity.world.interiors.openness import STREET_DOOR, door_id

WIDTH, HEIGHT = 160, 90
# Rays meet people with their limbs at rest.
STILL = {"render.shading": "flat", "traffic.cars": 0, "traffic.people": 0, "traffic.helicopters": 0}
STILL["render.detail"] = 64  # Rays meet the finest.
STRAY = 0.003  # The share of pixels so near an edge that the rasteriser rounds them to its other side.


@pytest.fixture(scope="module")
def renderer():
    """Rays meet a stand-in for the hills, which the terrain's tests hold to its own tolerance."""
    keys = STILL | {"city.buildings": 300, "city.hills": False}
    with Renderer(load_scene("city", keys), (WIDTH, HEIGHT)) as renderer:
        yield renderer


def agreed_labels(renderer, camera):
    frame, pixel = renderer.render(camera), 2 * np.tan(np.radians(camera.fov / 2)) / HEIGHT
    rows, columns = np.mgrid[:HEIGHT, :WIDTH].reshape(2, -1) + 0.5
    ways = np.column_stack([(columns - WIDTH / 2) * pixel, (HEIGHT / 2 - rows) * pixel, np.ones(len(rows))])
    hits = renderer.world.raycast_many(camera.eye, ways @ camera.basis())
    same = np.isclose(hits.distance / np.linalg.norm(ways, axis=1), frame.depth.ravel(), rtol=3e-3, atol=5e-3)
    same &= (hits.instance == frame.instance.ravel()) & (hits.label == frame.semantic.ravel())
    assert 1 - same.mean() < STRAY
    return set(hits.label[same].tolist())


def looking(plan, floor, place, at, height):
    (x, z), (to_x, to_z), level = plan.frame.to_world(place), plan.frame.to_world(at), plan.level(floor)
    return Camera((x, level + 1.6, z), (to_x, level + height, to_z), fov=75)


def at_the_door(plan):
    centre, along = plan.entrance.centre, np.array(plan.entrance.along)
    return looking(plan, 0, centre + along + along[::-1] * (3, -3), centre, 1.8)


def test_outdoors(renderer):
    assert agreed_labels(renderer, renderer.view("street")) >= {
        Label.SKY,
        Label.ROAD,
        Label.CAR,
        Label.BUILDING,
    }
    assert agreed_labels(renderer, renderer.view("aerial")) >= {Label.GROUND, Label.VEGETATION, Label.WATER}


def test_through_panes_and_an_opened_street_door(renderer):
    plan = renderer.world.interiors.plan(tower_with_basement(renderer.world))
    assert agreed_labels(renderer, at_the_door(plan)) >= {Label.DOOR, Label.WALL, Label.FLOOR}
    renderer.world.open(door_id(plan, 0, STREET_DOOR))
    agreed_labels(renderer, at_the_door(plan))


def test_down_the_stair_through_the_ground(renderer):
    plan = renderer.world.interiors.plan(tower_with_basement(renderer.world))
    landing, well = (
        np.reshape(rect, (2, 2)).mean(axis=0)
        for rect in (plan.floors[0].well.landing, plan.floors[0].well.rect)
    )
    assert agreed_labels(renderer, looking(plan, 0, landing, well, 0)).isdisjoint(
        {Label.PAVEMENT, Label.ROAD}
    )


def test_in_a_room_with_its_drawers_open(renderer):
    floor = renderer.world.interiors.floor(tower_with_basement(renderer.world), 2)
    eye = fullest_room(floor)
    near = floor.objects[can_open(floor.objects) & (floor.objects["room"] == floor.plan.locate(eye)[1])]
    camera = looking(floor.plan, 2, floor.plan.frame.to_local(eye[::2]), near["position"][0, ::2], 0.8)
    assert agreed_labels(renderer, camera) >= {Label.FURNITURE, Label.FLOOR, Label.WALL}
    shut = renderer.render(camera).depth
    for instance in near["id"][:12]:
        renderer.world.open(instance)
    agreed_labels(renderer, camera)
    assert (renderer.render(camera).depth != shut).any()


def test_on_a_map():
    with Renderer(load_scene(real_map("charleston_overture.geojson"), STILL), (WIDTH, HEIGHT)) as renderer:
        assert Label.BUILDING in agreed_labels(renderer, renderer.view("aerial"))
        assert Label.DOOR in agreed_labels(renderer, at_the_door(renderer.world.interiors.plan(40)))
