"""What the shaders of post-processing share with Python."""

from vkcity.gpu import glsl

POST_GROUP = 128  # Threads. With 64, the largest picture would need too many workgroups.
BLOOM_STRIDE = 4  # Pixels between the texels of bloom's first level.


def generated() -> dict[str, str]:
    return glsl.includes({"post": [glsl.named(globals(), "POST_GROUP BLOOM_STRIDE")]})
