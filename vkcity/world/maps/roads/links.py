"""A map's roads and the other ways near its bridges as one graph, and where they cross or lie close."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records
from vkcity.formats.scenery import Way
from vkcity.model.grouping import components
from vkcity.model.plane import Points, cross, dot, from_pairs, lerp, pairs, part_way
from vkcity.world.ground.buckets import BucketGrid
from vkcity.world.maps.features import DETAIL, WIDTHS, MapFeatures, MapLayer
from vkcity.world.maps.roads.stretches import STRETCH, as_lines, distinct, lengths_of, levels_of, segments_of

# How far from a bridge each way may still be on a ramp,
RAMP_REACH = {Way.DRIVE: 150.0, Way.MALL: 150.0, Way.PATH: 80.0, Way.RAILWAY: 400.0}
BESIDE = 12.0  # and from any bridge it matters to piers and headroom.
LONGEST = 35.0
BUCKET_SHARE = 0.5


class Stations(NamedTuple):
    """Places on links."""

    link: Indices
    share: Floats  # Of the way from the link's first end to its second.

    def take(self, which: Mask | Indices) -> "Stations":
        return Stations(self.link[which], self.share[which])

    def where(self, which: Mask, others: "Stations") -> "Stations":
        return Stations(np.where(which, self.link, others.link), np.where(which, self.share, others.share))


class Links:
    """STRETCH records, of which the first are roads. Links that share a node have one height there."""

    def __init__(self, roads: Records, features: MapFeatures) -> None:
        on_roads = from_pairs(shapely.get_coordinates(features.of_ways(Way.MAIN_ROAD, Way.STREET)[0]))
        others, ways, leads = _other_ways(features, on_roads)
        others["nodes"] += roads["nodes"].max(initial=-1) + 1
        self.records = records = np.concatenate([roads, others])
        self.way = np.append(np.where(roads["main"], Way.MAIN_ROAD, Way.STREET), ways)
        self.is_road = self.way <= Way.STREET
        self.leads_to_bridge = np.append(np.zeros(len(roads), bool), leads)  # Of the other ways.
        self.ends, self.nodes, self.lengths = records["ends"], records["nodes"], lengths_of(records)
        self.node_count = int(self.nodes.max(initial=-1)) + 1
        self.order = levels_of(records)  # Of two that cross, the greater is above.
        # N x 2: where a way that is no road shares a point with one.
        self.joins = np.concatenate([np.zeros((len(roads), 2), bool), np.isin(others["ends"], on_roads)])

    def stations(self, which: Mask | bool, *shares: float) -> Stations:
        link = np.flatnonzero(np.full(len(self.ends), which))
        return Stations(link.repeat(len(shares)), np.tile(np.array(shares, float), len(link)))

    def points(self, at: Stations) -> Points:
        return part_way(self.ends[at.link], at.share)

    def values(self, at: Stations, of_nodes: Floats) -> Floats:
        return part_way(of_nodes[self.nodes[at.link]], at.share)

    def touched(self, which: Mask) -> Indices:
        """For each node, how many of these links end there."""
        return np.bincount(self.nodes[which].ravel(), minlength=self.node_count)

    def joined(self, which: Mask, to: Mask) -> Mask:
        """Those of these links that lead, by themselves or along others of them, to one of the links `to`."""
        part = components(self.nodes[which], self.node_count)
        return which & np.isin(part[self.nodes[:, 0]], part[self.nodes[to]])

    def near(self, at: Stations, reach: ArrayLike) -> tuple[Indices, Stations, Floats]:
        """Each other link within reach of a station: the station's index, the nearest place, and the gap."""
        points, ends = self.points(at), pairs(self.ends)
        reach = np.full(len(points), reach)
        low, high = ends.min(axis=1) - reach.max(initial=0), ends.max(axis=1) + reach.max(initial=0)
        index, link = BucketGrid(low.T, high.T, BUCKET_SHARE).query(points)
        start, end = self.ends[link].T
        share = (dot(points[index] - start, end - start) / self.lengths[link] ** 2).clip(0, 1)
        gap = np.abs(lerp(start, end, share) - points[index])
        kept = (gap <= reach[index]) & (link != at.link[index])
        return index[kept], Stations(link[kept], share[kept]), gap[kept]

    @cached_property
    def crossings(self) -> tuple[Stations, Stations]:
        """Where two links of different order cross with no node in common: on the upper, and on the lower."""
        apart, lines = np.flatnonzero(self.order), as_lines(self.ends)
        one, other = shapely.STRtree(lines).query(lines[apart])
        one = apart[one]
        kept = (self.order[one] > self.order[other]) | (self.order[other] == 0)
        kept &= ~(self.nodes[one, :, None] == self.nodes[other, None]).any(axis=(1, 2))
        pair = np.stack([one, other])[:, kept]
        upper, lower = np.where(self.order[pair[0]] > self.order[pair[1]], pair, pair[::-1])
        (a, b), (c, d) = self.ends[upper].T, self.ends[lower].T
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = np.stack([cross(c - a, d - c), cross(c - a, b - a)]) / cross(b - a, d - c)
        met = (shares.min(axis=0) >= 0) & (shares.max(axis=0) <= 1)
        return Stations(upper, shares[0]).take(met), Stations(lower, shares[1]).take(met)

    def depth_into(self, which: Mask, most: float, runs_on: bool) -> Floats:
        """For each node, the metres along these links to the nearest place where they end, up to `most`.

        A road or a railway that only stops has been cut by the map's edge. If it `runs_on`, that is no end.
        """
        is_cut = runs_on & (self.is_road | (self.way == Way.RAILWAY))
        stops = (self.touched(which) == 1) & (self.touched(~is_cut) > 0)
        starts = np.where(stops | (self.touched(~which) > 0), 0, most)
        return nearest_along(self.nodes[which], self.lengths[which], starts)


