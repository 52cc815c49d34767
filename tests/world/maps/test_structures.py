"""Bridges, flyovers and tunnels, measured with rays."""

import numpy as np
import pytest

from tests.hills import write_heights
from tests.maps import BERLIN, box, line, mapped_world, osm_xml, real_place
from vkcity import Camera, Label, Renderer, World, load_scene, sun_hours
from vkcity.app.tasks.export import export_city
from vkcity.model.plane import lift
from vkcity.world.ground.ground import FLAT, Ground
from vkcity.world.maps.roads.profiles import solve_profiles
from vkcity.world.walking import EYE_HEIGHT, Walker

UP, DOWN = (0, 1, 0), (0, -1, 0)
QUIET = {"traffic.cars": 0, "traffic.people": 0, "interiors.radius": 0}
ROAD, BRIDGE, TUNNEL = {"highway": "primary"}, {"bridge": "yes"}, {"tunnel": "yes"}
HOUSES = [(box(x, y, x + 20, y + 20), {"building": "yes"}) for x in (-80, 60) for y in (-360, 40, 640)]


def across(north, half_span, tags, span):
    """A way from west to east, whose middle has the tags of `span` too."""
    points = [(x, north) for x in (-300, -half_span, half_span, 300)]
    return [(line(*points[:2]), tags), (line(*points[1:3]), tags | span), (line(*points[2:]), tags)]


