"""The order in which to draw many cameras, so that neighbours share shadow maps, rooms and tiles."""

from collections.abc import Sequence

import numpy as np

from vkcity.scene.camera import Camera

CELLS = (4096.0, 512.0, 64.0, 8.0)  # Metres. The smallest is that of the nearest shadow cascade.
GAIN = 2.0  # The given order stays unless another is so many times as short.


def visiting_order(cameras: Sequence[Camera]) -> list[int]:
    """The cameras' numbers: as they are if they follow a path, or else cell by cell in nested grids."""
    eyes = np.reshape([camera.eye for camera in cameras], (-1, 3))
    given, by_cell = np.arange(len(eyes)), np.lexsort(np.hstack([eyes // side for side in CELLS[::-1]]).T)
    given_way, way_by_cell = (
        np.linalg.norm(np.diff(eyes[order], axis=0), axis=1).sum() for order in (given, by_cell)
    )
    return (by_cell if GAIN * way_by_cell < given_way else given).tolist()
