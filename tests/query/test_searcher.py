import subprocess
import sys
from itertools import chain

import numpy as np
import pytest
from trimesh.triangles import closest_point

from tests.query.samples import (
    directions,
    drawn_triangles,
    first_hits,
    fullest_room,
    shared_town,
    tower_with_basement,
    town,
)
from vkcity import InputError, Label, World, load_scene
from vkcity.query import Hits, links, searcher
from vkcity.world.interiors.openness import STREET_DOOR, door_id

DOWN = (0, -1, 0)
NOBODY = {"traffic.cars": 0, "traffic.people": 0, "traffic.helicopters": 0}


@pytest.fixture(scope="module")
def boxes(tmp_path_factory):
    path = tmp_path_factory.mktemp("boxes") / "boxes.npy"
    np.save(path, np.array([(0, 0, 0, 2, 2, 2), (2, 0, 0, 4, 2, 2), (1e5, 5, 0, 1e5 + 1, 6, 1)], float))
    return World(load_scene("city", {"city.boxes": str(path)}))


def before_a_pane(world, building, floor, away):
    """A point outside a window, the way in through it, and the building's id."""
    plan = world.interiors.plan(building)
    edge = plan.entrance.edge
    inward = np.array([-plan.entrance.along[1], plan.entrance.along[0]])
    pane = np.array(edge.at(0.6 / edge.bays))
    near, far = (np.insert(plan.frame.to_world(pane - inward * gap), 1, 0) for gap in (away, away + 1))
    return np.add(near, (0, plan.level(floor) + 0.45 * plan.floor_height, 0)), near - far, plan.id


@pytest.mark.parametrize("view", ["street", "aerial"])
def test_rays_meet_the_nearest_of_all_the_triangles_outdoors(view):
    world = town(**{"interiors.radius": 0, "city.buildings": 100}, **NOBODY)
    eye, ways = np.array(world.view(view).eye), directions(120)
    triangles, instances = drawn_triangles([*chain(*world.source.tiles()), world.source.hills.batch()])
    distances, met = first_hits(triangles, eye, ways)
    hits, found = world.raycast_many(eye, ways), np.isfinite(distances)
    assert hits.distance == pytest.approx(distances, rel=1e-5)
    assert (hits.instance == instances["id"][met] * found).all()
    assert (hits.label == instances["label"][met] * found).all()
    assert hits.point[found] == pytest.approx(eye + ways[found] * distances[found, None], rel=1e-4, abs=1e-3)
    normals = np.cross(*np.diff(triangles[met[found]], axis=1).transpose(1, 0, 2))
    assert hits.normal[found] == pytest.approx(normals / np.linalg.norm(normals, axis=1)[:, None], abs=1e-3)
    assert np.isnan(hits.point[~found]).all() and len(set(hits.label)) > 3


def test_rays_and_spheres_meet_the_nearest_of_all_the_triangles_indoors():
    world = shared_town()
    floor = world.interiors.floor(tower_with_basement(world), -1)  # No window leads off this one.
    eye, ways = fullest_room(floor), directions(300)
    triangles, instances = drawn_triangles([*floor.structure(), *floor.doors(), *floor.furniture()])
    distances, met = first_hits(triangles, eye, ways)
    hits = world.raycast_many(eye, ways)
    assert hits.distance == pytest.approx(distances, rel=1e-5)
    assert (hits.instance == instances["id"][met]).all()
    assert {Label.FURNITURE, Label.FLOOR, Label.CEILING, Label.WALL} <= set(hits.label)

    eye[1] = floor.level + 0.3
    triangles, instances = drawn_triangles([*floor.structure(), *floor.doors(), *floor.furniture()])
    gaps = np.linalg.norm(closest_point(triangles, np.tile(eye, (len(triangles), 1))) - eye, axis=1)
    nearest = {int(instances["id"][n]): gaps[n] for n in np.argsort(-gaps) if gaps[n] <= 2.2}
    touched = world.overlap(eye, 2.2)
    assert {hit.instance: hit.distance for hit in touched} == pytest.approx(nearest, abs=1e-4)
    assert len(touched) > 5 and touched == sorted(touched)


def test_a_sphere_may_touch_any_number_of_instances():
    world = shared_town()
    touched = world.overlap(world.view("street").eye, 22)
    assert len(touched) > searcher.FIRST_CONTACTS
    assert all(
        hit.distance == pytest.approx(np.linalg.norm(np.subtract(hit.point, world.view("street").eye)))
        for hit in touched
    )


def test_one_ray_gives_what_it_does_in_a_batch_at_any_length():
    world, ways = shared_town(), directions(40)
    eye = world.view("street").eye
    hits = world.raycast_many(eye, ways)
    for number, way in enumerate(ways):
        hit = world.raycast(eye, way * 10.0 ** (15 * number - 300))
        assert (hit.instance if hit else 0) == hits.instance[number]
        assert (hit.distance if hit else np.inf) == pytest.approx(hits.distance[number])


