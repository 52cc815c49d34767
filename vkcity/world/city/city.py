"""A generated city, or a part of one, as the rest of the program sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.model.instances import Batch
from vkcity.world.city import (
    bridges,
    ground,
    kerbside,
    parking,
    parks,
    planting,
    quays,
    river,
    street_furniture,
    viewpoints,
)
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.lattice import OUTER_RINGS, Patch
from vkcity.world.city.plan import Plan
from vkcity.world.city.viewpoints import Vector
from vkcity.world.props import lamps
from vkcity.world.roads.network import RoadNetwork, make_streets
from vkcity.world.roads.sections import Road

DISTRICTS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class City:
    plan: Plan

    @property
    def lots(self) -> Records:
        return self.plan.built.lots

    @cached_property
    def streets(self) -> RoadNetwork:
        return make_streets(self.plan.grid, self.plan.blocks, self.plan.lattice.seed)

    def edges_of(self, districts: Mask) -> Mask:
        """The edges that these districts draw. Each goes with the block on its left, or else its right."""
        left, right = self.streets.edges["blocks"].T
        return districts[self.plan.blocks["district"][np.where(left < 0, right, left)]]

    def batches(self) -> Iterator[list[Batch]]:
        """The ground and all on it but buildings: the country and the river, then groups of districts."""
        yield self.country()
        yield from self.furnishings()

    def furnishings(self) -> Iterator[list[Batch]]:
        group = np.cumsum(self.plan.own) // DISTRICTS_AT_ONCE
        for number in np.unique(group[self.plan.own]):
            yield self.district_batches(self.plan.own & (group == number))

    def street_view(self) -> tuple[Vector, Vector]:
        """An eye and a target."""
        return viewpoints.street_view(self.plan, self.streets)

    def aerial_view(self) -> tuple[Vector, Vector]:
        """An eye and a target."""
        return viewpoints.aerial_view(self.plan)

    def tour_route(self) -> Floats:
        """N x 3 points on the road."""
        return viewpoints.tour_route(self.plan, self.streets)

    def country(self, riverside: "City | None" = None) -> list[Batch]:
        """For a whole bounded city: what lies under it and round it. The river needs only its own row."""
        all_round = Patch.about_middle(self.plan.lattice.reach + OUTER_RINGS)
        return _filled(
            [
                *ground.sheet(self.plan, all_round),
                *(riverside or self).waterworks(all_round),
                planting.country_woods(self.plan),
            ]
        )

    def groundwork(self, patch: Patch) -> list[Batch]:
        """The sheet under a patch that holds the plan's own, and any river there."""
        return _filled(ground.sheet(self.plan, patch) + (self.waterworks(patch) if patch.has_river else []))

    def waterworks(self, patch: Patch) -> list[Batch]:
        course, edges = river.make_river(self.plan, patch), self.edges_of(self.plan.own)
        crossings = bridges.bridges(self.streets, edges, course, self.plan.lattice)
        return [*river.batches(course), *quays.batches(course), *crossings]

    def district_batches(self, group: Mask, is_near: bool = True) -> list[Batch]:
        """Unless they are near, what ends within 480 m of the eye is not made."""
        plan, streets, districts = self.plan, self.streets, self.plan.grid.districts
        chosen = group[plan.blocks["district"]]
        blocks, lots = plan.blocks[chosen], self.lots[chosen[plan.built.strips // 4]]
        nodes, edges = group[streets.nodes["district"]], self.edges_of(group)
        spots = kerbside.make_spots(streets, plan.blocks, edges)
        lit = spots[spots["use"] == kerbside.KerbUse.LAMP]
        batches = [
            ground.carriageways(streets, edges),
            ground.junctions(streets, districts, nodes),
            *ground.block_surfaces(blocks, districts),
            *lamps.street_lamps(lit["point"], lit["inward"], lit["id"], lit["road"] >= Road.AVENUE),
            *lamps.street_lamps(*parks.lamp_places(blocks), tall=False),
            *planting.batches(
                planting.along_kerbs(spots), planting.in_gardens(lots), planting.in_blocks(blocks)
            ),
            planting.woods(blocks),
            street_furniture.containers(blocks),
            *street_furniture.fountains(blocks),
        ]
        if is_near:
            batches += [
                *lamps.traffic_lights(streets, nodes),
                *parking.parked_cars(streets, plan.blocks, edges, blocks),
                street_furniture.on_pavements(spots),
                street_furniture.hedges(lots),
            ]
        return _filled(batches)


def generate(seed: int, count: int) -> City:
    """The city of this seed with exactly `count` lots."""
    return whole(Bounded(seed, count))


def whole(master: Bounded) -> City:
    return City(master.part(Patch.about_middle(master.lattice.reach)))


def _filled(batches: list[Batch]) -> list[Batch]:
    return [batch for batch in batches if len(batch.instances)]
