import json
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pyproj
import pytest
import shapely

from tests.maps import line, real_place, square
from vkcity import InputError, load_scene
from vkcity.formats import gis_tables
from vkcity.formats.datasets.payload import pack
from vkcity.formats.maps import read_map, read_maps
from vkcity.formats.scenery import Cover
from vkcity.world.maps.town import build_town

HOUSES = np.array([shapely.Polygon(square(30 * x)) for x in range(3)])
STREET = np.array([shapely.LineString(line((-20, -10), (140, -10)))])
HEIGHTS = {"height": np.array([4.7, np.nan, 12], np.float32), "building:levels": np.array([1, 5, 3])}


def write_layer(path, shapes, columns=None, layer=None, crs="EPSG:25833"):
    project = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    wkb = shapely.to_wkb(shapely.transform(shapes, project, interleaved=False))
    names, arrays = list(columns or {}), [np.asarray(each) for each in (columns or {}).values()]
    arrays = [each.astype(object) if each.dtype.kind == "U" else each for each in arrays]
    pyogrio.raw.write(path, wkb, arrays, names, layer=layer, crs=crs, geometry_type=shapes[0].geom_type)
    return path


def assert_is_the_houses(path, **options):
    town = build_town(read_map(path, **options))
    order = np.argsort(shapely.bounds(town.polygons.to_shapely())[:, 0])
    assert shapely.bounds(town.polygons.to_shapely())[order] == pytest.approx(
        np.array([(30 * x, -20, 30 * x + 20, 0) for x in range(3)]), abs=0.01
    )
    assert town.volumes["top"][order] == pytest.approx([4.7, 16, 12], abs=0.2)
    return town


@pytest.mark.parametrize(
    "name", ["bubenec.gpkg", "bubenec_shapefile.zip", "overture_buildings.parquet", "delft.city.json"]
)
def test_real_files_match_their_published_counts(name):
    expected = json.loads(real_place("expected.json").read_text())[name]
    town = build_town(read_map(real_place(name)))
    assert {key: town.summary[key] for key in expected} == pytest.approx(expected, abs=0.6)
    assert bool(town.credit) == ("overture" in name)
    assert len(town.scenery.roads if town.scenery else ()) == (35 if name == "bubenec.gpkg" else 0)


@pytest.mark.parametrize("name", ["monaco.osm.pbf", "baltimore.osm.pbf"])
def test_real_extracts_have_each_building_way(name):
    expected = json.loads(real_place("expected.json").read_text())[name]["building_ways"]
    file = read_map(real_place(name))
    ways = sum(json.loads(each.feature)["id"].startswith("way/") for each in file.footprints)
    assert ways == expected


@pytest.mark.filterwarnings("ignore:Normalized/laundered")
@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.fgb"])
def test_each_format_gives_the_same_town(tmp_path, name):
    assert_is_the_houses(write_layer(tmp_path / name, HOUSES, HEIGHTS))


@pytest.mark.filterwarnings("ignore:Normalized/laundered")
def test_a_zip_of_shapefiles_as_geofabrik_and_macos_make_it(tmp_path):
    write_layer(tmp_path / "gis_osm_buildings_a_free_1.shp", HOUSES, HEIGHTS)
    roads = {"osm_id": ["7"], "fclass": ["primary"], "oneway": ["B"], "bridge": ["F"], "tunnel": ["F"]}
    write_layer(tmp_path / "gis_osm_roads_free_1.shp", STREET, roads, crs="EPSG:4326")
    write_layer(tmp_path / "gis_osm_landuse_a_free_1.shp", HOUSES[:1], {"fclass": ["park"]}, crs="EPSG:3857")
    write_layer(tmp_path / "gis_osm_pois_a_free_1.shp", HOUSES[:1], {"fclass": ["school"]})
    files = list(tmp_path.iterdir())
    with zipfile.ZipFile(path := tmp_path / "town (1).zip", "w") as archive:
        archive.writestr("__MACOSX/town/._gis_osm_buildings_a_free_1.shp", "not a map")
        for file in files:
            archive.write(file, f"town/{file.name}")
    town = assert_is_the_houses(path)
    assert town.scenery.roads[0].bounds == pytest.approx((-20, 10, 140, 10), abs=0.01)
    assert town.scenery.line_records[["bridge", "tunnel"]].tolist() == [(False, False)]
    assert town.scenery.line_records["lanes"].tolist() == [[1, 1]]
    assert town.scenery.covers.tolist() == [Cover.PARK]
    assert "OpenStreetMap" in town.credit


def test_a_shapefile_is_all_of_its_files(tmp_path):
    path = write_layer(tmp_path / "a.shp", HOUSES, {"height": [4.7, 16, 12]})
    (tmp_path / "far").mkdir()
    assert_is_the_houses(type(path)(pack(load_scene(path)).unpack(tmp_path / "far").city.footprints))
    path.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"set city\.crs"):
        build_town(read_map(path))
    path.with_suffix(".shx").unlink()
    with pytest.raises(InputError, match=r"its \.shx is not beside it"):
        read_map(path)


def test_layers_in_doubt_need_their_key(tmp_path):
    path = write_layer(tmp_path / "a.gpkg", HOUSES[:1], layer="lots")
    write_layer(path, HOUSES, HEIGHTS, layer="Houses")
    with pytest.raises(InputError, match=r"lots, Houses\. Name one in city\.layer"):
        read_map(path)
    with pytest.raises(InputError, match="has no layer 'homes'"):
        read_map(path, layer="homes")
    assert_is_the_houses(path, layer="houses")


def test_in_a_list_each_key_is_for_the_files_that_have_it(tmp_path):
    town = write_layer(tmp_path / "a.gpkg", HOUSES[:1], layer="lots")
    write_layer(town, HOUSES[:1], {"height": [9]}, layer="houses")
    tower = write_layer(tmp_path / "b.fgb", HOUSES[:1], {"ROOF": [100]})
    files = read_maps([town, tower], "roof", "ft", "houses")
    assert [file.footprints[0].height for file in files] == [9, 30.48]
    with pytest.raises(InputError, match=r"city\.height_field: no feature"):
        read_maps([town, tower], "eaves", "ft", "houses")


@pytest.mark.parametrize("encoding", ["WKB", "polygon"])
def test_geoparquet(tmp_path, encoding):
    project = pyproj.Transformer.from_crs(4326, 25833, always_xy=True).transform
    shapes = shapely.transform(HOUSES, project, interleaved=False)
    native = [[[{"x": x, "y": y} for x, y in shape.exterior.coords]] for shape in shapes]
    column = {"encoding": encoding, "crs": pyproj.CRS(25833).to_json_dict()}
    table = pa.table(
        {
            "shape": list(shapely.to_wkb(shapes)) if encoding == "WKB" else native,
            "height": pa.array([4.7, 16, 12]).cast(pa.decimal128(4, 1)),
            "surveyed": pa.array([1, 2, 3], pa.timestamp("ns")),
        },
        metadata={"geo": json.dumps({"primary_column": "shape", "columns": {"shape": column}})},
    )
    pq.write_table(table, tmp_path / "a.parquet")
    assert_is_the_houses(tmp_path / "a.parquet")


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.fgb", "a.parquet", "a.zip"])
def test_a_file_of_another_kind_or_a_missing_library_is_named(tmp_path, name, monkeypatch):
    (path := tmp_path / name).write_text("<OGRVRTDataSource/>")
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read_map(path)
    monkeypatch.setattr(gis_tables, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install 'vkcity\[gis\]'"):
        read_map(path)
