"""A map's road network, against the map's own lines and the cars that drive on it."""

import numpy as np
import osmium
import pytest
import shapely

from tests import structures
from tests.maps import (
    REAL_MAPS,
    box,
    feature,
    line,
    mapped_world,
    osm_xml,
    real_map,
    real_place,
    ring,
    way,
    write_map,
)
from tests.world.maps.test_townscape import ground_of
from vkcity import Camera, Label, Renderer, load_scene
from vkcity.model.plane import cross, dot, from_pairs, pairs
from vkcity.model.rotations import headings_of
from vkcity.query.searcher import Searcher
from vkcity.world.maps.roads import arrows
from vkcity.world.maps.roads.carriageways import lay_carriageways
from vkcity.world.roads import signals
from vkcity.world.roads.markings import Marking
from vkcity.world.roads.sections import Road
from vkcity.world.world import World

HOUSES = [(box(x, y, x + 20, y + 20), {"building": "yes"}) for x in (-90, 70) for y in (-90, 70)]
STREET = {"highway": "residential"}
ARMS = [(150, 0), (0, 150), (-150, 0), (0, -150)]


def case(name, **overrides):
    """A world, and the middle of its grid of streets."""
    world = World(load_scene(real_map(name, REAL_MAPS.parent / "cases" / "maps"), overrides))
    return world, complex(*world.from_lonlat(*((-1.5, 53) if name == "england.osm" else (11, 48))))


def traffic(world, middle):
    """Where moving cars are, from the middle, which way they go, and how high they are."""
    cars = np.concatenate([world.agent_states("car", time) for time in np.arange(0, 160, 2.0)])
    cars = cars[np.linalg.norm(cars["velocity"], axis=1) > 1]
    velocities = from_pairs(cars["velocity"][:, ::2])
    return from_pairs(cars["position"][:, ::2]) - middle, velocities / abs(velocities), cars["position"][:, 1]


def roads_of(folder, *ways, edit=str):
    """The network of a small town, and where its origin is."""
    (folder / "town.osm").write_text(edit(osm_xml(*ways, *HOUSES)))
    world, place = mapped_world(folder / "town.osm")
    return world.source.roads, complex(*place(0, 0))


def junctions(roads, middle):
    """The degree of each node that has over two arms, by its metres east and north."""
    degrees, places = np.bincount(roads.edges["nodes"].ravel()), from_pairs(roads.nodes["position"]) - middle
    return {
        (round(at.real), -round(at.imag)): arms for at, arms in zip(places, degrees, strict=True) if arms > 2
    }


def test_no_car_goes_west_on_the_one_way_street():
    places, headings, _ = traffic(*case("oneway.osm", **{"traffic.cars": 60}))
    along = (abs(places.imag) < 3) & (abs(headings.real) > 0.95) & (abs(places.real) < 190)
    assert along.sum() > 50 and (headings.real[along] > 0).all()


def test_no_car_goes_clockwise_on_the_roundabout():
    places, headings, _ = traffic(*case("roundabout.osm", **{"traffic.cars": 60}))
    clockwise = cross(places / abs(places), headings)[abs(places) < 28]
    assert (clockwise < -0.9).sum() > 30 and clockwise.max() < 0.3


@pytest.mark.parametrize(("side", "sign"), [({}, -1), ({"traffic.side": "right"}, 1)], ids=["own", "right"])
def test_cars_keep_left_in_england_unless_told(side, sign):
    places, headings, _ = traffic(*case("england.osm", **{"traffic.cars": 60}, **side))
    along = (abs(places.imag) < 4) & (abs(headings.real) > 0.999)
    assert along.sum() > 50 and (sign * cross(headings, 1j * places.imag)[along] > 1).all()


def test_no_car_turns_at_the_flyover():
    places, headings, _ = traffic(*case("flyover.osm", **{"traffic.cars": 60}))
    eastwards = abs(headings.real[abs(places) < 12])
    assert min((eastwards > 0.99).sum(), (eastwards < 0.01).sum()) > 3
    assert ((eastwards > 0.99) | (eastwards < 0.01)).all()


