"""Panda3D over OpenGL. It culls the chunks against the frustum and draws them front to back."""

import math
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d import core

from tools.bench.peers.chunks import CLIP, SUN, Chunk, chunks
from vkcity import Camera

SETTINGS = {
    "load-display": "p3headlessgl",
    "window-type": "offscreen",
    "bounds-type": "box",
    "depth-bits": "24",
    "sync-video": "false",
    "audio-library-name": "null",
    "print-pipe-types": "false",
    "notify-level-device": "fatal",
    "notify-level-egldisplay": "error",
}
SUNLIGHT, SKYLIGHT = (0.7, 0.7, 0.7, 1), (0.2, 0.2, 0.2, 1)


class OffscreenWindow:
    """A window whose picture is copied to the host in every frame."""

    def __init__(self, size: tuple[int, int], settings: dict[str, str]) -> None:
        self._width, self._height = size
        for key, value in (SETTINGS | settings | {"win-size": f"{self._width} {self._height}"}).items():
            core.load_prc_file_data("", f"{key} {value}")
        core.CullBinManager.get_global_ptr().set_bin_type("opaque", core.CullBinManager.BT_front_to_back)
        self.base = base = ShowBase()
        base.disable_mouse()
        base.set_background_color(0, 0, 0)
        base.camLens.set_near_far(*CLIP)
        self._picture = core.Texture()
        base.win.add_render_texture(self._picture, core.GraphicsOutput.RTM_copy_ram)

    def add_light(self, light: core.Light, colour: tuple[float, ...]) -> core.NodePath:
        light.color = colour
        self.base.render.set_light(node := self.base.render.attach_new_node(light))
        return node

    def aim(self, eye: tuple[float, ...], target: tuple[float, ...], fov: float) -> None:
        half_width = math.tan(math.radians(fov / 2)) * self._width / self._height
        self.base.camLens.set_fov(2 * math.degrees(math.atan(half_width)), fov)
        self.base.camera.set_pos(*eye)
        self.base.camera.look_at(*target)

    def pixels(self) -> NDArray[np.uint8]:
        rows = np.frombuffer(self._picture.get_ram_image(), np.uint8).reshape(self._height, self._width, -1)
        return rows[::-1, :, 2::-1]


class Viewer:
    def __init__(self, boxes: Path, size: tuple[int, int]) -> None:
        self._window = window = OffscreenWindow(size, {"coordinate-system": "y-up-right"})
        for chunk in chunks(np.load(boxes)):
            window.base.render.attach_new_node(to_node(chunk))
        window.add_light(sun := core.DirectionalLight("sun"), SUNLIGHT)
        sun.direction = -core.Vec3(*SUN).normalized()
        window.add_light(core.AmbientLight("sky"), SKYLIGHT)

    def draw(self, camera: Camera) -> NDArray[np.uint8]:
        self._window.aim(camera.eye, camera.target, camera.fov)
        self._window.base.graphicsEngine.render_frame()
        return self._window.pixels()


def to_node(chunk: Chunk) -> core.GeomNode:
    static = core.Geom.UH_static
    vertices = core.GeomVertexData("boxes", core.GeomVertexFormat.get_v3n3(), static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack([chunk.positions, chunk.normals]))
    triangles = core.GeomTriangles(static)
    triangles.set_index_type(core.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(chunk.triangles)
    mesh, node = core.Geom(vertices), core.GeomNode("boxes")
    mesh.add_primitive(triangles)
    node.add_geom(mesh)
    return node
