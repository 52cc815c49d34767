"""A model for each kind of object, in metres, standing on the origin with its front towards +Z."""

from vkcity.world.furnishing.models import bathroom, cabinets, decor, kitchen, lamps, living, office, trade
from vkcity.world.furnishing.models.design import DESIGNS

__all__ = ["DESIGNS", "bathroom", "cabinets", "decor", "kitchen", "lamps", "living", "office", "trade"]