@pytest.mark.parametrize(
    ("tags", "points", "arms"),
    [
        ({}, [(0, -150), (0, 0), (0, 150)], 4),
        ({}, [(0, -150), (0, 150)], None),
        ({"tunnel": "yes"}, [(0, -150), (0, 150)], None),
        ({"bridge": "yes"}, [(0, -150), (0, 0), (0, 150)], None),
        ({"bridge": "yes"}, [(0, 0), (0, 150)], 3),
    ],
    ids=["shared", "no node", "tunnel", "bridge through a point", "bridge from a point"],
)
def test_roads_meet_only_at_shared_nodes(tmp_path, tags, points, arms):
    main = line((-150, 0), (0, 0), (150, 0)), {"highway": "primary"}
    roads, middle = roads_of(tmp_path, main, (line(*points), STREET | tags))
    assert junctions(roads, middle).get((0, 0)) == arms
    if tags:  # Neither is in the other's way.
        assert abs(np.diff(roads.ends)).sum() == pytest.approx(450 - points[0][1], abs=1)


def test_a_file_that_is_not_noded_gets_junctions_where_roads_of_one_level_cross_or_touch(tmp_path):
    lines = [way((-150, y), (150, y), **STREET) for y in (-50, 50)]
    lines += [way((-50, -150), (-50, 150), **STREET), way((50, -49.5), (50, 150), **STREET)]
    lines += [way((0, -150), (0, 150), bridge="yes", **STREET)]
    world, place = mapped_world(write_map(tmp_path, [feature(box(70, 70, 90, 90), height=9), *lines]))
    found = junctions(world.source.roads, complex(*place(0, 0)))
    assert sorted(found.values()) == [3, 4, 4, 4] and {abs(x) for x, _ in found} == {50}


def test_osmnx_lists_a_two_way_street_twice_and_it_is_driven_once(tmp_path):
    points = [(-150, 0), (0, 20), (150, 0)]
    both = [way(*points[::step], oneway=False, reversed=step < 0, lanes="3", **STREET) for step in (1, -1)]
    roads = mapped_world(write_map(tmp_path, [feature(box(70, 70, 90, 90), height=9), *both]))[0].source.roads
    eastwards = roads.lanes.heading.real > 0
    assert (eastwards.sum(), (~eastwards).sum()) == (2 * len(roads.edges), len(roads.edges))
    assert abs(np.diff(roads.ends)).sum() == pytest.approx(303, abs=1)


def test_cars_park_the_way_that_they_drive(tmp_path):
    rows = [(box(-140, y, 140, y + 20), {"building": "yes"}) for y in (-30, 10, 50)]
    streets = (line((-150, 0), (150, 0)), STREET | {"oneway": "-1"}), (line((-150, 40), (150, 40)), STREET)
    (tmp_path / "town.osm").write_text(osm_xml(*rows, *streets))
    world, place = mapped_world(tmp_path / "town.osm", **{"traffic.side": "left"})
    cars = ground_of(world).instances(Label.CAR)
    north, eastwards = place(0, 0)[1] - cars["position"][:, 2], headings_of(cars).real.round()
    assert set(zip(north.round(), eastwards, strict=True)) == {(-3, -1), (3, -1), (36, -1), (44, 1)}


def ring_and_arms(radius, **tags):
    circle = [
        (round(at.real, 3), round(at.imag, 3)) for at in radius * np.exp(np.arange(17) * 1j * np.pi / 8)
    ]
    arms = [(line(circle[4 * arm], end), STREET) for arm, end in enumerate(ARMS)]
    return [(line(*circle[:-1], circle[0]), STREET | tags), *arms]


def as_mini_roundabout(xml):
    tag = '<tag k="highway" v="mini_roundabout"/>'
    return xml.replace('"/>', f'">{tag}</node>', 1)


