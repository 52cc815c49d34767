"""Door leaves: one instance each, since each swings by itself."""

from collections.abc import Mapping, Sequence
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices, Mask, Records
from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, fit
from vkcity.model.instances import place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing, headings_of
from vkcity.util.hashing import choose
from vkcity.world.buildings.entrances import DOOR_COLOURS, GLAZING
from vkcity.world.buildings.records import Use
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.openness import STREET_DOOR, door_id, doors_of, is_lift
from vkcity.world.interiors.plan import DOOR_HEIGHT, FINISH, BuildingPlan

ROOM_LEAF, LIFT_LEAF, STREET_LEAF, GLAZED_LEAF = range(4)
WIDTH, DEPTH, HALF_LEAF = 0.9, 0.12, 0.02  # As modelled; the depth is over the handles.
REBATE = 0.005  # A shut leaf reaches this far into its frame, so that no light shows round it.
STREET_INSET = DEPTH / 2 + 0.01
PANES = ((0.25, 1.2), (0.37, 0.25))  # Half the width, and the sill.
PANE_HEAD, PANE_PROUD = 1.95, 0.003
LEAF_COLOURS = (0xF0EEE8, 0xB98E5E, 0x8A6240, 0xE6E0D2)
STEEL = int(pack_material(Pattern.METAL, 0xB9BCC0))

_HUNG: WeakKeyDictionary[FloorPlan, tuple[Indices, Records]] = WeakKeyDictionary()


@cache
def leaf_meshes(handles: bool) -> Meshes:
    """The meshes of ROOM_LEAF to GLAZED_LEAF, each hinged at -X."""
    half, size = WIDTH / 2, (WIDTH, DOOR_HEIGHT, DEPTH)
    slab = box((-half, 0, -HALF_LEAF), (half, DOOR_HEIGHT, HALF_LEAF), PRIMARY, "-y")
    reach, black = HALF_LEAF + 0.002, pack_material(Pattern.MATTE, 0x202020)
    seam = box((-0.004, 0, -reach), (0.004, DOOR_HEIGHT, reach), black, "-y +y +x -x")
    pane, tall_pane = _panes(HALF_LEAF + PANE_PROUD, "-y +y +x -x")
    fittings = _handles() if handles else []
    leaves = [slab, *fittings], [slab, seam], [slab, pane, *fittings], [slab, tall_pane, *fittings]
    return Meshes.join([fit(parts, size) for parts in leaves])


@cache
def face_meshes() -> Meshes:
    """For each kind of street leaf, a thin skin just in front of its +Z side, in the leaf's own box."""
    half, size, sides = WIDTH / 2, (WIDTH, DOOR_HEIGHT, DEPTH), "-y +y +x -x -z"
    skin = box((-half, 0, 0), (half, DOOR_HEIGHT, HALF_LEAF + 2 * PANE_PROUD), PRIMARY, sides)
    return Meshes.join([fit([skin, pane], size) for pane in _panes(HALF_LEAF + 3 * PANE_PROUD, sides)])


def street_faces(plan: BuildingPlan, opened: Mapping[int, bool] | None) -> Records:
    """The outside of the street door while it is shut, which is lit as outdoors."""
    instances = street_leaves(plan, opened)
    instances["rotation"] = facing(pairs(-headings_of(instances[:1])))
    instances["mesh"] -= STREET_LEAF
    instances["material"][:, 0] = pack_material(Pattern.REVEAL, choose(plan.id, "door", DOOR_COLOURS))
    return instances[:0] if opened and opened.get(int(instances["id"][0])) else instances


def _panes(reach: float, without: str) -> list[Part]:
    """The glass of a street leaf and of a glazed leaf, `reach` metres to each side of its middle."""
    return [box((-x, sill, -reach), (x, PANE_HEAD, reach), GLAZING, without) for x, sill in PANES]


def _handles() -> list[Part]:
    x, y, reach = WIDTH / 2 - 0.07, 1.02, DEPTH / 2
    spindle = box((x - 0.02, y - 0.02, 0.012 - reach), (x + 0.02, y + 0.02, reach - 0.012), SECONDARY)
    backs = -reach, reach - 0.016
    levers = (box((x - 0.12, y - 0.01, z), (x + 0.01, y + 0.01, z + 0.016), SECONDARY) for z in backs)
    return [spindle, *levers]


