"""All of a map's carriageways: those that traffic drives, and the rest as the map draws them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Mask, Records, Seeds
from vkcity.model.faces import Faces
from vkcity.model.instances import Batch
from vkcity.model.materials import IN_TUNNEL, Label
from vkcity.model.plane import dot, from_pairs, lerp, lift, pairs
from vkcity.util.hashing import derive
from vkcity.world.buildings.elevation import doorsteps
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, solid
from vkcity.world.maps import features as mapped
from vkcity.world.maps.features import as_points
from vkcity.world.maps.roads import junctions, widths
from vkcity.world.maps.roads.arrows import arrow_faces
from vkcity.world.maps.roads.carriageways import lay_carriageways
from vkcity.world.maps.roads.links import Links
from vkcity.world.maps.roads.network import PAVEMENT, drivable
from vkcity.world.maps.roads.noding import find_stretches
from vkcity.world.maps.roads.profiles import ONE_LEVEL, solve_profiles
from vkcity.world.maps.roads.roundabouts import with_mini_roundabouts
from vkcity.world.maps.roads.stretches import (
    PARALLEL,
    STRETCH,
    as_lines,
    as_strips,
    headings_of,
    lengths_of,
    may_collide,
)
from vkcity.world.roads import signals
from vkcity.world.roads.countries import RoadRules
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.markings import Marking, marked_asphalt
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road, margins_of

# A stretch with markings, whose `ends` and `heights` are those of its quad.
MARKED = np.dtype([
    *STRETCH.descr,
    ("corners", "f8", (4, 3)),
    ("material", "u4"),
    ("stretch", "i8"),
    ("carried", "?"),
    ("edge", "i8"),  # In the network, if it is driven.
])  # fmt: skip
MARKED_SQUARE, MARKED_UNTIL, ARROWS_UNTIL = 200.0, 600.0, 300.0
SHORTEST_MARKED = 1.0
NO_MEDIAN = 2.5  # Metres between two carriageways that may be too few for a kerb.
TOUCHING = 0.02
WALKER = 0.3  # Metres that a pedestrian needs on each side.
LONGEST_FORECOURT = 24.0
KERB_STEP = 0.3  # Metres by which a pavement may be above or below those who walk on it.
MOST_CROSSED = 0.3  # The share of a pavement that other roads may cross.


class Highways:
    def __init__(self, features: mapped.MapFeatures, seed: Seeds, ground: Ground, rules: RoadRules) -> None:
        self._seed, self._rules = seed, rules
        self._dug_in = mapped.MapLayer(np.empty(0, object)) if ground.is_level else features.footprints
        self.stretches = stretches = _lay_out(features, rules.side)
        self.links = Links(stretches, features)
        self.profiles = solve_profiles(self.links, ground, features)
        stretches["heights"] = self.profiles.heights[stretches["nodes"]]
        stretches["tunnel"] = self.profiles.tunnels[: len(stretches)]
        self.roads = drivable(stretches, features, rules.side, seed) if len(stretches) else None
        self.carriageways = lay_carriageways(stretches)
        shapes, stretch = self.carriageways.outlines(stretches)
        shown = ~self.profiles.carried[stretch]
        self.asphalt = mapped.MapLayer(shapes[shown])
        is_motorway = stretches["kind"][stretch] == Road.MOTORWAY
        self._motorways = mapped.MapLayer(shapes[is_motorway & ~stretches["tunnel"][stretch]])
        self._streets = mapped.MapLayer(shapes[shown & ~is_motorway])
        if self.roads:
            _close_pavements(self.roads, features.footprints, shapes, stretches["heights"][stretch])

    def close_broken_pavements(self, ground: Ground) -> None:
        """Keep walkers off each side where a retaining wall leaves the pavement at another road's height."""
        if (roads := self.roads) and not ground.is_level:
            edge = np.flatnonzero(~self.profiles.carried[: len(self.stretches)][self.stretches["driven"]])
            ends = roads.pavements[edge]
            samples = lerp(ends[..., :1], ends[..., 1:], np.linspace(0, 1, 9))
            apart = np.abs(ground.under(samples) - roads.height_at(2 * edge[:, None, None], samples))
            broken, side = np.nonzero(apart.max(axis=2) > KERB_STEP)
            roads.edges["blocks"][edge[broken], side] = -1
            self.roads = replace(roads)  # Its half-edges had the old blocks.

    def beside_motorways(self, window: Shape) -> Shape:
        """The ground in and near a window that is by a motorway and by no street, and so has no pavement."""
        motorways = self._motorways.shapes[self._motorways.near(window)]
        beside = shapely.union_all(shapely.buffer(motorways, 2 * PAVEMENT, join_style="mitre", mitre_limit=2))
        streets = self._streets.shapes[np.sort(self._streets.tree.query(beside, "dwithin", PAVEMENT))]
        return beside - shapely.union_all(shapely.buffer(streets, PAVEMENT + mapped.DETAIL, quad_segs=2))

    @property
    def at_grade(self) -> Floats:
        """T x 3 x 3: the triangles of road that lie on the ground, and that no structure carries."""
        ways, profiles = self.carriageways, self.profiles
        quads = ways.corners[~profiles.carried[: len(ways.corners)]]
        junctions = ways.junctions[~profiles.carried_nodes[ways.junction_node]]
        return np.concatenate([quads[:, 1:], quads[:, [3, 0, 1]], junctions])

    @cached_property
    def marked(self) -> Records:
        """MARKED stretches, no two of which overlap on one level."""
        stretches, corners = self.stretches, self.carriageways.corners
        marked = np.zeros(len(stretches), MARKED)
        marked[list(STRETCH.names or ())], marked["corners"] = stretches, corners
        middles = (corners[:, :2] + corners[:, :1:-1]) / 2
        marked["ends"], marked["heights"] = from_pairs(middles[..., ::2]), middles[..., 1]
        rules, lengths = self._rules, lengths_of(marked)
        quads = shapely.STRtree(_inset(corners))
        marked["material"] = marked_asphalt(marked, rules.side, rules.has_yellow_centres, self._flags(quads))
        marked["stretch"] = np.arange(len(marked))
        marked["carried"] = self.profiles.carried[: len(marked)]
        marked["edge"] = np.cumsum(marked["driven"]) - 1

        skews = np.abs(dot(from_pairs((corners[:, :2] - middles)[..., ::2]), headings_of(stretches)[:, None]))
        fits = (lengths > skews.sum(axis=1) + SHORTEST_MARKED) & (margins_of(marked) > -1e-3)
        first, second = quads.query(quads.geometries)
        rank = np.argsort(
            np.lexsort((lengths, ~marked["link"], marked["main"], ~marked["inner"], marked["driven"]))
        )
        rivals = fits[first] & fits[second] & (rank[first] < rank[second])
        rivals[rivals] = shapely.intersects(*quads.geometries[[first[rivals], second[rivals]]])
        rivals[rivals] = may_collide(stretches, first[rivals], second[rivals])
        fits[first[rivals]] = False
        return marked[fits]

    def markings(self, roofed: ArrayLike = ()) -> list[Batch]:
        """The marked stretches at their own heights, which are just over the plain asphalt.

        Those that are `roofed` are lit as tunnels are. On hills, none runs into a building, above its floor.
        """
        marked = self.marked[self.marked["carried"] | ~self._dug_in.meets(_inset(self.marked["corners"]))]
        marked["material"] |= IN_TUNNEL * np.isin(marked["stretch"], roofed)
        keys = np.floor(pairs(marked["ends"].mean(axis=1)) / MARKED_SQUARE) @ (1, 1j)
        squares, square = np.unique(keys, return_inverse=True)
        corners = marked["corners"][:, ::-1]  # The right side first, which runs counter-clockwise from above.
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        cell = np.stack([lengths_of(marked), marked["width"]], axis=1)
        uv = np.broadcast_to([(0, 0), (1, 0), (1, 1), (0, 1)], (len(marked), 4, 2))
        faces = Faces(corners, marked["material"], square, normals, uv, cell)
        ids = derive(self._seed, "markings", *pairs(squares).astype(np.int64).T)
        heights = np.bincount(square, marked["heights"].mean(axis=1)) / np.bincount(square)
        anchor = lift((squares + 0.5 + 0.5j) * MARKED_SQUARE, heights)
        if not len(ids):
            return []
        levels, until = [[faces]], [MARKED_UNTIL]
        if self.roads and len((arrows := arrow_faces(self.roads, marked)).corners):
            levels.insert(0, [faces, arrows._replace(group=square[np.asarray(arrows.group)])])
            until.insert(0, ARROWS_UNTIL)
        return [solid(Surfaces(ids, levels), Label.ROAD, *until, anchor=anchor)]

    def _flags(self, quads: shapely.STRtree) -> dict[Marking, Mask]:
        """What is painted across each stretch, and along it besides its lanes."""
        crossing, stop, give_way = np.zeros((3, len(self.stretches), 2), bool)
        if roads := self.roads:
            edges, driven = roads.edges, self.stretches["driven"]
            nodes, holds = edges["nodes"], signals.standing_room(roads)[:, None] >= 0
            is_crossed, is_lit = holds & signals.has_crossings(roads)[nodes], roads.nodes["signalled"][nodes]
            goes_first = _has_priority(self.stretches[driven]) & ~is_lit
            is_minor = (edges["kind"] == Road.BYWAY)[:, None] & ~is_lit
            stop[driven] = is_crossed & ~is_minor & ~goes_first
            crossing[driven] = is_crossed & ~is_minor & (edges["blocks"] >= 0).all(axis=1, keepdims=True)
            on_ring = np.isin(nodes, nodes[edges["roundabout"]]) & ~edges["roundabout"][:, None]
            give_way[driven] = on_ring | (is_crossed & is_minor & np.isin(nodes, nodes[goes_first]))
        return {
            Marking.RUNS_ON: self.carriageways.setbacks == 0,
            Marking.CROSSING: crossing,
            Marking.STOP: stop,
            Marking.GIVE_WAY: give_way,
            Marking.UNDIVIDED: self._undivided(quads),
            Marking.OPEN: self.carriageways.is_open,
        }

    def _undivided(self, quads: shapely.STRtree) -> Mask:
        """Which one-way stretches have oncoming traffic right beside them."""
        stretches, headings = self.stretches, headings_of(self.stretches)
        own = np.flatnonzero((stretches["lanes"][:, 1] == 0) & (stretches["kind"] != Road.MOTORWAY))
        aside = -1j * self._rules.side * headings * (stretches["width"] / 2 + NO_MEDIAN)
        probes = as_points((stretches["ends"].mean(axis=1) + aside)[own])
        probe, other = quads.query(probes, "within")
        opposed = dot(headings[own[probe]], headings[other]) < -np.cos(PARALLEL)
        opposed &= may_collide(stretches, own[probe], other)
        return np.bincount(own[probe], opposed, len(stretches)) > 0


