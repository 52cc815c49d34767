"""An orthographic map round the eye that is drawn once and kept: shadows, the overhead map, shelter."""

import math
from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.views import Size, orthographic, view_record
from vkcity.scene.camera import Camera

EVERY_LAYER = -1
DOWN_BASIS = Camera((0, 1, 0), (0, 0, 0)).basis()

Cell = tuple[int, ...]  # A grid point, counted along the map's axes.


class CachedMap:
    """The map is centred on the grid point nearest the eye, and takes levels of detail from there.

    So its contents depend on that point and its axes alone, and caching changes no pixel. `pitch` is the
    grid's spacing in metres: a whole number of texels, so that nothing shimmers when the map moves. `reach`
    is its depth range in metres, towards the viewer and away.
    """

    def __init__(self, size: Size, radius: float, reach: tuple[float, float], pitch: float) -> None:
        self.size, self._radius, self._reach, self._pitch = size, radius, reach, pitch
        self._basis, self._rows = DOWN_BASIS, DOWN_BASIS.tolist()
        self._eye = [0.0, 0.0, 0.0]  # Along the axes.
        self.lod_scale = 1.0
        self.wanted: Cell = (0, 0, 0)
        self.held: Cell | None = None  # None when it holds nothing valid.

    def turn(self, basis: Floats) -> None:
        """Set the right, up and forward axes, which start as straight down. A change invalidates the map."""
        if (rows := basis.tolist()) != self._rows:
            self._basis, self._rows, self.held = basis, rows, None

    def coarsen(self, lod_scale: float) -> None:
        """Set the scale of its levels of detail, which starts at 1. A change invalidates the map."""
        if lod_scale != self.lod_scale:
            self.lod_scale, self.held = lod_scale, None

    def invalidate(self, dirty: DirtyRegions, layers: int = EVERY_LAYER) -> None:
        """Invalidate the map if casters of these layers were added or removed within it."""
        if dirty and self.held:
            centre = np.multiply(self.held, self._pitch)
            if dirty.touch(layers, self._basis, centre, max(self._radius, self._reach[1])):
                self.held = None

    def follow(self, eye: Sequence[float]) -> float:
        """Aim at an eye. Returns by how many cells the map trails it: 0 if it is current, inf if invalid."""
        x, y, z = eye
        self._eye = [a * x + b * y + c * z for a, b, c in self._rows]
        self.wanted = tuple([round(along / self._pitch) for along in self._eye])
        if self.wanted == self.held:
            return 0
        return max(abs(a - b) for a, b in zip(self.wanted, self.held, strict=True)) if self.held else math.inf

    @property
    def offset(self) -> list[float]:
        """Metres from the centre of what it holds to the eye, along its axes."""
        return [at - cell * self._pitch for at, cell in zip(self._eye, self.held or self.wanted, strict=True)]

    def projection(self) -> tuple[Floats, list[float]]:
        """The matrix and the centre, in the world, with which the wanted cell is drawn."""
        centre = np.multiply(self.wanted, self._pitch) @ self._basis
        return orthographic(self._basis, self._radius, *self._reach), centre.tolist()

    def redraw(self, layers: int) -> tuple:
        """The VIEW record that draws the wanted cell, which from now on counts as held."""
        self.held = self.wanted
        return view_record(*self.projection(), layers, self.size, self.lod_scale)
