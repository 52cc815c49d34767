"""Keyframed tracks, one for each instance, and a table that evaluates many in one compiled loop.

Places in the plan are complex numbers, x + iz, and an angle is the phase of an instance's own +X.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.model.instances import Layer, place
from vkcity.util.compiled import exact_kernel, whole

TAU = math.tau
GONE = int(Layer.SOLID | Layer.CASTER)
# The columns of a key. The values before LOOKS are interpolated.
TIME, HEIGHT, ANGLE, PHASE, LOOKS, HIDDEN, KEY_WIDTH = 0, 2, 4, 5, 9, 11, 12
APPEARANCE = slice(LOOKS, HIDDEN)
SINE = TIME  # In a row of `TrackTable.place`, this column and ANGLE hold the heading's z and x.
# A leg is the stretch from a track's current key to its next: its times, its key, and whether it rests.
FROM, UNTIL, KEY, RESTS, LEG_WIDTH = range(5)
ROUNDING = 1e-6  # Seconds. A rest ends so much sooner, or rounding could carry it past a key.


class TrackKey(NamedTuple):
    time: float  # Seconds into the round.
    x: float
    y: float
    z: float
    angle: float = 0.0
    phase: float = 0.0  # This and the next three are the pose of `model/skeletons.py`.
    stride: float = 0.0
    sitting: float = 0.0
    reach: float = 0.0
    mesh: int = 0
    material: int = 0
    hidden: int = 0  # The `Layer`s that do not draw it.


class Track(NamedTuple):
    """One instance and its keyframes."""

    keys: Sequence[TrackKey] | Floats  # In order, from time 0.
    size: Sequence[float]
    id: int
    label: int
    material: int = 0  # Its SECONDARY material. Keys hold the PRIMARY one.
    arm: float = 0.0  # Metres from the pivot that its keys move to its middle, along its own +X.
    carrier: int = 0  # If not 0, it rides on the track this many rows earlier, and adds its height.
    is_outdoors: bool = False
    appearance: tuple[int, int] = (0, 0)  # Added to the mesh and the material of each key.


TRACK = np.dtype([
    ("size", "f4", 3), ("id", "u4"), ("label", "u1"), ("material", "u4"), ("arm", "f8"), ("carrier", "i8"),
    ("building_index", "u4"), ("key_count", "i8"),
    ("start", "f8"), ("period", "f8"),  # Of its building's round.
], align=True)  # fmt: skip


class Placement(NamedTuple):
    """The state at one time, with a row for each track."""

    position: Floats
    heading: Floats  # The unit (x, z) of its own +X.
    pose: Floats
    looks: NDArray[np.uint32]  # Mesh, PRIMARY material and hidden layers.


class TrackTable:
    """A table of tracks: a TRACK record for each, and all their keys as rows of one array."""

    def __init__(self, tracks: Records, keys: Floats) -> None:
        self.tracks, self.keys = tracks, keys

    @staticmethod
    def of(tracks: Sequence[Track], building_index: int, start: float, period: float) -> "TrackTable":
        rows = [
            (*track[1:-2], building_index * (not track.is_outdoors), len(track.keys), start, period)
            for track in tracks
        ]
        keys = np.concatenate([np.zeros((0, KEY_WIDTH)), *(track.keys for track in tracks)])
        table = TrackTable(np.array(rows, TRACK), keys)
        appearance = [track.appearance for track in tracks]
        table.keys[:, APPEARANCE] += np.reshape(appearance, (-1, 2)).repeat(table.tracks["key_count"], axis=0)
        return table

    @staticmethod
    def join(tables: Iterable["TrackTable"]) -> "TrackTable":
        parts = [TrackTable(np.zeros(0, TRACK), np.zeros((0, KEY_WIDTH))), *tables]
        tracks = np.frombuffer(bytearray().join(part.tracks.tobytes() for part in parts), TRACK)
        return TrackTable(tracks, np.concatenate([part.keys for part in parts]))

    def repeated(self, meshes: NDArray, materials: NDArray) -> "TrackTable":
        """A copy of all the tracks for each of these pairs of a mesh and a PRIMARY material."""
        keys = np.tile(self.keys, (len(meshes), 1))
        keys[:, APPEARANCE] = np.repeat(np.column_stack([meshes, materials]), len(self.keys), axis=0)
        return TrackTable(np.tile(self.tracks, len(meshes)), keys)

    def __len__(self) -> int:
        return len(self.tracks)

    def at(self, time: float) -> Placement:
        self.place(time, now := np.empty((len(self), KEY_WIDTH)), np.zeros((len(self), LEG_WIDTH)))
        return Placement(
            now[:, 1:4], now[:, [ANGLE, SINE]], now[:, PHASE:LOOKS], now[:, LOOKS:].astype(np.uint32)
        )

    def place(self, time: float, now: Floats, legs: Floats) -> float:
        """Write each track's key at a time to a row of `now`. Returns the seconds for which none changes.

        `legs` starts as zeros. Given both again, it skips the tracks that rest, and most searches for a key.
        """
        return _place(self.tracks, self.keys, float(time), now, legs) - ROUNDING

    def instances(self, placed: Placement) -> Records:
        own = {name: self.tracks[name] for name in ("size", "id", "label")}
        own["material"] = np.column_stack([placed.looks[:, 1], self.tracks["material"]])
        return place(placed.position, heading=placed.heading, mesh=placed.looks[:, 0], **own)

    def bounds(self) -> tuple[Floats, Floats]:
        """The low and high corners, each N x 3, of a box that each track's instance never leaves."""
        counts, carried = self.tracks["key_count"], np.flatnonzero(self.tracks["carrier"])
        carriers = carried - self.tracks["carrier"][carried]
        starts = counts.cumsum() - counts
        low, high = (end.reduceat(self.keys[:, 1:4], starts) for end in (np.minimum, np.maximum))
        for corner in (low, high):
            corner[carried, 1] += corner[carriers, 1]
        width, height, depth = self.tracks["size"].T
        reach = (np.hypot(width, depth) / 2 + abs(self.tracks["arm"]))[:, None] * (1, 0, 1)
        return low - reach, high + reach + height[:, None] * (0, 1, 0)


