"""Which lights get a shadow map. It depends on the camera alone, never on earlier frames or on culling."""

import math
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.render.features.lights.layouts import GAP_FADE, NEAR_GAP
from vkcity.render.views import Size, half_extent
from vkcity.scene.camera import Camera

OFF_SCREEN = 0.35  # Radians beyond the picture's corners over which a light's score fades to nothing.
EDGE = 0.25  # Likewise, the last share of its distance limit.
FADE, LEAST_FADE = 0.5, 0.015  # A shadow is full once its score passes the cut-off by this share plus this.

CANDIDATE = np.dtype([
    ("key", "u8"),  # Stable. Ties break by it.
    ("position", "f8", 3),
    ("axis", "f8", 2),  # Of the frame that its map is laid out in.
    ("reach", "f8"),
    ("depth", "f8"),  # Metres from the light down to the lowest point that it lights.
    ("limit", "f8"),  # The distance from the eye beyond which it has no map.
    ("middle", "f8", 3),  # Of its floor's box, near which the eye must be,
    ("half_size", "f8", 3),  # along the frame's axes.
    ("light", "i8"),  # Its place in the table.
    ("indoors", "?"),
], align=True)  # fmt: skip


class Ranking(NamedTuple):
    best: Records  # CANDIDATEs, best first.
    weights: Floats  # How much of each one's shadow shows.


def scores(candidates: Records, camera: Camera, size: Size) -> Floats:
    """About the share of the view that each light's reach covers, fading to zero at every limit."""
    reach, half_depth = candidates["reach"], candidates["depth"] / 2
    towards = candidates["position"] - camera.eye
    towards[:, 1] -= half_depth
    distance = np.sqrt((towards * towards).sum(axis=1)) + 1e-9
    off_axis = np.arccos(towards @ camera.basis()[2] / distance)
    # At least the angle that its sphere spans, growing smoothly to a half turn: from inside, it always shows.
    closeness = np.minimum(np.hypot(reach, half_depth) / distance, 1)
    spans = closeness + (math.pi - 1) * closeness**3
    outside = off_axis - spans - math.atan(math.hypot(*half_extent(camera.fov, size)))
    fades = [1 - outside / OFF_SCREEN, (1 - distance / candidates["limit"]) / EDGE]
    if np.isfinite(candidates["half_size"][:, 0]).any():
        fades += _by_floors(candidates, camera)
    return np.maximum(np.minimum(fades, 1), 0).prod(axis=0) / (1 + (distance / reach) ** 2)


def _by_floors(candidates: Records, camera: Camera) -> list[Floats]:
    """How near the eye is to each light's floor, level and in height: 0 at the limit, and 1 well within."""
    (x, y, z), (cos, sin) = (camera.eye - candidates["middle"]).T, candidates["axis"].T
    gaps = np.maximum(np.abs([cos * x + sin * z, y, cos * z - sin * x]) - candidates["half_size"].T, 0)
    return [(NEAR_GAP[0] - np.hypot(gaps[0], gaps[2])) / GAP_FADE[0], (NEAR_GAP[1] - gaps[1]) / GAP_FADE[1]]


def rank(candidates: Records, camera: Camera, size: Size, most: int) -> Ranking:
    """The best `most` lights. Weights fade to 0 at the score of the best one left out, so none pops."""
    if not len(candidates):
        return Ranking(candidates, np.zeros(0))
    score = scores(candidates, camera, size)
    order = np.lexsort((candidates["key"], -score))
    cut = score[order[most]] if len(order) > most else 0.0
    order = order[: min(most, np.count_nonzero(score))]
    return Ranking(candidates.take(order), np.minimum((score[order] - cut) / (FADE * cut + LEAST_FADE), 1))
