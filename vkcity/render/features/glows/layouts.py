"""What the shaders of glows share with Python."""

from vkcity.gpu import glsl

SMALLEST_GLOW = 1.6  # Its radius in pixels. Culling allows for this much spill.


def generated() -> dict[str, str]:
    return glsl.includes({"glows": [glsl.named(globals(), "SMALLEST_GLOW")]})
