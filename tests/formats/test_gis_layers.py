import json
import struct
import zipfile

import numpy as np
import osmium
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
from vkcity.formats.scenery import Cover, Way
from vkcity.world.maps.town import build_town

HOUSES = np.array([shapely.Polygon(square(30 * x)) for x in range(3)])
STREET = np.array([shapely.LineString(line((-20, -10), (140, -10)))])
HEIGHTS = {"height": np.array([4.7, np.nan, 12], np.float32), "building:levels": np.array([1, 5, 3])}


def write_layer(path, shapes, columns=None, layer=None, crs="EPSG:25833", **options):
    project = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    wkb = shapely.to_wkb(shapely.transform(shapes, project, interleaved=False))
    names, arrays = list(columns or {}), [np.asarray(each) for each in (columns or {}).values()]
    arrays = [each.astype(object) if each.dtype.kind == "U" else each for each in arrays]
    options = {"geometry_type": shapes[0].geom_type} | options
    pyogrio.raw.write(path, wkb, arrays, names, layer=layer, crs=crs, **options)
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


def test_baltimore_has_each_road_that_it_is_published_with():
    expected = json.loads(real_place("expected.json").read_text())["baltimore.osm.pbf"]
    lines = read_map(path := real_place("baltimore.osm.pbf")).scenery.lines
    roads = [line for line in lines if line.way <= Way.STREET]
    assert sum(road.roundabout for road in roads) == expected["roundabout_ways"]
    assert sum(road.motorway and not road.link for road in roads) == expected["motorway_ways"]
    bridges = sum(line.bridge for line in lines if line.way < Way.RAILWAY)
    assert bridges + 1 == expected["bridge_ways"]  # One is a paved area, and no line.
    # Service roads carry no traffic, so have no direction. Slip roads and roundabouts need no tag for theirs.
    ways = [dict(way.tags) for way in osmium.FileProcessor(path, osmium.osm.WAY)]
    undriven = sum(way.get("highway") == "service" and way.get("oneway", "no") != "no" for way in ways)
    untagged = (way for way in ways if "oneway" not in way)
    implied = sum("junction" in way or way.get("highway") == "motorway_link" for way in untagged)
    assert sum(road.lanes[1] == 0 for road in roads) == expected["oneway_ways"] - undriven + implied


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


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("gis_osm_roads_free_1.shp", {"fclass": ["primary"] * 3, "oneway": [*"FTB"], "bridge": [*"TFF"]}),
        ("extract.gpkg", {"highway": ["primary"] * 3, "oneway": [*"FTB"], "bridge": [*"TFF"]}),
        ("extract.shp", {"highway": ["primary"] * 3, "oneway": ["yes", "-1", ""], "bridge": ["yes", "", ""]}),
        (
            "StreetCenterlines.gpkg",
            {"ONE_WAY": ["FT", "TF", "N"], "BRIDGE": [*"YNN"], "PLACE": ["Mitte"] * 3},
        ),
    ],
)
def test_a_table_of_roads_keeps_its_directions_and_levels(tmp_path, name, columns):
    columns = columns | {"layer": [2, 0, 0], "tunnel": [*"FFT"], "maxspeed": [36, 0, 0]}
    path = write_layer(tmp_path / name, STREET.repeat(3), columns)
    flyover, backwards, tunnel = lines = read_map(path).scenery.lines
    assert [(each.lanes, each.layer, each.bridge, each.tunnel) for each in lines] == [
        ((1, 0), 2, True, False),
        ((1, 0), 0, False, False),
        ((1, 1), -1, False, True),
    ]
    assert (flyover.points == tunnel.points).all()
    assert (flyover.points == backwards.points[::-1]).all()
    assert flyover.speed == pytest.approx(10)


def test_layers_are_known_by_whole_words_and_by_their_geometries(tmp_path):
    path = write_layer(tmp_path / "a.gpkg", HOUSES, HEIGHTS, layer="stock")
    write_layer(path, HOUSES[:1], layer="WaterBodies", geometry_type="Unknown")
    for name in ("trails", "hedges", "bus_routes", "railroads"):
        write_layer(path, STREET, layer=name, geometry_type="Unknown")
    scenery = assert_is_the_houses(path).scenery
    assert (scenery.covers.tolist(), scenery.line_records["way"].tolist()) == ([Cover.WATER], [Way.RAILWAY])


def test_in_a_list_a_file_of_water_or_roads_is_no_proposal(tmp_path):
    paths = [
        write_layer(tmp_path / "water.shp", HOUSES[:1]),
        write_layer(tmp_path / "buildings.shp", HOUSES),
        write_layer(tmp_path / "roads.gpkg", STREET, geometry_type="Unknown"),
        write_layer(tmp_path / "park_tower.shp", HOUSES[2:], {"height": [80]}),
    ]
    first, *later = read_maps(paths)
    town = build_town(first, overlays=later)
    assert [town.summary[key] for key in ("buildings", "replaced", "tallest_m")] == [3, 1, 80]
    assert (town.scenery.covers.tolist(), len(town.scenery.roads)) == ([Cover.WATER], 1)
    assert len(read_map(write_layer(tmp_path / "forest_hills.shp", HOUSES)).footprints) == 3
    with pytest.raises(InputError, match="nothing says what its lines"):
        read_maps([paths[1], write_layer(tmp_path / "clipped.shp", STREET)])


def test_long_ids_beside_empty_cells_and_geofabriks_kinds(tmp_path):
    columns = {"parcel": [2**62 + 1, 0, 7], "fclass": ["building"] * 3, "type": ["church", "", "garage"]}
    empty = [np.array([False, True, False]), None, None]
    found = read_map(write_layer(tmp_path / "a.gpkg", HOUSES, columns, field_mask=empty)).footprints
    assert [json.loads(each.feature)["properties"]["parcel"] for each in found] == [2**62 + 1, None, 7]
    assert [each.kind for each in found] == ["church", "yes", "garage"]


def test_a_multipatch_is_named_as_what_is_not_read(tmp_path):
    triangle = struct.pack("<BIII12d", 1, 1017, 1, 4, 0, 0, 9, 1, 0, 9, 0, 1, 9, 0, 0, 9)
    tin = np.array([struct.pack("<BII", 1, 1016, 1) + triangle], object)
    pyogrio.raw.write(tmp_path / "a.shp", tin, [], [], crs="EPSG:25833", geometry_type="Unknown")
    with pytest.raises(InputError, match="multipatch"):
        read_map(tmp_path / "a.shp")


def test_namesakes_in_a_zip_can_be_picked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for year, shapes in [("1990", HOUSES[:1]), ("2020", HOUSES)]:
            archive.write(write_layer(tmp_path / f"{year}.gpkg", shapes, layer="houses"), f"{year}/a.gpkg")
    with pytest.raises(InputError, match=r"1990/a\.gpkg:houses, 2020/a\.gpkg:houses"):
        read_map(path)
    assert len(read_map(path, layer="2020/a.gpkg:houses").footprints) == 3


def test_a_shapefile_is_all_of_its_files(tmp_path):
    path = write_layer(tmp_path / "a.shp", HOUSES, {"height": [4.7, 16, 12]})
    (tmp_path / "far").mkdir()
    assert_is_the_houses(type(path)(pack(load_scene(path)).unpack(tmp_path / "far").city.footprints))
    path.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"set city\.crs"):
        build_town(read_map(path))
    path.with_suffix(".dbf").unlink()
    with pytest.raises(InputError, match=r"its \.dbf is not beside it"):
        read_map(path)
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
