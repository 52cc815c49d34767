"""Trimmed polygons against shapely, brute force and the answers recorded for real sprites."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

from vkcity import InputError, trim_frames, trim_sprite
from vkcity.geometry.trimming import NoFitError
from vkcity.geometry.trimming.enclosing import best_of
from vkcity.geometry.trimming.lines import SupportingLines

DATA = Path(__file__).parents[4] / "shared" / "data" / "sprites"
EXPECTED = json.loads((DATA / "expected.json").read_text()) if DATA.is_dir() else {}
REAL = [name for name in EXPECTED if name.endswith(".png")]
TILE = shapely.box(0, 0, 1, 1)


def reachable(visible):
    """The hull of the visible texels' squares, grown by half a texel and cut to the tile."""
    rows, columns = np.nonzero(visible)
    corners = [np.column_stack([columns + x, rows + y]) for x in (-0.5, 1.5) for y in (-0.5, 1.5)]
    return shapely.LineString(np.clip(np.concatenate(corners) / visible.shape[::-1], 0, 1)).convex_hull


def check(polygon, hull, vertices):
    shape = shapely.Polygon(polygon)
    assert 3 <= len(polygon) <= vertices
    assert polygon.min() >= 0 and polygon.max() <= 1
    assert shape.is_valid and shape.exterior.is_ccw and shape.convex_hull.area == pytest.approx(shape.area)
    assert shape.buffer(1e-8).covers(hull)
    return shape.area


def random_shape(seed, most=40):
    random = np.random.default_rng(seed)
    size = random.integers(3, most, 2)
    centre, spread = random.uniform(0.3, 0.7, 2), random.uniform(0.02, 0.25, 2)
    points = random.normal(centre, spread, (random.integers(1, 30), 2)) * size
    visible = np.zeros(size, bool)
    visible[tuple(np.clip(points.astype(int), 0, size - 1).T)] = True
    return visible


def brute_force(hull, vertices):
    """The least area that any choice of the hull's edges encloses inside the tile."""
    points = np.array(shapely.orient_polygons(hull).exterior.coords)
    lines = np.cross(np.insert(points[:-1], 2, 1, axis=1), np.insert(points[1:], 2, 1, axis=1))
    best = np.inf
    for count in range(3, min(vertices, len(lines)) + 1):
        chosen = lines[list(combinations(range(len(lines)), count))]
        met = np.cross(chosen, np.roll(chosen, -1, axis=1))
        met = met[(met[..., 2] > 1e-14).all(axis=1)]
        corners = met[..., :2] / met[..., 2:]
        corners = corners[(abs(corners - 0.5) <= 0.5 + 1e-10).all(axis=(1, 2))]
        best = min([best, *shapely.area(shapely.polygons(corners))]) if len(corners) else best
    return best


@pytest.mark.skipif(not REAL, reason="the shared sprites are absent")
@pytest.mark.parametrize("name", REAL or [None])
def test_a_real_sprite_is_covered_and_as_tight_as_the_best_of_its_hull_edges(name):
    expected, source = EXPECTED[name], DATA / name
    (columns, rows), texels = expected["grid"], np.asarray(Image.open(source).convert("RGBA"))
    height, width = texels.shape[0] // rows, texels.shape[1] // columns
    if width * columns < texels.shape[1]:  # The answers are for frames of whole texels, less the remainder.
        source = texels = texels[: height * rows, : width * columns]
    visible = texels[..., :3].any(axis=2) if expected["kind"] in ("grey", "rgb") else texels[..., 3] > 0
    hull = reachable(visible.reshape(rows, height, columns, width).any(axis=(0, 2)))
    for vertices, best in expected["best_of_hull_edges"].items():
        if best is not None:
            polygon = trim_sprite(source, int(vertices), grid=(columns, rows))
            assert check(polygon, hull, int(vertices)) <= best + 1e-6