@pytest.mark.parametrize(
    ("ways", "edit"),
    [
        (ring_and_arms(6, junction="roundabout"), str),
        (ring_and_arms(20, oneway="yes"), str),
        ([(line((0, 0), end), STREET) for end in ARMS], as_mini_roundabout),
    ],
    ids=["small", "untagged", "a point"],
)
def test_every_arm_of_a_roundabout_leads_anticlockwise_to_every_other(tmp_path, ways, edit):
    roads, middle = roads_of(tmp_path, *ways, edit=edit)
    lanes, links = roads.lane_graph(np.ones(len(roads.edges), bool))
    assert lanes.roundabout.sum() >= 8 and not signals.has_crossings(roads).any()
    assert (cross(lanes.start - middle, lanes.heading)[lanes.roundabout] < 0).all()
    steps = np.eye(len(lanes.half), dtype=bool)
    steps[links.source, links.target] = True
    assert np.linalg.matrix_power(steps, len(steps)).all()


@pytest.fixture(scope="module")
def motorway(tmp_path_factory):
    """Three lanes east through a toll gate, which a slip road leaves and joins again, at 4 degrees."""
    path = tmp_path_factory.mktemp("motorway") / "town.osm"
    main = line((-380, 0), (-300, 0), (300, 0), (380, 0)), {"highway": "motorway", "lanes": "3"}
    slip = line((-300, 0), (-260, -3), (-200, -7), (0, -30), (200, -7), (260, -3), (300, 0))
    gate = box(-5, -12, 5, 12), {"building": "yes", "height": "8"}
    lights = '<tag k="highway" v="traffic_signals"/>'
    xml = osm_xml((slip, {"highway": "motorway_link"}), main, gate, *HOUSES)
    path.write_text(xml.replace('"/>', f'">{lights}</node>', 1))
    world, place = mapped_world(path)
    return world, complex(*place(0, 0))


def test_a_motorway_is_driven_whole_with_nothing_for_people(motorway):
    roads = motorway[0].source.roads
    assert junctions(roads, motorway[1]) == {(-300, 0): 3, (300, 0): 3}
    assert abs(np.diff(roads.ends)).sum() == pytest.approx(760 + 603, abs=5)
    assert {tuple(lanes) for lanes in roads.edges["lanes"]} == {(3, 0), (1, 0)}
    assert np.sort(roads.nodes["position"][roads.nodes["border"], 0] - motorway[1].real) == pytest.approx(
        [-380, 380], abs=1
    )
    assert (roads.edges["blocks"] < 0).all() and not roads.edges["parking"].any()
    assert not signals.has_crossings(roads).any()
    x, z = motorway[1].real + 60, motorway[1].imag
    labels = [motorway[0].raycast((x, 9, z - north), (0, -1, 0)).label for north in (0, 7.5)]
    assert labels == [Label.ROAD, Label.GROUND]


def test_a_slip_road_leaves_and_joins_the_lane_beside_it(motorway):
    roads = motorway[0].source.roads
    lanes, links = roads.lane_graph(np.ones(len(roads.edges), bool))
    source, target = lanes.take(links.source), lanes.take(links.target)
    through = (source.outermost == 2) & (target.outermost == 2)
    assert (source.number == target.number)[through].all()
    assert source.number[source.outermost > target.outermost].tolist() == [2]
    assert target.number[source.outermost < target.outermost].tolist() == [2]
    assert len(set(links.source)) == len(lanes.half) - 3  # All lead on, but those that leave the map.


@pytest.fixture(scope="module")
def monaco():
    return World(load_scene(real_place("monaco.osm.pbf")))


@pytest.fixture(scope="module")
def baltimore():
    return World(load_scene(real_place("baltimore.osm.pbf")))


def test_baltimores_roads_clear_one_another_and_its_structures_leave_their_lanes_clear(baltimore):
    town = baltimore.source._town
    assert structures.separations(town).min() > 5.9
    structures.check_profiles(town, 0.11, 0.085)
    assert min(structures.sound_shares(town, Searcher([town.structures.batches(1)], None))) > 0.995