def _other_ways(features: MapFeatures, on_roads: Points) -> tuple[Records, Indices, Mask]:
    """Stretches of drives, paths and railways that are bridges, lead to one or pass one.

    Also returns the Way of each, and which do not merely pass.
    """
    layer, every = features.ways
    bridges = MapLayer(layer.shapes[every["bridge"] & (every["way"] <= Way.RAILWAY)])
    chosen = np.isin(every["way"], list(RAMP_REACH)) & (len(bridges.shapes) > 0)
    ends, line = segments_of(_straightened(layer.shapes[chosen], on_roads))
    stretches, records = np.zeros(len(ends), STRETCH), every[chosen][line]
    points, nodes = np.unique(ends, return_inverse=True)
    stretches["ends"], stretches["nodes"], way = ends, nodes.reshape(-1, 2), records["way"].astype(np.intp)
    stretches["bridge"], stretches["layer"] = records["bridge"], records["layer"] * records["bridge"]
    stretches["width"], reach = (
        np.select([way == key for key in of], [*of.values()]) for of in (WIDTHS, RAMP_REACH)
    )
    stretches["setbacks"] = np.minimum(stretches["width"] / 2, lengths_of(stretches) / 3)[:, None]

    far = np.ones(len(points))
    far[stretches["nodes"][records["bridge"]]] = 0
    is_near = nearest_along(stretches["nodes"], lengths_of(stretches) / reach, far)[stretches["nodes"]] < 1
    kept = np.flatnonzero(is_near.any(axis=1) | (bridges.room(as_lines(ends), BESIDE) < BESIDE))
    stretches, own = distinct(stretches[kept]) if len(kept) else (stretches[kept], kept)
    return stretches, way[kept[own]], is_near[kept[own]].max(axis=1, initial=False)


def _straightened(lines: Geometries, on_roads: Points) -> Geometries:
    """The lines in long segments, but with every point that they share with one another or with a road."""
    coordinates, line = shapely.get_coordinates(lines, return_index=True)
    points, corners = (
        from_pairs(coordinates),
        from_pairs(shapely.get_coordinates(shapely.simplify(lines, DETAIL))),
    )
    _, same, counts = np.unique(points, return_inverse=True, return_counts=True)
    kept = (counts[same] > 1) | np.isin(points, np.append(corners, on_roads))
    return shapely.segmentize(
        np.asarray(shapely.linestrings(coordinates[kept], indices=line[kept]), object), LONGEST
    )


def nearest_along(nodes: Indices, lengths: Floats, starts: ArrayLike) -> Floats:
    """For each node, the least of any node's start plus the way from there along N x 2 links."""
    found, back = np.array(starts, float), nodes[:, ::-1]
    while (is_nearer := (reached := found[back] + lengths[:, None]) < found[nodes]).any():
        np.minimum.at(found, nodes[is_nearer], reached[is_nearer])
    return found
