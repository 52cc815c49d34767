"""Where shadow casters have come, gone or moved since the last frame."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The low and high corners of N boxes, and whether each is in a building, out of the street lamps' reach.
MovedBoxes = tuple[NDArray[np.float64], NDArray[np.float64], ArrayLike]


class DirtyRegions:
    """Whoever changes the `GpuScene` says so here, and the owners of cached maps read it."""

    def __init__(self) -> None:
        self._boxes: list[tuple[NDArray, NDArray, NDArray]] = []
        # For the page of moving instances: each gives boxes round some, both as they were and as they are.
        self.moved: list[Callable[[], MovedBoxes]] = []
        self.traffic_moved = False  # Only the GPU knows where.

    def add(self, layers: ArrayLike, low: NDArray[np.float64], high: NDArray[np.float64]) -> None:
        """N boxes in which static casters came or went, and the layers in which each did."""
        if len(low):
            self._boxes.append((np.broadcast_to(layers, len(low)), (low + high) / 2, (high - low) / 2))

    def touch(
        self, layer: int, basis: NDArray[np.float64], centre: NDArray[np.float64], radius: float
    ) -> bool:
        """Whether any can cast into a light's square view, whose centre is given along the light's axes."""
        for layers, middles, halves in self._boxes:
            offsets, reach = middles @ basis.T - centre, halves @ np.abs(basis.T) + radius
            within = (offsets <= reach).all(axis=1) & (offsets >= -reach)[:, :2].all(axis=1)
            if (within & (layers & layer != 0)).any():
                return True
        return False

    def clear(self) -> None:
        self._boxes, self.moved, self.traffic_moved = [], [], False

    def __bool__(self) -> bool:
        """Whether any static caster came or went."""
        return bool(self._boxes)
