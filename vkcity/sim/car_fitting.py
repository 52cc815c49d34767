"""How a user's model is turned and scaled to be a car."""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.formats.models.asset import ModelAsset
from vkcity.model.imported import ModelFile, bounding_box

LARGEST_CAR = (5.1, 2.4, 2.1)  # Lanes and queues are spaced for this.
SHORTEST_CAR = 2.0  # A model that is shorter is not in metres.
FROM_Z_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
# Degrees from +Z towards +X along which a car may point: glTF's front, +X, and then all the others.
HEADINGS = np.array([0, 90, *range(-44, 0), *range(1, 90), *range(91, 136)])
ASKEW = 0.9  # A heading off the axes counts only if it makes the car narrower than this share.
MOST_POINTS = 20_000
Z_UP_RATIO = 1.4  # A rider or a tuk-tuk may be a little higher than it is long.
ABOUT_TURN = np.diag([-1, 1, -1])
# Words in the names of nodes and materials. "Wheel_FL" and "HeadLight.001" are split into words first.
FRONT_WORDS = re.compile(
    r"\b(front|head ?(light|lamp)s?|bonnet|hood|grille?|wind(screen|shield)|f[lr]|[lr]f)\b"
)
REAR_WORDS = re.compile(r"\b(rear|back|(tail|brake|stop) ?(light|lamp|gate)s?|boot|trunk|exhaust|r[lr]|lr)\b")
INDOOR_WORDS = re.compile(r"seat|mirror|view")
END_PART = 0.15  # Of the length: how far from the middle a named part must be to count.
SLICES = 10
CAB_SLICES = 4  # A roof that lies within this many slices of an end is a lorry's cab.
CLEAR_STEP = 0.1  # Of the height: how much lower one end must be than the other to be a bonnet.


class CarFit(NamedTuple):
    turn: Floats  # 3 x 3, after which it faces +X.
    scale: float
    size: Floats  # Its length, height and width in metres.


_fits: WeakKeyDictionary[ModelFile, CarFit] = WeakKeyDictionary()


def fit_car(file: ModelFile) -> CarFit:
    """It keeps its size if that is a car's, and is otherwise made as large as fits `LARGEST_CAR`."""
    if file not in _fits:
        positions = file.asset.mesh.positions
        turn = _along_x(positions[:: -(-len(positions) // MOST_POINTS)])
        if _is_backwards(file.asset, positions @ turn.T, is_along_z=bool(turn[0, 2] == 1)):
            turn = ABOUT_TURN @ turn
        size, _ = bounding_box(positions @ turn.T)
        scale = float((LARGEST_CAR / size).min())
        if size[0] >= SHORTEST_CAR:
            scale = min(scale, 1)
        _fits[file] = CarFit(turn, scale, size * scale)
    return _fits[file]


def _along_x(points: NDArray) -> Floats:
    """The rotation that lays a model's long axis along X. One that is much the longest along Y has Z up."""
    extents = np.ptp(points, axis=0)
    upright = FROM_Z_UP if extents[1] > Z_UP_RATIO * extents[::2].max() else np.eye(3)
    sines, cosines = np.sin(np.radians(HEADINGS)), np.cos(np.radians(HEADINGS))
    widths = np.ptp(points @ upright.T[:, ::2] @ np.array([-cosines, sines]), axis=0)
    best = np.argmin(widths / np.where(HEADINGS % 90, ASKEW, 1))
    return np.array([(sines[best], 0, cosines[best]), (0, 1, 0), (-cosines[best], 0, sines[best])]) @ upright


def _is_backwards(asset: ModelAsset, points: Floats, is_along_z: bool) -> bool:
    """Whether its front is towards -X. Shape may mislead, so only names overrule glTF's front, +Z."""
    size, base = bounding_box(points)
    along, heights = ((points - base) / size).T[:2]
    vote = _named_front(asset, along)
    return (vote if vote or is_along_z else _shaped_front(along, heights)) < 0


def _named_front(asset: ModelAsset, along: Floats) -> int:
    """How many more nodes and materials put the front towards +X than towards -X, by name and place."""
    of_nodes = np.array([_named_end(name) for name in asset.nodes.names])
    for node in asset.nodes.order:  # Sketchfab keeps the names on the parents of nodes with meshes.
        if not of_nodes[node] and (parent := asset.nodes.parents[node]) >= 0:
            of_nodes[node] = of_nodes[parent]
    of_materials, votes = np.array([_named_end(each.name) for each in asset.materials]), 0
    for ends, owners in ((of_nodes, asset.mesh.nodes), (of_materials, asset.mesh.materials)):
        if (ends[owners] == ends[owners[0]]).all():  # A name that is the whole model's says nothing.
            continue
        middles = np.bincount(owners, along, len(ends)) / np.maximum(np.bincount(owners, None, len(ends)), 1)
        votes += int(ends @ (np.sign(middles) * (np.abs(middles) > END_PART)))
    return votes


def _named_end(name: str) -> int:
    """1 for a part of the front, -1 for one of the rear, and 0 if the name does not tell."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    return (
        0 if INDOOR_WORDS.search(words) else bool(FRONT_WORDS.search(words)) - bool(REAR_WORDS.search(words))
    )


def _shaped_front(along: Floats, heights: Floats) -> int:
    """1 or -1 for the end with a lorry's cab, or else with a bonnet, and 0 if the ends are alike."""
    tops = np.zeros(SLICES)
    np.maximum.at(tops, ((along + 0.5) * SLICES).astype(np.intp).clip(0, SLICES - 1), heights)
    roof = np.flatnonzero(tops > 1 - CLEAR_STEP)
    if cab := int(roof[0] >= SLICES - CAB_SLICES) - int(roof[-1] < CAB_SLICES):
        return cab
    step = tops[:2].max() - tops[-2:].max()
    return int(np.sign(step)) if abs(step) > CLEAR_STEP else 0
