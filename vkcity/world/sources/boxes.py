"""A city of bare boxes from a file, at the heights that it gives, with no rooms, roads or ground mesh."""

from collections.abc import Iterator
from pathlib import Path

from vkcity.formats.boxes import read_boxes
from vkcity.model.instances import Batch
from vkcity.scene.camera import Point
from vkcity.scene.settings import Scene
from vkcity.util.hashing import fold_seed
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.boxes import from_boxes
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.sources.city import CitySource


class BoxCity(CitySource):
    def __init__(self, scene: Scene) -> None:
        buildings = from_boxes(read_boxes(Path(str(scene.city.boxes))), fold_seed(scene.seed))
        super().__init__(scene, BuildingChunk.of(buildings), None)

    def is_underground(self, point: Point, time: float) -> bool:
        """No ground is drawn, so that means below every box."""
        return bool(point[1] < self.buildings.shapes["bottom"].min())

    @staticmethod
    def _has_rooms(scene: Scene) -> bool:
        return False

    def _city_tiles(self) -> Iterator[list[Batch]]:
        return building_batches(self.buildings)
