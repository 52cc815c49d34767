"""Panda3D over OpenGL. It culls the chunks against the frustum and draws them front to back."""

import math

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray
from panda3d import core

from tools.bench.peers.chunks import CLIP, SUN, Chunk, chunks
from vkcity import Camera

SETTINGS = {
    "load-display": "p3headlessgl",
    "window-type": "offscreen",
    "coordinate-system": "y-up-right",
    "bounds-type": "box",
    "depth-bits": "24",
    "sync-video": "false",
    "audio-library-name": "null",
    "print-pipe-types": "false",
    "notify-level-device": "fatal",
    "notify-level-egldisplay": "error",
}
SUNLIGHT, SKYLIGHT = (0.7, 0.7, 0.7, 1), (0.2, 0.2, 0.2, 1)


class Viewer:
    def __init__(self, boxes: NDArray[np.float32], size: tuple[int, int]) -> None:
        self._width, self._height = size
        for key, value in (SETTINGS | {"win-size": f"{self._width} {self._height}"}).items():
            core.load_prc_file_data("", f"{key} {value}")
        core.CullBinManager.get_global_ptr().set_bin_type("opaque", core.CullBinManager.BT_front_to_back)
        self._base = base = ShowBase()
        base.disable_mouse()
        base.set_background_color(0, 0, 0)
        base.camLens.set_near_far(*CLIP)
        for chunk in chunks(boxes):
            base.render.attach_new_node(to_node(chunk))
        sun, sky = core.DirectionalLight("sun"), core.AmbientLight("sky")
        sun.direction = -core.Vec3(*SUN).normalized()
        for light, colour in ((sun, SUNLIGHT), (sky, SKYLIGHT)):
            light.color = colour
            base.render.set_light(base.render.attach_new_node(light))
        self._picture = core.Texture()
        base.win.add_render_texture(self._picture, core.GraphicsOutput.RTM_copy_ram)

    def draw(self, camera: Camera) -> NDArray[np.uint8]:
        half_width = math.tan(math.radians(camera.fov / 2)) * self._width / self._height
        self._base.camLens.set_fov(2 * math.degrees(math.atan(half_width)), camera.fov)
        self._base.camera.set_pos(*camera.eye)
        self._base.camera.look_at(*camera.target)
        self._base.graphicsEngine.render_frame()
        rows = np.frombuffer(self._picture.get_ram_image(), np.uint8).reshape(self._height, self._width, -1)
        return rows[::-1]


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
