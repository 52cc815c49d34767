"""The depth pyramid, against minima taken straight from the pixels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.render.pyramid import BASE_SHIFT, Pyramid, build_pyramid, level_sizes
from vkcity.render.selftest.rig import Check, Rig, noise

SIZES = ((1280, 720), (641, 359), (127, 33), (1, 1))


def checks(rig: Rig) -> Iterator[Check]:
    for width, height in SIZES:
        depth = noise("depth", height, width).astype(np.float32)
        with rig.graph() as graph:
            pyramid = pyramid_of(graph, depth)
            graph.run()
            texels = transfer.download(pyramid.texels, np.float32)
        levels = range(len(level_sizes((width, height))))
        expected = np.concatenate([farthest(depth, 1 << (BASE_SHIFT + level)) for level in levels], axis=None)
        wrong = np.count_nonzero(texels[: len(expected)] != expected)
        detail = f"{wrong:,} of {len(expected):,} texels differ"
        yield Check(f"depth pyramid, {width}x{height}", not wrong, detail)


def pyramid_of(graph: FrameGraph, depth: NDArray[np.float32]) -> Pyramid:
    height, width = depth.shape
    image = graph.image((width, height), "D32_SFLOAT")
    transfer.upload_image(image, depth)
    return build_pyramid(graph, image)


def farthest(depth: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    """The least in each square of pixels. Those at the edges may be cut short."""
    for axis, length in enumerate(depth.shape):
        depth = np.minimum.reduceat(depth, np.arange(0, length, side), axis)
    return depth