def inner_leaves(
    plan: BuildingPlan, layout: FloorPlan, floors: Sequence[int], opened: Mapping[int, bool] | None
) -> Records:
    """An instance for each inner door's leaf on these floors, which must all have the plan `layout`."""
    if layout not in _HUNG:
        _HUNG[layout] = _hang(plan, layout)
    (columns, leaves), doors = _HUNG[layout], doors_of(plan, layout)
    rows = np.searchsorted(doors.floors, floors)[:, None]
    instances = leaves.take(
        (doors.standing_open(opened)[rows, columns] * len(columns) + np.arange(len(columns))).ravel()
    )
    levels = np.repeat([plan.level(floor) for floor in floors], len(columns))
    instances["position"][:, 1] = instances["anchor"][:, 1] = levels
    instances["id"] = doors.ids[rows, columns].ravel()
    return instances


def _hang(plan: BuildingPlan, layout: FloorPlan) -> tuple[Indices, Records]:
    """The numbers of the doors that have leaves, and those leaves at y = 0: all shut, and then all open."""
    columns = [number for number, door in enumerate(layout.doors) if door.has_leaf]
    hung = []
    for door in (layout.doors[column] for column in columns):
        wall, way = door.wall, door.way_into(door.inner)
        hinge, shut = (door.low, 1) if door.low - wall.low < wall.high - door.high else (door.high, -1)
        steps = ((0, shut), (way, 0)) if wall.axis else ((shut, 0), (0, way))
        hung.append((*wall.point(hinge), *steps[0], *steps[1], door.high - door.low, is_lift(layout, door)))
    table = np.array(hung * 2).reshape(-1, 8)
    instances = _swing(plan, table[:, :7], 0.0, np.arange(len(table)) >= len(hung), DOOR_HEIGHT)
    lift, painted = table[:, 7] > 0, pack_material(Pattern.MATTE, choose(plan.id, "doors", LEAF_COLOURS))
    instances["mesh"], instances["material"][:, 0] = (
        np.where(lift, LIFT_LEAF, ROOM_LEAF),
        np.where(lift, STEEL, painted),
    )
    return np.array(columns, np.intp), instances


def street_leaves(plan: BuildingPlan, opened: Mapping[int, bool] | None) -> Records:
    """The street door's instances, just inside the outline: one leaf, or a pair with one id."""
    entrance = plan.entrance
    assert entrance
    along, number = np.array(entrance.along), int(door_id(plan, 0, STREET_DOOR))
    inward, sides = along[::-1] * (-1, 1), np.array([[1.0], [-1.0]])[: entrance.leaves]
    rebate = REBATE * (entrance.leaves - 1)  # A pair meet, and do not overlap.
    hinges = entrance.centre + inward * STREET_INSET - along * sides * entrance.width / 2
    width = entrance.width / entrance.leaves - rebate
    table = np.hstack([hinges, along * sides, inward * sides**2, sides**2 * width])
    is_open = np.full(len(sides), bool(opened and opened.get(number)))
    instances = _swing(plan, table, plan.level(0), is_open, entrance.height - FINISH)
    instances["id"] = number
    instances["mesh"] = GLAZED_LEAF if entrance.leaves > 1 and plan.use is not Use.HOUSE else STREET_LEAF
    instances["material"][:, 0] = pack_material(Pattern.MATTE, choose(plan.id, "door", DOOR_COLOURS))
    return instances


def _swing(plan: BuildingPlan, table: NDArray, level: float, is_open: Mask, height: float) -> Records:
    """Leaves from rows of: the hinge, the way to the other jamb, the way it opens, and the width."""
    hinge, shut, inward, width = table[:, 0:2], table[:, 2:4], table[:, 4:6], table[:, 6:]
    frame, is_open = plan.frame, is_open[:, None]
    closed = hinge + shut * width / 2
    swung = hinge + shut * DEPTH / 2 + inward * (width / 2 + HALF_WALL - REBATE)
    anchor = np.insert(frame.to_world(closed), 1, level, axis=1)
    position = np.insert(frame.to_world(np.where(is_open, swung, closed)), 1, level, axis=1)
    rebates = np.where(is_open, (0, -REBATE, 0), (2 * REBATE, REBATE, 0))
    size = rebates + width * (1, 0, 0) + (0, height, DEPTH)
    heading = frame.to_world(np.where(is_open, inward, shut)) - frame.origin
    return place(position, anchor=anchor, size=size, heading=heading, material=STEEL, label=Label.DOOR)
