"""The kind of world that is made of buildings."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from vkcity.arrays import Floats
from vkcity.formats.boxes import read_boxes
from vkcity.model.instances import Batch
from vkcity.query.views.survey import Survey
from vkcity.query.views.tour import Tour, route_along
from vkcity.scene.camera import Camera, Point
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.settings import Landmark, Scene
from vkcity.world.buildings import building_batches, from_boxes, from_lots
from vkcity.world.buildings.chunks import BuildingChunk, ChunkIndex
from vkcity.world.buildings.landmark import landmark_lot
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.solids import Solids
from vkcity.world.city import City, generate
from vkcity.world.city.viewpoints import EYE_HEIGHT
from vkcity.world.interiors.cache import Interiors
from vkcity.world.terrain.hills import hills_around
from vkcity.world.world import World

if TYPE_CHECKING:
    from concurrent.futures import Future

    from vkcity.query.views.walking_tour import WalkingTour
    from vkcity.world.maps.town import MappedTown
    from vkcity.world.maps.townscape import Townscape
    from vkcity.world.particles.sources import Sources
    from vkcity.world.roads.network import RoadNetwork

Rectangle = tuple[float, float, float, float]  # West, north, east and south.

FOUND_VIEWS = {"aerial": 44.0, "street": 60.0}  # With their fields of view.
INDOOR_VIEWS = ("room", "window")
DEEPEST = 10.0  # Metres. No basement or river lies so far under the streets.
HAMLET = 12  # Fewer buildings than this may not reach the main avenue, so their views are searched for.


class CityWorld(World):
    """A generated city, the buildings of a map, or bare boxes."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._city: City | None = None
        self._town: MappedTown | None = None
        self._townscape: Townscape | None = None
        self.landmark: int | None = None  # Its number.
        self._landmark_id: int | None = None
        if scene.city.boxes:
            self.buildings = from_boxes(read_boxes(Path(scene.city.boxes)), self.seed)
        elif scene.city.footprints:
            self._town = town = _load_town(Path(scene.city.footprints), scene)
            self.buildings, self._townscape = town.settle(self.seed)
        else:
            self._city = self._plan_city()
            self.buildings = self._build_on(self._city)
        self.chunk: BuildingChunk = (
            BuildingChunk(self.buildings, self._city.plan.built.numbers)
            if self._city
            else BuildingChunk.of(self.buildings)
        )
        self.chunks = self._all_chunks()
        self.interiors = None if scene.city.boxes else Interiors(self.chunks, scene)
        self._visit = self._plan_visit()
        planned = self._city or self._townscape
        self.streets = planned.streets if planned else None
        self.credit = self._town.credit if self._town else None
        self.map_summary = self._town.summary if self._town else None
        if scene.city.hills and self._city and (rim := self._rim()) is not None:
            self.hills = hills_around(rim, self._city.plan.lattice, self.seed)

    def _plan_city(self) -> City:
        return generate(self.seed, self.scene.city.buildings)

    def _build_on(self, city: City) -> Buildings:
        if landmark := landmark_of(self.scene):
            lot = landmark_lot(city.lots, landmark)
            self.landmark, self._landmark_id = int(city.plan.built.numbers[lot]), int(city.lots["id"][lot])
        return from_lots(city.lots, landmark, self._landmark_id)

    def _all_chunks(self) -> ChunkIndex:
        return self.chunk

    def _rim(self) -> Floats | None:
        """Points (x, z) that the hills stand beyond."""
        return self.buildings.outlines.points

    def excerpt(self, area: Rectangle | None) -> tuple[Buildings | None, Iterable[list[Batch]]]:
        """At least the buildings of an area, or of everywhere, and at least all that shows it from near."""
        return self.buildings, self.tiles()

    def number_of(self, instance: int) -> int | None:
        """Of the building with this id."""
        found = self.chunk.numbers[self.buildings.records["id"] == instance]
        return int(found[0]) if len(found) else None

    def is_underground(self, point: Point, time: float) -> bool:
        """Bare boxes have no ground, so there it is under them all."""
        depth = (self.buildings.shapes["bottom"].min() if self.scene.city.boxes else 0) - point[1]
        if not 0 < depth < DEEPEST:
            return bool(depth > 0)
        is_indoors = self.interiors and self.interiors.room_at(point)
        return not (is_indoors or self.raycast(point, (0, -1, 0), DEEPEST))

    def neighbourhood(self, seed: int) -> "tuple[BuildingChunk, RoadNetwork | None]":
        """Buildings and streets in which to look for a place at random."""
        return self.chunk, self.streets

    def _make_tiles(self) -> Iterator[list[Batch]]:
        yield from self._lasting_city()
        if any(emitter.brazier for emitter in self.scene.emitters.values()):
            from vkcity.world.particles.braziers import brazier_batches

            yield brazier_batches(self)

    def _lasting_city(self) -> Iterator[list[Batch]]:
        if city := self._city:
            yield from building_batches(self.buildings)
            yield from city.batches()
            return
        ground = self._map_ground
        yield from building_batches(self.buildings)
        if ground:
            yield ground.result()

    @cached_property
    def _map_ground(self) -> "Future[list[Batch]] | None":
        """Made beside the buildings, on other cores, and kept for ray casts."""
        return self._town.start_ground(self.buildings, self._townscape) if self._town else None

    def _particle_sources(self) -> "list[Sources]":
        sources = super()._particle_sources()
        return sources + (self._city_sources(self._city) if self._city and self.scene.city.particles else [])

    def _city_sources(self, city: City) -> "list[Sources]":
        from vkcity.world.particles.urban import city_sources

        return city_sources(city, self.buildings)

    @classmethod
    def found_views(cls, scene: Scene) -> list[str]:
        indoors = list(INDOOR_VIEWS) if scene.interiors.radius and not scene.city.boxes else []
        if any(emitter.anchor == "street" for emitter in scene.emitters.values()):
            return [*sorted(FOUND_VIEWS, key=lambda name: name != "street"), *indoors]
        return [*indoors, *FOUND_VIEWS] if landmark_of(scene) else [*FOUND_VIEWS, *indoors]

    def _find_view(self, name: str) -> Camera:
        if name in INDOOR_VIEWS:
            return self._indoor_view(name)
        find = self._guide.street_view if name == "street" else self._guide.aerial_view
        eye, target = np.array(find()).tolist()
        if self.streets:
            eye[1] = max(eye[1], EYE_HEIGHT)
        return Camera(eye, target, FOUND_VIEWS[name])

    def _indoor_view(self, name: str) -> Camera:
        """Of the landmark, or else of a building near the street view."""
        from vkcity.query.views.rooms import room_view, window_view

        assert self.interiors
        doors = self.buildings.records["entrance_edge"]
        gaps = np.hypot(*(self.buildings.outlines.points[doors] - self._guide.street_view()[0][::2]).T)
        nearest = self.chunk.numbers[np.argsort(gaps, kind="stable")]
        buildings = nearest.tolist() if self.landmark is None else [self.landmark]
        return (room_view if name == "room" else window_view)(self.interiors, buildings)

    def _plan_visit(self) -> "WalkingTour | None":
        """The doors on its way stand open from the start."""
        if self.landmark is None or not self.interiors or not self.interiors.radius:
            return None
        from vkcity.query.views.walking_tour import WalkingTour

        visit = WalkingTour(self.interiors, self.landmark)
        self.interiors.opened |= dict.fromkeys(visit.doors, True)
        return visit

    def _tour_camera(self, seconds: float) -> Camera:
        return (self._visit or self._tour).camera(seconds)

    @property
    def _lap_seconds(self) -> float:
        return (self._visit or self._tour).seconds

    def summary(self) -> dict[str, Any]:
        """What `vkcity info` prints. A map is counted as its file has it, before overlaps are removed."""
        counts = self._town.summary if self._town else count_buildings(self.buildings) | {"skipped": {}}
        credit = {"credit": self.credit} if self.credit else {}
        floors = int(self.buildings.records["floors"].sum())
        return (
            counts | {"floors": floors, **self._estimates(self.buildings), "views": self.view_names} | credit
        )

    def _estimates(self, sample: Buildings, scale: float = 1.0) -> dict[str, int]:
        if not self.interiors:
            return {}
        from vkcity.world.interiors.census import estimate

        counts = estimate(sample, self.scene, self.seed)._asdict()
        return {f"{name}_estimate": round(scale * count) for name, count in counts.items()}

    @cached_property
    def _solids(self) -> Solids:
        return Solids.around(self.buildings)

    @cached_property
    def _guide(self) -> City | Survey:
        if self._townscape:
            return self._townscape.survey(self._solids)
        return self._city if self._city and len(self.buildings) >= HAMLET else Survey(self._solids)

    @cached_property
    def _tour(self) -> Tour | CameraPath:
        return self._plan_tour()

    def _plan_tour(self) -> Tour | CameraPath:
        route = route_along(self._city.tour_route()) if self._city else self._guide.tour_route()
        return Tour(route, self._solids)


def landmark_of(scene: Scene) -> Landmark | None:
    return scene.landmark if scene.city.is_generated and scene.landmark.floors > 1 else None


def _load_town(path: Path, scene: Scene) -> "MappedTown":
    # shapely and pyproj are slow to import, and only maps need them.
    from vkcity.formats.maps import read_map
    from vkcity.world.maps.town import build_town

    return build_town(read_map(path, scene.city.height_field, scene.city.height_unit), scene.city.crs)


def count_buildings(buildings: Buildings) -> dict[str, Any]:
    shapes, outlines = buildings.shapes, buildings.outlines
    records = buildings.records[shapes["building"]]
    grounded = np.isclose(shapes["bottom"], records["base"], rtol=0) | (shapes["bottom"] < records["base"])
    # Crowns and stair heads have no floors and do not count towards height. Nor has a box, which does.
    storeyed = (shapes["floors"] > 0) | grounded
    return {
        "buildings": len(buildings),
        "footprint_area_m2": round(float(outlines.areas[grounded].sum()), 1),
        "courtyards": int((np.diff(outlines.polygon_starts) - 1)[grounded].sum()),
        "tallest_m": round(float((shapes["top"] + shapes["roof_rise"] - records["base"])[storeyed].max()), 2),
    }