def _inset(quads: Floats) -> Geometries:
    """The plans of N x 4 x 3 corners, moved inwards so that neighbours do not touch."""
    corners = from_pairs(quads[..., ::2])
    sides = np.exp(1j * np.angle([np.roll(corners, step, axis=1) - corners for step in (1, -1)]))
    return np.asarray(shapely.polygons(pairs(corners + TOUCHING * sides.sum(axis=0))))


def _has_priority(stretches: Records) -> Mask:
    """Which N x 2 ends are those of the one road that is greater than all others at their node."""
    nodes = stretches["nodes"]
    rank = (2 * (stretches["main"] & ~stretches["link"]) + (stretches["kind"] != Road.BYWAY))[:, None]
    highest = np.zeros(nodes.max() + 1, np.intp)
    np.maximum.at(highest, nodes, rank)
    is_top = rank == highest[nodes]
    return is_top & (np.bincount(nodes.ravel(), is_top.ravel())[nodes] == 2)


def _lay_out(features: mapped.MapFeatures, side: DrivingSide) -> Records:
    """Every road as STRETCHes in its final place, with all but `heights` and what `drivable` fills in."""
    stretches = find_stretches(features)
    widths.give_usual_widths(stretches)
    if len(stretches := junctions.tidied(stretches)):
        stretches = with_mini_roundabouts(stretches, features, side)
        widths.give_usual_widths(stretches)
        widths.move_apart(stretches, features.footprints)
        widths.fit_widths(stretches, features.footprints)
    if len(stretches := junctions.tidied(stretches)):
        junctions.give_setbacks(stretches)
    return stretches


