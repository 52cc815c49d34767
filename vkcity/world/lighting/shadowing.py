"""A floor's geometry for shadow maps and mirrors: complete, and with real holes for panes."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.model.faces import Faces
from vkcity.model.instances import Batch, Layer, Level, building_index_of, place
from vkcity.model.materials import Label
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import TURNS, sizes, within
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.geometry import finishes_of
from vkcity.world.interiors.plan import BASEMENT, FINISH
from vkcity.world.interiors.surfaces import FloorModel, model
from vkcity.world.interiors.windows import openings

PARTS = 3

_WALLS: WeakKeyDictionary[FloorPlan, FloorModel] = WeakKeyDictionary()


class Mirror(NamedTuple):
    corners: NDArray[np.float64]  # Of its box's front, in the world.
    normal: NDArray[np.float64]
    room: int


def floor_casters(floor: Floor, record: np.void) -> list[list[Batch]]:
    """Shadow casters in PARTS lists: walls, doors and furniture, so that each can be replaced alone."""
    walls = floor.structure() + [batch for batch in floor.outer_walls() if Layer.SOLID in batch.layers]
    if floor.number != BASEMENT:
        walls.append(_pierced_walls(floor, record))
    parts = walls, floor.still_doors(), floor.furniture()
    index = building_index_of(floor.building)
    return [[replace(batch, layers=Layer.CASTER, building_index=index) for batch in part] for part in parts]


def mirrors_of(floor: Floor) -> list[Mirror]:
    frame, found = floor.plan.frame, []
    mirrors = floor.objects[floor.objects["kind"] == Kind.MIRROR]
    for mirror, size in zip(mirrors, sizes(mirrors), strict=True):
        own = np.array([(x, y, 0.5) for x in (-0.5, 0.5) for y in (0, 1)]) * size
        corners = within(np.repeat(mirror, len(own)), own)
        corners[:, 1] += floor.level
        corners[:, ::2] = frame.to_world(corners[:, ::2])
        facing = 1j * TURNS[mirror["turn"]] * complex(*frame.axis)
        found.append(Mirror(corners, np.array([facing.real, 0, facing.imag]), int(mirror["room"])))
    return found


def _pierced_walls(floor: Floor, record: np.void) -> Batch:
    plan, layout = floor.plan, floor.layout
    if layout not in _WALLS:
        faces = _wall_faces(layout, record, finishes_of(plan, layout).walls, plan.floor_height)
        _WALLS[layout] = model([[faces]], layout.shell.bounds, 0, plan.floor_height)
    walls = _WALLS[layout]
    low, high = walls.low, walls.high
    x, z = plan.frame.to_world((low + high)[::2] / 2)
    instance = place([(x, floor.level - FINISH, z)], plan.frame.axis, size=high - low, label=Label.WALL)
    return Batch(instance, [Level(walls.levels[0])])


def _wall_faces(layout: FloorPlan, record: np.void, materials: NDArray[np.uint32], rise: float) -> Faces:
    """The outer walls round their holes, facing inward from the outline and `rise` metres high."""
    edges, bounds, _ = openings(layout, record)
    holes: dict[int, list] = {}
    for edge, hole in sorted(zip(edges.tolist(), bounds.tolist(), strict=True)):
        holes.setdefault(layout.shell.edges[edge].number, []).append(hole)
    strips = []
    for start, end, edge, room in layout.rims:
        first, last, pieces = edge.share(start), edge.share(end), []
        for left, sill, right, head in holes.get(edge.number, ()):
            if first < (left + right) / 2 < last:
                pieces += [(first, left, 0, rise), (left, right, 0, sill), (left, right, head, rise)]
                first = right
        pieces.append((first, last, 0, rise))
        strips += [(*edge.at(a), *edge.at(b), low, high, materials[room]) for a, b, low, high in pieces]
    table = np.array(strips)
    return Faces(table[:, [[0, 4, 1], [2, 4, 3], [2, 5, 3], [0, 5, 1]]], table[:, 6].astype(np.uint32))
