"""The records and numbers that the kernels in shaders/agents/ share with Python. Distances are metres."""

import numpy as np

from vkcity.gpu import glsl
from vkcity.world.roads import signal_cycle

GROUP_SIZE = 64
BEATS = 32  # In a signal cycle. A car's acceleration is constant within each.
BEAT = signal_cycle.SIGNAL_PERIOD / BEATS  # Seconds.
SMOOTHING = 4  # The beats over which a car's speed is averaged. It must be even.
SPACING = 7.0  # From middle to middle in a queue: the least that there ever is.
AXLE = 1.3  # From its middle. A car points from its rear axle to its front one.

# A lane, or a way from one to another: a cubic curve in the plan, and a quadratic one in height.
PIECE = np.dtype([
    ("start", "f4", 2),
    ("start_heading", "f4", 2),
    ("end", "f4", 2),
    ("end_heading", "f4", 2),
    ("heights", "f4", 3),  # Of its control points.
    ("handle", "f4"),  # From each end to the next control point.
])  # fmt: skip

# A piece as a part of a circuit. Its `place` is one of these. No car is shown off the map.
OFF_THE_MAP, IN_THE_OPEN, IN_A_TUNNEL = range(3)
LEG = np.dtype([("piece", "u4"), ("following", "u4"), ("span", "f4"), ("place", "u4")])
# A car at the start of a beat. Its rear axle is so far along a leg.
MOTION = np.dtype([("leg", "u4"), ("along", "f4"), ("speed", "f4"), ("acceleration", "f4")])

# The start of a leg of a timetable.
KEY = np.dtype([
    ("position", "f4", 3),
    ("time", "f4"),
    ("heading", "f4"),  # The angle of x + iz.
    ("phase", "f4"),  # Cycles of the pose so far.
    ("easing", "f4"),  # Seconds in which the heading and the pose change from those of the leg before.
    ("pose", "u1", 4),  # Shares of 255: striding, sitting and reaching. Then 0 if it is out of sight.
])  # fmt: skip

# Someone who keeps to a timetable that repeats after a whole number of signal cycles.
FOLLOWER = np.dtype([("first_key", "u4"), ("keys", "u4"), ("cycles", "u4"), ("ahead", "u4")])

# Where a circuit starts or stops bending. A cubic curve joins each to the next.
BEND = np.dtype([
    ("position", "f4", 3),
    ("along", "f4"),
    ("heading", "f4", 2),
    ("level", "f4", 2),  # The metres after it, and those before the next, in which the road does not rise.
])  # fmt: skip
# From its time in a lap, until the next one's, a car's acceleration is constant.
PACE = np.dtype([("time", "f4"), ("along", "f4"), ("speed", "f4"), ("acceleration", "f4")])
# A car on a circuit.
RIDER = np.dtype([
    ("first_bend", "u4"),
    ("bends", "u4"),  # How many, without the one that closes the circuit.
    ("first_pace", "u4"),
    ("paces", "u4"),
    ("cycles", "u4"),
    ("ahead", "u4"),
    ("lag", "f4"),  # Seconds,
    ("back", "f4"),  # and metres, by which it is behind the paces.
])  # fmt: skip

ORIGIN_GRID = 1024.0  # A table's origin is a multiple of this, which is a whole number of GPU tiles.
HEADLIGHTS_UNTIL = 48.0  # Within this of the eye they are real lights.
DETAIL_LEVELS = 4
# The agents that one workgroup places. Their tables' positions are from the origin of a tile.
SQUAD = np.dtype([("first_instance", "u4"), ("first_record", "u4"), ("count", "u4"), ("tile", "i2", 2)])
PLACE_JOB = np.dtype([
    ("eye", "f4", 3),  # In its tile.
    ("cadence", "f4"),  # See `AgentModel`.
    ("until", "f4", DETAIL_LEVELS),  # Where each level of detail ends, for this lens.
    ("sides", "f4", 12),  # The inward normals of the frustum's four sides, in a row.
    ("margin", "f4"),  # Metres outside those up to which an agent, its shadow or its lamps can show,
    ("sight", "f4"),  # and metres from the eye.
    ("tile", "i4", 2),
    ("cycle", "u4"),  # Of the signals,
    ("since", "f4"),  # and the seconds since it began.
])  # fmt: skip

CONSTANTS = "GROUP_SIZE BEATS BEAT SPACING AXLE HEADLIGHTS_UNTIL DETAIL_LEVELS"
SIGNAL_CONSTANTS = "SIGNAL_PERIOD SIGNAL_TICK AMBER_AT RED_AT NOSE CROSSING_MIDDLE CROSSING_DEPTH"


def declarations() -> dict[str, list[str]]:
    """Generated GLSL, by the name of its file."""
    return {
        "signals": [glsl.named(vars(signal_cycle), SIGNAL_CONSTANTS)],
        "sim": [
            glsl.named(globals(), CONSTANTS),
            glsl.struct("PlaceJob", PLACE_JOB),
        ],
        "fleet": [
            glsl.named(globals(), "OFF_THE_MAP IN_A_TUNNEL"),
            *map(glsl.fetched, ("piece", "leg", "motion", "follower"), (PIECE, LEG, MOTION, FOLLOWER)),
        ],
        "squads": [glsl.fetched("squad", SQUAD)],
        "rides": [glsl.fetched("bend", BEND), glsl.fetched("pace", PACE), glsl.fetched("rider", RIDER)],
        "timetables": [glsl.fetched("key", KEY), glsl.fetched("follower", FOLLOWER)],
    }
