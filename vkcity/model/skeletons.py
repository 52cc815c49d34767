"""The joints at which moving instances bend. `shaders/geometry/pose.glsl` bends what is drawn.

A vertex names its joint in the fourth number of its `offset`. A moving instance's `pose` is four
fractions of POSE_FULL: the phase of its cycle, and how much it strides, sits, and reaches forward.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.builder import Part
from vkcity.model.plane import Points
from vkcity.model.skins import SKINNED

POSE_FULL = 0xFFFF

# A figure faces +X. These are its measures in metres; an instance of another height is a figure to scale.
FIGURE_HEIGHT = 1.8
FIGURE_BOX = (1.5, FIGURE_HEIGHT, 0.7)  # It holds every pose.
STANDING_BOX = (0.36, 1.765, 0.556)  # Centred on a figure at rest, it holds all of it but a bag.
ANKLE, KNEE, HIP, ELBOW, SHOULDER = 0.08, 0.49, 0.92, 1.12, 1.42
STRIDE = 1.45  # The ground covered in one cycle of two steps.
# How a figure moves, in radians forwards. Shaders get these by name.
HIP_SWING, HIP_LEAD, KNEE_SWING, KNEE_SLACK, TOE_OFF = 0.40, 0.10, 0.95, 0.10, 0.45
ARM_SWING, ELBOW_REST, ELBOW_WALKING, LEAN = 0.36, 0.14, 0.28, 0.05
ARM_REACHING, ELBOW_REACHING, ARM_SEATED, ELBOW_SEATED = 0.5, 1.0, 0.2, 0.85
KNEE_LEAD = 0.45  # Radians of the cycle by which the knee is most bent before the legs pass.
BOB = 0.04  # Metres by which the hips sink as the legs part.


class Joint(IntEnum):
    """The bone that a vertex follows. Vertices with positive z belong to the right limb."""

    RIGID = 0
    TRUNK = 1
    THIGH = 2
    SHIN = 3
    FOOT = 4
    UPPER_ARM = 5
    FOREARM = 6
    ROTOR = 7  # Turns once in a cycle, round the upright axis of its instance.
    SKIN = SKINNED  # Follows the bones of its mesh's own skin: see `skins.py`.


FIGURE_JOINTS = Joint.FOREARM + 1
FIGURE_PIVOTS = 1j * np.array([(0, HIP, HIP, KNEE, ANKLE, SHOULDER, ELBOW)] * 2)  # For `limb_shifts`.


def jointed(part: Part, joints: ArrayLike) -> Part:
    vertices = part.vertices.copy()
    vertices["offset"][:, 3] = np.asarray(joints)
    return Part(vertices, part.triangles)


def limb_turns(poses: ArrayLike) -> Points:
    """P x 2 x FIGURE_JOINTS: how each bone of the left and the right side turns in P poses, as x + iy."""
    phase, stride, sitting, reach = np.asarray(poses, np.float64).T[..., None]
    cycle = np.exp(2j * np.pi * phase) * (-1, 1)  # For the left side and the right.
    swinging, swing = np.maximum((cycle * np.exp(1j * KNEE_LEAD)).real, 0), -stride * ARM_SWING * cycle.imag
    hip = stride * (HIP_LEAD + HIP_SWING * cycle.imag)
    shoulder = (swing + sitting * ARM_SEATED) * (1 - reach) + ARM_REACHING * reach
    elbow = ELBOW_REST + stride * ELBOW_WALKING + swing / 2 + sitting * ELBOW_SEATED
    angles = [
        hip + sitting * np.pi / 2,
        hip - stride * (KNEE_SLACK + KNEE_SWING * swinging**2),
        stride * (HIP_SWING / 2 * np.maximum(cycle.imag, 0) - TOE_OFF * swinging * (0.6 - cycle.imag)),
        shoulder,
        shoulder + elbow * (1 - reach) + ELBOW_REACHING * reach,
    ]
    return np.stack(np.broadcast_arrays(1, 1 - 1j * LEAN * stride, *np.exp(1j * np.array(angles))), axis=-1)


def limb_shifts(turns: Points, pivots: Points) -> Points:
    """What keeps turned bones joined: a point x + iy goes to `shift + turn * point`, and the hips stay.

    `pivots` is 2 x FIGURE_JOINTS: where each bone starts, at rest.
    """
    now = np.broadcast_to(pivots, turns.shape).copy()
    for joint in (Joint.SHIN, Joint.FOOT, Joint.FOREARM):  # Each hangs from the one before it.
        now[..., joint] = now[..., joint - 1] + turns[..., joint - 1] * np.diff(pivots)[:, joint - 1]
    return now - turns * pivots


def sinking(sitting: Floats, hip: float = HIP) -> Floats:
    """The metres by which hips of this height go down towards a seat, which is as high as KNEE."""
    return (hip - KNEE) * (1 - np.cos(sitting * np.pi / 2))


def bend_figure(points: Floats, joints: Indices, poses: ArrayLike) -> Floats:
    """P x N x 3: a figure's N points, in metres, in each of P poses, as the shader bends them."""
    phase, stride, sitting, _ = np.asarray(poses, np.float64).T[..., None]
    shifts = limb_shifts(turns := limb_turns(poses), FIGURE_PIVOTS)
    (x, y, z), own = points.T, (slice(None), (points[:, 2] >= 0).astype(np.intp), joints)
    bent = shifts[own] + turns[own] * (x + 1j * y)
    sunk = BOB * stride * np.sin(2 * np.pi * phase) ** 2 + sinking(sitting)
    return np.stack(np.broadcast_arrays(bent.real, np.maximum(bent.imag - sunk, 0), z), axis=-1)
