"""Keyframed tracks, one for each instance, and a table that evaluates many in a few array operations.

Places in the plan are complex numbers, x + iz, and an angle is the phase of an instance's own +X.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.model.instances import Layer, place

GONE = int(Layer.SOLID | Layer.CASTER)
LONGEST_ROUND = 2.0**22  # Seconds. All tracks' key times are searched as one list, offset by this much each.
# The columns of a leg, a track's current segment: its key, its values' rates, and its range of `_marks`.
BEGAN, VALUES, LOOKS, RATES, FROM, UNTIL = 0, slice(1, 9), slice(9, 12), slice(12, 20), 20, 21
KEY_WIDTH, APPEARANCE = LOOKS.stop, slice(9, 11)
ANGLE, POSE = 3, slice(4, 8)  # Among the values.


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

    keys: Sequence[TrackKey]  # In order, from time 0.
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
])  # fmt: skip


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
        self._legs = np.zeros((len(tracks), UNTIL + 1))

    @staticmethod
    def of(tracks: Sequence[Track], building_index: int, start: float, period: float) -> "TrackTable":
        rows = [
            (*track[1:-2], building_index * (not track.is_outdoors), len(track.keys), start, period)
            for track in tracks
        ]
        keys = np.fromiter(chain.from_iterable(chain.from_iterable(a.keys for a in tracks)), np.float64)
        table = TrackTable(np.array(rows, TRACK), keys.reshape(-1, KEY_WIDTH))
        appearance = [track.appearance for track in tracks]
        table.keys[:, APPEARANCE] += np.reshape(appearance, (-1, 2)).repeat(table.tracks["key_count"], axis=0)
        return table

    @staticmethod
    def join(tables: Iterable["TrackTable"]) -> "TrackTable":
        parts = [TrackTable.of([], 0, 0, 0), *tables]
        tracks = np.frombuffer(b"".join(part.tracks.tobytes() for part in parts), TRACK)
        return TrackTable(tracks, np.concatenate([part.keys for part in parts]))

    def repeated(self, meshes: NDArray, materials: NDArray) -> "TrackTable":
        """A copy of all the tracks for each of these pairs of a mesh and a PRIMARY material."""
        keys = np.tile(self.keys, (len(meshes), 1))
        keys[:, APPEARANCE] = np.repeat(np.column_stack([meshes, materials]), len(self.keys), axis=0)
        return TrackTable(np.tile(self.tracks, len(meshes)), keys)

    def __len__(self) -> int:
        return len(self.tracks)

    def at(self, time: float) -> Placement:
        start, period, offset, arm, carried, carriers = self._columns
        own = (time - start) % period
        legs = self._legs_at(own + offset)
        now = legs[:, VALUES] + legs[:, RATES] * (own - legs[:, BEGAN])[:, None]
        heading = np.exp(1j * now[:, ANGLE]).view(np.float64).reshape(-1, 2)
        now[:, 0:3:2] += heading * arm
        now[carried, 1] += now[carriers, 1]
        return Placement(now[:, :3], heading, now[:, POSE], legs[:, LOOKS].astype(np.uint32))

    def instances(self, placed: Placement) -> Records:
        own = {name: self.tracks[name] for name in ("size", "id", "label")}
        own["material"] = np.column_stack([placed.looks[:, 1], self.tracks["material"]])
        return place(placed.position, heading=placed.heading, mesh=placed.looks[:, 0], **own)

    def bounds(self) -> tuple[Floats, Floats]:
        """The low and high corners, each N x 3, of a box that each track's instance never leaves."""
        counts, (*_, carried, carriers) = self.tracks["key_count"], self._columns
        starts = counts.cumsum() - counts
        low, high = (end.reduceat(self.keys[:, 1:4], starts) for end in (np.minimum, np.maximum))
        for corner in (low, high):
            corner[carried, 1] += corner[carriers, 1]
        width, height, depth = self.tracks["size"].T
        reach = (np.hypot(width, depth) / 2 + abs(self.tracks["arm"]))[:, None] * (1, 0, 1)
        return low - reach, high + reach + height[:, None] * (0, 1, 0)

    @cached_property
    def _columns(self) -> tuple[NDArray, ...]:
        names = "start", "period", "arm", "carrier"
        start, period, arm, carrier = (self.tracks[name].copy() for name in names)
        offset, carried = np.arange(len(self)) * LONGEST_ROUND, np.flatnonzero(carrier)
        return start, period, offset, arm[:, None], carried, carried - carrier[carried]

    def _legs_at(self, marks: Floats) -> Floats:
        """Each track's current leg. Few pass a key between two frames, so only those are searched for."""
        legs = self._legs
        if len(stale := ((marks < legs[:, FROM]) | (marks >= legs[:, UNTIL])).nonzero()[0]):
            found = self._marks.searchsorted(marks[stale], "right") - 1
            key, following = self.keys[found], self.keys.take(found + 1, axis=0, mode="wrap")
            # A track's last key is followed by another's time 0, so its values hold.
            span = following[:, :1] - key[:, :1]
            legs[stale, :KEY_WIDTH] = key
            legs[stale, RATES] = (following[:, VALUES] - key[:, VALUES]) / np.where(span > 0, span, np.inf)
            legs[stale, FROM], legs[stale, UNTIL] = self._marks[found], self._marks[found + 1]
        return legs

    @cached_property
    def _marks(self) -> Floats:
        """The times of all the keys, in one ascending list."""
        return np.append(self.keys[:, BEGAN] + np.repeat(self._columns[2], self.tracks["key_count"]), np.inf)


def turned_to(angle: float, way: complex) -> float:
    """The angle of the direction `way`, in radians, unwrapped to lie within half a turn of `angle`."""
    return angle + math.remainder(cmath.phase(way) - angle, math.tau)
