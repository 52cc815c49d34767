"""Cities with `city.relief`, checked by casting rays at what they draw."""

from itertools import chain

import numpy as np
import pytest
from msgspec.structs import replace

from tests.world.guide import Guide
from vkcity import Camera, InputError, Renderer, World, load_scene
from vkcity.model.materials import Label
from vkcity.model.plane import from_pairs, lerp, lift, pairs, within
from vkcity.model.rotations import rotate
from vkcity.query.searcher import Searcher
from vkcity.scene.settings import Render, SkySettings
from vkcity.world.buildings.elevation import doorsteps
from vkcity.world.buildings.records import Family
from vkcity.world.city import parks
from vkcity.world.city.lattice import Patch
from vkcity.world.city.zoning import Land
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.props.lamps import AVENUE_SCALE, POOL_WIDTH
from vkcity.world.tiles.tile import Detail, Tile

RELIEF, DOWN = 50.0, (0, -1, 0)
SURFACES = (Label.GROUND, Label.ROAD, Label.PAVEMENT, Label.WATER)
FAR = Patch(19_000, -8, 19_004, -6)  # Two tiles, 10,000 km to the east.


class Site:
    """Some districts and all that is drawn in them. Rays meet only their ground."""

    def __init__(self, world, city, buildings, batches):
        self.world, self.city, self.buildings = world, city, buildings
        self.blocks = city.plan.blocks[city.plan.own[city.plan.blocks["district"]]]
        self.instances = np.concatenate([batch.instances for batch in batches])
        self.searcher = Searcher([[each for each in batches if each.instances["label"][0] in SURFACES]], None)

    def top(self, points):
        hits = self.searcher.raycast_many(lift(np.ravel(points), 2 * RELIEF), DOWN, np.inf, False)
        return hits.point[:, 1].reshape(np.shape(points)), hits.label.reshape(np.shape(points))

    def anywhere(self, count):
        """Random points in its districts."""
        districts, random = self.city.plan.grid.districts[self.city.plan.own], np.random.default_rng(0)
        return within(
            random.choice(districts["quad"][districts["row"] != 0], count), *random.random((2, count))
        )


@pytest.fixture(scope="module")
def town():
    world = World(load_scene("hills", {"city.buildings": 1500, "city.relief": RELIEF, "city.hills": False}))
    source = world.source
    return Site(world, source.city, source.buildings, list(chain(*source.city.batches())))


@pytest.fixture(scope="module")
def endless():
    world = World(load_scene("endless", {"city.relief": RELIEF, "traffic.radius": 400}))
    tiling, tiles = world.source.tiling, Tile.over(FAR, Detail.WHOLE)
    city = tiling.city(FAR)
    batches = [batch for tile in tiles for batch in chain(*tiling.city(tile.patch).furnishings())]
    return Site(world, city, tiling.chunk(city).buildings, batches)


@pytest.fixture(params=["town", "endless"])
def site(request):
    return request.getfixturevalue(request.param)


def test_the_town_spans_its_relief(town):
    assert 0.85 * RELIEF < np.ptp(town.buildings.records["elevation"]) <= RELIEF


@pytest.mark.parametrize(
    ("count", "relief", "least"), [(50, 5, 3), (300, 55, 50), (300, 1000, 55), (4000, 200, 190)]
)
def test_a_small_town_climbs_as_high_as_its_streets_can(count, relief, least):
    source = World(load_scene("hills", {"city.buildings": count, "city.relief": relief})).source
    assert least < np.ptp(source.buildings.records["elevation"]) <= relief
    assert np.abs(source.roads.halves.grade).max() < 0.36


def test_walls_step_with_the_street():
    """Rays from the pavement find the building's windows in a tall plinth, and stone over buried ones."""
    scene = {"city.buildings": 500, "city.relief": 90, "traffic.cars": 0, "interiors.radius": 0}
    world = World(load_scene("hills", scene))
    buildings, outlines = world.source.buildings, world.source.buildings.outlines
    records = buildings.records[buildings.shapes["building"][outlines.owner]]
    has_rooms = (buildings.is_grounded & (buildings.shapes["floors"] > 0))[outlines.owner]
    walls = has_rooms & (buildings.bays > 0) & (records["family"] == Family.STREET_BLOCK)
    records, outward = records[walls], from_pairs(outlines.normals[walls])
    points = (
        from_pairs(outlines.points + np.multiply.outer([0.1, 0.9], outlines.edges))[:, walls] + 0.7 * outward
    )
    rises = world.ground_height(points.real, points.imag) - records["elevation"]
    below = world.raycast_many(lift(points, records["base"] + rises + 1).reshape(-1, 3), DOWN)
    rises[below.label.reshape(rises.shape) != Label.PAVEMENT] = 0
    clear, cut = rises < -records["floor_height"] - 1, (rises > 0) & (rises % records["floor_height"] > 0.8)
    origins = lift(points, records["base"] + np.where(cut, rises + 0.01, -0.5))
    for chosen in (clear, cut):
        wall = np.nonzero(chosen)[1]
        hits = world.raycast_many(origins[chosen], lift(-outward[wall], 0))
        assert len(wall) > 2 and (hits.instance == records["id"][wall]).all() and hits.distance.max() < 0.69
    assert records["shops"].any() and not (records["shops"] & clear).any()


