"""The kernels that find which building a point of a stand-in belongs to.

Plots are filed by the squares of a world-wide grid, and within a square by cell.
"""

import math

import numpy as np
from numpy.typing import NDArray

from vkcity.model.instances import StandIn
from vkcity.query.measures import ZERO, Vector, along, dot, most, vector
from vkcity.util.compiled import helper, kernel, whole
from vkcity.world.tiles.tile import NEAREST, Detail

SQUARE, MARGIN, CELL = 4096.0, 64.0, 16.0  # Metres. A square's cells also cover a margin round it.
CELLS = round((SQUARE + 2 * MARGIN) / CELL)
ROW_KEYS = 1 << 20  # A square's key is its row times this, plus its column.
# Found in place of a plot: a crowd of buildings, the stand-in itself, or a square that is not filed yet.
CROWD, ITSELF, UNFILED = 0, -1, -2

INWARDS = 0.04  # Pixels. A point is moved this far along its ray, off the line between two neighbours.
WIDEST_GAP = 16.0  # Metres from a stand-in to the nearest building that it replaces.
WALL_STEP, WALL_STEPS = 0.3, 6  # A ray to painted ground is tested against walls at steps of so many pixels.
ROWS_END = NEAREST[Detail.TOWERS]
# Painted boroughs are planned up to the last of these distances, in metres, or in a small picture less.
PLANNED_WITHIN = (14_000.0, 28_000.0)

# The squares' keys, ascending; where each one's cells start; each cell's start in the entries; the
# entries, which are rows of plots; and the plots.
Tables = tuple[NDArray, NDArray, NDArray, NDArray, NDArray]
Square = tuple[int, float, float]  # Where its cells start, and their western and northern edge.
Lens = tuple[float, float]  # A pixel's width one metre from the eye, and the scale of levels of detail.


@kernel
def locate_points(
    tables: Tables, kinds: NDArray, eyes: NDArray, points: NDArray, lens: Lens, found: NDArray, keys: NDArray
) -> None:
    """Write each point's row of plots into `found`, and the key of its square into `keys`."""
    for number in range(len(kinds)):
        eye = vector(eyes[number])
        way = along(vector(points[number]), eye, -1.0)
        found[number], keys[number] = _locate(tables, whole(kinds[number]), eye, way, lens)


@kernel
def split_runs(
    tables: Tables, runs: tuple, kinds: NDArray, depth: NDArray, rays: NDArray, lens: Lens, split: NDArray
) -> int:
    """Cut runs of pixels wherever the building changes, and return how many runs there are then.

    `rays` holds the eye, the first pixel's ray at a depth of 1, and its steps to the right and down.
    `split` gets each run's start, instance and plot. Where that is UNFILED, a key is in the instance's place.
    """
    starts, lengths, shown = runs
    eye, width, count = vector(rays[0]), depth.shape[1], 0
    for run in range(len(starts)):
        kind, before = whole(kinds[shown[run]]), whole(UNFILED - 1)
        if not kind:
            split[0, count], split[1, count], split[2, count] = starts[run], shown[run], ITSELF
            count += 1
            continue
        row, first = divmod(starts[run], width)
        leftmost = along(vector(rays[1]), vector(rays[3]), float(row))
        for column in range(first, first + lengths[run]):
            ray = along(leftmost, vector(rays[2]), float(column))
            plot, key = _locate(tables, kind, eye, along(ZERO, ray, depth[row, column]), lens)
            if plot != before or plot == UNFILED:
                split[0, count], split[2, count], before = row * width + column, plot, plot
                split[1, count] = key if plot == UNFILED else shown[run]
                count += 1
    return count


@helper
def _locate(tables: Tables, kind: int, eye: Vector, way: Vector, lens: Lens) -> tuple[int, int]:
    """The plot at the end of `way`, and the key of the square there."""
    (keys, first_cells, _, _, _), (pixel, scale), distance = tables, lens, math.sqrt(dot(way, way))
    if not distance < math.inf:
        return whole(ITSELF), whole(0)
    is_coarse = distance > PLANNED_WITHIN[0] and distance * most(scale, 1.0) > PLANNED_WITHIN[1]
    if kind == StandIn.BOROUGHS and is_coarse:
        return whole(CROWD), whole(0)
    point = along(eye, way, 1 + INWARDS * pixel)
    column, row = math.floor(point[0] / SQUARE), math.floor(point[2] / SQUARE)
    key = whole(row * ROW_KEYS + column)
    place, end = whole(0), len(keys)
    while place < end:  # Numba's own binary search takes a second to compile.
        middle = (place + end) >> 1
        place, end = (middle + 1, end) if keys[middle] < key else (place, middle)
    if place == len(keys) or keys[place] != key:
        return whole(UNFILED), key
    square = whole(first_cells[place]), column * SQUARE - MARGIN, row * SQUARE - MARGIN
    if kind != StandIn.MERGED:
        least = 0.0 if kind == StandIn.BETWEEN_ROWS else ROWS_END if kind == StandIn.BLOCKS else math.inf
        scaled = most(distance * scale, least)
        return _painted(tables, square, point, along(ZERO, way, -WALL_STEP * pixel), scaled), key
    plot = _nearest(tables, square, point, 0.0)
    if plot == ITSELF:
        plot = _nearest(tables, square, point, WIDEST_GAP)
    return plot, key


@helper
def _painted(tables: Tables, square: Square, point: Vector, back: Vector, distance: float) -> int:
    """The plot whose building a ray meets in its last steps to the ground, unless it is drawn from so far."""
    for step in range(WALL_STEPS):
        row = _nearest(tables, square, along(point, back, float(step)), 0.0)
        if row != ITSELF:
            plot = tables[4][row]
            is_met = distance >= plot["drawn_until"] and back[1] * step <= plot["height"]
            return row if is_met else whole(ITSELF)
    return whole(ITSELF)


@helper
def _nearest(tables: Tables, square: Square, point: Vector, reach: float) -> int:
    """The nearest plot within `reach` metres. Of several that hold the point, the first that was filed."""
    (_, _, cells, entries, plots), (first_cell, west, north), (x, _, z) = tables, square, point
    nearest, least = whole(ITSELF), reach * reach
    left, right = max(int((x - reach - west) / CELL), 0), min(int((x + reach - west) / CELL) + 1, CELLS)
    top, bottom = max(int((z - reach - north) / CELL), 0), min(int((z + reach - north) / CELL) + 1, CELLS)
    for row in range(top, bottom if left < right else top):
        for entry in range(cells[first_cell + row * CELLS + left], cells[first_cell + row * CELLS + right]):
            squared = _squared_gap(plots[entries[entry]], point)
            if squared == 0:
                return whole(entries[entry])
            if squared < least:
                nearest, least = whole(entries[entry]), squared
    return nearest


@helper
def _squared_gap(plot: np.void, point: Vector) -> float:
    east, south = point[0] - plot["centre"][0], point[2] - plot["centre"][1]
    cos, sin = plot["axis"][0], plot["axis"][1]
    beside = most(abs(east * cos + south * sin) - plot["half"][0], 0.0)
    behind = most(abs(south * cos - east * sin) - plot["half"][1], 0.0)
    above = most(point[1] - plot["ceiling"], 0.0)
    return beside * beside + behind * behind + above * above
