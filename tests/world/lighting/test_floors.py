"""Cells, daylight and lamps, against the plans' own polygons."""

import numpy as np
import pytest
import shapely

from vkcity import World, load_scene
from vkcity.errors import InputError
from vkcity.render.features.lights.layouts import CLUSTER_LIGHTS
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.floors import furnish
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.lighting.daylight import CORNERS, light_corners
from vkcity.world.lighting.grid import cut_floor
from vkcity.world.lighting.lamps import floor_lamps, spare_downlights
from vkcity.world.lighting.panes import find_panes
from vkcity.world.lighting.switches import switches


@pytest.fixture(scope="module")
def world():
    return World(load_scene("city", {"city.buildings": 1500}))


@pytest.fixture(scope="module")
def floors(world):
    """The lowest and the highest floor of a building of each family."""
    _, buildings = np.unique(world.source.buildings.records["family"], return_index=True)
    plans = {building: world.interiors.plan(building) for building in buildings.tolist()}
    return [(b, plan, floor) for b, plan in plans.items() if plan.floors for floor in {0, max(plan.floors)}]


def test_every_point_clear_of_the_walls_is_in_a_cell_of_its_own_room(floors):
    random = np.random.default_rng(0)
    assert any(not plan.floors[floor].shell.is_square for _, plan, floor in floors)
    for _, plan, floor in floors:
        layout = plan.floors[floor]
        x, z = random.uniform(layout.shell.bounds[:2], layout.shell.bounds[2:], (3000, 2)).T
        inside = shapely.contains_xy(shapely.buffer(layout.polygons, -HALF_WALL)[:, None], x, z)
        rooms, points = np.nonzero(inside)
        assert np.array_equal(cut_floor(layout).rooms_at(x, z)[points], rooms)


def test_daylight_comes_from_a_rooms_own_panes_and_falls_off(world, floors):
    for building, plan, floor in floors:
        layout = plan.floors[floor]
        grid = cut_floor(layout)
        panes = find_panes(layout, world.source.buildings.records[building], grid)
        light = light_corners(grid, panes)
        rooms, (row, column) = grid.rooms.ravel(), np.indices(grid.rooms.shape).reshape(2, -1, 1)
        corners = grid.lines(0)[column + CORNERS[:, 0]] + 1j * grid.lines(1)[row + CORNERS[:, 1]]
        for number, room in enumerate(layout.rooms):
            direct, own = light.direct[rooms == number], panes.centres[panes.rooms == number] @ (1, 1j)
            assert room.panes or not (direct.any() or light.bounced[rooms == number].any())
            if len(own):
                gaps = np.abs(corners[rooms == number][..., None] - own).min(axis=-1)
                assert direct[gaps < 1].mean() > 0.02
                assert (gaps < 5).all() or direct[gaps < 1].mean() > 1.5 * direct[gaps > 5].mean()


def test_every_room_has_a_lamp_of_its_own_and_no_cluster_overflows(floors):
    for _, plan, floor in floors:
        layout = plan.floors[floor]
        lamps = floor_lamps(
            plan,
            floor,
            furnish(layout.records, layout.clearances, plan.floor_seed(floor)),
            spare_downlights(layout, cut_floor(layout)),
        )
        (x, y, z), is_room = lamps["position"].T, layout.records["kind"] != RoomKind.ELEVATOR
        assert set(lamps["room"][y > 1.4].tolist()) == set(np.flatnonzero(is_room).tolist())
        assert shapely.intersects_xy(layout.polygons[lamps["room"]], x, z).all()
        crowds = np.hypot(x - x[:, None], z - z[:, None]) < lamps["reach"] + 1.5
        assert (crowds & (lamps["room"] == lamps["room"][:, None])).sum(axis=1).max() < CLUSTER_LIGHTS


def test_passages_are_always_lit_and_offices_mostly_by_day(world, floors):
    at_work = []
    for building, plan, floor in floors:
        day, night = (switches(world.interiors, building, floor, dark).on for dark in (False, True))
        assert (day >= night).all()
        assert night[np.isin(plan.floors[floor].records["kind"], (RoomKind.CORRIDOR, RoomKind.STAIRS))].all()
        at_work += day.tolist() * (plan.use is Use.OFFICES)
    assert 0.8 < np.mean(at_work) < 1


@pytest.mark.parametrize("name", ["room", "window"])
def test_the_views_show_a_room_that_is_lit_at_night(world, name):
    camera = world.view(name)
    hit = world.raycast(camera.eye, camera.basis()[2])
    building, floor, room = world.interiors.room_at(np.add(hit.point, np.multiply(hit.normal, 0.05)))
    assert switches(world.interiors, building, floor, night=True).on[room]


def test_a_switch_turns_over_and_counts_as_an_edit(world):
    eye, edits = world.view("room").eye, world.edits
    assert [world.switch(eye), world.switch(eye), world.switch(eye, on=True)] == [False, True, True]
    assert world.edits > edits


@pytest.mark.parametrize("point", [(0, 900, 0), (1, 2), (0, float("nan"), 0), "here"])
def test_a_switch_needs_a_room(world, point):
    with pytest.raises(InputError, match="no room"):
        world.switch(point)


def test_a_ball_falls_bounces_and_comes_to_rest_in_its_room(world):
    camera = world.view("room")
    world.throw(camera.eye, camera.basis()[2] * 9, time=2.0)
    ball = world.simulation.balls[-1]
    assert ball.centre(1.9) is None
    assert ball.centre(2.05) == pytest.approx(
        camera.eye + camera.basis()[2] * 0.45 - (0, 0.0123, 0), abs=0.01
    )
    path = [ball.centre(time) for time in np.arange(2, 15, 0.05)]
    assert {world.interiors.room_at(point)[:2] for point in path} == {world.interiors.room_at(camera.eye)[:2]}
    assert not any(world.overlap(point, 0.09) for point in path)
    assert world.overlap(path[-1], 0.13)


@pytest.mark.parametrize(
    "throw", [((0, 2), (0, 0, 0)), ((0, 2, 0), (99, 0, 0)), ((0, 2, 0), (0, 0, 0), "now")]
)
def test_a_bad_throw_is_refused_and_changes_nothing(world, throw):
    edits = world.edits
    with pytest.raises(InputError):
        world.throw(*throw)
    assert world.edits == edits