def world_of(folder, *ways, cars=0):
    (folder / "town.osm").write_text(osm_xml(*HOUSES, *ways))
    world, place = mapped_world(folder / "town.osm", **QUIET | {"sky.hour": 12, "traffic.cars": cars})

    def at(east, north, height):
        x, z = np.moveaxis(place(*np.broadcast_arrays(east, north)), -1, 0)
        return lift(x + 1j * z, height)

    return world, at


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A street from south to north that every kind of structure crosses, each at its own northing."""
    motorway = {"highway": "motorway"}
    return world_of(
        tmp_path_factory.mktemp("structures"),
        (line((0, -400), (0, 700)), {"highway": "residential"}),
        *across(0, 70, ROAD, BRIDGE),
        *across(-150, 40, ROAD, TUNNEL),
        *across(-300, 15, {"railway": "rail"}, BRIDGE),
        *across(150, 12, {"highway": "footway"}, BRIDGE),
        (line((-300, 300), (0, 300), (300, 300)), motorway | BRIDGE),
        (line((-200, 340), (-100, 312), (0, 300)), {"highway": "motorway_link"} | BRIDGE),
        (line((130, 230), (130, 420)), ROAD | BRIDGE | {"layer": "2"}),
        (box(200, 290, 230, 310), {"building": "warehouse", "height": "9"}),
        (box(150, 480, 260, 600), {"natural": "water"}),
        (line((0, 540), (140, 540)), {"highway": "service"}),
        (line((140, 540), (270, 540)), {"highway": "service"} | BRIDGE),
    )


@pytest.mark.parametrize(
    ("north", "headroom", "surface"),
    [(0, 4.9, Label.ROAD), (-300, 4.9, Label.GROUND), (150, 4.9, Label.PAVEMENT)],
)
def test_a_deck_of_any_kind_rises_over_a_street_that_stays_on_the_ground(town, north, headroom, surface):
    world, at = town
    top, under = world.raycast(at(0, north, 30), DOWN), world.raycast(at(0, north, 1), UP)
    assert (top.label, under.label) == (surface, Label.BRIDGE)
    assert headroom < under.point[1] < top.point[1] - 0.4 < 7
    street = world.raycast(at(0, north, 1), DOWN)
    assert (street.label, street.point[1]) == (Label.ROAD, pytest.approx(0, abs=0.03))


def test_nothing_stands_in_the_street_under_the_decks(town):
    world, at = town
    hits = world.raycast_many(
        at([[-2.5], [0], [2.5]], -390, [0.5, 2, 4.5]).reshape(-1, 3), at(0, 1, 0) - at(0, 0, 0), 1000
    )
    assert set(hits.label) <= {Label.SKY, Label.CAR, Label.VEGETATION}


def test_decks_are_stacked_by_layer(town):
    world, at = town
    upper = world.raycast(at(130, 300, 40), DOWN).point[1]
    lower = world.raycast(at(130, 300, upper - 2), DOWN)
    assert lower.label == Label.ROAD
    assert upper - 6 > lower.point[1] > 5


def test_a_viaduct_clears_a_warehouse(town):
    world, at = town
    assert world.raycast(at(215, 300, 40), DOWN).label == Label.ROAD
    assert world.raycast(at(215, 300, 10.3), UP).label == Label.BRIDGE


@pytest.mark.parametrize(("north", "sign"), [(0, 1), (-150, -1)])
def test_hours_of_sun_are_those_on_a_ramp_and_down_in_a_cutting(town, north, sign):
    world, at = town
    road = world.raycast_many(at(np.arange(-200, -60), north, 7), DOWN).point
    x, y, z = road[np.abs(road[:, 1] - 2 * sign).argmin()]
    assert world.source.earthworks.height(x, z) == pytest.approx(2 * sign, abs=0.1)
    found = sun_hours(world.scene, (x - 1, z - 1, x + 1, z + 1), 0.2, world=world)
    suns = np.array([world.sun_direction(hour) for hour in np.arange(0.05, 24, 0.1)])
    lit = np.isinf(world.raycast_many((x, y + 0.2, z), suns[suns[:, 1] > 0]).distance)
    assert found.at(x, z) == pytest.approx(lit.sum() / 10, abs=0.4)


def test_a_ramp_is_gentle_and_unbroken_and_comes_down_to_the_ground(town):
    world, at = town
    hits = world.raycast_many(at(np.arange(-290, 290), 1.5, 7), DOWN)
    assert (hits.label == Label.ROAD).all()
    assert np.abs(np.diff(hits.point[:, 1])).max() < 0.085
    assert hits.point[[0, -1], 1] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(
    ("east", "north", "water"), [(np.arange(-70, 70), 0, 0), (np.arange(150, 260, 0.5), 540, -2.6)]
)
def test_piers_reach_the_ground_or_the_water(town, east, north, water):
    world, at = town
    hits = world.raycast_many(at(east, north - 12, water + 0.3), at(0, 1, 0) - at(0, 0, 0), 24)
    piers = east[hits.label == Label.BRIDGE]
    assert 15 < np.diff([east[0], *piers, east[-1]]).max() < 45


def test_parapets_guard_free_edges_but_cross_no_merging_lane(town):
    world, at = town
    roads = world.source.roads
    ends = lift(np.stack([roads.lanes.start, roads.lanes.end], axis=1), roads.lanes.heights + 0.4)
    merge = world.raycast(at(0, 300, 30), DOWN).point
    way = np.array([world.raycast(at(x, y, 30), DOWN).point for x, y in ((-60, 307.5), (-60, 300))]) - merge
    hits = world.raycast_many(np.add(merge, (0, 0.5, 0)), way, 60)
    assert np.isinf(hits.distance).all()
    along = ends[:, 1] - ends[:, 0]
    is_long = np.linalg.norm(along, axis=1) > 1
    hits = world.raycast_many(ends[is_long, 0], along[is_long])
    assert (hits.distance > np.linalg.norm(along[is_long], axis=1)).all()
    for side in (1, -1):
        deck = world.raycast_many(at(np.arange(20, 100, 3), 300, 30), DOWN).point + np.array([0, 0.5, 0])
        assert (world.raycast_many(deck, (0, 0, side), 9).label == Label.BRIDGE).all()


def test_a_tunnel_is_a_closed_tube_under_the_street_between_open_cuttings(town):
    world, at = town
    assert world.raycast(at(0, -150, 3), DOWN).point[1] == pytest.approx(0, abs=0.03)
    floor = world.raycast(at(0, -150, -3), DOWN)
    assert (floor.label, floor.point[1] < -6) == (Label.ROAD, True)
    turns = np.linspace(0, 2 * np.pi, 60)
    around = np.stack([np.full(60, 0.3), np.sin(turns), np.cos(turns)], axis=1)
    hits = world.raycast_many(np.add(floor.point, (0, 2, 0)), around)
    assert hits.distance.max() < 7
    assert ((hits.normal * around).sum(axis=1) < 0).all()
    cutting = world.raycast_many(at(np.arange(43, 290), -148.5, 3), DOWN)
    assert (cutting.label == Label.ROAD).all()
    assert cutting.point[0, 1] < -5
    assert np.abs(np.diff(cutting.point[:, 1])).max() < 0.085


@pytest.mark.parametrize(("north", "extreme"), [(0, 6), (-150, -6)])
def test_a_walker_goes_over_the_flyover_and_through_the_tunnel(town, north, extreme):
    world, at = town
    walker, heights = Walker(world, at(-200, north, EYE_HEIGHT + 0.5)), []
    velocity = 8 * (at(1, north, 0) - at(0, north, 0))[::2]
    for _ in range(100):
        walker.move(tuple(velocity), 0.5)
        heights.append(walker.feet[1] / extreme)
    assert max(heights) > 1
    assert walker.feet[0] > at(190, north, 0)[0]


def test_a_tunnel_and_its_cars_are_as_bright_at_midnight_as_at_noon_and_a_deck_casts_a_shadow(tmp_path):
    street = line((0, -400), (0, 300)), {"highway": "residential"}
    world, at = world_of(
        tmp_path, street, *across(0, 70, ROAD, BRIDGE), *across(-150, 150, ROAD, TUNNEL), cars=60
    )
    cars = world.agent_states("car", 0.0)["position"]
    car = cars[cars[:, 1].argmin()]
    assert car[1] < -8
    inside = Camera(tuple(np.add(car, (4, 4, 0))), tuple(car), 70)
    beside = (
        Camera(tuple(at(0, 4, 4)), tuple(at(0, 4.1, 0)), 20),
        Camera(tuple(at(0, -40, 4)), tuple(at(0, -39.9, 0)), 20),
    )

    def road_and_car():
        frame = renderer.render(inside)
        return np.array(
            [np.median(frame.color[frame.semantic == each].max(axis=1)) for each in (Label.ROAD, Label.CAR)]
        )

    with Renderer(world.scene, (64, 48), world=world) as renderer:
        shaded, sunlit = (np.median(renderer.render(each).color[..., :3]) for each in beside)
        noon = road_and_car()
        renderer.change(load_scene(tmp_path / "town.osm", QUIET | {"sky.hour": 0, "traffic.cars": 60}))
        midnight = road_and_car()
    assert (noon > 40).all()
    assert (midnight > 0.7 * noon).all()
    assert shaded < 0.7 * sunlit


def test_an_export_has_the_decks_and_grey_asphalt_in_the_tunnel(town, tmp_path):
    trimesh = pytest.importorskip("trimesh")
    export_city(town[0].scene, tmp_path / "town.glb", None, None, "fine")
    meshes = trimesh.load(tmp_path / "town.glb").dump()
    streets = [mesh for mesh in meshes if mesh.visual.material.name == "street"]
    assert min(mesh.bounds[0, 1] for mesh in streets) < -6 < 6 < max(mesh.bounds[1, 1] for mesh in streets)
    colours = np.concatenate([mesh.visual.vertex_attributes["color"] for mesh in streets])
    assert len(np.unique(colours, axis=0)) == 1


def test_the_flyover_case_has_a_raised_deck_and_no_junction():
    world = World(load_scene(real_place("../cases/maps/flyover.osm"), QUIET))
    x, z = world.from_lonlat(11, 48)
    assert world.raycast((x, 30, z), DOWN).point[1] > 5.5
    assert world.raycast((x, 1, z), UP).label == Label.BRIDGE
    roads = world.source.roads
    junctions = roads.nodes["position"][np.bincount(roads.edges["nodes"].ravel()) > 2]
    assert np.hypot(*(junctions - (x, z)).T).min() > 90


@pytest.mark.parametrize(
    "ways",
    [
        [(line((-99, 0), (99, 0)), ROAD | TUNNEL), (box(0, 100, 200, 200), {"natural": "water"})],
        [(box(-50, -50, 50, 20), ROAD | BRIDGE | {"layer": "99"})],
        [(line((0, 0), (0, 300)), ROAD), (line((-0.2, 9), (0.2, 9)), {"highway": "path"} | BRIDGE)],
        [(line((0, 0), (0, 9)), ROAD | BRIDGE), (line((0, 9), (0, 18)), ROAD | TUNNEL)],
        [(line((0, 0), (0, 300)), ROAD), (line((-99, 9), (99, 9)), ROAD | {"layer": "-1"})],
        [
            (line((-99, 150), (299, 150)), {"railway": "rail"} | BRIDGE),
            (box(0, 100, 200, 200), {"natural": "water"}),
        ],
        [(line((0, 0), (0, 9), (0, 24)), ROAD), (line((0, 9), (8, 16), (-8, 16)), ROAD | BRIDGE)],
    ],
    ids=[
        "only a tunnel",
        "a ring in the air",
        "tiny",
        "bridge into tunnel",
        "only a layer",
        "no roads",
        "no room to rise",
    ],
)
def test_odd_maps_give_finite_structures(tmp_path, ways):
    world, _ = world_of(tmp_path, *ways)
    batches = [batch for tile in world.source.tiles() for batch in tile]
    assert any(Label.BRIDGE in batch.instances["label"] for batch in batches)
    for batch in batches:
        assert np.abs(batch.instances["position"][:, 1]).max() < 40
        assert np.isfinite(batch.levels[0].meshes.vertices["position"]).all()


def test_a_bridge_that_the_maps_edge_cuts_comes_down_to_the_ground(tmp_path):
    world, at = world_of(tmp_path, (line((0, 0), (20, 0)), ROAD), (line((20, 0), (3000, 0)), ROAD | BRIDGE))
    hits = world.raycast_many(at(np.arange(30, 700), 1.5, 9), DOWN)
    heights = hits.point[hits.label == Label.ROAD, 1]
    assert 300 < len(heights) < 600
    assert heights[-1] < 0.5 and heights.max() > 4


def test_tunnels_that_part_downwards_show_nothing_of_what_is_outside(tmp_path):
    """The branch dives under another tunnel, so its floor and ceiling step away from the trunk's."""
    branch = line((0, 0), (60, -6), (120, -18), (300, -60)), ROAD | TUNNEL | {"layer": "-3"}
    crossing = line((100, -11), (100, -300)), ROAD | TUNNEL | {"layer": "-2"}
    trunk = line((-300, 0), (0, 0), (300, 0)), ROAD | TUNNEL
    world, at = world_of(tmp_path, trunk, branch, crossing, (line((0, 200), (0, 300)), ROAD))
    lanes, fork = world.source.roads.lanes, complex(*at(40, 0, 0)[::2])
    eyes = lift(lanes.start, lanes.heights[:, 0] + 1.6)[np.abs(lanes.start - fork) < 60]
    assert np.ptp(eyes[:, 1]) > 1
    directions = np.random.default_rng(0).normal(size=(2000 * len(eyes), 3))
    hits = world.raycast_many(eyes.repeat(2000, axis=0), directions)
    assert ((hits.normal * directions).sum(axis=1) < 0).all()


