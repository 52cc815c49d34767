import numpy as np
import pyproj
import pytest
import rasterio
from PIL import Image

from tests.maps import BERLIN, box, feature, write_map
from vkcity import InputError, Label, World, load_scene, sun_hours
from vkcity.formats.map_sheets import BUILDINGS
from vkcity.formats.sun_maps import SUN_COLOURS

STILL = {"traffic": {"cars": 0, "people": 0, "helicopters": 0}, "interiors.radius": 0}
AREA = (-60, -80, 60, 20)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A tower with a court, and 1.5 km to its south a slab that hides December's noon sun."""
    tower = feature(box(-20, -10, 20, 30), box(-5, 5, 5, 15), building="yes", height=30)
    slab = feature(box(-150, -1540, 150, -1500), building="yes", height=450)
    path = write_map(tmp_path_factory.mktemp("sun"), [tower, slab])
    return World(load_scene(path, STILL | {"city.origin": BERLIN, "sky.date": "2026-12-21"}))


@pytest.fixture(scope="module")
def december(town):
    return sun_hours(town.scene, AREA, world=town)


def errors_against_rays(world, found, count=150):
    """For random open cells, the map's hours less those of a ray to the sun in each five minutes."""
    cells = np.argwhere(np.isfinite(found.hours))
    row, column = cells[np.random.default_rng(0).choice(len(cells), count)].T
    x, z = found.grid.x[column], found.grid.z[row]
    points = np.column_stack([x, world.ground_height(x, z) + 0.2, z])
    suns = np.array([world.sun_direction(hour) for hour in (np.arange(288) + 0.5) / 12])
    suns = suns[suns[:, 1] > 0]
    hits = world.raycast_many(points.repeat(len(suns), axis=0), np.tile(suns, (count, 1)))
    return found.hours[row, column] - np.isinf(hits.distance).reshape(count, -1).sum(axis=1) / 12, hits


def test_a_map_agrees_with_ray_casts_and_counts_a_far_building(town, december):
    errors, hits = errors_against_rays(town, december)
    behind_cars = (hits.label == Label.CAR).reshape(len(errors), -1).sum(axis=1) / 12
    assert errors[behind_cars > 2].mean() > 1  # Rays meet the parked cars, which cast no shade on a map.
    errors = errors[behind_cars == 0]
    assert abs(errors).mean() < 0.08
    assert np.percentile(abs(errors), 95) < 0.2
    assert december.daylight == pytest.approx(7.55, abs=0.05)
    assert 6.3 < np.nanmax(december.hours) < december.daylight - 0.6  # The slab spans 11°.


def test_a_generated_city_agrees_with_ray_casts_among_trees_and_bare_leaves_them_out():
    world = World(load_scene("city", STILL | {"city.buildings": 40, "sky.date": "2026-12-21"}))
    x, _, z = world.view("street").eye
    found, bare = (
        sun_hours(world.scene, (x - 40, z - 40, x + 40, z + 40), bare=bare, world=world)
        for bare in (False, True)
    )
    errors, hits = errors_against_rays(world, found)
    assert (hits.label == Label.VEGETATION).mean() > 0.03
    assert abs(errors).mean() < 0.2
    assert np.nanmean(bare.hours - found.hours) > 0.3


def test_on_real_ground_a_ridge_shades_the_valley_as_ray_casts_say(tmp_path):
    north = np.arange(20, -61, -1)[:, None] * 50.0 + np.zeros(81)  # Metres, every 50 m.
    heights = 600 + 0.06 * abs(north) + 330 * np.exp(-(((north + 1800) / 400) ** 2))
    crs = f"+proj=aeqd +lon_0={BERLIN[0]} +lat_0={BERLIN[1]} +datum=WGS84"
    place = {"crs": crs, "transform": rasterio.Affine(50, 0, -2025, 0, -50, 1025)}
    with rasterio.open(tmp_path / "ridge.tif", "w", "GTiff", 81, 81, 1, dtype="float32", **place) as file:
        file.write(heights, 1)
    keys = {"city.origin": BERLIN, "city.elevation": tmp_path / "ridge.tif", "sky.date": "2026-11-21"}
    world = World(load_scene(write_map(tmp_path, [feature(height=10)]), STILL | keys))
    found = sun_hours(world.scene, (-100, -100, 100, 100), cell=2, world=world)
    assert abs(errors_against_rays(world, found)[0]).mean() < 0.1
    assert 3 < np.nanmedian(found.hours) < found.daylight - 1.5


