"""Averages the samples of a still in linear light, before bloom and tone mapping."""

from contextlib import ExitStack, closing

import numpy as np

from vkcity.gpu.resources import Image
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.post.layouts import groups_over
from vkcity.render.targets import HDR, SCREEN

SAMPLE_PUSH = np.dtype([("weight", "f4"), ("brightest", "f4"), ("is_last", "u4")])
# A sample's light is clamped, so that a glint which only one sample meets is no firefly. The limit is WHITE,
# which has full bloom, or if that is more, the light that adds LARGEST_SHARE to the mean.
WHITE, LARGEST_SHARE = 12.0, 0.5


class Accumulation(RenderFeature):
    draws_flat = True

    def open(self) -> None:
        self._mean: Image | None = None  # It outlasts the passes, which may be rebuilt between two samples.
        self._holding = self.closing.enter_context(ExitStack())
        self._push = np.zeros(1, SAMPLE_PUSH)

    def add_passes(self, setup: FrameSetup, picture: Image) -> Image:
        """Returns the picture as it is if there is one sample, or else the mean, once the last is drawn."""
        graph, size = setup.graph, picture.size
        if self._mean and not (setup.is_still and self._mean.size == size):
            self._holding.close()
            self._mean = None
        if not setup.is_still:
            return picture
        if not self._mean:
            mean = Image(graph.device, size, "R32G32B32A32_SFLOAT", storage=True)
            self._mean = self._holding.enter_context(closing(mean))
        graph.owned_bytes += self._mean.allocation.size
        resolved, gain = graph.image(size, HDR, storage=True), 2**setup.settings.exposure
        self._push["brightest"] = max(WHITE, LARGEST_SHARE * setup.settings.samples) / min(gain, 1)
        with graph.section("accumulation"):
            graph.compute(
                "accumulation/add",
                reads={"picture": picture},
                writes={"mean": self._mean, "resolved": resolved},
                groups=groups_over(size),
                constants={"FROM_SRGB": picture.format == SCREEN},
                push=self._push,
            )
        return resolved

    def update(self, context: FrameContext) -> None:
        if self._mean:
            self._push["weight"] = 1 / (context.sample.number + 1)
            self._push["is_last"] = context.sample.is_last
