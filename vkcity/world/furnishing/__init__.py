"""Furniture: what stands in each room, what is inside it, and how it is drawn."""

from vkcity.world.furnishing.catalogue import Catalogue
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import OBJECT, TURNS, joined, sizes

__all__ = ["OBJECT", "TURNS", "Catalogue", "Kind", "joined", "sizes"]
