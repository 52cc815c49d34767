import bz2
import gzip
import json
import re

import osmium
import pytest

from tests.maps import box, feature, line, osm_xml, write_map
from vkcity import InputError, load_scene
from vkcity.formats.maps import read_map
from vkcity.formats.scenery import Cover, Way
from vkcity.world.maps.town import build_town

OUTER = box(0, 0, 40, 30)
WAYS = [
    (OUTER[:3], {}),
    (OUTER[:1:-1], {}),
    (box(10, 10, 20, 20), {}),
    (box(50, 0, 60, 10), {"building": "yes", "height": "12,5 m"}),
    (box(70, 0, 80, 10), {"building": "no"}),
    (line((0, -9), (90, -9)), {"highway": "residential"}),
    (line((0, -19), (90, -19)), {"highway": "primary", "tunnel": "yes"}),
    (box(0, 40, 50, 60), {"leisure": "park"}),
]


def town_xml(ids=1):
    members = "".join(f'<member type="way" ref="{ids * number}" role=""/>' for number in (3, 1, 2))
    tags = '<tag k="type" v="multipolygon"/><tag k="building" v="school"/>'
    return osm_xml(*WAYS, relations=f'<relation id="{ids}">{members}{tags}</relation>', ids=ids)


def unsorted():
    first, *objects, last = town_xml().split("\n")
    return "\n".join([first, *objects[::-1], last])


def edited_in_josm():
    nodes = "".join(f"<nd ref='{ref}' />" for ref in (-1, -2, -3, -1))
    gone = f"<node id='-99' action='delete' lat='1' lon='1' />\n<way id='9' action='delete'>{nodes}"
    tagged = "<tag k='building' v='yes' /></way>"
    gone += f"{tagged}<way id='10' visible='false'>{nodes}{tagged}"
    return town_xml(ids=-1).replace('"', "'").replace("<relation", f"{gone}<relation")


def overpass_with_geometry():
    """What `out geom` gives: no nodes, and no untagged ways."""
    text = town_xml()
    for ref, place in re.findall(r'<node id="(\d+)" (.*)/>', text):
        text = text.replace(f'<nd ref="{ref}"/>', f'<nd ref="{ref}" {place}/>')
    for ref, nodes in re.findall(r'<way id="([123])">(.*)</way>', text):
        text = text.replace(f'ref="{ref}" role=""/>', f'ref="{ref}" role="">{nodes}</member>')
    return re.sub(r'<node .*|<way id="[123]">.*', "", text)


def assert_is_the_town(path):
    file = read_map(path)
    summary = build_town(file).summary
    assert (summary["buildings"], summary["courtyards"], summary["tallest_m"]) == (2, 1, 12.5)
    assert (summary["footprint_area_m2"], summary["skipped"]) == (pytest.approx(1200, rel=0.002), {})
    assert sorted((each.way, each.tunnel) for each in file.scenery.lines) == [
        (Way.MAIN_ROAD, True),
        (Way.STREET, False),
    ]
    assert [cover for _, cover in file.scenery.areas] == [Cover.PARK]
    assert "OpenStreetMap" in file.credit


@pytest.mark.parametrize("text", [town_xml, unsorted, edited_in_josm, overpass_with_geometry])
def test_every_writer_of_xml_gives_the_same_town(tmp_path, text):
    (tmp_path / "town.osm").write_text(text())
    assert_is_the_town(tmp_path / "town.osm")


@pytest.mark.parametrize(("name", "pack"), [("town.osm.gz", gzip.compress), ("TOWN.OSM.BZ2", bz2.compress)])
def test_compressed_xml(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(town_xml().encode()))
    assert load_scene(tmp_path / name).city.footprints
    assert_is_the_town(tmp_path / name)


@pytest.mark.parametrize("with_geometry", [False, True])
@pytest.mark.parametrize("name", ["export.json", "export.osm"])
def test_overpass_json(tmp_path, name, with_geometry):
    nodes, ways = {}, []
    for number, (points, tags) in enumerate(WAYS, 1):
        refs = [nodes.setdefault(tuple(point), len(nodes) + 1) for point in points]
        shape = {"geometry": [{"lon": x, "lat": y} for x, y in points]} if with_geometry else {}
        ways.append({"type": "way", "id": number, "nodes": refs, "tags": tags, **shape})
    members = [{"type": "way", "ref": way["id"], "geometry": way.get("geometry")} for way in ways[:3]]
    elements = [
        {
            "type": "relation",
            "id": 1,
            "members": members,
            "tags": {"type": "multipolygon", "building": "school"},
        }
    ]
    if with_geometry:
        elements += ways[3:]
    else:
        elements += [*ways, {"type": "way", "id": 4, "nodes": ways[3]["nodes"]}]
        elements += [{"type": "node", "id": ref, "lon": x, "lat": y} for (x, y), ref in nodes.items()]
    (tmp_path / name).write_text(json.dumps({"elements": elements}))
    assert_is_the_town(tmp_path / name)


