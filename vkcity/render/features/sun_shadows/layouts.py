"""The measures of the cascades, which their shaders share."""

import numpy as np

from vkcity.gpu import glsl
from vkcity.render.layouts import CASCADE_COUNT
from vkcity.scene.settings import Render

FIRST_RADIUS = 32.0
CASCADE_RATIO = 3.6
RADII = FIRST_RADIUS * CASCADE_RATIO ** np.arange(CASCADE_COUNT)
CELL = 0.25  # The grid's pitch, in radii.
CASCADE_COVER = 0.85  # The share of its radius about the eye that a cascade is sure to hold.
SHADOW_REACH = 8192.0  # Metres towards the light. Away from it, nothing past the radius can cast into view.
# Besides Layer.CASTER, each cascade draws a layer of its own.
CASCADE_LAYERS = [1 << (24 + cascade) for cascade in range(CASCADE_COUNT)]
NEAREST_RECEIVERS = [0.0, *RADII[:-1] * CASCADE_COVER * 0.8]  # Each shades nothing nearer, even in blending.
SHADOW_RESOLUTION = {"high": 2048, "low": 1536}
SHARED = "CASCADE_COUNT FIRST_RADIUS CASCADE_RATIO CASCADE_COVER SHADOW_REACH"


def shadow_resolution(settings: Render) -> int:
    """Texels along a cascade's side. A still on high has twice as many, to be sharp where a shadow starts."""
    is_doubled = settings.samples > 1 and settings.quality == "high"
    return SHADOW_RESOLUTION[settings.quality] * (2 if is_doubled else 1)


def generated() -> dict[str, str]:
    return glsl.includes({"cascades": [glsl.named(globals(), SHARED)]})
