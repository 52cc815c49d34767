"""Instances at any rotation, and materials from the table: drawn, met by rays, boxed and exported."""

import io

import numpy as np
import pytest
import trimesh
from trimesh.transformations import quaternion_matrix

from tests.render.samples import (
    CUBE,
    SOLID,
    GivenBatches,
    arrays,
    assert_same,
    rays,
    renderer_of,
    scene,
    trace,
)
from vkcity import Camera, Label, Renderer, World, load_scene
from vkcity.arrays import normalised
from vkcity.export.assembly import GltfAssembly
from vkcity.formats.gltf import Gltf
from vkcity.model.instances import Batch, Level, building_index_of, place
from vkcity.model.material_table import Material, MaterialTable
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.rotations import bounds, facing, headings_of
from vkcity.query.searcher import Searcher
from vkcity.sensors.datasets.boxes import BoxAnnotator

COUNT, SIZE = 150, (160, 90)
CAMERA = Camera((3, 30, 70), (0, 0, 0))
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)])


@pytest.fixture(scope="module")
def tumbled():
    random = np.random.default_rng(3)
    instances = place(
        random.uniform(-60, 60, (COUNT, 3)) * (1, 0.3, 1),
        size=random.uniform(1, 5, (COUNT, 3)) * (1, 5, 1),
        rotation=normalised(random.normal(size=(COUNT, 4))),
        id=np.arange(COUNT) + 1,
        material=pack_material(Pattern.MATTE, 0xC8C8C8),
        label=Label.STREET_FURNITURE,
    )
    return Batch(instances, [Level(CUBE)], SOLID)


def matrices(instances):
    return np.array([quaternion_matrix(np.roll(each, 1))[:3, :3] for each in instances["rotation"]])


def corners(instances):
    own = CORNERS * instances["size"][:, None]
    return np.einsum("nij,nkj->nki", matrices(instances), own) + instances["position"][:, None]


def traced(instances, directions):
    """Each box is traced along its own axes."""
    depths = []
    for instance, matrix in zip(instances, matrices(instances), strict=True):
        box = np.append(CORNERS[0], CORNERS[-1]) * np.tile(instance["size"], 2)
        depths.append(trace(box, (CAMERA.eye - instance["position"]) @ matrix, directions @ matrix)[0])
    nearest = np.min(depths, axis=0)
    return nearest, np.where(np.isfinite(nearest), np.argmin(depths, axis=0) + 1, 0)


def test_tumbled_boxes_are_drawn_culled_and_boxed_where_a_tracer_finds_them(tumbled):
    depth, ids = traced(tumbled.instances, rays(CAMERA, SIZE))
    with renderer_of([tumbled], SIZE) as renderer:
        frame = renderer.render(CAMERA)
        culled, boxes = arrays(frame), BoxAnnotator(()).boxes(frame.id_buffer)
        assert frame.stats["drawn"] < COUNT
        renderer.change(scene(culling="none"))
        assert_same(culled, arrays(renderer.render(CAMERA)))
    assert np.mean((frame.instance == ids) & np.isclose(frame.depth, depth, rtol=2e-3)) > 0.997
    assert len(boxes) > 50
    for box in boxes:
        level = quaternion_matrix([np.cos(half := np.radians(box.yaw) / 2), 0, np.sin(half), 0])[:3, :3]
        own = (corners(tumbled.instances[[box.instance - 1]])[0] - box.center) @ level
        np.testing.assert_allclose(2 * np.abs(own).max(axis=0), box.size, atol=0.01)


def test_rays_meet_tumbled_boxes(tumbled):
    directions = normalised(rays(CAMERA, SIZE)).reshape(-1, 3)
    distances, ids = traced(tumbled.instances, directions)
    hits = Searcher([[tumbled]], None).raycast_many(CAMERA.eye, directions, np.inf, glass=False)
    assert np.array_equal(hits.instance, ids)
    np.testing.assert_allclose(hits.distance, distances, rtol=1e-5)


