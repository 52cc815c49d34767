"""Value noise, as `shaders/terrain/field.glsl` makes it."""

import numpy as np
from numpy.typing import NDArray

from vkcity.world.terrain.terms import Kind, Terms

Floats = NDArray[np.float64]

NOISE_CONSTANTS = {
    "STRIDE_X": 0x8DA6B343,
    "STRIDE_Y": 0xCB1AB31F,
    "STRIDE_Z": 0xD8163841,
    "MIXER": 0x846CA68B,
}
STRIDE_X, STRIDE_Y, STRIDE_Z, MIXER = map(np.uint32, NOISE_CONSTANTS.values())
STEEPEST = 3.0  # The most that noise changes across one lattice cell, were it as steep all the way.
STEEPEST_FADE = 1.5


def ease(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


def displacements(terms: Terms, points: Floats) -> Floats:
    """How far each of these octaves, all of one kind, moves the surface at each point: ... x octaves."""
    x, y, z = (points[..., axis, None] - terms["centre"][:, axis] for axis in range(3))
    cos, sin, upward = terms["along"].T
    lattice = [(x * cos + z * sin, STRIDE_X), (z * cos - x * sin, STRIDE_Z)]
    if terms["kind"][0] == Kind.SOLID_NOISE:
        lattice.append((y * upward, STRIDE_Y))
    noise = _value_noise(lattice, terms["seed"])
    noise = np.where(terms["variant"], (1 - np.abs(noise)) ** 2, noise)
    clearing, spread, fade = terms["extent"].T
    distance = np.sqrt(x * x + z * z)
    return (
        terms["weight"]
        * noise
        * ease(np.clip(np.minimum(distance - clearing, spread - distance) / fade, 0, 1))
    )


def slopes(terms: Terms) -> Floats:
    """The most that each octave's displacement changes in a metre."""
    frequency = np.linalg.norm(terms["along"], axis=1)
    return terms["weight"] * (
        STEEPEST * frequency * (1 + terms["variant"]) + STEEPEST_FADE / terms["extent"][:, 2]
    )


def _value_noise(lattice: list[tuple[Floats, np.uint32]], seeds: NDArray[np.uint32]) -> Floats:
    """From -1 to 1. Each axis of the lattice puts an axis of two corners in front, and then blends it away."""
    bits, shares = np.broadcast_to(seeds, lattice[0][0].shape), []
    for at, stride in lattice:
        cell = np.floor(at)
        first = bits + cell.astype(np.int64).astype(np.uint32) * stride
        bits = np.stack([first, first + stride])
        shares.append(ease(at - cell).astype(np.float32))
    values = ((bits ^ bits >> 15) * MIXER).view(np.int32).astype(np.float32)
    for share in reversed(shares):
        values = values[0] + (values[1] - values[0]) * share
    return values / 2.0**31
