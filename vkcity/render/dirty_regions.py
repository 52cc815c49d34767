"""Where shadow casters have come, gone or moved since the last frame."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats

# The low and high corners of N boxes, and whether each is in a building, out of the street lamps' reach.
MovedBoxes = tuple[Floats, Floats, ArrayLike]


class DirtyRegions:
    """Features that change the `GpuScene` record it here, and owners of cached maps read it."""

    def __init__(self) -> None:
        self._boxes: list[tuple[NDArray, NDArray, NDArray]] = []
        # The centres and half extents of boxes in which the user's objects came or went, out of doors.
        # They are small, so a cached map redraws only the texels that they cover.
        self.edited: list[tuple[Floats, Floats]] = []
        # Each returns boxes round the old and new places of some instances of the moving page.
        self.moved: list[Callable[[], MovedBoxes]] = []
        self.traffic_moved = False  # Only the GPU knows where.

    def add(self, layers: ArrayLike, low: Floats, high: Floats) -> None:
        """N boxes in which static casters came or went, and the layers in which each did."""
        if len(low):
            self._boxes.append((np.broadcast_to(layers, len(low)), (low + high) / 2, (high - low) / 2))

    def add_edited(self, low: Floats, high: Floats) -> None:
        self.edited.append(((low + high) / 2, (high - low) / 2))

    def add_moved(self, low: Floats, high: Floats, indoors: bool = False) -> None:
        """N boxes in which lamps' shadows changed. Unless they are `indoors`, street lamps' may have too."""
        self.moved.append(lambda: (low, high, indoors))

    def touch(self, layer: int, basis: Floats, centre: Floats, radius: float) -> bool:
        """Whether any box of `layer` can cast into a light's square view, centred along the light's axes."""
        for layers, middles, halves in self._boxes:
            offsets, reach = middles @ basis.T - centre, halves @ np.abs(basis.T) + radius
            within = (offsets <= reach).all(axis=1) & (offsets >= -reach)[:, :2].all(axis=1)
            if (within & (layers & layer != 0)).any():
                return True
        return False

    def clear(self) -> None:
        self._boxes, self.edited, self.moved, self.traffic_moved = [], [], [], False

    def __bool__(self) -> bool:
        """Whether any static caster came or went."""
        return bool(self._boxes or self.edited)
