import json
from itertools import pairwise

import numpy as np
import pyproj
import pytest

from tests.maps import real_place
from vkcity import InputError, Label, World, load_scene
from vkcity.formats.maps import read_map
from vkcity.world.maps.town import build_town

# At the edge of its UTM zone, where the grid's north is 2.3 degrees off, and 400 m up.
CRS, CORNER = "EPSG:25833", np.array([300_000, 5_820_000, 400])
# Each roof is its faces, counter-clockwise from above.
GABLED = [
    [(0, 0, 6), (14, 0, 6), (14, 5, 10), (0, 5, 10)],
    [(0, 5, 10), (14, 5, 10), (14, 10, 6), (0, 10, 6)],
]
ANNEX = [[(14, 0, 3), (19, 0, 3), (19, 6, 3), (14, 6, 3)]]
HIPPED = [
    [(30, 0, 9), (46, 0, 9), (41, 5, 13)],
    [(30, 0, 9), (41, 5, 13), (35, 5, 13)],  # With the one before, a single plane.
    [(46, 0, 9), (46, 10, 9), (41, 5, 13)],
    [(46, 10, 9), (30, 10, 9), (35, 5, 13), (41, 5, 13)],
    [(30, 10, 9), (30, 0, 9), (35, 5, 13)],
]
LEAN_TO = [[(60, 0, 4), (68, 0, 7), (68, 8, 7), (60, 8, 4)]]


def solid(roof, vertices, lod="2.2"):
    """A roof with a wall under each of its edges, and a floor."""
    faces = list(roof)
    for face in roof:
        faces.append([(x, y, 0) for x, y, _ in face[::-1]])
        faces += [[b, a, (*a[:2], 0), (*b[:2], 0)] for a, b in pairwise([*face, face[0]])]
    shell = [[[vertices.setdefault(point, len(vertices)) for point in face]] for face in faces]
    return {"type": "Solid", "lod": lod, "boundaries": [shell]}


def document():
    vertices = {}
    block = [[(x, y, 8) for x, y, _ in ANNEX[0]]]
    objects = {
        "farm": {"type": "Building", "attributes": {"year": 1890}, "children": ["house", "annex"]},
        "house": {"type": "BuildingPart", "parents": ["farm"], "geometry": [solid(GABLED, vertices)]},
        "annex": {
            "type": "BuildingPart",
            "parents": ["farm"],
            "geometry": [solid(block, vertices, "1.2"), solid(ANNEX, vertices)],
        },
        "villa": {"type": "Building", "geometry": [solid(HIPPED, vertices)]},
        "shed": {"type": "Building", "geometry": [solid(LEAN_TO, vertices)]},
        "broken": {
            "type": "Building",
            "geometry": [{"type": "Solid", "lod": "2", "boundaries": [[[[1, 2, 999]]]]}],
        },
    }
    return {
        "type": "CityJSON",
        "version": "2.0",
        "metadata": {"referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/25833"},
        "transform": {"scale": [0.001] * 3, "translate": CORNER.tolist()},
        "CityObjects": objects,
        "vertices": (np.array(list(vertices)) * 1000).tolist(),
    }


def hits_from_above(world, crs, points):
    x, z = world.from_lonlat(*pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*points.T))
    return world.raycast_many(np.column_stack([x, np.full(len(x), 50), z]), (0, -1, 0))


@pytest.fixture(scope="module")
def delft():
    path = real_place("delft.city.json")
    return World(load_scene(path, {"interiors.radius": 0})), json.loads(path.read_text())


def test_rays_meet_the_files_own_roofs(tmp_path):
    (path := tmp_path / "a.city.json").write_text(json.dumps(document()))
    world = World(load_scene(path))
    assert (world.summary()["buildings"], world.summary()["skipped"]) == (3, {"bad coordinates": 1})
    weights = np.random.default_rng(1).dirichlet([6, 6, 6], 10)
    for name, roof in [("farm", GABLED), ("villa", HIPPED), ("shed", LEAN_TO)]:
        points = np.concatenate([weights @ face[:3] for face in roof])
        hits = hits_from_above(world, CRS, (points + CORNER)[:, :2])
        assert hits.point[:, 1] == pytest.approx(points[:, 2], abs=0.03)
        assert {world.feature(instance)["id"] for instance in hits.instance} == {name}
    assert hits_from_above(world, CRS, np.add(CORNER[:2], [(15, 1)])).point[0, 1] == pytest.approx(
        3, abs=0.01
    )
    assert len(world.interiors.plan(0).floors) == 2


