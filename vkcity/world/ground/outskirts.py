"""What is painted on the land round a town."""

from enum import IntEnum


class Outskirts(IntEnum):
    """What `Pattern.FIELDS` shows in a world."""

    FIELDS = 0
    TOWN = 1  # Blocks and streets that thin out with distance. They have no geometry.
    SCRUB = 2  # Rough grass and thickets.