def test_the_ground_height_is_that_of_what_is_drawn(site):
    points = site.anywhere(6000)
    heights, labels = site.top(points)
    above = (heights - site.world.ground_height(points.real, points.imag))[labels != Label.WATER]
    assert np.ptp(heights) > RELIEF / 4
    assert np.abs(above[:, None] - (SHEET_HEIGHT, 0, KERB_HEIGHT)).min(axis=1).max() < 0.01


def test_the_country_meets_the_town_without_a_hole(town):
    random = np.random.default_rng(1)
    points = from_pairs(random.uniform(-1, 1, (8000, 2)) * np.repeat([1500, 6000], 4000)[:, None])
    heights, labels = town.top(points)
    assert np.isfinite(heights).all()
    assert (
        np.abs(heights - town.world.ground_height(points.real, points.imag))[labels != Label.WATER].max()
        < 1.2
    )


def test_slanting_rays_find_no_crack(town):
    """One that slipped between two surfaces would go on under the ground."""
    random, points = np.random.default_rng(2), town.anywhere(20_000)
    ways = lift(np.exp(2j * np.pi * random.random(len(points))), -random.uniform(0.3, 1, len(points)))
    hits = town.searcher.raycast_many(town.world.source.ground.lift(lift(points, 12)), ways, 400, False)
    before = hits.point - 0.02 * ways
    is_dry = hits.point[:, 1] > 0
    assert np.isfinite(hits.distance).all()
    assert (before[:, 1] > town.world.ground_height(before[:, 0], before[:, 2]) + SHEET_HEIGHT - 0.01)[
        is_dry
    ].all()


def test_roads_are_level_across_and_climb_as_their_lanes_do(site):
    roads, edge = site.city.roads, np.flatnonzero(site.city.edges_of(site.city.plan.own))
    along = lerp(*roads.mouths[edge].T[..., None], np.linspace(0.01, 0.99, 5))
    across = 1j * (roads.headings * roads.edges["width"])[edge, None, None] * np.array([-0.48, 0, 0.48])
    heights, labels = site.top(along[..., None] + across)
    wanted = roads.height_at(2 * edge[:, None], along)
    assert (labels == Label.ROAD).all()
    assert np.abs(heights - wanted[..., None]).max() < 0.005
    crossed = roads.nodes[
        np.intersect1d(roads.edges["nodes"][edge], np.flatnonzero(roads.nodes["signalled"]))
    ]
    crossed = crossed[site.city.plan.own[crossed["district"]]]
    heights, _ = site.top(from_pairs(crossed["position"])[:, None] + 3 * 1j ** np.arange(4))
    assert np.abs(heights - crossed["height"][:, None]).max() < 0.005
    assert 0.08 < np.abs(roads.halves.grade[2 * edge]).max() < 0.3


def test_doors_meet_the_pavement_and_no_ground_rises_through_a_floor(site):
    buildings = site.buildings
    records, outlines = buildings.records, buildings.outlines
    outward = from_pairs(outlines.normals[records["entrance_edge"]])
    for out in (0.05, records["forecourt"] + 0.05):
        heights, labels = site.top(from_pairs(doorsteps(buildings)) + out * outward)
        assert np.abs(heights - records["base"]).max() < 0.03
    assert (labels == Label.PAVEMENT).all()
    inside = outlines.points + outlines.edges * 0.1 - outlines.normals * 0.05
    floors = records["base"][buildings.shapes["building"][outlines.owner]]
    assert np.abs(site.top(from_pairs(inside))[0] - floors).max() < 0.005


