import numpy as np
import shapely

from vkcity.model.materials import Label


def test_no_two_faces_lie_in_the_same_place(geometry):
    assert geometry.coplanar_overlaps() == 0


def test_the_ground_has_no_holes_out_to_the_horizon(geometry):
    random = np.random.default_rng(0)
    points = np.vstack([random.uniform(-reach, reach, (2_000, 2)) for reach in (800, 8_000, 150_000)])
    assert np.isfinite(geometry.top(points)[0]).all()


def test_roads_and_blocks_hide_the_sheet_between_them(city, geometry):
    districts = shapely.polygons(city.plan.grid.districts["quad"][..., None].view(float))
    town = shapely.union_all(districts).buffer(-12)
    low, high = np.reshape(town.bounds, (2, 2))
    nodes = city.roads.nodes["position"]
    random = np.random.default_rng(1)
    points = np.vstack(
        [random.uniform(low, high, (4_000, 2)), *(nodes + random.uniform(-15, 15, (12, *nodes.shape)))]
    )
    height, label = geometry.top(points[shapely.contains_xy(town, *points.T)])
    assert (height[label != Label.WATER] > -0.01).all()


def test_the_river_runs_to_the_horizon(geometry):
    shapes, heights, _ = geometry.floors
    west, _, east, _ = shapely.total_bounds(shapes[heights < -1])
    assert min(-west, east) > 150_000


def test_meshes_stay_in_the_unit_box(geometry):
    for batch in geometry.batches:
        assert batch.instances["id"].all()
        assert (batch.instances["size"] > 0).all()
        for meshes, _ in batch.levels:
            assert batch.instances["mesh"].max() < len(meshes.table)
            assert np.abs(meshes.vertices["position"] - (0, 0.5, 0)).max() < 0.5 + 1e-5
            assert np.allclose(np.linalg.norm(meshes.vertices["normal"].astype(float), axis=1), 1, atol=0.01)
