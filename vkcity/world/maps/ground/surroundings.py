"""Ground for a map that has only footprints: pavements round the buildings, asphalt between, and fields."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Seeds
from vkcity.model.faces import Faces, grid_quads
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, cross, from_pairs, pairs, seeds_at, unit
from vkcity.model.polygons import Polygons, spread, without_spikes
from vkcity.model.triangulation import triangulate
from vkcity.util.hashing import derive, uniform
from vkcity.util.threads import by_chunks
from vkcity.world.buildings.footprints import OVERHEAD
from vkcity.world.buildings.records import Buildings
from vkcity.world.city import planting
from vkcity.world.city.lattice import OUTER_RINGS, SPACING
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, floors, solid, walls
from vkcity.world.maps.features import as_points
from vkcity.world.props import lamps
from vkcity.world.props.cars import cars
from vkcity.world.roads.sections import PARKING_WIDTH
from vkcity.world.vegetation.trees import Species

APRON = 3.2
NARROWEST_ROAD = 3.0  # Narrower gaps between aprons are paved over.
WIDEST_ROAD = 70.0  # Wider gaps between them are green.
OUTER_ROAD = 11.0  # Round the edge of the town.
SMALLEST_OPEN_YARD = 2_500.0  # In square metres. Smaller ones are paved.
LARGEST_NOTCH = 40.0  # Square metres.
STRIP = 800.0  # Footprints are joined strip by strip, and then all together.
TOLERANCE = 0.25  # Of simplified outlines.
MITRE_LIMIT = 1.5
PAVING_REPEAT = 16.0
TILE = 400.0
KERBS_UNTIL = 700.0
PITCH = 9.0  # Between the places along a kerb.
LAMP_EVERY = 5
WHITE_LAMPS = 0.3  # The share of blocks that have them.
STRETCH = 0.6  # The kerb round each place, for this share of the pitch,
STRAIGHT = 0.998  # must be so straight that its chord is this share of its length.
CAR_SHARE = 0.55
ROAD_WITH_PARKING = 9.5
TREE_SHARE = 0.35
TREE_WIDTH = (4.0, 7.5)
TREE_ROOM = 3.0  # A tree's crown needs this much between it and the pavement opposite.


class Islands(NamedTuple):
    """The ground that is guessed round a map's buildings."""

    footprints: Geometries
    pavements: Geometries
    asphalt: Geometries  # Under the pavements too.
    seed: Seeds

    @staticmethod
    def around(buildings: Buildings) -> "Islands":
        bottoms = buildings.shapes["bottom"] - buildings.elevations
        low = np.flatnonzero(bottoms < max(OVERHEAD, bottoms.min() + 1))
        footprints = without_spikes(buildings.outlines.take(low).to_shapely())
        paved = _paved_over(_closed(by_chunks(_plain, footprints), APRON, NARROWEST_ROAD))
        asphalt = _closed(shapely.simplify(paved, OUTER_ROAD / 4), OUTER_ROAD, WIDEST_ROAD - 2 * OUTER_ROAD)
        return Islands(footprints, paved, asphalt, derive("map", buildings.records["id"][0]))

    def furniture(self) -> list[Batch]:
        return _furniture(self.pavements, self.footprints, self.seed)


def ground_for_map(buildings: Buildings, ground: Ground) -> list[Batch]:
    """On level ground."""
    islands = Islands.around(buildings)
    seed, kerbs = islands.seed, outline_edges(islands.pavements)
    batches = [
        tiled(level_faces(islands.asphalt, 0, covers.ASPHALT), seed, Label.ROAD),
        tiled(level_faces(islands.pavements, KERB_HEIGHT, covers.PAVEMENT), seed, Label.PAVEMENT),
        tiled(walls(0, kerbs, 0, KERB_HEIGHT, covers.KERB), derive(seed), Label.PAVEMENT, KERBS_UNTIL),
        *islands.furniture(),
    ]
    country = ground.mesh(country_quads(shapely.total_bounds(islands.asphalt)), derive(seed, "country", 0))
    return country + ground.stand(batches)


def _plain(footprints: Geometries) -> Geometries:
    """The footprints without their small notches and yards, which pavements ignore."""
    holed = shapely.get_num_interior_rings(footprints) > 0
    footprints = footprints.copy()
    footprints[holed] = _without_yards(footprints[holed])
    hulls = shapely.convex_hull(footprints)
    return np.where(shapely.area(hulls) - shapely.area(footprints) < LARGEST_NOTCH, hulls, footprints)


