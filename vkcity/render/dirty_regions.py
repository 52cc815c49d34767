"""Where streamed shadow casters have come or gone since the last frame."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


class DirtyRegions:
    def __init__(self) -> None:
        self._boxes: list[tuple[NDArray, NDArray, NDArray]] = []

    def add(self, layers: ArrayLike, low: NDArray[np.float64], high: NDArray[np.float64]) -> None:
        """N boxes, and the layers in which each has changed."""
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
        self._boxes.clear()

    def __bool__(self) -> bool:
        return bool(self._boxes)
