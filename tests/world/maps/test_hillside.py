"""Rays against a made-up town on a steep hill at 2,600 m, the same without roads, and Monaco."""

import json

import numpy as np
import pytest
import shapely

from tests import structures
from tests.hills import write_heights
from tests.maps import BERLIN, box, line, osm_xml, real_place
from vkcity import Camera, Label, Renderer, World, load_scene
from vkcity.model.instances import Layer
from vkcity.model.plane import from_pairs, lerp, lift
from vkcity.model.rotations import rotate
from vkcity.world.buildings.elevation import doorsteps
from vkcity.world.maps.ground.land import is_within

EMPTY = {"traffic.cars": 0, "traffic.people": 0, "interiors.radius": 0, "render.shading": "flat"}
GROUNDS = (Label.GROUND, Label.ROAD, Label.PAVEMENT)
STREET = {"highway": "residential"}
HOUSES = [(box(x, y, x + 24, y + 22), {"building": "yes", "height": 15}) for x in (12, 64) for y in (12, 66)]
SCENERY = [
    (box(0, 0, 100, 100), STREET),
    (line((100, 100), (230, 100), (236, 104), (230, 112), (130, 112)), STREET),
    (line((0, 0), (-300, 0)), STREET),
    (box(-200, 20, -20, 200), {"natural": "wood"}),
    (box(150, -140, 270, -60), {"natural": "water"}),
    (line((-300, -100), (100, -250)), {"waterway": "river", "width": 20}),
]


def hill(east, north):
    return 2600 + 0.08 * east + 40 * np.sin(north / 130) + 200 * np.sin(east / 2000) ** 4


def made_world(folder, ways):
    (folder / "town.osm").write_text(osm_xml(*ways))
    keys = {"city.elevation": write_heights(folder / "hill.tif", hill, pixel=30), "city.origin": BERLIN}
    return World(load_scene(folder / "town.osm", EMPTY | keys))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return made_world(tmp_path_factory.mktemp("hill"), HOUSES + SCENERY)


@pytest.fixture(scope="module")
def roadless(tmp_path_factory):
    return made_world(tmp_path_factory.mktemp("hill"), HOUSES)


@pytest.fixture(scope="module")
def monaco():
    keys = EMPTY | {"city.elevation": real_place("N43E007.hgt.zip")}
    return World(load_scene(real_place("monaco.osm.pbf"), keys))


@pytest.fixture(params=["made", "roadless", "monaco"])
def world(request):
    return request.getfixturevalue(request.param)


def most(world):
    """The share that must pass. Monaco has tunnels' cuttings, and buildings over its roads."""
    return 0.95 if len(world.source.buildings) > 100 else 1


def drop(world, points, heights, above=1.5):
    """The y and the label of what rays meet, falling from just above these heights."""
    hits = world.raycast_many(lift(points, heights + above), (0, -1, 0))
    return heights + above - hits.distance, hits.label


def test_monaco_has_the_files_heights_and_its_sea_at_0(monaco):
    expected = json.loads(real_place("expected.json").read_text())["monaco.osm.pbf"]
    longitude, latitude, height = np.transpose(expected["ground_m_at_lon_lat"])
    np.testing.assert_allclose(monaco.ground_height(*monaco.from_lonlat(longitude, latitude)), height, atol=3)
    x, z = monaco.from_lonlat([7.426, 7.44, 7.6], [43.7355, 43.73, 43.5])
    height, label = drop(monaco, x + 1j * z, np.zeros(3), 500)
    assert (label == Label.WATER).all() and height == pytest.approx(0, abs=0.01)


def test_ground_height_is_what_is_drawn_out_to_the_horizon(world):
    rng, outlines = np.random.default_rng(0), world.source.buildings.outlines
    points = from_pairs(outlines.points.mean(axis=0)) + np.geomspace(5, 140_000, 4000) * 1j ** rng.uniform(
        0, 4, 4000
    )
    points = points[~is_within(outlines.to_shapely(), points)]
    stated = world.ground_height(points.real, points.imag)
    height, label = drop(world, points, stated, 3.2)
    assert (label != Label.SKY).mean() >= most(world)
    assert (np.abs(height - stated)[np.isin(label, GROUNDS)] < 0.17).mean() >= most(world)


@pytest.mark.parametrize("world", ["made", "monaco"], indirect=True)
def test_roads_are_level_across_and_nothing_shows_through(world):
    roads = world.streets
    edge = np.flatnonzero(~roads.edges["tunnel"] & ~roads.edges["inner"])
    middles = lerp(roads.mouths[edge, :1], roads.mouths[edge, 1:], (0.3, 0.5, 0.7))
    aside = 1j * roads.headings[edge] * (roads.edges["width"][edge] / 2 - 0.3)
    stated = roads.height_at(2 * edge[:, None], middles).ravel()
    for side in (-1, 1):
        height, label = drop(world, (middles + side * aside[:, None]).ravel(), stated, 2.5)
        assert ((label == Label.ROAD) & (np.abs(height - stated) < 0.08))[label != Label.CAR].mean() >= most(
            world
        )


