import numpy as np
import pytest
import shapely

from tests.world.buildings import samples
from tests.world.buildings.samples import all_batches, area_vectors, corners_of, old_town, town
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.world.buildings import batching
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.footprints import from_footprints
from vkcity.world.buildings.generated import from_lots
from vkcity.world.buildings.records import STREET_DOOR_PART
from vkcity.world.city import generate
from vkcity.world.ground.covers import KERB_HEIGHT


@pytest.mark.parametrize("sample", [town, old_town])
def test_meshes_stay_in_their_boxes_and_their_normals_follow_their_winding(sample):
    for batch in all_batches(sample()):
        instances = batch.instances[:: len(batch.instances) // 150 + 1]
        of_building = np.isin(instances["id"], sample().records["id"])
        assert ((instances["label"] == Label.BUILDING) == of_building).all()
        assert ((instances["label"] == Label.DOOR) == (instances["part"] == STREET_DOOR_PART)).all()
        for level in batch.levels:
            assert np.abs(level.meshes.vertices["position"] - (0, 0.5, 0)).max() <= 0.5 + 1e-5
            instance, vertices, local = corners_of(instances, level.meshes)
            size = np.maximum(instances["size"][instance, None], 1e-4)
            assert (np.abs(local - size * (0, 0.5, 0)) <= size / 2 + 2e-3).all()
            areas = area_vectors(local)
            normals = vertices["normal"][..., :3] / size
            normals = (normals / np.linalg.norm(normals, axis=2, keepdims=True)).sum(axis=1)
            agreement = (areas * normals).sum(axis=1) / np.linalg.norm(normals, axis=1)
            wrong = agreement < 0.6 * np.linalg.norm(areas, axis=1) - 1e-3
            assert wrong.mean() < (0.01 if sample is old_town else 1e-9)  # A mitre may cross on a short wall.


def walls_seen_from(made, eye):
    seen = [
        instances
        for batch in made
        if Layer.OCCLUDER in batch.layers
        for instances, _ in samples.shown(batch, eye)
    ]
    return np.concatenate(seen)


@pytest.mark.parametrize("distance", [0, 380, 430, 470, 520, 560, 800, 850, 9000])
def test_each_building_shows_exactly_once_from_any_distance(distance):
    buildings = town(12)
    made = all_batches(buildings)
    doors = buildings.records["entrance_edge"]
    outlines = buildings.outlines
    halls = shapely.points(outlines.points[doors] + outlines.edges[doors] / 2 - outlines.normals[doors] * 2)
    for block in np.unique(buildings.records["block"]):
        start = outlines.points[doors[buildings.records["block"] == block][0]]
        instances = walls_seen_from(made, (start[0] + distance * 0.8, distance * 0.6, start[1]))
        grounded = samples.footprints_of(instances[instances["position"][:, 1] == KERB_HEIGHT])
        assert (
            np.bincount(shapely.STRtree(grounded).query(halls, "within")[0], minlength=len(halls)) == 1
        ).all()


def test_a_mapped_building_gives_way_to_one_box_of_its_area():
    notched = shapely.box(0, 0, 30, 20) - shapely.box(26, 16, 30, 20)
    made = all_batches(from_footprints(samples.polygons_of([notched]), [0], [18], [5], seed=1))
    (near,), (far,) = (walls_seen_from(made, (15, distance, 10)) for distance in (749, 752))
    assert near["size"][::2].prod() == pytest.approx(600)
    assert far["size"][::2].prod() == pytest.approx(notched.area)
    assert (far["id"], far["size"][1], far["grid"][2]) == (near["id"], near["size"][1], 5)


def test_true_shapes_last_to_400_metres():
    for batch in all_batches(town()):
        if Layer.OCCLUDER in batch.layers:
            instances = batch.instances
            middle = instances["position"] + instances["size"] * (0, 0.5, 0)
            reach = (
                np.linalg.norm(np.abs(middle - instances["anchor"]), axis=1)
                + np.linalg.norm(instances["size"], axis=1) / 2
            )
            assert (batch.near or batch.levels[-1].until) - reach.max() >= 400


def test_stand_ins_lie_within_what_they_replace_and_merge_runs():
    buildings = town()
    stand_ins = np.concatenate([batch.instances for batch in all_batches(buildings) if batch.near])
    ground = np.searchsorted(buildings.shapes["building"], np.arange(len(buildings)))
    outlines, boxes = (
        buildings.outlines.to_shapely()[ground],
        shapely.buffer(samples.footprints_of(stand_ins), -0.01),
    )
    assert shapely.contains(shapely.union_all(shapely.buffer(outlines, 0.001)), boxes).all()
    box, building = shapely.STRtree(outlines).query(boxes, "intersects")
    tops = (buildings.shapes["top"] + buildings.shapes["roof_rise"])[ground]
    assert (KERB_HEIGHT + stand_ins["size"][box, 1] <= tops[building] + 1e-3).all()
    assert len(stand_ins) < 0.7 * len(building)


def test_a_city_in_parts_is_the_same_city(monkeypatch):
    def census(parts):
        instances = np.concatenate([batch.instances for part in parts for batch in part])
        return sorted(
            row.tobytes()
            for row in np.hstack([instances["position"], instances["size"], instances["material"]])
        )

    whole = list(building_batches(town()))
    monkeypatch.setattr(batching, "PART_SIZE", 200)
    parts = list(building_batches(town()))
    assert (len(whole), len(parts)) == (1, 4)
    assert census(parts) == census(whole)


def test_views_of_a_whole_city_stay_within_budget():
    made = all_batches(from_lots(generate(1, 15_000).lots))
    for eye in [(0, 2, 0), (500, 150, 400), (-900, 60, 700), (1500, 400, -1500), (0, 900, 3500)]:
        heading = -np.array(eye)[::2] @ (1, 1j) or 1
        count = triangles = 0
        for instances, meshes in (level for batch in made for level in samples.shown(batch, eye)):
            ahead = np.abs(np.angle((instances["position"] - eye)[:, ::2] @ (1, 1j) / heading)) < np.pi / 4
            count += ahead.sum()
            triangles += meshes.table["index_count"][instances["mesh"][ahead]].sum() // 3
        assert count < 11_500 and triangles < 145_000
