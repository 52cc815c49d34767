import numpy as np
import pytest
import shapely

from tests.world.furnishing.samples import (
    TOLERANCE,
    axes,
    enclosed,
    footprints,
    heights,
    one_room,
    overlaps,
    random_rooms,
    triangles,
)
from vkcity.world.buildings.rooms import RoomKind, Side
from vkcity.world.furnishing import floors
from vkcity.world.furnishing.catalogue import Catalogue, object_batches
from vkcity.world.furnishing.floors import furnish
from vkcity.world.furnishing.kinds import PARTS, Kind
from vkcity.world.furnishing.lighting import lights
from vkcity.world.furnishing.objects import OBJECT, Flag, joined, sizes
from vkcity.world.furnishing.planner import WAY
from vkcity.world.furnishing.sets.items import TALL

TABLES = [Kind.DESK, Kind.MEETING_TABLE, Kind.DINING_TABLE]
RUGS = [Kind.RUG, Kind.STRIPED_RUG]
FLUSH_LIGHTS = [Kind.CEILING_PANEL, Kind.CEILING_DOME, Kind.STRIP_LIGHT]
SAMPLES = {"small": (1, 420, 1.0, 5.0), "usual": (2, 420, 2.5, 12.0), "halls": (3, 28, 12.0, 45.0)}


@pytest.fixture(scope="module", params=SAMPLES)
def floor(request):
    rooms, doors = random_rooms(*SAMPLES[request.param])
    return rooms, doors, furnish(rooms, doors, 7)


def flagged(objects, flags):
    return objects["flags"] & flags.value > 0


def names(objects):
    return {Kind(kind).name for kind in objects["kind"].tolist()}


