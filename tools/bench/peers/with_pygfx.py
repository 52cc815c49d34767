"""pygfx over wgpu. It has no culling of its own, so the chunks are culled for it."""

import math
from pathlib import Path

import numpy as np
import pygfx
from numpy.typing import NDArray
from rendercanvas.offscreen import RenderCanvas

from tools.bench.peers.chunks import CLIP, SUN, chunks
from vkcity import Camera

SUNLIGHT, SKYLIGHT = 2.0, 0.2


class Viewer:
    def __init__(self, boxes: Path, size: tuple[int, int]) -> None:
        self._aspect = size[0] / size[1]
        self._canvas = RenderCanvas(size=size, pixel_ratio=1)
        self._lens = pygfx.PerspectiveCamera(aspect=self._aspect, depth_range=CLIP)
        self._lens.set_view_size(*size)
        material = pygfx.MeshPhongMaterial(specular="#000", side="front", alpha_mode="solid")
        self._meshes, bounds = [], []
        for positions, normals, triangles in chunks(np.load(boxes)):
            geometry = pygfx.Geometry(positions=positions, normals=normals, indices=triangles)
            self._meshes.append(pygfx.Mesh(geometry, material))
            bounds.append((positions.min(axis=0), positions.max(axis=0)))
        low, high = np.swapaxes(bounds, 0, 1)
        self._centres, self._halves = (high + low) / 2, (high - low) / 2
        sun = pygfx.DirectionalLight(intensity=SUNLIGHT)
        sun.local.position = SUN
        scene = pygfx.Scene().add(sun, pygfx.AmbientLight(intensity=SKYLIGHT), *self._meshes)
        renderer = pygfx.WgpuRenderer(self._canvas, pixel_ratio=1, pixel_filter="nearest", ppaa="none")
        self._canvas.request_draw(lambda: renderer.render(scene, self._lens))

    def draw(self, camera: Camera) -> NDArray[np.uint8]:
        # Its field of view is that across the mean of the picture's width and height.
        half_mean = math.tan(math.radians(camera.fov / 2)) * (1 + self._aspect) / 2
        self._lens.fov = 2 * math.degrees(math.atan(half_mean))
        self._lens.local.position = camera.eye
        self._lens.look_at(camera.target)
        for mesh, shows in zip(self._meshes, self._in_frustum(), strict=True):
            mesh.visible = shows
        return np.asarray(self._canvas.draw())

    def _in_frustum(self) -> NDArray[np.bool_]:
        x, y, near, w = self._lens.camera_matrix
        planes = np.column_stack([w - x, w + x, w - y, w + y, near])
        reach = self._centres @ planes[:3] + self._halves @ np.abs(planes[:3]) + planes[3]
        return (reach >= 0).all(axis=1)
