"""The strips and the extents of each family of materials, against the pixels themselves."""

from collections.abc import Iterator

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.model.materials import PATTERN_SHIFT, Pattern
from vkcity.render.families import DISPATCH, STRIP_PIXELS, Families, Shader, classify, strip_width
from vkcity.render.frame_constants import FrameConstants
from vkcity.render.layouts import NEAR
from vkcity.render.selftest.rig import Check, Rig, noise

WIDTH, HEIGHT = 1100, 77
RARITY = 0.001  # Of pixels that are not of the first pattern, so that strips differ.
PIXEL_WIDTH = 0.002  # One metre from the eye.
FAMILIES = {
    Pattern.BRICK: Shader.FACADE,
    Pattern.STREET: Shader.GROUND,
    Pattern.AWNING: Shader.ROOF,
    Pattern.LAMP: Shader.MATTE,
    Pattern.METAL: Shader.GLOSSY,
    Pattern.WATER: Shader.WATER,
    Pattern.BOROUGHS: Shader.IMPOSTOR,
}


def classified(graph: FrameGraph, patterns: Indices, distances: Floats) -> tuple[Families, Bindings]:
    """Classify a G-buffer of these patterns, at these distances. Also returns all that shading would read."""
    size = patterns.shape[1], patterns.shape[0]
    surfaces, depth = graph.image(size, "R32G32B32A32_UINT", storage=True), graph.image(size, "D32_SFLOAT")
    transfer.upload_image(surfaces, (patterns[..., None] * (0, 0, 0, 1 << PATTERN_SHIFT)).astype(np.uint32))
    transfer.upload_image(depth, (NEAR / distances).astype(np.float32))
    constants = FrameConstants(graph, size)
    constants.record["lens"]["pixel"] = PIXEL_WIDTH
    reads: Bindings = {**constants.bindings, "surfaces": surfaces, "depth": depth}
    families = classify(graph, reads, size)
    return families, {**reads, **families.bindings}


def checks(rig: Rig) -> Iterator[Check]:
    picks = (noise("family", HEIGHT, WIDTH) * len(FAMILIES)).astype(int)
    picks *= noise("rare", HEIGHT, WIDTH) < RARITY
    with rig.graph() as graph:
        found, _ = classified(graph, np.take(list(FAMILIES), picks), np.ones(picks.shape))
        graph.run()
        counts = transfer.download(found.dispatches, np.uint32).view(DISPATCH)["strips"]
        lists = transfer.download(found.strips, np.uint32).reshape(len(Shader), -1)
        extents = transfer.download(found.extents, np.uint32)
    width, held = strip_width((WIDTH, HEIGHT)), 1 << np.take(list(FAMILIES.values()), picks)
    for axis, side in enumerate((STRIP_PIXELS // width, width)):
        held = np.bitwise_or.reduceat(held, np.arange(0, held.shape[axis], side), axis)
    wrong = np.count_nonzero(extents != np.concatenate([np.bitwise_or.reduce(held, axis) for axis in (0, 1)]))
    yield Check("extents of material families", not wrong, f"{wrong} of {len(extents)} lines differ")
    strips = (np.argwhere(held >> family & 1) @ (1 << 16, 1) for family in Shader)
    listed = (np.sort(row[:count]) for row, count in zip(lists, counts, strict=True))
    unequal = sum(not np.array_equal(*pair) for pair in zip(strips, listed, strict=True))
    yield Check("strips of material families", not unequal, f"{unequal} of {len(Shader)} lists differ")
