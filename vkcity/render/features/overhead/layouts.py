"""What the shaders of the overhead map share with Python."""

from vkcity.gpu import glsl

OVERHEAD_RADIUS = 2560.0
OVERHEAD_REACH = 1024.0  # Metres above and below the world's level.


def generated() -> dict[str, str]:
    return glsl.includes({"overhead": [glsl.named(globals(), "OVERHEAD_RADIUS OVERHEAD_REACH")]})
