"""The ground of a map that has only footprints."""

import numpy as np
import shapely

from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.world.buildings.elevation import elevate
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground import covers
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.dressing import stand_props
from vkcity.world.maps.ground.grading import Grading
from vkcity.world.maps.ground.hillside import Hillside
from vkcity.world.maps.ground.land import NOTHING, PlotLayers, squares_over
from vkcity.world.maps.ground.land_cover import MARGIN, CoverLayer
from vkcity.world.maps.ground.landscape import Landscape
from vkcity.world.maps.ground.surroundings import Islands, ground_for_map
from vkcity.world.maps.ground.topography import Topography


class RoadlessTown:
    """As `Townscape`. On hills the guessed asphalt follows the land: no road is known to grade it to."""

    roads = None

    def __init__(self, buildings: Buildings, site: Ground | Topography) -> None:
        if isinstance(site, Topography):
            self._islands = islands = Islands.around(buildings)
            self._paved, self._asphalt = MapLayer(islands.pavements), MapLayer(islands.asphalt)
            squares = squares_over(
                shapely.multipolygons(np.append(islands.asphalt, buildings.outlines.to_shapely()))
            )
            landscape = Landscape(site, squares)
            grading = Grading(landscape.banks)
            hillside = Hillside(squares, self._layers, landscape, grading, buildings)
            self.ground: Ground = hillside
            self.buildings = hillside.buildings
        else:
            self.ground, self.buildings = site, elevate(buildings, site)

    def batches(self) -> list[Batch]:
        if isinstance(self.ground, Hillside):
            return self.ground.batches(self._islands.seed) + stand_props(
                self._islands.furniture(), self.ground
            )
        return ground_for_map(self.buildings, self.ground)

    def _layers(self, square: Shape) -> PlotLayers:
        window = square.buffer(MARGIN, join_style="mitre")
        paved, asphalt = (
            shapely.union_all(
                shapely.make_valid(shapely.clip_by_rect(each.shapes[each.near(window)], *window.bounds))
            )
            for each in (self._paved, self._asphalt)
        )
        return PlotLayers(
            square, asphalt - paved, NOTHING, [], [CoverLayer(paved, covers.PAVEMENT, Label.PAVEMENT)]
        )
