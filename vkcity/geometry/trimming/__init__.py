"""Small polygons round the visible texels of sprites, so that drawing them blends fewer empty pixels."""

from vkcity.geometry.trimming.enclosing import NoFitError
from vkcity.geometry.trimming.sprites import trim_frames, trim_sprite

__all__ = ["NoFitError", "trim_frames", "trim_sprite"]
