"""The records and constants that the lights' shaders share with Python."""

import numpy as np

from vkcity.gpu import glsl
from vkcity.world.buildings import habits
from vkcity.world.lighting import STEP

MOST_BUILDINGS = 1 << 18
CLUSTER_LIGHTS = 32  # The most that one cluster lists.
NO_LIGHT = 0xFFFF  # Ends a cluster's list.
BIN_GROUP_SIZE = 64
BIN_ROUNDING = 0.1  # Metres by which a pixel can lie outside the cell that it is given.
STREET = 1  # The storey that holds the street lamps. Storey 0 is empty and dark.

LIGHT_DISTANCE = 32.0  # Metres from the eye at which a room's lights have faded to their mean.
HEIGHT_COUNTS = 2.2  # The weight of vertical metres in that distance.
LIGHT_GAP = 12.0  # They have also faded once the eye is this far, horizontally, from the floor's box.
NEAR_DISTANCE = 20.0  # Metres from the eye up to which sunlight enters rooms.
NEAR_GAP = (
    7.0,
    1.0,
)  # Sunlight and shadow maps need the eye this near a floor's box: across, and vertically.
GAP_FADE = (3.0, 1.0)  # They fade over the last so many metres of that gap.
NEAR_RADIUS, NEAR_CELL = 23.0, 5.0  # Of the sun's near layers, and the pitch at which they move.
LAMP_DISTANCE = 48.0  # Street lamps are real lights within this distance of the eye,
LAMP_CEILING = 60.0  # while the eye is less than this above the ground.
STREET_PITCH, STREET_CELL = 16.0, 2.0  # Metres by which their grid moves, and of its cells.
STREET_RADIUS = LAMP_DISTANCE + STREET_PITCH / 2
SPOT_TANGENT = 1.7  # The tangent of half a spotlight's cone angle.
UNDER_FLOOR, BELOW_GROUND = 0.05, 0.5  # Metres: where the map of a lamp ends, indoors and out.
MAP_SIZES = {"high": 384, "low": 256}
NEAR_SIZES = {"high": (2048, 1536), "low": (1536, 768)}  # Of the still layer and the moving one.
BRIGHTEST_DAYLIGHT = 2.0  # The most that a byte of CELL's `direct` or `bounced` holds, as a square root.
WIDEST_GAP = 2.0  # Likewise for `free_x` and `free_z`, in metres.
BRIGHTEST_GLOW = 2.0  # Likewise for ROOM's `glow`.

# A building, found by `Batch.building_index`.
BUILDING = np.dtype([
    ("tile", "f4", 2),
    ("origin", "f4", 2),  # Of its frame, within that tile.
    ("axis", "f4", 2),
    ("base", "f4"),
    ("floor_height", "f4"),
    ("ground_storey", "i4"),
    ("top_floor", "i4"),
    ("padding", "f4", 2),
])  # fmt: skip

# One floor. A step is STEP metres of its grid. Floors that share a plan share their steps and cells.
STOREY = np.dtype([
    ("low", "f4", 2),  # The corner of its grid.
    ("steps", "i4", 2),  # Along x and z. For each, `Steps` holds its column or its row.
    ("first_step", "i4"),
    ("first_cell", "i4"),
    ("columns", "i4"),
    ("height", "f4"),
    ("first_room", "i4"),
    ("first_light", "i4"),
    ("light_count", "i4"),
    ("first_cluster", "i4"),
])  # fmt: skip

# The fields from `direct` to `free_z` hold a byte for each corner, of `daylight.Corners`.
CELL = np.dtype([
    ("direct", "u1", 4),
    ("towards_x", "u1", 4),
    ("towards_z", "u1", 4),
    ("bounced", "u1", 4),
    ("free_x", "u1", 4),
    ("free_z", "u1", 4),
    ("corner", "u2", 2),  # In steps from the grid's.
    ("size", "u1", 2),
    ("room", "u2"),
])  # fmt: skip
# The same as a shader declares it: in whole words.
CELL_WORDS = np.dtype([*((name, "u4") for name in (CELL.names or ())[:-2]), ("size_and_room", "u4")])

STAIRWELL, LIFT_SHAFT = 1, 2
ROOM = np.dtype([
    ("lamps", "u4"),  # Their sRGB colour; black while they are off.
    ("floor_material", "u4"),
    ("glow", "u1", 4),  # As in `Switches`, with `by_day` last.
    ("shaft", "u4"),  # STAIRWELL or LIFT_SHAFT where it is open to the floors above and below, or else 0.
])  # fmt: skip

# In the order of x within a storey.
LIGHT = np.dtype([
    ("position", "f4", 3),  # In the building's frame, y from the floor.
    ("reach", "f4"),
    ("colour", "u4"),  # sRGB.
    ("strength", "u1", 4),  # Power as a root, fill, and drop about zero: see STRENGTH_RANGE.
    ("rooms", "u2", 2),  # Its own, and the one behind an open door, which it reaches only with a map.
    ("shadow", "u4"),  # Its map's slot, and in the upper half the shadow's weight.
])  # fmt: skip
STRENGTH_RANGE = (256.0, 1.0, 1.0)
WEIGHT_STEPS = 255.0

CLUSTER = np.dtype([("lights", "u2", CLUSTER_LIGHTS)])  # Counted from their storey's first, ascending.
BIN_JOB = np.dtype([("storey", "u4"), ("cells", "u4"), ("farthest_reach", "f4")])

SHARED = """MOST_BUILDINGS CLUSTER_LIGHTS NO_LIGHT BIN_GROUP_SIZE BIN_ROUNDING STREET LIGHT_DISTANCE
    HEIGHT_COUNTS LIGHT_GAP NEAR_DISTANCE NEAR_GAP GAP_FADE NEAR_RADIUS LAMP_DISTANCE LAMP_CEILING
    SPOT_TANGENT UNDER_FLOOR BELOW_GROUND BRIGHTEST_DAYLIGHT WIDEST_GAP BRIGHTEST_GLOW STRENGTH_RANGE
    WEIGHT_STEPS STREET_CELL STREET_RADIUS STAIRWELL LIFT_SHAFT"""


def generated() -> dict[str, str]:
    records = {"building": BUILDING, "storey": STOREY, "cell": CELL_WORDS, "room": ROOM, "light": LIGHT}
    includes = {
        "habits": [glsl.constants({name: value for name, value in vars(habits).items() if name.isupper()})],
        "light_limits": [glsl.named(globals(), SHARED), glsl.constants({"STEP": STEP})],
        "lights": [*(glsl.fetched(*record) for record in records.items()), glsl.struct("BinJob", BIN_JOB)],
    }
    return glsl.includes(includes)
