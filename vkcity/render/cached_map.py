"""An orthographic map round the eye that is drawn once and kept: shadows, the overhead map, shelter."""

import math
from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image
from vkcity.render.culling import make_views
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.drawing import Program, ShaderInputs
from vkcity.render.views import Size, orthographic, view_record
from vkcity.scene.camera import Camera

EVERY_LAYER = -1
SPILL = 2  # Texels round an edited box that are redrawn with it, for rounding.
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
        self._origin = [0.0, 0.0, 0.0]  # Of the grid, along the axes.
        self._eye = [0.0, 0.0, 0.0]  # From there.
        self.lod_scale = 1.0
        self.wanted: Cell = (0, 0, 0)
        self.held: Cell | None = None  # None when it holds nothing valid.
        self.outdated: Floats | None = None  # The low and high corners of the texels that edits have changed.

    def turn(self, basis: Floats, shift: Sequence[float] = (0, 0)) -> None:
        """Set the right, up and forward axes, which start as straight down. A change invalidates the map.

        `shift` moves the grid by parts of a texel, so that the steps in an edge differ from sample to sample.
        """
        origin = [*(2 * self._radius * by / side for by, side in zip(shift, self.size, strict=True)), 0.0]
        if (rows := basis.tolist()) != self._rows or origin != self._origin:
            self._basis, self._rows, self._origin, self.held = basis, rows, origin, None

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

    def take_edits(self, dirty: DirtyRegions) -> None:
        """Widen `outdated` to the texels that edited objects cover, or did."""
        for middles, halves in dirty.edited if self.held else ():
            axes, texels = self._basis[:2] * ((1,), (-1,)), np.divide(self.size, 2 * self._radius)
            centres = (middles - self._centre(self.held)) @ axes.T * texels + np.divide(self.size, 2)
            reach = halves @ np.abs(axes.T) * texels + SPILL
            corners = np.clip([np.floor(centres - reach), np.ceil(centres + reach)], 0, self.size)
            points = corners[:, (corners[0] < corners[1]).all(axis=1)].reshape(-1, 2)
            if len(points):
                points = points if self.outdated is None else np.vstack([points, self.outdated])
                self.outdated = np.array([points.min(axis=0), points.max(axis=0)])

    def follow(self, eye: Sequence[float]) -> float:
        """Aim at an eye. Returns by how many cells the map trails it: 0 if it is current, inf if invalid."""
        x, y, z = eye
        self._eye = [
            a * x + b * y + c * z - at for (a, b, c), at in zip(self._rows, self._origin, strict=True)
        ]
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
        return self._matrix(), self._centre(self.wanted).tolist()

    def redraw(self, layers: int) -> tuple:
        """The VIEW record that draws the wanted cell, which from now on counts as held."""
        self.held, self.outdated = self.wanted, None
        return view_record(*self.projection(), layers, self.size, self.lod_scale)

    def repair(self, layers: int) -> tuple[tuple, tuple, tuple[float, ...]]:
        """A VIEW that culls for the outdated texels, one that draws the held cell, and those texels' area."""
        assert self.outdated is not None
        (low, high), self.outdated = self.outdated, None
        matrix, rest = self._matrix(), (self._centre(self.held).tolist(), layers, self.size, self.lod_scale)
        narrowed = matrix.copy()
        narrowed[:2] *= np.array(self.size)[:, None]
        narrowed[:2] = (narrowed[:2] - np.outer(low + high - self.size, matrix[3])) / (high - low)[:, None]
        return view_record(narrowed, *rest), view_record(matrix, *rest), (*low, *high - low)

    def _matrix(self) -> Floats:
        return orthographic(self._basis, self._radius, *self._reach)

    def _centre(self, cell: Cell | None) -> Floats:
        return (np.multiply(cell or self.wanted, self._pitch) + self._origin) @ self._basis


class MapViews:
    """The views with which some maps of one size are culled and drawn, whole or only where they are outdated.

    A part is drawn with the whole map's matrix, so its texels come out as they would in the whole.
    """

    def __init__(self, graph: FrameGraph, size: Size, count: int = 1) -> None:
        self.culled, self.drawn = make_views(graph, count), make_views(graph, count)
        self._areas = np.array([(0, 0, *size)] * count, np.int32)

    def program(self, casters: Program) -> Program:
        return casters._replace(inputs=casters.inputs | ShaderInputs({"Views": self.drawn.buffer}))

    def target(self, image: Image, number: int = 0) -> Target:
        return Target(image, clear=True, layer=number, area=self._areas[number])

    def aim(self, cached: CachedMap, layers: int, is_whole: bool, number: int = 0) -> None:
        """Set a map's views to draw all of it, or else only its outdated texels."""
        if is_whole:
            culled = drawn = cached.redraw(layers)
            area: tuple[float, ...] = (0, 0, *cached.size)
        else:
            culled, drawn, area = cached.repair(layers)
        self.culled.records[number], self.drawn.records[number], self._areas[number] = culled, drawn, area
