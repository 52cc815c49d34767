"""Heights for a map's buildings that state none."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.util.hashing import derive, uniform

LEVEL_HEIGHT = 3.2
USUAL_HEIGHT = 10.0  # Where no building of the map has a height.
NEIGHBOURHOODS = (1000.0, 120.0)  # Metres: the sides of the grid squares whose known heights are averaged.
ENOUGH_NEIGHBOURS = 3
LARGE = 250.0  # Square metres. Larger and smaller footprints are averaged apart, as blocks and sheds differ.
LOWEST = 2.6
SLENDEREST = 1.1  # A guess is at most this many times as tall as wide, so a kiosk among towers stays low.
SPREAD = 0.15
HEIGHT_OF_KIND = {
    **dict.fromkeys(("carport", "garage", "garages", "greenhouse", "hut", "kiosk", "shed", "service"), 3.0),
    **dict.fromkeys(("bungalow", "cabin", "outbuilding", "roof"), 4.0),
    **dict.fromkeys(("barn", "detached", "farm", "house", "semidetached_house", "supermarket"), 7.0),
    **dict.fromkeys(("hangar", "industrial", "terrace", "warehouse"), 9.0),
    **dict.fromkeys(("cathedral", "church", "mosque", "synagogue", "temple"), 18.0),
}


def estimate_heights(known: Floats, kinds: list[str], areas: Floats, centres: Floats) -> Floats:
    """Each building's height in metres, from its kind or else from the `known` heights of its neighbours."""
    stated = ~np.isnan(known)
    guess = np.full(len(known), np.median(known[stated]) if stated.any() else USUAL_HEIGHT)
    for side in NEIGHBOURHOODS:
        keys = derive(areas > LARGE, *np.floor(centres / side).astype(np.int64).T)
        square = np.unique(keys, return_inverse=True)[1]
        count = np.bincount(square, stated)[square]
        # A geometric mean, so that one tower does not lift the houses around it.
        mean = np.exp(np.bincount(square, np.log(np.where(stated, known, 1)))[square] / np.maximum(count, 1))
        guess = np.where(count >= ENOUGH_NEIGHBOURS, mean, guess)
    by_kind = np.array([HEIGHT_OF_KIND.get(kind, np.nan) for kind in kinds])
    guess = np.minimum(np.where(np.isnan(by_kind), guess, by_kind), SLENDEREST * np.sqrt(areas))
    # Seeded by the footprint's area, so that the order of the file does not matter.
    guess *= uniform(np.round(areas).astype(np.int64), "height", 1 - SPREAD, 1 + SPREAD)
    return np.maximum(guess, LOWEST)
