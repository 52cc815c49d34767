"""Who moves out of doors in a world, and where they may go. None of this needs a GPU."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vkcity.arrays import Mask, Seeds
from vkcity.errors import InputError
from vkcity.scene.traffic import MOST_CARS, MOST_PEOPLE, TrafficSettings
from vkcity.sim import fleet
from vkcity.sim.errands import plan_errands
from vkcity.sim.helicopters import flights
from vkcity.sim.network import NO_CROSSINGS, Crossings, DrivingTables, make_network
from vkcity.sim.pavements import Pavements, StreetDoors
from vkcity.sim.timetables import Timetable
from vkcity.sim.visits import Visitors
from vkcity.sim.walkers import PARTY, walk
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Buildings
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.sources.city import CityWorld
from vkcity.world.world import World

CARS_A_BUILDING, PEOPLE_A_BUILDING = 0.7, 2.0


class Outdoors(NamedTuple):
    seed: Seeds
    network: DrivingTables | None  # None if there are no cars.
    cars: int
    walkers: Timetable | None
    flights: Timetable | None
    doors: StreetDoors | None = None  # Those that the walkers may use.

    def counts(self) -> dict[str, int]:
        people, helicopters = (len(kept.followers) if kept else 0 for kept in (self.walkers, self.flights))
        return {"cars": self.cars, "people": people, "helicopters": helicopters}

    def ids(self, kind: str, count: int) -> Seeds:
        return np.maximum(derive(self.seed, kind, np.arange(count)), 1)


_PLANNED: WeakKeyDictionary[World, Outdoors] = WeakKeyDictionary()


def outdoors_of(world: World) -> Outdoors:
    """The streets and the buildings both ask, so it is kept."""
    if not isinstance(world, CityWorld) or world.streets is None:
        return Outdoors(derive(world.seed), None, 0, None, None)
    if world not in _PLANNED:
        _PLANNED[world] = plan_outdoors(world.streets, world.buildings, world.scene.traffic, world.seed)
    return _PLANNED[world]


def visitors_of(world: World) -> Visitors | None:
    plan = outdoors_of(world)
    if not (plan.walkers and plan.doors and world.interiors and world.chunk):
        return None
    ids = plan.ids("person", len(plan.walkers.followers))
    return Visitors(plan.walkers, plan.doors, world.chunk.buildings, ids)


def plan_outdoors(
    streets: RoadNetwork, buildings: Buildings, settings: TrafficSettings, world_seed: int
) -> Outdoors:
    seed = derive(world_seed, "traffic")
    edges = np.abs(streets.ends).max(axis=1) <= settings.radius
    corners = buildings.outlines.points[buildings.outlines.point_starts[:-1]]
    near = np.count_nonzero(
        np.bincount(buildings.shapes["building"], np.hypot(*corners.T) <= settings.radius)
    )
    people = min(round(PEOPLE_A_BUILDING * near), MOST_PEOPLE) if settings.people is None else settings.people
    walkers, crossings, doors = _walkers(streets, edges, buildings, people, derive(seed, "errands"))
    network = None if settings.cars == 0 else make_network(streets, edges, crossings)
    cars = _count_cars(network, settings.cars, int(near))
    return Outdoors(
        seed,
        network if cars else None,
        cars,
        walkers,
        flights(buildings, settings.helicopters, derive(seed, "pads")),
        doors,
    )


def _walkers(
    streets: RoadNetwork, edges: Mask, buildings: Buildings, count: int, seed: Seeds
) -> tuple[Timetable | None, Crossings, StreetDoors | None]:
    if count and edges.any():
        pavements = Pavements(streets, edges)
        doors = pavements.doors(buildings)
        if len(doors.building):
            errands = plan_errands(pavements, doors, buildings, -(-count // PARTY), seed)
            if len(errands.ids):
                return *walk(errands, pavements, doors, count), doors
    return None, NO_CROSSINGS, None


def _count_cars(network: DrivingTables | None, wanted: int | None, buildings: int) -> int:
    if wanted is None:
        return min(round(CARS_A_BUILDING * buildings), fleet.usual_cars(network), MOST_CARS) if network else 0
    most = fleet.most_cars(network) if network else 0
    if wanted > most:
        raise InputError(
            f"traffic.cars is {wanted:,}, but these streets keep at most {most:,} moving. "
            "Ask for fewer, or for more buildings or a larger traffic.radius."
        )
    return wanted
