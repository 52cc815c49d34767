import numpy as np
import pytest
import shapely

from tests.sim.driving import near_pairs
from tests.sim.indoors.samples import lively
from vkcity import Label
from vkcity.sim.indoors.building_life import Content
from vkcity.sim.indoors.crowd import Crowd, WalkLine
from vkcity.sim.indoors.doorways import TURN, Doorways
from vkcity.sim.indoors.routine import PERIOD
from vkcity.sim.indoors.tracks import GONE, KEY_WIDTH, LEG_WIDTH, TrackTable
from vkcity.world.furnishing import TURNS, Kind, sizes

SEATS = (Kind.OFFICE_CHAIR, Kind.CHAIR, Kind.ARMCHAIR, Kind.SOFA)
TIMES = np.arange(0, PERIOD, 0.25)


def buildings(world):
    """The tower, and one of each use."""
    return [world.landmark, *np.unique(world.source.buildings.records["use"], return_index=True)[1].tolist()]


def moving_table(world, building):
    life = world.simulation.life.building_life(building)
    parts = [
        *((number, Content.PEOPLE) for number in world.interiors.plan(building).floors),
        (0, Content.CARS),
    ]
    return TrackTable.join(
        moving(life.tracks(n, life.rounds.usual, content).result()) for n, content in parts
    )


def moving(table):
    """Without the seated people and the doors that rest."""
    kept = table.tracks["key_count"] > 1
    if table.tracks["carrier"].any():
        return table
    return TrackTable(table.tracks[kept], table.keys[kept.repeat(table.tracks["key_count"])])


def followed(table, times):
    """Ids, and by time and person: in how many places each is shown, and the position and pose in one."""
    rows = np.flatnonzero(table.tracks["label"] == Label.PERSON)
    ids, person = np.unique(table.tracks["id"][rows], return_inverse=True)
    counts, states = np.zeros((len(times), len(ids)), int), np.full((len(times), len(ids), 7), np.nan)
    for step, time in enumerate(times):
        placed = table.at(time)
        shown = placed.looks[rows, 2] != GONE
        counts[step] = np.bincount(person[shown], minlength=len(ids))
        states[step, person[shown]] = np.hstack([placed.position, placed.pose])[rows[shown]]
    return ids, counts, states


@pytest.fixture(scope="module")
def journeys(world):
    return {building: followed(moving_table(world, building), TIMES) for building in buildings(world)}


def test_residents_are_always_in_one_place_and_nobody_jumps(world, journeys):
    for building, (ids, counts, states) in journeys.items():
        lives_here = np.isin(ids, world.simulation.life.people(building)[0])
        assert counts.max(initial=0) <= 1 and counts[:, lives_here].all()
        steps = np.diff(
            states[..., :3], axis=0, append=np.where(lives_here[:, None], states[:1, :, :3], np.nan)
        )
        assert np.nan_to_num(np.hypot(steps[..., 0], steps[..., 2])).max(initial=0) < 0.45
        assert np.nan_to_num(abs(steps[..., 1])).max(initial=0) < 0.6


def test_people_seldom_touch(journeys):
    walking = touching = 0
    for _, _, states in journeys.values():
        places = states[..., 0] + 1j * states[..., 2]
        time, one, other = near_pairs(
            *[np.where(np.isnan(places), 5e3 + np.arange(places.shape[1]), places)] * 2, 0.35
        )
        touching += ((one != other) & (abs(states[time, one, 1] - states[time, other, 1]) < 1)).sum()
        walking += (states[..., 4] > 0.5).sum()
    assert walking > 30_000 and touching < 0.004 * walking


def test_leaves_seldom_swing_through_anyone(world):
    walking = struck = 0
    for building in [own for own in range(len(world.source.buildings)) if world.simulation.life.visits(own)][
        :8
    ]:
        building_life = world.simulation.life.building_life(building)
        table = moving(building_life.tracks(0, building_life.rounds.usual, Content.PEOPLE).result())
        leaves, people = table.tracks["arm"] > 0, table.tracks["label"] == Label.PERSON
        for time in np.arange(0, 80, 0.2):
            position, axis, pose, looks = table.at(time)
            here = people & (looks[:, 2] != GONE) & (position[:, 1] < 1)
            places = position[:, ::2] @ (1, 1j)
            seen = (places[here, None] - places[leaves]) / (axis[leaves] @ (1, 1j))
            struck += ((abs(seen.real) < table.tracks["arm"][leaves]) & (abs(seen.imag) < 0.12)).sum()
            walking += (pose[here, 1] > 0.5).sum()
    assert walking > 1500 and struck <= 0.002 * walking


def test_people_take_stairs_and_lifts_go_out_and_sit(world, journeys):
    plan, (_, counts, states) = world.interiors.plan(world.landmark), journeys[world.landmark]
    storeys = (states[..., 1] - plan.level(0)) / plan.floor_height
    between, is_walking = abs(storeys % 1 - 0.5) < 0.3, states[..., 4] > 0.5
    for doing in (between & is_walking, between & ~is_walking, counts == 0, states[..., 5] == 1):
        assert doing.any(axis=0).sum() >= 3
    assert is_walking[0].any()