def test_bounds_touch_the_corners_and_headings_come_back(tumbled):
    (centres, half), points = bounds(tumbled.instances), corners(tumbled.instances)
    np.testing.assert_allclose((centres - half).T, points.min(axis=1), atol=1e-4)
    np.testing.assert_allclose((centres + half).T, points.max(axis=1), atol=1e-4)
    headings = np.exp(1j * np.radians(np.arange(0, 360, 15)))
    upright = place(np.zeros((24, 3)), rotation=facing(np.column_stack([headings.real, headings.imag])))
    np.testing.assert_allclose(matrices(upright)[:, ::2, 0] @ (1, 1j), headings, atol=1e-6)
    np.testing.assert_allclose(headings_of(upright), headings, atol=1e-6)


@pytest.mark.parametrize("label", [Label.STREET_FURNITURE, Label.BRIDGE])
def test_an_export_keeps_rotations_and_materials(tumbled, label):
    """Props become nodes, and the rest is merged."""
    gltf, table, instances = Gltf(), MaterialTable(), tumbled.instances[:1].copy()
    instances["material"], instances["label"] = table.add(Material("gold", 0xFFFF00, 1.0, 0.25)), label
    GltfAssembly(gltf, table).add([Batch(instances, tumbled.levels)])
    read = trimesh.load(io.BytesIO(gltf.to_glb()), "glb")
    points = corners(instances)[0]
    np.testing.assert_allclose(read.bounds, [points.min(axis=0), points.max(axis=0)], atol=0.01)
    (gold,) = (mesh.visual.material for mesh in read.geometry.values())
    assert (gold.name, gold.metallicFactor, gold.roughnessFactor) == ("gold", 1, 0.25)
    assert gold.baseColorFactor.tolist() == [255, 255, 0, 255]


def wall_of(materials, **settings):
    """A frame of a cube for each material, and their mean colours."""
    own, count = scene(**settings), len(materials)
    source, across = GivenBatches(own, batches := []), int(np.ceil(np.sqrt(count)))
    row, column = np.divmod(np.arange(count), across)
    packed = [[source.materials.add(each) if isinstance(each, Material) else each] for each in materials]
    at = np.column_stack([column - across / 2, row, 0 * row])
    batches.append(
        Batch(place(at, size=0.9, id=np.arange(count) + 1, material=packed, label=1), [Level(CUBE)])
    )
    with Renderer(own, (192, 192), world=World(own, source)) as renderer:
        frame = renderer.render(Camera((0, across / 2, 3 * across), (0, across / 2, 0), 25))
    return np.array([np.median(frame.color[frame.instance == number + 1], axis=0) for number in range(count)])


def test_hundreds_of_materials_each_show_their_own_colour():
    colours = np.random.default_rng(0).choice(1 << 24, 400, replace=False).tolist()
    by_row = wall_of([Material(f"paint {colour}", colour) for colour in colours])
    assert np.array_equal(by_row, wall_of(pack_material(Pattern.MATTE, colours).tolist()))
    assert len(np.unique(by_row, axis=0)) > 390


def test_shading_follows_a_materials_factors():
    red = Material("red", 0xC02020, roughness=1.0)
    materials = [
        int(pack_material(Pattern.MATTE, red.colour)),
        red,
        red._replace(metallic=1.0, roughness=0.1),
    ]
    matte, rough, metal, glowing = wall_of([*materials, red._replace(emission=3.0)], shading="full", hour=9)
    assert np.abs(rough - matte).max() < 25
    assert np.abs(metal - rough).max() > 25
    assert glowing[0] > rough[0] + 40


def test_a_material_is_lit_in_a_room_too():
    world = World(load_scene("office", {"city.buildings": 60, "landmark.floors": 3, "render.quality": "low"}))
    camera, table = world.view("room"), world.source.materials
    green = Material("green", 0x20C020)
    materials = [[table.add(green)], [table.add(green._replace(emission=2.0))]]
    at = camera.eye + np.array([(-0.15, 0, 0.7), (0.15, 0, 0.7)]) @ camera.basis()
    cubes = place(at, size=0.15, id=[11, 12], material=materials, label=Label.FURNITURE)
    with Renderer(world.scene, SIZE, world=world) as renderer:
        renderer._runner.gpu_scene.add(
            ("tile", 99), [Batch(cubes, [Level(CUBE)], building_index=building_index_of(world.landmark))]
        )
        frame = renderer.render(camera)
    plain, glowing = (frame.color[frame.instance == own].mean(axis=0) for own in (11, 12))
    assert plain[1] > 1.5 * max(plain[0], plain[2]) and glowing[1] > plain[1] + 20