def test_roads_pavements_and_plants_are_drawn_with_no_water_or_lines(tmp_path):
    whole, strips = document(), [("Road", {"name": "Barefoot Lane"}), ("Road", {"function": "voetpad"})]
    for number, (kind, attributes) in enumerate([*strips, ("PlantCover", {})], start=1):
        ring = [*range(len(whole["vertices"]), len(whole["vertices"]) + 4)]
        whole["vertices"] += [
            [x * 1000, (y - 8 * number) * 1000, 0] for x, y in [(0, 0), (60, 0), (60, 8), (0, 8)]
        ]
        surface = {"type": "MultiSurface", "lod": "1", "boundaries": [[ring]]}
        whole["CityObjects"][f"strip{number}"] = {
            "type": kind,
            "attributes": attributes,
            "geometry": [surface],
        }
    (path := tmp_path / "a.city.json").write_text(json.dumps(whole))
    hits = hits_from_above(World(load_scene(path)), CRS, np.add(CORNER[:2], [(24, -4), (24, -12), (24, -20)]))
    assert hits.label.tolist() == [Label.ROAD, Label.PAVEMENT, Label.GROUND]
    assert 0.1 < hits.point[1, 1] - hits.point[0, 1] < 0.2  # A kerb.


@pytest.mark.parametrize(
    ("use", "label"),
    [("rijbaan lokale weg", Label.ROAD), ("waterloop", Label.WATER), ("groenvoorziening", Label.GROUND)],
)
def test_delft_shows_its_own_roads_water_and_plants(delft, use, label):
    world, whole = delft
    vertices = np.array(whole["vertices"]) * whole["transform"]["scale"] + whole["transform"]["translate"]
    chosen = (each for each in whole["CityObjects"].values() if use in each.get("attributes", {}).values())
    triangles = vertices[[face[0] for each in chosen for face in each["geometry"][0]["boundaries"]], :2]
    areas = np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1]))
    hits = hits_from_above(world, "EPSG:7415", triangles[areas.argsort()[-20:]].mean(axis=1))
    assert np.isin(hits.label, [label, Label.VEGETATION]).mean() >= 0.9


def test_plateau_has_the_latitude_first(tmp_path):
    whole = document()
    whole["metadata"]["referenceSystem"] = "https://www.opengis.net/def/crs/EPSG/0/6697"
    whole["transform"] = {"scale": [1e-3 / 110_950, 1e-3 / 90_520, 1e-3], "translate": [35.68, 139.76, 3]}
    whole["vertices"] = [[north, east, up] for east, north, up in whole["vertices"]]
    (path := tmp_path / "a.city.json").write_text(json.dumps(whole))
    world = World(load_scene(path))
    assert world.summary()["origin"] == [139.76, 35.68]
    assert world.raycast((66, 50, -4), (0, -1, 0)).point[1] == pytest.approx(6.25, abs=0.03)  # The lean-to.


def test_a_sequence_reads_as_the_whole_does(tmp_path):
    whole = document()
    feature = {"type": "CityJSONFeature", "CityObjects": whole["CityObjects"], "vertices": whole["vertices"]}
    lines = map(json.dumps, [whole | {"CityObjects": {}, "vertices": []}, feature])
    (tmp_path / "a.city.jsonl").write_text("\n".join(lines))
    assert build_town(read_map(tmp_path / "a.city.jsonl")).summary["tallest_m"] == 13


@pytest.mark.parametrize(
    ("change", "message"), [({"vertices": [1]}, "not valid CityJSON"), ({"metadata": {}}, "city.crs")]
)
def test_a_fault_is_named(tmp_path, change, message):
    (tmp_path / "a.json").write_text(json.dumps(document() | change))
    with pytest.raises(InputError, match=message):
        build_town(read_map(tmp_path / "a.json"))
