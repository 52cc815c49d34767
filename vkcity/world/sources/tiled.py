"""A generated city that is endless or too large to make whole, and so is made by tile."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.errors import InputError
from vkcity.model.instances import Batch
from vkcity.query.views.camera_path import endless_tour
from vkcity.query.views.tour import Tour
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.settings import Scene
from vkcity.util.hashing import choose, derive, fold_seed, uniform
from vkcity.util.threads import in_threads
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.records import Buildings
from vkcity.world.city import City
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import FARTHEST, Endless
from vkcity.world.city.lattice import RIVER_ROW, SPACING, Patch
from vkcity.world.city.plan import Built, Plan
from vkcity.world.particles.emitters import Emitters
from vkcity.world.particles.urban import URBAN_EFFECTS
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.sources.city import Rectangle, count_buildings, landmark_of
from vkcity.world.sources.generated import GeneratedCity
from vkcity.world.tiles.chunks import TiledChunks
from vkcity.world.tiles.tile import EYE_CELL, Detail, Tile
from vkcity.world.tiles.tiling import TileContents, Tiling

if TYPE_CHECKING:
    from vkcity.query.searcher import Searcher

LEAST_MIDDLE = 2_600.0  # Metres about the origin, which hold the views and the tour.
SURVEYED = Patch.about_middle(20)  # What is counted and sampled of an endless city: about 20 km a side.
MOST_EXCERPTED = 1_300  # Cells.
BUSY_TILE = 2_000  # Floors: a square kilometre of suburb.
CENSUS_SAMPLE = 20_000  # Buildings, about.


class TiledCity(GeneratedCity):
    """Its `buildings` and `roads` are those of its middle alone, whose traffic is planned as one."""

    chunks: TiledChunks
    _is_whole = False

    def __init__(self, scene: Scene) -> None:
        self.prepared: dict[Tile, TileContents] = {}  # Made ahead, for the renderer to take.
        if scene.city.endless:
            self.farthest = FARTHEST - EYE_CELL
        super().__init__(scene)

    def prepare(self) -> None:
        super().prepare()
        tiles = self.tiling.shown_from(self.tiling.eye_cell(self.tour(0.0).eye))
        self.prepared = {tile: self.tiling.contents(tile) for tile in tiles}

    @property
    def surveyed(self) -> Patch:
        return self._master.extent or SURVEYED

    @property
    def middle(self) -> Patch:
        return self.city.plan.patch

    def _plan(self, scene: Scene) -> Plan:
        city, seed = scene.city, fold_seed(scene.seed)
        self._master = Endless(seed) if city.endless else Bounded(seed, city.buildings)
        reach = math.ceil(max(scene.traffic.radius, LEAST_MIDDLE) / SPACING) + 1
        reach = min(reach, self._master.extent.east) if self._master.extent else reach
        return self._master.part(Patch.about_middle(reach))

    def _plan_flight(self) -> Tour | CameraPath:
        if isinstance(self._master, Endless):
            return endless_tour(self._master.rings, self.ground.rough)
        return super()._plan_flight()

    def _index_of_all(self, scene: Scene) -> TiledChunks:
        landmark = landmark_of(scene), self._landmark_id
        self.tiling = Tiling(
            self._master, *landmark, scene.city.particles, self.ground, self.city.side, self._styles
        )
        return TiledChunks(self.tiling)

    def _rim(self) -> Floats | None:
        if not isinstance(self._master, Bounded):
            return None
        blocks = self._master.blocks
        return blocks["inner"][blocks["buildings"] > 0].view(np.float64).reshape(-1, 2)

    def _city_tiles(self) -> Iterator[list[Batch]]:
        if isinstance(self._master, Bounded):
            row = self._master.extent._replace(north=RIVER_ROW, south=RIVER_ROW + 1)
            yield City(self._master.whole(), self.ground).country(City(self._master.part(row), self.ground))

    def _own_emitters(self) -> list[Emitters]:
        """Emitters with no positions, so that the renderer is ready for the effects that tiles bring."""
        effects = URBAN_EFFECTS if self.scene.city.particles else ()
        return [Emitters(effect, np.zeros((0, 3)), np.zeros(0, np.uint32), True) for effect in effects]

    def _make_searcher(self) -> "Searcher":
        from vkcity.query.tile_searcher import TiledSearcher

        assert self.interiors
        return TiledSearcher(self._solid_tiles(), self.tiling, self.interiors, self.locator)

    def _plots_within(self, west: float, north: float, east: float, south: float) -> Records:
        return self.tiling.plots(west, north, east, south)

    def excerpt(self, area: Rectangle | None) -> tuple[Buildings | None, Iterable[list[Batch]]]:
        extent = self._master.extent
        patch = self._master.lattice.patch_over(*area) if area else extent
        patch = patch.within(extent) if patch and extent else patch
        if not patch or max(patch.east - patch.west, 0) * max(patch.south - patch.north, 0) > MOST_EXCERPTED:
            raise InputError(
                "That is too much of this city at once. Choose a part with --area, up to 15 km a side."
            )
        if area and max(map(abs, area)) > FARTHEST:
            return None, ()
        if not (city := self.tiling.city(patch)) or not (chunk := self.tiling.chunk(city)):
            return None, ()
        ground = self.tiles() if extent else [city.groundwork(patch)]
        shapes = building_batches(chunk.buildings, terraces=city.surface)
        return chunk.buildings, chain(shapes, ground, city.furnishings())

    def number_of(self, instance: int) -> int | None:
        """The number of the building with this instance id, if it is within `surveyed`."""
        parts = filter(None, map(self._built_in, Tile.over(self.surveyed, Detail.ROWS)))
        found = (built.numbers[built.lots["id"] == instance] for built in parts)
        return next((int(numbers[0]) for numbers in found if len(numbers)), None)

    def neighbourhood(self, seed: int) -> tuple[BuildingChunk, RoadNetwork | None]:
        """A random tile's buildings and roads. One with under BUSY_TILE floors is less likely."""
        tiles = Tile.over(self.surveyed, Detail.WHOLE)
        while True:
            tile = tiles[int(choose(seed, "tile", np.arange(len(tiles))))]
            chunk = self.chunks.of(tile)
            is_kept = chunk and chunk.buildings.records["floors"].sum() > uniform(seed, "kept") * BUSY_TILE
            if chunk and is_kept and (city := self.tiling.city(tile.patch)):
                return chunk, city.roads
            seed = int(derive(seed, "again"))

    def summary(self) -> dict[str, Any]:
        """An endless city is counted within SURVEYED."""
        step = -(-self.scene.city.buildings // CENSUS_SAMPLE) if self._master.extent else SURVEYED.east

        def count(tile: Tile) -> tuple[dict[str, Any], Records] | None:
            if not (built := self._built_in(tile)):
                return None
            buildings = self.tiling.build_on(built.lots)
            counts = count_buildings(buildings) | {"floors": int(buildings.records["floors"].sum())}
            return counts, built.lots[built.lots["id"] % step == 0]

        parts = [part for part in in_threads(count, Tile.over(self.surveyed, Detail.ROWS)) if part]
        tallest = max(counts.pop("tallest_m") for counts, _ in parts)
        totals = {name: sum(counts[name] for counts, _ in parts) for name in parts[0][0]}
        sample = self.tiling.build_on(np.concatenate([lots for _, lots in parts]))
        census = self._estimates(sample, totals["buildings"] / len(sample))
        summary: dict[str, Any] = {name: round(total, 1) for name, total in totals.items()}
        summary |= {"tallest_m": tallest, "skipped": {}, **census}
        if self._master.extent:
            return summary
        side = 2 * SURVEYED.east * SPACING / 1000
        return {"extent": f"endless; counted over the middle {side:.1f} km square"} | summary

    def _built_in(self, tile: Tile) -> Built | None:
        city = self.tiling.city(tile.patch.within(self.surveyed))
        return city.plan.built if city and len(city.lots) else None
