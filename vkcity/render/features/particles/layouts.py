"""The records that the particle shaders share with Python."""

import numpy as np

from vkcity.gpu import glsl

PACKET_SIZE = 16  # Particles of one emitter that one thread simulates.
BATCH_SIZE = 64  # Threads in a group, and particles in a drawn instance: an instance each is too slow.
DIGIT_BITS, KEY_DIGITS = 8, 2  # Of the radix sort.
KEYS_AN_OCTAVE = 4096.0  # Of distance. Sixteen octaves from the near plane reach 6.5 km.
SPRITE_SIDE = 128  # Texels. Every frame is resampled to one layer of this size.
SPRITE_LEVELS = 5
MOST_CORNERS = 8
GAMMA = 2.2  # From the sRGB of sprites and of colours in scenes to linear light.
SHELTER_RADIUS, SHELTER_REACH = 96.0, 1024.0  # Metres to each side of the map's centre, and above and below.

# A `ParticleEffect`, as the shaders read it.
EFFECT = np.dtype([
    ("life", "f4"),
    ("lives", "f4"),  # How many fit in the time after which the shaders' clock wraps.
    ("phase", "f4"),
    ("stagger", "f4"),  # From one particle's phase to the next one's. 0 for a burst.
    ("direction", "f4", 3),
    ("widest", "f4"),  # The cosine of the spread.
    ("terminal", "f4", 3),  # The velocity that drag leads to.
    ("drag", "f4"),
    ("speed", "f4"),
    ("radius", "f4"),
    ("variety", "f4"),
    ("sway", "f4"),
    ("size", "f4", 2),  # At birth and at death.
    ("spin", "f4"),
    ("streak", "f4"),
    ("fades", "f4", 2),
    ("trail", "u4"),
    ("opacity", "f4"),
    ("until", "f4"),
    ("reach", "f4"),  # No part of a particle gets farther than this from its emitter.
    ("wraps", "u4"),
    ("flipbook", "u4"),
    ("colour", "f4", 3),
    ("cover", "f4"),  # 0 if it is additive.
    ("glow", "f4", 3),
    ("first_layer", "u4"),
    ("end_glow", "f4", 3),
    ("frames", "u4"),
])  # fmt: skip

# A particle's id is its packet's index times PACKET_SIZE, plus its place in the packet.
PACKET = np.dtype([
    ("position", "f4", 3),
    ("tile", "i2", 2),
    ("effect", "u4"),
    ("seed", "u4"),  # Its emitter's.
    ("first", "u4"),  # Its first particle's number in the emitter.
    ("count", "u4"),
])  # fmt: skip

ENTRY = np.dtype([("key", "u4"), ("id", "u4")])  # Farther particles have lower keys.

# Reset in every frame, and counted up by the simulation.
HEAD = np.dtype([
    ("index_count", "u4"),  # This and the next two fields are one DRAW_COMMAND.
    ("batches", "u4"),
    ("firsts", "u4", 3),
    ("groups", "u4", 3),
    ("found", "u4"),
])  # fmt: skip

JOB = np.dtype([
    ("packets", "u4"),
    ("capacity", "u4"),  # Of billboards. Past it, the farthest particles are left out.
    ("pyramid", "u4"),  # Whether to test against it.
])  # fmt: skip

# A particle on the screen, lit and ready to draw.
BILLBOARD = np.dtype([
    ("centre", "f4", 2),  # Pixels.
    ("distance", "f4"),
    ("softness", "f4"),  # Metres before a surface over which it fades.
    ("axes", "f4", 4),  # The pixels that the sprite's u spans, and then its v.
    ("light", "f4", 4),  # Premultiplied, without the sun.
    ("sunlight", "f4", 3),
    ("layer", "u4"),
    ("sunward", "f4", 3),  # In the sprite's u and v, and towards the eye.
    ("level", "u4"),
])  # fmt: skip

CORNER = np.dtype([("uv", "f4", 2), ("spare", "f4", 2)])  # MOST_CORNERS for each level of each layer.

SHARED = """PACKET_SIZE BATCH_SIZE DIGIT_BITS KEY_DIGITS KEYS_AN_OCTAVE SPRITE_SIDE SPRITE_LEVELS MOST_CORNERS
    SHELTER_RADIUS SHELTER_REACH"""


def generated() -> dict[str, str]:
    structs = {"Entry": ENTRY, "Job": JOB, "Head": HEAD}
    includes = {
        "particles": [glsl.named(globals(), SHARED), *map(glsl.struct, structs, structs.values())],
        "emitters": [glsl.fetched("effect", EFFECT), glsl.fetched("packet", PACKET)],
        "billboard": [glsl.struct("Billboard", BILLBOARD)],
        "billboards": [glsl.fetched("billboard", BILLBOARD), glsl.fetched("corner", CORNER)],
    }
    return glsl.includes(includes)
