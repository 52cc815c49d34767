import json

import numpy as np
import pyproj
import pytest
import shapely

from tests.maps import feature, real_map, ring, square, write_map
from vkcity import InputError
from vkcity.formats.geojson import read_geojson
from vkcity.formats.maps import read_map
from vkcity.world.maps.town import build_town

UTM = "urn:ogc:def:crs:EPSG::25833"


@pytest.fixture
def build(tmp_path):
    def build(*features, set_crs=None, **members):
        return build_town(read_geojson(write_map(tmp_path, features, **members)), set_crs)

    return build


def assert_clean(town):
    shapes = town.polygons.to_shapely()
    assert shapely.is_valid(shapes).all()
    assert town.polygons.areas == pytest.approx(shapely.area(shapes))  # Signed, so this checks the winding.
    for height in np.arange(0.5, 40, 1.7):
        cut = shapes[(town.volumes["bottom"] < height) & (town.volumes["top"] > height)]
        assert shapely.union_all(cut).area == pytest.approx(shapely.area(cut).sum(), abs=1e-3)
    assert set(np.diff(town.volumes["building"], prepend=-1)) <= {0, 1}


@pytest.mark.parametrize(
    "name",
    ["manhattan_overpass.geojson", "charleston_overture.geojson", "berlin_neukoelln.osm", "helsinki.osm.pbf"],
)
def test_real_maps_match_their_published_counts(name):
    expected = json.loads(real_map("expected.json").read_text())[name]
    town = build_town(read_map(real_map(name)))
    summary = town.summary
    assert (summary["buildings"], summary["courtyards"]) == (expected["buildings"], expected["courtyards"])
    assert summary["footprint_area_m2"] == pytest.approx(expected["footprint_area_m2"], rel=1e-4)
    assert summary["tallest_m"] == expected["tallest_stated_m"]
    assert summary["heights_stated"] == expected["with_height"]
    assert summary["repaired"] == expected["oddities"]["invalid_geometries"]
    assert np.ptp(town.polygons.points, axis=0) == pytest.approx(expected["size_m"], rel=0.01)
    assert "OpenStreetMap" in town.credit
    assert_clean(town)


@pytest.mark.parametrize("origin", [(13.4, 52.5), (179.9999, -16.8), (-70.6, -33.4), (15.6, 78.2)])
def test_east_is_x_and_north_is_minus_z_anywhere(build, origin):
    town = build(feature(square(origin=origin)), feature(square(100, 50, origin=origin)))
    first, second = shapely.get_coordinates(shapely.centroid(town.polygons.to_shapely()))
    assert second - first == pytest.approx((100, -50), abs=0.05)
    assert town.polygons.areas == pytest.approx(400, rel=1e-3)


def test_winding_closing_and_repeated_points_do_not_matter(build):
    outer, hole = square(side=30), square(10, 10, 10)
    for rings in [(outer, hole), (outer[::-1], hole[::-1]), (outer[:-1], [hole[0], *hole])]:
        town = build(feature(*rings))
        assert town.polygons.areas == pytest.approx([800], rel=1e-3)
        assert (len(town.polygons.points), town.summary["courtyards"]) == (8, 1)
        assert_clean(town)


def test_a_ring_that_crosses_itself_keeps_both_halves(build):
    town = build(feature(ring([(0, 0), (20, 20), (20, 0), (0, 20)])))
    assert (town.summary["buildings"], town.summary["repaired"]) == (1, 1)
    assert town.polygons.areas == pytest.approx([100, 100], rel=1e-3)


def test_the_taller_building_keeps_shared_ground(build):
    low, tall = feature(square(), height=10), feature(square(10, 0), height=30)
    town = build(low, feature(square(2, 2, 5), height=4), tall, tall)
    assert town.volumes["top"].tolist() == [10, 30]
    assert town.polygons.areas == pytest.approx([200, 400], rel=1e-3)
    assert (town.summary["buildings"], town.summary["footprint_area_m2"]) == (4, pytest.approx(1225, abs=1))


def test_a_heap_of_footprints_covers_the_same_ground_once(build):
    corners = np.random.default_rng(3).uniform(0, 100, (60, 2))
    town = build(*(feature(square(x, y), height=10 + index % 3) for index, (x, y) in enumerate(corners)))
    assert_clean(town)
    ground = shapely.union_all(shapely.box(*corners.T, *(corners + 20).T))
    assert town.polygons.areas.sum() == pytest.approx(ground.area, rel=0.005)


