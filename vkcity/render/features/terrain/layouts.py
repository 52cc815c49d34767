"""The records that the terrain's kernels share, and the declarations that are generated for them."""

import numpy as np

from vkcity.geometry.marching import kernels
from vkcity.geometry.marching.kernels import GRID, WORD_BITS
from vkcity.gpu import glsl
from vkcity.model.meshes import VERTEX
from vkcity.render.layouts import GPU_MESH
from vkcity.world.terrain import chunks, terms

# A brick is the samples of one solid in one chunk. Bricks are stacked into one grid, whose axes are the
# world's z, x and y, with a plane of NaN after each.
BRICK_SAMPLES = chunks.CHUNK_CELLS + 3
BRICK_PLANES = WORD_BITS

BRICK = np.dtype([
    ("corner", "f4", 3),
    ("cell", "f4"),
    ("first_term", "u4"),
    ("first_shade_term", "u4"),
    ("first_sibling", "u4"),  # The bricks of its chunk, whose solids may bury it.
    ("end_sibling", "u4"),
    ("material", "u4"),
    ("mesh", "u4"),
    ("spare", "u4", 2),
])  # fmt: skip

# How far a brick's vertices reach from the low and the high corner of its box, in steps across that box.
REACH, REACH_STEPS = np.dtype([("from_low", "u4", 3), ("from_high", "u4", 3)]), 256.0

# The part of a page's pools that a batch of bricks may fill.
ROOM = np.dtype([("first_vertex", "u4"), ("vertices", "u4"), ("first_index", "u4"), ("indices", "u4")])
PUSHED = np.dtype([("grid", GRID), ("room", ROOM)])


def generated() -> dict[str, str]:
    sizes = glsl.named(vars(chunks), "CHUNK_CELLS MARGIN_CELLS SHADE_REACH SHADE_CELLS")
    sizes += glsl.named(globals(), "BRICK_SAMPLES BRICK_PLANES REACH_STEPS")
    noise = glsl.constants({**terms.NOISE_CONSTANTS, "FAR": terms.FAR})
    structs = {"Room": ROOM, "Vertex": VERTEX, "Mesh": GPU_MESH}
    includes = {
        "terms": [glsl.enum(terms.Term), noise, glsl.fetched("term", terms.TERM)],
        "bricks": [sizes, glsl.fetched("brick", BRICK), *map(glsl.struct, structs, structs.values())],
    }
    return kernels.generated() | glsl.includes(includes)
