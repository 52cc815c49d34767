"""Tracks as the GPU's instances: packed once, and then rewritten by a compiled loop when they change."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.model.skeletons import POSE_FULL
from vkcity.render.moving import pack_moving
from vkcity.render.regions import Packed, tile_origins
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.indoors.tracks import (
    ANGLE,
    GONE,
    HIDDEN,
    KEY_WIDTH,
    LEG_WIDTH,
    LOOKS,
    PHASE,
    SINE,
    TrackTable,
)
from vkcity.util.compiled import kernel, whole

CASTER = int(Layer.CASTER)
BOX_WIDTH = 7  # A box is its low corner, its high corner, and 1 if it is indoors.


class PackedTracks(NamedTuple):
    table: TrackTable
    packed: Packed
    origins: Floats  # Of each instance's tile.

    @staticmethod
    def of(table: TrackTable) -> "PackedTracks | None":
        if not len(table):
            return None
        (low, high), instances = table.bounds(), table.instances(table.at(0))
        instances["anchor"] = low
        packed = pack_moving(instances, low, high)
        packed.instances["building_index"], packed.instances["hidden"] = table.tracks["building_index"], GONE
        return PackedTracks(table, packed, tile_origins(packed.instances))

    def suiting(self, figures: AgentModel) -> "PackedTracks":
        """With people's boxes, and the bounds, as large as a user's model needs."""
        if not figures.cadence:
            return self
        instances, regions = self.packed.instances.copy(), self.packed.regions.copy()
        is_person = self.packed.labels == Label.PERSON
        instances[is_person] = figures.stretched(instances[is_person])
        regions["low"] -= figures.spill
        regions["high"] += figures.spill
        return self._replace(packed=self.packed._replace(instances=instances, regions=regions))


class PlacedTracks:
    """A copy of what the page holds of some tracks, from its instance `first`."""

    def __init__(self, tracks: PackedTracks, first: int, cadence: float) -> None:
        """`cadence` is that of the people's `AgentModel`."""
        self._table, self._origins, self.first, self._cadence = tracks.table, tracks.origins, first, cadence
        self.instances = tracks.packed.instances.copy()
        self._now, self._before = np.full((2, len(self.instances), KEY_WIDTH), float(GONE))
        self._legs = np.zeros((len(self.instances), LEG_WIDTH))
        self.since = self.until = -math.inf  # The times between which they stay as they are.

    def move(self, time: float | None, boxes: Floats, count: int) -> tuple[int, int, int]:
        """Place them at a time, or with None hide them for good. Returns the range of instances that changed.

        Boxes round the casters' old and new places follow the first `count`, whose new value is returned too.
        """
        if time is None:
            self._now[:] = GONE
        else:
            self.since, self.until = time, time + self._table.place(time, self._now, self._legs)
        return _write(self._before, self._now, self._origins, self.instances, self._cadence, boxes, count)


@kernel
def _write(
    before: Floats,
    now: Floats,
    origins: Floats,
    instances: Records,
    cadence: float,
    boxes: Floats,
    count: int,
) -> tuple[int, int, int]:
    first, end = len(now), whole(0)
    for row in range(len(now)):
        has_changed, key, instance = False, now[row], instances[row]
        for column in range(KEY_WIDTH):
            has_changed |= key[column] != before[row, column]
        if not has_changed or key[HIDDEN] == before[row, HIDDEN] == GONE:
            continue
        first, end = min(first, row), row + 1
        for axis in range(3):
            instance["position"][axis] = instance["anchor"][axis] = key[1 + axis] - origins[row, axis]
        half = cmath.sqrt(complex(key[ANGLE], -key[SINE]))
        instance["rotation"][1], instance["rotation"][3] = half.imag, half.real
        phase = key[PHASE] * (cadence / instance["size"][1] if cadence else 1.0) % 1
        for part in range(4):
            instance["pose"][part] = (key[PHASE + part] if part else phase) * POSE_FULL
        instance["mesh"], instance["material"][0], instance["hidden"] = (
            key[LOOKS],
            key[LOOKS + 1],
            key[HIDDEN],
        )
        for own in (before[row], key):
            if not int(own[HIDDEN]) & CASTER:
                size, box, cos, sin = instance["size"], boxes[count], abs(own[ANGLE]), abs(own[SINE])
                x, z = (cos * size[0] + sin * size[2]) / 2, (sin * size[0] + cos * size[2]) / 2
                box[0], box[1], box[2] = own[1] - x, own[2], own[3] - z
                box[3], box[4], box[5] = own[1] + x, own[2] + size[1], own[3] + z
                box[6], count = instance["building_index"] > 0, count + 1
        for column in range(KEY_WIDTH):
            before[row, column] = key[column]
    return first, end, count
