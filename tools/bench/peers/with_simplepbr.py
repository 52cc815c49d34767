"""Panda3D with simplepbr: glTF's materials, and one shadow map round what the camera looks at."""

from pathlib import Path

import numpy as np
import simplepbr
from numpy.typing import ArrayLike, NDArray
from panda3d import core

from tools.bench.peers.with_panda3d import OffscreenWindow
from vkcity import Camera

SETTINGS = {"gl-version": "3 3", "textures-power-2": "none", "model-cache-dir": ""}
SUNLIGHT, SKYLIGHT = (3, 2.8, 2.5, 1), (0.25, 0.3, 0.4, 1)
SHADOW_TEXELS, SHADOW_METRES = 2048, 500
SUN_DISTANCE = 500
SHADOW_BIAS = 0.001  # Of the shadow map's range of depths.


class Viewer:
    def __init__(self, model: Path, size: tuple[int, int], sun: ArrayLike) -> None:
        self._window = window = OffscreenWindow(size, SETTINGS)
        simplepbr.init(enable_shadows=True, shadow_bias=SHADOW_BIAS, max_lights=1, msaa_samples=0)
        window.base.loader.load_model(core.Filename.from_os_specific(str(model))).reparent_to(
            window.base.render
        )
        light = core.DirectionalLight("sun")
        light.set_shadow_caster(True, SHADOW_TEXELS, SHADOW_TEXELS)
        light.get_lens().set_film_size(SHADOW_METRES, SHADOW_METRES)
        light.get_lens().set_near_far(1, 2 * SUN_DISTANCE)
        self._sun, self._to_sun = window.add_light(light, SUNLIGHT), np.multiply(sun, SUN_DISTANCE)
        window.add_light(core.AmbientLight("sky"), SKYLIGHT)
        for _ in range(2):  # The first frame makes the shadow map's buffer, and the next gives it its shader.
            window.base.task_mgr.step()

    def draw(self, camera: Camera) -> NDArray[np.uint8]:
        self._window.aim(z_up(camera.eye), z_up(camera.target), camera.fov)
        self._sun.set_pos(*z_up(camera.target + self._to_sun))
        self._sun.look_at(*z_up(camera.target))
        self._window.base.task_mgr.step()
        return self._window.pixels()


def z_up(point: ArrayLike) -> tuple[float, float, float]:
    """Panda3D's loader turns glTF's +Y into +Z."""
    x, y, z = np.asarray(point).tolist()
    return x, -z, y
