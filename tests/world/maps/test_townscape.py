import numpy as np
import pytest
import shapely

from tests.maps import box, line, mapped_world, osm_xml, real_map
from tests.world.city.conftest import Geometry, lane_lines
from vkcity import load_scene
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.model.plane import lift, pairs
from vkcity.model.rotations import headings_of
from vkcity.world.roads.signals import standing_room
from vkcity.world.world import World

HOUSES = [(box(x, y, x + 20, y + 20), {"building": "yes"}) for x in (15, 60) for y in (15, 60)]
RING_ROAD = (box(0, 0, 100, 100), {"highway": "residential"})


def ground_of(world):
    return Geometry([batch for batch in list(world.source.tiles())[-1] if batch.layers & Layer.SOLID])


def waiting_lanes(roads):
    """Those that are neither within a junction nor under the ground."""
    return lane_lines(roads)[((standing_room(roads) >= 0) & ~roads.edges["tunnel"])[roads.lanes.edge]]


def small_world(folder, *ways):
    (folder / "town.osm").write_text(osm_xml(*HOUSES, *ways))
    return mapped_world(folder / "town.osm")


@pytest.fixture(scope="module", params=["berlin_neukoelln.osm", "helsinki.osm.pbf"])
def town(request):
    world = World(load_scene(real_map(request.param)))
    low = np.flatnonzero(world.source.buildings.shapes["bottom"] < 2.5)
    return world, ground_of(world), world.source.buildings.outlines.take(low).to_shapely()


def test_lanes_are_long_on_asphalt_and_clear_of_walls_and_each_other(town):
    world, ground, footprints = town
    lanes = waiting_lanes(world.source.roads)
    cars = shapely.buffer(shapely.linestrings(lanes), 1.1, cap_style="flat")
    assert shapely.length(shapely.linestrings(lanes)).min() > 5.7
    assert not ground.overlap(cars)
    assert not ground.overlap(cars, footprints)
    roads = world.source.roads
    ends = lift(np.stack([roads.lanes.start, roads.lanes.end], axis=1), roads.lanes.heights)
    ends = ends[(standing_room(roads) >= 0)[roads.lanes.edge]]
    along = (ends[:, :1] + np.diff(ends, axis=1) * np.linspace(0.01, 0.99, 5)[:, None]).reshape(-1, 3)
    hits = world.source.searcher.raycast_many(along + np.array([0, 2, 0]), (0, -1, 0), 3, False)
    assert (hits.label == Label.ROAD).all()
    assert np.allclose(hits.distance, 2, atol=0.06)


def test_no_two_faces_of_the_ground_lie_in_one_plane(town):
    shapes, heights, _ = Geometry(
        [each for each in town[1].batches if Layer.CASTER not in each.layers]
    ).floors
    near, layers = shapely.distance(shapes, shapely.Point(0, 0)) < 2_000, heights.round(3)
    near &= shapely.area(shapes) < 1e6
    assert (
        sum(town[1].overlap(shapes[near & (layers == each)], slack=0.06) for each in np.unique(layers)) == 0
    )


def test_nothing_stands_in_a_lane_or_a_building(town):
    world, ground, footprints = town
    lanes = shapely.buffer(shapely.linestrings(waiting_lanes(world.source.roads)), 1.1, cap_style="flat")
    cars = ground.instances(Label.CAR)
    parked = ground.rectangles(cars["position"][:, ::2], pairs(headings_of(cars)), *cars["size"][:, ::2].T)
    trunks = shapely.buffer(shapely.points(ground.instances(Label.VEGETATION)["position"][:, ::2]), 0.1)
    assert min(len(parked), len(trunks)) > 50
    for instances in (parked, trunks):
        assert not ground.overlap(instances, np.append(lanes, footprints))


def test_the_street_view_is_on_a_road_and_the_tour_keeps_out_of_buildings(town):
    world, ground, _ = town
    assert ground.top(np.array([world.view("street").eye[::2]]))[1] == [Label.ROAD]
    eyes = np.array([world.tour(time).eye for time in np.linspace(0, world.tour_seconds, 400)])
    tree = shapely.STRtree(world.source.buildings.outlines.to_shapely())
    eye, shape = tree.query(shapely.points(eyes[:, ::2]), "within")
    assert (
        eyes[eye, 1]
        > (world.source.buildings.shapes["top"] + world.source.buildings.shapes["roof_rise"])[shape]
    ).all()
    assert eyes[:, 1].min() < 6


def test_the_sea_lies_right_of_a_coast_under_a_bridge(tmp_path):
    coast = (line((130, -50), (135, 50), (130, 150)), {"natural": "coastline"})
    bridge = (line((100, 50), (220, 50)), {"highway": "primary", "bridge": "yes"})
    park = (box(0, 120, 100, 200), {"leisure": "park"})
    world, place = small_world(tmp_path, RING_ROAD, coast, bridge, park)
    _, labels = ground_of(world).top(place([170, 9_000, 50, -9_000], [20, 0, 160, 0]))
    assert labels.tolist() == [Label.WATER, Label.WATER, Label.GROUND, Label.GROUND]
    x, z = place(170, 50)
    assert world.raycast((x, 9, z), (0, -1, 0)).label == Label.ROAD
    assert world.raycast((x, -2, z), (0, 1, 0)).label == Label.BRIDGE


def test_a_coast_that_the_file_cuts_winds_on_to_the_horizon(tmp_path):
    world, _ = small_world(tmp_path, RING_ROAD, (line((130, -50), (130, 150)), {"natural": "coastline"}))
    round_town = np.outer([2e3, 5e3, 1e4, 3e4], np.exp(1j * np.radians(np.arange(-90, 90, 0.5)))).ravel()
    above = np.column_stack([round_town.real, np.full(len(round_town), 9), round_town.imag])
    x, z = world.source.buildings.outlines.points.mean(axis=0)
    is_sea = world.raycast_many(above + np.array([x, 0, z]), (0, -1, 0)).label == Label.WATER
    degrees = is_sea.reshape(4, -1).sum(axis=1) / 2
    assert degrees.min() > 30
    assert np.ptp(degrees) > 5


def test_a_coast_drawn_backwards_floods_nothing(tmp_path):
    world, place = small_world(tmp_path, RING_ROAD, (line((130, 150), (130, -50)), {"natural": "coastline"}))
    assert Label.WATER not in ground_of(world).top(place([50, -20, 170], [50, 50, 50]))[1]


@pytest.mark.parametrize("road", [line((0, 0), (30, 0)), line((9_000, 0), (9_100, 0))], ids=["short", "far"])
def test_a_map_whose_roads_cannot_be_driven_still_has_ground_and_views(tmp_path, road):
    world, place = small_world(tmp_path, (road, {"highway": "residential"}))
    assert world.source.roads is None
    assert ground_of(world).top(place([45], [45]))[0] == pytest.approx(0.15, abs=1e-3)
    assert np.isfinite([world.view("street").eye, world.tour(3).eye]).all()
