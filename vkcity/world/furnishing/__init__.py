"""Furniture: what stands in each room, what is inside it, and how it is drawn."""

from vkcity.world.furnishing.catalogue import Catalogue, object_batches
from vkcity.world.furnishing.floors import furnish
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.lighting import LIGHT, LightKind, lights
from vkcity.world.furnishing.nesting import as_opened, can_open, shelved
from vkcity.world.furnishing.objects import OBJECT, TURNS, Flag, joined, sizes

__all__ = [
    "LIGHT",
    "OBJECT",
    "TURNS",
    "Catalogue",
    "Flag",
    "Kind",
    "LightKind",
    "as_opened",
    "can_open",
    "furnish",
    "joined",
    "lights",
    "object_batches",
    "shelved",
    "sizes",
]
