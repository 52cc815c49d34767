import numpy as np
import pytest
import shapely

from tests.maps import feature, real_map, square, write_map
from vkcity import Camera, InputError, Label, World, load_scene


def city(count, seed=0, **overrides):
    return World(load_scene("city", {"city.buildings": count, "seed": seed, **overrides}))


def boxes(folder, rows):
    np.save(folder / "boxes.npy", np.asarray(rows, float))
    return World(load_scene(folder / "boxes.npy"))


def grid_of_boxes(side=20):
    corners = np.stack(np.meshgrid(np.arange(side), 0, np.arange(side)), axis=-1).reshape(-1, 3) * 30.0
    sizes = np.random.default_rng(0).uniform((14, 8, 14), (22, 120, 22), corners.shape)
    return np.hstack([corners, corners + sizes])


def heap_of_boxes(count=400):
    random = np.random.default_rng(1)
    corners = random.uniform(-150, 150, (count, 3))
    return np.hstack([corners, corners + random.uniform(1, 90, (count, 3))])


WORLDS = {
    "one house": lambda _: city(1),
    "village": lambda _: city(60, seed=5),
    "city": lambda _: city(3000, seed=-2),
    "manhattan": lambda _: World(load_scene(real_map("manhattan_overpass.geojson"))),
    "charleston": lambda _: World(load_scene(real_map("charleston_overture.geojson"))),
    "one footprint": lambda folder: World(load_scene(write_map(folder, [feature(square())]))),
    "grid of boxes": lambda folder: boxes(folder, grid_of_boxes()),
    "boxes on a slab": lambda folder: boxes(folder, [[-900, -1, -900, 900, 0, 900], *grid_of_boxes()]),
    "boxes far away": lambda folder: boxes(folder, grid_of_boxes(8) + np.tile((5e5, 300, -6e6), 2)),
    "heap of boxes": lambda folder: boxes(folder, heap_of_boxes()),
    "two far boxes": lambda folder: boxes(folder, [[0, 0, 0, 9, 9, 9], [8000, 0, 0, 8009, 9, 9]]),
    "unit cube": lambda folder: boxes(folder, [[0, 0, 0, 1, 1, 1]]),
    "needle": lambda folder: boxes(folder, [[0, 0, 0, 1, 900, 1]]),
}


@pytest.fixture(scope="module", params=WORLDS)
def world(request, tmp_path_factory):
    return WORLDS[request.param](tmp_path_factory.mktemp("world"))


def touches_a_building(world, points, margin=0.2):
    """By shapely, on the true outlines."""
    shapes, points = world.source.buildings.shapes, np.asarray(points)
    tree = shapely.STRtree(world.source.buildings.outlines.to_shapely())
    point, shape = tree.query(shapely.points(points[:, ::2]), predicate="dwithin", distance=margin)
    height, shapes = points[point, 1], shapes[shape]
    within = (height > shapes["bottom"] - margin) & (height < shapes["top"] + shapes["roof_rise"] + margin)
    return bool(within.any())


@pytest.mark.parametrize("name", ["street", "aerial"])
def test_a_view_stands_in_the_open_and_faces_buildings(world, name):
    camera = world.view(name)
    assert not touches_a_building(world, [camera.eye])
    outlines = world.source.buildings.outlines
    corners = np.insert(outlines.points, 1, world.source.buildings.shapes["top"][outlines.owner], axis=1)
    right, up, ahead = camera.basis() @ (corners - camera.eye).T
    limit = ahead * np.tan(np.radians(camera.fov / 2))
    assert ((np.abs(up) < limit) & (np.abs(right) < limit * 16 / 9)).any()


def test_the_tour_is_closed_smooth_and_clear_of_buildings(world):
    rate = 60
    cameras = [world.tour(step / rate) for step in range(round(world.tour_seconds * rate) + 2)]
    eyes = np.array([camera.eye for camera in cameras])
    gazes = np.array([camera.target for camera in cameras]) - eyes
    gazes /= np.linalg.norm(gazes, axis=1, keepdims=True)
    assert cameras[-2] == cameras[0] == world.tour(-world.tour_seconds)
    assert not touches_a_building(world, eyes)
    steps = np.diff(eyes, axis=0)
    assert np.linalg.norm(np.diff(steps, axis=0), axis=1).max() < 0.1 * np.linalg.norm(steps, axis=1).max()
    assert np.degrees(np.linalg.norm(np.diff(gazes, axis=0), axis=1)).max() * rate < 60


def test_the_tour_visits_the_street_and_the_air(world):
    heights = [world.tour(seconds).eye[1] for seconds in range(round(world.tour_seconds))]
    assert min(heights) == pytest.approx(world.view("street").eye[1], abs=3)
    assert max(heights) > np.median(world.source.buildings.shapes["top"])


def test_the_street_view_of_a_grid_looks_down_a_street(tmp_path):
    world = boxes(tmp_path, grid_of_boxes())
    eye, (right, _, forward) = np.array(world.view("street").eye), world.view("street").basis()
    line = eye + np.arange(200)[:, None] * forward * (1, 0, 1)
    assert not touches_a_building(world, line)
    assert touches_a_building(world, line + 15 * right)
    assert touches_a_building(world, line - 15 * right)


def test_the_scenes_own_views_come_first():
    views = {
        name: {"eye": [0, height, 0], "target": [1, 0, 0]} for name, height in [("roof", 9), ("street", 2)]
    }
    world = city(5, views=views)
    assert (world.default_view, city(5).default_view) == ("roof", "aerial")
    assert world.view("street") == Camera((0, 2, 0), (1, 0, 0))
    with pytest.raises(InputError, match=r"Did you mean aerial\? The views are: roof, street, aerial"):
        world.view("arial")


def test_seeds_that_share_their_low_bits_differ():
    seeds = [1, 1 + 2**32, 1 + 2**63, 1 - 2**32, -1, 2**32 - 1]
    assert len({city(5, seed).source.buildings.records["id"].tobytes() for seed in seeds}) == len(seeds)


def test_the_summary_of_a_city_agrees_with_shapely():
    world = city(800)
    summary, shapes = world.summary(), world.source.buildings.shapes
    ground = shapely.union_all(world.source.buildings.outlines.to_shapely()[shapes["bottom"] < 1])
    assert summary["buildings"] == 800
    assert summary["footprint_area_m2"] == pytest.approx(ground.area, rel=1e-3)
    assert summary["tallest_m"] == pytest.approx(shapes["top"][shapes["floors"] > 0].max(), abs=0.2)


def test_boxes_stand_alone_and_maps_on_ground(tmp_path):
    def labels(world):
        return {
            int(label)
            for tile in world.source.tiles()
            for batch in tile
            for label in batch.instances["label"]
        }

    bare = boxes(tmp_path, [[0, 5, 0, 2, 12, 3]])
    assert labels(bare) == {Label.BUILDING}
    assert (bare.summary()["footprint_area_m2"], bare.summary()["tallest_m"], bare.source.roads) == (
        6,
        7,
        None,
    )
    assert {Label.BUILDING, Label.GROUND} <= labels(WORLDS["one footprint"](tmp_path))
