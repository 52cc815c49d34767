from collections import Counter

import numpy as np
import pytest

from vkcity import Camera, Error, World, load_scene
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.render.views import side_planes
from vkcity.sensors.datasets.sampling import Sampler
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import Endless
from vkcity.world.city.horizon import worlds_end
from vkcity.world.city.lattice import Patch
from vkcity.world.tiles.tile import MOST_SHARPENED, OVERHANG, TALLEST, Detail, Tile, distance, nearest
from vkcity.world.tiles.tiling import Tiling

ENDLESS = Tiling(Endless(4), None, None, True)


@pytest.fixture(scope="module")
def world():
    return World(load_scene("endless", {"seed": 4}))


def random_eyes(spread):
    rng = np.random.default_rng(0)
    eyes = rng.uniform(-spread, spread, (12, 3))
    eyes[:, 1] = np.geomspace(1, 200_000, len(eyes))
    return eyes.tolist()


@pytest.mark.parametrize("eye", random_eyes(2e6))
def test_tiles_cover_the_ground_once_to_the_worlds_end(eye):
    tiles = ENDLESS.shown_from(ENDLESS.eye_cell(eye))
    assert len(tiles) < 260
    reach = np.geomspace(1, worlds_end(eye[1]), 300) * np.exp(1j * np.arange(300))
    column, row = ((reach + complex(eye[0], eye[2])).view(float).reshape(-1, 2) // 520).T
    assert (sum(tile.patch.holds(column, row) for tile in tiles) == 1).all()
    for tile in tiles:
        west, north, east, south = tile.bounds(ENDLESS.master.lattice)
        gap = eye - np.clip(eye, (west, 0, north), (east, TALLEST, south))
        assert np.linalg.norm(gap) >= nearest(tile.detail)


def test_a_bounded_city_has_tiles_for_its_districts_alone():
    tiling = Tiling(Bounded(0, 40_000), None, None, False)
    column, row = tiling.master.extent.cells()
    for eye in random_eyes(6_000):
        tiles = tiling.shown_from(tiling.eye_cell(eye))
        assert (sum(tile.patch.holds(column, row) for tile in tiles) == 1).all()
        assert all(tile.patch.meets(tiling.master.extent) for tile in tiles)


@pytest.mark.parametrize("scale", [2, 8])
def test_a_small_picture_needs_fewer_tiles_but_the_same_whole_ones(scale):
    cell = ENDLESS.eye_cell((5000, 2, -7000))
    usual, few = ENDLESS.shown_from(cell), ENDLESS.shown_from(cell, scale)
    assert sum(tile.detail <= Detail.TOWERS for tile in few) < 0.7 * sum(
        t.detail <= Detail.TOWERS for t in usual
    )
    assert {tile for tile in few if not tile.detail} == {tile for tile in usual if not tile.detail}
    for tile in few:
        assert distance(cell, tile.bounds(ENDLESS.master.lattice)) * scale >= nearest(tile.detail)


@pytest.mark.parametrize("height", [2, 9000])
def test_a_long_lens_gets_a_few_fine_tiles_where_it_looks(height):
    camera = Camera((0, height, 0), (6000, 0, -7000), fov=2)
    usual = ENDLESS.shown_from(ENDLESS.eye_cell(camera.eye))
    tiles = ENDLESS.sharpened(usual, camera.eye, side_planes(camera, (1280, 720)), 0.03)
    assert 0 < len(set(tiles) - set(usual)) <= MOST_SHARPENED
    column, row = Patch.about_middle(60).cells()
    assert (sum(tile.patch.holds(column, row) for tile in tiles) == 1).all()
    ahead, behind = (np.array([6000, -7000]) * way // 520 for way in (1, -1))
    assert [tile.detail <= Detail.STAND_INS for tile in tiles if tile.patch.holds(*ahead)] == [True]
    assert [tile in usual for tile in tiles if tile.patch.holds(*behind)] == [True]


def drawn(tiles, eye):
    """What a camera there draws, by the rule of the culling kernel."""
    found = Counter()
    for batch in (batch for tile in tiles for batch in ENDLESS.contents(tile).batches):
        gaps, near = np.linalg.norm(batch.instances["anchor"] - eye, axis=1), batch.near
        for meshes, until in batch.levels:
            instances = batch.instances[(gaps >= near) & (gaps < min(until, 3000))]
            instances = instances[instances["position"][:, 1] >= 0]  # The sheet is cut up differently.
            sizes = meshes.table["index_count"][instances["mesh"]].tolist()
            found.update(
                zip(instances["id"].tolist(), instances["position"][:, 1].tolist(), sizes, strict=True)
            )
            near = until
    return found


@pytest.mark.parametrize("detail", [Detail.SHAPES, Detail.STAND_INS])
def test_the_near_details_look_alike_from_where_they_are_shown(detail):
    tile = Tile.over(Patch(4, -4, 5, -3), detail)[0]
    west, north, _, south = tile.bounds(ENDLESS.master.lattice)
    eye = np.array([west - nearest(detail), 30, (north + south) / 2])
    whole, coarse = drawn(Tile.over(tile.patch, Detail.WHOLE), eye), drawn([tile], eye)
    assert len(whole) > 1000
    assert whole == coarse


@pytest.mark.parametrize("detail", list(Detail)[:-1])
def test_nothing_leaves_its_tiles_box(detail):
    for tile in Tile.over(Patch(-1, -1, 0, 1), detail):
        west, north, east, south = tile.bounds(ENDLESS.master.lattice)
        instances = np.concatenate([batch.instances for batch in ENDLESS.contents(tile).batches])
        half = (
            np.abs(pairs(headings_of(instances))) * instances["size"][:, :1]
            + np.abs(pairs(headings_of(instances))[:, ::-1]) * instances["size"][:, 2:]
        ) / 2
        assert (instances["position"][:, ::2] - half >= np.array([west, north]) - OVERHANG).all()
        assert (instances["position"][:, ::2] + half <= np.array([east, south]) + OVERHANG).all()
        assert (instances["position"][:, 1] + instances["size"][:, 1]).max() < TALLEST


def test_far_boxes_are_as_tall_as_their_towers():
    tile = Tile(Detail.TOWERS, 0, -1)
    instances = np.concatenate([batch.instances for batch in ENDLESS.contents(tile).batches])
    boxes = instances[instances["label"] == Label.BUILDING]
    records = ENDLESS.chunk(ENDLESS.city(Patch(0, -2, 2, 0))).buildings.records
    towers = records[records["floors"] > 20]
    assert len(towers) > 20
    heights = dict(zip(boxes["id"].tolist(), boxes["size"][:, 1].tolist(), strict=True))
    assert [heights[id_] for id_ in towers["id"]] == pytest.approx(towers["floors"] * towers["floor_height"])


def test_past_the_limit_is_refused(world):
    with pytest.raises(Error, match="30,000 km"):
        world.raycast((4e7, 10, 0), (0, -1, 0))


def test_sampled_rooms_are_rooms(world):
    eye = Sampler(world, "rooms").camera(3).eye
    assert world.interiors.room_at(eye)
    assert world.raycast(eye, (0, 1, 0)).distance < 4
    with pytest.raises(Error, match="no building"):
        world.interiors.plan(-5)