def test_boxes_have_six_sides_no_backs_and_no_cracks(boxes):
    assert boxes.raycast((1, 9, 1), DOWN)[::2] == (7, Label.BUILDING, (0, 1, 0))
    assert boxes.raycast((1, -3, 1), (0, 2, 0)).distance == 3
    assert boxes.raycast((2, 9, 1), DOWN).distance == 7  # Along the seam between two.
    assert boxes.raycast((1, 1, 1), (-1, 0, 0)) is None
    assert boxes.raycast((-5, 5.5, 0.5), (1, 0, 0)).distance == pytest.approx(1e5 + 5, abs=1e-6)
    assert boxes.raycast((1, 9, 1), DOWN, reach=6.9) is None
    assert [hit.distance for hit in boxes.overlap((1, 3, 1), 1.5)] == pytest.approx([1, 2**0.5])
    assert len(boxes.raycast_many(np.empty((0, 3)), DOWN).distance) == 0


def test_a_pane_is_see_through_only_within_the_radius_and_never_as_glass():
    world = town(**{"interiors.radius": 3})
    building = tower_with_basement(world)
    for away, is_open in ((2.9, True), (3.1, False)):
        origin, way, instance = before_a_pane(world, building, 1, away)
        seen, felt = world.raycast(origin, way), world.raycast(origin, way, glass=True)
        assert (seen.distance > away + 0.25) == is_open
        assert (felt.instance, felt.label) == (instance, Label.BUILDING)
        assert felt.distance == pytest.approx(away, abs=0.2)


def test_rays_meet_a_door_as_it_stands():
    world = town()
    plan = world.interiors.plan(tower_with_basement(world))
    door, along = int(door_id(plan, 0, STREET_DOOR)), np.array(plan.entrance.along)
    outside, inside = (
        np.insert(
            plan.frame.to_world(plan.entrance.centre + along * 0.2 + along[::-1] * (step, -step)), 1, 1.5
        )
        for step in (0.5, -0.5)
    )
    for change, met in ((world.close, door), (world.open, None), (world.close, door)):
        change(door)
        hit = world.raycast(outside, inside - outside, reach=1)
        assert (hit and hit.instance) == met


def test_a_small_budget_bounds_memory_and_changes_no_answer(monkeypatch):
    world, small = shared_town(), town()
    outlines = world.source.buildings.outlines
    origins = np.insert(outlines.points[:: len(outlines.points) // 12] - 1, 1, 2, axis=1).repeat(8, axis=0)
    ways = directions(len(origins)) * (1, 0.1, 1)
    expected, bare = world.raycast_many(origins, ways), small.source.searcher.nbytes
    monkeypatch.setattr(links, "BUDGET_FLOORS", 2)
    hits = small.raycast_many(origins, ways)
    assert (hits.distance == expected.distance).all() and (hits.instance == expected.instance).all()
    assert small.source.searcher.nbytes - bare < (world.source.searcher.nbytes - bare) / 2


def test_a_collider_adds_its_surfaces(boxes):
    class Sea:
        def cast(self, origins, ways, reach):
            return self.rows(origins, np.where(ways[:, 1] < 0, (1 - origins[:, 1]) / ways[:, 1], np.inf))

        def nearest(self, centres, reach):
            return self.rows(centres, abs(centres[:, 1] - 1))

        def rows(self, points, distances):
            ones = np.ones(len(points), np.uint8)
            return Hits(distances, 7 * ones, Label.WATER * ones, points * (1, 0, 1), points * 0 + (0, 1, 0))

    both = searcher.Searcher(boxes.source.tiles(), None, [Sea()])
    hits = both.raycast_many([(1, 9, 1), (9, 9, 1)], DOWN, np.inf, False)
    assert (hits.distance.tolist(), hits.label.tolist()) == ([7, 8], [Label.BUILDING, Label.WATER])
    assert both.raycast((9, 9, 1), DOWN, 7, False) is None
    assert [hit.label for hit in both.overlap((4.5, 1.8, 1), 1, False)] == [Label.BUILDING, Label.WATER]


@pytest.mark.parametrize(
    ("query", "arguments", "message"),
    [
        ("raycast", ((0, 0, 0), (0, 0, 0)), "direction must not be zero"),
        ("raycast", ((0, np.nan, 0), DOWN), "origin must be three finite numbers"),
        ("raycast", ((0, 0, 0), (0, np.inf, 0)), "direction must be three finite numbers"),
        ("raycast", ((0, 0), DOWN), "origin must be three"),
        ("raycast", ("here", DOWN), "origin must be three"),
        ("raycast", ((0, 0, 0), DOWN, -1), "reach must be zero or more"),
        ("raycast_many", (np.zeros((2, 3)), np.ones((3, 3))), "2 origins and 3 directions"),
        ("raycast_many", ((0, 0, 0), [DOWN, (0, 0, 0)]), "zero, as number 1 is"),
        ("raycast_many", ([(0, 0, 0), (np.inf, 0, 0)], DOWN), "finite, but number 1"),
        ("raycast_many", (np.zeros((3, 2)), DOWN), "N x 3"),
        ("overlap", ((0, 0, 0), np.nan), "radius must be zero or more"),
    ],
)
def test_bad_input_is_named(boxes, query, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(boxes, query)(*arguments)


def test_nothing_imports_the_compiler_before_the_first_query():
    world = "vkcity.World(vkcity.load_scene('city', {'city.buildings': 20})).source.prepare()"
    code = f"import sys, vkcity.app.window.loop; {world}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
