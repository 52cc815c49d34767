import json
import struct

import numpy as np
import pytest

from tests.maps import BERLIN, feature, osm_xml, square, write_map
from vkcity import InputError, Label, Renderer, World, load_scene
from vkcity.app.tasks.export import export_city
from vkcity.formats.legends import Legend, with_legend
from vkcity.formats.maps import read_map
from vkcity.scene.camera import Camera
from vkcity.world.maps.buildings.themes import colour_by
from vkcity.world.maps.town import build_town

USES = ["shop", "home", "home", None]
HOUSES = [feature(square(30 * n), height=10, Use=use) | {"id": f"house {n}"} for n, use in enumerate(USES)]
CELLAR = feature(square(0, 30), location="underground")  # It is not drawn, and must not shift the others.


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    path = write_map(tmp_path_factory.mktemp("map"), [CELLAR, *HOUSES])
    return World(load_scene(path, {"city.colour_by": "use", "sky.hour": 12, "render.quality": "low"}))


def test_rays_from_outside_and_inside_find_their_building(world):
    ways = np.random.default_rng(0).normal(size=(400, 3))
    for n, use in enumerate(USES[:2]):
        expected = {"id": f"house {n}", "properties": {"height": 10, "Use": use}}
        assert world.feature(world.raycast((30 * n + 1, 50, -1), (0, -1, 0)).instance) == expected
        origins = np.random.default_rng(1).uniform((30 * n + 1, 1, -19), (30 * n + 19, 2, -1), (400, 3))
        hits = world.raycast_many(origins, ways, 1.5)
        for label in (Label.WALL, Label.FLOOR, Label.DOOR):
            assert len(own := np.unique(hits.instance[hits.label == label]))
            assert all(world.feature(instance) == expected for instance in own), label
    assert world.feature(world.raycast((25, 50, 5), (0, -1, 0)).instance) is world.feature(0) is None
    with pytest.raises(InputError, match="Give an id"):
        world.feature("house 1")


def test_roofs_have_the_colours_of_the_legend(world):
    assert [label for label, _ in world.legend.entries] == ["home", "shop", "No value"]
    with Renderer(world.scene, (240, 160), world=world) as renderer:
        frame = renderer.render(Camera((55, 100, -10), (55, 0, -10)))
        swatches = np.array([tuple(colour.to_bytes(3)) for _, colour in world.legend.entries])
        for instance in np.unique(frame.instance[frame.semantic == Label.BUILDING]):
            seen = np.median(frame.color[frame.instance == instance], axis=0)
            nearest = (swatches @ seen / np.linalg.norm(swatches, axis=1)).argmax()
            assert world.legend.entries[nearest][0] == (
                world.feature(instance)["properties"]["Use"] or "No value"
            )
        picture = with_legend(frame.color, world.legend)
        assert all((picture == swatch).all(axis=2).sum() > 50 for swatch in swatches)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([3, "2", 2.0, "40 ft"], ["2", "3", "12.192"]),
        ([*range(1851, 1990, 10), "old"], ["Under 1870", "1870 to under 1890", "1890 to under 1910"]),
        ([0] * 30 + [*range(1, 10)], ["Under 2", "2 to under 3", "3 to under 4"]),
        ([True, False, False], ["False", "True"]),
    ],
)
def test_classes(tmp_path, values, labels):
    features = [feature(square(30 * n), **{"start:date": value}) for n, value in enumerate(values)]
    town = build_town(read_map(write_map(tmp_path, features)))
    legend = colour_by("start:date", town.volumes, town.features)
    assert [label for label, _ in legend.entries][:3] == labels
    assert set(town.volumes["colour"].tolist()) == {colour for _, colour in legend.entries}
    with pytest.raises(InputError, match="The nearest are: 'start_date'"):
        colour_by("startdate", town.volumes, town.features)


def test_openstreetmap_ids_and_tags_are_kept_as_written(tmp_path):
    tags = {"building": "yes", "building:levels": "3", "name": "Café &amp; co"}
    (tmp_path / "a.osm").write_text(osm_xml((square(), tags)), encoding="utf-8")
    (packed,) = build_town(read_map(tmp_path / "a.osm")).features
    assert json.loads(packed) == {"id": "way/1", "properties": tags | {"name": "Café & co"}}


@pytest.mark.parametrize(("building", "detail"), [(None, "fine"), (None, "coarse"), ("40,-10", None)])
def test_exports_carry_the_georeference_and_the_features(world, tmp_path, building, detail):
    export_city(world.scene, tmp_path / "a.glb", None, building, detail)
    data = (tmp_path / "a.glb").read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    assert document["asset"]["extras"]["origin"] == document["scenes"][0]["extras"]["origin"] == list(BERLIN)
    nodes = {node["extras"]["id"]: node for node in document["nodes"] if "extras" in node}
    assert len(nodes) == (1 if building else 4)
    assert nodes["house 1"]["extras"]["properties"] == {"height": 10, "Use": "home"}
    assert building or nodes["house 1"]["translation"][0] == pytest.approx(40, abs=8)


def test_a_legend_has_the_letters_of_europe():
    blank = np.zeros((400, 200, 3), np.uint8)
    # A font draws the same box for each letter that it lacks.
    assert len({with_legend(blank, Legend(letter, [])).tobytes() for letter in "äßřЖλ²\ue000"}) == 7
