"""The town and the country in one patch of a city on hills."""

from functools import cached_property

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.plane import Points
from vkcity.world.city.hillside.blocks import GradedBlocks
from vkcity.world.city.hillside.country import Countryside
from vkcity.world.city.hillside.terraces import Doors
from vkcity.world.city.plan import Plan
from vkcity.world.city.relief import CityRelief
from vkcity.world.city.roads import make_roads
from vkcity.world.roads.network import RoadNetwork


class HillPatch:
    """Each part is made when it is first needed."""

    def __init__(self, plan: Plan, relief: CityRelief, doors: Doors) -> None:
        self._plan, self._relief, self._doors = plan, relief, doors

    @cached_property
    def roads(self) -> RoadNetwork:
        return make_roads(self._plan, self._relief)

    @cached_property
    def town(self) -> GradedBlocks:
        return GradedBlocks(self._plan, self.roads, self._relief, self._doors)

    @cached_property
    def country(self) -> Countryside:
        return Countryside(self._plan, lambda: self.roads, self._relief)

    def height(self, points: Points) -> Floats:
        """The ground's y at points of the plan's own patch."""
        heights = np.empty(len(points))
        in_town = self._plan.has_roads(*self._plan.lattice.cells_at(points))
        if in_town.any():
            heights[in_town] = self.town.ground.under(points[in_town])
        if not in_town.all():
            heights[~in_town] = self.country.ground.under(points[~in_town])
        return heights
