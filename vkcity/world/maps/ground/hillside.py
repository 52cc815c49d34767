"""The ground of a mapped town on hills. Its heights are read from the triangles that are drawn."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Geometries, Indices, Mask, Seeds
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs
from vkcity.model.triangulation import triangulate
from vkcity.util.hashing import derive
from vkcity.util.threads import in_background, in_threads
from vkcity.world.buildings.elevation import elevate
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground import covers
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.smooth import SmoothMesh, boxes_round, smooth_batch
from vkcity.world.ground.triangles import TriangulatedGround
from vkcity.world.maps.buildings.slopes import fit_to_slopes
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.approaches import find_approaches
from vkcity.world.maps.ground.draping import Support, drape
from vkcity.world.maps.ground.grading import Grading
from vkcity.world.maps.ground.land import PLANTED, DryLand, PlotLayers
from vkcity.world.maps.ground.land_cover import CoverLayer
from vkcity.world.maps.ground.landscape import Landscape
from vkcity.world.maps.ground.nearby import SegmentIndex
from vkcity.world.maps.ground.plot_meshes import QUARTERS, STARTS, PlotMeshes, quarter_of
from vkcity.world.maps.ground.roadbed import roadbed_batch
from vkcity.world.maps.ground.subdivision import SNAP

PLOTS_AT_ONCE = 8  # That are meshed together, which bounds the memory that it takes.
SMALL_TOWN = 60  # Plots. With no more, the coarsest level is not worth making.
LABELS = (Label.GROUND, Label.PAVEMENT, Label.ROAD, Label.WATER)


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
        self._squares, self._landscape, self._grading = squares, landscape, grading
        self._outlines = buildings.outlines.take(np.flatnonzero(buildings.is_grounded))
        self._footprints = footprints = MapLayer(self._outlines.to_shapely())
        approaches = find_approaches(buildings, footprints, grading)
        self._drapes = drapes = in_threads(
            lambda box: drape(layers_of(box), footprints, approaches, grading, landscape), squares
        )
        corners = np.concatenate([each.points[each.triangles] for each in drapes])
        heights = np.concatenate([each.heights for each in drapes])
        self._mesh = TriangulatedGround(corners, heights, landscape.country)
        self._support = np.concatenate([each.support for each in drapes])
        self._footprint = np.concatenate([each.footprint for each in drapes])
        self._floors = np.full(len(self._outlines) + 1, np.inf)  # For each footprint, and last for none.
        self.buildings = elevate(buildings, self)
        self._floors[:-1] = self.buildings.elevations[self.buildings.is_grounded]
        self._complete_ground_lines()
        fit_to_slopes(self.buildings)

    @property
    def span(self) -> tuple[float, float]:
        return self._mesh.span

    @property
    def is_level(self) -> bool:
        return False

    @property
    def rough(self) -> Ground:
        return self._landscape.banks

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        points = np.asarray(np.add(x, np.multiply(z, 1j)))
        every = points.ravel()
        heights = self._landscape.country.under(every)
        found, triangle, own = self._mesh.locate(every)
        on_road = np.flatnonzero(self._support[triangle] == Support.CARRIAGEWAY)
        road = self._grading.top_road(every[found[on_road]])
        own[on_road] = np.where(np.isnan(road), own[on_road], road)
        heights[found] = np.minimum(own, self._floors[self._footprint[triangle]])
        return heights.reshape(points.shape)

    def land(self) -> DryLand:
        """Its woods have no groves, which are rigid and need level ground."""

        def having(is_own: Callable[[CoverLayer], bool]) -> Mask:
            return np.concatenate(
                [np.array([*map(is_own, own.stack), False])[own.layer] for own in self._drapes]
            )

        def holds(points: Points, cover: str | None) -> Mask:
            is_land = (self._support <= Support.PAVEMENT) & having(
                lambda each: cover in (None, each.planting)
            )
            return self._is_on(is_land, points)

        layers = [
            (box, each) for box, own in zip(self._squares, self._drapes, strict=True) for each in own.stack
        ]
        planted = {
            name: [
                shapely.clip_by_rect(each.shape, *box.bounds) for box, each in layers if each.planting == name
            ]
            for name in PLANTED
        }
        return DryLand(holds, planted, [])

    def batches(self, seed: Seeds) -> list[Batch]:
        """Its covers, walls and water, out to the horizon."""
        country = in_background(partial(self._landscape.batches, derive(seed, "country")))
        plots, slabs = np.arange(len(self._drapes)), self._slabs()
        chunks = np.split(plots, plots[PLOTS_AT_ONCE::PLOTS_AT_ONCE])
        drawn = in_threads(partial(self._plot_batches, slabs, seed), chunks)
        return [each for batches in drawn for each in batches if len(each.instances)] + country.result()

    def roadbed(self, seed: Seeds) -> list[Batch]:
        """The plain asphalt of its carriageways."""
        if not len(self._grading.kerbs):
            return []
        is_asphalt = partial(self._is_on, np.isin(self._support, (Support.ROAD, Support.CARRIAGEWAY)))
        return [roadbed_batch(self._grading, self._footprints, is_asphalt, seed)]

    def _complete_ground_lines(self) -> None:
        """Add every corner along a wall to its samples, so that no narrow dip passes under a plinth."""
        outlines, lines = self.buildings.outlines, self.buildings.ground_lines
        assert lines is not None
        walls = np.flatnonzero(self.buildings.is_grounded[outlines.owner])
        ends = from_pairs(outlines.points)[np.stack([walls, outlines.following[walls]], axis=1)]
        middles, heights = map(
            np.concatenate, zip(*(each.along_footprints() for each in self._drapes), strict=True)
        )
        near = SegmentIndex(ends, np.zeros(ends.shape), 2 * SNAP).near(middles)
        np.minimum.at(lines[:, 0], walls[near.segment], np.minimum(*heights[near.point].T))
        np.maximum.at(lines[:, 1], walls[near.segment], np.maximum(*heights[near.point].T))

    def _is_on(self, triangles: Mask, points: Points) -> Mask:
        found, triangle, _ = self._mesh.locate(points)
        return np.bincount(found[triangles[triangle]], minlength=len(points)) > 0

    def _plot_batches(self, slabs: SmoothMesh, seed: Seeds, plots: Indices) -> list[Batch]:
        """A batch for each label on these consecutive plots, with an instance for each of their quarters."""
        corners = np.round(shapely.bounds(self._squares[plots])[:, :2]).astype(np.int64)
        ids = derive(derive(seed, *corners.T)[:, None], np.arange(QUARTERS)).ravel()
        starts = STARTS if len(self._drapes) > SMALL_TOWN else STARTS[:-1]
        sheets = PlotMeshes([self._drapes[plot] for plot in plots], self._floors, self._landscape).levels(
            len(starts)
        )
        slabs = slabs.take(np.isin(slabs.group // QUARTERS, plots))
        sheets[0] = SmoothMesh.join([sheets[0], slabs._replace(group=slabs.group - QUARTERS * plots[0])])
        levels, boxes = list(zip(sheets, (*starts, np.inf), strict=True)), boxes_round(sheets, len(ids))
        return [smooth_batch(levels, derive(ids, label.name), label, boxes) for label in LABELS]

    def _slabs(self) -> SmoothMesh:
        """Level ground under the buildings, which shows round a distant one that is drawn as a box."""
        outlines = self._outlines
        first = outlines.points[outlines.point_starts[:-1]]
        plot = shapely.STRtree(self._squares).nearest(shapely.points(first))
        quarter = quarter_of(first - shapely.bounds(self._squares)[plot, :2])
        group = (QUARTERS * plot + quarter)[outlines.owner]
        points = np.insert(outlines.points, 1, self._floors[outlines.owner] + covers.SHEET_HEIGHT, axis=1)
        return SmoothMesh.plain(
            points, (0, 1, 0), covers.KERB, Label.PAVEMENT, group, triangulate(outlines)[:, ::-1]
        )
