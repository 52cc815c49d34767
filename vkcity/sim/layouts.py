"""The records and numbers that the kernels in shaders/sim/ share with Python. Distances are metres."""

import numpy as np

from vkcity.gpu import glsl
from vkcity.world.roads import signal_cycle

GROUP_SIZE = 64
STEP = 0.1  # Seconds.
CYCLE_STEPS = round(signal_cycle.SIGNAL_PERIOD / STEP)
BUSY_SLOTS = 32  # A crossing's use over one signal cycle is a word, with a bit for each of these.
NOBODY = 0xFFFFFFFF
CAR_BITS = 20  # A bid is a rank above a car's number.

SPACING = 7.0  # From middle to middle in a queue: the least that there ever is.
AXLE = 1.3  # From its middle. A car points from its rear axle to its front one.
ACCELERATION, BRAKING = 2.4, 3.2
REACTION = 0.7  # Seconds.
LEAST_PACE = 0.88  # The slowest driver's share of the speed limit.
LOOKAHEAD = 6.0  # A car asks to enter a junction this far before it would have to brake for it.
SLACK = 1.0  # Seconds added to the time that a car expects to take,
LAST_SLACK = 0.3  # and to that which it still needs to pass the light, once it has been admitted.
PAST_CROSSING = 13.4  # A car this far into its lane leaves room for another clear of the crossing,
ROLLING = 4.0  # and one that goes so many metres a second is making room.
PATIENCE = 50  # Steps after which a car whose exit is blocked tries another,
RETRY_STEPS = 10  # and then another this often.
SHORT_OF_LINE = 0.05  # For rounding.
PLATOON = 100  # Steps for which cars may follow one another through a junction while others wait.
TRIP_STEPS = 1500  # A car heads for one place for this long.
CROWDING = 260.0  # The detour that a driver takes to avoid a lane that is full,
CROWD = 14  # or has this many cars.
WHIM = 90.0  # The longest detour that a driver takes for no reason.

LANE = np.dtype([
    ("start", "f4", 2),
    ("heading", "f4", 2),
    ("hold", "f4"),  # Along it, where a car's middle waits for the junction.
    ("limit", "f4"),  # Metres a second.
    ("first_turn", "u4"),
    ("turns", "u4"),
    ("heights", "f4", 2),  # The y of its start and of its end.
    ("grade", "f4"),
    ("spare", "u4"),
])  # fmt: skip

# A way from the end of one lane, through a junction, to the start of another.
TURN = np.dtype([
    ("source", "u4"),
    ("target", "u4"),
    ("junction", "u4"),
    ("capacity", "u4"),  # The cars that the target holds.
    ("claim", "u4"),  # The bit that a car on it sets in the junction,
    ("conflicts", "u4"),  # and the bits that keep it out.
    ("busy_before", "u4"),  # When people are on the crossing at the source's end,
    ("busy_after", "u4"),  # and on that at the target's start.
    ("span", "f4"),  # Its length.
    ("approach", "f4"),  # From the source's hold to its own start.
    ("limit", "f4"),
    ("signal", "f4"),  # Seconds into its cycle at time 0; negative for none.
    ("leads_to", "f4", 2),  # The target's end.
    ("toll", "f4"),  # The detour that a driver would make to avoid it.
    ("first_piece", "u4"),
])  # fmt: skip

# A turn is a row of cubic curves, each from `start` to `end` and as long as from `begins` to `ends`.
PIECE = np.dtype([
    ("start", "f4", 2),
    ("start_heading", "f4", 2),
    ("end", "f4", 2),
    ("end_heading", "f4", 2),
    ("handle", "f4"),
    ("begins", "f4"),
    ("ends", "f4"),
    ("spare", "u4"),
])  # fmt: skip

# Each car has two: of the last even step and, after those of all cars, of the last odd one.
MOTION = np.dtype([
    ("odometer", "f4"),
    ("speed", "f4"),
    ("wish", "u4"),  # The turn that it will ask for next.
    ("waited", "u4"),  # Steps that it has waited for that turn.
])  # fmt: skip

