"""`vkcity export`."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints
from tools.bench.made_town import write_osm
from vkcity import Label, World, load_scene

TOWN = "city --set city.buildings=60"


@pytest.fixture(scope="module")
def town():
    return World(load_scene("city", {"city.buildings": 60}))


def placed(scene, kinds):
    """The triangles of the nodes whose names start so."""
    nodes = [scene.graph[node] for node in scene.graph.nodes_geometry if node.startswith(kinds)]
    return np.concatenate([scene.geometry[name].triangles @ at[:3, :3].T + at[:3, 3] for at, name in nodes])


def distances(triangles, origin, directions):
    """To the first front face along each ray, by brute force."""
    a, b, c = np.moveaxis(triangles - origin, 1, 0)
    sides = np.array([np.cross(p, q) @ directions.T for p, q in ((a, b), (b, c), (c, a))])
    with np.errstate(all="ignore"):
        lengths = (a * np.cross(b, c)).sum(axis=1)[:, None] / sides.sum(axis=0)
    return np.where((sides <= 0).all(axis=0) & (lengths > 0), lengths, np.inf).min(axis=0)


def test_an_area_has_the_worlds_shapes_with_windows_and_shared_props(vkcity, town):
    x, _, z = eye = town.view("street").eye
    assert vkcity(f"export {TOWN} --area {x + 90},{z - 90},{x - 90},{z + 90} -o area.glb").code == 0
    assert complaints("area.glb") == []
    scene = trimesh.load_scene("area.glb", process=False)
    assert np.abs(placed(scene, ("road", "ground", "pavement"))[..., ::2] - (x, z)).max() < 90.01
    directions = np.random.default_rng(0).normal(size=(150, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    hits = town.raycast_many(eye, directions, 50, glass=True)
    met = np.isin(hits.label, (Label.BUILDING, Label.ROAD, Label.CAR))
    found = distances(placed(scene, ("building", "road", "car")), eye, directions[met])
    assert met.sum() > 40
    assert np.mean(np.abs(found - hits.distance[met]) < 0.5) > 0.9

    walls = [mesh for mesh in scene.geometry.values() if "with windows" in mesh.visual.material.name]
    assert np.ptp(np.array(walls[0].visual.material.baseColorTexture)) > 100
    assert max(np.ptp(mesh.visual.uv[:, 1]) for mesh in walls) >= 2
    props = [
        scene.graph[node][1] for node in scene.graph.nodes_geometry if node.startswith("street_furniture")
    ]
    assert len(props) > 2 * len(set(props))


def test_a_building_is_furnished_and_its_windows_are_holes(vkcity, town):
    index = int(np.argmin(np.abs(town.source.buildings.records["floors"].astype(int) - 2)))
    assert (
        vkcity(f"export {TOWN} --building {town.source.buildings.records['id'][index]} -o one.glb").code == 0
    )
    assert complaints("one.glb") == []
    scene, floor = trimesh.load_scene("one.glb", process=False), town.interiors.floor(index, 0)
    assert {str(id_) for id_ in floor.objects["id"]} <= {
        node.rpartition(" ")[2].split("_")[0] for node in scene.graph.nodes
    }
    room = next(number for number, room in enumerate(floor.layout.rooms) if room.panes)
    x, z = floor.plan.frame.to_world(floor.layout.records["rect"][room].reshape(2, 2).mean(axis=0))
    eye, angles = (x, floor.level + 1.7, z), np.radians(np.arange(0.5, 360, 2))
    directions = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    hits, found = town.raycast_many(eye, directions), distances(placed(scene, ("wall",)), eye, directions)
    is_wall, is_outside = (
        hits.label == Label.WALL,
        [
            not town.interiors.room_at(eye + way * min(far, 25))
            for way, far in zip(directions, hits.distance, strict=True)
        ],
    )
    assert np.median(np.abs(found - hits.distance)[is_wall]) < 0.01
    assert np.isinf(found[is_outside & (hits.distance > 15)]).mean() > 0.9


def test_terrain_lies_on_its_field(vkcity):
    assert vkcity("export terrain --area=-40,40,40,120 --resolution 40 -o land.glb --validate").code == 0
    assert complaints("land.glb") == []
    points = placed(trimesh.load_scene("land.glb", process=False), ("ground",)).mean(axis=1)[::40]
    gaps = World(load_scene("terrain")).source.field.nearest(points, np.full(len(points), 5.0)).distance
    assert np.median(gaps) < 0.4
    assert np.ptp(points[:, ::2], axis=0) == pytest.approx((80, 80), abs=8)


def test_a_maps_credit_is_in_its_exports(vkcity):
    write_osm(Path("town.osm.pbf"), 9)
    assert vkcity("export town.osm.pbf --detail coarse -o town.glb").code == 0
    assert complaints("town.glb") == []
    assert b"OpenStreetMap" in Path("town.glb").read_bytes()[:200]
    line = "dataset town.osm.pbf --set render.shading=flat --frames 1 --poses streets --size 32x32 -o out"
    assert vkcity(line).code == 0
    for name in ("manifest.json", "images/000000.png"):
        assert b"OpenStreetMap" in Path("out", name).read_bytes()


def test_planets_are_closed_painted_and_in_their_places(vkcity):
    assert vkcity("export planets -o Planets.GLB --resolution 33 --validate").code == 0
    scene = trimesh.load_scene("Planets.GLB", file_type="glb")
    assert set(scene.geometry) == {"terra", "luna", "rust", "rime"}
    for mesh in scene.geometry.values():
        welded = trimesh.Trimesh(mesh.vertices, mesh.faces)
        assert len(mesh.faces) == 12 * 32**2
        assert welded.is_watertight
        assert welded.volume == pytest.approx(4 / 3 * np.pi, rel=0.05)
    moon, _ = scene.graph["luna"]
    assert np.linalg.norm(moon[:3, 3]) == pytest.approx(23_000 / 6371)
    assert moon[0, 0] == pytest.approx(1737 / 6371)
    red, _, blue = np.median(scene.geometry["rust"].visual.vertex_attributes["color"], axis=0)
    assert red > 2 * blue
    assert complaints("Planets.GLB") == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("city -o out.glb --set city.buildings=250000", "100,000 in coarse"),
        ("city -o out.glb --area 1,2,3", "two opposite corners"),
        (f"{TOWN} -o out.glb --area 9000,9000,9100,9100", "There are some within"),
        ("endless -o out.glb", "Choose a part with --area"),
        (f"{TOWN} -o out.glb --building 12", "a point X,Z"),
        ("terrain -o out.glb --building 0,0", "does not apply"),
        ("planets -o out.obj", "must end in .glb"),
        ("planets -o out.glb --resolution 5000", "1000"),
        ("planets -o out.glb --set planets.luna.kind=gas", "barren"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(vkcity, line, words):
    Path("out.glb").write_text("kept")
    result = vkcity(f"export {line}")
    assert result.code == 2
    assert words in result.err
    assert Path("out.glb").read_text() == "kept"


def test_an_endless_city_is_exported_far_out(vkcity):
    assert vkcity("export endless --area 2000000,-2000200,2000200,-2000000 -o far.glb").code == 0
    scene = trimesh.load_scene("far.glb", process=False)
    assert complaints("far.glb") == []
    assert np.abs(scene.bounds[:, ::2] - [(2e6, -2_000_200), (2_000_200, -2e6)]).max() < 60
    assert any(name.startswith("building") for name in scene.graph.nodes)
