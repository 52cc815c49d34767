"""A generated city that is small enough to make whole."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from vkcity.arrays import Floats
from vkcity.model.instances import Batch
from vkcity.query.views.survey import Survey
from vkcity.query.views.tour import Tour, route_along
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.settings import Scene
from vkcity.util.hashing import fold_seed
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.chunks import BuildingChunk, ChunkIndex
from vkcity.world.buildings.elevation import raise_to
from vkcity.world.buildings.generated import doors_on, from_lots
from vkcity.world.buildings.landmark import landmark_lot
from vkcity.world.city import City
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import Endless
from vkcity.world.city.hillside.ground import TerracedGround
from vkcity.world.city.plan import Plan
from vkcity.world.city.relief import CityRelief
from vkcity.world.particles.emitters import Emitters
from vkcity.world.particles.urban import city_emitters
from vkcity.world.restyling import Restyling
from vkcity.world.roads.countries import rules_for
from vkcity.world.sources.city import CitySource, landmark_of
from vkcity.world.terrain.hills import hills_around

if TYPE_CHECKING:
    from vkcity.query.views.walking_tour import WalkingTour

HAMLET = 12  # Fewer buildings than this may not reach the main avenue, so their views are searched for.


class GeneratedCity(CitySource):
    _master: Bounded | Endless
    _is_whole = True  # Whether all of it is made at the start.

    def __init__(self, scene: Scene) -> None:
        restyling = Restyling(scene)
        plan, self._styles = self._plan(scene), restyling.styles
        self._landmark_id: int | None = None
        if landmark := landmark_of(scene):
            lot = landmark_lot(plan.built.lots, landmark)
            self.landmark, self._landmark_id = int(plan.built.numbers[lot]), int(plan.built.lots["id"][lot])
        if scene.city.relief:
            doors = partial(doors_on, landmark=landmark, landmark_id=self._landmark_id, styles=self._styles)
            relief = CityRelief.for_town(plan.lattice, scene.city.relief, self._master.built_middles)
            self.ground = TerracedGround(self._master, relief, doors, plan.patch if self._is_whole else None)
        self.city = city = City(plan, self.ground, rules_for(None, scene.traffic.side).side)
        buildings = raise_to(
            from_lots(city.lots, landmark, self._landmark_id, self.ground.rough, self._styles),
            city.levels_of(city.lots),
        )
        super().__init__(
            scene,
            BuildingChunk(buildings, city.plan.built.numbers),
            city.roads,
            self._index_of_all(scene),
            restyling,
        )
        self._walk = self._plan_walk()
        if scene.city.hills and (rim := self._rim()) is not None:
            self.hills = hills_around(rim, city.plan.lattice, self.seed, self.ground)

    def _plan(self, scene: Scene) -> Plan:
        """Make the master plan, and return the part of it that is made at the start."""
        self._master = Bounded(fold_seed(scene.seed), scene.city.buildings)
        return self._master.whole()

    def _index_of_all(self, scene: Scene) -> ChunkIndex | None:
        """What finds any building of the city, or None if every one is made at the start."""
        return None

    def _rim(self) -> Floats | None:
        """Points (x, z) that the hills stand beyond."""
        return self.buildings.outlines.points

    def _city_tiles(self) -> Iterator[list[Batch]]:
        yield from building_batches(self.buildings, terraces=self.city.surface)
        yield from self.city.batches()

    def _own_emitters(self) -> Sequence[Emitters]:
        return city_emitters(self.city, self.buildings) if self.scene.city.particles else ()

    def _plan_walk(self) -> "WalkingTour | None":
        """A tour of the landmark on foot. The doors on its way stand open from the start."""
        if self.landmark is None or not self.interiors or not self.interiors.radius:
            return None
        from vkcity.query.views.walking_tour import WalkingTour

        walk = WalkingTour(self.interiors, self.landmark)
        self.interiors.opened |= dict.fromkeys(walk.doors, True)
        return walk

    @cached_property
    def _guide(self) -> City | Survey:
        return self.city if len(self.buildings) >= HAMLET else Survey(self._levelled, terrain=self.ground)

    @cached_property
    def _tour(self) -> "Tour | CameraPath | WalkingTour":
        return self._walk or self._plan_flight()

    def _plan_flight(self) -> Tour | CameraPath:
        return Tour(route_along(self.city.tour_route()), self._solids, self.ground)
