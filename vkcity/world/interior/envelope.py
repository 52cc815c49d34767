"""The outer walls of a building with open floors: what stands in for its static walls, roofs and door."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vkcity.world.architecture.extrusion import local_outlines, triangulate
from vkcity.world.architecture.masses import Masses, dot, quarter_turn
from vkcity.world.architecture.selection import select
from vkcity.world.architecture.walls import wall_things
from vkcity.world.batches import Batch, Layer, Level, place
from vkcity.world.buildings import KERB_HEIGHT, STREET_DOOR_PART, Buildings
from vkcity.world.city.ground import SHEET_HEIGHT
from vkcity.world.hashing import derive
from vkcity.world.interior import windows
from vkcity.world.interior.floors import FloorPlan
from vkcity.world.interior.geometry import HIDING, SHEET, finishes_of
from vkcity.world.interior.lining import Lining, line, outline_of
from vkcity.world.interior.plan import BASEMENT, BuildingPlan
from vkcity.world.interior.rects import Rect
from vkcity.world.interior.sheets import BACK, Rects, sheet_meshes, sheet_things, whole
from vkcity.world.interior.windows import Openings, Style
from vkcity.world.materials import Label, Material, paint
from vkcity.world.meshes import VERTEX, Meshes
from vkcity.world.modelling import SECONDARY, unit_quad
from vkcity.world.polygons import Polygons

PROUD = 0.002  # Metres that walls stand out from the outline, clear of the floors that reach it.
SEAL = 0.001  # By which a reveal is larger than its hole, and deeper than its wall, on each side.
INNER_FRAMES_UNTIL = 32.0
GROUND_HEIGHTS = (KERB_HEIGHT, 0.0, SHEET_HEIGHT)


class Envelope:
    def __init__(self, buildings: Buildings, index: int, plan: BuildingPlan) -> None:
        self._plan, self._record, self._site = plan, buildings.records[index], index + 1
        self._alone = select(buildings, np.array([index]))
        self._first_shape = int(np.searchsorted(buildings.shapes["building"], np.uint32(index)))
        self._thickness = windows.thickness(self._record["facade"])
        self._openings: dict[FloorPlan, Openings] = {}
        self._linings: dict[FloorPlan, Lining] = {}
        self._roofs: dict[int, Batch] = {}

    def openings(self, floor: int) -> Openings:
        layout = self._plan.floors[floor]
        if layout not in self._openings:
            self._openings[layout] = windows.openings(layout, self._record)
        return self._openings[layout]

    def replaced_parts(self, floors: Sequence[int]) -> list[int]:
        """Those of the building's static things that `outside` and the ground floor stand in for."""
        return [shape + 1 for shape in self._by_shape(floors)] + [STREET_DOOR_PART] * (0 in floors)

    def outside(self, floors: Sequence[int]) -> list[Batch]:
        """Whole shapes, with real panes on these floors and faked ones on the rest. Floors ascend."""
        return [batch for item in self._by_shape(floors).items() for batch in self._shape(*item)]

    def inside(self, floor: int) -> list[Batch]:
        """One floor's lining, reveals and frames. A basement has none."""
        if floor == BASEMENT:
            return []
        plan, layout = self._plan, self._plan.floors[floor]
        if layout not in self._linings:
            paints = finishes_of(plan, layout).walls
            self._linings[layout] = line(
                layout, self.openings(floor), paints, self._thickness, plan.floor_height
            )
        *ends, meshes = self._linings[layout]
        left, right = map(plan.frame.to_world, ends)
        bottom, number = plan.base + floor * plan.floor_height, derive(plan.id, "lining", floor)
        things = sheet_things(left, right, bottom, plan.floor_height, id=number, label=Label.WALL)
        return [Batch(things, [Level(meshes)], Layer.PIERCED, site=self._site), *self._windows(floor, number)]

    def ground_holes(self) -> list[Batch]:
        """Panes with no wall to clear their marks, which keep the city's ground off the basement's stair."""
        plan, well = self._plan, self._plan.floors[0].well
        if BASEMENT not in plan.floors or not well:
            return []
        low, high = np.reshape(well.rect, (2, 2))
        (x, z), (width, depth) = plan.frame.to_world((low + high) / 2), high - low
        things = place([(x, y, z) for y in GROUND_HEIGHTS], size=(width, SHEET, depth), axis=plan.frame.axis)
        pane = unit_quad()
        return [Batch(things, [Level(Meshes.single(pane.vertices, np.array(BACK)))], Layer.PIERCED)]

    @cached_property
    def _masses(self) -> Masses:
        return Masses(self._alone)

    def _by_shape(self, floors: Sequence[int]) -> dict[int, list[int]]:
        """Shapes are counted from the building's first."""
        found = {}
        for shape in (shape - self._first_shape for shape in self._plan.shapes):
            _, first, count = self._alone.shapes[shape].item()[:3]
            if own := [floor for floor in floors if first <= floor < first + count]:
                found[shape] = own
        return found

    def _shape(self, shape: int, floors: list[int]) -> list[Batch]:
        plan, shell = self._plan, self._plan.floors[floors[0]].shell
        _, first, count, bottom, top = self._alone.shapes[shape].item()[:5]
        holes = [self.openings(floor) for floor in floors]
        edges, bounds, styles = (np.concatenate(column) for column in zip(*holes, strict=True))
        bounds[:, 1::2] += (
            np.repeat(np.subtract(floors, first), [len(own.edges) for own in holes])[:, None]
            * plan.floor_height
        )
        # From outside, an edge's first point is on the right.
        bounds = bounds[:, [2, 1, 0, 3]] / (-1, top - bottom, -1, top - bottom) + (1, 0, 1, 0)

        def sheets(out: float) -> NDArray[np.void]:
            outline = outline_of(shell)
            right, left = (
                points + outline.normals * out for points in (outline.points, outline.points + outline.edges)
            )
            things = sheet_things(*map(plan.frame.to_world, (left, right)), bottom, top - bottom, id=plan.id)
            things["label"], things["paint"] = Label.BUILDING, self._masses.wall_paint[shape]
            things["grid"] = [(edge.bays, 0, count, first) for edge in shell.edges]
            return things

        walls, glazed = sheets(PROUD), styles != Style.DOORWAY
        walls["size"][:, 0] += 2 * PROUD
        panes = Rects(edges, (bounds - (0.5, 0, 0.5, 0)), 0)
        panes.bounds[:, ::2] = panes.bounds[:, ::2] * (1 - 2 * PROUD / walls["size"][edges, :1]) + 0.5
        glass = sheet_meshes(len(walls), Rects(edges[glazed], bounds[glazed]))
        behind = sheets(-windows.recess(self._record["facade"]))[glass.table["index_count"] > 0]
        return [
            Batch(walls, [Level(sheet_meshes(len(walls), whole(len(walls)), panes))], Layer.PIERCED),
            Batch(behind, [Level(glass)], Layer.GLASS),
            self._roof(shape, first + count),
        ]

    def _roof(self, shape: int, floor_above: int) -> Batch:
        if shape not in self._roofs:
            masses, chosen = self._masses, np.array([shape])
            outline = local_outlines(masses, chosen)
            if floor_above in self._plan.floors and (well := self._plan.floors[0].well):
                outline = self._pierced(outline, shape, well.rect)
            things = wall_things(masses, chosen)
            vertices = np.zeros(len(outline.points), VERTEX)
            unit = np.clip(outline.points / things["size"][0, ::2], -0.5, 0.5)
            vertices["position"][:, ::2], vertices["uv"] = unit, unit * (1, -1) + 0.5
            vertices["normal"][:, 1], vertices["paint"] = 1, SECONDARY
            things["position"][:, 1], things["size"][:, 1] = masses.top[shape], SHEET
            self._roofs[shape] = Batch(
                things, [Level(Meshes.single(vertices, triangulate(outline)[:, ::-1]))], HIDING
            )
        return self._roofs[shape]

    def _pierced(self, outline: Polygons, shape: int, well: Rect) -> Polygons:
        """A roof runs on under the shape above it, and must let the stair through."""
        x0, z0, x1, z1 = well
        hole = (
            self._plan.frame.to_world([(x0, z0), (x0, z1), (x1, z1), (x1, z0)]) - self._masses.centre[shape]
        )
        axis = self._masses.axis[shape]
        points = np.concatenate(
            [outline.points, np.column_stack([dot(hole, axis), dot(hole, quarter_turn(axis))])]
        )
        return Polygons(
            points, np.append(outline.ring_starts, len(points)), np.array([0, len(outline.ring_starts)])
        )

    def _windows(self, floor: int, lining_id: NDArray[np.uint32]) -> list[Batch]:
        plan, (edges, bounds, styles) = self._plan, self.openings(floor)
        outline, (start, sill, end, head) = outline_of(plan.floors[floor].shell), bounds.T
        lengths, ways = outline.lengths[edges], outline.edges[edges]
        middles = outline.points[edges] + ways * (start + end)[:, None] / 2
        middles -= outline.normals[edges] * (self._thickness - PROUD) / 2
        position = np.insert(
            plan.frame.to_world(middles), 1, plan.base + floor * plan.floor_height + sill - SEAL, axis=1
        )
        size = np.column_stack(
            [(end - start) * lengths, head - sill, np.full(len(edges), self._thickness + PROUD)]
        )
        axis = plan.frame.origin - plan.frame.to_world(ways / lengths[:, None])
        outer = place(
            position, size=size + 2 * SEAL, axis=axis, mesh=styles, id=plan.id, label=Label.BUILDING
        )
        frames = windows.frame_colours(self._record, styles)
        outer["paint"][:, 0] = paint(
            Material.REVEAL, np.where(styles == Style.SHEER, frames, self._record["colour"])
        )
        outer["paint"][:, 1] = paint(Material.REVEAL, frames)
        inner = outer[styles > Style.SHEER]
        inner["paint"][:, 1] = paint(Material.MATTE, frames[styles > Style.SHEER])
        inner["id"], inner["label"] = np.maximum(lining_id, 1), Label.WALL
        outer_meshes, inner_meshes = windows.window_meshes()
        return [
            Batch(outer, [Level(outer_meshes)], Layer.SOLID),
            Batch(inner, [Level(inner_meshes, INNER_FRAMES_UNTIL)], Layer.SOLID, site=self._site),
        ]
