"""The octree of chunks round an eye. It depends on the eye's position alone."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from vkcity.world.terrain.chunks import CHUNK_CELLS, Chunk

FINEST_CELL = 0.5
TOP_LEVEL = 10
ROOTS = 3  # Each way from the eye: over 40 km.
SPLIT_REACH = 1.1  # A node splits within this many of its sides.
SNAPS = 2  # At each level the eye snaps to a grid of this many steps a side, so coarse levels seldom change.
FLOOR = -297.5  # Nodes of every level meet at this height. It puts zero well inside a node of each.
FARTHEST_EYE = 1e6  # Metres. Beyond it, float32 is too coarse for the field.
CORNERS = list(product((0, 1), repeat=3))

Spot = tuple[int, ...]


class Node(NamedTuple):
    level: int
    x: int
    y: int
    z: int

    def chunk(self) -> Chunk:
        size = side(self.level)
        return Chunk((self.x * size, self.y * size + FLOOR, self.z * size), size / CHUNK_CELLS)

    def children(self) -> list["Node"]:
        level, x, y, z = self
        return [Node(level - 1, 2 * x + dx, 2 * y + dy, 2 * z + dz) for dx, dy, dz in CORNERS]


def side(level: int) -> float:
    return FINEST_CELL * CHUNK_CELLS * (1 << level)


def spot_of(eye: tuple[float, float, float]) -> Spot:
    """The eye's position on the finest snapping grid, which is all that `tree` depends on."""
    step = side(1) / SNAPS
    x, y, z = (min(max(part, -FARTHEST_EYE), FARTHEST_EYE) for part in eye)
    return math.floor(x / step), math.floor((y - FLOOR) / step), math.floor(z / step)


def tree(spot: Spot) -> dict[Node, list[Node]]:
    """Each node and its children, if it has any, from coarse to fine."""
    middle = np.round(_eye_in_sides(spot, TOP_LEVEL)).astype(int).tolist()
    offsets = product(range(-ROOTS, ROOTS), (-1, 0), range(-ROOTS, ROOTS))
    row = [Node(TOP_LEVEL, middle[0] + x, y, middle[2] + z) for x, y, z in offsets]
    nodes: dict[Node, list[Node]] = {}
    while row and (level := row[0].level):
        apart = np.maximum(np.abs(np.array(row)[:, 1:] + 0.5 - _eye_in_sides(spot, level)) - 0.5, 0)
        splits = (np.linalg.norm(apart, axis=1) < SPLIT_REACH).tolist()
        nodes |= {node: node.children() if split else [] for node, split in zip(row, splits, strict=True)}
        row = [child for node in row for child in nodes[node]]
    return nodes | {node: [] for node in row}


def _eye_in_sides(spot: Spot, level: int) -> np.ndarray:
    return ((np.array(spot) >> level - 1) + 0.5) / SNAPS


def finest_level_beyond(distance: float) -> int:
    """The finest level that a node can have at `distance` metres or more from the eye."""
    parent_sides = SPLIT_REACH + math.sqrt(3) * (1 + 0.5 / SNAPS)
    return next(level for level in range(TOP_LEVEL) if parent_sides * side(level + 1) > distance)
