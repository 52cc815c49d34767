from itertools import product

import numpy as np
import pytest

from tests.maps import feature, mapped_world, real_map, square, way, write_map
from vkcity import Camera, Renderer, World, load_scene
from vkcity.model.materials import Pattern
from vkcity.world.buildings.front_models import fire_escape_meshes
from vkcity.world.buildings.records import Roof
from vkcity.world.buildings.regions import WorldRegion, region_of
from vkcity.world.buildings.roof_models import RoofItem, item_meshes
from vkcity.world.ground.outskirts import Outskirts

NEW_YORK, HELSINKI, MONACO, CAIRO = (-73.98, 40.75), (24.94, 60.17), (7.42, 43.735), (31.24, 30.04)
STILL = {"traffic": {"cars": 0, "people": 0, "helicopters": 0}, "interiors.radius": 0}


def town(folder, place, pitch, side, tags, **keys):
    squares = [square(x * pitch, y * pitch, side, place) for x, y in product(range(7), repeat=2)]
    return World(load_scene(write_map(folder, [feature(each, **tags) for each in squares]), keys))


@pytest.mark.parametrize("place", [NEW_YORK, HELSINKI, MONACO])
def test_fire_escapes_water_tanks_and_so_much_brick_are_north_american(tmp_path, place):
    city = town(tmp_path, place, 50, 20, {"building": "apartments", "height": 26}).source
    drawn = {batch.levels[0].meshes: batch.instances["mesh"] for tile in city.tiles() for batch in tile}
    has_brick = np.mean(city.buildings.records["facade"] == Pattern.BRICK) > 0.35
    found = fire_escape_meshes() in drawn, RoofItem.TANK in drawn[item_meshes(fine=True)], has_brick
    assert found == (place == NEW_YORK,) * 3


@pytest.mark.parametrize(
    ("place", "pitch", "tags", "is_pitched"),
    [
        (HELSINKI, 20.9, {"building:levels": 5}, True),
        (HELSINKI, 30, {"building:levels": 5}, False),
        (HELSINKI, 20.9, {"height": 16}, False),
        (HELSINKI, 20.9, {"building:levels": 5, "roof:shape": "flat"}, False),
        (NEW_YORK, 20.9, {"building:levels": 5}, False),
        (CAIRO, 20.9, {"building:levels": 5}, False),
    ],
)
def test_old_european_blocks_get_pitched_roofs_unless_the_map_says(tmp_path, place, pitch, tags, is_pitched):
    shapes = town(tmp_path, place, pitch, 21, {"building": "yes"} | tags).source.buildings.shapes
    assert (shapes["roof"] != Roof.FLAT).any() == is_pitched


def test_large_countries_are_divided_and_unlisted_ones_go_by_latitude():
    places = [("FR", 2, 49), ("FR", 7, 44), ("US", -118, 34), ("KE", 37, -1), ("NZ", 175, -41), (None, 0, 0)]
    names = "FRANCE MEDITERRANEAN NEW_WORLD TROPICAL NEW_WORLD TROPICAL"
    assert [region_of(*place) for place in places] == [WorldRegion[name] for name in names.split()]


def test_a_village_has_fields_and_a_cut_from_a_city_has_none(tmp_path):
    village = town(tmp_path, HELSINKI, 40, 10, {"building": "house"})
    manhattan = World(load_scene(real_map("manhattan_overpass.geojson")))
    assert (village.source.outskirts, manhattan.source.outskirts) == (Outskirts.FIELDS, Outskirts.TOWN)


def test_countryside_decides_what_is_painted_past_the_edge(tmp_path):
    def monaco(countryside):
        keys = {"sky.hour": 12, "render.quality": "low", "city.origin": MONACO} | STILL
        keys |= {} if countryside is None else {"city.countryside": countryside}
        return town(tmp_path, MONACO, 30, 20, {"building": "yes", "height": 20}, **keys)

    def greenness(world):
        with Renderer(world.scene, (96, 96), world=world) as renderer:
            red, green, _ = renderer.render(Camera((-1500, 900, 0), (-1500, 0, 0))).color.T.astype(int)
        return green - red

    assert greenness(monaco(None)).mean() < 0 < greenness(monaco(False)).min()
    assert monaco(True).source.outskirts == Outskirts.FIELDS


@pytest.mark.parametrize(("keys", "is_ringed"), [({}, False), ({"city.countryside": True}, True)])
def test_no_ring_of_lawn_parts_a_cut_from_the_town_that_is_painted_round_it(tmp_path, keys, is_ringed):
    blocks = [feature(square(x * 30, y * 30), height=20) for x, y in product(range(7), repeat=2)]
    street = way((25, 0), (25, 200), highway="residential")
    world, place = mapped_world(write_map(tmp_path, [*blocks, street]), **STILL, **keys)
    x, z = place(np.array([202, 225]), np.array([100, 100])).T
    near, far = world.raycast_many(np.column_stack([x, (1, 1), z]), (0, -1, 0)).point[:, 1]
    assert (near > 0.1, far > 0.1) == (True, is_ringed)  # Lawns lie at the kerb's height.
