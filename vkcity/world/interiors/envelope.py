"""The outer walls of a building with open floors: what stands in for its static walls, roofs and door."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import Label
from vkcity.util.hashing import derive
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import STREET_DOOR_PART, Buildings
from vkcity.world.buildings.selection import select
from vkcity.world.interiors import windows
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.frames import INNER_FRAMES_UNTIL, window_instances, window_meshes
from vkcity.world.interiors.geometry import finishes_of
from vkcity.world.interiors.lids import pierced_roof
from vkcity.world.interiors.lining import Lining, line
from vkcity.world.interiors.plan import BASEMENT, BuildingPlan
from vkcity.world.interiors.sheets import PROUD, Rects, sheet_instances, sheet_meshes, whole
from vkcity.world.interiors.shell import Shell
from vkcity.world.interiors.windows import Openings, WindowStyle

LINING = "lining"  # The outer walls' inner face, in the hash of its id.


class Outside(NamedTuple):
    """The parts of a shape that do not depend on which floors are open: wall and glass sheets, and roof."""

    walls: Records
    panes: Records
    roof: Batch


class Envelope:
    """One building's outer walls. Its methods number shapes from 0 at the building's first."""

    def __init__(self, buildings: Buildings, index: int, plan: BuildingPlan, building_index: int) -> None:
        self._plan, self._record, self._building_index = plan, buildings.records[index], building_index
        self._alone = select(buildings, np.array([index]))
        self._first_shape = int(np.searchsorted(buildings.shapes["building"], np.uint32(index)))
        self._openings: dict[FloorPlan, Openings] = {}
        self._linings: dict[FloorPlan, Lining] = {}
        self._outsides: dict[int, Outside] = {}

    def openings(self, floor: int) -> Openings:
        layout = self._plan.floors[floor]
        if layout not in self._openings:
            self._openings[layout] = windows.openings(layout, self._record)
        return self._openings[layout]

    def by_shape(self, floors: Sequence[int]) -> dict[int, list[int]]:
        found = {}
        for shape in (shape - self._first_shape for shape in self._plan.shapes):
            _, first, count = self._alone.shapes[shape].item()[:3]
            if own := [floor for floor in floors if first <= floor < first + count]:
                found[shape] = own
        return found

    def replaced_parts(self, floors: Sequence[int]) -> list[int]:
        """The `part` numbers of the static instances that `outside` and the real street door replace."""
        return [shape + 1 for shape in self.by_shape(floors)] + [STREET_DOOR_PART] * (0 in floors)

    def outside(self, floors: Sequence[int]) -> list[Batch]:
        return [batch for shape, own in self.by_shape(floors).items() for batch in self.shape(shape, own)]

    def shape(self, shape: int, floors: Sequence[int]) -> list[Batch]:
        """A whole shape's walls, glass and roof. Only these floors have real panes."""
        walls, panes, roof = self._outside(shape, self._plan.floors[floors[0]].shell)
        edges, bounds, styles = self._holes(shape, floors)
        glazed = styles != WindowStyle.DOORWAY
        glass = sheet_meshes(len(walls), Rects(edges[glazed], bounds[glazed]))
        # The walls were widened by PROUD at each end, so shrink the holes' shares to match.
        bounds[:, ::2] += (0.5 - bounds[:, ::2]) * 2 * PROUD / walls["size"][edges, :1]
        pierced = sheet_meshes(len(walls), whole(len(walls)), Rects(edges, bounds))
        return [
            Batch(walls.copy(), [Level(pierced)], Layer.PIERCED),
            Batch(panes.compress(glass.table["index_count"] > 0), [Level(glass)], Layer.GLASS),
            roof,
        ]

    def prepare(self, floor: int) -> None:
        """Build and cache what `shape` will need for the shape that holds this floor."""
        for shape in self.by_shape([floor]):
            self._outside(shape, self._plan.floors[floor].shell)

    def inside(self, floor: int) -> list[Batch]:
        """One floor's lining, reveals and frames. A basement has none."""
        if floor == BASEMENT:
            return []
        plan, layout, holes = self._plan, self._plan.floors[floor], self.openings(floor)
        if layout not in self._linings:
            materials, depth = finishes_of(plan, layout).walls, windows.thickness(self._record["facade"])
            self._linings[layout] = line(layout, holes, materials, depth, plan.floor_height)
        left, right, meshes = self._linings[layout]
        bottom, number = plan.base + floor * plan.floor_height, max(int(derive(plan.id, LINING, floor)), 1)
        left, right = plan.frame.to_world(left), plan.frame.to_world(right)
        instances = sheet_instances(left, right, bottom, plan.floor_height, id=number, label=Label.WALL)
        outer, inner = window_instances(plan, floor, holes, self._record)
        inner["id"] = number
        outer_meshes, inner_meshes = window_meshes()
        indoors = self._building_index
        return [
            Batch(instances, [Level(meshes)], Layer.PIERCED, building_index=indoors),
            Batch(outer, [Level(outer_meshes)], Layer.SOLID),
            Batch(inner, [Level(inner_meshes, INNER_FRAMES_UNTIL)], Layer.SOLID, building_index=indoors),
        ]

    @cached_property
    def _masses(self) -> Masses:
        return Masses(self._alone)

    def _outside(self, shape: int, shell: Shell) -> Outside:
        if shape not in self._outsides:
            walls = self._sheets(shape, shell, PROUD)
            walls["size"][:, 0] += 2 * PROUD  # Walls that stand proud must grow to meet at the corners.
            panes = self._sheets(shape, shell, -windows.recess(self._record["facade"]))
            self._outsides[shape] = Outside(walls, panes, pierced_roof(self._masses, shape, self._plan))
        return self._outsides[shape]

    def _holes(self, shape: int, floors: Sequence[int]) -> Openings:
        """These floors' openings, with bounds from 0 to 1 over the shape's walls as seen from outside."""
        _, first, _, bottom, top = self._alone.shapes[shape].item()[:5]
        holes = [self.openings(floor) for floor in floors]
        edges, bounds, styles = (np.concatenate(column) for column in zip(*holes, strict=True))
        above = np.repeat(np.subtract(floors, first), [len(own.edges) for own in holes])
        bounds[:, 1::2] = (bounds[:, 1::2] + above[:, None] * self._plan.floor_height) / (top - bottom)
        bounds[:, ::2] = 1 - bounds[:, 2::-2]  # From outside, an edge's first point is on the right.
        return Openings(edges, bounds, styles)

    def _sheets(self, shape: int, shell: Shell, out: float) -> Records:
        """A sheet instance for each edge of a shape, `out` metres outside it."""
        _, first, count, bottom, top = self._alone.shapes[shape].item()[:5]
        frame, right = self._plan.frame, shell.outline.points + shell.outline.normals * out
        ends = frame.to_world(right + shell.outline.edges), frame.to_world(right)
        instances = sheet_instances(*ends, bottom, top - bottom, id=self._plan.id, label=Label.BUILDING)
        instances["material"] = self._masses.wall_material[shape]
        instances["grid"] = [(edge.bays, 0, count, first) for edge in shell.edges]
        return instances
