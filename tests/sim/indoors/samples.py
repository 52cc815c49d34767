"""A small town round a tower with lifts."""

from vkcity import load_scene
from vkcity.world.world import World

TOWN = {
    "city.buildings": 60,
    "city.hills": False,
    "landmark.floors": 8,
    "landmark.width": 30,
    "landmark.depth": 24,
}


def lively(**overrides):
    return World(load_scene("office", TOWN | {"sky.hour": 12} | overrides))
