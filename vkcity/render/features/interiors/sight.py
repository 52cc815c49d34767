"""The rooms of a building that can be seen, cached for all the eyes in a square outside it."""

import math
from collections.abc import Mapping

from vkcity.render.features.interiors.listing import Rooms
from vkcity.scene.camera import Point
from vkcity.util.stepwise import Steps
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.plan import BuildingPlan
from vkcity.world.interiors.rects import grown, holds
from vkcity.world.interiors.visibility import visible_rooms

# Metres. Eyes in a grid square of such a side, at least that far from the building, share one set of rooms.
CELLS = (4.0, 1.0)

Square = tuple[float, float, float]  # The x and z of its middle, and the metres from there to a corner.


def square_of(plan: BuildingPlan, eye: Point) -> Square | None:
    """None for an eye that is in the building, close to it or under its ground floor."""
    (x, z), (cos, sin) = plan.frame
    for side in CELLS if eye[1] >= plan.base else ():
        middle = (eye[0] // side + 0.5) * side, (eye[2] // side + 0.5) * side
        local = complex(middle[0] - x, middle[1] - z) * complex(cos, -sin)
        if not holds(grown(plan.bounds, side), (local.real, local.imag) * 2):
            return *middle, side / math.sqrt(2)
    return None


def seen_from(
    interiors: Interiors, building: int, square: Square, opened: Mapping[int, bool] | None = None
) -> Steps[dict[int, Rooms]]:
    """The rooms of every floor that may be seen from anywhere over a square."""
    plan, (x, z, slack) = interiors.plan(building), square
    yield from plan.floors.draw_up(plan.floors)
    return visible_rooms(plan, (x, plan.base, z), None, opened, slack, has_life=True)