def test_monacos_roads_clear_one_another_on_level_ground(monaco):
    assert structures.separations(monaco.source._town).min() > 5.7


@pytest.mark.parametrize(("name", "least"), [("monaco", 0.94), ("baltimore", 0.99)])
def test_a_real_town_is_driven_as_it_is_mapped(request, name, least):
    world = request.getfixturevalue(name)
    roads, stretches = world.source.roads, world.source._town.highways.stretches
    lengths = abs(np.diff(stretches["ends"]))[:, 0]
    assert lengths[stretches["driven"]].sum() > least * lengths.sum()
    assert stretches["driven"][(stretches["kind"] == Road.MOTORWAY) & ~stretches["closed"]].all()

    # Through every junction, a car is on the road and clear of the walls.
    lanes, links = roads.lane_graph(np.ones(len(roads.edges), bool))
    on_ground = (roads.edges["layer"][lanes.edge] == 0)[[links.source, links.target]].all(axis=0)
    source, target = lanes.take(links.source[on_ground]), lanes.take(links.target[on_ground])
    bulge = abs(target.start - source.end) / 7 * (source.heading - target.heading)
    middles = shapely.points(pairs((source.end + target.start) / 2 + bulge))
    town = world.source._town
    assert not len(town._features.footprints.tree.query(middles, "dwithin", 1)[0])
    paved = shapely.STRtree(town.highways.carriageways.outlines(stretches)[0])
    assert len(set(paved.query(middles, "dwithin", 0.05)[0])) == len(middles)

    ways = osmium.FileProcessor(world.scene.city.footprints).with_locations()
    one_ways = [
        [(node.lon, node.lat) for node in each.nodes][:: -1 if each.tags["oneway"] == "-1" else 1]
        for each in ways.with_filter(osmium.filter.TagFilter(("oneway", "yes"), ("oneway", "-1")))
        if each.is_way() and each.tags.get("highway") in ("motorway", "primary", "residential")
    ]
    ends = np.concatenate([np.stack([points[:-1], points[1:]], axis=1) for points in one_ways])
    ends = from_pairs(np.stack(world.from_lonlat(ends[..., 0], ends[..., 1]), axis=-1))
    lanes = roads.lanes.take(np.flatnonzero(abs(roads.lanes.end - roads.lanes.start) > 20))
    middles = shapely.points(pairs((lanes.start + lanes.end) / 2))
    lane, near = shapely.STRtree(shapely.linestrings(pairs(ends))).query(middles, "dwithin", 1)
    cosines = dot(lanes.heading[lane], np.diff(ends[near])[:, 0]) / abs(np.diff(ends[near]))[:, 0]
    at_grade = roads.edges["layer"][lanes.edge[lane]] == 0
    assert (cosines[at_grade] > 0.9).sum() > 50 and (cosines[at_grade] < -0.9).mean() < 0.01


def test_quads_and_junctions_meet_without_a_step_on_a_slope(tmp_path):
    bends = line((0, 0), (40, 5), (70, 25), (75, 70), (20, 60)), {"highway": "primary"}
    others = [(line((0, 0), end), STREET | {"oneway": "yes"}) for end in ((-90, 10), (-60, -60), (10, -90))]
    (tmp_path / "town.osm").write_text(osm_xml(bends, *others, *HOUSES[:1]))
    stretches = mapped_world(tmp_path / "town.osm")[0].source._town.highways.stretches.copy()
    stretches["heights"] = 0.1 * stretches["ends"].real + 0.05 * stretches["ends"].imag
    surface = lay_carriageways(stretches)
    triangles = np.concatenate([surface.junctions, surface.corners[:, :3], surface.corners[:, [2, 3, 0]]])
    # Watertight: the sides that only one triangle has are one loop, and no two triangles overlap.
    sides = shapely.linestrings(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).round(6))
    _, first, counts = np.unique(shapely.to_wkb(shapely.normalize(sides.ravel())), True, False, True)
    assert shapely.line_merge(shapely.multilinestrings(sides.ravel()[first[counts == 1]])).is_closed
    plan = shapely.polygons(triangles[..., ::2])
    assert shapely.area(plan).sum() == pytest.approx(shapely.union_all(plan).area)
    assert (surface.corners[:, :2, 1] == surface.corners[:, :1:-1, 1]).all()  # Level across.


