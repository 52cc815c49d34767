"""Buildings as stacks of extruded polygons: the one form for generated ones, real maps and boxes."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Records, Seeds
from vkcity.model.materials import WINDOWS, Pattern, Window
from vkcity.model.polygons import Polygons
from vkcity.util.hashing import derive

STREET_DOOR_PART = 0xFFFF  # An instance's `part`.


def id_of_door(building: ArrayLike, floor: ArrayLike = 0, door: ArrayLike = -1) -> Seeds:
    """What `Frame.instance` shows for a door, by default the street door, of the building with this id."""
    return np.maximum(derive(building, "door", floor, door), 1)


class Family(IntEnum):
    BOX = 0  # From `city.boxes`: no facade, no details, and an underside.
    MAPPED = 1
    SETBACK_TOWER = 2
    GLASS_SLAB = 3
    ROUND_TOWER = 4
    CHAMFERED_TOWER = 5
    L_BLOCK = 6
    U_BLOCK = 7
    COURTYARD_BLOCK = 8
    STREET_BLOCK = 9
    ROW_HOUSE = 10
    DETACHED_HOUSE = 11
    WAREHOUSE = 12


class Use(IntEnum):
    OFFICES = 0
    FLATS = 1
    HOUSE = 2
    STORAGE = 3


class Roof(IntEnum):
    FLAT = 0
    GABLED = 1  # Generated ones are on rectangles, with the ridge along the first edge.
    HIPPED = 2
    PYRAMIDAL = 3  # This one and those after it are found on maps.
    SKILLION = 4
    DOME = 5
    ONION = 6
    ROUND = 7
    GAMBREL = 8
    MANSARD = 9


# What a building takes from one of the scene's facade styles. A field that is 0 leaves it its own.
STYLE = np.dtype([
    ("number", "u1"),  # From 1.
    ("facade", "u1"),
    ("bars", "u1"),
    ("colour", "u4"),
    ("frame_colour", "u4"),
    ("window", "f4", 3),
    ("bay_width", "f4"),
    ("floor_height", "f4"),
])  # fmt: skip

BUILDING = np.dtype([
    ("id", "u4"),
    ("block", "u4"),  # Buildings of one block may be merged in the distance.
    ("family", "u1"),
    ("region", "u1"),  # A Region, the same for all of one world.
    ("use", "u1"),
    ("shops", "?"),  # On the ground floor.
    ("facade", "u1"),  # A facade Pattern.
    ("colour", "u4"),
    ("roof_colour", "u4"),
    ("elevation", "f8"),  # The y of the ground that it stands on. `base`, `bottom` and `top` include it.
    ("base", "f8"),  # Floor f runs from base + f * floor_height to the next.
    ("floor_height", "f8"),
    ("floors", "u2"),
    ("entrance_edge", "i8"),  # The ground-floor wall with the street door, in `outlines`; -1 for none.
    ("entrance_bay", "u2"),  # Counted from the edge's first point.
    ("forecourt", "f4"),  # From the entrance to the pavement; 0 where that is not known.
    ("style", STYLE),
])  # fmt: skip

SHAPE = np.dtype([
    ("building", "u4"),  # Ascending: a building's shapes are together, lowest first.
    ("first_floor", "u2"),
    ("floors", "u2"),  # 0 for a solid with no rooms, such as a crown or a stair head.
    ("bottom", "f8"),
    ("top", "f8"),  # Of the walls; a pitched roof adds its rise.
    ("roof", "u1"),
    ("roof_rise", "f4"),
    ("ridge", "f4"),  # On a map: its angle from +X towards +Z. A skillion falls to the right of it.
    ("colour", "u4"),  # Where not 0, these two replace the building's.
    ("roof_colour", "u4"),
])  # fmt: skip

# The shares of a wall between which it is open from below, and the y up to which. All 0 for none.
OPENING = np.dtype([("shares", "f8", 2), ("top", "f8")])


def styled(records: Records, field: str, otherwise: ArrayLike) -> NDArray:
    """A field of these BUILDINGs' styles, where they set it."""
    return np.where(records["style"][field] > 0, records["style"][field], otherwise)


def window_of(record: np.void) -> Window:
    style = record["style"]
    return Window(*style["window"].tolist()) if style["number"] else WINDOWS[Pattern(record["facade"])]


@dataclass(frozen=True, eq=False)
class Buildings:
    """Shapes never overlap. Where two of one building hold the same floor, only one has the entrance."""

    records: Records  # BUILDING
    shapes: Records  # SHAPE
    outlines: Polygons  # One for each shape.
    bays: NDArray[np.uint16]  # For each edge of `outlines`, its equal window bays; 0 for a blank wall.
    # For each edge, the least and the greatest y of the ground along it. None on level ground.
    ground_lines: NDArray[np.float64] | None = None
    # For each edge, the OPENING that tunnels need in its plinth. None where there are no plinths or no roads.
    openings: Records | None = None

    def __len__(self) -> int:
        return len(self.records)

    @property
    def elevations(self) -> NDArray[np.float64]:
        """For each shape, the y of the ground under its building."""
        return self.records["elevation"][self.shapes["building"]]

    @property
    def is_grounded(self) -> NDArray[np.bool_]:
        """For each shape, whether it starts no higher than its building's ground floor."""
        return self.shapes["bottom"] <= self.records["base"][self.shapes["building"]] + 1e-6