def side_behind(objects):
    return (objects["turn"] // 64 + 1) % 4


def gaps_to_sides(objects, rooms):
    """From each box to the four sides of its room."""
    return (shapely.bounds(footprints(objects, 0)) - rooms["rect"][objects["room"]]) * (1, 1, -1, -1)


def test_an_object_is_eight_words_that_no_field_straddles():
    assert OBJECT.itemsize == 32
    assert all(offset % dtype.base.itemsize == 0 for dtype, offset in OBJECT.fields.values())


def test_objects_are_inside_their_room(floor):
    rooms, _, objects = floor
    bottom, top = heights(objects)
    assert not names(objects[(gaps_to_sides(objects, rooms) < -TOLERANCE).any(axis=1)])
    assert bottom.min() >= 0
    assert (top <= rooms["height"][objects["room"]] + TOLERANCE).all()


def test_boxes_overlap_only_where_a_chair_is_tucked_under_a_table(floor):
    objects = floor[2][~flagged(floor[2], Flag.NESTED)]
    a, b = overlaps(objects)
    tucked, table = flagged(objects, Flag.TUCKED), np.isin(objects["kind"], TABLES)
    wrong = ~(tucked[a] & table[b] | tucked[b] & table[a])
    assert not {(Kind(i).name, Kind(j).name) for i, j in objects["kind"][np.c_[a, b][wrong]].tolist()}


def test_tucked_chairs_do_not_touch_their_tables():
    objects = furnish(*random_rooms(4, 84, 3, 7), 1)
    objects = objects[flagged(objects, Flag.TUCKED) | np.isin(objects["kind"], TABLES)]
    shapes = triangles(object_batches(objects, (0, 0), (1, 0), 0, Catalogue()))

    def solid(index):
        corners = shapes[objects["id"][index]]
        plans = shapely.convex_hull(shapely.multipoints(corners[..., ::2]))
        return plans, corners[..., 1].min(axis=1), corners[..., 1].max(axis=1)

    pairs = list(zip(*overlaps(objects), strict=True))
    assert len(pairs) > 50
    for first, second in pairs:
        (plans, low, high), (others, other_low, other_high) = solid(first), solid(second)
        a, b = shapely.STRtree(others).query(plans, "intersects")
        assert not ((low[a] < other_high[b]) & (other_low[b] < high[a])).any(), names(
            objects[[first, second]]
        )


def test_drawers_and_doors_are_inside_their_cabinets(floor):
    nested = flagged(floor[2], Flag.NESTED)
    assert nested.any()
    assert enclosed(floor[2][nested], floor[2][~nested]).all()
    assert not len(overlaps(floor[2][nested])[0])


def test_doors_are_clear(floor):
    _, doors, objects = floor
    objects = objects[~np.isin(objects["kind"], FLUSH_LIGHTS)]
    _, hit = shapely.STRtree(footprints(objects)).query(shapely.box(*doors["rect"].T), "intersects")
    assert not names(objects[hit])


def test_there_is_a_way_from_door_to_door(floor):
    rooms, doors, objects = floor
    objects = objects[(objects["position"][:, 1] < 0.5) & ~np.isin(objects["kind"], RUGS)]
    shoulder = WAY / 2 - 0.02
    blocked = footprints(objects, shoulder)
    for room in rooms[np.bincount(doors["room"], minlength=len(rooms)) > 1]:
        inside = shapely.box(*room["rect"] + shoulder * np.array([1, 1, -1, -1]))
        free = inside - shapely.union_all(blocked[objects["room"] == room["index"]])
        stops = shapely.box(*doors["rect"][doors["room"] == room["index"]].T)
        assert any(part.intersects(stops).all() for part in shapely.get_parts(free)), room


def test_doors_lead_to_the_open_floor(floor):
    rooms, doors, objects = floor
    objects = objects[(objects["position"][:, 1] < 0.5) & ~np.isin(objects["kind"], RUGS)]
    shoulder, shares = 0.2, []
    blocked = footprints(objects, shoulder)
    for room in rooms:
        inside = shapely.box(*room["rect"] + shoulder * np.array([1, 1, -1, -1]))
        parts = shapely.get_parts(inside - shapely.union_all(blocked[objects["room"] == room["index"]]))
        door = shapely.box(*doors["rect"][doors["room"] == room["index"]][0])
        shares.append(shapely.area(parts[shapely.intersects(parts, door)]).sum() / shapely.area(parts).sum())
    assert np.mean(np.array(shares) > 0.4) > 0.99


def test_ceiling_lights_keep_off_a_stairwell():
    for kind in set(RoomKind) - {RoomKind.ELEVATOR}:
        rooms, doors = one_room(kind, 2.6, 6)
        doors["rect"] = well = (0, 0, 2.6, 4.4)
        objects = furnish(rooms, doors, 1)
        assert flagged(objects, Flag.ON_CEILING).any()
        assert not shapely.intersects(footprints(objects), shapely.box(*well)).any()


def test_everything_stands_on_or_hangs_from_something(floor):
    rooms, _, objects = floor
    objects = objects[~flagged(objects, Flag.NESTED)]
    bottom, top = heights(objects)
    upper, lower = shapely.STRtree(footprints(objects, TOLERANCE)).query(footprints(objects), "within")
    held = bottom == 0
    held[upper[np.abs(bottom[upper] - top[lower]) < TOLERANCE]] = True
    held |= flagged(objects, Flag.ON_CEILING) & (np.abs(top - rooms["height"][objects["room"]]) < TOLERANCE)
    behind = side_behind(objects)
    at_wall = gaps_to_sides(objects, rooms)[np.arange(len(objects)), behind] < 0.02
    held |= flagged(objects, Flag.ON_WALL) & at_wall & (rooms["sides"][objects["room"], behind] == Side.WALL)
    assert not names(objects[~held])


def test_nothing_tall_or_hung_is_before_a_window(floor):
    rooms, _, objects = floor
    close = (gaps_to_sides(objects, rooms) < 0.3) & (rooms["sides"][objects["room"]] == Side.WINDOWS)
    standing = (objects["position"][:, 1] == 0) & (sizes(objects)[:, 1] > TALL)
    assert not names(objects[close.any(axis=1) & standing])


def test_every_desk_has_a_chair_that_faces_it(floor):
    objects = floor[2]
    desks, chairs = (objects[objects["kind"] == kind] for kind in (Kind.DESK, Kind.OFFICE_CHAIR))
    ahead = shapely.points(chairs["position"][:, ::2] + 0.5 * axes(chairs)[1])
    _, served = shapely.STRtree(footprints(desks)).query(ahead, "within")
    assert sorted(served) == list(range(len(desks)))
    assert len(desks) > 10


def test_every_room_but_a_shaft_is_lit_from_within(floor):
    rooms, _, objects = floor
    found = lights(objects)
    rect = rooms["rect"][found["room"]]
    assert (
        set(objects["room"][flagged(objects, Flag.ON_CEILING)])
        == set(rooms["index"][rooms["kind"] != RoomKind.ELEVATOR])
        == set(found["room"])
    )
    assert ((found["position"][:, ::2] > rect[:, :2]) & (found["position"][:, ::2] < rect[:, 2:])).all()
    assert (found["position"][:, 1] < rooms["height"][found["room"]]).all()


def test_ids_are_unique(floor):
    assert len(np.unique(floor[2]["id"])) == len(floor[2])


def test_a_room_is_the_same_alone_or_together_and_remembered_or_not(floor):
    rooms, doors, objects = floor
    floors._layout.cache_clear()
    alone = [furnish(rooms[index : index + 1], doors[::-1], 7) for index in reversed(range(28))]
    assert joined(alone[::-1]).tobytes() == objects[objects["room"] < 28].tobytes()


def test_floors_with_the_same_plan_differ():
    rooms, doors = one_room(RoomKind.OFFICE, 4, 5)
    tower = [furnish(rooms, doors, seed) for seed in range(12)]
    assert len({objects["position"].tobytes() for objects in tower}) == len(tower)
    assert len({objects["colours"][0, 0] for objects in tower}) > 2
    assert len(np.unique(joined(tower)["id"])) == len(joined(tower))


@pytest.mark.parametrize(
    ("kind", "width", "depth", "expected"),
    [
        (RoomKind.LOBBY, 9, 7, "RECEPTION_DESK SOFA PLANT"),
        (RoomKind.OFFICE, 3.2, 4.5, "DESK OFFICE_CHAIR"),
        (RoomKind.OPEN_OFFICE, 60, 40, "DESK PARTITION PRINTER"),
        (RoomKind.MEETING_ROOM, 4, 6, "MEETING_TABLE OFFICE_CHAIR WHITEBOARD"),
        (RoomKind.SHOP, 7, 10, "SHOP_COUNTER TILL"),
        (RoomKind.STORE_ROOM, 3, 4, "RACK"),
        (RoomKind.LIVING_ROOM, 4, 5, "SOFA COFFEE_TABLE TELEVISION"),
        (RoomKind.KITCHEN, 3, 3.5, "SINK STOVE FRIDGE"),
        (RoomKind.BEDROOM, 3.4, 4, "BED NIGHTSTAND WARDROBE"),
        (RoomKind.BATHROOM, 2.2, 2.6, "TOILET WASHBASIN"),
        (RoomKind.DINING_ROOM, 3.8, 4.4, "DINING_TABLE CHAIR"),
    ],
)
def test_a_usual_room_has_what_it_is_for(kind, width, depth, expected):
    for seed in range(12):
        assert names(furnish(*one_room(kind, width, depth), seed)) >= set(expected.split())


def test_every_kind_is_used():
    objects = furnish(*random_rooms(2, 840, 2.0, 12.0), 7)
    only_nested = {Kind.CARTONS, Kind.BOTTLES, Kind.COINS}
    assert not {kind.name for kind in set(Kind) - PARTS - only_nested} - names(objects)


def test_no_rooms_and_rooms_with_no_floor_are_empty():
    rooms, doors = one_room(RoomKind.BEDROOM, 0, 3)
    assert len(furnish(rooms, doors, 1)) == len(furnish(rooms[:0], doors[:0], 1)) == 0
