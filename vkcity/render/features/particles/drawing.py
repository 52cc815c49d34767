"""Draws all the particles in one indirect draw, each as its sprite's polygon."""

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Indirect, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Buffer, Image, Sampled
from vkcity.render.features.particles.kernels import filled
from vkcity.render.features.particles.layouts import BATCH_SIZE, CORNER, MOST_CORNERS, SPRITE_SIDE
from vkcity.render.features.particles.sheets import Sheet

QUAD = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
# Triangles by number of corners. Cutting off ears, unlike a fan, leaves few slivers, which shade slowly.
TRIANGLES = {
    len(QUAD): [(0, 1, 2), (0, 2, 3)],
    MOST_CORNERS: [(0, 2, 4), (0, 4, 6), (0, 1, 2), (2, 3, 4), (4, 5, 6), (6, 7, 0)],
}
# An additive particle is a premultiplied one that covers nothing, so both kinds sort and draw together.
BLENDED = Raster(blend="premultiplied")


def batch_indices(trimmed: bool) -> NDArray[np.uint32]:
    triangles = np.ravel(TRIANGLES[MOST_CORNERS if trimmed else len(QUAD)])
    return (np.arange(BATCH_SIZE)[:, None] * MOST_CORNERS + triangles).astype(np.uint32).ravel()


def sheet_bindings(graph: FrameGraph, sheet: Sheet, trimmed: bool) -> Bindings:
    layers = max(len(sheet.polygons), 2)  # An image of one layer would not be viewed as an array.
    sprites = graph.image((SPRITE_SIDE,) * 2, "R8G8B8A8_UNORM", layers, levels=len(sheet.levels))
    for level, texels in enumerate(sheet.levels):
        transfer.upload_image(sprites, np.resize(texels, (layers, *texels.shape[1:])), level)
    corners = np.zeros(sheet.polygons.shape[:-1], CORNER)
    corners["uv"] = sheet.polygons if trimmed else np.resize(QUAD, (MOST_CORNERS, 2))
    return {"sprites": Sampled(sprites, "mipmapped"), "Corners": filled(graph, corners)}


def draw_billboards(
    graph: FrameGraph, head: Buffer, indices: NDArray[np.uint32], reads: Bindings, picture: Image
) -> Buffer:
    """Returns a buffer with the count of fragments. These are soft particles: depth is read, not tested."""
    shader = "particles/billboard"
    draw = Draw(shader, shader, Indirect(head), BLENDED, reads, indices=filled(graph, indices))
    with graph.counting_fragments() as fragments:
        graph.render([draw], [Target(picture)])
    return fragments
