"""Gives the points of stand-ins the ids of the buildings that stand there. Frames and rays both use it."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.instances import STAND_IN_BITS, STANDARD_PIXEL
from vkcity.model.materials import Label
from vkcity.model.polygons import spread, starts_of
from vkcity.query.index import RowTable
from vkcity.query.locating import (
    CELL,
    CELLS,
    CROWD,
    ITSELF,
    MARGIN,
    ROW_KEYS,
    SQUARE,
    UNFILED,
    Lens,
    Tables,
    locate_points,
    split_runs,
)
from vkcity.util.threads import in_threads
from vkcity.world.buildings.plots import PLOT

KEPT = 192  # Squares, of about 2 MB each. Past this many, all are dropped before the next search.
RAY_LENS = STANDARD_PIXEL, 1.0  # Queries meet the levels of detail of the standard lens.

PlotSource = Callable[[float, float, float, float], Records]  # Those that meet west, north, east and south.


class Locator:
    """An index of plots, which grows by a square wherever a point needs one. Any thread may use it."""

    def __init__(self, plots_within: PlotSource) -> None:
        self._plots_within, self._lock = plots_within, threading.Lock()
        self._clear()

    def name_hits(self, found: Records, origins: Floats) -> None:
        """Correct the ids and labels of the FOUND rows that lie on stand-ins. Each row has an origin."""
        own = np.flatnonzero(found["label"] & STAND_IN_BITS)
        kinds, (rows, keys) = found["label"][own] & STAND_IN_BITS, np.empty((2, len(own)), np.int64)
        with self._lock:
            self._make_room()
            while True:
                locate_points(self._tables, kinds, origins[own], found["point"][own], RAY_LENS, rows, keys)
                if not self._file(keys[rows == UNFILED]):
                    break
            found["instance"][own[rows > CROWD]] = self._plots.rows["id"][rows[rows > CROWD]]
        found["label"][own] = np.where(rows == ITSELF, found["label"][own] ^ kinds, Label.BUILDING)

    def split(
        self, runs: tuple[Indices, Indices, Indices], kinds: NDArray, depth: NDArray, rays: Floats, lens: Lens
    ) -> tuple[Indices, Indices, Indices, Records]:
        """Cut a picture's runs by building. See `split_runs` for the arguments.

        Returns the runs' starts and instances, the instance that each new one is a part of, and their plots.
        New instances are numbered from `len(kinds)`. That of a crowd of buildings has a plot of zeros.
        """
        split = np.empty((3, depth.size), np.int64)
        with self._lock:
            self._make_room()
            while True:
                count = split_runs(self._tables, runs, kinds, depth, rays, lens, split)
                starts, shown, rows = split[:, :count]
                if not self._file(shown[rows == UNFILED]):
                    break
            own, shown = np.flatnonzero(rows != ITSELF), shown.copy()
            pairs, numbers = np.unique(rows[own] * len(kinds) + shown[own], return_inverse=True)
            (rows, wholes), shown[own] = np.divmod(pairs, len(kinds)), len(kinds) + numbers
            plots = self._plots.rows.take(rows)
        return starts.copy(), shown, wholes, plots

    def _make_room(self) -> None:
        if len(self._first_cells) > KEPT:
            self._clear()

    def _clear(self) -> None:
        self._first_cells: dict[int, int] = {}
        self._cells, self._entries, self._plots = RowTable(np.int32), RowTable(np.int32), RowTable(PLOT)
        self._plots.add(np.zeros(1, PLOT))  # That of a CROWD.
        self._gather()

    def _gather(self) -> None:
        keys, first_cells = np.array(sorted(self._first_cells.items()), np.int64).reshape(-1, 2).T.copy()
        self._tables: Tables = keys, first_cells, self._cells.rows, self._entries.rows, self._plots.rows

    def _file(self, keys: Indices) -> bool:
        """Add these squares, which may repeat. Returns whether there were any."""
        if not len(keys):
            return False
        wanted = np.unique(keys).tolist()
        for key, (plots, entries, cells) in zip(wanted, in_threads(self._square, wanted), strict=True):
            first_entry = self._entries.add((entries + self._plots.add(plots)).astype(np.int32))
            self._first_cells[key] = self._cells.add((cells + first_entry).astype(np.int32))
        self._gather()
        return True

    def _square(self, key: int) -> tuple[Records, Indices, Indices]:
        """A square's plots, smallest first; the rows of those in each cell; and each cell's start."""
        row, column = divmod(key + ROW_KEYS // 2, ROW_KEYS)
        west, north = (column - ROW_KEYS // 2) * SQUARE - MARGIN, row * SQUARE - MARGIN
        plots = self._plots_within(west, north, west + CELLS * CELL, north + CELLS * CELL)
        plots = plots.take(np.argsort(plots["half"][:, 0] * plots["half"][:, 1], kind="stable"))
        (cos, sin), (along, across) = np.abs(plots["axis"].T), plots["half"].T
        reach = np.array([cos * along + sin * across, sin * along + cos * across])
        centre = plots["centre"].T - [[west], [north]]
        low = np.floor((centre - reach) / CELL).clip(0, CELLS).astype(np.intp)
        width, height = np.floor((centre + reach) / CELL + 1).clip(0, CELLS).astype(np.intp) - low
        owner, place = spread(width * height)
        down, right = np.divmod(place, width[owner])
        cells = (low[1, owner] + down) * CELLS + low[0, owner] + right
        entries = np.sort(cells << 32 | owner) & 0xFFFFFFFF
        return plots, entries, starts_of(np.bincount(cells, minlength=CELLS * CELLS))
