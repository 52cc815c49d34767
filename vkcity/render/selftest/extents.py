"""Which families of materials each column and row of blocks holds, against the pixels themselves."""

from collections.abc import Iterator

import numpy as np

from vkcity.gpu import transfer
from vkcity.render.families import EXTENT_BLOCK, FAMILY_FORMAT, FAMILY_STEP, find_extents
from vkcity.render.selftest.rig import Check, Rig, noise

WIDTH, HEIGHT = 1100, 77
RARITY = 0.001  # Of pixels that are not of family 0, so that blocks differ.


def checks(rig: Rig) -> Iterator[Check]:
    families = (noise("family", HEIGHT, WIDTH) / FAMILY_STEP).astype(np.uint16)
    families *= noise("rare", HEIGHT, WIDTH) < RARITY
    with rig.graph() as graph:
        image = graph.image((WIDTH, HEIGHT), FAMILY_FORMAT)
        transfer.upload_image(image, families * np.float32(FAMILY_STEP))
        extents = find_extents(graph, image)
        graph.run()
        found = transfer.download(extents, np.uint32)
    lines = (np.bitwise_or.reduce(1 << families, axis) for axis in (0, 1))
    blocks = [np.bitwise_or.reduceat(line, np.arange(0, len(line), EXTENT_BLOCK)) for line in lines]
    expected = np.concatenate(blocks)
    wrong = np.count_nonzero(found != expected)
    yield Check("extents of material families", not wrong, f"{wrong} of {len(expected)} lines differ")
