"""A city from a map's file."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from vkcity.formats.maps import read_maps
from vkcity.model.instances import Batch
from vkcity.query.views.street_survey import StreetSurvey
from vkcity.query.views.survey import Survey
from vkcity.scene.settings import CitySettings, Scene
from vkcity.util.garbage import without_collecting
from vkcity.util.hashing import fold_seed
from vkcity.util.threads import in_background
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.footprints import from_volumes
from vkcity.world.buildings.regions import ARCHITECTURE
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.outskirts import Outskirts
from vkcity.world.maps.buildings.choosing import named_buildings
from vkcity.world.maps.buildings.themes import colour_by
from vkcity.world.maps.feature_index import FeatureIndex
from vkcity.world.maps.former_origin import origin_notice
from vkcity.world.maps.ground.roadless import RoadlessTown
from vkcity.world.maps.ground.topography import read_topography
from vkcity.world.maps.outskirts import is_cut_from_city, map_edge, town_past
from vkcity.world.maps.town import MappedTown, build_town
from vkcity.world.maps.townscape import Townscape
from vkcity.world.restyling import Restyling
from vkcity.world.roads.countries import rules_for
from vkcity.world.sources.city import CitySource


class MappedCity(CitySource):
    @without_collecting()
    def __init__(self, scene: Scene) -> None:
        city, seed = scene.city, fold_seed(scene.seed)
        restyling, town = Restyling(scene), _read_town(city)
        self.legend = colour_by(city.colour_by, town.volumes, town.features) if city.colour_by else None
        self._features = FeatureIndex(town, seed)
        scenery = town.scenery
        hills = None
        if files := [*map(Path, city.elevation_files)]:
            hills = read_topography(files, city.elevation_unit, town.georeference, town.polygons.points)
        self.notice = " ".join(filter(None, [origin_notice(scene, town), hills and hills.notice])) or None
        if self.notice:
            logging.getLogger("vkcity").warning(self.notice)
        site, natural = hills or self.ground, hills.ground if hills else self.ground
        roads = scenery.roads if scenery else None
        choose = None
        if styles := restyling.styles:
            choose = partial(
                styles.choose, named=named_buildings(styles.settings, town.volumes, town.features, seed)
            )
        buildings = from_volumes(town.polygons, town.volumes, seed, roads, natural, town.region, choose)
        rules = rules_for(town.georeference.country, scene.traffic.side)
        edge = (
            map_edge(buildings) if city.countryside is None and is_cut_from_city(buildings, roads) else None
        )
        self._town = (
            Townscape(scenery, buildings, seed, site, rules, edge)
            if scenery
            else RoadlessTown(buildings, site)
        )
        self.ground = self._town.ground
        super().__init__(scene, BuildingChunk.of(self._town.buildings), self._town.roads, restyling=restyling)
        self.credit, self.map_summary, self.georeference = town.credit, town.summary, town.georeference
        if edge:
            self.outskirts = Outskirts.TOWN
            self.painted_town = town_past(edge, buildings, ARCHITECTURE[town.region])

    def feature(self, instance: int) -> dict[str, Any] | None:
        return self._features.find(instance, self.buildings, self.interiors)

    @cached_property
    def earthworks(self) -> Ground:
        town = self._town
        return town.structures.earthworks(self.ground) if isinstance(town, Townscape) else self.ground

    def start_tiles(self) -> None:
        _ = self._ground_batches

    def _city_tiles(self) -> Iterator[list[Batch]]:
        ground = self._ground_batches
        yield from building_batches(self.buildings)
        yield ground.result()

    @cached_property
    def _ground_batches(self) -> Future[list[Batch]]:
        """Made beside the buildings, on other cores, and kept for ray casts."""
        return in_background(self._town.batches)

    @cached_property
    def _guide(self) -> Survey:
        if isinstance(self._town, Townscape):
            return StreetSurvey(self._levelled, self._town.highways, terrain=self.ground)
        return Survey(self._levelled, terrain=self.ground)


def _read_town(city: CitySettings) -> MappedTown:
    """The files' own records, which are most of the memory that a map takes, are freed on return."""
    file, *overlays = read_maps([*map(Path, city.map_files)], city.height_field, city.height_unit, city.layer)
    return build_town(file, city.crs, city.origin, overlays)