def test_heights_come_from_levels_then_kind_then_neighbours(build):
    stated = [feature(square(30 * index, 0), height=20) for index in range(3)]
    town = build(
        *stated,
        feature(square(0, 30), height=0, **{"building:levels": "10"}),
        feature(square(30, 30), building="garage"),
        feature(square(60, 30, 25)),
        feature(square(90, 30, 2)),
    )
    assert town.volumes["top"][3:] == pytest.approx([32, 3, 20, 2.6], rel=0.3)
    counts = [town.summary[f"heights_{source}"] for source in ("stated", "from_levels", "estimated")]
    assert (counts, town.summary["tallest_m"]) == ([3, 1, 3], 32)


def test_unusable_outlines_are_skipped(build):
    line, stray, field = square()[:2], square(origin=(0, 0)), square(side=4000)
    good = [feature(square(30 * index, 0)) for index in range(4)]
    town = build(*good, *map(feature, (line, [*line, line[0], line[0]], stray, field)))
    assert town.summary["buildings"] == 4
    assert town.summary["skipped"] == {"no area": 2, "far from the rest": 1, "over 3 km long": 1}


def turned_houses(origin, degrees):
    corners = np.array([0, 20, 20 + 12j, 12j]) * np.exp(1j * np.radians(degrees))
    return [ring([(at.real, at.imag) for at in corners + 40 * number], origin) for number in range(4)]


@pytest.mark.parametrize(
    ("origin", "degrees", "sign"),
    [
        ((-80.5, 43.4), 0, "Antarctica"),
        ((-58.4, -34.6), 0, "Antarctica"),
        ((72.8, 19.0), 0, "Arctic"),
        ((13.4, 52.5), 30, "right angles"),
        ((-0.1, 51.5), 12, "right angles"),
    ],
)
def test_latitude_first_is_told_from_the_place_or_the_corners(build, origin, degrees, sign):
    houses = turned_houses(origin, degrees)
    assert build(*map(feature, houses)).summary["footprint_area_m2"] == pytest.approx(960, rel=1e-3)
    swapped = [feature([point[::-1] for point in house]) for house in houses]
    with pytest.raises(InputError, match=f"latitude first.*{sign}"):
        build(*swapped, crs={"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}})
    assert build(*swapped, set_crs="EPSG:4326").summary["buildings"] == 4


def test_odd_corners_near_90_degrees_east_are_no_sign_of_latitude_first(build):
    leaning = [ring([(x, 0), (x + 20, 4), (x + 20, 16), (x, 12)], (88.4, 22.6)) for x in range(0, 160, 40)]
    assert build(*map(feature, leaning)).summary["buildings"] == 4


@pytest.mark.parametrize("origin", [(39.58, -69.0), (-68.1, -67.6), (166.7, -77.8)])
def test_antarctic_stations_load(build, origin):
    assert build(*map(feature, turned_houses(origin, 25))).summary["buildings"] == 4


def test_projected_coordinates_need_their_system(build):
    to_utm = pyproj.Transformer.from_crs(4326, UTM, always_xy=True)
    projected = feature([to_utm.transform(*point) for point in square()])
    expected = pytest.approx(build(feature()).polygons.points, abs=1e-3)
    assert build(projected, crs={"type": "name", "properties": {"name": UTM}}).polygons.points == expected
    assert build(projected, set_crs="25833").polygons.points == expected
    for options in ({}, {"crs": "EPSG:4326"}, {"set_crs": "EPSG:0"}):
        with pytest.raises(InputError, match=r"set city\.crs"):
            build(projected, **options)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([], "no features"),
        ([{"geometry": {"type": "Point", "coordinates": [0, 0]}}], "not a polygon: 1"),
        ([feature([point[::-1] for point in square(origin=(139.7, 35.7))])], "latitude first"),
        ([feature(square(origin=(10 * index, 50))) for index in range(4)], "more than 50 km"),
        ([feature([[0, 0], [20, 0], [20, 20], [0, 20]])], r"city\.crs"),
    ],
)
def test_a_map_that_cannot_be_built_says_why(build, features, message):
    with pytest.raises(InputError, match=message):
        build(*features)
