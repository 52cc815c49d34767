"""The city's own particles: smoke from chimneys, steam from drains, and water in its fountains."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Seeds
from vkcity.model.plane import lift
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import Buildings, Family
from vkcity.world.buildings.roofs import chimney_tops
from vkcity.world.buildings.selection import select
from vkcity.world.city import City
from vkcity.world.city.street_furniture import fountain_places
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.particles import effects
from vkcity.world.particles.effects import ParticleEffect
from vkcity.world.particles.emitters import Emitters
from vkcity.world.roads.sections import PARKING_WIDTH

HOUSES = (Family.ROW_HOUSE, Family.DETACHED_HOUSE)
LIT_HEARTHS, BUSY_WORKS, STEAMING_STREETS = 0.12, 0.9, 0.5  # Shares of each.
LOWEST_STACK = 20.0  # Metres. A warehouse's silos and lean-tos are lower.
STEAM_REACH = 1.3  # In radii of downtown.
URBAN_EFFECTS = (
    effects.HOUSE_SMOKE,
    effects.WORKS_SMOKE,
    effects.DRAIN_STEAM,
    effects.FOUNTAIN_JET,
    effects.FOUNTAIN_SPILL,
)
JET_HEIGHT, BOWL_HEIGHT = 5.5, 4.15  # Of a fountain's finial and of its upper bowl.


def city_emitters(city: City, buildings: Buildings) -> list[Emitters]:
    points, ids = fountain_places(city.plan.blocks[city.plan.own[city.plan.blocks["district"]]])
    jets, bowls = (city.surface.lift(lift(points, KERB_HEIGHT + up)) for up in (JET_HEIGHT, BOWL_HEIGHT))
    sources = [
        *_smoke(buildings),
        _steam(city),
        _scattered(effects.FOUNTAIN_JET, jets, ids, "jet"),
        _scattered(effects.FOUNTAIN_SPILL, bowls, ids, "spill"),
    ]
    return [each for each in sources if len(each.positions)]


def _scattered(effect: ParticleEffect, positions: Floats, ids: Seeds | ArrayLike, name: str) -> Emitters:
    return Emitters(effect, positions, derive(ids, name), scattered=True)


def _smoke(buildings: Buildings) -> list[Emitters]:
    family = buildings.records["family"]
    share = np.select([np.isin(family, HOUSES), family == Family.WAREHOUSE], [LIT_HEARTHS, BUSY_WORKS])
    smoking = np.flatnonzero(uniform(buildings.records["id"], "smoking") < share)
    if not len(smoking):
        return []
    masses = Masses(select(buildings, smoking))
    roofs, tops = chimney_tops(masses)
    stacks = (
        (masses.family == Family.WAREHOUSE) & (masses.floors == 0) & (masses.top_above_ground > LOWEST_STACK)
    )
    mouths = np.insert(masses.centre[stacks], 1, masses.top[stacks], axis=1)
    return [
        _scattered(effects.HOUSE_SMOKE, tops, masses.seed[roofs], "smoke"),
        _scattered(effects.WORKS_SMOKE, mouths, masses.seed[stacks], "smoke"),
    ]


def _steam(city: City) -> Emitters:
    """Steam from a drain on some of downtown's streets, just clear of the parked cars."""
    roads, edges = city.roads, city.roads.edges
    downtown = city.plan.rings.distance(roads.ends).max(axis=1) < STEAM_REACH * city.plan.rings.downtown
    downtown &= city.edges_of(city.plan.own)
    chosen = downtown & ~edges["bridge"] & (uniform(edges["id"], "steaming") < STEAMING_STREETS)
    ids, (starts, ends) = edges["id"][chosen], roads.mouths[chosen].T
    aside = (edges["width"][chosen] / 2 - PARKING_WIDTH) * choose(ids, "drain side", (-1j, 1j))
    points = starts + (ends - starts) * uniform(ids, "drain", 0.2, 0.8) + roads.headings[chosen] * aside
    return _scattered(effects.DRAIN_STEAM, city.surface.lift(lift(points, 0)), ids, "steam")
