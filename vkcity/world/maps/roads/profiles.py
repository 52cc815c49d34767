"""The heights of a map's roads, and of the other ways near its bridges.

Two least-squares fits give them. The first lays every road smoothly on the ground, with bridges and tunnels
straight from end to end. The second finds the lift from there, up or down, by which each clears what it
crosses.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask
from vkcity.formats.scenery import Way
from vkcity.model.fitting import Terms, fit
from vkcity.model.grouping import pairs_by
from vkcity.model.plane import dot, unit
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapFeatures, MapLayer, as_points
from vkcity.world.maps.roads.links import Links, Stations, nearest_along

# For each Way up to RAILWAY: main road, street, drive, mall, path and railway.
HILL_GRADE = np.array([0.10, 0.16, 0.25, 0.25, 0.6, 0.08])  # The steepest that it follows the ground,
RAMP_GRADE = np.array([0.08, 0.10, 0.12, 0.12, 0.2, 0.05])  # and that it climbs to a bridge.
HEADROOM = np.array([5.0, 5.0, 4.2, 3.2, 2.8, 5.8])  # Metres that it needs under a deck.
DECK_DEPTH = np.array([1.3, 1.1, 0.8, 0.6, 0.5, 1.3])  # From the top of its own deck to the underside.

STEEPER = 0.03  # What a ramp on a hill may add to its way's grade there.
FLYOVER = 6.3  # The usual rise of a ramp.
HUMP = 0.03  # A deck that crosses nothing still rises from its abutments at this grade, up to FLYOVER.
# Of a tunnel's road under the ground, and the grade from one to the other.
PORTAL_DEPTH, TUNNEL_DEPTH, DIVE = 6.0, 9.0, 0.04
UNDER_BUILDINGS = 6.5  # From the lowest ground round one.
ROOF_ROOM, HIGHEST_CLEARED = 1.5, 18.0  # Over a roof, for what stands on it, and in all.
TUNNEL_WALL = 1.5  # What a tunnel needs beside its carriageway.
WING = 2.5  # And an abutment.
LEAST_LIFT = 0.15  # Any less is none.
GRADED_PORTAL = 2.0  # Hills are graded to the last link before a tunnel if it is sunk by less than this.
DEEPEST_CUTTING = 10.0

# Metres over which bends, slopes and steepness outweigh the ground.
SMOOTHING, TAUTNESS, FIRMNESS = 20.0, 6.0, 150.0
VERTICAL_CURVE = 12.0  # The same for bends in a ramp.
LEVEL_JUNCTION = 1500.0  # The weight of each arm's slope.
JUNCTION_LOAD, END_LOAD = 120.0, 250.0  # A junction, or the end of a deck, weighs so many metres of road.
SPAN_LOAD = 0.01  # What a bridge or a tunnel keeps of a road's pull towards the ground.
HELD = 1000.0  # The weight of what must hold, beside weights of about 1 for each metre of road.
GIVE = 0.5  # A bound that cannot always hold pulls no harder once it is missed by this many metres.
STEP = 0.1  # Nor does the tie between two carriageways, or it would take the headroom of a third.
STUCK = 1.5  # Metres of missing headroom.
STRAIGHT_ON = -0.8  # The cosine between two arms of a junction that are one road.
MEDIAN = 3.0  # Carriageways with less than this between them lie at one level,
ONE_LEVEL = 2.0  # unless ramps have set them this far apart in height.
JOINED = 4.0  # The farthest that a road's links lie from a node that it shares with a path.
HILL_ROUNDS, RAMP_ROUNDS, SETTLING_ROUNDS = 4, 7, 5
TOLERANCE = 1.0  # The cost of 0.35 m of missing headroom.
LONGEST_RAMP = 30.0  # In metres of rise at its steepest grade.


class Profiles(NamedTuple):
    heights: Floats  # The y of each node.
    # Which links and which junctions a structure carries: bridges, tunnels, and ramps that lead to them.
    carried: Mask
    carried_nodes: Mask
    tunnels: Mask  # The map's, and their approaches for as far as those lie too deep to be open.


def solve_profiles(links: Links, ground: Ground, features: MapFeatures) -> Profiles:
    base, lifts = np.full(links.node_count, float(ground.span[0])), np.zeros(links.node_count)
    if links.order.any() or (links.node_count and not ground.is_level):
        solver = _Solver(links, ground)
        base = base if ground.is_level else solver.on_hills()
        lifts = solver.lifts(base, features) if links.order.any() else lifts
        lifts[np.abs(lifts) < LEAST_LIFT] = 0
    heights, lifts, tunnels = base + lifts, lifts[links.nodes], links.records["tunnel"]
    bridges = links.records["bridge"]
    depths = (ground.under(links.ends) - heights[links.nodes]).min(axis=1)
    tunnels = tunnels | links.joined((depths > DEEPEST_CUTTING) & links.is_road & ~bridges, tunnels)
    carried = tunnels | bridges
    if ground.is_level:  # It is not graded, so every ramp is a structure, with the junction at its foot.
        carried |= lifts.any(axis=1) & (links.is_road | links.leads_to_bridge)
        return Profiles(heights, carried, links.touched(carried) > 0, tunnels)
    # Hills are graded to a road's ramp, unless that would bury another road or bare a tunnel.
    crossing = np.concatenate([at.link for at in links.crossings])
    carried[crossing] |= links.order[crossing] != 0
    carried |= np.isin(links.nodes, _cramped_abutments(links, heights)).any(axis=1)
    carried |= (lifts.min(axis=1) < -GRADED_PORTAL) & (links.touched(tunnels)[links.nodes].max(axis=1) > 0)
    # Other ways lie on the land, except where they rise from it to a bridge of theirs.
    carried |= links.joined((lifts.max(axis=1) > 0) & (depths < 0) & links.leads_to_bridge, bridges)
    return Profiles(heights, carried, links.touched(~carried) == 0, tunnels)


def _cramped_abutments(links: Links, heights: Floats) -> Indices:
    """The nodes at which roads' bridges end so near a road below that an abutment would stand in it."""
    records, width = links.records, links.records["width"]
    at = links.stations(records["bridge"] & links.is_road, 0, 1)
    nodes = links.nodes[records["bridge"] & links.is_road].ravel()
    index, below, gap = links.near(at, (width[at.link] + width.max()) / 2 + WING)
    is_cramped = gap < (width[at.link[index]] + width[below.link]) / 2 + WING
    is_cramped &= links.is_road[below.link] & ~records["tunnel"][below.link]
    return nodes[index[is_cramped & (heights[nodes[index]] - links.values(below, heights) > 2 * ONE_LEVEL)]]