def _close_pavements(
    roads: RoadNetwork, footprints: mapped.MapLayer, asphalt: Geometries, heights: Floats
) -> None:
    """A side has no block, and so no walkers, where its pavement runs into a wall or along another road.

    `heights` are those of both ends of each shape of `asphalt`.
    """
    sides = np.flatnonzero(roads.edges["blocks"].ravel() >= 0)
    ends = roads.pavements.reshape(-1, 2)[sides]
    lines = as_lines(ends)
    side, shape = shapely.STRtree(asphalt).query(lines, "intersects")
    own = roads.nodes["height"][roads.edges["nodes"]][sides[side] // 2]
    apart = np.maximum(
        own.min(axis=1) - heights[shape].max(axis=1), heights[shape].min(axis=1) - own.max(axis=1)
    )
    side, shape = side[apart < ONE_LEVEL], shape[apart < ONE_LEVEL]
    samples = lerp(ends[side, :1], ends[side, 1:], np.linspace(0, 1, 9))
    crossed = np.zeros((len(ends), samples.shape[1]), bool)
    np.logical_or.at(crossed, side, shapely.intersects_xy(asphalt[shape, None], samples.real, samples.imag))
    closed = crossed.mean(axis=1) > MOST_CROSSED
    closed[footprints.tree.query(lines, "dwithin", WALKER)[0]] = True
    roads.edges["blocks"][np.divmod(sides[closed], 2)] = -1


def measure_forecourts(buildings: Buildings, highways: Highways, footprints: mapped.MapLayer) -> None:
    """Note how far each door is from a pavement that lies clear ahead of it, for those who walk there."""
    records, outlines, roads = buildings.records, buildings.outlines, highways.roads
    if not roads:
        return
    entered = np.flatnonzero(records["entrance_edge"] >= 0)
    doors, outward = (
        from_pairs(doorsteps(buildings)),
        from_pairs(outlines.normals[records["entrance_edge"][entered]]),
    )
    rays = as_lines(doors[:, None] + outward[:, None] * (WALKER, LONGEST_FORECOURT))
    walked = (roads.edges["pavement"] > 0) & (signals.standing_room(roads) >= 0)
    walked &= ~highways.profiles.carried[np.flatnonzero(highways.stretches["driven"])]
    paved = as_strips(roads.mouths[walked], (roads.edges["width"] + 2 * roads.edges["pavement"])[walked])
    door, edge = shapely.STRtree(paved).query(rays, "intersects")
    gaps = shapely.distance(as_points(doors[door]), shapely.intersection(rays[door], paved[edge]))
    reach = np.full(len(doors), np.inf)
    np.fmin.at(reach, door, gaps)
    near = np.flatnonzero(np.isfinite(reach) & (reach > 2 * WALKER))
    paths = as_lines(doors[near, None] + outward[near, None] * np.stack([0 * near + WALKER, reach[near]], 1))
    clear = near[~footprints.meets(paths)]
    records["forecourt"][entered[clear]] = reach[clear]
