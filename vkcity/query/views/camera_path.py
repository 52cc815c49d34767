"""The tour of an endless city: north along the main avenue through three downtowns, and back high above."""

import math
from itertools import pairwise

import numpy as np

from vkcity.scene.camera import Camera
from vkcity.scene.keyframes import CameraPath, Keyframe
from vkcity.world.city.endless import Boroughs
from vkcity.world.ground.ground import Ground

DOWNTOWNS = 3
ALOFT = 900.0  # Metres.
# Each row is x, height, z from its downtown, the seconds since the row before, and where it looks from there.
# Nothing stands on the avenue but the bridge, which is passed above its pylons.
START = (0, 260, 1500, 22, (0, -50, -600))
BRIDGE = (0, 110, 340, 14, (0, -20, -600))
APPROACH = (0, 60, 700, 20, (0, 10, -600))
CANYON = (0, 24, -150, 14, (0, 50, -600))
ONWARD = ((0, 45, -800, 11, (0, 0, -600)), (0, 320, -2700, 17, (0, -70, -600)))
TURN = (
    (0, 560, -2200, 16, (-150, -120, -600)),
    (-1300, 900, -3100, 12, (-500, -180, 300)),
    (-2400, 1200, -1600, 12, (250, -230, 550)),
)
RETURN = ((-2200, 1200, 600, 36, (600, -260, 0)), (-700, 620, 2700, 16, (200, -130, -560)))


class PathOverGround(CameraPath):
    """Its keyframes give heights above the ground. From ALOFT up they count from the highest hill."""

    def __init__(self, keyframes: dict[str, Keyframe], ground: Ground) -> None:
        super().__init__(keyframes)
        self._ground = ground

    def camera(self, seconds: float) -> Camera:
        camera, rise = super().camera(seconds), self._ground.span[1]
        (x, y, z), (to_x, to_y, to_z) = camera.eye, camera.target
        if not self._ground.is_level:
            rise += (
                (float(self._ground.height(x, z)) - rise) * (1 + math.cos(math.pi * min(y / ALOFT, 1))) / 2
            )
        return Camera((x, y + rise, z), (to_x, to_y + rise, to_z), camera.fov)


def endless_tour(boroughs: Boroughs, ground: Ground) -> CameraPath:
    centres = boroughs.centre_of(np.zeros(DOWNTOWNS, np.intp), -np.arange(DOWNTOWNS))[0].imag.tolist()
    rows = [(0.0, START), (0.0, BRIDGE), (0.0, CANYON)]
    for before, centre in pairwise(centres):
        rows += [*((before, row) for row in ONWARD), (centre, APPROACH), (centre, CANYON)]
    rows += [(centres[-1], row) for row in (ONWARD[0], *TURN)] + [(0.0, row) for row in (*RETURN, START)]
    keyframes, time = {}, -START[3]
    for centre, (x, y, z, seconds, gaze) in rows:
        eye, time = np.array([x, y, centre + z]), time + seconds
        keyframes[str(time)] = Keyframe(eye.tolist(), (eye + gaze).tolist(), time=time)
    return PathOverGround(keyframes, ground)
