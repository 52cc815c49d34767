"""Air-conditioning plant, water tanks, skylights and gardens on flat roofs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.polygons import members, quarter_turn, spread, starts_of
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings.masses import Masses, dot, stand
from vkcity.world.buildings.records import Family, Use
from vkcity.world.buildings.regions import WorldRegion
from vkcity.world.buildings.roof_models import ITEMS, RoofItem, item_meshes
from vkcity.world.buildings.styles import MASONRY_FACADES

PLOT = 6.0  # A roof is divided into plots at least this wide, with at most one item in each.
MOST_PLOTS = 6  # Along each side.
MARGIN = 0.5  # Metres kept clear round each item.
TANK_HEIGHT = 16.0  # Metres. A lower building has no water tank: mains pressure reaches its top.
TANK_FLOORS = 7  # A mapped building with fewer floors has none, since most cities have few rooftop tanks.
STAIR_HEAD_ODDS = 0.25
FINE_UNTIL, PLANT_UNTIL = 130.0, 400.0
PLANT_COLOURS = (0xB8BCBE, 0x9CA2A6, 0xD0D0CA, 0x848C90)

TENEMENT_ODDS = {
    RoofItem.TANK: 2.0,
    RoofItem.COOLER: 2.0,
    RoofItem.SKYLIGHT: 2.0,
    RoofItem.VENTS: 2.5,
    RoofItem.GARDEN: 1.3,
    RoofItem.SOLAR: 1.0,
}
OFFICE_ODDS = {
    RoofItem.CHILLER: 4.0,
    RoofItem.COOLER: 3.0,
    RoofItem.VENTS: 1.5,
    RoofItem.SOLAR: 1.5,
    RoofItem.GARDEN: 0.7,
}
HOUSE_ODDS = {RoofItem.SKYLIGHT: 3.0, RoofItem.VENTS: 2.0, RoofItem.SOLAR: 1.0}
HALL_ODDS = {RoofItem.ROOF_LIGHT: 8.0, RoofItem.VENTS: 1.0, RoofItem.CHILLER: 1.0}


def depth_inside(masses: Masses, shapes: Indices, points: NDArray) -> Floats:
    """Signed distance in metres from each point to the nearest wall of its shape: positive inside."""
    axis, reach = masses.axis.take(shapes, axis=0), points - masses.centre.take(shapes, axis=0)
    x = np.abs(dot(reach, axis)) - masses.width[shapes] / 2
    z = np.abs(dot(reach, quarter_turn(axis))) - masses.depth[shapes] / 2
    depth = np.where((x > 0) & (z > 0), -np.sqrt(x * x + z * z), -np.maximum(x, z))
    irregular = ~masses.is_rectangle[shapes]
    depth[irregular] = _depth_inside_polygons(masses, shapes[irregular], points[irregular])
    return depth


def _depth_inside_polygons(masses: Masses, shapes: Indices, points: NDArray) -> Floats:
    outlines = masses.outlines
    counts = np.diff(outlines.point_starts)[shapes]
    edge, first = outlines.edges_of(shapes), starts_of(counts)[:-1]
    reach = np.repeat(points, counts, axis=0) - outlines.points.take(edge, axis=0)
    step = outlines.edges.take(edge, axis=0)
    along = np.clip(dot(reach, step) / np.maximum(dot(step, step), 1e-12), 0, 1)
    away = reach - step * along[:, None]
    straddles = (reach[:, 1] >= 0) != (reach[:, 1] >= step[:, 1])
    crosses = straddles & ((step[:, 0] * reach[:, 1] > step[:, 1] * reach[:, 0]) == (step[:, 1] > 0))
    inside = np.logical_xor.reduceat(crosses, first)
    return np.sqrt(np.minimum.reduceat(dot(away, away), first)) * np.where(inside, 1, -1)


def free_radius(masses: Masses, shapes: Indices, points: NDArray) -> Floats:
    """Metres from each point to the edge of its roof, or to the nearest shape that stands on that roof."""
    radius = depth_inside(masses, shapes, points)
    carried = np.argsort(masses.support, kind="stable")
    starts = starts_of(np.bincount(masses.support + 1, minlength=len(carried) + 1))[1:]
    point = spread(np.diff(starts)[shapes])[0]
    beside = depth_inside(masses, carried[members(starts, shapes)], points.take(point, axis=0))
    np.minimum.at(radius, point, -beside)
    return radius


def plant_batches(masses: Masses, taken: Indices) -> Iterator[Batch]:
    """Equipment on the flat roofs of shapes that have floors, except those listed in `taken`."""
    wanted = masses.is_flat & (masses.floors > 0)
    wanted[taken] = False
    shape, seed, plot, middle = _plots(masses, np.flatnonzero(wanted))
    item = _choose_items(masses, shape, seed)
    size = np.array([ITEMS[each].size for each in RoofItem])[item] * uniform(seed, "size", 0.85, 1.1)[:, None]
    slack = (plot - size[:, ::2]) * (item != RoofItem.ROOF_LIGHT)[:, None] * 0.8
    x, z = (middle[:, k] + slack[:, k] * uniform(seed, name, -0.5, 0.5) for k, name in enumerate("xz"))
    at = masses.point(shape, x, z)
    fits = free_radius(masses, shape, at) > np.hypot(size[:, 0], size[:, 2]) / 2 + MARGIN
    shape, seed = shape[fits], seed[fits]

    instances = stand(masses.id[shape], at[fits], masses.top[shape], masses.axis[shape], size[fits])
    instances["mesh"] = item[fits]
    instances["material"][:, 0] = pack_material(Pattern.MATTE, choose(seed, "colour", PLANT_COLOURS))
    instances["material"][:, 1] = masses.blank_material[shape]
    fine, coarse = item_meshes(fine=True), item_meshes(fine=False)
    yield Batch(instances, [Level(fine, FINE_UNTIL), Level(coarse, PLANT_UNTIL)])


def _plots(masses: Masses, shapes: Indices) -> tuple[Indices, NDArray, NDArray, NDArray]:
    """The shape, seed, size and middle of each plot that is to hold something."""
    room = np.stack([masses.width[shapes], masses.depth[shapes]], axis=1) - 2 * MARGIN
    counts = np.clip(room // PLOT, 1, MOST_PLOTS).astype(np.int64)
    roof, number = spread(counts[:, 0] * counts[:, 1])
    seed = derive(masses.seed[shapes[roof]], "plot", number)
    is_hall = masses.of_building("use")[shapes[roof]] == Use.STORAGE
    used = uniform(seed, "used") < np.where(is_hall, 0.92, 0.7)
    roof, number = roof[used], number[used]
    plot = room[roof] / counts[roof]
    cell = np.stack(np.divmod(number, counts[roof, 1]), axis=1)
    return shapes[roof], seed[used], plot, (cell + 0.5) * plot - room[roof] / 2


def _choose_items(masses: Masses, shapes: Indices, seed: NDArray) -> Indices:
    use = masses.of_building("use")[shapes]
    masonry = np.isin(masses.facade[shapes], MASONRY_FACADES)
    items = np.zeros(len(shapes), np.int64)
    # Later rules overrule earlier ones.
    for applies, odds in (
        (~masonry, OFFICE_ODDS),
        (masonry, TENEMENT_ODDS),
        (use == Use.HOUSE, HOUSE_ODDS),
        (use == Use.STORAGE, HALL_ODDS),
    ):
        items[applies] = choose(seed[applies], "item", list(odds), list(odds.values()))
    items[(items == RoofItem.TANK) & (masses.height[shapes] < TANK_HEIGHT)] = RoofItem.SKYLIGHT
    low_and_mapped = (masses.family[shapes] == Family.MAPPED) & (masses.floors[shapes] < TANK_FLOORS)
    has_none = low_and_mapped | (masses.of_building("region")[shapes] != WorldRegion.NORTH_AMERICA)
    items[(items == RoofItem.TANK) & has_none] = RoofItem.VENTS
    tanks = np.flatnonzero(items == RoofItem.TANK)
    items[tanks[1:][np.diff(masses.building[shapes[tanks]]) == 0]] = RoofItem.COOLER  # One tank is enough.
    # Generated buildings have their stair heads as shapes.
    tall_and_mapped = (masses.family[shapes] == Family.MAPPED) & (masses.floors[shapes] > 3)
    items[tall_and_mapped & (uniform(seed, "stairs") < STAIR_HEAD_ODDS)] = RoofItem.STAIR_HEAD
    return items
