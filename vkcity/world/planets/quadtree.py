"""The level of detail of planets: a quadtree of patches on each cube face, all in one pool of slots.

A patch splits by its distance from the eye alone, measured along the sphere and by the eye's height above the
ground. So the tree needs no heights, and two patches agree on the distance to a vertex that they share.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.world.planets.cube import FACE_COUNT, on_sphere

SLOTS = 5120  # The largest system, seen from the ground at a corner of the cube, takes 4,100.
MOST_LEAVES = 4096  # Little over three quarters of a quadtree is leaves.
ROOT_SIZE = math.pi / 2  # A face's width, in radii.
SPLIT_RANGE = 2.2  # A patch splits within this many of its widths.
# A patch's finer neighbours end within this many of its widths. From there out to where its parent stops
# splitting, it morphs into its parent's shape.
MORPH_START = SPLIT_RANGE + 1.65
SMALLEST_PATCH = 12.0  # Metres.
ANCHOR_STEPS = 1 << 23
ROUNDING = 1e-12  # Radii.
QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])

PATCH = np.dtype([
    ("anchor", "f4", 3),  # Near the direction of its centre, and exact both as floats and in fixed point.
    ("excess", "f4"),  # The anchor's squared length, less 1.
    ("residue", "f4", 3),  # From the anchor to that direction.
    ("shrink", "f4"),  # The scale from the cube to the sphere, at its centre.
    ("middle", "f4", 2),  # Its centre's u and v.
    ("level", "u4"),
    ("face", "u4"),
    ("planet", "u4"),
    ("slot", "u4"),
    ("parent", "u4"),
    ("quarter", "u4"),
])  # fmt: skip


class Focus(NamedTuple):
    """The eye's unit direction from each planet's centre, and its height above that planet's ground."""

    ups: Floats
    altitudes: Floats  # In radii.


def _is_stable(up: list[float], altitude: float, stable: tuple[list[float], float, float]) -> bool:
    """Whether the focus has moved too little to change the tree. No distance changes more than it moves."""
    return math.dist(up, stable[0]) + abs(altitude - stable[1]) + ROUNDING < stable[2]


class Quadtree:
    """The patches of all planets. Once `refine` returns none, the leaves depend on the focus alone."""

    def __init__(self, radii: Floats) -> None:
        self.patches = np.zeros(SLOTS, PATCH)
        self._smallest = SMALLEST_PATCH / radii
        self.used, self._split = np.zeros(SLOTS, bool), np.zeros(SLOTS, bool)
        # Fields that every frame reads for every patch, as separate arrays for speed.
        self.anchors = np.zeros((3, SLOTS))
        self.planets, self._parents, self._keys = (np.zeros(SLOTS, np.int64) for _ in range(3))
        self._radii, self._ranges = np.zeros(SLOTS), np.zeros(SLOTS)
        self.leaves = np.zeros(0, np.int64)  # Slots, the finest first.
        # For each planet: the last focus that changed nothing, and how far from it nothing changes.
        self._stable: list[tuple[list[float], float, float]] = []
        roots = np.zeros(len(radii) * FACE_COUNT, PATCH)
        roots["slot"] = roots["parent"] = np.arange(len(roots))
        roots["planet"], roots["face"] = np.divmod(roots["slot"], FACE_COUNT)
        self.roots = self._add(roots, roots["slot"].astype(np.int64))
        self._list_leaves()

    def __len__(self) -> int:
        return int(self.used.sum())

    def refine(self, focus: Focus) -> Records:
        """Merge patches that are too fine, split coarse leaves by one level, and return the new patches."""
        places = focus.ups.tolist(), focus.altitudes.tolist()
        if self._stable and all(map(_is_stable, *places, self._stable)):
            return self.patches[:0]
        slots = np.flatnonzero(self.used)
        planets = self.planets[slots]
        apart = self.anchors.take(slots, 1) - focus.ups.T.take(planets, 1)
        along = np.maximum(np.sqrt((apart * apart).sum(0)) - self._radii[slots], 0)
        distances, ranges = np.hypot(along, focus.altitudes[planets]), self._ranges[slots]
        wanted, self._stable = distances < ranges, []
        changing = wanted != self._split[slots]
        if not changing.any():
            leeway = np.full(len(focus.ups), np.inf)
            np.minimum.at(leeway, planets, np.abs(distances - ranges))
            self._stable = list(zip(*places, leeway.tolist(), strict=True))
            return self.patches[:0]
        # A patch is wanted only well within its parent's range, so this frees whole branches.
        self._split[slots] = wanted
        self.used[len(self.roots) :] &= self._split[self._parents[len(self.roots) :]]
        made = self._divide(slots[changing & wanted])
        self._list_leaves()
        return made

    def _divide(self, slots: NDArray[np.int64]) -> Records:
        parents = slots.repeat(len(QUARTERS))
        children = self.patches[parents]
        quarter = np.arange(len(children)) % len(QUARTERS)
        children["parent"], children["quarter"] = parents, quarter
        children["slot"] = np.flatnonzero(~self.used)[: len(children)]
        children["level"] += 1
        children["middle"] += (QUARTERS[quarter] * 2 - 1) * 0.5 ** children["level"][:, None]
        return self._add(children, (self._keys[parents] + len(self.roots)) * len(QUARTERS) + quarter)

    def _add(self, patches: Records, keys: NDArray[np.int64]) -> Records:
        """Store and return new patches. `keys` are unique, and increase with the level."""
        slots, half = patches["slot"], 0.5 ** patches["level"]
        points = patches["middle"][:, None] + np.vstack([(0, 0), QUARTERS * 2 - 1]) * half[:, None, None]
        directions = on_sphere(patches["face"][:, None], points)
        centres, corners = directions[:, 0], directions[:, 1:]
        anchors = np.rint(centres * ANCHOR_STEPS) / ANCHOR_STEPS
        patches["excess"] = (anchors * anchors).sum(-1) - 1
        patches["anchor"], patches["residue"] = anchors, centres - anchors
        patches["shrink"] = np.abs(centres).max(1)
        self.patches[slots], self.used[slots], self._split[slots] = patches, True, False
        self.anchors[:, slots], self.planets[slots] = anchors.T, patches["planet"]
        self._parents[slots], self._keys[slots] = patches["parent"], keys
        self._radii[slots] = np.sqrt(((corners - anchors[:, None]) ** 2).sum(2).max(1))
        size = ROOT_SIZE * half
        can_split = size / 2 >= self._smallest[patches["planet"]]
        self._ranges[slots] = np.where(can_split, SPLIT_RANGE * size, -np.inf)
        return patches

    def _list_leaves(self) -> None:
        leaves = np.flatnonzero(self.used & ~self._split)
        self.leaves = leaves[np.argsort(-self._keys[leaves])]
