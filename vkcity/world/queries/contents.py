"""What a floor puts into the index, besides the walls, stair and doors that it is drawn with."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.world.batches import Batch, Layer, Level, place
from vkcity.world.buildings import Buildings
from vkcity.world.furnished import Floor
from vkcity.world.furnishing import Catalogue, Kind, can_open, object_batches
from vkcity.world.interior import BASEMENT, STREET_DOOR, FloorPlan, door_id
from vkcity.world.interior.openness import is_lift
from vkcity.world.interior.rects import grown
from vkcity.world.interior.surfaces import Model, model, painted, quads
from vkcity.world.materials import SHOP_WINDOW, WINDOWS, Label, Material

# What the window's hint calls each kind that opens. Any other is a cupboard's door.
NAMES = {Kind.DRAWER: "drawer", Kind.BOX: "box", Kind.OPEN_BOX: "box", Kind.TIN: "tin", Kind.OPEN_TIN: "tin"}
SLACK = 0.01  # Metres round a facade in its thing's box, so that no side of that is zero.

_FACADES: WeakKeyDictionary[FloorPlan, list[Model]] = WeakKeyDictionary()


def room_bounds(floor: Floor) -> NDArray[np.float64]:
    return np.array([room.region.bounds for room in floor.layout.rooms])


def furniture(floor: Floor, room: int, catalogue: Catalogue) -> tuple[list[Batch], dict[int, str]]:
    """One room's, and the names of what opens in it, by id."""
    objects, frame = floor.furnish(slice(room, room + 1)), floor.plan.frame
    movable = objects[can_open(objects)]
    names = [NAMES.get(kind, "cupboard") for kind in movable["kind"].tolist()]
    batches = object_batches(objects, frame.origin, frame.axis, floor.level, catalogue)
    return batches, dict(zip(movable["id"].tolist(), names, strict=True))


def movable_doors(floor: Floor) -> dict[int, str]:
    layout = floor.layout
    doors = [n for n, door in enumerate(layout.doors) if door.has_leaf and not is_lift(layout, door)]
    doors += [STREET_DOOR] * bool(layout.entrance)
    return dict.fromkeys(door_id(floor.plan, floor.number, np.array(doors, int)).tolist(), "door")


def facade(buildings: Buildings, floor: Floor) -> tuple[list[Batch], list[Batch]]:
    """The two sides of its outer wall, with holes where the renderer's stencil leaves them, and the panes."""
    if floor.number == BASEMENT:
        return [], []
    plan, layout = floor.plan, floor.layout
    if layout not in _FACADES:
        wall, glass = _pierced(buildings.records[floor.building], floor)
        sides = wall, wall[:, ::-1], np.concatenate([glass, glass[:, ::-1]])
        bounds = grown(layout.shell.bounds, SLACK)
        _FACADES[layout] = [model([[painted(side, 0)]], bounds, 0, plan.floor_height) for side in sides]
    batches = []
    for (levels, low, high), label in zip(
        _FACADES[layout], (Label.BUILDING, Label.WALL, Label.BUILDING), strict=True
    ):
        x, z = plan.frame.to_world((low + high)[::2] / 2)
        position = x, plan.base + floor.number * plan.floor_height, z
        things = place([position], size=high - low, axis=plan.frame.axis, id=plan.id, label=label)
        batches.append(Batch(things, [Level(levels[0])], Layer.SOLID))
    return batches[:2], batches[2:]


def _pierced(record: np.void, floor: Floor) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Quads that face outwards: those of the wall round each bay's opening, and those of the panes."""
    edges, entrance, rise = floor.layout.shell.edges, floor.layout.entrance, floor.plan.floor_height
    window = SHOP_WINDOW if record["shops"] and not floor.number else WINDOWS[Material(record["facade"])]
    walls, panes = [], []
    for edge in edges:
        bays = max(edge.bays, 1)
        for bay in range(bays):
            openings = [(window.width, window.sill * rise, window.head * rise, True)] * bool(edge.bays)
            if entrance and (entrance.edge.number, entrance.bay) == (edge.number, bay):
                above = [opening for opening in openings if opening[1] >= entrance.height]
                openings = [(entrance.width * bays / edge.length, 0.0, entrance.height, False), *above]
            start, middle, end, height = bay / bays, (bay + 0.5) / bays, (bay + 1) / bays, 0.0
            for width, sill, head, is_glazed in openings:
                first, last = middle - width / bays / 2, middle + width / bays / 2
                spans = (start, end, height, sill), (start, first, sill, head), (last, end, sill, head)
                walls += [(*edge[:4], *span) for span in spans]
                panes += [(*edge[:4], first, last, sill, head)] * is_glazed
                height = head
            walls.append((*edge[:4], start, end, height, rise))
    return _quads(walls), _quads(panes)


def _quads(rows: list[tuple]) -> NDArray[np.float64]:
    x0, z0, x1, z1, first, last, bottom, top = np.array(rows).reshape(-1, 8).T
    (ax, az), (bx, bz) = ((x0 + (x1 - x0) * share, z0 + (z1 - z0) * share) for share in (last, first))
    return quads((ax, bottom, az), (bx, bottom, bz), (bx, top, bz), (ax, top, az))
