import json

import numpy as np
import pytest

from tests.maps import EARTH, box, feature, osm_xml, way, write_map
from vkcity.formats.maps import read_map
from vkcity.formats.scenery import Way


def in_both_formats(folder, *tagged):
    areas = [(box(30 * number, 0, 30 * number + 20, 20), tags) for number, tags in enumerate(tagged)]
    (folder / "town.osm").write_text(osm_xml(*areas))
    return read_map(folder / "town.osm"), read_map(
        write_map(folder, [feature(r, **tags) for r, tags in areas])
    )


@pytest.mark.parametrize(
    "tags",
    [
        {"railway": "platform"},
        {"man_made": "pier", "height": "2"},
        {"tourism": "zoo"},
        {"aeroway": "apron"},
        {"barrier": "wall", "height": "3"},
        {"demolished:building": "yes", "building:levels": "3"},
        {"name": "Old Town"},
        {"@id": "way/5", "height": "4"},
    ],
    ids=str,
)
def test_where_buildings_are_tagged_nothing_else_is_one(tmp_path, tags):
    for file in in_both_formats(tmp_path, {"building": "house"}, tags):
        assert [each.kind for each in file.footprints] == ["house"]


def test_merged_footprints_and_a_column_of_names_lose_no_building(tmp_path):
    merged = [feature(building="yes"), feature(height=-1, confidence=0.9), feature()]
    named = [feature(building="Main Library", campus="N"), feature(building=None, campus="N")]
    assert [len(read_map(write_map(tmp_path, each)).footprints) for each in (merged, named)] == [3, 2]


@pytest.mark.parametrize(
    ("tags", "is_underground"),
    [
        ({"tunnel": "yes"}, True),
        ({"location": "underground", "building:levels": "2"}, True),
        ({"building": "parking", "parking": "underground", "building:levels": "2"}, True),
        ({"level": "-2"}, True),
        ({"building:levels": "-1"}, True),
        ({"building:levels": "-1", "height": "9"}, False),
        ({"level": "-3--1"}, True),
        ({"building:levels": "0", "building:levels:underground": "2"}, True),
        ({"level": "-1;0;1"}, False),
        ({"level": "-1-3"}, False),
        ({"layer": "-1"}, False),
        ({"tunnel": "building_passage"}, False),
        ({"building": "apartments", "parking": "underground"}, False),
        ({"building:levels": "4", "building:levels:underground": "2"}, False),
    ],
    ids=str,
)
def test_what_is_underground(tmp_path, tags, is_underground):
    for file in in_both_formats(tmp_path, {"building": "yes"} | tags):
        assert file.footprints[0].form.underground is is_underground


def test_overtures_level_is_only_an_order(tmp_path):
    assert (
        not read_map(write_map(tmp_path, [feature(level=-1, is_underground=False)]))
        .footprints[0]
        .form.underground
    )


def test_overtures_land_use_is_no_building_where_they_share_a_subtype(tmp_path):
    shared = {"subtype": "residential", "class": "residential", "sources": [{"dataset": "OpenStreetMap"}]}
    land = feature(box(0, 0, 300, 300), source_tags=[["landuse", "residential"]], **shared)
    file = read_map(write_map(tmp_path, [land, feature(height=7, **shared)]))
    assert [each.height for each in file.footprints] == [7]


def test_nor_is_it_where_only_the_buildings_have_overtures_flags(tmp_path):
    shared = {"subtype": "education", "class": "school"}
    school = feature(height=7, has_parts=False, is_underground=False, **shared)
    file = read_map(write_map(tmp_path, [feature(box(0, 0, 300, 300), **shared), school]))
    assert [each.height for each in file.footprints] == [7]


@pytest.mark.parametrize(("kind", "is_open"), [("picnic_shelter", True), ("basic_hut", False)])
def test_a_shelter_is_open_by_its_type(tmp_path, kind, is_open):
    for file in in_both_formats(tmp_path, {"building": "yes", "amenity": "shelter", "shelter_type": kind}):
        assert file.footprints[0].form.open_sided is is_open


