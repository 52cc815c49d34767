import numpy as np
import pytest
import shapely

from tests.world.buildings.samples import nearest_triangles
from tests.world.interiors.samples import (
    cases,
    cast,
    everywhere,
    inner_triangles,
    middle,
    office_tower,
    one_building,
    outline_of,
    point_in,
    random_directions,
)
from vkcity.model.materials import Label
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.geometry import door_batches, floor_batches
from vkcity.world.interiors.openness import STREET_DOOR, door_id

DOWN = np.array([[0.0, -1.0, 0.0]])


def some(source):
    return sorted(cases(source), key=lambda case: case.plan.floors[0].shell.area)[:-6][::5]


@everywhere
def test_rooms_are_closed_and_show_no_back_faces(source):
    """Every ray from inside ends on the front of something, or at the outline."""
    random = np.random.default_rng(1)
    for case in some(source):
        plan = case.plan
        for floor in {min(plan.floors), max(plan.floors)}:
            layout, outline = plan.floors[floor], outline_of(case, floor)
            triangles = inner_triangles(plan, [f for f in range(floor - 2, floor + 3) if f in plan.floors])
            spots = [middle(rect) for rect in random.choice(layout.records["rect"], 2)]
            spots = [
                s
                for s in spots
                if not (layout.well and shapely.box(*layout.well.rect).contains(shapely.Point(s)))
            ]
            for spot in spots + ([middle(layout.well.landing)] if layout.well else []):
                eye, directions = point_in(plan, floor, spot, 1.5), random_directions(random, 120, 2)
                distance, facing = cast(triangles, eye, directions)
                ends = plan.frame.to_local((eye + directions * np.minimum(distance, 500)[:, None])[:, ::2])
                lines = shapely.linestrings([(spot, end) for end in ends])
                indoors = shapely.contains(outline_of(case, min(floor + 1, max(plan.floors))), lines)
                assert (facing & np.isfinite(distance))[indoors & shapely.contains(outline, lines)].all()


@everywhere
def test_nothing_leaves_the_outline_or_its_box(source):
    for case in cases(source)[::3]:
        for floor in (layout.floors[0] for layout in case.layouts[:2]):
            batches = floor_batches(case.plan, [floor])
            for level in (level for batch in batches for level in batch.levels):
                assert np.abs(level.meshes.vertices["position"] - (0, 0.5, 0)).max() <= 0.5 + 1e-6
            corners = nearest_triangles(batches + door_batches(case.plan, [floor])).reshape(-1, 3)
            outline = outline_of(case, floor).buffer(1e-3)
            assert shapely.contains_xy(outline, *case.plan.frame.to_local(corners[:, ::2]).T).all()


def test_floors_and_ceilings_cover_the_floor_once_except_at_the_stair_and_the_lifts():
    for case in cases("generated")[::3]:
        floor = min(1, max(case.plan.floors))
        well = case.plan.floors[floor].well
        hole = shapely.box(*well.rect).area if well else 0
        hole += sum(r.polygon.area for r in case.plan.floors[floor].rooms if r.kind is RoomKind.ELEVATOR)
        _, slab, ceiling, *_ = floor_batches(case.plan, [floor])
        for batch, sign, pierced in ((slab, 1, floor > 0), (ceiling, -1, floor < max(case.plan.floors))):
            a, b, c = nearest_triangles([batch]).transpose(1, 0, 2)
            areas = np.cross(b - a, c - a)[:, 1] * sign / 2
            assert areas.min() > -1e-5
            assert areas.sum() == pytest.approx(outline_of(case, floor).area - hole * pierced, rel=1e-4)


@pytest.mark.parametrize(("use", "height"), [(Use.HOUSE, 2.5), (Use.HOUSE, 3.1), (Use.OFFICES, 4.2)])
def test_one_can_walk_up_the_stair(use, height):
    plan = one_building(shapely.box(0, 0, 14, 12), 3, use, height).plan
    well, triangles = plan.floors[0].well, inner_triangles(plan, [0, 1, 2])
    low, high = well.rect[1 - well.axis], well.rect[3 - well.axis]
    out = well.mouth + well.way * np.arange(-0.401, well.stair.length - 0.3, 0.11)
    lap = [(at, low + 0.45) for at in out] + [(at, high - 0.45) for at in out[::-1]]
    feet = plan.level(0)
    for spot in lap * 2:
        knee = point_in(plan, 0, spot[::-1] if well.axis else spot, feet - plan.level(0) + 0.5)
        (below, above), facing = cast(triangles, knee, np.concatenate([DOWN, -DOWN]))
        assert facing.all()
        assert -1e-4 < 0.5 - below < 0.201
        assert below + above > 2.0
        feet += 0.5 - below
    assert feet == pytest.approx(plan.level(2), abs=1e-4)


def test_floors_that_share_a_plan_share_meshes_and_have_their_own_ids():
    plan = office_tower().plan
    batches = floor_batches(plan)
    walls = [batch for batch in batches if batch.instances["label"][0] == Label.WALL]
    assert len(walls) == 4
    assert sum(len(batch.instances) for batch in walls) == 20
    assert floor_batches(plan, [7])[0].levels[0].meshes in [batch.levels[0].meshes for batch in walls]
    ids = np.concatenate([batch.instances["id"] for batch in batches + door_batches(plan, range(1, 19))])
    assert len(set(ids)) == len(ids)


def test_a_shut_door_blocks_the_way_and_an_open_one_does_not():
    plan = one_building(shapely.box(0, 0, 14, 12), 2, Use.FLATS).plan
    layout = plan.floors[0]
    ways = {
        n: (d.wall.point((d.low + d.high) / 2, -0.3), d.centre)
        for n, d in enumerate(layout.doors)
        if d.has_leaf
    }
    (x, z), (dx, dz) = plan.entrance.centre, plan.entrance.along
    ways[STREET_DOOR] = (x + 0.1 * dx + 0.3 * dz, z + 0.1 * dz - 0.3 * dx), (x + 0.1 * dx, z + 0.1 * dz)
    for door, spots in ways.items():
        eye, target = (point_in(plan, 0, spot, 1.4) for spot in spots)
        for is_open in (False, True):
            triangles = inner_triangles(plan, [0], {int(door_id(plan, 0, door)): is_open})
            assert (cast(triangles, eye, (target - eye)[None] / 0.3)[0] > 0.6) == is_open