@pytest.mark.parametrize(
    ("origin", "centre"), [((-76.6, 39.3), "yellow"), ((-1.5, 53), "white")], ids=["US", "GB"]
)
def test_markings_follow_the_lanes_and_the_country(tmp_path, origin, centre):
    def street(north, **tags):
        return ring([(-200, north), (200, north)], origin)[:-1], {"highway": "primary", **tags}

    house = ring([(0, 150), (9, 150), (9, 159)], origin), {"building": "yes"}
    ways = street(10, lanes="3", oneway="yes"), street(-10, lanes="3"), house
    (tmp_path / "town.osm").write_text(osm_xml(*ways))
    scene = load_scene(tmp_path / "town.osm", {"traffic.cars": 0, "interiors.radius": 0})
    with Renderer(scene, (256, 512)) as renderer:
        x, z = renderer.world.from_lonlat(*origin)
        picture = renderer.render(Camera((x, 30, z + 0.01), (x, 0, z), fov=60)).color[..., :3].astype(int)
    south = (np.arange(512) - 255.5) / 256 * 30 * np.tan(np.pi / 6)
    brightest = np.take_along_axis(picture, picture[..., :1].argmax(axis=1, keepdims=True), axis=1)[:, 0]

    def paint(at):
        rows = brightest[abs(south - at) < 0.3]
        red, _, blue = rows[rows[:, 0].argmax()]
        return (
            None
            if red < 1.5 * np.median(picture[abs(south + 10) < 1, :, 0])
            else "yellow"
            if red > 1.5 * blue
            else "white"
        )

    assert [paint(-10 + aside) for aside in (-1.6, 1.6, 4)] == ["white", "white", None]
    # Two lanes go east, on the driving side, so the centre line is on the other.
    side = 1 if centre == "yellow" else -1
    assert [paint(10 + side * aside) for aside in (-1.6, 0, 1.6)] == [centre, None, "white"]


def test_a_bus_road_is_drawn_and_not_driven(tmp_path):
    main = line((-150, 0), (0, 0), (150, 0)), STREET
    buses = line((0, 0), (0, 150)), STREET | {"motor_vehicle": "no", "bus": "yes"}
    square = box(-60, -60, -30, -30), STREET | {"area": "yes"}
    (tmp_path / "town.osm").write_text(osm_xml(main, buses, square, *HOUSES))
    world, place = mapped_world(tmp_path / "town.osm")
    assert abs(np.diff(world.source.roads.ends)).sum() == pytest.approx(300, abs=1)
    for x, z in (place(0, 100), place(-45, -45)):
        assert world.raycast((x, 3, z), (0, -1, 0)).label == Label.ROAD


@pytest.mark.parametrize(
    ("tags", "width", "parking"),
    [
        ({}, 10.8, True),
        ({"width": "12 m"}, 12, True),
        ({"width": "7.5"}, 7.5, False),
        ({"width": "3"}, 4.9, False),
        ({"width": "300"}, 14.4, True),
        ({"width": "22", "lanes": "6"}, 19.2, False),
        ({"lanes": "1"}, 5, False),
        ({"parking:both": "no"}, 6.4, False),
        ({"parking:lane:left": "no_stopping"}, 10.8, True),
    ],
)
def test_a_street_is_as_wide_as_the_map_says_if_its_lanes_and_the_walls_allow(tmp_path, tags, width, parking):
    rows = [(box(-150, side * 10, 150, side * 30), {"building": "yes"}) for side in (-1, 1)]
    (tmp_path / "town.osm").write_text(osm_xml((line((-150, 0), (150, 0)), STREET | tags), *rows))
    edges = mapped_world(tmp_path / "town.osm")[0].source.roads.edges
    assert edges["width"] == pytest.approx(width) and (edges["parking"] == parking).all()
    assert (edges["lanes"].sum(axis=1) * edges["lane_width"] + 4.4 * parking < width + 1e-6).all()


