import math

import numpy as np
import pytest

from tests.maps import real_map
from tests.query.samples import tower_with_basement, town
from tests.world.guide import Guide
from vkcity import InputError, Label, World, load_scene
from vkcity.world.buildings.records import Family
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing import TURNS, Kind
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.walking import EYE_HEIGHT, GRAVITY, RADIUS, Walker

FRAME_SECONDS = (1 / 120, 0.25, 3.0)
EMPTY = {"traffic.people": 0}  # The guide finds its way with queries, to which people are solid.
GROUND = (-5, -1, -5, 5, 0, 5)


@pytest.fixture(scope="module")
def world():
    return town(**EMPTY)


def among(tmp_path, *boxes, eye=(0, EYE_HEIGHT, 0)):
    np.save(tmp_path / "boxes.npy", np.array([GROUND, *boxes], float))
    return Walker(World(load_scene("city", {"city.boxes": str(tmp_path / "boxes.npy")})), eye)


def walk(walker, velocity, seconds, frame_seconds=0.05):
    for _ in range(round(seconds / frame_seconds)):
        walker.move(velocity, frame_seconds)
    return walker.feet


def visit(world, building):
    """From the street, by way of any basement, to a room upstairs."""
    guide = Guide(world, building)
    assert guide.whereabouts is None
    guide.enter()
    for floors in [-1, 1] * (-1 in guide.plan.floors) + [1]:
        guide.take_stair(floors)
    layout = guide.plan.floors[1]
    rooms = [door.inner for door in layout.doors if layout.rooms[door.inner].kind is not RoomKind.ELEVATOR]
    guide.go_to_room(rooms[:4][-1])
    assert guide.walker.feet[1] == pytest.approx(guide.plan.level(1), abs=0.05)


@pytest.mark.parametrize("family", [Family.STREET_BLOCK, Family.ROW_HOUSE, Family.DETACHED_HOUSE])
def test_from_the_street_to_a_room_upstairs(world, family):
    records = world.source.buildings.records
    visit(world, int(np.argmax((records["family"] == family) & (records["floors"] > 1))))


def test_down_to_a_basement_and_up_a_tower(world):
    visit(world, tower_with_basement(world))


def test_into_mapped_buildings():
    world = World(load_scene(real_map("manhattan_overpass.geojson"), EMPTY))
    for building in (21, 56, 91):
        visit(world, building)


@pytest.mark.parametrize("frame_seconds", FRAME_SECONDS)
def test_a_shut_door_and_a_pane_stop_a_sprint_from_either_side(frame_seconds):
    world = town(**{"city.buildings": 40})
    guide = Guide(world, int(world.source.buildings.records["floors"].argmax()))
    entrance, walker, frame = guide.plan.entrance, guide.walker, guide.plan.frame
    inward = frame.to_world(guide.inward) - frame.origin
    pane = np.array(entrance.edge.at((entrance.bay + (-0.4 if entrance.bay else 1.6)) / entrance.edge.bays))
    for place, side in ((entrance.centre, -1), (pane, -1), (pane, 1)):
        walker.feet = guide.point(place + guide.inward * side * 0.5, 0, 0)
        walk(walker, inward * -side * 9, max(frame_seconds, 0.25), frame_seconds)
        assert RADIUS - 0.1 < entrance.edge.depth(guide.place) * side < 0.5


@pytest.mark.parametrize("frame_seconds", FRAME_SECONDS)
@pytest.mark.parametrize(("bottom", "top"), [(0, 3), (0, 0.35), (0.7, 0.72), (1.6, 3)])
def test_nothing_thin_low_or_overhead_is_passed(tmp_path, frame_seconds, bottom, top):
    walker = among(tmp_path, (1, bottom, -5, 1.001, top, 5))
    x, y, _ = walk(walker, (50, 0), max(frame_seconds, 0.1), frame_seconds)
    assert 1 - RADIUS - 0.01 < x < 0.9 and y == pytest.approx(0)


def test_it_slides_along_a_wall_into_a_corner(tmp_path):
    walker = among(tmp_path, (1, 0, -5, 2, 3, 5), (-5, 0, 3, 5, 3, 4))
    assert walk(walker, (2, 1), 2) == pytest.approx((1 - RADIUS, 0, 2), abs=0.01)
    assert walk(walker, (2, 1), 2) == pytest.approx((1 - RADIUS, 0, 3 - RADIUS), abs=0.01)


