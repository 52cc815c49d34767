"""All of a map's carriageways: those that traffic drives, and the rest as the map draws them."""

from functools import cached_property

import numpy as np
import shapely

from vkcity.arrays import Floats, Records, Seeds
from vkcity.formats.scenery import MapPoint
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import from_pairs, lerp, lift, pairs
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground import covers
from vkcity.world.ground.surfaces import Surfaces, floors, solid
from vkcity.world.maps import features as mapped
from vkcity.world.maps.network import drivable, junction_shapes
from vkcity.world.maps.stretches import STRETCH, as_lines, as_strips, corners_of, find_stretches
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road

# A stretch with markings. They are painted as on a road that runs on for `beyond` metres past each end.
MARKED = np.dtype([*STRETCH.descr, ("beyond", "f8", 2)])
PIECE = 16.0  # Stretches outside the graph are cut this short, so that a side road costs them few markings.
RUNS_ON = 24.0  # Past the crossing and the solid lines that come before a junction.
MARKED_SQUARE, MARKED_UNTIL = 200.0, 600.0
TOUCHING = 0.05
WALKER = 0.3  # Metres that a pedestrian needs on each side.
LONGEST_FORECOURT = 24.0
MOST_CROSSED = 0.3  # The share of a pavement that other roads may cross.


class Highways:
    def __init__(self, features: mapped.MapFeatures, seed: Seeds) -> None:
        self._seed, stretches = seed, find_stretches(features)
        self.roads = drivable(stretches, features.footprints, features.spots[MapPoint.SIGNALS], seed)
        self._driven = _driven(self.roads) if self.roads else np.zeros(0, MARKED)
        self._junctions = junction_shapes(self.roads) if self.roads else np.empty(0, object)
        corridors = np.append(as_strips(self._driven["ends"], self._driven["width"]), self._junctions)
        self._corridors = mapped.MapLayer(corridors)

        pieces = _chopped(stretches)
        followed = self._corridors.meets(np.asarray(shapely.points(pairs(pieces["ends"].ravel()))))
        self._others = others = pieces[~followed.reshape(-1, 2).all(axis=1)]
        capped = shapely.buffer(as_lines(others["ends"]), others["width"] / 2, quad_segs=2)
        self.asphalt = mapped.MapLayer(np.append(corridors, capped))
        if self.roads:
            _close_pavements(self.roads, features.footprints, self.asphalt)

    @cached_property
    def marked(self) -> Records:
        """MARKED stretches, no two of which overlap."""
        others = self._others[self._others["width"] == sections.WIDTH[self._others["kind"]]]
        others = others[~self._corridors.meets(as_strips(others["ends"], others["width"]))]
        strips = shapely.buffer(as_strips(others["ends"], others["width"]), -TOUCHING, join_style="mitre")
        first, second = shapely.STRtree(strips).query(strips, "intersects")
        rank = np.abs(np.diff(others["ends"]))[:, 0] + PIECE * others["main"]
        beaten = first[(rank[first] < rank[second]) | ((rank[first] == rank[second]) & (first > second))]
        return np.concatenate([self._driven, np.delete(others, beaten)])

    def markings(self) -> Batch:
        """The marked stretches. They lie at a height of 0, just over the plain asphalt."""
        marked = self.marked
        keys = np.floor(pairs(marked["ends"].mean(axis=1)) / MARKED_SQUARE) @ (1, 1j)
        squares, square = np.unique(keys, return_inverse=True)
        materials = np.where(marked["kind"] >= Road.AVENUE, covers.AVENUE, covers.STREET)
        faces = floors(square, corners_of(marked["ends"], marked["width"]), 0, materials)
        whole = np.abs(np.diff(marked["ends"]))[:, 0] + marked["beyond"].sum(axis=1)
        start, end = marked["beyond"][:, 0] / whole, 1 - marked["beyond"][:, 1] / whole
        # The corners are left and right at the start, then right and left.
        uv = pairs(np.stack([start + 1j, start, end, end + 1j], axis=1))
        faces = faces._replace(uv=uv, cell=np.stack([whole, marked["width"]], axis=1))
        ids = derive(self._seed, "markings", *pairs(squares).astype(np.int64).T)
        anchor = lift((squares + 0.5 + 0.5j) * MARKED_SQUARE, 0)
        return solid(Surfaces(ids, [[faces]]), Label.ROAD, MARKED_UNTIL, anchor=anchor)


def _driven(roads: RoadNetwork) -> Records:
    marked = np.zeros(len(roads.edges), MARKED)
    for field in ("kind", "width", "bridge"):
        marked[field] = roads.edges[field]
    nodes = roads.edges["nodes"]
    marked["ends"], marked["beyond"] = roads.mouths, RUNS_ON * (np.bincount(nodes.ravel())[nodes] <= 2)
    return marked


def _chopped(stretches: Records) -> Records:
    lengths = np.abs(np.diff(stretches["ends"]))[:, 0]
    counts = np.ceil(lengths / PIECE)
    source, number = spread(counts)
    pieces = np.zeros(len(source), MARKED)
    pieces[list(STRETCH.names or ())] = stretches[source]
    shares: Floats = (number[:, None] + (0, 1)) / counts[source, None]
    pieces["ends"] = lerp(pieces["ends"][:, :1], pieces["ends"][:, 1:], shares)
    pieces["beyond"] = RUNS_ON + lengths[source, None] * np.abs(shares - (0, 1))
    return pieces


def _close_pavements(roads: RoadNetwork, footprints: mapped.MapLayer, asphalt: mapped.MapLayer) -> None:
    """A side has no block, and so no walkers, where its pavement runs into a wall or along another road."""
    ends = roads.pavements.reshape(-1, 2)
    samples = lerp(ends[:, :1], ends[:, 1:], np.linspace(0, 1, 9))
    crossed = asphalt.meets(np.asarray(shapely.points(pairs(samples.ravel())))).reshape(samples.shape)
    closed = (crossed.mean(axis=1) > MOST_CROSSED) | (footprints.room(as_lines(ends), 2 * WALKER) < WALKER)
    roads.edges["blocks"][closed.reshape(-1, 2)] = -1


def measure_forecourts(buildings: Buildings, roads: RoadNetwork, footprints: mapped.MapLayer) -> None:
    """Note how far each door is from a pavement that lies clear ahead of it, for those who walk there."""
    records, outlines = buildings.records, buildings.outlines
    entered = np.flatnonzero(records["entrance_edge"] >= 0)
    wall = records["entrance_edge"][entered]
    share = (records["entrance_bay"][entered] + 0.5) / buildings.bays[wall]
    doors = from_pairs(outlines.points[wall] + outlines.edges[wall] * share[:, None])
    outward = from_pairs(outlines.normals[wall])
    rays = as_lines(doors[:, None] + outward[:, None] * (WALKER, LONGEST_FORECOURT))
    paved = as_strips(roads.mouths, roads.edges["width"] + 2 * roads.edges["pavement"])
    door, edge = shapely.STRtree(paved).query(rays, "intersects")
    gaps = shapely.distance(shapely.points(pairs(doors[door])), shapely.intersection(rays[door], paved[edge]))
    reach = np.full(len(doors), np.inf)
    np.fmin.at(reach, door, gaps)
    near = np.flatnonzero(np.isfinite(reach) & (reach > 2 * WALKER))
    paths = as_lines(doors[near, None] + outward[near, None] * np.stack([0 * near + WALKER, reach[near]], 1))
    clear = near[~footprints.meets(paths)]
    records["forecourt"][entered[clear]] = reach[clear]
