"""The walls that face a street, and the placing of instances on them."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.polygons import quarter_turn
from vkcity.world.buildings.masses import Masses, stand, triples


class Fronts:
    """Some ground-floor walls that have windows. Every array has an entry for each wall.

    Bays are counted from an edge's first point, which is on the right as seen from outside.
    """

    def __init__(self, masses: Masses, edges: Indices) -> None:
        self.masses, self.edges = masses, edges
        self.shape = masses.outlines.owner[edges]
        self.records = masses.buildings.records.take(masses.building[self.shape])
        self.id, self.floor_height = masses.id[self.shape], self.records["floor_height"].copy()
        self.bays = masses.buildings.bays[edges].astype(np.int64)
        self.length = masses.outlines.lengths[edges]
        self.bay_width = self.length / np.maximum(self.bays, 1)
        has_door = self.records["entrance_edge"] == edges
        self.door_bay = np.where(has_door, self.records["entrance_bay"].astype(np.int64), -1)

    def hang(
        self,
        walls: Indices,
        along: ArrayLike,
        up: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        depth: ArrayLike,
    ) -> Records:
        """Instances with their backs to these walls and their +Z outwards.

        `along` is the fraction of the wall's length to each one's centre; `up` is metres to its underside.
        """
        outlines, edges = self.masses.outlines, self.edges[walls]
        outward = outlines.normals.take(edges, axis=0)
        at = outlines.points.take(edges, axis=0)
        at += outlines.edges.take(edges, axis=0) * np.reshape(along, (-1, 1))
        at += outward * np.reshape(depth, (-1, 1)) / 2
        bottom = self.masses.bottom[self.shape[walls]] + up
        return stand(self.id[walls], at, bottom, -quarter_turn(outward), triples(width, height, depth))

    def middle_of(self, walls: Indices, bay: ArrayLike, span: ArrayLike = 1) -> Floats:
        """The fraction of each wall's length at the middle of `span` bays that start at `bay`."""
        return np.add(bay, np.divide(span, 2)) / self.bays[walls]


def entrance_edges(masses: Masses) -> Indices:
    edges = masses.buildings.records["entrance_edge"]
    return edges[edges >= 0]


def street_edges(masses: Masses, corner_buildings: Mask) -> Indices:
    """Entrance walls and, on rectangles that are `corner_buildings`, the windowed walls beside them."""
    fronts = entrance_edges(masses)
    outlines = masses.outlines
    shapes = outlines.owner[fronts]
    turning = fronts[(corner_buildings & masses.is_rectangle)[shapes]]
    sides = np.concatenate([outlines.preceding[turning], outlines.following[turning]])
    return np.concatenate([fronts, sides[masses.buildings.bays[sides] > 0]])