@pytest.mark.parametrize("seed", range(40))
def test_a_random_shape_is_covered_and_no_larger_than_by_brute_force(seed):
    visible = random_shape(seed)
    hull, last = reachable(visible), 1.0
    lines = SupportingLines(np.array(shapely.orient_polygons(hull).exterior.coords)[:-1])
    for vertices in (3, 4, 5, 6, 16):
        best = brute_force(hull, vertices) if vertices < 16 else np.inf
        try:
            area = check(trim_sprite(visible, vertices), hull, vertices)
        except NoFitError:
            assert vertices == 3 and best == np.inf
            continue
        assert area <= min(best, last) + 1e-9
        last = area
        if best < np.inf:  # Given the hull's edges alone, the search is exact.
            sides = np.unique(best_of(lines, lines.along_edges(), vertices))
            assert shapely.Polygon(lines.corners(sides)).area == pytest.approx(best, abs=1e-9)


def test_other_lines_beat_the_hull_edges():
    shapes = [random_shape(seed) for seed in range(40)]
    shares = [shapely.Polygon(trim_sprite(each, 4)).area / brute_force(reachable(each), 4) for each in shapes]
    assert any(0 < share < 0.99 for share in shares)


def test_an_empty_sprite_a_single_texel_and_a_full_one():
    sprite = np.zeros((8, 16), np.uint8)
    assert trim_sprite(sprite).shape == (0, 2)
    sprite[2, 5] = 1
    assert (trim_sprite(sprite) * (16, 8)).tolist() == [[4.5, 1.5], [6.5, 1.5], [6.5, 3.5], [4.5, 3.5]]
    for full in (np.ones((1, 1)), np.full((8, 8, 4), 255), np.full((8, 8, 4), (0, 0, 0, 255))):
        assert trim_sprite(full).tolist() == [[0, 0], [1, 0], [1, 1], [0, 1]]
        with pytest.raises(InputError, match="fewest that do is 4"):
            trim_sprite(full, 3)


@pytest.mark.parametrize(("threshold", "width"), [(0, 9), (63, 9), (64, 7), (0.5, 5), (128, 3), (255, 0)])
def test_a_threshold_is_a_level_or_a_share_at_any_depth(threshold, width):
    row = np.array([[0, 0, 64, 100, 128, 255, 255, 128, 100, 64, 0, 0]], np.uint8)
    for sprite in (row, row.astype(np.uint16) * 257, row / 255):
        polygon = trim_sprite(sprite, threshold=threshold)
        assert (np.ptp(polygon[:, 0]) * 12 if len(polygon) else 0) == pytest.approx(width)


@pytest.mark.parametrize("size", [(64, 64), (61, 45)])
@pytest.mark.parametrize("mip", [1, 2, 3])
def test_a_polygon_for_a_mip_level_covers_that_level(size, mip):
    visible = np.hypot(*(np.indices(size) - np.array([25, 21])[:, None, None])) < 7
    polygon, image = trim_sprite(visible, mip=mip), Image.fromarray(visible.astype(np.float32))
    for _ in range(mip):
        image = image.resize((image.width // 2, image.height // 2), Image.Resampling.BOX)
        assert check(polygon, reachable(np.asarray(image) > 0), 8) < 0.75
    assert not shapely.Polygon(trim_sprite(visible)).covers(reachable(np.asarray(image) > 0))


def test_each_frame_of_an_uneven_atlas_is_covered_in_its_own_tile():
    atlas = np.random.default_rng(1).random((23, 32)) < 0.03
    atlas[:12, :11] = False
    frames, shared = trim_frames(atlas, 6, grid=(3, 2)), trim_sprite(atlas, 6, grid=(3, 2))
    assert len(frames) == 6 and not len(frames[0])
    for row, column in np.argwhere(atlas):
        for number, polygon in enumerate(frames):
            low, high = (
                np.array([(column, row), (column + 1, row + 1)]) / (32 / 3, 23 / 2) - divmod(number, 3)[::-1]
            )
            if shapely.box(*low, *high).intersection(TILE).area > 0:
                reach = (high - low) / 2
                texel = shapely.box(*low - reach, *high + reach).intersection(TILE)
                check(polygon, texel, 6)
                check(shared, texel, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vertices": 2}, "from 3 to 16"),
        ({"vertices": 4.5}, "from 3 to 16"),
        ({"threshold": float("nan")}, "threshold"),
        ({"threshold": 256}, "threshold"),
        ({"mip": -1}, "mip level"),
        ({"grid": (0, 1)}, "columns"),
        ({"grid": (1, 65)}, "rows"),
        ({"grid": (64, 64)}, "not a frame's size"),
        ({"grid": 4}, "columns and of rows"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        trim_sprite(np.ones((64, 64)), **options)
