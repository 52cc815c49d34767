"""A generated city, as the rest of the program sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vkcity.world.batches import Batch
from vkcity.world.city import ground, river, viewpoints
from vkcity.world.city.plan import Plan, make_plan
from vkcity.world.city.plane import Floats, Records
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
        """The ground and all on it but buildings: first the country and the river, then groups of districts."""
        yield _filled([*ground.sheet(self.plan), *river.batches(river.make_river(self.plan))])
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

    def _district_batches(self, group: np.ndarray) -> list[Batch]:
        plan, streets, districts = self.plan, self.streets, self.plan.grid.districts
        blocks = plan.blocks[np.isin(plan.blocks["district"], group)]
        nodes = np.isin(streets.nodes["district"], group)
        edges = nodes[streets.edges["nodes"][:, 0]]
        return [
            ground.carriageways(streets, edges),
            ground.junctions(streets, districts, nodes),
            *ground.block_surfaces(blocks, districts),
        ]


def generate(seed: int, count: int) -> City:
    """The city of this seed with exactly `count` lots."""
    return City(make_plan(seed, count))


def _filled(batches: list[Batch]) -> list[Batch]:
    return [batch for batch in batches if len(batch.things)]
