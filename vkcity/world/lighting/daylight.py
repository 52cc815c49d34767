"""How much of the sky and the street each corner of each cell sees through its own room's panes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.model.polygons import spread
from vkcity.world.lighting.grid import CellGrid
from vkcity.world.lighting.panes import Panes

SOFTNESS = 2.2  # Square metres added to a squared distance, since a pane is not a point light.
BOUNCE_SOFTNESS = 22.0  # Likewise, for light that has come off the floor and the walls.
REVEAL = 0.7  # Metres. A pane acts from this far outside, so that it lights the floor under it.
MOST_PAIRS = 1 << 20  # The most (corner, pane) pairs computed at once, which bounds memory.
MANY_PANES, FARTHEST = 512, 60.0  # In a room with more, a pane's light fades out at so many metres.
CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])

Singles = NDArray[np.float32]


class Corners(NamedTuple):
    """Daylight at each cell's four CORNERS. A room's cells agree where they meet, so it is smooth."""

    direct: Singles  # The share of the view that is pane.
    towards_x: Singles  # The mean direction of the panes: shorter than 1 where they lie on several sides.
    towards_z: Singles
    bounced: Singles
    free_x: Singles  # Metres to the nearest wall along x,
    free_z: Singles  # and along z.


def light_corners(grid: CellGrid, panes: Panes) -> Corners:
    rows, columns = grid.rooms.shape
    row, column = np.divmod(np.arange(rows * columns), columns)
    nodes = (row[:, None] + CORNERS[:, 1]) * (columns + 1) + column[:, None] + CORNERS[:, 0]
    count = (rows + 1) * (columns + 1)
    keys, corner = np.unique(grid.rooms.reshape(-1, 1) * count + nodes, return_inverse=True)
    rooms, (row, column) = keys // count, np.divmod(keys % count, columns + 1)
    points = np.stack([grid.lines(0)[column], grid.lines(1)[row]]).astype(np.float32)
    most = np.unique(panes.rooms, return_counts=True)[1].max(initial=1)
    if most > MANY_PANES:
        seen = _gather_nearby(points, rooms, panes)
    else:
        step = MOST_PAIRS // most
        parts = (slice(start, start + step) for start in range(0, len(keys), step))
        seen = np.hstack([_gather(points[:, part], rooms[part], panes) for part in parts])
    corner = corner.reshape(-1, len(CORNERS))
    free = np.full((2, len(keys)), np.inf, np.float32)
    along_x = _free_run(grid.rooms, grid.lines(0))
    along_z = _free_run(grid.rooms.T, grid.lines(1)).transpose(1, 0, 2)
    for axis, runs in enumerate((along_x, along_z)):
        np.minimum.at(free[axis], corner.ravel(), runs[..., CORNERS[:, axis]].astype(np.float32).ravel())
    return Corners(*seen[:, corner], *free[:, corner])


def _gather_nearby(points: Singles, rooms: NDArray[np.int64], panes: Panes) -> Singles:
    """As `_gather`, a square of the floor at a time, from the panes within FARTHEST."""
    seen = np.zeros((4, len(rooms)), np.float32)
    squares, square = np.unique((1, 1j) @ np.floor(points / FARTHEST), return_inverse=True)
    parts = np.split(np.argsort(square, kind="stable"), np.cumsum(np.bincount(square))[:-1])
    for corner, part in zip(squares, parts, strict=True):
        near = np.abs(panes.centres / FARTHEST - (corner.real + 0.5, corner.imag + 0.5)).max(axis=1) < 1.6
        if near.any():
            own = Panes(*(column[near] for column in panes))
            for some in np.array_split(part, len(part) * len(own.rooms) // MOST_PAIRS + 1):
                seen[:, some] = _gather(points[:, some], rooms[some], own, FARTHEST)
    return seen


def _gather(
    points: Singles, rooms: NDArray[np.int64], panes: Panes, farthest: float | None = None
) -> Singles:
    """The first four fields of Corners. Panes come sorted by room."""
    first, end = (np.searchsorted(panes.rooms, rooms, side) for side in ("left", "right"))
    point, step = spread(end - first)
    pane = first[point] + step
    table = np.column_stack([panes.centres - REVEAL * panes.inward, panes.inward, panes.areas])
    x, z, inward_x, inward_z, area = table.T.astype(np.float32).take(pane, axis=1)
    x, z = x - points[0][point], z - points[1][point]
    squared = x * x + z * z
    if farthest:
        area *= np.maximum(1 - squared / np.float32(farthest**2), 0)
    length = np.sqrt(squared + np.float32(1e-6))
    x, z = x / length, z / length
    share = area * np.maximum(-x * inward_x - z * inward_z, 0) / (squared + SOFTNESS)
    terms = share, share * x, share * z, area / (squared + BOUNCE_SOFTNESS)
    sums = np.array([np.bincount(point, term, len(rooms)) for term in terms], np.float32) / np.float32(np.pi)
    sums[1:3] /= np.maximum(sums[0], np.float32(1e-9))
    return sums


def _free_run(rooms: NDArray[np.int64], lines: NDArray[np.float64]) -> NDArray[np.float64]:
    """From both ends of each cell, the distance along its row to the nearer end of its room."""
    walls = np.pad(rooms[:, 1:] != rooms[:, :-1], ((0, 0), (1, 1)), constant_values=True)
    behind = np.maximum.accumulate(np.where(walls, lines, -np.inf), axis=1)
    ahead = np.minimum.accumulate(np.where(walls, lines, np.inf)[:, ::-1], axis=1)[:, ::-1]
    free = np.minimum(lines - behind, ahead - lines)
    return np.stack([free[:, :-1], free[:, 1:]], axis=-1)
