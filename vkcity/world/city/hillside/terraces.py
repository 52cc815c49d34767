"""Lots on a slope. Each is a level terrace, as high as the pavement in front of its building's door."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.plane import Points, dot, sides, unit
from vkcity.world.city import parcels
from vkcity.world.city.hillside.grading import Facets, GradedQuads
from vkcity.world.city.lots import Zone
from vkcity.world.city.plan import Plan
from vkcity.world.ground.ground import Ground

FOOTING = 2.0  # Metres. Walls go this much deeper than the ground at their ends, which may sag between them.

Doors = Callable[[Records, Ground], Points]  # Finds the street door of the building on each LOT, on hills.


class Terraces(NamedTuple):
    """Together they cover the blocks' strips, whether or not their lots are built on."""

    ids: Seeds  # Of their lots.
    block: Indices
    corners: Points  # N x 4, starting along the pavement.
    levels: Floats

    @property
    def tops(self) -> Facets:
        return Facets(self.block, self.corners, self.levels[:, None].repeat(4, axis=1))

    def wall_heights(self, quads: GradedQuads) -> tuple[Floats, Floats]:
        """The metres of wall that each needs down to what lies beside it, and up to that."""
        around = quads.height(self.block.repeat(4), self.corners.ravel()).reshape(-1, 4)
        is_next = np.abs(self.corners[1:, 0] - self.corners[:-1, 1]) < 1e-3
        steps = np.diff(self.levels) * is_next
        down = [self.levels - around.min(axis=1), np.append(0, steps), np.append(-steps, 0)]
        return np.max(down, axis=0).clip(0) + FOOTING, (around.max(axis=1) - self.levels).clip(0) + FOOTING


def make_terraces(plan: Plan, chosen: Indices, quads: GradedQuads, doors: Doors) -> Terraces:
    """The terraces of the plan's own blocks. `quads` are those of the `chosen` blocks, which include them."""
    blocks = plan.blocks[chosen]
    zoned = np.flatnonzero(plan.own[blocks["district"]] & (blocks["land"] <= max(Zone)))
    blocks = blocks[zoned]
    strip, number, near, far = parcels.frontages(blocks)
    ids = parcels.lot_ids(blocks, plan.lattice.seed, strip, number)
    start, end, depth = blocks["strips"].reshape(-1, 3)[strip].T
    gap = parcels.RULES["gap"][blocks["land"][strip // 4]]
    near, far = np.maximum(near - gap / 2, start), np.minimum(far + gap / 2, end)
    origin, heading = blocks["inner"].ravel()[strip], unit(sides(blocks["inner"])).ravel()[strip]
    local = np.stack([near, far, far + 1j * depth, near + 1j * depth], axis=1)

    along, is_built = (near + far) / 2, np.isin(ids, plan.built.lots["id"])
    if is_built.any():
        along[is_built] = dot(doors(plan.built.lots, quads.relief) - origin[is_built], heading[is_built])
    block = zoned[strip // 4]
    levels = quads.abreast(4 * block + strip % 4, along)
    return Terraces(ids, block, origin[:, None] + heading[:, None] * local, levels)
