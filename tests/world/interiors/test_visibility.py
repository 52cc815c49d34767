import numpy as np
import pytest
import shapely

from tests.world.interiors.samples import (
    cases,
    cast,
    facade_triangles,
    inner_triangles,
    middle,
    office_tower,
    one_building,
    point_in,
    random_directions,
)
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.openness import door_id
from vkcity.world.interiors.plan import BASEMENT
from vkcity.world.interiors.visibility import visible_rooms

SHAPES = {
    "house": (shapely.box(0, 0, 11, 9), 3, Use.HOUSE),
    "courtyard": (shapely.box(0, 0, 30, 26).difference(shapely.box(9, 9, 21, 17)), 2, Use.FLATS),
    "round": (shapely.Point(0, 0).buffer(9, quad_segs=3), 4, Use.OFFICES),
}


def rooms_on_sight_lines(plan, triangles, eye, directions):
    distance = np.minimum(cast(triangles, eye, directions)[0], 70) - 0.01
    points = (eye + directions * distance[:, None] * np.linspace(0.1, 1, 10)[:, None, None]).reshape(-1, 3)
    floors, heights = np.divmod(points[:, 1] - plan.level(0), plan.floor_height)
    for floor, layout in plan.floors.items():
        x, z = plan.frame.to_local(points[(floors == floor) & (heights < layout.height)][:, ::2]).T
        yield floor, shapely.contains_xy(layout.polygons[:, None], x, z).any(axis=1)


@pytest.mark.parametrize("name", [*SHAPES, "charleston"])
def test_whatever_a_sight_line_reaches_is_visible(name):
    case = (
        one_building(*SHAPES[name])
        if name in SHAPES
        else next(c for c in cases(name) if len(c.plan.floors) > 1)
    )
    plan, random = case.plan, np.random.default_rng(3)
    doors = [
        int(door_id(plan, floor, door))
        for floor, layout in plan.floors.items()
        for door in range(len(layout.doors))
    ]
    opened = {door: bool(random.random() < 0.6) for door in doors}
    triangles = np.concatenate(
        [inner_triangles(plan, plan.floors, opened), facade_triangles(case, plan.floors)]
    )
    ground, reached, hidden = plan.floors[0], 0, 0
    centre = point_in(plan, 1, middle(ground.shell.bounds), 0)
    eyes = [point_in(plan, floor, middle(ground.well.landing), 1.6) for floor in (0, 1)]
    eyes += [point_in(plan, 0, middle(rect), 1.6) for rect in random.choice(ground.records["rect"], 4)]
    eyes += list(centre + random_directions(random, 4, 8) * 26)
    for eye in eyes:
        directions = random_directions(random, 250, 2.5)
        if plan.locate(eye) is None:
            directions = centre - eye + directions * random.uniform(0, 12, (250, 1))
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        visible = visible_rooms(plan, eye, opened=opened)
        for floor, seen in rooms_on_sight_lines(plan, triangles, eye, directions):
            assert not (seen & ~visible[floor]).any()
            assert (visible_rooms(plan, eye, [floor], opened)[floor] == visible[floor]).all()
            reached, hidden = reached + seen.sum(), hidden + (~visible[floor]).sum()
    assert reached > 3 * len(eyes)
    assert hidden > reached / 2


def every_door(plan, is_open):
    return {
        int(door): is_open
        for floor, layout in plan.floors.items()
        for door in door_id(plan, floor, range(len(layout.doors)))
    }


def test_from_outside_with_doors_shut_only_rooms_with_windows_towards_the_eye_show():
    plan = office_tower().plan
    visible = visible_rooms(plan, (30, 2, -50), opened=every_door(plan, False))
    assert not visible[BASEMENT].any()
    for floor in range(1, 19):
        nearest = [
            plan.frame.to_world(room.polygon.exterior.coords)[:, 1].min() for room in plan.floors[floor].rooms
        ]
        assert (visible[floor] == (np.array(nearest) < 1e-3)).all()


def test_from_inside_other_floors_show_only_by_the_stair():
    plan = office_tower().plan
    layout = plan.floors[9]
    office = next(rect for kind, rect in layout.records[["kind", "rect"]] if kind == RoomKind.KITCHEN)
    visible = visible_rooms(plan, point_in(plan, 9, middle(office), 1.6), opened=every_door(plan, False))
    assert sum(mask.sum() for mask in visible.values()) == 1
    visible = visible_rooms(plan, point_in(plan, 9, middle(layout.well.landing), 1.6))
    assert [floor for floor, mask in visible.items() if mask.any()] == [7, 8, 9, 10, 11]


def test_a_camera_in_a_slab_sees_both_floors():
    plan = office_tower().plan
    visible = visible_rooms(plan, (30, plan.level(5) - 0.15, 20))
    assert visible[4].all()
    assert visible[5].all()
