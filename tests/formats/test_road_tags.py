import json

import pytest

from tests.maps import feature, way, write_map
from vkcity.formats.maps import read_map

MPH = 1.609344


def road(folder, **tags):
    """The line that a road from west to east becomes."""
    (line,) = read_map(write_map(folder, [feature(), way((0, -9), (100, -9), **tags)])).scenery.lines
    return line


@pytest.mark.parametrize(
    ("tags", "lanes"),
    [
        ({}, (1, 1)),
        ({"lanes": "1"}, (1, 1)),
        ({"lanes": "3"}, (2, 1)),
        ({"lanes": "3", "lanes:backward": "2"}, (1, 2)),
        ({"lanes": 4.0, "lanes:forward": "3"}, (3, 1)),
        ({"lanes": "5", "lanes:both_ways": "1"}, (2, 2)),
        ({"lanes": "many"}, (1, 1)),
        ({"lanes": "40", "oneway": "yes"}, (6, 0)),
        ({"oneway": "reversible", "lanes": "2"}, (2, 0)),
        ({"oneway": "alternating"}, (1, 1)),
        ({"oneway": "unknown"}, (1, 1)),
        ({"oneway": "yes", "oneway:bus": "no", "lanes": "3", "lanes:backward": "1"}, (2, 0)),
        ({"oneway": True, "reversed": False}, (1, 0)),
        ({"oneway": False, "reversed": True, "lanes": "3"}, (1, 2)),
        ({"junction": "roundabout"}, (1, 0)),
        ({"junction": "circular", "oneway": False}, (1, 0)),
        ({"junction": "jughandle"}, (1, 1)),
        ({"highway": "motorway"}, (2, 0)),
        ({"highway": "motorway_link"}, (1, 0)),
        ({"highway": "motorway_link", "oneway": "no"}, (1, 1)),
    ],
)
def test_lanes_each_way(tmp_path, tags, lanes):
    line = road(tmp_path, **{"highway": "primary"} | tags)
    assert line.lanes == lanes and line.points[0, 0] < line.points[1, 0]


@pytest.mark.parametrize(
    "tags",
    [
        {"highway": "primary", "oneway": "-1"},
        {"highway": "primary", "oneway": -1},
        {
            "subtype": "road",
            "class": "primary",
            "access_restrictions": [{"access_type": "denied", "when": {"heading": "forward"}}],
        },
    ],
)
def test_a_street_that_is_one_way_against_its_points_is_turned_round(tmp_path, tags):
    line = road(tmp_path, **tags)
    assert line.lanes == (1, 0) and line.points[0, 0] > line.points[1, 0]


@pytest.mark.parametrize(
    ("tags", "km_an_hour"),
    [
        ({"maxspeed": "70"}, 70),
        ({"maxspeed": 30.0}, 30),
        ({"maxspeed": "25 mph"}, 25 * MPH),
        ({"maxspeed": "['30', '60 km/h']"}, 60),
        ({"maxspeed": "DE:rural"}, 100),
        ({"maxspeed": "IT:rural"}, 90),
        ({"maxspeed": "DE:zone30"}, 30),
        ({"maxspeed": "GB:zone:20"}, 20 * MPH),
        ({"maxspeed": "none"}, 130),
        ({"maxspeed": "signals", "maxspeed:type": "GB:nsl_single"}, 60 * MPH),
        ({"maxspeed:forward": "20"}, 20),
        ({"maxspeed": "500"}, 50),
        ({"maxspeed": "0"}, 50),
        ({"highway": "residential"}, 30),
        ({"highway": "motorway"}, 100),
    ],
)
def test_speed_limits(tmp_path, tags, km_an_hour):
    assert road(tmp_path, **{"highway": "primary"} | tags).speed * 3.6 == pytest.approx(km_an_hour)


@pytest.mark.parametrize("write", [list, json.dumps])
def test_overtures_slip_roads_and_speed_limits(tmp_path, write):
    limits = [
        {"max_speed": {"value": 45, "unit": "mph"}, "when": None},
        {"max_speed": {"value": 30, "unit": "mph"}, "when": {"mode": ["hgv"]}},
    ]
    line = road(
        tmp_path, subtype="road", subclass="link", speed_limits=write(limits), **{"class": "motorway"}
    )
    assert (line.motorway, line.link, line.speed * 3.6) == (True, True, pytest.approx(45 * MPH))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"bridge": "viaduct"}, (1, True, False)),
        ({"bridge": "yes", "layer": "3"}, (3, True, False)),
        ({"tunnel": "yes", "layer": "low"}, (-1, False, True)),
        ({"tunnel": "yes", "layer": "-300"}, (-5, False, True)),
        ({"tunnel": "building_passage", "layer": "-1"}, (0, False, False)),
    ],
)
def test_levels(tmp_path, tags, expected):
    line = road(tmp_path, highway="primary", **tags)
    assert (line.layer, line.bridge, line.tunnel) == expected


def overture(*rules):
    restrictions = [{"access_type": kind, "when": when} for kind, when in rules]
    return {"subtype": "road", "class": "primary", "access_restrictions": restrictions}


@pytest.mark.parametrize(
    ("tags", "closed"),
    [
        ({"access": "no", "bus": "yes"}, True),
        ({"motor_vehicle": "agricultural;forestry"}, True),
        ({"access": "yes", "motorcar": "no"}, True),
        ({"access": "no", "motor_vehicle": "yes"}, False),
        ({"vehicle": "delivery;destination"}, False),
        ({"access": "private"}, False),
        ({"access": None, "hgv": "no"}, False),
        (overture(("denied", None), ("allowed", {"mode": ["bus"]})), True),
        (overture(("denied", {"mode": ["motor_vehicle"], "heading": None})), True),
        (overture(("denied", None), ("allowed", {"mode": ["car"]})), False),
        (overture(("denied", None), ("allowed", {"using": ["at_destination"]})), False),
        (overture(("denied", {"during": "Mo 07:00-09:00"})), False),
        (overture(("denied", {"mode": ["bicycle"], "heading": "forward"})), False),
    ],
)
def test_roads_that_are_closed_to_cars(tmp_path, tags, closed):
    line = road(tmp_path, **{"highway": "primary"} | tags)
    assert (line.closed, line.lanes) == (closed, (1, 1))
