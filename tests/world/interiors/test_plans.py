import numpy as np
import pytest
import shapely

from tests.world.buildings.samples import town, town_lots
from tests.world.interiors.samples import (
    bays_of,
    cases,
    everywhere,
    middle,
    office_tower,
    one_building,
    outline_of,
    point_in,
    window_of,
)
from vkcity.model.materials import WINDOWS, Pattern
from vkcity.world.buildings.boxes import from_boxes
from vkcity.world.buildings.entrances import door_sizes
from vkcity.world.buildings.fronts import Fronts
from vkcity.world.buildings.generated import from_lots
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import RoomKind, Side
from vkcity.world.interiors.plan import BASEMENT
from vkcity.world.interiors.planner import plan_building

BODY = 0.23  # A walker's radius.


def all_layouts(source):
    return [(case, layout, layout.floors[0]) for case in cases(source) for layout in case.layouts]


def wall_lines(layout):
    return shapely.linestrings(
        np.reshape([(w.point(w.low), w.point(w.high)) for w in layout.walls], (-1, 2, 2))
    )


@everywhere
def test_rooms_tile_the_floor(source):
    for case, layout, floor in all_layouts(source):
        outline = outline_of(case, floor)
        assert shapely.is_valid(layout.polygons).all()
        assert shapely.area(layout.polygons).sum() == pytest.approx(outline.area, abs=1e-3)
        assert shapely.union_all(layout.polygons).symmetric_difference(outline).area < 1e-3


@everywhere
def test_a_walker_gets_from_the_street_and_the_stair_into_every_room(source):
    for case, layout, floor in all_layouts(source):
        gaps = {door.wall: (door.low, door.high) for door in layout.doors}
        ends = [(w, w.low, *gaps.get(w, ()), w.high) for w in layout.walls]
        lines = [(w.point(a), w.point(b)) for w, *at in ends for a, b in zip(at[::2], at[1::2], strict=True)]
        solid = [
            shapely.box(*np.minimum(*line) - BODY - 0.06, *np.maximum(*line) + BODY + 0.06) for line in lines
        ]
        wanted = []
        if layout.well:
            solid.append(shapely.box(*layout.well.rect).buffer(BODY, join_style="mitre"))
            wanted.append(shapely.Point(middle(layout.well.landing)))
        if floor == 0:
            wanted.append(shapely.Point(layout.entrance.centre).buffer(0.5))
        free = shapely.get_parts(outline_of(case, floor).buffer(-BODY).difference(shapely.union_all(solid)))
        (reached,) = free[shapely.intersects(free, wanted[0])]
        shapely.prepare(reached)
        assert shapely.intersects(reached, [*wanted, *layout.polygons]).all(), (case.index, floor)


@everywhere
def test_no_wall_ends_in_a_pane_and_each_pane_has_one_room(source):
    for case, layout, floor in all_layouts(source):
        pier = (1 - window_of(case, floor).width) / 2 + 1e-3
        bays = [bay for bay in bays_of(case, floor) if bay[1] >= 0]
        ends = np.reshape([(a + (b - a) * pier, b + (a - b) * pier) for _, _, a, b in bays], (-1, 2, 2))
        panes = shapely.linestrings(case.plan.frame.to_local(ends))
        assert not shapely.STRtree(wall_lines(layout)).query(panes, "dwithin", distance=1e-4).size
        owners = {pane: room for room in layout.rooms for pane in room.panes}
        assert len(owners) == len(bays) == sum(len(room.panes) for room in layout.rooms)
        behind = [owners[edge, bay].polygon for edge, bay, _, _ in bays]
        assert shapely.dwithin(behind, shapely.centroid(panes), 1e-4).all()


@everywhere
def test_stairs_and_lifts_line_up(source):
    for case in cases(source):
        assert list(case.plan.floors) == list(range(min(case.plan.floors), max(case.plan.floors) + 1))
        assert len({layout.well for layout in case.layouts}) == 1
        if len(case.plan.floors) > 1:
            for layout in case.layouts:
                assert layout.rooms[layout.stair_room].polygon.contains(shapely.box(*layout.well.rect))
        shafts = {
            tuple(
                sorted(
                    np.round(r.polygon.centroid.coords[0]).tolist()[0]
                    for r in layout.rooms
                    if r.kind == RoomKind.ELEVATOR
                )
            )
            for layout in case.layouts
        }
        assert len(shafts) == 1


def test_every_floor_of_a_generated_building_is_planned():
    for case in cases("generated"):
        assert max(case.plan.floors) + 1 == case.buildings.records["floors"][case.index]


