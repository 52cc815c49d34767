"""Plans who moves out of doors in a city that is made whole, or in the middle of a larger one."""

import numpy as np

from vkcity.arrays import Mask, Seeds
from vkcity.errors import InputError
from vkcity.scene.traffic import MOST_CARS, MOST_PEOPLE, TrafficSettings
from vkcity.sim import fleet
from vkcity.sim.errands import plan_errands
from vkcity.sim.figures import figures
from vkcity.sim.groups import AgentGroup, SteppedCars, TimetabledGroup
from vkcity.sim.helicopters import flights, helicopters
from vkcity.sim.models import car_instances
from vkcity.sim.network import NO_CROSSINGS, Crossings, DrivingTables, make_network
from vkcity.sim.pavements import Pavements, StreetDoors
from vkcity.sim.timetables import Timetable
from vkcity.sim.visits import Visitors
from vkcity.sim.walkers import PARTY, walk
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Buildings
from vkcity.world.roads.network import RoadNetwork

CARS_A_BUILDING, PEOPLE_A_BUILDING = 0.7, 2.0


def plan_outdoors(
    roads: RoadNetwork, buildings: Buildings, settings: TrafficSettings, world_seed: int
) -> dict[str, AgentGroup]:
    """The agents within `settings.radius` of the origin, by kind. A kind that has none is left out."""
    seed = derive(world_seed, "traffic")
    edges = np.abs(roads.ends).max(axis=1) <= settings.radius
    corners = buildings.outlines.points[buildings.outlines.point_starts[:-1]]
    is_near = np.hypot(*corners.T) <= settings.radius
    near = np.count_nonzero(np.bincount(buildings.shapes["building"], is_near))
    people = min(round(PEOPLE_A_BUILDING * near), MOST_PEOPLE) if settings.people is None else settings.people
    walkers, crossings, doors = _walkers(roads, edges, buildings, people, derive(seed, "errands"))
    network = None if settings.cars == 0 else make_network(roads, edges, crossings)
    cars = _count_cars(network, settings.cars, int(near))
    flying = flights(buildings, settings.helicopters, derive(seed, "pads"))

    def ids(kind: str, count: int) -> Seeds:
        return np.maximum(derive(seed, kind, np.arange(count)), 1)

    groups: dict[str, AgentGroup] = {}
    if network and cars:
        groups["car"] = SteppedCars(network, car_instances(ids("car", cars), settings.car_model), seed)
    if walkers and doors:
        own = ids("person", len(walkers.followers))
        groups["person"] = TimetabledGroup(walkers, figures(own), Visitors(walkers, doors, buildings, own))
    if flying:
        groups["helicopter"] = TimetabledGroup(flying, helicopters(ids("helicopter", len(flying.followers))))
    return groups


def _walkers(
    roads: RoadNetwork, edges: Mask, buildings: Buildings, count: int, seed: Seeds
) -> tuple[Timetable | None, Crossings, StreetDoors | None]:
    if count and edges.any():
        pavements = Pavements(roads, edges)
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