def overpass_houses(folder, *extra, **second_node):
    """Two houses and a tree. The tree is the second corner of the first house."""
    corners = [*box(0, 0, 10, 10)[:4], *box(20, 0, 30, 10)[:4]]
    nodes = [{"type": "node", "id": ref, "lon": x, "lat": y} for ref, (x, y) in enumerate(corners, 1)]
    nodes[1] |= {"tags": {"natural": "tree"}, **second_node}
    ways = [
        {"type": "way", "id": refs[0], "nodes": refs, "tags": {"building": "house"}}
        for refs in ([1, 2, 3, 4, 1], [5, 6, 7, 8, 5])
    ]
    (folder / "export.json").write_text(json.dumps({"elements": [*extra, *nodes, *ways]}))
    return read_map(folder / "export.json")


def test_overpass_summaries_are_passed_over_and_an_unknown_element_is_named(tmp_path):
    file = overpass_houses(tmp_path, {"type": "count", "id": 0}, {"type": "area", "id": 1})
    assert (len(file.footprints), len(file.scenery), +file.skipped) == (2, 1, {})
    with pytest.raises(InputError, match="unknown type 'item'"):
        overpass_houses(tmp_path, {"type": "item", "id": 1})


@pytest.mark.parametrize("latitude", [None, "north", [], float("nan"), 10**400], ids=lambda v: str(v)[:5])
def test_a_bad_node_from_overpass_loses_only_what_it_belongs_to(tmp_path, latitude):
    file = overpass_houses(tmp_path, lat=latitude)
    assert (len(file.footprints), len(file.scenery)) == (1, 0)
    assert file.skipped == {"cut by the edge of the file": 1}


def test_a_multipolygon_may_have_many_holes_but_not_be_a_lattice(tmp_path, monkeypatch):
    def read(rings):
        members = "".join(f'<member type="way" ref="{ref + 1}" role=""/>' for ref in range(len(rings)))
        tags = '<tag k="type" v="multipolygon"/><tag k="building" v="yes"/>'
        relation = f'<relation id="1">{members}{tags}</relation>'
        (tmp_path / "a.osm").write_text(osm_xml(*((ring, {}) for ring in rings), relations=relation))
        return read_map(tmp_path / "a.osm")

    monkeypatch.setattr("vkcity.formats.osm.MOST_ADDED_CORNERS", 500)
    bars = [box(x, 1, x + 1, 199) for x in range(1, 199, 2)]
    assert [len(rings) for rings in read([box(0, 0, 200, 200), *bars]).footprints[0].polygons] == [100]
    with pytest.raises(InputError, match="rings cross"):
        read(bars + [box(1, y, 199, y + 1) for y in range(2, 198, 2)])


def test_pbf(tmp_path):
    (tmp_path / "town.osm").write_text(town_xml())
    with osmium.SimpleWriter(str(tmp_path / "town.osm.pbf")) as writer:
        osmium.apply(str(tmp_path / "town.osm"), writer)
    assert_is_the_town(tmp_path / "town.osm.pbf")


def test_what_the_edge_cuts_is_counted_or_shortened(tmp_path):
    road = line((0, -9), (20, -9), (40, -9), (60, -9), (80, -9))
    houses = [(box(x, 0, x + 9, 9), {"building": "yes"}) for x in (0, 20)]
    text = osm_xml(
        (road, {"highway": "tertiary"}), *houses, (line((0, 20), (9, 20), (9, 29)), {"building": "yes"})
    )
    (tmp_path / "cut.osm").write_text(re.sub(r'<node id="[36]".*', "", text))
    file = read_map(tmp_path / "cut.osm")
    assert (len(file.footprints), file.skipped) == (1, {"cut by the edge of the file": 1, "not closed": 1})
    assert [len(each.points) for each in file.scenery.lines] == [2, 2]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.osm", town_xml()[:300].encode(), "not valid OpenStreetMap"),
        ("a.osm", b"<html><body>Too many requests</body></html>", "not valid OpenStreetMap"),
        ("a.osm.pbf", b"version https://git-lfs", "not valid OpenStreetMap"),
        ("a.osm.gz", b"plain", "Cannot read"),
        ("a.osm", osm_xml(WAYS[5]).encode(), "no building"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_town_says_why(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        build_town(read_map(tmp_path / name))


@pytest.mark.parametrize(
    "tags",
    [
        {"building:part": "yes", "min_height": "4 m", "roof:shape": "dome", "building:colour": "#FF0000"},
        {"BUILDING_PART": "yes", "Min_Height": 4, "roof_shape": "Dome", "building_colour": "red"},
        {"type": "building_part", "min_height": 4.0, "roof_shape": "dome", "facade_color": "#f00"},
        {"other_tags": '"building:part"=>"yes","min_height"=>"4","roof:shape"=>"dome","colour"=>"red"'},
    ],
    ids=["overpass", "database", "overture", "gdal"],
)
def test_parts_in_geojson(tmp_path, tags):
    file = read_map(write_map(tmp_path, [feature(height=9), feature(**tags)]))
    (form,) = (part.form for part in file.parts)
    assert (len(file.footprints), form.min_height, form.roof, form.colour) == (1, 4, "dome", 0xFF0000)
