"""The declarations that the shading of outskirts shares with Python."""

from vkcity.gpu import glsl
from vkcity.world.ground.outskirts import PAINTED_TOWN, Outskirts


def generated() -> dict[str, str]:
    return glsl.includes({"outskirts": [glsl.enum(Outskirts), glsl.struct("PaintedTown", PAINTED_TOWN)]})
