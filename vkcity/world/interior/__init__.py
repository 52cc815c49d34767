"""Interiors: floor plans for any footprint, their geometry, and which of their rooms can be seen."""

from vkcity.world.interior.floors import FloorPlan, Room
from vkcity.world.interior.geometry import door_batches, finishes_of, floor_batches
from vkcity.world.interior.openness import STREET_DOOR, door_id
from vkcity.world.interior.plan import BASEMENT, DOOR_HEIGHT, BuildingPlan
from vkcity.world.interior.planner import plan_building
from vkcity.world.interior.visibility import visible_rooms

__all__ = [
    "BASEMENT",
    "DOOR_HEIGHT",
    "STREET_DOOR",
    "BuildingPlan",
    "FloorPlan",
    "Room",
    "door_batches",
    "door_id",
    "finishes_of",
    "floor_batches",
    "plan_building",
    "visible_rooms",
]
