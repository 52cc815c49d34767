"""What is painted on the land round a town."""

from enum import IntEnum

import numpy as np

# A town is painted outside the rectangle that a map covers, which is given in (x, z).
PAINTED_TOWN = np.dtype([
    ("middle", "f4", 2),
    ("axis", "f4", 2),
    ("half_size", "f4", 2),  # Metres along the axis, and across it.
    ("eaves", "f4"),  # Metres above the ground.
    ("spare", "u4"),
    ("roofs", "u4", 4),  # Colours in sRGB.
    ("walls", "u4", 4),
])  # fmt: skip


class Outskirts(IntEnum):
    """What `Pattern.FIELDS` shows in a world."""

    FIELDS = 0
    TOWN = 1  # Blocks and streets that thin out with distance. They have no geometry.
    SCRUB = 2  # Rough grass and thickets.
