"""What a floor and its rooms put into the index."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.instances import Batch, Layer
from vkcity.query.piercing import solid
from vkcity.world.furnishing.catalogue import object_batches
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.nesting import can_open
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.openness import STREET_DOOR, door_id, is_lift

# What each kind that opens is called. Any other is a cupboard's door.
NAMES: dict[int, str] = {
    Kind.DRAWER: "drawer",
    **dict.fromkeys((Kind.BOX, Kind.OPEN_BOX), "box"),
    **dict.fromkeys((Kind.TIN, Kind.OPEN_TIN), "tin"),
}


def fabric(interiors: Interiors, floor: Floor) -> tuple[list[Batch], dict[int, str]]:
    """The batches of all of a floor but its furniture, and the names of what opens, by id."""
    plan, layout = floor.plan, floor.layout
    outside = interiors.envelope(floor.building).outside([floor.number])
    sheets = [batch for batch in outside if batch.layers & (Layer.PIERCED | Layer.GLASS)]
    bottom = plan.base + floor.number * plan.floor_height
    walls = [solid(batch, bottom, bottom + plan.floor_height) for batch in (*sheets, *floor.outer_walls())]
    doors = [n for n, door in enumerate(layout.doors) if door.has_leaf and not is_lift(layout, door)]
    ids = door_id(plan, floor.number, np.array(doors + [STREET_DOOR] * bool(layout.entrance), int))
    return [*floor.structure(), *floor.still_doors(), *walls], dict.fromkeys(ids.tolist(), "door")


def room_bounds(floor: Floor) -> Floats:
    return np.array([room.region.bounds for room in floor.layout.rooms])


def furniture(interiors: Interiors, floor: Floor, room: int) -> tuple[list[Batch], dict[int, str]]:
    """The batches of one room's furniture, and the names of what opens, by id."""
    objects, frame = floor.furnish(slice(room, room + 1)), floor.plan.frame
    movable = objects[can_open(objects)]
    names = [NAMES.get(kind, "cupboard") for kind in movable["kind"].tolist()]
    batches = object_batches(objects, frame.origin, frame.axis, floor.level, interiors.catalogue)
    return batches, dict(zip(movable["id"].tolist(), names, strict=True))