def _closed(polygons: Geometries, margin: float, gap: float) -> Geometries:
    """The polygons grown by a margin, and joined where that leaves less than `gap` between them."""

    def joined(some: Geometries) -> Geometries:
        return shapely.get_parts(shapely.disjoint_subset_union_all(some))

    def shrunk(some: Geometries) -> Geometries:
        return shapely.get_parts(shapely.simplify(_grown(some, -gap / 2), TOLERANCE))

    west, north = shapely.bounds(polygons)[:, :2].T
    nearby = polygons[np.lexsort((north, west // STRIP))]
    parts = by_chunks(shrunk, joined(by_chunks(lambda some: joined(_grown(some, margin + gap / 2)), nearby)))
    return parts[~shapely.is_empty(parts)]


def _grown(polygons: Geometries, distance: float) -> Geometries:
    return shapely.buffer(polygons, distance, join_style="mitre", mitre_limit=MITRE_LIMIT)


def _paved_over(polygons: Geometries) -> Geometries:
    """The polygons without their small holes, and wound as `Polygons` are."""
    filled = _without_yards(polygons)
    swallowed = shapely.STRtree(filled).query(filled, predicate="contains_properly")[1]
    return shapely.orient_polygons(np.delete(filled, swallowed))


def _without_yards(polygons: Geometries) -> Geometries:
    if not len(polygons):
        return polygons
    rings, owner = shapely.get_rings(polygons, return_index=True)
    kept = (np.diff(owner, prepend=-1) > 0) | (shapely.area(shapely.polygons(rings)) > SMALLEST_OPEN_YARD)
    return np.asarray(shapely.polygons(rings[kept], indices=owner[kept]))


def outline_edges(polygons: Geometries) -> Points:
    coordinates, ring = shapely.get_coordinates(shapely.get_rings(polygons), return_index=True)
    points = from_pairs(coordinates)
    return np.stack([points[:-1], points[1:]], axis=1)[(np.diff(ring) == 0) & (np.diff(points) != 0)]


def triangles_of(polygons: Geometries) -> Points:
    """N x 3 corners, wound as `Polygons` are."""
    pieces = shapely.get_parts(shapely.get_parts(polygons))
    flat = Polygons.from_shapely(pieces[shapely.area(pieces) > 0])
    triangles = from_pairs(flat.points)[triangulate(flat)]
    backwards = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) < 0
    triangles[backwards] = triangles[backwards, ::-1]
    return triangles


def level_faces(polygons: Geometries, height: float, cover: Seeds) -> Faces:
    triangles = triangles_of(polygons)
    # Slabs line up from one triangle to the next, and v stays clear of 0, where kerb stones are painted.
    origins = from_pairs((pairs(triangles).min(axis=1, keepdims=True) // PAVING_REPEAT - 1) * PAVING_REPEAT)
    return floors(0, triangles, height, cover, uv=triangles - origins)


def tile_ids(corners: Floats, seed: Seeds, label: Label) -> Seeds:
    """For faces with F x N corners (x, z), the id of the square tile that each one's middle is in."""
    return derive(seed, label, *(corners.mean(axis=1) // TILE).astype(np.int64).T)


def tiled(faces: Faces, seed: Seeds, label: Label, until: float = np.inf) -> Batch:
    """The faces, with one mesh for each tile."""
    ids, tile = np.unique(tile_ids(faces.corners[..., ::2], seed, label), return_inverse=True)
    return solid(Surfaces(ids, [[faces._replace(group=tile)]]), label, until)


def country_quads(bounds: ArrayLike) -> Points:
    """One quad over the town's bounds (west, north, east, south), and ever larger ones round it."""
    steps = SPACING * (2.0 ** np.arange(OUTER_RINGS + 1) - 1)
    x, z = (np.concatenate([low - steps[::-1], high + steps]) for low, high in np.reshape(bounds, (2, 2)).T)
    return grid_quads(x + 1j * z[:, None])


def _along(polygons: Geometries) -> tuple[Points, Points, Indices]:
    """Evenly spaced points on the kerbs, the way into the pavement at each, and its number on its kerb."""
    rings = shapely.get_rings(polygons)
    ring, number = spread(shapely.length(rings) // PITCH)
    coordinates, owner = shapely.get_coordinates(rings, return_index=True)
    points = from_pairs(coordinates)
    walked = np.cumsum(np.abs(np.diff(points, prepend=points[:1])))
    start = walked[np.searchsorted(owner, ring)]
    before, here, after = (
        np.interp(start + (number + step) * PITCH, walked, points)
        for step in (0.5 - STRETCH / 2, 0.5, 0.5 + STRETCH / 2)
    )
    straight = np.abs(after - before) > STRAIGHT * STRETCH * PITCH
    return here[straight], 1j * unit((after - before)[straight]), number[straight]


def _with_road(places: Indices, kerbs: Points, inward: Points, islands: Geometries, width: float) -> Indices:
    """Those of the places that have this much road in front of them."""
    across = kerbs[places, None] - inward[places, None] * (2 * TOLERANCE, width)
    lines = np.asarray(shapely.linestrings(pairs(across)))
    return np.delete(places, shapely.STRtree(lines).query(islands, predicate="intersects")[1])


def _furniture(islands: Geometries, footprints: Geometries, seed: Seeds) -> list[Batch]:
    kerbs, inward, number = _along(islands)
    ids, lit = seeds_at(kerbs, seed), number % LAMP_EVERY == 0
    trunks = kerbs + planting.TRUNK_FROM_KERB * inward
    planted = np.flatnonzero(~lit & (uniform(ids, "tree") < TREE_SHARE))
    planted = _with_road(planted, kerbs, inward, islands, TREE_WIDTH[1] / 2 + TREE_ROOM)
    _, room = shapely.STRtree(footprints).query_nearest(
        as_points(trunks[planted]), return_distance=True, all_matches=False
    )
    fits = 2 * room > TREE_WIDTH[0]
    planted, widths = planted[fits], np.minimum(2 * room[fits], TREE_WIDTH[1])
    trees = planting.Planted(trunks[planted], widths, np.full(len(planted), Species.LIME), ids[planted])
    white = uniform(derive(seed, np.cumsum(np.diff(number, prepend=0) < 0)[lit]), "white") < WHITE_LAMPS
    taken = np.flatnonzero(uniform(ids, "car") < CAR_SHARE)
    bays = _with_road(taken, kerbs, inward, islands, ROAD_WITH_PARKING)
    parked = cars((kerbs - inward * PARKING_WIDTH / 2)[bays], -1j * inward[bays], 0, derive(ids[bays], "car"))
    return [*lamps.street_lamps(kerbs[lit], inward[lit], ids[lit], white), *planting.batches(trees), parked]
