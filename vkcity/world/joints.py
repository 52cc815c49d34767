"""The joints at which moving things bend. `shaders/geometry/pose.glsl` does the bending.

A vertex names its joint in the fourth number of its `offset`. A moving thing's `grid` holds its pose, as four
shares of POSE_FULL: the phase of its cycle, and how much it strides, sits, and reaches forward.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from vkcity.world.modelling import Part

POSE_FULL = 0xFFFF

# A figure faces +X. These are its measures in metres; a thing of another height is a figure to scale.
FIGURE_HEIGHT = 1.8
FIGURE_BOX = (1.5, FIGURE_HEIGHT, 0.7)  # It holds every pose.
ANKLE, KNEE, HIP, ELBOW, SHOULDER = 0.08, 0.49, 0.92, 1.12, 1.42
STRIDE = 1.45  # The ground covered in one cycle of two steps.


class Joint(IntEnum):
    """A limb is on the right where z is positive."""

    RIGID = 0
    TRUNK = 1
    THIGH = 2
    SHIN = 3
    FOOT = 4
    UPPER_ARM = 5
    FOREARM = 6
    ROTOR = 7  # Turns once in a cycle, round the upright axis of its thing.


def jointed(part: Part, joints: ArrayLike) -> Part:
    vertices = part.vertices.copy()
    vertices["offset"][:, 3] = np.asarray(joints)
    return Part(vertices, part.triangles)
