import bz2
import gzip
import json
import math

import pytest

from tests.maps import feature, square, write_map
from vkcity import InputError, load_scene
from vkcity.formats.geojson import read_geojson
from vkcity.formats.maps import read_map


def with_geometry(geometry):
    return {"type": "Feature", "properties": None, "geometry": geometry}


def test_bad_features_are_counted_and_the_rest_load(tmp_path):
    features = [
        feature(building="yes", height=9),
        None,
        with_geometry(None),
        with_geometry({"type": "Point", "coordinates": [1, 2]}),
        with_geometry({"type": "Polygon", "coordinates": None}),
        with_geometry("POLYGON ((0 0, 1 0, 1 1))"),
        feature([[0, 0], [1, math.nan], [1, 1]]),
        feature([[0, 0], [1, None], [1, 1]]),
        feature([[0, 0], [1], [1, 1]]),
        feature(building="no"),
        feature(leisure="park", building=None),
        feature(**{"building:part": "yes"}),
        feature(building="school", amenity="school", height="high"),
    ]
    file = read_geojson(write_map(tmp_path, features))
    assert [footprint.kind for footprint in file.footprints] == ["yes", "school"]
    assert (file.unreadable_heights, len(file.parts)) == (1, 1)
    assert file.skipped == {
        "not a feature": 1,
        "no geometry": 1,
        "not a polygon": 1,
        "bad coordinates": 5,
        "not a building": 2,
    }


def test_a_cadastres_land_use_column_does_not_hide_its_buildings(tmp_path):
    file = read_geojson(write_map(tmp_path, [feature(LANDUSE="01", HEIGHT="12 m", Num_Floors=3)]))
    assert [(footprint.height, footprint.levels) for footprint in file.footprints] == [(12, 3)]
    assert file.credit is None


def test_osm_data_is_credited(tmp_path):
    assert "OpenStreetMap" in read_geojson(write_map(tmp_path, [feature(osmid=5)])).credit


def test_a_height_field_in_feet(tmp_path):
    path = write_map(tmp_path, [feature(HEIGHTROOF=100, height=5)])
    assert read_geojson(path, "HeightRoof", "ft").footprints[0].height == pytest.approx(30.48)
    with pytest.raises(InputError, match=r"city\.height_field.*'height_roof'.*'heightroof'"):
        read_geojson(path, "height_roof")


ONE = json.dumps(feature(height=7, name="Café"), ensure_ascii=False)
BARE = {"type": "MultiPolygon", "coordinates": [[[[x, y, 30] for x, y in square()]]]}


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (ONE.encode("utf-8-sig"), 1),
        (ONE.encode("cp1252"), 1),
        (f"{ONE}\r\n{ONE}\r\n".encode(), 2),
        (f"\x1e{ONE}\n\x1e{ONE}\n".encode(), 2),
        (f"[{ONE}, {ONE}]".encode(), 2),
        (json.dumps(BARE).encode(), 1),
        (json.dumps({"type": "GeometryCollection", "geometries": [BARE]}).encode(), 1),
    ],
)
def test_every_container_gives_the_same_ring(tmp_path, data, count):
    (path := tmp_path / "town.geojson").write_bytes(data)
    assert [f.polygons[0][0].tolist() for f in read_geojson(path).footprints] == [square()] * count


@pytest.mark.parametrize(
    "name",
    ["a.geojsonl", "a.geojsonseq", "a.ndjson", "a.csv", "a.geojson.gz", "A.CSV.GZ", "a.gz", "a.json.bz2"],
)
def test_sequences_under_any_name_and_compressed(tmp_path, name):
    pack = {"gz": gzip.compress, "bz2": bz2.compress}.get(name.lower().rpartition(".")[2], bytes)
    (tmp_path / name).write_bytes(pack(f"\x1e{ONE}\n\x1e{ONE}\n".encode()))
    assert load_scene(tmp_path / name).city.footprints
    assert [each.height for each in read_map(tmp_path / name).footprints] == [7, 7]


def test_the_limit_holds_for_what_a_compressed_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr("vkcity.formats.geojson.MAX_MAP_BYTES", 2000)
    (tmp_path / "a.geojson.gz").write_bytes(gzip.compress(ONE.encode() * 50))
    with pytest.raises(InputError, match="the limit"):
        read_map(tmp_path / "a.geojson.gz")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.geojson", " ", "is empty"),
        ("a.geojson", '{"features": [\n{"type": ', "line 2"),
        ("a.geojson", "[" * 100_000, "not valid JSON"),
        ("a.geojson", '{"name": "x"}', "not GeoJSON"),
        ("a.json", '{"elements": []}', "Overpass with nothing"),
        (
            "a.json",
            '{"elements": [{"type": "node", "id": 1}], "remark": "runtime error: timed out"}',
            "incomplete",
        ),
        ("a.json", '{"elements": [{"id": 1}]}', "not valid OpenStreetMap"),
        ("a.osm", '<osm version="0.6"><remark> runtime error: timed out </remark></osm>', "incomplete"),
        ("a.json", '{"elements": [{"type": "way", "id": 1, "nodes": [1, 2]}]}', "out geom"),
        ("a.csv", "latitude,longitude,geometry\n", "Tables are not read"),
        ("a.geojson.gz", "{}", "Cannot read"),
        ("a.osm.PBF", "", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_not_geojson_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_map(tmp_path / name, "height", "m")


@pytest.mark.parametrize("limit", ["tags.MAX_BUILDINGS", "geojson.MAX_MAP_BYTES"])
def test_a_map_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"vkcity.formats.{limit}", 2)
    with pytest.raises(InputError, match="the limit"):
        read_geojson(write_map(tmp_path, [feature()] * 3))