def test_monacos_roads_clear_one_another_and_its_structures_leave_their_lanes_clear(monaco):
    town = monaco.source._town
    assert structures.separations(town).min() > 5.7
    structures.check_profiles(town, 0.25, 0.15)
    assert min(structures.sound_shares(town, monaco.source.searcher)) > 0.99


def test_no_sky_shows_under_the_walls_of_monacos_structures(monaco):
    starts, ends = structures.carried_lanes(monaco.source._town)
    rng = np.random.default_rng(0)
    eyes = lerp(starts, ends, rng.uniform(size=(60, len(starts), 1))).reshape(-1, 3)
    downwards = lift(1j ** rng.uniform(0, 4, len(eyes)), rng.uniform(-0.4, -0.03, len(eyes)))
    assert (monaco.raycast_many(eyes, downwards).label == Label.SKY).mean() < 1e-4


def test_a_road_along_a_steep_slope_has_level_pavements_between_walls(made):
    height, label = drop(made, -150 - 1j * np.array([-7, -5.5, 0, 5.5, 7]), np.full(5, 2587.5), 5)
    assert label[2] == Label.ROAD
    assert height[[1, 3]] - height[2] == pytest.approx(0.15, abs=0.05)
    wall = made.raycast((-150, height[2] + 0.4, 0), (0, 0, -1))
    assert wall.distance < 7 and abs(wall.normal[1]) < 0.01


def test_doors_meet_the_ground_and_none_is_inside_a_ground_floor(world):
    buildings = world.source.buildings
    sills = buildings.records["base"][buildings.records["entrance_edge"] >= 0]
    height, _ = drop(world, from_pairs(doorsteps(buildings, 0.15)), sills, 1.0)
    assert (np.abs(height - sills) < 0.05).mean() >= most(world)

    grounded = np.flatnonzero(buildings.is_grounded)
    inner = shapely.buffer(buildings.outlines.take(grounded).to_shapely(), -0.1)
    corners, shape = shapely.get_coordinates(inner, return_index=True)
    floors, tops = (buildings.shapes[field][grounded[shape]] for field in ("bottom", "top"))
    height, label = drop(world, from_pairs(corners), tops, -0.05)
    assert (np.isin(label, GROUNDS) & (height > floors)).mean() <= (1 - most(world)) / 50
    assert ((label == Label.ROAD) & (height > floors)).sum() <= 1  # In Monaco, the corner of one ramp.


def test_no_ray_passes_under_a_building(world):
    buildings = world.source.buildings
    outlines = buildings.outlines
    walls = np.flatnonzero(buildings.is_grounded[outlines.owner])
    x, z = (outlines.points + outlines.edges * 0.4 + outlines.normals * 0.05)[walls].T
    y = world.ground_height(x, z) + 0.2
    below = y < buildings.shapes["bottom"][outlines.owner[walls]]
    below &= ~is_within(outlines.to_shapely(), x + 1j * z)
    if buildings.openings is not None:  # A tunnel may pass through a plinth.
        below &= buildings.openings["shares"][walls, 1] == 0
    inwards = np.insert(-outlines.normals[walls], 1, 0, axis=1)
    assert below.any()
    assert (world.raycast_many(np.stack([x, y, z], axis=1)[below], inwards[below]).distance < 0.06).all()


def test_trees_and_parked_cars_stand_on_the_ground(world):
    standing = np.concatenate(
        [each.instances for tile in world.source.tiles() for each in tile if each.layers & Layer.SOLID]
    )
    cars, trees = (standing[standing["label"] == label] for label in (Label.CAR, Label.VEGETATION))
    ends = [cars["position"] + rotate(cars["rotation"], cars["size"] * (x, 0, 0)) for x in (-0.3, 0.3)]
    for feet, within in ((np.concatenate(ends), 0.1), (trees["position"], 0.7)):
        assert len(feet)
        assert (np.abs(feet[:, 1] - world.ground_height(*feet[:, ::2].T)) < within).mean() >= most(world)


def test_a_lake_is_level_and_a_river_falls(made):
    lake = np.array([160 + 70j, 260 + 70j, 160 + 130j, 260 + 130j])
    height, label = drop(made, lake, np.full(4, 2700.0))
    assert (label == Label.WATER).all() and np.ptp(height) < 0.01
    height, label = drop(made, lerp(80 + 242.5j, -280 + 107.5j, np.linspace(0, 1, 20)), np.full(20, 2700.0))
    assert (label == Label.WATER).all()
    assert (np.diff(height) < 0.01).all() and height[0] - height[-1] > 1


def test_no_sky_shows_through_the_ground_at_any_level_of_detail(made):
    with Renderer(made.scene, (240, 160), world=made) as renderer:
        for up in (40, 500, 1500, 9000):
            frame = renderer.render(Camera((50 + up / 2, 2620 + up, up / 3), (50, 2600, -50), 70))
            assert not (frame.semantic == Label.SKY).any()
