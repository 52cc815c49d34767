"""Places along the kerbs, far enough apart that whatever stands on one is clear of the next."""

from enum import IntEnum

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform
from vkcity.world.city.zoning import RURAL, Land
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork

PITCH = 7.5
END_CLEARANCE = sections.STOP_LINE + 1.0  # Left free for the crossing and the traffic light.
LAMP_SPACING = np.array([62.0, 42.0, 42.0, 30.0])  # By Road. Avenues have pairs; on streets they alternate.
TREE_LINED = np.array([0.0, 0.4, 0.85, 1.0])  # The share of each kind of road.


class KerbUse(IntEnum):
    FREE = 0
    LAMP = 1
    TREE = 2


SPOT = np.dtype([
    ("id", "u4"),
    ("point", "c16"),  # On the kerb.
    ("inward", "c16"),  # Away from the road.
    ("road", "u1"),
    ("land", "u1"),
    ("use", "u1"),
])  # fmt: skip


def make_spots(roads: RoadNetwork, blocks: Records, which: Mask) -> Records:
    """A SPOT for each place along the kerbs of the chosen edges, except in open country."""
    beside = roads.edges["blocks"]
    edge, side = np.nonzero(which[:, None] & (beside >= 0) & ~np.isin(blocks["land"][beside], RURAL))
    edges, heading, (start, end) = roads.edges[edge], roads.headings[edge], roads.mouths[edge].T
    land, inward = blocks["land"][beside[edge, side]], 1j * heading * (2 * side - 1)
    usable = np.abs(end - start) - 2 * END_CLEARANCE
    counts = np.maximum(usable // PITCH, 0).astype(np.intp)
    line, number = spread(counts)
    first = start + inward * edges["width"] / 2 + heading * END_CLEARANCE
    spots = np.zeros(len(line), SPOT)
    spots["id"] = derive(derive(edges["id"], "kerb", side)[line], number)
    spots["point"] = first[line] + (heading * usable / np.maximum(counts, 1))[line] * (number + 0.5)
    spots["inward"], spots["road"], spots["land"] = inward[line], edges["kind"][line], land[line]

    lined = (uniform(edges["id"], "trees") < TREE_LINED[edges["kind"]]) & ~edges["bridge"]
    spots["use"][(lined & (land != Land.INDUSTRY))[line] & (number % 2 == 0)] = KerbUse.TREE
    lengths = np.abs(end - start) + edges["setbacks"].sum(axis=1)
    spots["use"][_lamp_spots(edges, side, lengths, counts)] = KerbUse.LAMP
    return spots


def _lamp_spots(edges: Records, side: Indices, lengths: Floats, counts: Indices) -> Indices:
    lamps = np.minimum(np.maximum(np.round(lengths / LAMP_SPACING[edges["kind"]]), 1), counts)
    line, number = spread(lamps)
    lit = (edges["kind"][line] >= sections.Road.AVENUE) | ((number + side[line] + edges["id"][line]) % 2 == 0)
    spot = ((number + 0.5) / lamps[line] * counts[line]).astype(np.intp)
    spot = np.minimum(spot | 1, counts[line] - 1)  # Trees have the even ones.
    return ((np.cumsum(counts) - counts)[line] + spot)[lit]
