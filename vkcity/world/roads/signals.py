"""Where each traffic light is in its cycle, and where cars stand to wait."""

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.model.plane import dot
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signal_cycle import CROSSING_DEPTH, CROSSING_MIDDLE, NOSE, SIGNAL_PERIOD, SIGNAL_TICK

TICKS = round(SIGNAL_PERIOD / SIGNAL_TICK)


def head_start(roads: RoadNetwork, node: Indices, phase: Indices) -> Indices:
    """How many ticks into its cycle the signal for this phase at this node is, at time 0."""
    return (roads.nodes["id"][node].astype(np.intp) + phase.astype(np.intp) * (TICKS // 2)) % TICKS


def in_step(ids: Seeds, leaders: Seeds) -> Seeds:
    """Nodes' ids, changed so that each node has the head start of the one with its leader's id."""
    return ids - ids % TICKS + leaders % TICKS


def is_junction(roads: RoadNetwork) -> Mask:
    """For each node, whether roads meet or part there."""
    return np.bincount(roads.edges["nodes"].ravel(), minlength=len(roads.nodes)) > 2


def is_free_flowing(roads: RoadNetwork) -> Mask:
    """For each node, whether it is on a roundabout, or joins nothing but motorways and tunnels."""
    edges, found = roads.edges, np.ones(len(roads.nodes), bool)
    found[edges["nodes"][(edges["kind"] != sections.Road.MOTORWAY) & ~edges["tunnel"]]] = False
    found[edges["nodes"][edges["roundabout"]]] = True
    return found


def has_crossings(roads: RoadNetwork) -> Mask:
    """For each node, whether people cross its arms and cars wait behind a stop line."""
    return (is_junction(roads) & ~is_free_flowing(roads)) | roads.nodes["signalled"]


def standing_room(roads: RoadNetwork) -> Floats:
    """For each edge, the metres in which a car's middle can stand clear of both ends and their crossings.

    Where this is negative, cars take the edge and both its nodes as one junction.
    """
    kept_free = np.where(has_crossings(roads)[roads.edges["nodes"]], sections.STOP_LINE, 0) + NOSE
    start, end = roads.mouths.T
    # Behind a car, only the crossing has to be free, and not the road up to the stop line.
    spared = (kept_free > NOSE).all(axis=1) * (sections.STOP_LINE - CROSSING_MIDDLE - CROSSING_DEPTH / 2)
    room = dot(end - start, roads.headings) - kept_free.sum(axis=1) + spared
    return np.where(roads.edges["inner"], np.minimum(room, -NOSE), room)
