"""All that lies between the buildings of a map that has roads."""

from functools import partial

import numpy as np
import shapely

from vkcity.arrays import Geometries
from vkcity.model.instances import Batch
from vkcity.util.hashing import derive
from vkcity.util.threads import in_threads
from vkcity.world.buildings.records import Buildings
from vkcity.world.ground.ground import Ground
from vkcity.world.maps import dressing, land, paving
from vkcity.world.maps.features import PlacedScenery, find_features
from vkcity.world.maps.highways import Highways, measure_forecourts
from vkcity.world.maps.surroundings import country_quads
from vkcity.world.maps.waters import find_waters
from vkcity.world.props import lamps
from vkcity.world.roads.countries import RoadRules

PLOT = 400.0  # Working on squares this wide keeps the time proportional to the town's area.


class Townscape:
    def __init__(
        self, scenery: PlacedScenery, buildings: Buildings, seed: int, ground: Ground, rules: RoadRules
    ) -> None:
        self._seed, self._ground, self._rules = derive(seed, "townscape"), ground, rules
        self._features = find_features(scenery, buildings)
        self.highways = Highways(self._features, self._seed, ground, rules)
        self.roads = self.highways.roads
        if self.roads:
            measure_forecourts(buildings, self.roads, self._features.footprints)

    def batches(self) -> list[Batch]:
        features, seed, waters = self._features, self._seed, find_waters(self._features)
        share_out = partial(land.share_out, features=features, asphalt=self.highways.asphalt, waters=waters)
        _ = features.ways  # Made once, before the threads ask.
        plots = in_threads(share_out, self._squares())
        country = paving.country_batches(country_quads(features.reach.bounds), waters, seed, self._ground)
        batches = [
            *paving.plot_batches(plots, seed),
            *dressing.dress(features, self.highways.marked, plots, self._rules.side, seed),
        ]
        if self.roads:
            batches += lamps.traffic_lights(self.roads, self.roads.nodes["signalled"])
        return country + self.highways.markings() + self._ground.stand(batches)

    def _squares(self) -> Geometries:
        low, high = np.floor(np.reshape(self._features.reach.bounds, (2, 2)) / PLOT)
        x, z = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1) * PLOT
        squares = np.asarray(shapely.box(x, z, x + PLOT, z + PLOT))
        return squares[shapely.intersects(self._features.reach, squares)]
