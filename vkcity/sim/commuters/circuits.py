"""Closed circuits over the streets. No lane belongs to two, and cars go only straight on or right.

So nobody ever merges, and two circuits can meet only where both go straight across a junction. A local
circuit keeps to the kerb in one district. A ring takes the inner lane of the avenues round a square of them.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Mask, Seeds
from vkcity.model.polygons import starts_of
from vkcity.util.hashing import derive, uniform
from vkcity.world.city import City
from vkcity.world.city.lattice import Patch
from vkcity.world.roads.network import RoadNetwork

RING = 3  # Districts along each side. Rings start on every third diagonal, and so fill each inner lane once.
THROUGH_SHARE = 0.75  # Of a district's inner junctions. At the others everyone turns right.
NOWHERE = -1


class Circuits(NamedTuple):
    """Lanes in the order in which they are driven, circuit by circuit."""

    ids: Seeds
    starts: Indices
    is_ring: Mask
    way: Indices  # Twice each lane's edge, plus the end that it starts from.
    number: Indices  # From the centre line.
    is_crossed: Mask  # Whether another circuit may cut across at its end.

    @property
    def owner(self) -> Indices:
        return np.repeat(np.arange(len(self.ids)), np.diff(self.starts))

    @property
    def following(self) -> Indices:
        found = np.arange(len(self.way)) + 1
        found[self.starts[1:] - 1] = self.starts[:-1]
        return found


def stepped_nodes(streets: RoadNetwork, radius: float) -> Mask:
    return np.hypot(*streets.nodes["position"].T) <= radius


def find_circuits(city: City, patch: Patch, corners: Patch, radius: float) -> Circuits:
    """Those of a patch's districts, and the rings whose north-west districts are among `corners`.

    The city must hold them all. Any that would touch a junction within the radius is left out.
    """
    ways = _Ways(city, radius)
    local, ring = ways.local_steps(patch), ways.ring_steps(corners)
    kinds = [_cycles(steps, ways.ids) for steps, _ in (local, ring)]
    cycles = kinds[0] + kinds[1]
    way = np.array([each for cycle in cycles for each in cycle], np.intp)
    starts, is_ring = starts_of([len(cycle) for cycle in cycles]), np.arange(len(cycles)) >= len(kinds[0])
    inner = np.repeat(is_ring, np.diff(starts))
    return Circuits(
        derive(ways.ids[way[starts[:-1]]], "circuit", is_ring),
        starts,
        is_ring,
        way,
        np.where(inner, 0, ways.lanes[way] - 1),
        np.where(inner, ring[1][way], local[1][way]),
    )


class _Ways:
    """Each edge in both directions, and where each leads."""

    def __init__(self, city: City, radius: float) -> None:
        self._streets, self._districts = city.streets, city.plan.grid.districts
        edges, arms = city.streets.edges, city.streets.arms
        self._every = every = np.arange(2 * len(edges))
        self.ids, self.lanes = (
            derive(edges["id"][every // 2], every % 2),
            edges["lanes"][every // 2].astype(int),
        )
        self._phase, self._node = edges["phase"][every // 2], edges["nodes"][:, ::-1].ravel()
        self._block = edges["blocks"][:, ::-1].ravel()  # On its right.
        self._district = np.where(self._block < 0, NOWHERE, city.plan.blocks["district"][self._block])
        self._is_open = (self._block >= 0) & ~stepped_nodes(city.streets, radius)[self._node]
        leaving, before = 2 * arms.edge + arms.end, np.empty_like(every)
        before[leaving[arms.following]] = leaving
        self._right = before[every ^ 1]
        self._ahead = np.where(self._phase[self._right] == self._phase, self._right, before[self._right])

    def local_steps(self, patch: Patch) -> tuple[Indices, Mask]:
        """The way after each, and whether it is reached straight across a junction."""
        block, node, district = self._block + 1, self._node, self._district
        is_live = np.bincount(block, ~self._is_open)[block] == 0
        is_inner = is_live & (district == district[self._every ^ 1])
        is_through = np.bincount(node, is_inner)[node] == 4
        is_through &= uniform(self._streets.nodes["id"][node], "through") < THROUGH_SHARE
        is_live &= patch.holds(self._districts["column"], self._districts["row"])[district]
        return np.where(is_live, np.where(is_through, self._ahead, self._right), NOWHERE), is_through

    def ring_steps(self, corners: Patch) -> tuple[Indices, Mask]:
        column, row = (self._districts[name][self._district] for name in ("column", "row"))
        is_level, is_back = self._phase == 1, self._every % 2 == 1
        # Eastbound lanes are the north sides of rings, southbound ones their east sides, and so on round.
        top, left = row - (RING - 1) * is_back, column - (RING - 1) * ~is_back
        west = np.where(is_level, column - (column - top) % RING, left)
        north = np.where(is_level, top, row - (row - left) % RING)
        is_live = self._is_open & (self.lanes > 1) & corners.holds(west, north)

        def is_same_ring(other: Indices) -> Mask:
            return is_live & is_live[other] & (west == west[other]) & (north == north[other])

        goes_on = is_same_ring(self._ahead) & (self._phase[self._ahead] == self._phase)
        steps = np.where(goes_on, self._ahead, np.where(is_same_ring(self._right), self._right, NOWHERE))
        return steps, goes_on & (self._district != self._district[self._ahead])


def _cycles(steps: Indices, ids: Seeds) -> list[list[int]]:
    """The closed ones. Each starts at its lowest id, whichever other streets were planned with it."""
    onward, found = steps.tolist(), []
    live = np.flatnonzero(steps != NOWHERE)
    for first in live[np.argsort(ids[live], kind="stable")].tolist():
        cycle, way = [], first
        while way != NOWHERE and onward[way] != NOWHERE:
            cycle.append(way)
            onward[cycle[-1]], way = NOWHERE, onward[way]
        if cycle and way == first:
            found.append(cycle)
    return found
