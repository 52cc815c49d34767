"""All that lies between the buildings of a map that has roads."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from vkcity.formats.scenery import Way
from vkcity.model.instances import Batch
from vkcity.util.hashing import derive
from vkcity.util.threads import each_in_background, in_background, in_threads
from vkcity.world.buildings.elevation import elevate
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import WIDTHS, MapLayer, PlacedScenery, find_features
from vkcity.world.maps.ground import dressing, land, paving
from vkcity.world.maps.ground.draping import ROAD_INSET
from vkcity.world.maps.ground.grading import REACH, Grading
from vkcity.world.maps.ground.hillside import Hillside
from vkcity.world.maps.ground.land_cover import SquareCover, find_land_cover
from vkcity.world.maps.ground.landscape import Landscape
from vkcity.world.maps.ground.surroundings import country_quads
from vkcity.world.maps.ground.topography import Topography
from vkcity.world.maps.ground.waters import Waters, find_waters
from vkcity.world.maps.roads.highways import Highways, measure_forecourts
from vkcity.world.maps.structures.structures import Structures
from vkcity.world.maps.structures.tunnels import plinth_openings
from vkcity.world.props import lamps
from vkcity.world.roads import sections
from vkcity.world.roads.countries import RoadRules


class Townscape:
    """`ground` is what is drawn, and `buildings` stand on it."""

    def __init__(
        self,
        scenery: PlacedScenery,
        buildings: Buildings,
        seed: int,
        site: Ground | Topography,
        rules: RoadRules,
        edge: Shape | None,
    ) -> None:
        """The buildings are at 0. The `site` is level ground, or hills. A cut from a city has an `edge`."""
        self._seed, self._rules = derive(seed, "townscape"), rules
        self._features = features = find_features(scenery, buildings, edge)
        self._natural = site.ground if isinstance(site, Topography) else site
        self._squares = land.squares_over(features.reach.buffer(REACH + sections.WIDTH.max()))
        if isinstance(site, Topography):
            hillside = self._on_hills(site, buildings)
            self.ground: Ground = hillside
            openings = plinth_openings(self.structures.pieces, hillside.buildings)
            self.buildings = replace(hillside.buildings, openings=openings)
        else:
            self.highways = Highways(features, self._seed, site, rules)
            self.ground = self._graded = site
            self.buildings = elevate(buildings, site)
        self.highways.close_broken_pavements(self.ground)
        self.roads = self.highways.roads
        measure_forecourts(buildings, self.highways, features.footprints)

    def batches(self) -> list[Batch]:
        features, seed, ground = self._features, self._seed, self.ground
        built, covers = in_background(partial(self.structures.batches, seed)), None
        if isinstance(ground, Hillside):
            covers = in_background(partial(ground.batches, seed))  # Made beside all that follows.
            surfaces, dry = ground.roadbed(seed), ground.land()
        else:
            surfaces, dry = self._level_ground()
        surfaces += built.result()
        roofed = MapLayer(np.append(features.roofed.shapes, self.structures.footprints))
        props = dressing.dress(
            replace(features, roofed=roofed), self.highways.marked, dry, self._rules.side, seed
        )
        if self.roads:
            surfaces += lamps.traffic_lights(self.roads, self.roads.nodes["signalled"], on_roads=True)
        standing = self.highways.markings(self.structures.roofed_links) + dressing.stand_props(props, ground)
        surfaces += covers.result() if covers else []
        return [batch for batch in surfaces if len(batch.instances)] + standing

    @cached_property
    def structures(self) -> Structures:
        return Structures(self.highways, self._features, self._graded, self._waters.deep)

    @cached_property
    def _waters(self) -> Waters:
        return find_waters(self._features, self._natural)

    def _cover(self, square: Shape) -> SquareCover:
        return find_land_cover(square, self._features, self._waters)

    def _layers(self, cover: SquareCover, asphalt: MapLayer, inset: float = 0.0) -> land.PlotLayers:
        return land.find_layers(
            cover, self._features.footprints, asphalt, self.highways.beside_motorways, inset
        )

    def _on_hills(self, topography: Topography, buildings: Buildings) -> Hillside:
        features = self._features
        squares = self._squares[land.has_scenery(self._squares, features, self._waters)]
        landscape = Landscape(topography, squares, (features, self._waters))
        covers = each_in_background(self._cover, squares)
        self.highways = Highways(features, self._seed, landscape.banks, self._rules)
        asphalt = self.highways.asphalt
        layers = each_in_background(lambda cover: self._layers(cover.result(), asphalt, ROAD_INSET), covers)
        tracks, records = features.of_ways(Way.DRIVE, Way.MALL, Way.RAILWAY)
        widths, on_ground = np.array([WIDTHS[way] for way in records["way"]]), ~records["bridge"]
        grading = Grading(landscape.banks, self.highways.at_grade, tracks[on_ground], widths[on_ground])
        self._graded = grading
        holes, started = self.structures.holes, dict(zip(squares, layers, strict=True))
        return Hillside(
            squares, lambda box: started[box].result().with_holes(holes), landscape, grading, buildings
        )

    def _level_ground(self) -> tuple[list[Batch], land.DryLand]:
        holes = self.structures.holes
        asphalt = MapLayer(np.append(self.highways.asphalt.shapes, self.structures.aprons))
        plots = in_threads(
            lambda box: land.share_out(self._layers(self._cover(box), asphalt).with_holes(holes)),
            self._squares,
        )
        cells = country_quads(self._features.reach.bounds)
        country = paving.country_batches(cells, self._waters, holes.shapes, self._seed, self.ground)
        return country + self.ground.stand(paving.plot_batches(plots, self._seed)), land.level_land(plots)