def test_a_plinth_opens_over_a_tunnel_and_stands_beside_it(tmp_path):
    """The tunnel runs along a steep slope, under the high end of a house whose walls go down to the foot."""
    heights = write_heights(tmp_path / "hill.tif", lambda east, north: 500 + 0.4 * north + 0 * east, pixel=30)
    ways = [(box(-10, -70, 10, 10), {"building": "yes"}), *across(0, 30, ROAD, TUNNEL)]
    (tmp_path / "town.osm").write_text(osm_xml(*ways, (line((-20, 22), (20, 22)), ROAD)))
    keys = QUIET | {"city.elevation": heights, "city.origin": BERLIN}
    world = World(load_scene(tmp_path / "town.osm", keys))
    roads = world.source.roads
    road = roads.nodes["height"][roads.edges["nodes"][roads.edges["tunnel"]]].max()
    through = world.raycast_many([(-20, road + 2, z) for z in (-2, 2, 9)], (1, 0, 0), 40)
    assert through.label.tolist() == [Label.SKY, Label.SKY, Label.BUILDING]
    assert world.raycast((-20, road + 7, 0), (1, 0, 0)).label == Label.BUILDING


class Valley(Ground):
    """High up, and 30 m deep along a line from south to north, with the noise of a coarse survey."""

    def __init__(self, middle):
        self.middle = middle

    @property
    def span(self):
        return 2_560.0, 2_610.0

    def height(self, x, z):
        return 2_600 - 30 * np.exp(-(((x - self.middle) / 30) ** 2)) + 1.5 * np.sin(np.add(x, z) / 7)


def test_a_bridge_spans_a_valley_and_roads_smooth_out_noise(town):
    world, at = town
    highways, middle = world.source._town.highways, at(0, 0, 0)
    links = highways.links
    heights = solve_profiles(links, Valley(middle[0]), world.source._town._features).heights
    flyover = heights[links.nodes[(np.abs(links.ends.imag - middle[2]) < 2).all(axis=1)]]
    assert np.abs(flyover - 2_600).max() < 1.5
    assert solve_profiles(links, FLAT, world.source._town._features).heights.max() > 12
