import tracemalloc
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.windows import Window

from tests.hills import LOCAL, write_heights
from tests.maps import BERLIN
from vkcity import InputError, load_scene
from vkcity.formats.projection import Georeference
from vkcity.world.maps.ground.topography import read_topography

TOWN = np.array([(-200.0, -200.0), (200.0, 200.0)])
EAST, NORTH = np.random.default_rng(0).uniform(-300, 300, (2, 200))
FOOT = 0.3048
IN_FEET = "+proj=tmerc +lon_0=13 +lat_0=52 +datum=WGS84 +units=ft"


def hill(east, north):
    return 2600 + 0.2 * east + 30 * np.cos(north / 300)


def ground_of(*paths, unit=None):
    return read_topography(paths, unit, Georeference(BERLIN), TOWN).ground


def error_of(*paths, unit=None, truth=hill):
    return np.abs(ground_of(*paths, unit=unit).height(EAST, -NORTH) - truth(EAST, NORTH)).max()


@pytest.mark.parametrize(("crs", "pixel"), [("EPSG:4326", 3e-4), ("EPSG:3857", 30), ("EPSG:3035", 20)])
def test_any_system_gives_the_same_ground(tmp_path, crs, pixel):
    assert error_of(write_heights(tmp_path / "a.tif", hill, crs, pixel)) < 0.2


def test_heights_in_feet_are_converted_and_an_unstated_unit_is_asked_for(tmp_path):
    def feet(east, north):
        return hill(east, north) / FOOT

    assert error_of(write_heights(tmp_path / "band.tif", feet, unit="ft")) < 0.2
    assert error_of(write_heights(tmp_path / "system.tif", feet, "EPSG:32633+8228")) < 0.2
    silent = write_heights(tmp_path / "silent.tif", feet, IN_FEET, 60)
    assert error_of(silent, unit="ft") < 0.2
    with pytest.raises(InputError, match=r"city\.elevation_unit"):
        ground_of(silent)


def test_scaled_integers_below_sea_level(tmp_path):
    path = write_heights(tmp_path / "a.TIFF", lambda *at: np.round((hill(*at) - 2000) * 10), dtype="int16")
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.1], [-950]
    assert error_of(path, truth=lambda *at: hill(*at) - 2950) < 0.25


@pytest.mark.parametrize(("mark", "nodata"), [(0, 0), (-9999, None), (np.nan, None)])
def test_a_void_is_filled(tmp_path, mark, nodata):
    def holed(east, north):
        return np.where(np.hypot(east, north) < 90, mark, hill(east, north))

    assert error_of(write_heights(tmp_path / "a.tif", holed, nodata=nodata)) < 4


def test_tiles_join_and_the_finest_counts(tmp_path):
    tiles = [write_heights(tmp_path / f"{x}.tif", hill, LOCAL, size=60, middle=(x, 0)) for x in (-600, 600)]
    coarse = write_heights(tmp_path / "coarse.tif", lambda east, _: 0 * east + 2500, pixel=200)
    assert error_of(*tiles, coarse) < 0.2


def test_srtm_tiles_zipped_or_not(tmp_path):
    latitude, longitude = np.meshgrid(np.linspace(53, 52, 1201), np.linspace(13, 14, 1201), indexing="ij")
    heights = np.round(12_000 * (longitude - BERLIN[0]) + 6_000 * (latitude - BERLIN[1]) + 500).clip(1, 3000)
    heights.astype(">i2").tofile(plain := tmp_path / "N52E013.hgt")
    with zipfile.ZipFile(zipped := tmp_path / "my tile.hgt.zip", "w") as archive:
        archive.write(plain, plain.name)
    x, z = Georeference(BERLIN).from_lonlat(BERLIN[0] + 0.002, BERLIN[1] + 0.001)
    assert [ground_of(path).height(x, z) for path in (plain, zipped)] == pytest.approx([530, 530], abs=0.3)


def test_the_ground_goes_on_past_a_small_file_without_a_cliff(tmp_path):
    ground = ground_of(write_heights(tmp_path / "a.tif", hill, size=40))
    along = np.arange(0, 150_000, 20.0) * np.exp(0.3j)
    heights = ground.under(along)
    assert np.abs(np.diff(heights)).max() < 12
    assert 2400 < heights.min() < heights[along.real > 3000].max() - 30 < 2800


def test_a_huge_file_is_read_in_little_memory(tmp_path):
    small = write_heights(tmp_path / "small.tif", hill, pixel=1, size=1024)
    with rasterio.open(small) as file:
        heights, profile = file.read(1), file.profile
    profile |= {"width": 40_000, "height": 40_000, "tiled": True, "sparse_ok": True, "nodata": -9999}
    profile |= {"blockxsize": 256, "blockysize": 256, "BIGTIFF": "YES"}
    with rasterio.open(tmp_path / "huge.tif", "w", **profile) as file:
        file.write(heights, 1, window=Window(0, 0, 1024, 1024))
    tracemalloc.start()
    error, (_, peak) = error_of(tmp_path / "huge.tif"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert error < 0.3 and peak < 50 << 20


def test_a_file_that_misses_the_town_gives_both_extents(tmp_path):
    path = write_heights(tmp_path / "a.tif", hill, middle=(20_000, 0))
    with pytest.raises(InputError, match=r"a\.tif has no heights.*13\.67\d to 13\.71.*13\.397 to 13\.403"):
        ground_of(path)


def test_a_file_that_covers_part_of_the_town_is_warned_of(tmp_path):
    half, whole = (write_heights(tmp_path / f"{east}.tif", hill, middle=(east, 0)) for east in (1200, 0))
    assert (
        "1200.tif misses 50% of the town" in read_topography([half], None, Georeference(BERLIN), TOWN).notice
    )
    assert read_topography([half, whole], None, Georeference(BERLIN), TOWN).notice is None


def test_values_that_cannot_be_metres_are_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="not from -500 to 9,000 m"):
        ground_of(write_heights(tmp_path / "a.tif", lambda east, north: 100 * hill(east, north)))


def test_a_zip_of_tiles(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for east in (-1200, 1200):
            archive.write(
                write_heights(tmp_path / "a.tif", hill, LOCAL, middle=(east, 0)), f"tiles/{east}.tif"
            )
    assert error_of(tmp_path / "both.zip") < 0.3


def test_an_ascii_grid(tmp_path):
    rasterio.shutil.copy(write_heights(tmp_path / "a.tif", hill), tmp_path / "b.asc", "AAIGrid")
    assert error_of(tmp_path / "b.asc") < 0.3


@pytest.mark.parametrize("name", ["a.tif", "a.hgt", "a.zip", "a.asc"])
def test_other_files_are_refused(tmp_path, name):
    (tmp_path / name).write_text("ncols 4")
    with pytest.raises(InputError, match=name):
        ground_of(tmp_path / name)


def test_elevation_needs_a_map():
    with pytest.raises(InputError, match="without footprints"):
        load_scene("city", {"city.elevation": "a.tif"})
