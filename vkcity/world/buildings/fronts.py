"""The walls that face a street, and how instances hang on them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Indices
from vkcity.model.polygons import quarter_turn
from vkcity.world.buildings.masses import Masses, stand, triples


class Fronts:
    """Some ground-floor walls that have windows. Every array has an entry for each.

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
    ) -> NDArray[np.void]:
        """Instances with their backs to these walls and their +Z outwards.

        `along` is a fraction of the wall, to their middles; `up` is metres, to their undersides.
        """
        outlines, edges = self.masses.outlines, self.edges[walls]
        outward = outlines.normals.take(edges, axis=0)
        at = outlines.points.take(edges, axis=0) + outlines.edges.take(edges, axis=0) * np.reshape(
            along, (-1, 1)
        )
        at += outward * np.reshape(depth, (-1, 1)) / 2
        bottom = self.masses.bottom[self.shape[walls]] + up
        return stand(self.id[walls], at, bottom, -quarter_turn(outward), triples(width, height, depth))

    def middle_of(self, walls: Indices, bay: ArrayLike, span: ArrayLike = 1) -> NDArray[np.float64]:
        """How far along its wall is the middle of `span` bays that start at `bay`."""
        return np.add(bay, np.divide(span, 2)) / self.bays[walls]


def entrance_edges(masses: Masses) -> Indices:
    edges = masses.buildings.records["entrance_edge"]
    return edges[edges >= 0]


def street_edges(masses: Masses, corner_buildings: NDArray[np.bool_]) -> Indices:
    """Entrance walls and, on rectangles that are `corner_buildings`, the windowed walls beside them."""
    fronts = entrance_edges(masses)
    outlines = masses.outlines
    shapes = outlines.owner[fronts]
    turning = fronts[(corner_buildings & masses.is_rectangle)[shapes]]
    sides = np.concatenate([outlines.preceding[turning], outlines.following[turning]])
    return np.concatenate([fronts, sides[masses.buildings.bays[sides] > 0]])