@everywhere
def test_room_records_describe_free_floor_and_its_walls(source):
    for case, layout, floor in all_layouts(source):
        rects = layout.records["rect"].astype(float)
        assert (rects[:, 2:] > rects[:, :2]).all()
        boxes = shapely.box(*rects.T)
        assert shapely.contains(layout.polygons, boxes).all()
        assert not shapely.STRtree(wall_lines(layout)).query(boxes, "dwithin", distance=0.059).size
        room, side = np.nonzero(layout.records["sides"] == Side.WALL)
        spots = (rects[room, :2] + rects[room, 2:]) / 2
        spots[np.arange(len(room)), side % 2] = rects[room, side]
        assert shapely.dwithin(shapely.boundary(layout.polygons[room]), shapely.points(spots), 0.2).all()
        assert set(layout.clearances["room"]) == set(range(len(layout.rooms)))
        assert layout.height > window_of(case, floor).head * case.plan.floor_height - 0.02


def test_every_kind_of_room_occurs():
    assert {room.kind for _, layout, _ in all_layouts("generated") for room in layout.rooms} == set(RoomKind)


def test_the_office_tower():
    plan = office_tower().plan
    kinds = [{room.kind for room in layout.rooms} for layout in plan.floors.values()]
    assert 900 < plan.room_count < 1300
    assert len(set(plan.floors.values())) == 4
    open_areas = [
        sum(r.region.area for r in f.rooms if r.kind == RoomKind.OPEN_OFFICE) for f in plan.floors.values()
    ]
    assert 2 < sum(size > 800 for size in open_areas) < 12
    assert all({RoomKind.BATHROOM, RoomKind.KITCHEN, RoomKind.ELEVATOR} <= found for found in kinds[1:])
    assert not any(room.panes for room in plan.floors[BASEMENT].rooms)
    assert plan.floors[0].rooms[plan.floors[0].entrance_room].kind == RoomKind.LOBBY


@pytest.mark.parametrize("size", [(5.5, 9), (9, 8), (12, 9)])
def test_a_house_has_what_a_household_needs(size):
    plan = one_building(shapely.box(0, 0, *size), 2, Use.HOUSE, 2.9).plan
    down, up = ({room.kind for room in plan.floors[floor].rooms} for floor in (0, 1))
    assert {RoomKind.LIVING_ROOM, RoomKind.KITCHEN} <= down
    assert {RoomKind.BEDROOM, RoomKind.BATHROOM} <= up


@pytest.mark.parametrize(
    "outline",
    [shapely.box(0, 0, 3, 2), shapely.box(0, 0, 40, 0.8), shapely.Polygon([(0, 0), (4, 0), (1, 3)])],
)
def test_a_footprint_too_small_for_a_stair_is_one_room(outline):
    assert one_building(outline, 3).plan.room_count == 1


def test_walls_on_a_shop_floor_leave_the_wider_panes_above_it_clear():
    case = one_building(
        shapely.Polygon([(0, 0), (26, 0), (26, 9), (17, 9), (17, 15), (0, 15)]),
        2,
        facade=Pattern.CURTAIN,
        shops=True,
    )
    assert all(layout.shell.glazing >= WINDOWS[Pattern.CURTAIN].width for layout in case.layouts)


def test_boxes_and_buildings_with_no_door_are_solid():
    boxes = from_boxes(np.array([(0, 0, 0, 20, 30, 20)], float), 1)
    for plan in (plan_building(boxes, 0), one_building(shapely.box(0, 0, 2, 2), 1).plan):
        assert not plan.floors
        assert plan.locate((1, 1, 1)) is None


def test_a_plan_does_not_depend_on_the_rest_of_the_city_or_on_order():
    for case in cases("generated")[::4]:
        alone = plan_building(from_lots(town_lots()[case.index : case.index + 1]), 0)
        for floor in reversed(list(alone.floors)):
            assert alone.floors[floor].doors == case.plan.floors[floor].doors


def test_the_street_door_is_as_large_as_the_one_on_the_facade():
    buildings = town()
    sizes = np.transpose(door_sizes(Fronts(Masses(buildings), buildings.records["entrance_edge"])))
    for _, index, plan in cases("generated"):
        assert (plan.entrance.width, plan.entrance.height) == pytest.approx(sizes[index])


def test_locate():
    plan = cases("generated")[0].plan
    for floor in (min(plan.floors), 0, max(plan.floors)):
        for room, rect in enumerate(plan.floors[floor].records["rect"]):
            assert plan.locate(point_in(plan, floor, middle(rect), 1.5)) == (floor, room)
    assert plan.locate(point_in(plan, max(plan.floors) + 1, middle(rect), 1.5)) is None
    assert plan.locate(point_in(plan, 0, (500, 0), 1.5)) is None
