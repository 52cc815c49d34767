"""A building's floors as batches. Floors that share a plan share their meshes, while the plan lives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.model.faces import Faces
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label
from vkcity.util.hashing import derive
from vkcity.util.stepwise import Steps, at_once
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.finishes import Finishes, choose_finishes
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.leaves import inner_leaves, leaf_meshes, street_leaves
from vkcity.world.interiors.plan import BASEMENT, BuildingPlan
from vkcity.world.interiors.rects import grown
from vkcity.world.interiors.stairs import RAIL_HEIGHT, WAIST, stair_faces
from vkcity.world.interiors.surfaces import FloorModel, covering, model
from vkcity.world.interiors.walls import wall_faces

TRIM_DISTANCE = 14.0  # Skirting, architraves and handles show this far beyond a room's corners.
SHEET = 0.01  # The height of the box round a floor or a ceiling.
RAIL_ROOM = 0.1


class Storey(NamedTuple):
    """What a floor's meshes depend on."""

    layout: FloorPlan
    lowest: bool
    highest: bool
    buried: bool


class FloorPart(NamedTuple):
    name: str
    label: Label
    layers: Layer
    variant: Callable[[Storey], tuple]  # Storeys of one plan share a mesh where this is equal.
    build: Callable[[BuildingPlan, Storey, Finishes], Steps[FloorModel | None]]


_MODELS: WeakKeyDictionary[FloorPlan, dict[tuple, FloorModel | None]] = WeakKeyDictionary()
_FINISHES: WeakKeyDictionary[FloorPlan, Finishes] = WeakKeyDictionary()


def floor_batches(plan: BuildingPlan, floors: Iterable[int] | None = None) -> list[Batch]:
    """The walls, floors, ceilings and stairs of some floors, or of all. They never change."""
    return [batch for _, batch in named_batches(plan, floors)]


def named_batches(plan: BuildingPlan, floors: Iterable[int] | None) -> Iterator[tuple[str, Batch]]:
    groups: dict[tuple, list[tuple[int, Storey]]] = defaultdict(list)
    for floor in plan.floors if floors is None else floors:
        storey = _storey(plan, floor)
        for part in PARTS:
            groups[storey.layout, part, part.variant(storey)].append((floor, storey))
    for (_, part, _), members in groups.items():
        if shared := at_once(_model(plan, part, members[0][1])):
            yield part.name, _batch(plan, part, shared, [floor for floor, _ in members])


def model_floor(plan: BuildingPlan, floor: int) -> Iterator[None]:
    """Make those of a floor's meshes that are missing. Yields between steps."""
    storey = _storey(plan, floor)
    for part in PARTS:
        yield from _model(plan, part, storey)


def _storey(plan: BuildingPlan, floor: int) -> Storey:
    floors = plan.floors
    return Storey(floors[floor], floor - 1 not in floors, floor + 1 not in floors, floor == BASEMENT)


def _model(plan: BuildingPlan, part: FloorPart, storey: Storey) -> Steps[FloorModel | None]:
    models, key = _MODELS.setdefault(storey.layout, {}), (part.name, part.variant(storey))
    if key not in models:
        models.setdefault(key, (yield from part.build(plan, storey, finishes_of(plan, storey.layout))))
        yield
    return models[key]


def split_walls(plan: BuildingPlan, floor: int, whole: Batch) -> Batch:
    """One floor's batch of walls, as an instance for each room."""
    layout = plan.floors[floor]
    shared, instances = _MODELS[layout]["walls", ()], whole.instances.repeat(len(layout.rooms))
    assert shared
    instances["mesh"] = np.arange(len(instances))
    levels = [level._replace(meshes=own) for level, own in zip(whole.levels, shared.by_room, strict=True)]
    return replace(whole, instances=instances, levels=levels)


def room_boxes(plan: BuildingPlan, floor: int) -> NDArray[np.void]:
    """An instance for each room of a floor, whose box bounds the room and its walls."""
    layout = plan.floors[floor]
    low, high = np.array([room.region.bounds for room in layout.rooms]).reshape(-1, 2, 2).transpose(1, 0, 2)
    position = np.insert(plan.frame.to_world((low + high) / 2), 1, plan.level(floor), axis=1)
    size = np.insert(high - low + 2 * HALF_WALL, 1, layout.height, axis=1)
    return place(position, size=size, heading=plan.frame.axis)


