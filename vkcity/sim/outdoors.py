"""Plans who moves out of doors in a city that is made whole, or in the middle of a larger one."""

import numpy as np

from vkcity.arrays import Mask, Seeds
from vkcity.errors import InputError
from vkcity.scene.traffic import MOST_CARS, MOST_PEOPLE, TrafficSettings
from vkcity.sim.cars.counts import most_cars, usual_cars
from vkcity.sim.cars.crossings import NO_CROSSINGS, Crossings
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.cars.network import DrivingNetwork, make_network
from vkcity.sim.cars.planning import plan_fleet
from vkcity.sim.errands import Errands, plan_errands
from vkcity.sim.figures import figures
from vkcity.sim.groups import AgentGroup
from vkcity.sim.helicopters import flights, helicopters
from vkcity.sim.models import car_instances
from vkcity.sim.pavements import Pavements, StreetDoors
from vkcity.sim.timetables import Timetable
from vkcity.sim.visits import Visitors
from vkcity.sim.walkers import PARTY, walk
from vkcity.sim.waypoints import waypoints_of
from vkcity.util.hashing import derive
from vkcity.world.roads.sections import Road
from vkcity.world.sources.city import CitySource

CARS_A_BUILDING, PEOPLE_A_BUILDING = 0.7, 2.0


def plan_outdoors(source: CitySource, settings: TrafficSettings) -> dict[str, AgentGroup]:
    """The agents within `settings.radius` of the origin, by kind. A kind that has none is left out."""
    if not (roads := source.roads):
        return {}
    seed, buildings = derive(source.seed, "traffic"), source.buildings
    edges = np.abs(roads.ends).max(axis=1) <= settings.radius
    corners = buildings.outlines.points[buildings.outlines.point_starts[:-1]]
    is_near = np.hypot(*corners.T) <= settings.radius
    near = np.count_nonzero(np.bincount(buildings.shapes["building"], is_near))
    people = min(round(PEOPLE_A_BUILDING * near), MOST_PEOPLE) if settings.people is None else settings.people
    walkers, crossings, doors = _walkers(source, edges, people, derive(seed, "errands"))
    edges |= roads.edges["kind"] == Road.MOTORWAY  # No car could turn round on one.
    network = None if settings.cars == 0 else make_network(roads, edges, crossings)
    if network and settings.cars is None:
        fleet = _usual_fleet(network, int(near), not source.scene.city.is_generated, derive(seed, "trips"))
    else:
        fleet = _demanded_fleet(network, settings.cars or 0, derive(seed, "trips"))
    flying = flights(buildings, source.ground, settings.helicopters, derive(seed, "pads"))

    def ids(kind: str, count: int) -> Seeds:
        return np.maximum(derive(seed, kind, np.arange(count)), 1)

    groups: dict[str, AgentGroup] = {}
    if fleet:
        groups["car"] = AgentGroup(fleet, car_instances(ids("car", len(fleet.cars)), settings.car_model))
    if walkers and doors:
        own = ids("person", len(walkers.followers))
        groups["person"] = AgentGroup(walkers, figures(own), Visitors(walkers, doors, buildings, own))
    if flying:
        groups["helicopter"] = AgentGroup(flying, helicopters(ids("helicopter", len(flying.followers))))
    return groups


def _walkers(
    source: CitySource, edges: Mask, count: int, seed: Seeds
) -> tuple[Timetable | None, Crossings, StreetDoors | None]:
    if source.roads and count and edges.any():
        pavements = Pavements(source.roads, edges)
        doors = pavements.doors(source.buildings)
        if len(doors.building):
            errands = plan_errands(pavements, doors, source.buildings, -(-count // PARTY), seed)
            if len(errands.ids) and not source.scene.city.is_generated:
                from vkcity.sim.safety import are_safe  # Only maps need shapely, which is slow to import.

                is_safe = are_safe(waypoints_of(errands, pavements, doors), source.roads, edges)
                errands = Errands._make(column[is_safe] for column in errands)
            if len(errands.ids):
                return *walk(errands, pavements, doors, count), doors
    return None, NO_CROSSINGS, None


def _usual_fleet(network: DrivingNetwork, buildings: int, is_mapped: bool, seed: Seeds) -> Fleet | None:
    usual = min(usual_cars(network, round(CARS_A_BUILDING * buildings), is_mapped), MOST_CARS)
    return plan_fleet(network, usual, False, seed) if usual else None


def _demanded_fleet(network: DrivingNetwork | None, wanted: int, seed: Seeds) -> Fleet | None:
    most, fleet = most_cars(network) if network else 0, None
    if network and wanted <= most:
        fleet = plan_fleet(network, wanted, True, seed)
        most = int(fleet.places(0.0).is_shown.sum()) if fleet else 0
    if wanted > most:
        raise InputError(
            f"traffic.cars is {wanted:,}, but these streets keep at most {most:,} moving. "
            "Ask for fewer, or for more buildings or a larger traffic.radius."
        )
    return fleet