@pytest.mark.parametrize(
    ("kind", "ids", "reason"), [("footway", 8, "in a tunnel"), ("residential", [8, 6, 7], "simplify=False")]
)
def test_a_subway_is_counted_and_so_is_a_street_that_osmnx_merged_with_a_tunnel(tmp_path, kind, ids, reason):
    road = way((0, -9), (100, -9), highway=kind, tunnel="yes", osmid=ids)
    (found,) = read_map(write_map(tmp_path, [feature(building="yes"), road])).skipped
    assert reason in found


def test_a_building_numbered_0_is_one_unless_the_column_is_a_flag(tmp_path):
    for numbers, count in (((0, 1, 2, 3), 4), ((0, 1, 1, 0), 2)):
        features = [feature(building=number, campus="N") for number in numbers]
        assert len(read_map(write_map(tmp_path, features)).footprints) == count


def test_land_is_no_building_where_the_values_of_building_have_capitals(tmp_path):
    features = [feature(building="House"), feature(landuse="residential"), feature(railway="platform")]
    assert len(read_map(write_map(tmp_path, features)).footprints) == 1


def test_names_in_camel_case(tmp_path):
    tags = {"minHeight": 18.5, "minLevel": 2, "color": "#f00", "roofColor": "#00f", "roofShape": "dome"}
    form = read_map(write_map(tmp_path, [feature(**tags)])).footprints[0].form
    assert (*form[:3], form.colour, form.roof_colour) == (18.5, 2, "dome", 0xFF0000, 0xFF)


def lines_of(folder, **tags):
    return read_map(write_map(folder, [feature(), way((0, -9), (50, -9), (100, -9), **tags)])).scenery.lines


@pytest.mark.parametrize(
    "write",
    [list, str, json.dumps, ";".join, lambda v: str(np.array(v)), lambda v: f"(2:{','.join(v)})"],
    ids=["list", "python", "json", "osm", "numpy", "gdal"],
)
def test_the_lists_of_osmnx(tmp_path, write):
    tags = {"highway": ["residential", "secondary"], "lanes": ["2", "4"], "oneway": ["False", "no"]}
    (line,) = lines_of(
        tmp_path, tunnel="nan", bridge=None, **{key: write(values) for key, values in tags.items()}
    )
    assert (line.way, line.lanes, line.bridge) == (Way.MAIN_ROAD, (2, 2), False)


@pytest.mark.parametrize(
    ("subtype", "kind", "subclass", "ways"),
    [
        ("road", "secondary", None, [Way.MAIN_ROAD]),
        ("road", "unknown", None, [Way.STREET]),
        ("road", "footway", "sidewalk", []),
        ("rail", "standard_gauge", None, [Way.RAILWAY]),
        ("rail", "subway", None, []),
    ],
)
def test_overtures_segments(tmp_path, subtype, kind, subclass, ways):
    assert [
        line.way for line in lines_of(tmp_path, subtype=subtype, subclass=subclass, **{"class": kind})
    ] == ways


@pytest.mark.parametrize("write", [list, json.dumps])
def test_overtures_rules_hold_between_their_ends(tmp_path, write):
    flags = [{"values": ["is_bridge"], "between": [0.1, 0.3]}, {"values": ["is_tunnel"], "between": [0.6, 1]}]
    access = [{"access_type": "denied", "when": {"heading": "backward", "mode": None}, "between": None}]
    tags = {"class": "primary", "road_flags": write(flags), "access_restrictions": write(access)}
    lines = lines_of(tmp_path, subtype="road", **tags)
    assert [EARTH.line_length(*line.points.T) for line in lines] == pytest.approx([10, 20, 30, 40], abs=0.01)
    assert [(line.layer, line.lanes) for line in lines] == [(layer, (1, 0)) for layer in (0, 1, 0, -1)]
    assert (lines[1].bridge, lines[3].tunnel) == (True, True)
