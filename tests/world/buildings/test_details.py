import numpy as np
import pytest
import shapely

from tests.world.buildings import samples
from tests.world.buildings.samples import all_batches, area_vectors, footprints_of, old_town, town
from vkcity.model.materials import SHOP_WINDOW, WINDOWS, Label, Pattern
from vkcity.world.buildings.courts import lawn_batch
from vkcity.world.buildings.drives import drive_batches
from vkcity.world.buildings.entrances import entrance_batches
from vkcity.world.buildings.frontage import frontage_batches
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import id_of_door
from vkcity.world.buildings.rooftops import plant_batches
from vkcity.world.buildings.selection import select
from vkcity.world.buildings.summits import helipads


def open_roof(buildings, outlines, building_id, height):
    shapes = buildings.shapes
    mine = buildings.records["id"][shapes["building"]] == building_id
    below, above = (
        shapely.union_all(outlines[mine & np.isclose(shapes[end], height)]) for end in ("top", "bottom")
    )
    return below - above


@pytest.mark.parametrize("sample", [town, old_town])
def test_plant_stands_apart_on_open_roof(sample):
    (batch,) = plant_batches(Masses(sample()), np.zeros(0, int))
    boxes, outlines = footprints_of(batch.instances), sample().outlines.to_shapely()
    assert len(boxes) > 100
    for instance, box in zip(batch.instances[::5], boxes[::5], strict=True):
        assert (
            open_roof(sample(), outlines, instance["id"], instance["position"][1]).buffer(-0.3).contains(box)
        )
    first, second = shapely.STRtree(boxes).query(boxes, "intersects")
    assert (first == second).all()


@pytest.mark.parametrize("sample", [town, old_town])
def test_helipads_lie_on_the_highest_roofs(sample):
    pads, outlines = helipads(sample()), sample().outlines.to_shapely()
    assert len(pads)
    for x, y, z in pads:
        beneath = np.flatnonzero(shapely.contains(outlines, shapely.Point(x, z).buffer(6)))
        assert 0 < y - sample().shapes["top"][beneath].max() <= 1.01


def test_what_hangs_on_a_wall_touches_its_own_building_and_enters_none():
    masses, outlines = Masses(town()), town().outlines.to_shapely()
    made = [*frontage_batches(masses), *entrance_batches(masses), *drive_batches(masses)]
    instances = np.concatenate([batch.instances for batch in made])
    boxes, tree = footprints_of(instances), shapely.STRtree(outlines)
    assert not tree.query(shapely.buffer(boxes, -0.005), "intersects").size
    instance, shape = tree.query(boxes, "dwithin", 0.001)
    top = (instances["position"] + instances["size"])[instance, 1]
    own = (masses.id[shape] == instances["id"][instance]) | (instances["label"][instance] == Label.PAVEMENT)
    own |= id_of_door(masses.id[shape]) == instances["id"][instance]
    held = own & (top <= masses.top[shape] + 1e-3)
    assert len(set(instance[held])) == len(instances)


def test_lawns_lie_in_courts_clear_of_the_walls():
    lawns, outlines = footprints_of(lawn_batch(Masses(town())).instances), town().outlines.to_shapely()
    assert len(lawns) > 100
    assert not shapely.STRtree(outlines).query(lawns, "dwithin", 2.5).size
    assert len(
        set(shapely.STRtree(shapely.oriented_envelope(outlines)).query(lawns, "intersects")[0])
    ) == len(lawns)


def test_door_leaves_hide_the_windows_of_their_bays():
    buildings = town()
    records, outlines = buildings.records, buildings.outlines
    _, leaves = entrance_batches(Masses(buildings))
    for record, leaf in zip(records, leaves.instances, strict=True):
        edge, bays = record["entrance_edge"], buildings.bays[record["entrance_edge"]]
        middle = outlines.points[edge] + outlines.edges[edge] * (record["entrance_bay"] + 0.5) / bays
        assert np.linalg.norm(leaf["position"][::2] - middle) < 0.06
        window = SHOP_WINDOW if record["shops"] else WINDOWS[record["facade"]]
        if record["facade"] != Pattern.CLADDING:
            assert leaf["size"][0] >= window.width * outlines.lengths[edge] / bays - 1e-4
            assert leaf["size"][1] >= window.head * record["floor_height"] - 1e-4


def fighting_area(triangles):
    """The greatest area over which two triangles face the same way within 3 cm of each other."""
    areas = area_vectors(triangles)
    sizes = np.linalg.norm(areas, axis=1)
    triangles, normals = triangles[sizes > 1e-4], areas[sizes > 1e-4] / sizes[sizes > 1e-4, None]
    low, high = triangles.min(axis=1) - 0.015, triangles.max(axis=1) + 0.015
    boxes = shapely.box(low[:, 0], low[:, 1], high[:, 0], high[:, 1])
    first, second = shapely.STRtree(boxes).query(boxes)
    gaps = (normals[first] * (triangles[second].mean(axis=1) - triangles[first, 0])).sum(axis=1)
    parallel = (normals[first] * normals[second]).sum(axis=1) > 0.9999
    close = (first < second) & parallel & (np.abs(gaps) < 0.029)
    first, second = first[close], second[close]
    across = triangles[first, 1] - triangles[first, 0]
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    plane = np.stack([across, np.cross(normals[first], across)], axis=2)
    flat = [shapely.polygons(triangles[which] @ plane) for which in (first, second)]
    return shapely.area(shapely.intersection(*flat)).max(initial=0)


def test_no_faces_fight():
    for first in range(0, len(town()), 26):
        neighbours = select(town(), np.arange(first, first + 2))
        triangles = samples.nearest_triangles(all_batches(neighbours))
        assert fighting_area(triangles - triangles[0, 0]) < 0.003, first
