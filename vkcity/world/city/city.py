"""A generated city, as the rest of the program sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vkcity.world.batches import Batch
from vkcity.world.city import (
    bridges,
    ground,
    kerbside,
    lamps,
    parking,
    parks,
    planting,
    props,
    quays,
    river,
    viewpoints,
)
from vkcity.world.city.plan import Plan, make_plan
from vkcity.world.city.plane import Floats, Indices, Records
from vkcity.world.city.roads import Road
from vkcity.world.city.streets import Streets, make_streets
from vkcity.world.city.viewpoints import Vector

DISTRICTS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class City:
    plan: Plan

    @property
    def lots(self) -> Records:
        return self.plan.lots

    @cached_property
    def streets(self) -> Streets:
        return make_streets(self.plan.grid, self.plan.blocks, self.plan.lattice.seed)

    def batches(self) -> Iterator[list[Batch]]:
        """The ground and all on it but buildings: the country and the river, then groups of districts."""
        yield _filled(self._country_batches())
        count = len(self.plan.grid.districts)
        for group in np.array_split(np.arange(count), -(-count // DISTRICTS_AT_ONCE)):
            yield _filled(self._district_batches(group))

    def street_view(self) -> tuple[Vector, Vector]:
        """An eye and a target."""
        return viewpoints.street_view(self.plan, self.streets)

    def aerial_view(self) -> tuple[Vector, Vector]:
        """An eye and a target."""
        return viewpoints.aerial_view(self.plan)

    def tour_route(self) -> Floats:
        """N x 3 points on the road."""
        return viewpoints.tour_route(self.plan, self.streets)

    def _country_batches(self) -> list[Batch]:
        course = river.make_river(self.plan)
        return [
            *ground.sheet(self.plan),
            planting.country_woods(self.plan),
            *river.batches(course),
            *quays.batches(course),
            *bridges.bridges(self.streets, course, self.plan.lattice),
        ]

    def _district_batches(self, group: Indices) -> list[Batch]:
        plan, streets, districts = self.plan, self.streets, self.plan.grid.districts
        chosen = np.isin(plan.blocks["district"], group)
        blocks, lots = plan.blocks[chosen], plan.lots[chosen[plan.lot_blocks]]
        nodes = np.isin(streets.nodes["district"], group)
        edges = nodes[streets.edges["nodes"][:, 0]]
        spots = kerbside.make_spots(streets, plan.blocks, edges)
        lit = spots[spots["use"] == kerbside.Use.LAMP]
        return [
            ground.carriageways(streets, edges),
            ground.junctions(streets, districts, nodes),
            *ground.block_surfaces(blocks, districts),
            *lamps.street_lamps(lit["point"], lit["inward"], lit["id"], lit["road"] >= Road.AVENUE),
            *lamps.street_lamps(*parks.lamp_places(blocks), tall=False),
            *lamps.traffic_lights(streets, nodes),
            *planting.batches(
                planting.along_kerbs(spots), planting.in_gardens(lots), planting.in_blocks(blocks)
            ),
            planting.woods(blocks),
            *parking.parked_cars(streets, plan.blocks, edges, blocks),
            props.on_pavements(spots),
            props.hedges(lots),
            props.containers(blocks),
            props.fountains(blocks),
        ]


def generate(seed: int, count: int) -> City:
    """The city of this seed with exactly `count` lots."""
    return City(make_plan(seed, count))


def _filled(batches: list[Batch]) -> list[Batch]:
    return [batch for batch in batches if len(batch.things)]