def test_it_steps_over_a_rug_and_up_and_down_a_kerb_at_full_speed(tmp_path):
    walker = among(tmp_path, (0.5, 0, -1, 1, 0.01, 1), (2, 0, -1, 3, 0.25, 1))
    assert walk(walker, (1, 0), 2.5) == pytest.approx((2.5, 0.25, 0), abs=0.03)
    assert walk(walker, (1, 0), 1) == pytest.approx((3.5, 0, 0), abs=0.03)


@pytest.mark.parametrize("frame_seconds", [0.01, 0.5])
def test_it_falls_as_a_stone_does_and_lands_on_a_thin_sheet(tmp_path, frame_seconds):
    walker = among(tmp_path, (-1, 2, -1, 1, 2.001, 1), eye=(0, 12 + EYE_HEIGHT, 0))
    assert walk(walker, (0, 0), 1, frame_seconds)[1] == pytest.approx(12 - GRAVITY / 2)
    assert not walker.on_ground
    assert walk(walker, (0, 0), 1, frame_seconds)[1] == pytest.approx(2.001)
    assert walk(walker, (1, 0), 3, frame_seconds)[1] == pytest.approx(0) and walker.on_ground


def test_it_stays_on_the_world(tmp_path):
    walker = among(tmp_path)
    assert walk(walker, (9, 0), 2) == pytest.approx((5, 0, 0), abs=0.11)
    with pytest.raises(InputError, match="nothing below"):
        Walker(walker.world, (9, 2, 0))
    for velocity, seconds in (((math.nan, 0), 1), ((1, 0, 0), 1), ((1e9, 0), 1), ((1, 0), -1), ((1, 0), "a")):
        with pytest.raises(InputError):
            walker.move(velocity, seconds)


def test_it_crosses_a_kerb_and_keeps_out_of_the_river(world):
    guide = Guide(world, tower_with_basement(world))
    walker, heights = guide.walker, set()
    for _ in range(150):
        walker.move(guide.plan.frame.origin - guide.plan.frame.to_world(guide.inward + 0.05), 0.1)
        heights.add(round(walker.feet[1], 2))
    assert heights >= {0, KERB_HEIGHT}

    origins = np.array([(0.5, 60, z) for z in range(-1500, 1500, 2)]) + np.array([2500, 0, 0])
    is_wet = world.raycast_many(origins, (0, -1, 0)).label == Label.WATER
    walker = Walker(world, origins[is_wet.argmax() - 2])
    assert world.raycast(np.add(walk(walker, (0, 3), 6), (0, 0.1, -0.11)), (0, -1, 0)).label != Label.WATER


def test_a_door_shut_on_it_pushes_it_aside(world):
    guide = Guide(world, tower_with_basement(world))
    entrance = guide.plan.entrance
    guide.enter()
    assert guide.push(entrance.centre + guide.inward * 0.07, within=0.01)
    for door in [door for door, is_open in world.interiors.opened.items() if is_open]:
        world.close(door)
    guide.walker.move((0, 0), 0.05)
    assert RADIUS - 0.1 < abs(entrance.edge.depth(guide.place) - 0.07) < 0.5


def test_it_opens_the_drawer_in_view_and_within_reach(world):
    floor = world.interiors.floor(
        int(np.argmax(world.source.buildings.records["family"] == Family.ROW_HOUSE)), 0
    )
    drawer, frame = floor.objects[floor.objects["kind"] == Kind.DRAWER][0], floor.plan.frame
    front = TURNS[drawer["turn"]] * 1j
    face, spot = (
        np.insert(
            frame.to_world(drawer["position"][::2] + np.multiply((front.real, front.imag), gap)),
            1,
            floor.level + y,
        )
        for gap, y in ((drawer["size"][2] / 2000, drawer["position"][1] + 0.15), (0.9, EYE_HEIGHT))
    )
    walker = Walker(world, spot)
    assert walker.handle(face - spot) == (drawer["id"], "drawer", False)
    assert walker.use(face - spot).is_open and world.is_open(drawer["id"])
    assert walker.use((0, 1, 0)) is None
