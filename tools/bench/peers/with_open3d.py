"""Open3D, which draws with Filament over Vulkan: glTF's materials, and its own shadows of the sun."""

from pathlib import Path

import numpy as np
import open3d
from numpy.typing import ArrayLike, NDArray

from vkcity import Camera

CLIP = (0.5, 5_000.0)


class Viewer:
    def __init__(self, model: Path, size: tuple[int, int], sun: ArrayLike) -> None:
        self._renderer = open3d.visualization.rendering.OffscreenRenderer(*size)
        scene = self._renderer.scene
        scene.add_model("model", open3d.io.read_triangle_model(str(model)))
        scene.set_background((0, 0, 0, 1))
        scene.set_lighting(scene.LightingProfile.MED_SHADOWS, np.negative(sun))

    def draw(self, camera: Camera) -> NDArray[np.uint8]:
        self._renderer.setup_camera(camera.fov, camera.target, camera.eye, (0, 1, 0), *CLIP)
        return np.asarray(self._renderer.render_to_image())
