"""Planar reflections: the room is culled and drawn again from behind the glass, masked by a stencil."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Constants, Raster, Stencil
from vkcity.gpu.resources import Image
from vkcity.model.instances import Layer
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import OPAQUE, SAME_DEPTH, SURFACES, WRITE_DEPTH, draws
from vkcity.render.frame_constants import WITH_FRAME
from vkcity.render.layouts import NEAR
from vkcity.render.page import Page
from vkcity.render.samples import Pair
from vkcity.render.views import Size, half_extent, perspective, view_record
from vkcity.scene.camera import Camera

if TYPE_CHECKING:
    from vkcity.world.lighting.shadowing import Mirror

FARTHEST = 8.0  # Metres from the eye. Beyond, a mirror is merely glossy.
PROUD = 0.001  # Metres before the glass at which the reflection starts, so that it leaves out the mirror.
COPLANAR = 0.01
MARGIN = 2.0  # Pixels by which culling looks beyond the mirrors.
PUSH = np.dtype([("plane", "f4", 4), ("depth_rate", "f4")])

MARKING = Raster(stencil=(Stencil("ALWAYS", 1, on_pass="REPLACE"),) * 2)
# A reflection reverses every triangle's winding.
WITHIN_MARKS = replace(OPAQUE, cull="FRONT", stencil=(Stencil("EQUAL", 1),) * 2)
REFLECTED = SURFACES._replace(raster=WITHIN_MARKS)


def in_sight(mirrors: "list[Mirror]", camera: Camera) -> "list[Mirror]":
    """The nearest mirror that is ahead of the eye and faces it, and the others in its plane."""
    eye, ahead = np.array(camera.eye), camera.basis()[2]
    facing = [
        (math.dist(mirror.corners.mean(axis=0), eye), number)
        for number, mirror in enumerate(mirrors)
        if (eye - mirror.corners[0]) @ mirror.normal > 2 * PROUD
        and ((mirror.corners - eye) @ ahead).max() > 0
    ]
    if not facing or min(facing)[0] > FARTHEST:
        return []
    best = mirrors[min(facing)[1]]
    flush = [m for m in mirrors if np.abs((m.corners - best.corners[0]) @ best.normal).max() < COPLANAR]
    return [best, *flush]


class MirrorPasses:
    """Reflects in one plane a frame. `reads` are the bindings of the rooms' shading."""

    def __init__(
        self, graph: FrameGraph, pages: list[Page], reads: Bindings, constants: Constants, picture: Image
    ) -> None:
        self._size, self._push, self._shows = picture.size, np.zeros(1, PUSH), False
        surfaces = graph.image(self._size, "R32G32B32A32_UINT", storage=True)
        depth = graph.image(self._size, "D32_SFLOAT_S8_UINT")
        # Shading samples that depth, and so cannot test its stencil. It tests a copy of the mask as depths.
        marks = graph.image(self._size, "D16_UNORM")
        mask = Draw(WITH_FRAME, "lights/mirror_mask", 3, MARKING, reads, push=self._push)
        with graph.section("mirrors", lambda: self._shows):
            graph.render([mask], depth=Target(depth, clear=True))
            as_depth = replace(mask, raster=WRITE_DEPTH)
            graph.render([as_depth], depth=Target(marks, clear=True, background=(1, 0, 0, 0)))
            self._culled, self._drawn = make_views(graph), make_views(graph)
            room = draws(cull(graph, pages, self._culled), REFLECTED, {"Views": self._drawn.buffer})
            graph.render(room, [Target(surfaces)], Target(depth))
            reads = {**reads, "surfaces": surfaces, "depth": depth}
            shader = "lights/mirror_table" if any(page.needs for page in pages) else "lights/mirror"
            shade = Draw(WITH_FRAME, shader, 3, SAME_DEPTH, reads, constants, self._push)
            graph.render([shade], [Target(picture)], Target(marks))

    def update(self, camera: Camera, shift: Pair, mirrors: "list[Mirror]") -> None:
        """`shift` is the sample's, and `mirrors` are from `in_sight`."""
        self._shows = False
        if not mirrors:
            return
        matrix = perspective(camera, self._size, shift)
        corners = np.concatenate([mirror.corners for mirror in mirrors]) - camera.eye
        low, high = on_screen(corners, matrix, self._size)
        self._shows = bool((low < high).all())
        if not self._shows:
            return
        normal = mirrors[0].normal
        plane = np.append(normal, -corners[0] @ normal - PROUD)
        rate = 1 / math.hypot(1, *half_extent(camera.fov, self._size))
        matrix = matrix @ (np.eye(4) - 2 * np.outer(np.append(normal, 0), plane))
        # An oblique near plane, the mirror's own, clips and culls what stands behind its wall.
        matrix[2] = matrix[3] - rate * plane
        self._push[0] = plane, rate
        self._drawn.records[0] = view_record(matrix, camera.eye, Layer.CASTER, self._size)
        matrix[:2] = (2 * matrix[:2] - np.outer(low + high, matrix[3])) / (high - low)[:, None]
        self._culled.records[0] = view_record(matrix, camera.eye, Layer.CASTER, self._size)


def on_screen(points: Floats, matrix: Floats, size: Size) -> Floats:
    """The low and high corners of a rectangle of clip space that holds these points."""
    clip = points @ matrix[:, :3].T
    if clip[:, 3].min() < NEAR:
        return np.array([(-1.0, -1.0), (1.0, 1.0)])
    screen, margin = clip[:, :2] / clip[:, 3:], 2 * MARGIN / np.array(size)
    return np.clip([screen.min(axis=0) - margin, screen.max(axis=0) + margin], -1, 1)