@pytest.fixture(scope="module")
def tee(tmp_path_factory):
    """Two lanes north into the side of a dual carriageway with no median, and a lane that joins that."""
    path, main = tmp_path_factory.mktemp("tee") / "town.osm", {"highway": "primary", "oneway": "yes"}
    ways = [
        (line((-200, -3.5), (-100, -3.5), (0, -3.5), (200, -3.5)), main | {"lanes": "2"}),
        (line((200, 3.5), (0, 3.5), (-200, 3.5)), main | {"lanes": "2"}),
        (line((0, -150), (0, -3.5), (0, 3.5)), main | {"lanes": "2"}),
        (line((-100, -150), (-100, -3.5)), STREET | {"lanes": "1"}),
    ]
    path.write_text(osm_xml(*ways, *HOUSES))
    world, place = mapped_world(path)
    return world.source._town.highways, complex(*place(0, 0))


def test_an_arrow_shows_the_turn_that_its_lane_must_take(tee):
    highways, middle = tee
    marked = highways.marked.copy()
    marked["corners"][..., 1] = 0.1 * marked["corners"][..., 0] - 0.2 * marked["corners"][..., 2]
    x, y, z = arrows.arrow_faces(highways.roads, marked).corners.reshape(-1, 3).T
    assert y - 0.1 * x + 0.2 * z == pytest.approx(0.01)
    before = (z > middle.imag + 10) & (abs(x - middle.real) < 9)
    east = (x - middle.real)[before]
    # The lanes' middles are 1.6 m to each side. One turns left, the other both ways, and none goes on.
    assert [east.min(), east[east < 0].max()] == pytest.approx([-2.7, -1.5], abs=0.05)
    assert [east[east > 0].min(), east.max()] == pytest.approx([0.5, 2.7], abs=0.05)
    assert np.ptp(z[before]) < 3


def test_a_main_road_does_not_stop_for_a_lane_and_is_parted_from_oncoming_traffic(tee):
    marked, middle = tee[0].marked, tee[1]
    at_lane = marked[(abs(marked["ends"] - middle - (-100 + 3.5j)) < 15).any(axis=1)]
    assert not (at_lane["material"] & 3 * Marking.STOP).any()
    assert ((at_lane["material"] & 3 * Marking.GIVE_WAY > 0) == ~at_lane["main"]).all()
    is_dual = (abs((marked["ends"] - middle).imag) < 6).all(axis=1) & (abs(np.diff(marked["ends"]))[:, 0] > 9)
    assert is_dual.sum() > 10 and ((marked["material"] & Marking.UNDIVIDED > 0) == is_dual).all()


@pytest.mark.parametrize("seed", range(12))
def test_a_tangle_of_tiny_roads_gives_a_sound_network(tmp_path, seed):
    random = np.random.default_rng(seed)
    choices = {"oneway": "yes", "junction": "roundabout", "bridge": "yes", "access": "no", "width": "9"}
    ways = [(line((-150, 0), (0, 0), (150, 0)), STREET)]
    for step in random.choice([1, 4, 30], 6):
        tags = {key: value for key, value in choices.items() if random.random() < 0.3}
        ways.append((line((0, 0), *(step * random.integers(-2, 3, (3, 2))).tolist(), (0, 0)), STREET | tags))
    (tmp_path / "town.osm").write_text(osm_xml(*ways, *HOUSES))
    highways = mapped_world(tmp_path / "town.osm")[0].source._town.highways
    stretches = highways.stretches
    assert highways.markings() and np.isfinite(highways.at_grade).all()
    assert not stretches["lanes"][stretches["roundabout"], 1].any()
    assert not (stretches["driven"] & stretches["closed"]).any()
