"""From the HDR picture to the screen's: bloom, tone mapping and anti-aliasing."""

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.targets import HDR, SCREEN

# Rows in each level, so that bloom looks the same at any size. At 720 rows they are 1/4 to 1/64.
BLOOM_ROWS = (180, 90, 45, 22, 11)


def bloom(graph: FrameGraph, picture: Image) -> Image:
    width, height = picture.size
    rows = list(BLOOM_ROWS)
    while rows[0] * 4 < height:  # The first level's four taps must not skip pixels.
        rows.insert(0, rows[0] * 2)
    sizes = [(min(max(1, round(width * count / height)), width), min(count, height)) for count in rows]
    with graph.section("bloom"):
        levels = [picture]
        for size in sizes:
            levels.append(graph.image(size, HDR))
            source, first = {"source": Sampled(levels[-2])}, {"FIRST": len(levels) == 2}
            graph.fullscreen("post/bloom_down", reads=source, target=levels[-1], constants=first)
        spread = levels[-1]
        for level in levels[-2 : -len(BLOOM_ROWS) - 1 : -1]:
            reads: Bindings = {"coarse": Sampled(spread), "fine": level}
            spread = graph.image(level.size, HDR, storage=True)
            graph.fullscreen("post/bloom_up", reads=reads, target=spread)
    return spread


class Post(RenderFeature):
    def add_passes(self, setup: FrameSetup, hdr: Image, glare: float | None = None) -> Image:
        """Returns the sRGB picture. `glare` sets bloom from 0 (day) to 1 (night), or follows the lamps."""
        graph, self._follows_lamps = setup.graph, glare is None
        self._glare = np.array([glare or 0], np.float32)
        reads = {"picture": hdr, "spread": bloom(graph, hdr)}
        screen = graph.image(hdr.size, SCREEN, storage=True)
        with graph.section("tone mapping"):
            graph.fullscreen("post/tone", reads=reads, target=screen, push=self._glare)
        if not setup.is_high:
            return screen
        smooth = graph.image(screen.size, SCREEN)
        with graph.section("anti-aliasing"):  # Of the colour alone: depth and labels stay as they were drawn.
            graph.fullscreen("post/edges", reads={"screen": screen}, target=smooth)
        return smooth

    def update(self, context: FrameContext) -> None:
        if self._follows_lamps:
            self._glare[0] = context.daylight["lamps"]