def met(world, starts, ends, labels):
    """The points of these kinds of instance that steps run into, at hip and head height."""
    ways = (ends - starts).reshape(-1, 3)
    walks = np.hypot(*ways[:, ::2].T) > 0.01
    origins = np.concatenate([starts.reshape(-1, 3)[walks] + (0, height, 0) for height in (0.9, 1.7)])
    ways = np.tile(ways[walks], (2, 1))
    hits = world.raycast_many(origins, ways, 0.5, glass=True)
    is_met = np.isin(hits.label, labels) & (hits.distance < np.linalg.norm(ways, axis=1))
    return hits.point[is_met], hits.instance[is_met], len(ways)


def test_no_step_meets_a_wall(world, journeys):
    count = 0
    for building, (_, _, states) in journeys.items():
        solid = (Label.WALL, Label.BUILDING, Label.CEILING)
        points, ids, rays = met(world, states[:-1, :, :3], states[1:, :, :3], solid)
        cars = [
            lift.id for lift in world.simulation.life.lifts(building)
        ]  # They stand elsewhere at other times.
        assert not points[~np.isin(ids, cars)].tolist()
        count += rays
    assert count > 10_000


def test_no_step_meets_a_door_or_a_car_as_it_stands_then(world, journeys):
    states = journeys[world.landmark][2][..., :3]
    for step in range(0, len(TIMES), 30):
        world.seek(TIMES[step])
        assert not met(world, states[step], states[step + 1], (Label.DOOR, Label.WALL))[0].tolist()


def test_nobody_is_inside_furniture_other_than_a_seat(world, journeys):
    for building, (_, _, states) in journeys.items():
        plan = world.interiors.plan(building)
        for number in plan.floors:
            objects = world.interiors.floor(building, number).objects
            objects = objects[(objects["position"][:, 1] < 0.05) & (sizes(objects)[:, 1] > 0.1)]
            half = sizes(objects)[:, None, ::2] / 2 * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
            corners = (half @ (1, 1j)) * TURNS[objects["turn"], None]
            outlines = shapely.polygons(
                np.dstack([corners.real, corners.imag]) + objects["position"][:, None, ::2]
            )
            here = np.unique(states[abs(states[..., 1] - plan.level(number)) < 0.1], axis=0)
            points = shapely.points(plan.frame.to_local(here[:, 0:3:2]))
            who, what = shapely.STRtree(outlines).query(points, "within")
            assert (np.isin(objects["kind"][what], SEATS) & (here[who, 5] > 0)).all()


def test_people_wait_their_turn_at_a_door(world):
    residents = world.simulation.life.building_life(world.landmark).residents(1).result()
    crowd = Crowd(Doorways(residents.floor))
    line = next(line for own in residents.walking if (line := WalkLine(own.there, crowd.doorways)).doors)
    walks = [crowd.take([crowd.walk(line, start, 1.2, patience=8)]) for start in (0, 0.6, 1.2)]
    assert len(walks[0].times) == 2 and walks[2].times[2] - walks[2].times[1] > TURN
    for times in crowd.doorways.passes.values():
        assert len(times) == 3 and np.diff(times).min() > TURN - 1e-6


def test_the_state_is_the_same_however_the_time_was_reached(world):
    for time in (900, -40, 12.5):
        world.simulation.life.people(world.landmark, time)
    fresh = lively()
    for number in sorted(world.interiors.plan(world.landmark).floors, reverse=True):
        fresh.simulation.life.building_life(fresh.landmark).residents(number).result()
    ids, places = world.simulation.life.people(world.landmark, 77.7)
    assert all(map(np.array_equal, (ids, places), fresh.simulation.life.people(fresh.landmark, 77.7)))
    later_ids, later = world.simulation.life.people(world.landmark, 87.7)
    assert np.array_equal(ids, later_ids)
    assert 0 < (later != places).any(axis=1).sum() < len(ids)


def test_offices_fill_by_day_and_a_scene_can_be_empty(world):
    night, empty = lively(**{"sky.hour": 3}), lively(**{"traffic.people": 0})
    by_day, by_night, never = (
        len(own.simulation.life.people(own.landmark)[0]) for own in (world, night, empty)
    )
    assert by_day > 10 * by_night
    assert never == 0


def test_a_table_that_is_placed_again_and_again_matches_one_placed_afresh(world):
    table = moving_table(world, world.landmark)
    now, fresh, legs = *np.zeros((2, len(table), KEY_WIDTH)), np.zeros((len(table), LEG_WIDTH))
    for time in (*np.arange(0, 40, 0.1), 500, 3, -PERIOD, 0):
        table.place(time, now, legs)
        table.place(time, fresh, np.zeros_like(legs))
        assert np.array_equal(now, fresh)
