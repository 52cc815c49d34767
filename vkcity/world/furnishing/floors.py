"""Furnishes a floor.

Python only decides where each room's sets go, and remembers that for rooms of the same shape. One pass of
NumPy over the whole floor then turns sets into objects, with the floor's own colours, clutter and ids.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vkcity.util.hashing import derive
from vkcity.util.stepwise import Steps, at_once
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.objects import MILLIMETRE, OBJECT, QUARTER_TURN, TURNS, carried
from vkcity.world.furnishing.palette import HOME_SCHEMES, SCHEMES, SHADES, WORK_SCHEMES
from vkcity.world.furnishing.planner import PLACEMENT, Furnisher
from vkcity.world.furnishing.rules import RULES
from vkcity.world.furnishing.sets.items import ITEM

LAYOUTS = 6  # How many ways a room of one shape can be laid out.
REMEMBERED_LAYOUTS = 1536
ROOMS_A_STEP = 12
SLOT_BITS = 16  # An id hashes the room's index and the object's slot as one word, so is unique on its floor.
ROOM_SLOT = (1 << SLOT_BITS) - 1  # The slot whose id is the room's own seed.

Millimetres = tuple[int, ...]


@lru_cache(REMEMBERED_LAYOUTS)
def _layout(
    kind: int, size: Millimetres, sides: bytes, doors: tuple[Millimetres, ...], variant: int
) -> tuple[list[bytes], bytes]:
    """The items of each set in a room, and the sets' placements."""
    width, depth, height = (length * MILLIMETRE for length in size)
    rects = [(x0 * MILLIMETRE, z0 * MILLIMETRE, x1 * MILLIMETRE, z1 * MILLIMETRE) for x0, z0, x1, z1 in doors]
    room = Furnisher((width, depth), height, sides, rects, seed=variant * 41 + size[0] + 3 * size[1])
    if min(size) > 0:
        RULES[kind](room)
    return room.items, b"".join(room.placements)


def _layouts(
    rooms: NDArray[np.void], clearances: NDArray[np.void], variants: NDArray[np.uint32]
) -> Steps[list[tuple[list[bytes], bytes]]]:
    doors = defaultdict(list)
    for room, rect in zip(clearances["room"].tolist(), _whole(clearances["rect"]), strict=True):
        doors[room].append(rect)
    columns = rooms["index"].tolist(), rooms["kind"].tolist(), _whole(rooms["rect"]), _whole(rooms["height"])
    found = []
    for index, kind, (x, z, x1, z1), height, sides, variant in zip(
        *columns, rooms["sides"].tolist(), variants.tolist(), strict=True
    ):
        own = sorted([(left - x, back - z, right - x, near - z) for left, back, right, near in doors[index]])
        found.append(_layout(kind, (x1 - x, z1 - z, height), bytes(sides), tuple(own), variant))
        if not len(found) % ROOMS_A_STEP:
            yield
    return found


def _whole(metres: NDArray[np.float32]) -> list:
    return np.rint(metres / MILLIMETRE).astype(np.int64).tolist()


def _schemes(kinds: NDArray[np.uint8], seeds: NDArray[np.uint32]) -> NDArray[np.uint32]:
    homes, workplaces = len(HOME_SCHEMES), len(WORK_SCHEMES)
    return np.where(kinds >= RoomKind.LIVING_ROOM, seeds % homes, homes + seeds % workplaces)


def furnish(rooms: NDArray[np.void], clearances: NDArray[np.void], floor_seed: int) -> NDArray[np.void]:
    """The OBJECTs in these ROOMs, room by room, with every drawer and door shut and the shelves bare."""
    return at_once(furnish_in_steps(rooms, clearances, floor_seed))


def furnish_in_steps(
    rooms: NDArray[np.void], clearances: NDArray[np.void], floor_seed: int
) -> Steps[NDArray[np.void]]:
    first_slots = rooms["index"].astype(np.uint32) << SLOT_BITS
    seeds = derive(floor_seed, first_slots | ROOM_SLOT)
    layouts = yield from _layouts(rooms, clearances, (seeds >> SLOT_BITS) % LAYOUTS)
    items = np.frombuffer(b"".join([part for parts, _ in layouts for part in parts]), ITEM)
    placements = np.frombuffer(b"".join([placed for _, placed in layouts]), PLACEMENT)
    placement = np.repeat(np.arange(len(placements)), placements["length"])
    room = np.repeat(np.arange(len(rooms)), [len(parts) for parts, _ in layouts])[placement]
    number = np.arange(len(items))
    ids = derive(floor_seed, first_slots[room] + number - np.searchsorted(room, room))

    # An id's four bytes decide whether the object is there, how askew it is, and its two colours.
    dice = ids.view(np.uint8).reshape(-1, 4)
    roll = dice[number - items["leader"], 0]
    kept = np.flatnonzero((roll >= items["odds"][:, 0]) & (roll < items["odds"][:, 1]))
    items, placements, room, dice = items.take(kept), placements.take(placement[kept]), room[kept], dice[kept]

    objects = np.zeros(len(items), OBJECT)
    for field in ("size", "kind", "flags", "holder"):
        objects[field] = items[field]
    objects["id"], objects["room"] = np.maximum(ids[kept], 1), rooms["index"][room]
    turn, askew = placements["quarters"] * QUARTER_TURN, items["askew"].astype(np.int32)
    position = carried(items["position"], placements["position"], TURNS[turn])
    position[:, ::2] += rooms["rect"][room, :2]
    objects["position"] = position
    objects["turn"] = turn + items["turn"] + dice[:, 1] % (2 * askew + 1) - askew
    schemes = _schemes(rooms["kind"], seeds)[room, None]
    objects["colours"] = SCHEMES[schemes, items["finishes"], dice[:, 2:] % SHADES]
    return objects