def test_trees_lamps_and_cars_stand_on_it(site):
    instances = site.instances[np.isin(site.instances["label"], (Label.VEGETATION, Label.STREET_FURNITURE))]
    instances = instances[instances["position"][:, 1] > 1]
    gaps = instances["position"][:, 1] - site.top(from_pairs(instances["position"][:, ::2]))[0]
    assert len(gaps) > 1000 and np.nanmax(np.abs(gaps)) < 0.35 and np.nanquantile(np.abs(gaps), 0.5) < 0.02
    cars = site.instances[site.instances["label"] == Label.CAR]
    wheels = cars["size"][:, None] * np.array([(x, 0, z) for x in (-0.3, 0.3) for z in (-0.4, 0.4)])
    wheels = cars["position"][:, None] + rotate(cars["rotation"][:, None], wheels)
    gaps = np.abs(wheels[..., 1] - site.top(from_pairs(wheels[..., ::2]))[0])
    assert (
        np.ptp(wheels[..., 1], axis=1).max() > 0.25 and np.quantile(gaps, 0.99) < 0.02 and gaps.max() < 0.15
    )


def test_people_walk_on_the_pavements(town):
    people = town.world.agent_states("person", 20)["position"]
    people = people[people[:, 1] > 1]
    gaps = np.abs(people[:, 1] - town.top(from_pairs(people[:, ::2]))[0])
    assert len(gaps) > 500 and np.quantile(gaps, 0.95) < 0.05 and gaps.max() < KERB_HEIGHT + 0.01


def test_the_river_and_the_ponds_are_level(town):
    blocks = town.blocks[town.blocks["land"] == Land.PARK]
    ponds = parks.layout(blocks[~parks.is_great(blocks)], parks.POCKET)[2].mean(axis=2)
    heights, labels = town.top(ponds)
    assert (labels == Label.WATER).all() and np.ptp(heights, axis=1).max() < 0.005 < heights.max() - 5
    x = np.linspace(-3000, 3000, 200)
    heights, labels = town.top(x + 1j * town.city.plan.lattice.river(x / 520))
    assert (labels == Label.WATER).mean() > 0.9 and np.ptp(heights[labels == Label.WATER]) < 0.005


def test_far_tiles_lie_near_the_ground_and_cover_it(endless):
    points = endless.anywhere(2000)
    for detail, error in ((Detail.ROWS, 6), (Detail.SKYLINE, 12 + 0.4 * RELIEF)):
        [tile] = Tile.over(FAR, detail)
        batches = endless.world.source.tiling.contents(tile).batches
        heights, _ = Site(endless.world, endless.city, None, batches).top(points)
        assert np.quantile(np.abs(heights - endless.world.ground_height(*pairs(points).T)), 0.99) < error


def test_a_ray_under_the_farthest_hills_finds_no_sky(endless):
    [tile] = Tile.over(FAR, Detail.SKYLINE)
    site = Site(endless.world, endless.city, None, endless.world.source.tiling.contents(tile).batches)
    hits = site.searcher.raycast_many(lift(endless.anywhere(50), -12.2), (0.6, -0.8, 0), np.inf, False)
    assert np.isfinite(hits.distance).all()


def test_views_and_the_tour_stay_above_the_ground(site):
    world = site.world
    cameras = [
        world.view("street"),
        world.view("aerial"),
        *map(world.tour, np.arange(0, world.tour_seconds, 2)),
    ]
    x, y, z = np.array([camera.eye for camera in cameras]).T
    assert (y - world.source.ground.rough.height(x, z)).min() > 1
    assert world.source.is_underground((x[0], y[0] - 5, z[0]), 0) and not world.source.is_underground(
        cameras[0].eye, 0
    )


def test_a_walker_goes_in_from_a_steep_street(town):
    records = town.buildings.records
    steep = np.hypot(*town.world.source.ground.rough.normals(from_pairs(doorsteps(town.buildings)))[:, ::2].T)
    building = int(np.argmax(steep * (records["family"] == Family.STREET_BLOCK)))
    guide = Guide(town.world, int(town.world.source.chunk.numbers[building]))
    guide.enter()
    assert guide.walker.feet[1] == pytest.approx(records["base"][building], abs=0.05) and guide.whereabouts


def test_a_map_takes_no_relief():
    with pytest.raises(InputError, match="elevation"):
        load_scene("hills", {"city.footprints": __file__})


def test_lamps_light_the_highest_avenue_as_they_do_the_lowest(town):
    places = town.instances["position"][town.instances["size"][:, 0] == np.float32(POOL_WIDTH * AVENUE_SCALE)]
    places = places[places[:, 1] > 1]  # The embankment is lit from one side only.
    places = places[np.argsort(places[:, 1])[[0, -1]]]
    scene = replace(town.world.scene, sky=SkySettings(hour=23), render=Render(quality="low"))
    with Renderer(scene, (160, 90), world=town.world) as renderer:
        frames = (renderer.render(Camera(np.add(place, (0, 90, 1)), place, 12)) for place in places)
        low, high = (frame.color[frame.semantic == Label.ROAD, :3].mean() for frame in frames)
    assert np.ptp(places[:, 1]) > 25 and low > 25 and 0.6 < high / low < 1.6
