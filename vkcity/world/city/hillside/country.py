"""The cells of a bounded city's lattice that have no roads of their own: fields over the hills."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from vkcity.arrays import Indices
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, inset, sides
from vkcity.world.city import paving
from vkcity.world.city.districts import grid_key
from vkcity.world.city.hillside import land
from vkcity.world.city.hillside.grading import (
    BACKSTOP,
    Facets,
    GradedQuads,
    Profile,
    mouths_beside,
    points_in,
    side_beside,
    subdivide,
)
from vkcity.world.city.lattice import RIVER_ROW, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.relief import CityRelief
from vkcity.world.ground import covers
from vkcity.world.ground.covers import SHEET_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, floors, skirts, slopes, solid
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.roads.network import RoadNetwork

STEPS = 4  # Along each side of a cell.
LANDING = 16.0  # Metres for which a side stays level from a junction: past the kerb of the widest road.
SKIRT = 6.0  # Metres down from the edge of the town, whose far levels of detail may lie lower.
# The column and the row across each side of a cell, and those of the cells that share each of its corners.
ACROSS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
AT_CORNER = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])[:, None] - np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Countryside:
    """Those of a plan's patch. They lie on the relief, and beside the town they meet its roads."""

    def __init__(self, plan: Plan, roads: Callable[[], RoadNetwork], relief: CityRelief) -> None:
        """`roads` is called only if a cell touches the town."""
        self._plan, self._roads, self._relief = plan, roads, relief
        column, row = plan.patch.within(Patch.about_middle(plan.lattice.reach)).cells()
        is_open = (row != RIVER_ROW) & ~plan.has_roads(column, row)
        self._column, self._row = column, row = column[is_open], row[is_open]
        self._quads = plan.lattice.quads(column, row)
        around = column[:, None, None] + AT_CORNER[..., 0], row[:, None, None] + AT_CORNER[..., 1]
        self._has_junction = np.asarray(plan.has_roads(*around).any(axis=2))  # For each cell's corners.
        self._edging = np.flatnonzero(self._has_junction.any(axis=1))

    @cached_property
    def ground(self) -> Ground:
        return TriangulatedGround(*Facets.join([self._far, *self._near])[1:], self._relief)

    def batches(self) -> list[Batch]:
        ids, group = np.unique(paving.sheet_ids(self._plan, self._column, self._row), return_inverse=True)
        cell, points, heights = Facets.join([self._far, *self._near])
        fields = slopes(
            group[cell], points, heights + SHEET_HEIGHT, covers.FIELDS, normals=self._relief.normals
        )
        cell, ends, heights = land.open_edges(Facets.join(self._near or [self._far]))
        edges = skirts(group[cell], ends, heights + SHEET_HEIGHT, SKIRT, covers.FIELDS)
        backstop = floors(group, self._quads, BACKSTOP, covers.FIELDS)
        return [
            replace(
                solid(Surfaces(ids, [[fields, edges, backstop]]), Label.GROUND), layers=self._relief.layers
            )
        ]

    @cached_property
    def _far(self) -> Facets:
        cell, points = _grids(self._quads, np.flatnonzero(~self._has_junction.any(axis=1)))
        points = points[:, [2, 1, 0, 3, 2, 0]].reshape(-1, 3)
        return Facets(cell.repeat(2), points, self._relief.under(points))

    @cached_property
    def _near(self) -> list[Facets]:
        """The fields of the cells that touch the town, and the ground under its outermost roads."""
        if not len(self._edging):
            return []
        quads = self._graded()
        cell, points = _grids(quads.inner, np.arange(len(self._edging)))
        fields = land.draped(quads, cell, land.fitted(points, land.rims(quads)[cell]), 0).facets
        side, points, heights = quads.roadbeds
        beds = Facets(self._edging[side // 4], points[:, ::-1], heights[:, ::-1])
        return [fields._replace(owner=self._edging[fields.owner]), beds]

    def _graded(self) -> GradedQuads:
        plan, roads, outer = self._plan, self._roads(), self._quads[self._edging]
        edge = np.flatnonzero(roads.edges["blocks"].min(axis=1) < 0)
        districts = plan.grid.districts[plan.blocks["district"][roads.edges["blocks"][edge].max(axis=1)]]
        facing = side_beside(districts["quad"], roads.ends[edge].mean(axis=1))
        wanted = grid_key(districts["column"] + ACROSS[facing, 0], districts["row"] + ACROSS[facing, 1])
        keys = grid_key(self._column, self._row)[self._edging]
        met = np.isin(wanted, keys)
        edge, side = edge[met], 4 * np.searchsorted(keys, wanted[met]) + (facing[met] + 2) % 4
        half_widths = np.zeros(outer.size)
        half_widths[side] = roads.edges["width"][edge] / 2
        parts = mouths_beside(roads, edge, side), self._along_fields(outer, np.flatnonzero(half_widths == 0))
        knots = Profile.join(*parts)
        kerb = inset(outer, half_widths.reshape(-1, 4))
        return GradedQuads(outer, kerb, kerb, knots, self._relief)

    def _along_fields(self, outer: Points, side: Indices) -> Profile:
        """The knots of these sides, which have no road. The cells on both hands find the same ones."""
        start, way = outer.ravel()[side, None], sides(outer).ravel()[side, None]
        points = start + way * np.linspace(0, 1, STEPS + 1)
        heights, has_junction = self._relief.under(points), self._has_junction[self._edging]
        landing = (LANDING * way / np.abs(way))[:, 0]
        points[:, 0] += landing * has_junction.ravel()[side]
        points[:, -1] -= landing * np.roll(has_junction, -1, axis=1).ravel()[side]
        return Profile(side.repeat(STEPS + 1), points.ravel(), heights.ravel())


def _grids(quads: Points, chosen: Indices) -> tuple[Indices, Points]:
    """The chosen quads cut into STEPS x STEPS: each part's quad, and its corners."""
    part, u, v = subdivide(np.full((len(chosen), 2), STEPS))
    return chosen[part], points_in(quads[chosen[part]], u, v)
