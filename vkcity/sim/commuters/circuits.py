"""Closed circuits over the roads. No lane belongs to two, and cars only go straight on or follow the kerb.

So nobody ever merges, and two circuits can meet only where both go straight across a junction. A local
circuit keeps to the kerb in one district. A ring takes the inner lane of the avenues round a square of them.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Mask, Seeds
from vkcity.model.polygons import starts_of
from vkcity.util.hashing import derive, uniform
from vkcity.world.city.lattice import Patch
from vkcity.world.city.plan import Plan
from vkcity.world.roads.lanes import DrivingSide, Lanes
from vkcity.world.roads.network import RoadNetwork

RING = 3  # Districts along each side. Rings start on every third diagonal, and so fill each inner lane once.
THROUGH_SHARE = 0.75  # Of a district's inner junctions. At the others everyone follows the kerb.
NOWHERE = -1


class Circuits(NamedTuple):
    ids: Seeds
    starts: Indices
    is_ring: Mask
    lanes: Lanes  # In the order in which they are driven, circuit by circuit.
    is_crossed: Mask  # For each lane, whether another circuit may cut across at its end.

    @property
    def owner(self) -> Indices:
        return np.repeat(np.arange(len(self.ids)), np.diff(self.starts))

    @property
    def following(self) -> Indices:
        found = np.arange(len(self.is_crossed)) + 1
        found[self.starts[1:] - 1] = self.starts[:-1]
        return found


def central_nodes(roads: RoadNetwork, radius: float) -> Mask:
    return np.hypot(*roads.nodes["position"].T) <= radius


def find_circuits(roads: RoadNetwork, plan: Plan, patch: Patch, corners: Patch, radius: float) -> Circuits:
    """The local circuits of a patch's districts, and the rings whose north-west districts are in `corners`.

    The plan must hold them all. Any that would touch a junction within the radius, or go the wrong way
    along a one-way street, is left out.
    """
    router, counts = _CircuitRouter(roads, plan, radius), roads.halves.lanes
    ids = derive(roads.edges["id"][:, None], (0, 1)).ravel()
    local, ring = router.local_steps(patch), router.ring_steps(corners)
    kinds = [_cycles(steps, ids) for steps, _ in (local, ring)]
    cycles = kinds[0] + kinds[1]
    half = np.array([each for cycle in cycles for each in cycle], np.intp)
    starts, is_ring = starts_of([len(cycle) for cycle in cycles]), np.arange(len(cycles)) >= len(kinds[0])
    inner = np.repeat(is_ring, np.diff(starts))
    lanes = roads.lanes.take(starts_of(counts)[half] + np.where(inner, 0, counts[half] - 1))
    is_crossed = np.where(inner, ring[1][half], local[1][half])
    return Circuits(derive(ids[half[starts[:-1]]], "circuit", is_ring), starts, is_ring, lanes, is_crossed)


class _CircuitRouter:
    """Gives the half-edge that a circuit takes after each, or NOWHERE, and whether others cross it there."""

    def __init__(self, roads: RoadNetwork, plan: Plan, radius: float) -> None:
        self._roads, self._districts, halves = roads, plan.grid.districts, roads.halves
        self._every, self._node = np.arange(len(halves.lanes)), halves.nodes[:, 1]
        self._block, self._turn = block, turn = halves.kerb_block, halves.kerb_turn
        self._district = np.where(block < 0, NOWHERE, plan.blocks["district"][block])
        self._is_open = (block >= 0) & (halves.lanes > 0) & ~central_nodes(roads, radius)[self._node]
        self._phase = phase = roads.edges["phase"].repeat(2)
        self._ahead = np.where(phase[turn] == phase, turn, turn[turn ^ 1])

    def local_steps(self, patch: Patch) -> tuple[Indices, Mask]:
        block, node, district = self._block + 1, self._node, self._district
        is_live = np.bincount(block, ~self._is_open)[block] == 0
        is_inner = is_live & (district == district[self._every ^ 1])
        is_through = np.bincount(node, is_inner)[node] == 4
        is_through &= uniform(self._roads.nodes["id"][node], "through") < THROUGH_SHARE
        is_live &= patch.holds(self._districts["column"], self._districts["row"])[district]
        return np.where(is_live, np.where(is_through, self._ahead, self._turn), NOWHERE), is_through

    def ring_steps(self, corners: Patch) -> tuple[Indices, Mask]:
        column, row = (self._districts[name][self._district] for name in ("column", "row"))
        # Rings run clockwise where cars keep right, and anticlockwise where they keep left.
        is_south_or_west = self._every % 2 == (self._roads.side == DrivingSide.RIGHT)
        top, left = row - (RING - 1) * is_south_or_west, column - (RING - 1) * ~is_south_or_west
        west = np.where(self._phase == 1, column - (column - top) % RING, left)
        north = np.where(self._phase == 1, top, row - (row - left) % RING)
        is_live = self._is_open & (self._roads.halves.lanes > 1) & corners.holds(west, north)

        def is_same_ring(other: Indices) -> Mask:
            return is_live & is_live[other] & (west == west[other]) & (north == north[other])

        goes_on = is_same_ring(self._ahead) & (self._phase[self._ahead] == self._phase)
        steps = np.where(goes_on, self._ahead, np.where(is_same_ring(self._turn), self._turn, NOWHERE))
        return steps, goes_on & (self._district != self._district[self._ahead])


def _cycles(steps: Indices, ids: Seeds) -> list[list[int]]:
    """The closed loops. Each starts at its lowest id, so it is the same whatever was planned with it."""
    onward, found = steps.tolist(), []
    live = np.flatnonzero(steps != NOWHERE)
    for first in live[np.argsort(ids[live], kind="stable")].tolist():
        cycle, half = [], first
        while half != NOWHERE and onward[half] != NOWHERE:
            cycle.append(half)
            onward[cycle[-1]], half = NOWHERE, onward[half]
        if cycle and half == first:
            found.append(cycle)
    return found
