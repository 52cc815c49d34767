"""Interiors: floor plans for any footprint, their geometry, and which of their rooms can be seen."""

from vkcity.world.interiors.floors import FloorPlan, Room
from vkcity.world.interiors.geometry import door_batches, finishes_of, floor_batches
from vkcity.world.interiors.openness import STREET_DOOR, door_id
from vkcity.world.interiors.plan import BASEMENT, DOOR_HEIGHT, BuildingPlan
from vkcity.world.interiors.planner import plan_building
from vkcity.world.interiors.visibility import visible_rooms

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
