"""The ground of a mapped town on hills. Its heights are read from the triangles that are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Seeds
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, cross, pairs
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive
from vkcity.util.threads import in_threads
from vkcity.world.buildings.elevation import elevate
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground import covers
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.smooth import Sheet, boxes_round, smooth_batch
from vkcity.world.maps.draping import Drape, Footing, Subdivision, Zone, drape
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.grading import Grading
from vkcity.world.maps.land import NOTHING, PLANTED, PlotLand, PlotLayers
from vkcity.world.maps.landscape import Landscape
from vkcity.world.maps.paving import FINE_UNTIL, LEAST_FAR_PIECE, ROUGH
from vkcity.world.maps.terraces import Labelled, plot_sheet

ROUGH_CELL = 40.0
ROUGH_WELD = 1.2  # Metres. Far away, lower walls are left out.
ASKED_AT_ONCE = 10_000  # Points, each of which is tried against all the triangles of its cell.
LABELS = (Label.GROUND, Label.PAVEMENT, Label.ROAD, Label.WATER)


@dataclass(frozen=True, eq=False)
class DrapedPlot:
    layers: PlotLayers
    drape: Drape
    faces: Geometries
    face_layers: Indices
    buildings: Indices  # The building of each footprint that is cut out of it.


class Hillside(Ground):
    """Under a building it is the land, or the ground floor where that is dug in."""

    def __init__(
        self,
        squares: Geometries,
        layers_of: Callable[[Shape], PlotLayers],
        landscape: Landscape,
        grading: Grading,
        buildings: Buildings,
    ) -> None:
        """The buildings are at 0, and `self.buildings` are the same standing on this ground."""
        self._landscape, self._grading, self._cell = landscape, grading, landscape.banks.grids[0].cell
        grounded = np.flatnonzero(buildings.is_grounded)
        self._footprints = MapLayer(buildings.outlines.take(grounded).to_shapely())
        self._owners = buildings.shapes["building"][grounded].astype(np.intp)
        self._plots = in_threads(lambda square: self._draped(layers_of(square)), squares)

        drapes = [plot.drape for plot in self._plots]
        corners = np.concatenate([each.points[each.triangles] for each in drapes])
        keys = self._cell_keys(corners.mean(axis=1))
        order = np.argsort(keys, kind="stable")
        self._keys, self._corners = keys[order], corners[order]
        self._heights = np.concatenate([each.heights for each in drapes])[order]
        owners = [np.append(plot.buildings, -1)[_footprint_of(plot.drape)] for plot in self._plots]
        self._building, self._floors = np.concatenate(owners)[order], np.full(len(buildings) + 1, np.inf)
        self.buildings = elevate(buildings, self)
        self._floors[:-1] = self.buildings.records["elevation"]

    @cached_property
    def span(self) -> tuple[float, float]:
        extremes = np.append(self._landscape.country.span, (self._heights.min(), self._heights.max()))
        return float(extremes.min()), float(extremes.max())

    @property
    def is_level(self) -> bool:
        return False

    @property
    def rough(self) -> Ground:
        return self._landscape.banks

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        heights, plotted = self._landscape.country.under(points.ravel()), self._landscape.is_plotted(points)
        for some in np.array_split(np.flatnonzero(plotted), plotted.sum() // ASKED_AT_ONCE + 1):
            heights[some] = self._on_triangles(points.ravel()[some])
        return heights.reshape(points.shape)

    def plots(self) -> list[PlotLand]:
        """Where each plot has land, and which of it trees may grow on."""
        return in_threads(_land_of, self._plots)

    def batches(self, seed: Seeds) -> list[Batch]:
        """All that lies on the ground, out to the horizon."""
        corners = shapely.bounds([plot.layers.box for plot in self._plots])[:, :2]
        ids = derive(seed, *np.round(corners).astype(np.int64).T)
        levels = [_joined(each) for each in zip(*in_threads(self._sheets, self._plots), strict=True)]
        boxes = boxes_round([sheet for sheet, _ in levels], len(ids))

        def batch(label: Label) -> Batch:
            fine, rough = (sheet.take(labels == label) for sheet, labels in levels)
            return smooth_batch([(fine, FINE_UNTIL), (rough, np.inf)], derive(ids, label.name), label, boxes)

        drawn = [*map(batch, LABELS), *self._landscape.batches(derive(seed, "country"))]
        return [each for each in drawn if len(each.instances)]

    def _draped(self, layers: PlotLayers) -> DrapedPlot:
        box, grading = layers.box, self._grading
        near = self._footprints.near(box)
        zones = [Zone(Footing.BUILDING, self._footprints.shapes[near]), *_zones(layers)]
        stack = layers.stack()
        areas = [*(each.shape for each in stack), layers.holes, *zones[0].shapes]
        lines = [
            shapely.boundary(np.array([each for each in areas if not each.is_empty], object)),
            shapely.boundary(grading.roads.shapes[grading.roads.near(box)]),
            grading.walls.shapes[grading.walls.near(box)],
        ]
        parts = Subdivision(box, self._cell, lines, self._cell)
        draped, face_layers = drape(parts, stack, zones, grading, self._landscape.levels)
        return DrapedPlot(layers, draped, parts.faces, face_layers, self._owners[near])

    def _sheets(self, plot: DrapedPlot) -> tuple[Labelled, Labelled]:
        """The plot near by, and far away."""
        floors, layers = self._floors[plot.buildings], _simplified(plot.layers)
        stack = layers.stack()
        lines = shapely.boundary(np.array([each.shape for each in stack if not each.shape.is_empty], object))
        parts = Subdivision(layers.box, max(ROUGH_CELL, self._cell), [lines], self._cell)
        rough, _ = drape(parts, stack, _zones(layers), self._grading, self._landscape.levels, ROUGH_WELD)
        return (
            plot_sheet(plot.drape, plot.layers.stack(), floors, self._landscape, is_rough=False),
            plot_sheet(rough, stack, floors, self._landscape, is_rough=True),
        )

    def _cell_keys(self, points: Points) -> Floats:
        return np.floor(pairs(points) / self._cell) @ (1 << 24, 1)

    def _on_triangles(self, points: Points) -> Floats:
        """No triangle crosses a line of the grid, so only those of a point's own cell can hold it."""
        keys = self._cell_keys(points)
        first, last = np.searchsorted(self._keys, (keys, keys + 0.5))
        point, number = spread(last - first)
        triangle = first[point] + number
        a, b, c = (self._corners.take(triangle, axis=0) - points[point, None]).T
        weights = np.array([cross(c, b), cross(a, c), cross(b, a)])
        inside = np.flatnonzero((weights >= 0).all(axis=0))
        triangle, weights = triangle[inside], weights[:, inside]
        found = (self._heights[triangle].T * weights).sum(axis=0) / weights.sum(axis=0)
        heights = self._landscape.banks.under(points)
        heights[point[inside]] = np.minimum(found, self._floors[self._building[triangle]])
        return heights