@exact_kernel
def _place(tracks: Records, keys: Floats, time: float, now: Floats, legs: Floats) -> float:
    rest, end = math.inf, whole(0)
    for row in range(len(tracks)):
        track, leg = tracks[row], legs[row]
        first, end = end, end + track["key_count"]
        own = (time - track["start"]) % track["period"]
        if not leg[FROM] <= own < leg[UNTIL]:
            found, beyond = first, end
            while beyond - found > 1:
                middle = (found + beyond) // 2
                found, beyond = (middle, beyond) if keys[middle, TIME] <= own else (found, middle)
            leg[FROM], leg[KEY], leg[RESTS] = keys[found, TIME], found, 0
            leg[UNTIL] = track["period"] if beyond == end else keys[beyond, TIME]
        rest = min(rest, leg[UNTIL] - own)
        if leg[RESTS]:
            continue
        key, leg[RESTS] = int(leg[KEY]), track["carrier"] == 0
        following = min(key + 1, end - 1)  # After its last key, a track's values hold.
        for column in range(1, KEY_WIDTH):
            now[row, column], change = keys[key, column], keys[following, column] - keys[key, column]
            if change and column < LOOKS:
                now[row, column] += change / (leg[UNTIL] - leg[FROM]) * (own - leg[FROM])
                rest = leg[RESTS] = 0.0
        cos, sin = math.cos(now[row, ANGLE]), math.sin(now[row, ANGLE])
        now[row, ANGLE], now[row, SINE] = cos, sin
        now[row, 1] += cos * track["arm"]
        now[row, 3] += sin * track["arm"]
        if track["carrier"]:
            now[row, HEIGHT] += now[row - track["carrier"], HEIGHT]
    return rest


def turned_to(angle: float, way: complex) -> float:
    """The angle of the direction `way`, in radians, unwrapped to lie within half a turn of `angle`."""
    turn = math.atan2(way.imag, way.real) - angle
    return angle + (turn - TAU * round(turn / TAU))
