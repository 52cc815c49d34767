"""The records that the kernel which animates objects shares with Python."""

import numpy as np

from vkcity.gpu import glsl

# Instances in a row of the moving page, with one pose.
ANIMATED_RUN = np.dtype([("first_instance", "u4"), ("count", "u4"), ("pose", "u2", 4)])


def generated() -> dict[str, str]:
    return glsl.includes({"objects": [glsl.fetched("animated_run", ANIMATED_RUN)]})
