"""Buildings to plan, and a ray caster that knows nothing of plans."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
import shapely

from tests.maps import real_map
from tests.world.buildings.samples import nearest_triangles, old_town, polygons_of, town
from vkcity import load_scene
from vkcity.model.materials import SHOP_WINDOW, WINDOWS, Pattern
from vkcity.world.buildings.records import BUILDING, SHAPE, Buildings, Use
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.interiors.geometry import door_batches, floor_batches
from vkcity.world.interiors.planner import plan_building
from vkcity.world.world import World

MAPS = {
    "manhattan": "manhattan_overpass.geojson",
    "charleston": "charleston_overture.geojson",
    "berlin": "berlin_neukoelln.osm",
    "helsinki": "helsinki.osm.pbf",
}
everywhere = pytest.mark.parametrize("source", ["generated", "jagged", *MAPS])


class Case(NamedTuple):
    buildings: Buildings
    index: int
    plan: object

    @property
    def layouts(self):
        return list(dict.fromkeys(self.plan.floors.values()))


@cache
def cases(source):
    if source == "generated":
        buildings = town()
        families = buildings.records["family"]
        chosen = [
            index for family in np.unique(families) for index in np.flatnonzero(families == family)[::3][:3]
        ]
    elif source == "jagged":
        buildings, chosen = old_town(), range(6)
    else:
        buildings = World(load_scene(real_map(MAPS[source]))).source.buildings
        chosen = range(0, len(buildings), 40)
    made = [Case(buildings, index, plan_building(buildings, index)) for index in chosen]
    assert sum(bool(case.plan.floors) for case in made) > 0.9 * len(made)
    return [case for case in made if case.plan.floors]


def one_building(outline, floors, use=Use.OFFICES, floor_height=3.6, facade=Pattern.CONCRETE, shops=False):
    outlines = polygons_of([outline])
    bays = ((outlines.lengths + 0.4) // 2.9).astype(np.uint16)
    records, shapes = np.zeros(1, BUILDING), np.zeros(1, SHAPE)
    edge = outlines.lengths[: outlines.ring_starts[1]].argmax()
    records[["id", "use", "shops", "facade", "base"]] = 7, use, shops, facade, KERB_HEIGHT
    records[["floor_height", "entrance_edge", "entrance_bay"]] = floor_height, edge, bays[edge] // 2
    records["floors"] = shapes["floors"] = floors
    buildings = Buildings(records, shapes, outlines, bays)
    return Case(buildings, 0, plan_building(buildings, 0))


@cache
def office_tower():
    return one_building(shapely.box(0, 0, 60, 40), 19)


def shape_of(case, floor):
    shapes = case.buildings.shapes
    own = (shapes["building"] == case.index) & (shapes["first_floor"] <= max(floor, 0))
    return next(
        s
        for s in np.flatnonzero(own & (shapes["first_floor"] + shapes["floors"] > floor))
        if s in case.plan.shapes
    )


def outline_of(case, floor):
    """A floor's footprint in the building's frame, straight from the buildings' arrays."""
    outlines, shape = case.buildings.outlines, shape_of(case, floor)
    rings = range(*outlines.polygon_starts[shape : shape + 2])
    rings = [
        case.plan.frame.to_local(outlines.points[slice(*outlines.ring_starts[r : r + 2])]) for r in rings
    ]
    return shapely.Polygon(rings[0], rings[1:])


def window_of(case, floor):
    record = case.buildings.records[case.index]
    return SHOP_WINDOW if record["shops"] and floor == 0 else WINDOWS[record["facade"]]


def bays_of(case, floor):
    """Each bay's edge, number and two ends in the world. A blank wall is one bay, numbered -1."""
    outlines, shape = case.buildings.outlines, shape_of(case, floor)
    for edge in range(*outlines.point_starts[shape : shape + 2]):
        count = int(case.buildings.bays[edge]) * (floor >= 0)
        ends = np.linspace(
            outlines.points[edge], outlines.points[outlines.following[edge]], max(count, 1) + 1
        )
        for bay in range(max(count, 1)):
            yield edge, bay if count else -1, ends[bay], ends[bay + 1]


def facade_triangles(case, floors):
    """The outer walls, with holes for the panes."""
    quads = []
    for floor in (floor for floor in floors if floor >= 0):
        width, sill, head = window_of(case, floor)
        pier, y, height = (
            (1 - width) / 2,
            case.plan.base + floor * case.plan.floor_height,
            case.plan.floor_height,
        )
        pieces = [(0, pier, 0, 1), (1 - pier, 1, 0, 1), (0, 1, 0, sill), (0, 1, head, 1)]
        for _, bay, start, end in bays_of(case, floor):
            for u0, u1, v0, v1 in pieces if bay >= 0 else [(0, 1, 0, 1)]:
                (x0, z0), (x1, z1) = start + (end - start) * u0, start + (end - start) * u1
                low, high = y + v0 * height, y + v1 * height
                quads.append([(x0, low, z0), (x1, low, z1), (x1, high, z1), (x0, high, z0)])
    return np.array(quads).reshape(-1, 4, 3)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)


def inner_triangles(plan, floors, opened=None):
    return nearest_triangles(floor_batches(plan, floors) + door_batches(plan, floors, opened))


def cast(triangles, origin, directions):
    """How far each ray goes from one origin, and whether what it meets faces it."""
    a, b, c = (triangles - origin).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    ab, bc, ca = (directions @ np.cross(*pair).T for pair in ((a, b), (b, c), (c, a)))
    ray, triangle = np.nonzero(((ab >= 0) == (bc >= 0)) & ((bc >= 0) == (ca >= 0)))
    towards = np.einsum("ij,ij->i", directions[ray], normals[triangle])
    with np.errstate(divide="ignore", invalid="ignore"):
        distance = np.einsum("ij,ij->i", a[triangle], normals[triangle]) / towards
    front, back = np.full((2, len(directions)), np.inf)
    for nearest, side in ((front, towards < 0), (back, towards > 0)):
        np.minimum.at(nearest, ray[side & (distance > 0)], distance[side & (distance > 0)])
    return np.minimum(front, back), front <= back + 1e-3


def random_directions(random, count, flatness=1.0):
    directions = random.normal(size=(count, 3)) * (1, 1 / flatness, 1)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def point_in(plan, floor, point, height):
    x, z = plan.frame.to_world(point)
    return np.array([x, plan.level(floor) + height, z])


def middle(rect):
    return (np.array(rect[:2], float) + rect[2:]) / 2
