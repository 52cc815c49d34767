"""What queries return, and how a world adds surfaces that are not in its batches."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.model.materials import Label

Point = tuple[float, float, float]


class Hit(NamedTuple):
    distance: float  # Metres from the ray's origin or the sphere's centre.
    instance: int  # As in `Frame.instance`.
    label: Label
    point: Point
    normal: Point  # Of the face, towards its front.


class Hits(NamedTuple):
    """The same for many rays. A miss has the distance inf, the instance 0, the label SKY and NaN vectors."""

    distance: Floats
    instance: NDArray[np.uint32]
    label: NDArray[np.uint8]
    point: Floats
    normal: Floats

    def listed(self) -> list[Hit]:
        rows = zip(*(field.tolist() for field in self), strict=True)
        return [Hit(far, id_, Label(label), tuple(at), tuple(normal)) for far, id_, label, at, normal in rows]


class Collider(Protocol):
    """Extra surfaces for queries, such as terrain. Each method takes N x 3 arrays and returns N rows.

    A row whose distance is inf, or beyond its `reach`, is ignored.
    """

    def cast(self, origins: NDArray, directions: NDArray, reach: NDArray) -> Hits:
        """Where each ray first meets a front face. Directions have unit length."""

    def nearest(self, centres: NDArray, reach: NDArray) -> Hits:
        """The nearest point of the surface to each centre."""