def test_cells_under_a_building_have_no_value_and_its_court_has_one(december):
    assert np.count_nonzero(np.isnan(december.hours)) == 40 * 40 - 10 * 10
    np.testing.assert_array_equal(december.at([10, 0, 999], -10), [np.nan, 0, np.nan])


def test_blocks_join_without_a_seam(town, december, monkeypatch):
    monkeypatch.setattr("vkcity.sensors.sun_hours.study.BLOCK", 100)
    differences = sun_hours(town.scene, AREA, world=town).lost_to(december).hours
    assert np.nanmean(abs(differences), axis=0).max() < 0.1


@pytest.mark.parametrize(("date", "hours"), [("2026-12-21", 0), ("2026-06-21", 24)])
def test_polar_night_and_midnight_sun(tmp_path, date, hours):
    np.save(tmp_path / "box.npy", [(0, 0, 0, 1, 1, 1.0)])
    scene = load_scene(tmp_path / "box.npy", {"city.origin": (15.6, 78.2), "sky.date": date})
    found = sun_hours(scene, (50, 50, 60, 60))
    assert found.daylight == hours
    assert (found.hours == hours).all()
    found.save(tmp_path / "a.png")


def test_south_of_the_equator_shade_lies_to_the_south(tmp_path):
    np.save(tmp_path / "box.npy", [(-10, 0, -10, 10, 20, 10.0)])
    scene = load_scene(tmp_path / "box.npy", {"city.origin": (151.2, -33.9), "sky.date": "2026-06-21"})
    found = sun_hours(scene, (-15, -15, 15, 15))
    assert found.at(0, [-12, 12]) == pytest.approx([9.8, 0], abs=0.1)


def test_a_geotiff_lies_where_the_town_does(december, tmp_path):
    december.save(tmp_path / "sun.tif")
    with rasterio.open(tmp_path / "sun.tif") as file:
        np.testing.assert_array_equal(file.read(1, masked=True).filled(np.nan), december.hours)
        to_file = pyproj.Transformer.from_crs(4326, file.crs, always_xy=True)
        places = [to_file.transform(*box(east, north, 0, 0)[0]) for east, north in ((15, 25), (0.5, 40.5))]
        assert [*np.ravel([*file.sample(places)])] == [file.nodata, december.at(0.5, -40.5)]
        assert file.tags()["DATE"] == "2026-12-21"
        assert "Trees cast shade" in file.tags()["TIFFTAG_IMAGEDESCRIPTION"]


def test_a_picture_shows_the_buildings_and_the_shade_to_their_north(december, tmp_path):
    december.save(tmp_path / "sun.png")
    picture = np.asarray(Image.open(tmp_path / "sun.png"))[:-100]
    rows, columns = np.nonzero((picture == BUILDINGS).all(axis=2) & (np.arange(len(picture)) > 72)[:, None])
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (280, 280)  # At seven pixels a metre.
    north, south = picture[[rows.min() - 3, rows.max() + 60], columns.min() + 120]
    assert north.tobytes() == SUN_COLOURS[0].to_bytes(3)
    assert south.mean() > 150


@pytest.mark.parametrize(
    ("scene", "options", "message"),
    [
        ("city", {"area": (0, 0, 5000, 10), "cell": 1}, "limit is 4,096 a side.* 1.3 m or more"),
        ("city", {"area": (0, 0, 30_000, 10)}, "limit is 20 km"),
        ("city", {"area": (0, 0, 0, 10)}, "two opposite corners"),
        ("city", {"cell": float("nan")}, "from 0.1 to 100 metres"),
        ("endless", {"area": (0, 0, 5000, 10)}, "limit is 4 km"),
        ("planets", {}, "a city or a map"),
    ],
)
def test_what_is_past_a_limit_is_refused_before_the_world_is_made(scene, options, message, monkeypatch):
    monkeypatch.delattr("vkcity.sensors.sun_hours.study.World")
    with pytest.raises(InputError, match=message):
        sun_hours(load_scene(scene), **options)