def door_batches(
    plan: BuildingPlan, floors: Iterable[int] | None = None, opened: Mapping[int, bool] | None = None
) -> list[Batch]:
    """The door leaves of some floors, or of all. `opened` holds the user's changes, by door id."""
    groups = defaultdict(list)
    for floor in plan.floors if floors is None else floors:
        groups[plan.floors[floor]].append(floor)
    instances = [inner_leaves(plan, layout, members, opened) for layout, members in groups.items()]
    instances += [street_leaves(plan, opened) for layout in groups if layout.entrance]
    levels = [Level(leaf_meshes(handles=True), TRIM_DISTANCE), Level(leaf_meshes(handles=False))]
    return [Batch(np.concatenate(instances), levels, Layer.SOLID)] if instances else []


def finishes_of(plan: BuildingPlan, layout: FloorPlan) -> Finishes:
    """Each room's packed materials, cached so that inner walls and the facade's lining agree."""
    if layout not in _FINISHES:
        _FINISHES[layout] = choose_finishes(layout, plan.use, plan.id)
    return _FINISHES[layout]


def _batch(plan: BuildingPlan, part: FloorPart, shared: FloorModel, floors: Sequence[int]) -> Batch:
    size = shared.high - shared.low
    x, z = plan.frame.to_world((shared.low + size / 2)[::2])
    positions = [(x, plan.level(floor) + shared.low[1], z) for floor in floors]
    ids = derive(plan.id, part.name, floors)
    instances = place(positions, size=size, heading=plan.frame.axis, id=ids, label=part.label)
    *near, far = shared.levels
    reach = float(np.hypot(*size[::2])) / 2 + TRIM_DISTANCE
    return Batch(instances, [*(Level(meshes, reach) for meshes in near), Level(far)], part.layers)


def _walls(plan: BuildingPlan, storey: Storey, finishes: Finishes) -> Steps[FloorModel | None]:
    layout = storey.layout
    if not layout.walls and not storey.buried:
        return None
    walls, trim = wall_faces(layout, finishes.walls, storey.buried)
    yield
    bounds = grown(layout.shell.bounds, SHEET)
    return model([walls + trim, walls], bounds, 0, layout.height, len(layout.rooms))


def _sheet(layout: FloorPlan, materials: NDArray[np.uint32], pierced: bool, shafts: bool) -> Faces:
    """Faces over a floor's rooms, with holes for the stairwell if `pierced` and for lifts if `shafts`."""
    kept = [n for n, room in enumerate(layout.rooms) if not (shafts and room.kind is RoomKind.ELEVATOR)]
    room, well = layout.stair_room, layout.well
    holes = {kept.index(room): well.rect} if pierced and well and room is not None else {}
    return covering([layout.rooms[room].region for room in kept], materials[kept], holes)


def _floor(plan: BuildingPlan, storey: Storey, finishes: Finishes) -> Steps[FloorModel]:
    faces = _sheet(storey.layout, finishes.floors, pierced=not storey.lowest, shafts=True)
    yield
    return model([[faces]], storey.layout.shell.bounds, 0, SHEET)


def _ceiling(plan: BuildingPlan, storey: Storey, finishes: Finishes) -> Steps[FloorModel]:
    layout, is_open = storey.layout, not storey.highest
    corners, materials, *_ = _sheet(layout, finishes.ceilings, pierced=is_open, shafts=is_open)
    faces = Faces(corners[:, ::-1] + (0, layout.height, 0), materials)
    yield
    return model([[faces]], layout.shell.bounds, layout.height, layout.height + SHEET)


def _stair(plan: BuildingPlan, storey: Storey, finishes: Finishes) -> Steps[FloorModel | None]:
    layout, rise = storey.layout, plan.floor_height
    if not layout.well:
        return None
    faces = stair_faces(layout, rise, int(finishes.floors[layout.stair_room]), storey.lowest, storey.highest)
    yield
    top = rise * (not storey.highest) + RAIL_HEIGHT + RAIL_ROOM
    return model([faces], grown(layout.well.rect, RAIL_ROOM), -WAIST, top)


HIDING = Layer.SOLID | Layer.OCCLUDER
PARTS = (
    FloorPart("walls", Label.WALL, HIDING, lambda storey: (), _walls),
    FloorPart("slab", Label.FLOOR, HIDING, lambda storey: (storey.lowest,), _floor),
    FloorPart("ceiling", Label.CEILING, HIDING, lambda storey: (storey.highest,), _ceiling),
    FloorPart("stair", Label.FLOOR, Layer.SOLID, lambda storey: (storey.lowest, storey.highest), _stair),
)