class _Solver:
    def __init__(self, links: Links, ground: Ground) -> None:
        self.links, self.ground, records = links, ground, links.records
        self.way, self.is_road = links.way, links.is_road
        self.spans = records["bridge"] | records["tunnel"]
        self.slopes = np.array([-1, 1]) / links.lengths[:, None]
        self.is_junction = links.touched(self.is_road & ~self.spans) > 2
        self.load = np.where(self.spans, SPAN_LOAD, 1) * links.lengths
        self.one, self.other, self.gap = self._side_by_side()
        self.joins = self._joins()

    def on_hills(self) -> Floats:
        links, way = self.links, self.way
        at = links.stations(True, 1 / 6, 1 / 2, 5 / 6)
        heights = self._ground(at)
        taut = links.lengths * TAUTNESS**2 + LEVEL_JUNCTION * self.is_junction[links.nodes].sum(axis=1)
        alike = links.order[self.one.link] == links.order[self.other.link]
        terms = [
            self._at(
                at, heights, heights, self.load[at.link] / 3 * np.where(self.spans[at.link], SPAN_LOAD, 1)
            ),
            Terms(links.nodes, self.slopes, 0, 0, taut),
            Terms(links.nodes, self.slopes, -HILL_GRADE[way], HILL_GRADE[way], links.lengths * FIRMNESS**2),
            self._bends(SMOOTHING**4),
            self._tied(*self.joins, HELD),
            self._beside(alike, HELD / 5, HELD / 100),
        ]
        start = np.zeros(links.node_count)
        start[links.nodes] = self.ground.under(links.ends)
        return fit(terms, start, HILL_ROUNDS)

    def lifts(self, base: Floats, features: MapFeatures) -> Floats:
        """A ramp is a taut string under its own weight, so it leaves the ground as a parabola."""
        links, records, one, other = self.links, self.links.records, self.one, self.other
        grade, slope = RAMP_GRADE[self.way], (base[links.nodes] * self.slopes).sum(axis=1)
        limit = grade if self.ground.is_level else np.maximum(np.abs(slope), HILL_GRADE[self.way] + STEEPER)
        loads = self.load[:, None] / 2 + JUNCTION_LOAD / 3 * self.is_junction[links.nodes]
        # A deck that the map's edge cuts comes down there, rather than end in the air.
        is_cut = (links.touched(np.ones(len(grade), bool)) == 1)[links.nodes]
        loads += END_LOAD * is_cut * (records["bridge"] & (self.is_road | (self.way == Way.RAILWAY)))[:, None]
        loads = np.bincount(links.nodes.ravel(), (loads * (grade**2 / (2 * FLYOVER))[:, None]).ravel())
        each, close = np.arange(links.node_count)[:, None], LEAST_LIFT / 3
        crossings = self._clear(*self._crossings(), base)
        terms = [
            Terms(each, np.ones(each.shape), 0, 0, loads / close, linear_from=close),
            Terms(links.nodes, self.slopes, 0, 0, links.lengths),
            Terms(links.nodes, self.slopes, -limit - slope, limit - slope, links.lengths * HELD / 10),
            self._bends(VERTICAL_CURVE**2),
            self._tied(*self.joins, 1),
            self._above_ground(base),
            self._under_ground(base),
            self._under_buildings(base, features.footprints),
            self._over_buildings(base, features),
        ]
        is_seed = links.touched(links.order != 0) > 0
        free = nearest_along(links.nodes, links.lengths * grade, LONGEST_RAMP * ~is_seed) < LONGEST_RAMP
        twins = self.spans[one.link] & (links.order[one.link] == links.order[other.link])
        lifts = fit(
            [*terms, crossings, self._beside(twins, 1, 0.05)], np.zeros(links.node_count), RAMP_ROUNDS, free
        )

        # Layers do not say which roads merge, and which lie one over another. These first heights do.
        rise = links.values(one, base + lifts) - links.values(other, base + lifts)
        top, bottom = one.where(rise > 0, other), other.where(rise > 0, one)
        covers = records["bridge"][top.link] & (self.gap < 0)
        covers |= records["tunnel"][bottom.link] & (self.gap < TUNNEL_WALL)
        covers &= (np.abs(rise) >= ONE_LEVEL) & (links.order[top.link] > links.order[bottom.link])
        level = self._beside(twins | (np.abs(rise) < ONE_LEVEL), 3, 0.1)
        wanted = -level.sums(base)
        # A ramp that drags along the road that it should clear would rise for ever, unless that gives way.
        is_stuck = crossings.sums(lifts) < np.subtract(crossings.low, STUCK)
        terms += [
            crossings._replace(moves=crossings.moves | is_stuck[:, None]),
            level._replace(low=wanted, high=wanted, linear_from=STEP),
            self._clear(top.take(covers), bottom.take(covers), base)._replace(
                weight=np.where(records["bridge"][top.link[covers]], 2, 0.1), linear_from=GIVE
            ),
        ]
        return fit(terms, lifts, SETTLING_ROUNDS, free, TOLERANCE)

    def _above_ground(self, base: Floats) -> Terms:
        is_raised = self.links.records["bridge"] & (self.links.order > 0)
        at, depth = self._inside(is_raised, FLYOVER / HUMP, runs_on=False)
        least = self._ground(at) + HUMP * depth - self.links.values(at, base)
        return self._at(at, least, np.inf, 1)

    def _under_ground(self, base: Floats) -> Terms:
        buried = self.links.records["tunnel"] & (self.links.order < 0)
        at, depth = self._inside(buried, (TUNNEL_DEPTH - PORTAL_DEPTH) / DIVE)
        most = self._ground(at) - PORTAL_DEPTH - DIVE * depth - self.links.values(at, base)
        return self._at(at, -np.inf, most, 0.2)._replace(linear_from=2 * GIVE)

    def _under_buildings(self, base: Floats, buildings: MapLayer) -> Terms:
        """On a slope, a building's lowest floor may be as low as the lowest ground round it."""
        at = self.links.stations(self.links.records["tunnel"] & (self.links.order < 0), *np.linspace(0, 1, 5))
        places = as_points(self.links.points(at))
        station, building = buildings.tree.query(places, "dwithin", TUNNEL_WALL * (not self.ground.is_level))
        corners, owner = shapely.get_coordinates(buildings.shapes[building], return_index=True)
        lowest, at = np.full(len(station), np.inf), at.take(station)
        np.minimum.at(lowest, owner, self.ground.height(*corners.T))
        terms = self._at(at, -np.inf, lowest - UNDER_BUILDINGS - self.links.values(at, base), 0.02)
        return terms._replace(linear_from=GIVE)

    def _over_buildings(self, base: Floats, features: MapFeatures) -> Terms:
        """A viaduct clears low buildings. Near its ends, and at tall ones, it is taken to lead into them."""
        links, records = self.links, self.links.records
        is_viaduct = records["bridge"] & (links.order > 0) & (self.is_road | (self.way == Way.RAILWAY))
        at, depth = self._inside(is_viaduct, FLYOVER / HUMP)
        places, reach = as_points(links.points(at)), records["width"][at.link] / 2
        station, building = features.footprints.tree.query(places, "dwithin", reach)
        at, rise = at.take(station), features.tops[building] + ROOF_ROOM
        kept = rise < np.minimum(HIGHEST_CLEARED, depth[station] * RAMP_GRADE[0] + FLYOVER / 2)
        least = self._ground(at) + rise + DECK_DEPTH[self.way[at.link]] - links.values(at, base)
        return self._at(at.take(kept), least[kept], np.inf, 1)._replace(linear_from=GIVE)

    def _inside(self, which: Mask, most: float, runs_on: bool = True) -> tuple[Stations, Floats]:
        """Stations on these spans, and the metres from each to the nearer end of its span."""
        links = self.links
        at = links.stations(which, 0, 0.5, 1)
        return at, links.values(at, links.depth_into(which, most, runs_on))

    def _clear(self, upper: Stations, lower: Stations, base: Floats) -> Terms:
        """A road on the ground stays there, unless its layer says that it is the one to give way."""
        links = self.links
        terms = self._tied(upper, lower, 8)
        needed = HEADROOM[self.way[lower.link]] + DECK_DEPTH[self.way[upper.link]] - terms.sums(base)
        sinks = links.order[lower.link] < 0
        rises = ~sinks | (links.order[upper.link] != 0)
        moves = np.stack([rises, rises, sinks, sinks], axis=1)
        return terms._replace(low=needed, high=np.inf, moves=moves)

    def _crossings(self) -> tuple[Stations, Stations]:
        links, records = self.links, self.links.records
        upper, lower = links.crossings
        both_roads = self.is_road[upper.link] & self.is_road[lower.link]
        kept = both_roads | records["bridge"][upper.link] | records["tunnel"][lower.link]
        for at in (upper, lower):
            to_ends = links.lengths[at.link, None] * np.abs(at.share[:, None] - (0, 1))
            kept &= ~(links.joins[at.link] & (to_ends < JOINED)).any(axis=1)
        return upper.take(kept), lower.take(kept)

    def _side_by_side(self) -> tuple[Stations, Stations, Floats]:
        """Stations, those abreast of them on links close by, and the metres between the two carriageways."""
        links, width = self.links, self.links.records["width"]
        at = links.stations(True, 0.05, 0.5, 0.95)
        index, other, apart = links.near(at, (width[at.link] + width.max()) / 2 + MEDIAN)
        one = at.take(index)
        gap = apart - (width[one.link] + width[other.link]) / 2
        kept = (gap < MEDIAN) & (other.share > 0) & (other.share < 1)
        # Other ways follow a road only on its bridges.
        kept &= (self.way[one.link] == self.way[other.link]) | (
            self.is_road[other.link] & (self.is_road[one.link] | self.spans[one.link])
        )
        return one.take(kept), other.take(kept), gap[kept]

    def _joins(self) -> tuple[Stations, Stations]:
        """Where other ways share a node with a road: on them, and on it."""
        link, end = np.nonzero(self.links.joins)
        at = Stations(link, end.astype(float))
        index, road, gap = self.links.near(at, JOINED)
        found = np.flatnonzero(self.is_road[road.link])
        found = found[np.argsort(gap[found], kind="stable")]
        nearest = found[np.unique(index[found], return_index=True)[1]]
        return at.take(index[nearest]), road.take(nearest)

    def _bends(self, stiffness: float) -> Terms:
        """The change of slope between links that run on from one another."""
        links = self.links
        link = np.arange(len(self.way)).repeat(2)
        end = np.arange(len(link)) % 2
        node, far = links.nodes[link, end], links.nodes[link, 1 - end]
        heading, length = unit(links.ends[link, 1 - end] - links.ends[link, end]), links.lengths[link]
        one, other = pairs_by(node, node)
        onward = (np.bincount(node)[node[one]] == 2) | (dot(heading[one], heading[other]) < STRAIGHT_ON)
        one, other = one[onward & (one < other)], other[onward & (one < other)]
        columns = np.stack([far[one], node[one], far[other]], axis=1)
        factors = np.stack([1 / length[one], -1 / length[one] - 1 / length[other], 1 / length[other]], axis=1)
        return Terms(columns, factors, 0, 0, 2 * stiffness / (length[one] + length[other]))

    def _beside(self, which: Mask, overlapping: float, across_a_median: float) -> Terms:
        """Holds carriageways at one level, with one of these weights."""
        weight = np.where(self.gap[which] < 0, overlapping, across_a_median)
        return self._tied(self.one.take(which), self.other.take(which), weight)

    def _tied(self, one: Stations, other: Stations, weight: ArrayLike) -> Terms:
        """The height of one station over another. No other way moves a road."""
        a, b = self._at(one, 0, 0, weight), self._at(other, 0, 0, weight)
        follows = self.is_road[other.link] & ~self.is_road[one.link]
        moves = ~(follows[:, None] & np.array([False, False, True, True]))
        return Terms(
            np.hstack([a.columns, b.columns]), np.hstack([a.factors, -b.factors]), 0, 0, weight, moves
        )

    def _at(self, at: Stations, low: ArrayLike, high: ArrayLike, weight: ArrayLike) -> Terms:
        columns: Indices = self.links.nodes[at.link]
        return Terms(columns, np.stack([1 - at.share, at.share], axis=1), low, high, weight)

    def _ground(self, at: Stations) -> Floats:
        return self.ground.under(self.links.points(at))
