"""The kernels that average a still's samples and expose the mean."""

from collections.abc import Iterator

import numpy as np

from vkcity.gpu import transfer
from vkcity.render.features.accumulation.feature import SAMPLE_PUSH
from vkcity.render.features.post.layouts import DEVELOPMENT, groups_over
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.targets import HDR, SCREEN
from vkcity.util.srgb import srgb_bytes

SIZE, SAMPLES, BRIGHTEST, GAIN = (37, 21), 5, 12.0, 0.125


def checks(rig: Rig) -> Iterator[Check]:
    samples = (noise("light", SAMPLES, *SIZE[::-1], 4) ** 4 * 30).astype(np.float16)
    adding, development = np.zeros(1, SAMPLE_PUSH), np.zeros(1, DEVELOPMENT)
    development["gain"] = GAIN
    with rig.graph() as graph:
        formats = HDR, "R32G32B32A32_SFLOAT", HDR, SCREEN
        picture, mean, resolved, screen = (graph.image(SIZE, each, storage=True) for each in formats)
        writes, groups = {"mean": mean, "resolved": resolved, "screen": screen}, groups_over(SIZE)
        graph.compute(
            "accumulation/add", reads={"picture": picture}, writes=writes, groups=groups, push=adding
        )
        graph.compute(
            "post/flat", reads={"picture": resolved}, writes=writes, groups=groups, push=development
        )
        for count, sample in enumerate(samples, 1):
            transfer.upload_image(picture, sample)
            adding[0] = 1 / count, BRIGHTEST, True
            graph.run()
        with transfer.texels(screen, np.uint8, 4) as texels:
            found = texels[..., :3].astype(int)
    light = samples[..., :3].astype(float)
    light *= BRIGHTEST / np.maximum(light.max(axis=-1, keepdims=True), BRIGHTEST)
    error = np.abs(found - srgb_bytes(light.mean(axis=0) * GAIN)).max()
    yield Check(
        "the mean of a still's samples", bool(error <= 1), f"colours differ by at most {error} in 255"
    )
