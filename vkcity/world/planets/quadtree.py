"""Which patches exist: a quadtree on each face of each planet, in the slots of one pool.

A patch splits by its distance from the eye alone, measured along the sphere and by the eye's height above the
ground. So the tree needs no heights, and two patches agree on how far a vertex that they share is.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.world.planets.cube import FACE_COUNT, on_sphere

SLOTS = 5120  # The largest system, seen from the ground at a corner of the cube, takes 4,100.
MOST_LEAVES = 4096  # Little over three quarters of a quadtree is leaves.
ROOT_SIZE = math.pi / 2  # A face's width, in radii.
SPLIT_RANGE = 2.2  # A patch splits within this many of its widths.
# A patch's finer neighbours end within this many of its widths. From there out to where its parent stops
# splitting, it takes on its parent's shape.
MORPH_START = SPLIT_RANGE + 1.65
SMALLEST_PATCH = 12.0  # Metres.
ANCHOR_STEPS = 1 << 23
ROUNDING = 1e-12  # Radii.
QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])

PATCH = np.dtype([
    ("anchor", "f4", 3),  # Near the direction of its centre, and exact both as floats and in fixed point.
    ("excess", "f4"),  # The anchor's squared length, less 1.
    ("residue", "f4", 3),  # From the anchor to that direction.
    ("shrink", "f4"),  # From the cube to the sphere, at its centre.
    ("middle", "f4", 2),  # Its centre's u and v.
    ("level", "u4"),
    ("face", "u4"),
    ("planet", "u4"),
    ("slot", "u4"),
    ("parent", "u4"),
    ("quarter", "u4"),
])  # fmt: skip


class Focus(NamedTuple):
    """Where detail is wanted on each planet."""

    ups: Floats
    altitudes: Floats  # In radii.


def _is_calm(up: list[float], altitude: float, calm: tuple[list[float], float, float]) -> bool:
    """No patch's distance changes by more than the focus moves."""
    return math.dist(up, calm[0]) + abs(altitude - calm[1]) + ROUNDING < calm[2]


class Quadtree:
    """Once `refine` has nothing more to make, the leaves depend on the focus alone."""

    def __init__(self, radii: Floats) -> None:
        self.patches = np.zeros(SLOTS, PATCH)
        self._smallest = SMALLEST_PATCH / radii
        self.used, self._split = np.zeros(SLOTS, bool), np.zeros(SLOTS, bool)
        # What is asked of every patch in every frame, in columns.
        self.anchors = np.zeros((3, SLOTS))
        self.planets, self._parents, self._keys = (np.zeros(SLOTS, np.int64) for _ in range(3))
        self._radii, self._ranges = np.zeros(SLOTS), np.zeros(SLOTS)
        self.leaves = np.zeros(0, np.int64)  # Slots, the finest first.
        # For each planet: the focus that last changed nothing, and how far it can move before it might.
        self._calm: list[tuple[list[float], float, float]] = []
        roots = np.zeros(len(radii) * FACE_COUNT, PATCH)
        roots["slot"] = roots["parent"] = np.arange(len(roots))
        roots["planet"], roots["face"] = np.divmod(roots["slot"], FACE_COUNT)
        self.roots = self._add(roots, roots["slot"].astype(np.int64))
        self._list_leaves()

    def __len__(self) -> int:
        return int(self.used.sum())

    def refine(self, focus: Focus) -> NDArray[np.void]:
        """Drop what is no longer wanted, and split each leaf that should, once. Returns the new patches."""
        places = focus.ups.tolist(), focus.altitudes.tolist()
        if self._calm and all(map(_is_calm, *places, self._calm)):
            return self.patches[:0]
        slots = np.flatnonzero(self.used)
        planets = self.planets[slots]
        apart = self.anchors.take(slots, 1) - focus.ups.T.take(planets, 1)
        along = np.maximum(np.sqrt((apart * apart).sum(0)) - self._radii[slots], 0)
        distances, ranges = np.hypot(along, focus.altitudes[planets]), self._ranges[slots]
        wanted, self._calm = distances < ranges, []
        changing = wanted != self._split[slots]
        if not changing.any():
            leeway = np.full(len(focus.ups), np.inf)
            np.minimum.at(leeway, planets, np.abs(distances - ranges))
            self._calm = list(zip(*places, leeway.tolist(), strict=True))
            return self.patches[:0]
        # A patch is wanted only well within its parent's range, so this frees whole branches.
        self._split[slots] = wanted
        self.used[len(self.roots) :] &= self._split[self._parents[len(self.roots) :]]
        made = self._divide(slots[changing & wanted])
        self._list_leaves()
        return made

    def _divide(self, slots: NDArray[np.int64]) -> NDArray[np.void]:
        parents = slots.repeat(len(QUARTERS))
        children = self.patches[parents]
        quarter = np.arange(len(children)) % len(QUARTERS)
        children["parent"], children["quarter"] = parents, quarter
        children["slot"] = np.flatnonzero(~self.used)[: len(children)]
        children["level"] += 1
        children["middle"] += (QUARTERS[quarter] * 2 - 1) * 0.5 ** children["level"][:, None]
        return self._add(children, (self._keys[parents] + len(self.roots)) * len(QUARTERS) + quarter)

    def _add(self, patches: NDArray[np.void], keys: NDArray[np.int64]) -> NDArray[np.void]:
        """Keys are unique, and greater at each level than at the one before."""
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
        self._ranges[slots] = np.where(
            size / 2 >= self._smallest[patches["planet"]], SPLIT_RANGE * size, -np.inf
        )
        return patches

    def _list_leaves(self) -> None:
        leaves = np.flatnonzero(self.used & ~self._split)
        self.leaves = leaves[np.argsort(-self._keys[leaves])]
