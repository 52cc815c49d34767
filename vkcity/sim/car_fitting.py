"""How a user's model is turned and scaled to be a car."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.model.imported import ModelFile, bounding_box

LARGEST_CAR = (5.1, 2.4, 2.1)  # Lanes and queues are spaced for this.
SHORTEST_CAR = 2.0  # A model that is shorter is not in metres.
FROM_Z_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
# Degrees from +Z towards +X along which a car may point: glTF's front, +X, and then all the others.
HEADINGS = np.array([0, 90, *np.setdiff1d(np.arange(-44, 136), [0, 90])])
ASKEW = 0.9  # A heading off the axes counts only if it makes the car narrower than this share.
MOST_POINTS = 20_000


class CarFit(NamedTuple):
    turn: Floats  # 3 x 3, after which it faces +X.
    scale: float
    size: Floats  # Its length, height and width in metres.


_fits: WeakKeyDictionary[ModelFile, CarFit] = WeakKeyDictionary()


def fit_car(file: ModelFile) -> CarFit:
    """It keeps its size if that is a car's, and is otherwise made as large as fits `LARGEST_CAR`."""
    if file not in _fits:
        positions = file.asset.mesh.positions
        turn = _facing_forward(positions[:: -(-len(positions) // MOST_POINTS)])
        size, _ = bounding_box(positions @ turn.T)
        scale = float((LARGEST_CAR / size).min())
        if size[0] >= SHORTEST_CAR:
            scale = min(scale, 1)
        _fits[file] = CarFit(turn, scale, size * scale)
    return _fits[file]


def _facing_forward(points: NDArray) -> Floats:
    """The rotation that lays a model's long axis along +X. One that is longest along Y has Z up."""
    extents = np.ptp(points, axis=0)
    upright = FROM_Z_UP if extents[1] > extents[::2].max() else np.eye(3)
    sines, cosines = np.sin(np.radians(HEADINGS)), np.cos(np.radians(HEADINGS))
    widths = np.ptp(points @ upright.T[:, ::2] @ np.array([-cosines, sines]), axis=0)
    best = np.argmin(widths / np.where(HEADINGS % 90, ASKEW, 1))
    return np.array([(sines[best], 0, cosines[best]), (0, 1, 0), (-cosines[best], 0, sines[best])]) @ upright
