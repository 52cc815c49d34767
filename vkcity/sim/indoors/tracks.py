"""Instances that follow keys in time, and a table that places any number of them in a few array operations.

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

from vkcity.arrays import Floats
from vkcity.model.instances import Layer, place

GONE = int(Layer.SOLID | Layer.CASTER)
LONGEST_ROUND = 2.0**22  # Seconds. All actors' times are searched as one list, this far apart.
# A leg is a key, how fast each of its values changes, and the marks between which it holds.
BEGAN, VALUES, LOOKS, RATES, FROM, UNTIL = 0, slice(1, 9), slice(9, 12), slice(12, 20), 20, 21
KEY_WIDTH, DRESS = LOOKS.stop, slice(9, 11)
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
    hidden: int = 0  # Layers.


class Actor(NamedTuple):
    keys: Sequence[TrackKey]  # In order, from time 0.
    size: Sequence[float]
    id: int
    label: int
    material: int = 0  # Its second.
    arm: float = 0.0  # From the point that its keys move to its middle, along its own +X.
    carrier: int = 0  # How many places before it the actor is whose height is added to its own.
    is_outdoors: bool = False
    dress: tuple[int, int] = (0, 0)  # Added to the mesh and the paint of each key.


ACTOR = np.dtype([
    ("size", "f4", 3), ("id", "u4"), ("label", "u1"), ("material", "u4"), ("arm", "f8"), ("carrier", "i8"),
    ("building_index", "u4"), ("key_count", "i8"),
    ("start", "f8"), ("period", "f8"),  # Of its building's round.
])  # fmt: skip


class Placement(NamedTuple):
    """A row for each actor."""

    position: Floats
    axis: Floats
    pose: Floats
    looks: NDArray[np.uint32]  # Mesh, first paint and hidden layers.


class Cast:
    def __init__(self, actors: NDArray[np.void], keys: Floats) -> None:
        self.actors, self.keys = actors, keys
        self._legs = np.zeros((len(actors), UNTIL + 1))

    @staticmethod
    def of(actors: Sequence[Actor], building_index: int, start: float, period: float) -> "Cast":
        rows = [
            (*actor[1:-2], building_index * (not actor.is_outdoors), len(actor.keys), start, period)
            for actor in actors
        ]
        keys = np.fromiter(chain.from_iterable(chain.from_iterable(a.keys for a in actors)), np.float64)
        cast, dress = Cast(np.array(rows, ACTOR), keys.reshape(-1, KEY_WIDTH)), [a.dress for a in actors]
        cast.keys[:, DRESS] += np.reshape(dress, (-1, 2)).repeat(cast.actors["key_count"], axis=0)
        return cast

    @staticmethod
    def join(casts: Iterable["Cast"]) -> "Cast":
        parts = [Cast.of([], 0, 0, 0), *casts]
        actors = np.frombuffer(b"".join(part.actors.tobytes() for part in parts), ACTOR)
        return Cast(actors, np.concatenate([part.keys for part in parts]))

    def repeated(self, meshes: NDArray, materials: NDArray) -> "Cast":
        """All of it once for each of these looks."""
        keys = np.tile(self.keys, (len(meshes), 1))
        keys[:, DRESS] = np.repeat(np.column_stack([meshes, materials]), len(self.keys), axis=0)
        return Cast(np.tile(self.actors, len(meshes)), keys)

    def __len__(self) -> int:
        return len(self.actors)

    def at(self, time: float) -> Placement:
        start, period, offset, arm, carried, carriers = self._columns
        own = (time - start) % period
        legs = self._legs_at(own + offset)
        now = legs[:, VALUES] + legs[:, RATES] * (own - legs[:, BEGAN])[:, None]
        axis = np.exp(1j * now[:, ANGLE]).view(np.float64).reshape(-1, 2)
        now[:, 0:3:2] += axis * arm
        now[carried, 1] += now[carriers, 1]
        return Placement(now[:, :3], axis, now[:, POSE], legs[:, LOOKS].astype(np.uint32))

    def instances(self, placed: Placement) -> NDArray[np.void]:
        own = {name: self.actors[name] for name in ("size", "id", "label")}
        materials = np.column_stack([placed.looks[:, 1], self.actors["material"]])
        return place(placed.position, heading=placed.axis, mesh=placed.looks[:, 0], material=materials, **own)

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box that each never leaves."""
        counts, (*_, carried, carriers) = self.actors["key_count"], self._columns
        low, high = (
            end.reduceat(self.keys[:, 1:4], counts.cumsum() - counts) for end in (np.minimum, np.maximum)
        )
        for corner in (low, high):
            corner[carried, 1] += corner[carriers, 1]
        width, height, depth = self.actors["size"].T
        reach = (np.hypot(width, depth) / 2 + abs(self.actors["arm"]))[:, None] * (1, 0, 1)
        return low - reach, high + reach + height[:, None] * (0, 1, 0)

    @cached_property
    def _columns(self) -> tuple[NDArray, ...]:
        start, period, arm, carrier = (
            self.actors[name].copy() for name in ("start", "period", "arm", "carrier")
        )
        carried = np.flatnonzero(carrier)
        return (
            start,
            period,
            np.arange(len(self)) * LONGEST_ROUND,
            arm[:, None],
            carried,
            carried - carrier[carried],
        )

    def _legs_at(self, marks: Floats) -> Floats:
        """Few actors pass a key between two frames, so only those are searched for."""
        legs = self._legs
        if len(stale := ((marks < legs[:, FROM]) | (marks >= legs[:, UNTIL])).nonzero()[0]):
            found = self._marks.searchsorted(marks[stale], "right") - 1
            key, following = self.keys[found], self.keys.take(found + 1, axis=0, mode="wrap")
            # An actor's last key is followed by another's time 0, so it holds.
            span = following[:, :1] - key[:, :1]
            legs[stale, :KEY_WIDTH] = key
            legs[stale, RATES] = (following[:, VALUES] - key[:, VALUES]) / np.where(span > 0, span, np.inf)
            legs[stale, FROM], legs[stale, UNTIL] = self._marks[found], self._marks[found + 1]
        return legs

    @cached_property
    def _marks(self) -> Floats:
        """The times of all the keys, in one ascending list."""
        return np.append(self.keys[:, BEGAN] + np.repeat(self._columns[2], self.actors["key_count"]), np.inf)


def turned_to(angle: float, way: complex) -> float:
    """The angle of a direction that is nearest to another angle."""
    return angle + math.remainder(cmath.phase(way) - angle, math.tau)
