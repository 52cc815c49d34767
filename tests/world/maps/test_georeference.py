import json

import numpy as np
import pyproj
import pytest

from tests.maps import BERLIN, EARTH, box, feature, osm_xml, square, way, write_map
from vkcity import InputError, World, load_scene
from vkcity.formats.maps import read_map
from vkcity.formats.projection import Georeference
from vkcity.scene.overrides import parse_overrides
from vkcity.world.maps.town import build_town

HOUSES = [feature(square(30 * x, 30 * y), building="yes") for x in range(4) for y in range(3)]
STREET = way((-20, -10), (60, -10), (140, -10), highway="residential")
GRID = [way(*((x, y) for y in (-70, -10, 90, 150)), highway="residential") for x in (-10, 120)]
GRID += [way(*((x, y) for x in (-70, -10, 120, 180)), highway="residential") for y in (-10, 90)]
UTM = pyproj.Transformer.from_crs(4326, 25833, always_xy=True)


def saved(folder, name, features, **members):
    (folder / name).mkdir()
    return write_map(folder / name, features, **members)


def in_utm(ring):
    return [UTM.transform(*point) for point in ring]


def test_metres_agree_with_geodesics_and_with_the_crs():
    earth = Georeference((24.94, 60.17))
    lon, lat, _ = EARTH.fwd([24.94] * 3, [60.17] * 3, [90, 0, 225], [1000, 500, 2**0.5 * 100])
    x, z = earth.from_lonlat(lon, lat)
    assert np.array([x, z]) == pytest.approx(np.array([[1000, 0, -100], [0, -500, 100]]), abs=1e-3)
    assert np.array(earth.to_lonlat(x, z)) == pytest.approx(np.array([lon, lat]), abs=1e-9)
    east, north = pyproj.Transformer.from_crs(4326, earth.crs, always_xy=True).transform(lon, lat)
    assert np.array([east, north]) == pytest.approx(np.array([x, -z]), abs=1e-6)
    assert [type(part) for part in earth.from_lonlat(25, 60)] == [float, float]
    assert earth.to_lonlat(np.zeros((2, 3)), 0)[1].shape == (2, 3)


@pytest.mark.parametrize(
    ("origin", "zone", "country"),
    [
        ((7.42, 43.73), "Europe/Monaco", "MC"),
        ((-1.5, 53), "Europe/London", "GB"),
        ((-30, 30), "Etc/GMT+2", None),
    ],
)
def test_the_time_zone_and_the_country(origin, zone, country):
    assert (Georeference(origin).timezone, Georeference(origin).country) == (zone, country)


def test_added_buildings_do_not_move_the_origin(tmp_path):
    far = feature(square(3000, -2000), building="yes")
    towns = [
        build_town(read_map(write_map(tmp_path, each))) for each in (HOUSES, [far, *HOUSES], [*HOUSES, far])
    ]
    assert {town.georeference.origin for town in towns} == {BERLIN}
    assert (towns[0].polygons.points == towns[2].polygons.points[:-4]).all()


def test_the_former_origin_gives_back_the_metres_of_the_median_corner(tmp_path):
    file = read_map(write_map(tmp_path, HOUSES))
    town = build_town(file, origin=build_town(file).summary["former_origin"])
    assert town.polygons.points.min(axis=0) == pytest.approx((-60, -50), abs=0.02)  # As 0.4.0 has it.
    with pytest.raises(InputError, match=r"city\.origin is at .* The longitude comes first"):
        build_town(file, origin=BERLIN[::-1])


def test_views_by_longitude_and_latitude():
    north = EARTH.fwd(*BERLIN, 0, 300)[:2]
    keys = {"city.buildings": 20, "views.v.eye_lonlat": (*north, 40), "views.v.target": (0, 0, 0)}
    world = World(load_scene("city", keys | {"city.origin": BERLIN}))
    assert world.view("v").eye == pytest.approx((0, 40, -300), abs=1e-3)
    assert world.to_lonlat(0, -300) == pytest.approx(north)
    assert json.loads(json.dumps(world.summary()))["origin"] == list(BERLIN)
    with pytest.raises(InputError, match="longitude comes first"):
        World(load_scene("city", keys | {"city.origin": BERLIN[::-1]})).view("v")
    with pytest.raises(InputError, match=r"set city\.origin"):
        World(load_scene("city", keys))
    with pytest.raises(InputError, match="eye and eye_lonlat are both set"):
        load_scene("city", keys | {"views.v.eye": (1, 2, 3)})
    with pytest.raises(InputError, match=r"must be \[longitude, latitude\]"):
        load_scene("city", {"city.origin": (35.7, 139.7)})


def test_a_proposal_replaces_what_it_overlaps_and_changes_nothing_else(tmp_path):
    town = saved(tmp_path, "town", [*HOUSES, *GRID])
    # It covers two houses, and stands against a third.
    tower = feature(in_utm(box(20, 5, 50, 45)), height=90)
    proposal = saved(tmp_path, "tower", [tower])
    before = World(load_scene(town))
    keys = parse_overrides([f"city.footprints=[{town}, '{proposal}']", "city.crs=EPSG:25833"])
    after = World(load_scene(town, keys))
    assert [after.summary()[key] for key in ("buildings", "replaced", "tallest_m")] == [11, 2, 90]
    assert after.summary()["origin"] == before.summary()["origin"]
    assert len(after.streets.edges) == len(before.streets.edges) > 0

    def tops(world):
        buildings = world.source.buildings
        ids = buildings.records["id"][buildings.shapes["building"]]
        return set(zip(ids.tolist(), buildings.shapes["top"].tolist(), strict=True))

    assert len(tops(before) - tops(after)) == 2
    assert [top for _, top in tops(after) - tops(before)] == [90]


def test_an_extension_stands_on_a_roof_and_roads_come_from_a_file_of_their_own(tmp_path):
    road = {
        **STREET,
        "geometry": {"type": "LineString", "coordinates": in_utm(STREET["geometry"]["coordinates"])},
    }
    files = [
        saved(tmp_path, "roads", [road], crs="EPSG:25833"),
        saved(tmp_path, "town", [feature(height=12)]),
        saved(tmp_path, "attic", [feature(square(5, 5, 10), min_height=12, height=18)]),
    ]
    first, *later = map(read_map, files)
    town = build_town(first, overlays=later)
    assert (town.summary["replaced"], town.volumes["top"].tolist()) == (0, [12, 18])
    assert town.scenery.roads[0].bounds == pytest.approx((-20, 10, 140, 10), abs=0.01)


def test_openstreetmap_roads_stay_noded_under_a_proposal(tmp_path):
    road = STREET["geometry"]["coordinates"], {"highway": "residential"}
    (tmp_path / "a.osm").write_text(osm_xml((square(), {"building": "yes"}), road))
    proposal = read_map(write_map(tmp_path, [feature()]))
    assert build_town(read_map(tmp_path / "a.osm"), overlays=[proposal]).scenery.is_noded


def test_a_proposal_elsewhere_is_refused(tmp_path):
    town = read_map(write_map(tmp_path, HOUSES))
    proposal = read_map(write_map(tmp_path, [feature(square(origin=(2.3, 48.8)))]))
    with pytest.raises(InputError, match="km from the middle"):
        build_town(town, overlays=[proposal])