def _footprint_of(drape: Drape) -> Indices:
    return np.where(drape.footing == Footing.BUILDING, drape.member, -1)


def _zones(layers: PlotLayers) -> list[Zone]:
    shapes = {
        Footing.HOLE: layers.holes,
        Footing.ROAD: layers.road,
        Footing.POND: layers.ponds,
        Footing.WATER: layers.open_water,
        Footing.PAVEMENT: layers.verges,
    }
    return [Zone(footing, np.array([shape], object)) for footing, shape in shapes.items()]


def _simplified(layers: PlotLayers) -> PlotLayers:
    """Without holes, small or thin pieces of cover, or fine bends."""

    def rough(shape: Shape) -> Shape:
        pieces = shapely.get_parts(shape)
        areas = shapely.area(pieces)
        kept = pieces[(areas > LEAST_FAR_PIECE) & (2 * areas > ROUGH * shapely.length(pieces))]
        return shapely.MultiPolygon(list(kept)).simplify(ROUGH)

    kept = [each for each in layers.covers if each.material != covers.PAVEMENT or layers.verges.is_empty]
    return layers._replace(
        road=layers.road.simplify(ROUGH / 2),
        verges=NOTHING,
        holes=NOTHING,
        open_water=layers.open_water.simplify(ROUGH / 2),
        covers=[each._replace(shape=rough(each.shape)) for each in kept],
    )


def _joined(plots: tuple[Labelled, ...]) -> Labelled:
    sheets = [sheet._replace(group=sheet.group + number) for number, (sheet, _) in enumerate(plots)]
    return Sheet.join(sheets), np.concatenate([labels for _, labels in plots])


def _land_of(plot: DrapedPlot) -> PlotLand:
    stack = plot.layers.stack()

    def joined(is_chosen: list[bool]) -> Shape:
        faces = plot.faces[np.append(is_chosen, False)[plot.face_layers]]
        return shapely.coverage_union_all(faces) if len(faces) else NOTHING

    land = joined([each.label != Label.WATER and each is not stack[0] for each in stack])
    return PlotLand(land, *(joined([each.planting == name for each in stack]) for name in PLANTED))
