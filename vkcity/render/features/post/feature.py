"""From the HDR picture to the screen's: bloom, tone mapping and anti-aliasing."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.post.layouts import BLOOM_STRIDE, POST_GROUP
from vkcity.render.targets import HDR, SCREEN
from vkcity.render.views import Size

# The standard deviation of a point's bloom, in pixels: within its own pixel, and then through each level.
LEVEL_WIDTHS = np.array([0.5, 2, 7, *15.5 * 2.05 ** np.arange(7)])
# Bloom is a sum of these blurs. Their widths go by the picture's height, so it looks the same at any size.
BLOOM_WIDTHS, BLOOM_SHARES = LEVEL_WIDTHS[1:6] / 720, (0.38, 0.236, 0.146, 0.09, 0.148)
FEWEST_LEVELS = 2


def level_shares(height: int) -> Floats:
    """The share of bloom that stays in its pixel, and each level's. Each blur goes to the nearest two."""
    numbers = np.arange(len(LEVEL_WIDTHS))
    places = np.interp(np.log(BLOOM_WIDTHS * height), np.log(LEVEL_WIDTHS), numbers).round(2)
    shares = np.maximum(1 - abs(numbers[:, None] - places), 0) @ BLOOM_SHARES
    return shares[: max(math.ceil(places[-1]), FEWEST_LEVELS) + 1]


def groups_over(size: Iterable[int]) -> tuple[int, ...]:
    return groups_for([math.prod(size)], POST_GROUP)


def bloom(graph: FrameGraph, picture: Image, shares: Floats) -> Image:
    """The picture's bright light, spread through levels that halve in size from a quarter of its own."""

    def add_level(shader: str, size: Size, reads: Bindings, push: NDArray | None, **constants: bool) -> Image:
        level = graph.image(size, HDR, storage=True)
        groups, writes = groups_over(size), {"level": level}
        graph.compute(shader, reads=reads, writes=writes, groups=groups, constants=constants, push=push)
        return level

    levels = [picture]
    for number in range(len(shares)):
        width, height = groups_for(levels[-1].size, 2 if number else BLOOM_STRIDE)
        reads = {"source": Sampled(levels[-1])}
        levels.append(add_level("post/bloom_down", (width, height), reads, None, FIRST=not number))
    spread = levels[-1]
    for fine, share in zip(levels[-2:0:-1], shares[-2::-1], strict=True):
        is_first, from_last = fine is levels[1], spread is levels[-1]
        reads = {"fine": Sampled(fine), "coarse": Sampled(spread)}
        push = np.array([share, shares[-1] if from_last else 1], np.float32)
        spread = add_level("post/bloom_up", fine.size, reads, push, FIRST=is_first, FROM_LAST=from_last)
    return spread


class Post(RenderFeature):
    def add_passes(self, setup: FrameSetup, hdr: Image, glare: float | None = None) -> Image:
        """Returns the sRGB picture. `glare` sets bloom from 0 (day) to 1 (night), or follows the lamps."""
        graph, self._follows_lamps = setup.graph, glare is None
        shares = level_shares(hdr.size[1])
        self._push = np.array([glare or 0, shares[0]], np.float32)
        with graph.section("bloom"):
            spread = bloom(graph, hdr, shares[1:])
        screen = graph.image(hdr.size, SCREEN, storage=True)
        with graph.section("tone mapping"):
            graph.compute(
                "post/tone",
                reads={"picture": hdr, "spread": spread},
                writes={"screen": screen},
                groups=groups_over(side + 1 for side in spread.size),
                constants={"HAS_UNSPREAD": bool(shares[0])},
                push=self._push,
            )
        if not setup.is_high:
            return screen
        smooth = graph.image(screen.size, SCREEN)
        with graph.section("anti-aliasing"):  # Of the colour alone: depth and labels stay as they were drawn.
            graph.fullscreen("post/edges", reads={"screen": screen}, target=smooth)
        return smooth

    def update(self, context: FrameContext) -> None:
        if self._follows_lamps:
            self._push[0] = context.daylight["lamps"]
