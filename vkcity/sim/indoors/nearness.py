"""Which floors near an eye get people and lifts, and in what detail. It depends only on distance."""

import math

from vkcity.scene.camera import Point
from vkcity.sim.indoors.building_life import Content
from vkcity.sim.indoors.life import Life
from vkcity.sim.indoors.models import PEOPLE_DISTANCE, PLATE_DISTANCE
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.visibility import STAIR_REACH

CAR_MARGIN = 3.0  # Metres from a lift's door to anything in its car.

Part = tuple[int, int, Content]  # Of a floor of a building.


def parts_near(life: Life, interiors: Interiors, centre: Point, slack: float) -> Steps[list[Part]]:
    """What any eye within `slack` metres needs, nearest first. Yields after each slow step."""
    found: list[Part] = []
    for building, shapes in interiors.nearby(centre, interiors.radius + slack).items():
        is_new, plan = not interiors.is_planned(building), interiors.plan(building)
        if is_new:
            yield
        yield from plan.floors.draw_up(plan.floors)  # A lift needs to know them all.
        if not (floors := interiors.open_among(building, shapes)):
            continue
        (x, z), (x0, z0, x1, z1) = plan.frame.to_local(centre[::2]).tolist(), plan.bounds
        gap = math.hypot(max(x0 - x, x - x1, 0), max(z0 - z, z - z1, 0))
        doors = [lift.shaft.door for lift in life.lifts(building)]
        to_lift = min((abs(door - complex(x, z)) for door in doors), default=math.inf)
        by_lift = to_lift < PLATE_DISTANCE + CAR_MARGIN + slack
        if doors:
            found.append((building, 0, Content.CARS_WITH_PLATES if by_lift else Content.CARS))
        half = plan.floor_height / 2
        rises = {n: max(abs(plan.level(n) + half - centre[1]) - half, 0) for n in floors}
        for number in sorted(rises, key=rises.__getitem__):
            # Seen more steeply than this, people are hidden by the floors and sills between.
            is_level = rises[number] < gap + STAIR_REACH * plan.floor_height
            is_near = math.hypot(gap, rises[number]) < PEOPLE_DISTANCE + slack
            found.append((building, number, Content.PEOPLE if is_level and is_near else Content.DOORS))
            if is_level and by_lift:
                found.append((building, number, Content.PLATES))
    return found
