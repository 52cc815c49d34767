"""The records of materials and textures that shaders read."""

from enum import IntFlag

import numpy as np


class Slot(IntFlag):
    """A material's textures. Shaders are compiled for those that a world uses."""

    COLOUR = 1
    EMISSION = 2
    ROUGHNESS = 4
    NORMAL = 8
    OCCLUSION = 16


class Restyled(IntFlag):
    """The built-in surfaces that a scene lays materials on. Shaders are compiled for those alone."""

    WALLS = 1
    GROUND = 2
    ROOFS = 4


class Sampling(IntFlag):
    CLAMP_U = 1
    CLAMP_V = 2
    MIRROR_U = 4
    MIRROR_V = 8
    NEAREST = 16


# Fields that are read together share 16 bytes.
MATERIAL = np.dtype([
    ("colour", "u4"),
    ("colour_texture", "u4"),  # The index of a TEXTURE_RECORD. Where there is none, it is a white texel's.
    ("solid_from", "f4"),  # The least alpha, of texture and vertex, that goes into the G-buffer and shadows,
    ("shown_from", "f4"),  # and the least that is drawn at all. What lies between is blended.
    ("metallic", "f4"),
    ("roughness", "f4"),
    ("roughness_texture", "u4"),
    ("two_sided", "u4"),
    ("emission", "f4"),
    ("clear_coat", "f4"),
    ("clear_coat_roughness", "f4"),
    ("translucency", "f4"),
    ("emission_colour", "u4"),
    ("emission_texture", "u4"),
    ("normal_texture", "u4"),
    ("normal_scale", "f4"),
    ("occlusion_texture", "u4"),
    ("occlusion_strength", "f4"),
    ("alpha", "f4"),
    ("transmission", "f4"),
    ("blends", "u4"),
    ("replaces", "u4"),
    ("mean_colour", "u4"),
    ("spare", "u4"),
])  # fmt: skip

TEXTURE_RECORD = np.dtype([
    ("u_from", "f4", 3),  # The picture's u is the dot product of this and a vertex's (u, v, 1).
    ("corner", "u2", 2),  # In its atlas.
    ("v_from", "f4", 3),
    ("size", "u2", 2),
    ("sampling", "u4"),
    ("last_level", "f4"),
    ("spare", "u4", 2),
])  # fmt: skip

# A FacadeLook, and the packed material that has it.
FACADE_LOOK = np.dtype([
    ("window", "f4", 3),
    ("bars", "u4"),
    ("frame_colour", "u4"),
    ("glass_mirror", "u4"),
    ("wall", "u4"),
    ("key", "u4"),
])  # fmt: skip
