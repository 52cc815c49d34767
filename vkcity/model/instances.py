"""What the world hands to the renderer: batches of instances, whose meshes have levels of detail."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Records
from vkcity.model.meshes import Meshes
from vkcity.model.rotations import IDENTITY, facing

# The field of view and the picture's size for which levels of detail are stated, and the angle of its pixel.
STANDARD_LENS = 60.0, (1280, 720)
STANDARD_PIXEL = 2 * math.tan(math.radians(STANDARD_LENS[0]) / 2) / STANDARD_LENS[1][1]

INSTANCE = np.dtype([
    ("position", "f8", 3),  # The middle of its box's underside.
    # Level of detail goes by the distance from the eye to here. Instances that stand in for one another
    # share an anchor, and so switch in the same frame.
    ("anchor", "f8", 3),
    ("size", "f4", 3),
    ("rotation", "f4", 4),  # A unit quaternion, about its position.
    ("mesh", "u4"),  # Which mesh of each level.
    ("material", "u4", 2),  # For vertices of Pattern.PRIMARY and SECONDARY.
    # Bays on its faces along X, bays on those along Z (0: blank), floors, and the lowest floor's number.
    ("grid", "u2", 4),
    ("pose", "u2", 4),  # How it is bent at its joints: see `skeletons.py`.
    ("id", "u4"),  # `Frame.instance`, and the seed of its shading. Never 0; one building has one id.
    ("label", "u1"),
    ("stand_in", "u1"),  # A StandIn, or 0 if all of it has the id and the label.
    # Which part of a building's exterior it is (a shape, from 1, or the door), so that interiors can hide it.
    ("part", "u2"),
])  # fmt: skip


class StandIn(IntEnum):
    """How an instance stands in for buildings, each of which keeps its own id in frames and queries.

    On the GPU's pages and in the index for queries, this shares a byte with the label.
    """

    MERGED = 0x20  # One shape for several neighbours.
    BLOCKS = 0x40  # Ground on which they are painted.
    BETWEEN_ROWS = 0x60  # The same, where they also have shapes that end at a distance.
    BOROUGHS = 0x80  # The same in an endless city, where nothing has been planned.


STAND_IN_BITS = 0xE0


class Layer(IntFlag):
    """Which passes draw a batch."""

    SOLID = 1  # Seen by the camera.
    CASTER = 2  # Casts shadows.
    OCCLUDER = 4  # Large and closed enough to hide others: drawn first when near.
    GLOW = 8  # A point of light in the middle of the box, as wide as the box. Its mesh is a quad.
    POOL = 16  # A pool of lamplight on all under the box, brightest in the middle. Its mesh is a quad.
    PIERCED = 32  # Walls whose window panes are cut out with the stencil.
    GLASS = 64  # Blended over the shaded picture.
    DYNAMIC_CASTER = 128  # Casts shadows out of doors, but never into the cached cascades.
    HOLE = 256  # Quads that cut the ground away, as over a basement's stair.
    # Small pictures do not coarsen it: ground cover reaches too far from its anchors, and people indoors end
    # where their floors are no longer planned. The overhead map takes these for the ground.
    KEEPS_DETAIL = 512
    AIRBORNE = 1024  # A dynamic caster that flies, so that its shadow may fall far below it.


class Level(NamedTuple):
    """A level of detail, shown from where the one before it ends up to `until` metres.

    That is for the standard lens, in which the next level then errs by a few pixels. Others scale it.
    """

    meshes: Meshes
    until: float = math.inf


@dataclass(frozen=True, eq=False)
class Batch:
    """Instances with the same levels of detail. A `Meshes` that several batches use is stored once."""

    instances: Records
    levels: Sequence[Level]
    layers: Layer = Layer.SOLID | Layer.CASTER
    near: float = 0.0  # Where the first level starts.
    building_index: int = 0  # For instances that are lit as indoors: `building_index_of` their building.


def building_index_of(building: int) -> int:
    """A building's index in shaders, where 0 is out of doors. It wraps at 2³¹, so neighbours differ."""
    return building % (1 << 31) + 1


def meshes_at(batch: Batch, distance: float) -> Meshes | None:
    """The meshes that the batch shows from `distance` metres, or None if it is not drawn from there."""
    shown = (level.meshes for level in batch.levels if batch.near <= distance < level.until)
    return next(shown, None)


def beyond(batch: Batch, distance: float) -> Batch | None:
    """The batch without the levels that end within `distance` metres, or None if none is left."""
    levels = [level for level in batch.levels if level.until > distance]
    return replace(batch, levels=levels, near=batch.near * (batch.near > distance)) if levels else None


def place(position: ArrayLike, heading: ArrayLike | None = None, **fields: ArrayLike) -> Records:
    """Instances at N x 3 positions, by default unturned and their own anchors. Other fields broadcast.

    `heading` sets the rotation of upright instances: the unit (x, z) along which their own +X points.
    """
    instances = np.zeros(len(np.asarray(position)), INSTANCE)
    rotation = IDENTITY if heading is None else facing(heading)
    for name, value in {"position": position, "anchor": position, "rotation": rotation, **fields}.items():
        instances[name] = value
    instances["id"] = np.maximum(instances["id"], 1)
    return instances
