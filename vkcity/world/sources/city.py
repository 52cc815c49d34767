"""What every city has, whether it is generated, mapped or bare boxes: buildings, roads and ground."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Batch
from vkcity.query.views.survey import Survey
from vkcity.query.views.tour import Tour
from vkcity.scene.camera import Camera, Point
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.settings import Landmark, Scene
from vkcity.world.buildings.chunks import BuildingChunk, ChunkIndex
from vkcity.world.buildings.plots import plots_of
from vkcity.world.buildings.records import Buildings, id_of_door
from vkcity.world.buildings.solids import Solids
from vkcity.world.city import City
from vkcity.world.city.viewpoints import EYE_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.interiors.cache import Interiors
from vkcity.world.particles.braziers import brazier_batches
from vkcity.world.restyling import Restyling
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.sources.source import WorldSource
from vkcity.world.terrain.hills import Hills

if TYPE_CHECKING:
    from vkcity.query.searcher import Searcher
    from vkcity.query.views.walking_tour import WalkingTour

Rectangle = tuple[float, float, float, float]  # West, north, east and south.

FOUND_VIEWS = {"aerial": 44.0, "street": 60.0}  # With their fields of view.
INDOOR_VIEWS = ("room", "window")
LOW_GROUND = 0.02  # The share of the buildings that stand below a city's `level`.
DEEPEST = 10.0  # Metres. No basement or river lies so far under the streets,
DEEPEST_TUNNEL = 500.0  # and no tunnel so far.


class CitySource(WorldSource):
    hills: Hills | None = None

    def __init__(
        self,
        scene: Scene,
        chunk: BuildingChunk,
        roads: RoadNetwork | None,
        chunks: ChunkIndex | None = None,
        restyling: Restyling | None = None,
    ) -> None:
        """`chunk` and `roads` are what is made at the start. `chunks` finds any other buildings too."""
        super().__init__(scene)
        if restyling:
            restyling.fill(self.materials)
        self.chunk, self.chunks, self.buildings, self.roads = chunk, chunks or chunk, chunk.buildings, roads
        self.interiors = Interiors(self.chunks, scene, self.materials) if self._has_rooms(scene) else None
        self.level = float(np.quantile(self.buildings.records["elevation"], LOW_GROUND, method="lower"))
        self.is_uneven = not self.ground.is_level or bool(
            roads and (roads.nodes["height"] != self.level).any()
        )

    def excerpt(self, area: Rectangle | None) -> tuple[Buildings | None, Iterable[list[Batch]]]:
        """The buildings and the finest batches of an area, or of everywhere. May include more."""
        return self.buildings, self.tiles()

    @property
    def earthworks(self) -> Ground:
        """The ground as roads have reshaped it: up ramps and down cuttings, but under decks."""
        return self.ground

    def number_of(self, instance: int) -> int | None:
        """The number of the building with this instance id, or None."""
        found = self.chunk.numbers[self.buildings.records["id"] == instance]
        return int(found[0]) if len(found) else None

    def is_underground(self, point: Point, time: float) -> bool:
        depth = float(self.ground.height(*point[::2])) - point[1]
        if depth <= 0 or (self.interiors and self.interiors.room_at(point)):
            return False
        if depth >= DEEPEST and not (self.roads and depth < DEEPEST_TUNNEL and self.is_uneven):
            return True
        # Rays pass through the backs of faces. So only in a tunnel do they meet both a floor and a roof.
        ways = (-1,) if depth < DEEPEST else (-1, 1)
        return not all(self.searcher.raycast(point, (0, way, 0), DEEPEST, glass=False) for way in ways)

    def neighbourhood(self, seed: int) -> tuple[BuildingChunk, RoadNetwork | None]:
        """Buildings and roads in which to look for a place at random."""
        return self.chunk, self.roads

    def summary(self) -> dict[str, Any]:
        """The counts for `vkcity info`. A map is counted as in its file, before overlaps are removed."""
        counts = self.map_summary or count_buildings(self.buildings) | {"skipped": {}}
        floors = int(self.buildings.records["floors"].sum())
        return counts | {"floors": floors, **self._estimates(self.buildings)}

    def _estimates(self, sample: Buildings, scale: float = 1.0) -> dict[str, int]:
        if not self.interiors:
            return {}
        from vkcity.world.interiors.census import estimate

        counts = estimate(sample, self.scene, self.seed)._asdict()
        return {f"{name}_estimate": round(scale * count) for name, count in counts.items()}

    @staticmethod
    def _has_rooms(scene: Scene) -> bool:
        return True

    def _city_tiles(self) -> Iterator[list[Batch]]:
        """Its buildings, roads and ground, a part at a time."""
        raise NotImplementedError

    def _make_tiles(self) -> Iterator[list[Batch]]:
        yield from self._city_tiles()
        if braziers := brazier_batches(self.scene, self.seed, self.view, self.ground):
            yield braziers

    def _own_ids(self) -> Iterable[int]:
        ids = self.buildings.records["id"]
        return np.append(ids, id_of_door(ids)).tolist()

    def _make_searcher(self) -> "Searcher":
        from vkcity.query.searcher import Searcher

        return Searcher(self._solid_tiles(), self.interiors, chunk=self.chunk, materials=self.materials)

    def _plots_within(self, west: float, north: float, east: float, south: float) -> Records:
        centres, reach = self._plots["centre"], np.hypot(*self._plots["half"].T)[:, None]
        return self._plots[
            ((centres + reach >= (west, north)) & (centres - reach <= (east, south))).all(axis=1)
        ]

    @cached_property
    def _plots(self) -> Records:
        return plots_of(self.buildings)

    def _solid_tiles(self) -> Iterator[list[Batch]]:
        """The tiles for queries, with a stand-in for the hills, which only the GPU meshes."""
        return chain(self._make_tiles(), [[self.hills.batch()]] if self.hills else [])

    @classmethod
    def _found_views(cls, scene: Scene) -> list[str]:
        indoors = list(INDOOR_VIEWS) if scene.interiors.radius and cls._has_rooms(scene) else []
        if any(emitter.anchor == "street" for emitter in scene.emitters.values()):
            return [*sorted(FOUND_VIEWS, key=lambda name: name != "street"), *indoors]
        return [*indoors, *FOUND_VIEWS] if landmark_of(scene) else [*FOUND_VIEWS, *indoors]

    def _find_view(self, name: str) -> Camera:
        if name in INDOOR_VIEWS:
            return self._indoor_view(name)
        find = self._guide.street_view if name == "street" else self._guide.aerial_view
        eye, target = np.array(find()).tolist()
        if self.roads:
            eye[1] = max(eye[1], float(self.ground.height(*eye[::2])) + EYE_HEIGHT)
        return Camera(eye, target, FOUND_VIEWS[name])

    def _indoor_view(self, name: str) -> Camera:
        """A view inside the landmark, or else inside a building near the street view."""
        from vkcity.query.views.rooms import room_view, window_view

        assert self.interiors
        doors = self.buildings.records["entrance_edge"]
        gaps = np.hypot(*(self.buildings.outlines.points[doors] - self._guide.street_view()[0][::2]).T)
        nearest = self.chunk.numbers[np.argsort(gaps, kind="stable")]
        buildings = nearest.tolist() if self.landmark is None else [self.landmark]
        return (room_view if name == "room" else window_view)(self.interiors, buildings)

    def _tour_camera(self, seconds: float) -> Camera:
        return self._tour.camera(seconds)

    @property
    def _lap_seconds(self) -> float:
        return self._tour.seconds

    @cached_property
    def _solids(self) -> Solids:
        return Solids.around(self.buildings)

    @property
    def _levelled(self) -> Solids:
        """The same, as they would stand on level ground at 0."""
        return self._solids.raised(-self.buildings.elevations)

    @cached_property
    def _guide(self) -> City | Survey:
        """What finds the street and aerial views."""
        return Survey(self._levelled, terrain=self.ground)

    @cached_property
    def _tour(self) -> "Tour | CameraPath | WalkingTour":
        return Tour(self._guide.tour_route(), self._solids, self.ground)


def landmark_of(scene: Scene) -> Landmark | None:
    return scene.landmark if scene.city.is_generated and scene.landmark.floors > 1 else None


def count_buildings(buildings: Buildings) -> dict[str, Any]:
    shapes, outlines = buildings.shapes, buildings.outlines
    records = buildings.records[shapes["building"]]
    grounded = np.isclose(shapes["bottom"], records["base"], rtol=0) | (shapes["bottom"] < records["base"])
    # Crowns and stair heads have no floors, and do not count towards height. A bare box has none, but counts.
    storeyed = (shapes["floors"] > 0) | grounded
    return {
        "buildings": len(buildings),
        "footprint_area_m2": round(float(outlines.areas[grounded].sum()), 1),
        "courtyards": int((np.diff(outlines.polygon_starts) - 1)[grounded].sum()),
        "tallest_m": round(float((shapes["top"] + shapes["roof_rise"] - records["base"])[storeyed].max()), 2),
    }