# What changes only when a car is admitted to a junction. From then on it belongs to the lane beyond.
COURSE = np.dtype([
    ("lane", "u4"),
    ("turn", "u4"),  # The one that leads into the lane.
    ("origin", "f4"),  # Its odometer at the lane's start.
    ("ticket", "u4"),  # How many entered the lane before it.
    ("leader", "u4"),  # The car that did so last,
    ("leader_origin", "f4"),  # and that car's `origin` then.
    ("parting", "u4"),  # Its leader in the lane before, which it follows through the junction,
    ("parting_origin", "f4"),  # that car's odometer at this lane's start, had it come this way,
    ("parting_until", "f4"),  # and its odometer once it has left the junction.
    ("home", "f4", 2),
    ("pace", "f4"),
])  # fmt: skip

# The junction at a lane's start writes the first three, and that at its end the next two.
QUEUE = np.dtype([
    ("entered", "u4"),
    ("last", "u4"),
    ("last_origin", "f4"),
    ("left", "u4"),
    ("clear_at", "f4"),  # The odometer of the last car to leave, once it is through the junction.
    ("load", "u4"),  # As its first car last counted. No junction writes it, so all may read it.
    ("spare", "u4", 2),
])  # fmt: skip

JUNCTION = np.dtype([
    ("bid", "u4"),  # The best of this step.
    ("claims", "u4"),  # Of the cars that are in it, gathered in this step,
    ("held", "u4"),  # and as the last step left them.
    ("busy_for", "u4"),  # Steps since it was last empty.
])  # fmt: skip

STEP_JOB = np.dtype([("step", "u4"), ("cars", "u4"), ("junctions", "u4"), ("roaming", "f4")])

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
BEND = np.dtype([("position", "f4", 3), ("along", "f4"), ("heading", "f4", 2), ("spare", "u4", 2)])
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
    ("count", "u4"),  # Of stepped cars.
    ("until", "f4", DETAIL_LEVELS),  # Where each level of detail ends, for this lens.
    ("sides", "f4", 12),  # The inward normals of the frustum's four sides, in a row.
    ("margin", "f4"),  # Metres outside those up to which an agent, its shadow or its lamps can show,
    ("sight", "f4"),  # and metres from the eye.
    ("tile", "i4", 2),
    ("tick", "u4"),  # The step for cars, and the signal cycle for timetables,
    ("since", "f4"),  # and the seconds since the one before, or since it began.
])  # fmt: skip

CONSTANTS = """GROUP_SIZE STEP CYCLE_STEPS BUSY_SLOTS NOBODY CAR_BITS SPACING ACCELERATION BRAKING REACTION
    LOOKAHEAD SLACK LAST_SLACK PAST_CROSSING ROLLING PATIENCE RETRY_STEPS SHORT_OF_LINE PLATOON
    TRIP_STEPS CROWD CROWDING WHIM AXLE HEADLIGHTS_UNTIL DETAIL_LEVELS"""
SIGNAL_CONSTANTS = "SIGNAL_PERIOD SIGNAL_TICK AMBER_AT RED_AT NOSE CROSSING_MIDDLE CROSSING_DEPTH"


def declarations() -> dict[str, list[str]]:
    """Generated GLSL, by the name of its file."""
    tables = {"lane": LANE, "turn": TURN, "piece": PIECE, "motion": MOTION, "course": COURSE, "queue": QUEUE}
    return {
        "signals": [glsl.named(vars(signal_cycle), SIGNAL_CONSTANTS)],
        "sim": [
            glsl.named(globals(), CONSTANTS),
            glsl.struct("PlaceJob", PLACE_JOB),
        ],
        "traffic": [
            *(glsl.fetched(name, dtype) for name, dtype in tables.items()),
            glsl.struct("Junction", JUNCTION),
            glsl.struct("StepJob", STEP_JOB),
        ],
        "squads": [glsl.fetched("squad", SQUAD)],
        "rides": [glsl.fetched("bend", BEND), glsl.fetched("pace", PACE), glsl.fetched("rider", RIDER)],
        "timetables": [glsl.fetched("key", KEY), glsl.fetched("follower", FOLLOWER)],
    }
