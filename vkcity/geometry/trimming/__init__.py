"""Small polygons round the visible texels of sprites, so that drawing them blends fewer empty pixels."""

from vkcity.geometry.trimming.enclosing import NoFitError, enclose
from vkcity.geometry.trimming.hulls import area, bounding_rectangle
from vkcity.geometry.trimming.sprites import SpriteOutlines, find_outlines, trim_frames, trim_sprite

__all__ = [
    "NoFitError",
    "SpriteOutlines",
    "area",
    "bounding_rectangle",
    "enclose",
    "find_outlines",
    "trim_frames",
    "trim_sprite",
]
