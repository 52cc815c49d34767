"""No level of detail changes an id or a label: pixels against the true outlines, boxes and rays."""

import math

import numpy as np
import pytest
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from tests.render.samples import rays
from tools.bench.made_town import write_geojson
from vkcity import Camera, Label, Renderer, load_scene
from vkcity.sensors.datasets.boxes import BoxAnnotator
from vkcity.world.buildings.records import Family, id_of_door

SIZE = (320, 180)
FOV = 2 * math.degrees(math.atan(math.tan(math.radians(30)) / 4))  # Its pixels are the standard lens's.
PIXEL = math.tan(math.radians(30)) / 360
KEYS = {"render.shading": "flat", "traffic.cars": 0, "traffic.people": 0, "traffic.helicopters": 0}


def opened(scene, **keys):
    return Renderer(load_scene(scene, KEYS | {f"city.{key}": value for key, value in keys.items()}), SIZE)


def towards(target, distance, height):
    return Camera(np.add(target, (0.6 * distance, height, 0.8 * distance)).tolist(), target, FOV)


def building_pixels(frame):
    """The id, the place and the width in metres of each pixel of a building."""
    own, ways = frame.semantic == Label.BUILDING, rays(frame.camera, SIZE)
    return (
        frame.instance[own],
        frame.camera.eye + ways[own] * frame.depth[own, None],
        frame.depth[own] * PIXEL,
    )


def assert_pixels_lie_on_their_buildings(frame, buildings, pixels):
    """Awnings and porches reach out by 2 m. A court counts as its building's, as does an L's whole lot."""
    ids, points, widths = building_pixels(frame)
    order = np.argsort(buildings.records["id"])
    own = order[np.searchsorted(buildings.records["id"], ids, sorter=order)]
    assert (buildings.records["id"][own] == ids).all()
    outlines = shapely.multipolygons(buildings.outlines.to_shapely(), indices=buildings.shapes["building"])
    gaps = shapely.distance(shapely.convex_hull(outlines)[own], shapely.points(points[:, ::2]))
    assert (gaps < 2 + pixels * widths)[buildings.records["family"][own] != Family.L_BLOCK].all()
    return len(np.unique(ids))


def assert_boxes_hold_their_pixels(frame):
    """With no plans at hand, as for the buildings beyond 2 km."""
    ids, points, widths = building_pixels(frame)
    boxes = [box for box in BoxAnnotator(()).boxes(frame.id_buffer) if box.label == Label.BUILDING]
    assert {box.instance: box.pixels for box in boxes} == dict(
        zip(*np.unique(ids, return_counts=True), strict=True)
    )
    rows = np.array([(*box.center, *box.size, box.yaw) for box in boxes])
    rows = rows[np.searchsorted([box.instance for box in boxes], ids)]
    x, y, z = (points - rows[:, :3]).T
    level = (x + 1j * z) * np.exp(1j * np.radians(rows[:, 6]))
    outside = np.abs([level.real, y, level.imag]) - rows[:, 3:6].T / 2
    assert (outside.max(axis=0) < 2.6 * widths).all()


def assert_rays_agree(renderer, frame):
    """Rays meet the finest shapes, so the building of each may show up to two pixels away."""
    hits = renderer.world.raycast_many(
        frame.camera.eye, rays(frame.camera, SIZE)[2:-2:3, 2:-2:3].reshape(-1, 3)
    )
    around = sliding_window_view(frame.instance, (5, 5))[::3, ::3].reshape(-1, 25)
    same = (around == hits.instance[:, None])[hits.label == Label.BUILDING]
    assert same[:, 12].mean() > 0.85 and same.any(axis=1).mean() > (0.99 if frame.depth.min() < 7000 else 0.9)


@pytest.fixture(scope="module")
def town():
    with opened("city", buildings=1500, hills=False) as renderer:
        yield renderer


def over_a_terrace(renderer):
    buildings = renderer.world.source.buildings
    doors = buildings.records["entrance_edge"][buildings.records["family"] == Family.ROW_HOUSE]
    x, z = buildings.outlines.points[doors[len(doors) // 2]].tolist()
    return towards((x, 0, z), 900, 800)


def test_each_house_of_a_far_terrace_keeps_its_id(town):
    frame = town.render(over_a_terrace(town))
    assert assert_pixels_lie_on_their_buildings(frame, town.world.source.buildings, 0.3) > 150
    assert_boxes_hold_their_pixels(frame)
    assert_rays_agree(town, frame)


def test_a_frame_that_is_read_late_has_the_same_ids(town):
    camera = over_a_terrace(town)
    ids = [town.render(camera).instance for _ in range(2)]
    frame = town.submit(camera)
    town.submit(towards((0, 0, 0), 100, 50))
    assert (ids[0] == ids[1]).all() and (frame.instance == ids[0]).all()


def test_a_street_door_is_one_door_from_near_and_far(town):
    buildings, seen = town.world.source.buildings, 0
    for record in buildings.records[::100]:
        edge, outlines = record["entrance_edge"], buildings.outlines
        x, z = (
            outlines.points[edge]
            + outlines.edges[edge] * (record["entrance_bay"] + 0.5) / buildings.bays[edge]
        )
        door, outward = np.array([x, 1.0, z]), np.insert(outlines.normals[edge], 1, 0.6)
        for distance in (2, 100, 380):
            hit = town.world.raycast(door + outward * distance, -outward)
            if math.dist(hit.point, door) < 0.3 and hit.instance != record["id"]:
                assert (hit.label, hit.instance) == (Label.DOOR, id_of_door(record["id"]))
                seen += distance == 380
    assert seen > 4


def test_each_of_a_maps_merged_buildings_keeps_its_id(tmp_path):
    write_geojson(tmp_path / "town.geojson", 300)
    with opened(str(tmp_path / "town.geojson")) as renderer:
        x, z = renderer.world.source.buildings.outlines.points.mean(axis=0)
        frame = renderer.render(towards((x, 0, z), 2000, 1200))
        assert assert_pixels_lie_on_their_buildings(frame, renderer.world.source.buildings, 2.5) > 200
        assert_boxes_hold_their_pixels(frame)
        assert_rays_agree(renderer, frame)


@pytest.fixture(scope="module")
def large():
    with opened("city", buildings=31_000, hills=False) as renderer:
        yield renderer, renderer.world.source.excerpt(None)[0]


@pytest.mark.parametrize(("distance", "height"), [(3000, 4200), (1, 9000), (13_000, 5000)])
def test_rows_and_painted_buildings_keep_their_ids(large, distance, height):
    renderer, buildings = large
    frame = renderer.render(towards((-1200, 0, -1200), distance, height))
    assert assert_pixels_lie_on_their_buildings(frame, buildings, 2.5) > 1500
    assert_boxes_hold_their_pixels(frame)
    assert_rays_agree(renderer, frame)
    if distance == 1:  # From straight above, what is over a roof shows a building.
        points = shapely.points(
            (frame.camera.eye + rays(frame.camera, SIZE) * frame.depth[..., None])[..., ::2].reshape(-1, 2)
        )
        rooms = buildings.outlines.to_shapely()[buildings.shapes["floors"] > 0]
        roofed = np.unique(shapely.STRtree(rooms).query(points, "within")[0])
        is_building = frame.semantic.ravel() == Label.BUILDING
        assert is_building[roofed].mean() > 0.9 and is_building.sum() < 1.5 * len(roofed)
