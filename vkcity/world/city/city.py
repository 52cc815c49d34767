"""A generated city, or a part of one, as the rest of the program sees it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.model.instances import Batch
from vkcity.world.city import (
    bridges,
    kerbside,
    parking,
    parks,
    paving,
    planting,
    quays,
    river,
    street_furniture,
    viewpoints,
)
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.hillside.ground import TerracedGround
from vkcity.world.city.lattice import OUTER_RINGS, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.roads import make_roads
from vkcity.world.ground.ground import FLAT, Ground
from vkcity.world.ground.sights import from_air, from_street
from vkcity.world.props import lamps
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import Road

if TYPE_CHECKING:
    from vkcity.world.city.hillside.patches import HillPatch

DISTRICTS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class City:
    """All that it gives stands on its ground."""

    plan: Plan
    ground: Ground = FLAT
    side: DrivingSide = DrivingSide.RIGHT

    @property
    def lots(self) -> Records:
        return self.plan.built.lots

    @cached_property
    def roads(self) -> RoadNetwork:
        roads = self.hills.roads if self.hills else make_roads(self.plan, self.ground)
        return roads if roads.side == self.side else replace(roads, side=self.side)

    @cached_property
    def hills(self) -> "HillPatch | None":
        return self.ground.graded(self.plan) if isinstance(self.ground, TerracedGround) else None

    @property
    def surface(self) -> Ground:
        """The ground of its own districts, which is quicker to ask than the whole city's."""
        return self.hills.town.ground if self.hills else self.ground

    def levels_of(self, lots: Records) -> Floats:
        """The y of the ground on each of these LOTs, which is level."""
        return self.hills.town.levels_of(lots) if self.hills else self.ground.height(*lots["centre"].T)

    def edges_of(self, districts: Mask) -> Mask:
        """The edges that these districts draw. Each goes with the block on its left, or else its right."""
        left, right = self.roads.edges["blocks"].T
        return districts[self.plan.blocks["district"][np.where(left < 0, right, left)]]

    def batches(self) -> Iterator[list[Batch]]:
        """Everything but the buildings: the country and the river, and then groups of districts."""
        yield self.country()
        yield from self.furnishings()

    def furnishings(self) -> Iterator[list[Batch]]:
        group = np.cumsum(self.plan.own) // DISTRICTS_AT_ONCE
        for number in np.unique(group[self.plan.own]):
            yield self.district_batches(self.plan.own & (group == number))

    def street_view(self) -> Floats:
        """2 x 3: an eye and a target."""
        return from_street(viewpoints.street_view(self.plan, self.roads), self.ground)

    def aerial_view(self) -> Floats:
        """2 x 3: an eye and a target."""
        return from_air(viewpoints.aerial_view(self.plan), self.ground)

    def tour_route(self) -> Floats:
        """N x 3 points on the road, in heights above the ground."""
        return viewpoints.tour_route(self.plan, self.roads)

    def country(self, riverside: "City | None" = None) -> list[Batch]:
        """What lies under and round a whole bounded city. `riverside`, the river's row alone, saves time."""
        even = Patch.about_middle(self.plan.lattice.reach)
        column, row = (all_round := even.grown(OUTER_RINGS)).cells()
        water, woods = (riverside or self)._waterworks(all_round), [planting.country_woods(self.plan)]
        if not self.hills:
            return paving.sheet(self.plan, column, row, self.ground) + self.ground.stand(water + woods)
        is_plain, fields = ~even.holds(column, row), self.hills.country
        plain = paving.sheet(self.plan, column[is_plain], row[is_plain], FLAT)
        return plain + fields.batches() + FLAT.stand(water) + fields.ground.lay(woods)

    def groundwork(self, patch: Patch) -> list[Batch]:
        """The sheet under a patch that includes the plan's own, and any river there. Hills have no sheet."""
        water = self._waterworks(patch) if patch.has_river else []
        if self.hills:
            return FLAT.stand(water)
        return paving.sheet(self.plan, *patch.cells(), self.ground) + self.ground.stand(water)

    def _waterworks(self, patch: Patch) -> list[Batch]:
        course, edges = river.make_river(self.plan, patch), self.edges_of(self.plan.own)
        crossings = bridges.bridges(self.roads, edges, course, self.plan.lattice)
        return [*river.batches(course), *quays.batches(course), *crossings]

    def district_batches(self, group: Mask, is_near: bool = True) -> list[Batch]:
        """All in these districts but buildings. Unless `is_near`, without details that end within 480 m."""
        plan, roads, districts = self.plan, self.roads, self.plan.grid.districts
        chosen = group[plan.blocks["district"]]
        blocks, lots = plan.blocks[chosen], self.lots[chosen[plan.built.strips // 4]]
        nodes, edges = group[roads.nodes["district"]], self.edges_of(group)
        spots = kerbside.make_spots(roads, plan.blocks, edges)
        lit = spots[spots["use"] == kerbside.KerbUse.LAMP]
        stand, lay = self.surface.stand, self.surface.lay
        streets = [paving.carriageways(roads, edges), paving.junctions(roads, districts, nodes, self.ground)]
        batches = [
            *FLAT.stand(streets),
            *(
                self.hills.town.batches(group)
                if self.hills
                else stand(paving.block_surfaces(blocks, districts))
            ),
            *stand(lamps.street_lamps(lit["point"], lit["inward"], lit["id"], lit["road"] >= Road.AVENUE)),
            *stand(lamps.street_lamps(*parks.lamp_places(blocks), tall=False)),
            *stand(
                planting.batches(
                    planting.along_kerbs(spots), planting.in_gardens(lots), planting.in_blocks(blocks)
                )
            ),
            *lay([planting.woods(blocks), street_furniture.containers(blocks)]),
            *stand(street_furniture.fountains(blocks)),
        ]
        if is_near:
            batches += [
                *stand(lamps.traffic_lights(roads, nodes)),
                *lay(parking.parked_cars(roads, plan.blocks, edges, blocks)),
                *lay([street_furniture.on_pavements(spots)]),
                *stand([street_furniture.hedges(lots)]),
            ]
        return batches


def generate(seed: int, count: int, ground: Ground = FLAT) -> City:
    """The city of this seed with exactly `count` lots."""
    return City(Bounded(seed, count).whole(), ground)
