"""What the shaders of post-processing share with Python."""

import math
from collections.abc import Iterable

import numpy as np

from vkcity.gpu import glsl
from vkcity.gpu.graph import groups_for

POST_GROUP = 128  # Threads. With 64, the largest picture would need too many workgroups.
BLOOM_STRIDE = 4  # Pixels between the texels of bloom's first level.

DEVELOPMENT = np.dtype([
    ("glare", "f4"),  # Bloom, from 0 by day to 1 by night.
    ("unspread", "f4"),  # The share of bloom that stays within a pixel, as much does in a small picture.
    ("gain", "f4"),
    ("falloff", "f4"),  # The square of the tangent at which the cosine-fourth law darkens as the corners do.
    ("electrons", "f4"),  # What light of 1 frees in a pixel.
    ("read_noise", "f4"),
    ("seed", "u4"),
])  # fmt: skip


def groups_over(size: Iterable[int]) -> tuple[int, ...]:
    """The workgroups of a kernel that includes `post/threads.glsl`."""
    return groups_for([math.prod(size)], POST_GROUP)


def generated() -> dict[str, str]:
    texts = glsl.named(globals(), "POST_GROUP BLOOM_STRIDE"), glsl.struct("Development", DEVELOPMENT)
    return glsl.includes({"post": texts})
