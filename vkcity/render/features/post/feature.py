"""From the HDR picture to the screen's: bloom, the camera's sensor, tone mapping and anti-aliasing."""

import math

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.post.layouts import BLOOM_STRIDE, DEVELOPMENT, groups_over
from vkcity.render.targets import HDR, SCREEN
from vkcity.render.views import Size
from vkcity.util.hashing import derive

# The standard deviation of a point's bloom, in pixels: within its own pixel, and then through each level.
LEVEL_WIDTHS = np.array([0.5, 2, 7, *15.5 * 2.05 ** np.arange(7)])
# Bloom is a sum of these blurs. Their widths go by the picture's height, so it looks the same at any size.
BLOOM_WIDTHS, BLOOM_SHARES = LEVEL_WIDTHS[1:6] / 720, (0.38, 0.236, 0.146, 0.09, 0.148)
FEWEST_LEVELS = 2
ELECTRONS_AT_ISO_1 = 2e6  # What light of 1, a white wall in the sun, frees in a pixel: 20,000 at ISO 100.


def level_shares(height: int) -> Floats:
    """The share of bloom that stays in its pixel, and each level's. Each blur goes to the nearest two."""
    numbers = np.arange(len(LEVEL_WIDTHS))
    places = np.interp(np.log(BLOOM_WIDTHS * height), np.log(LEVEL_WIDTHS), numbers).round(2)
    shares = np.maximum(1 - abs(numbers[:, None] - places), 0) @ BLOOM_SHARES
    return shares[: max(math.ceil(places[-1]), FEWEST_LEVELS) + 1]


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
    draws_flat = True

    def add_passes(self, setup: FrameSetup, picture: Image, glare: float | None = None) -> Image:
        """Returns the sRGB picture. `glare` sets bloom from 0 (day) to 1 (night), or follows the lamps."""
        optics, exposure, is_flat = setup.optics, setup.settings.exposure, setup.settings.shading == "flat"
        self._follows_lamps, self._is_noisy = glare is None and not is_flat, optics.iso is not None
        self._has_sensor = bool(exposure or optics.vignetting or optics.iso)
        falloff, electrons = 2 ** ((optics.vignetting or 0) / 2) - 1, ELECTRONS_AT_ISO_1 / (optics.iso or 1)
        self._push = np.zeros(1, DEVELOPMENT)
        self._push[0] = glare or 0, 0, 2**exposure, falloff, electrons, optics.read_noise, 0
        return self._add_flat(setup, picture) if is_flat else self._add_full(setup, picture)

    def update(self, context: FrameContext) -> None:
        if self._follows_lamps:
            self._push["glare"] = context.daylight["lamps"]
        if self._is_noisy:
            self._push["seed"] = noise_seed(self.world.source.seed, context)

    def _add_flat(self, setup: FrameSetup, picture: Image) -> Image:
        if picture.format == SCREEN and not self._has_sensor:
            return picture
        screen = setup.graph.image(picture.size, SCREEN, storage=True)
        with setup.graph.section("tone mapping"):
            setup.graph.compute(
                "post/flat",
                reads={"picture": picture},
                writes={"screen": screen},
                groups=groups_over(screen.size),
                constants={"FROM_SRGB": picture.format == SCREEN, "NOISY": self._is_noisy},
                push=self._push,
            )
        return screen

    def _add_full(self, setup: FrameSetup, hdr: Image) -> Image:
        graph, shares = setup.graph, level_shares(hdr.size[1])
        self._push["unspread"] = shares[0]
        with graph.section("bloom"):
            spread = bloom(graph, hdr, shares[1:])

        def tone_mapped(is_noisy: bool) -> Image:
            screen = graph.image(hdr.size, SCREEN, storage=True)
            constants = {"HAS_UNSPREAD": bool(shares[0]), "HAS_SENSOR": self._has_sensor, "NOISY": is_noisy}
            with graph.section("tone mapping"):
                graph.compute(
                    "post/tone",
                    reads={"picture": hdr, "spread": spread},
                    writes={"screen": screen},
                    groups=groups_over(side + 1 for side in spread.size),
                    constants=constants | {"OWN_VIGNETTING": setup.optics.vignetting is not None},
                    push=self._push,
                )
            return screen

        screen = tone_mapped(self._is_noisy)
        if setup.is_still or not setup.is_high:
            return screen
        reads = {"screen": tone_mapped(False) if self._is_noisy else screen, "noisy": screen}
        smooth = graph.image(screen.size, SCREEN)
        with graph.section("anti-aliasing"):  # Of the colour alone: depth and labels stay as they were drawn.
            graph.fullscreen("post/edges", reads=reads, target=smooth, constants={"NOISY": self._is_noisy})
        return smooth


def noise_seed(seed: int, context: FrameContext) -> int:
    """A hash of the world's seed, the scene's seed for noise, the camera and the time."""
    numbers = np.hstack([*astuple(context.camera), context.time]) + 0.0  # The sum turns -0 into 0.
    return int(derive(seed, str(context.config.optics.noise_seed), *numbers.view(np.uint32).tolist()))
