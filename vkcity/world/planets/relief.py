"""A planet's height in each direction. `shaders/planets/relief.glsl` is the same function, with its slope.

Each octave of simplex noise is used twice: as it is for the continents, and folded for the ridges.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats
from vkcity.util.hashing import derive

# Shaders hold a direction in fixed point: to 6 mm on the Earth, where a float gives 0.4 m.
DIRECTION_BITS = 30
MOST_OCTAVES = 26  # The last has cells of 2 ** -25 radii.
SEED_BITS = 24  # So that a float holds a seed.
CELL_SHIFT = (0.3125, 0.171875, 0.390625)  # Keeps the lattice points of one octave off those of the next.
CELL_KEYS = (0x8DA6B343, 0xD8163841, 0xCB1AB31F)
AXIS_KEYS = (0x846CA68B, 0x7FEB352D, 0x2C1B3C6D)
OCTAVE_KEY = 0x9E3779B9
NOISE_SCALE = 96.0  # Brings nearly all of the noise between -1 and 1.

LAND_GAIN = 0.57  # From each octave to the next.
LAND_HEIGHT = 0.3
RIDGE_FALL = 2.2  # Over 2, so that fine octaves are less steep than coarse ones.
RIDGE_ROUNDING = 0.0005
RIDGE_MEAN = 0.28  # Of the folded noise. Taken off, so that more octaves do not move the ground as a whole.
PEAK_HEIGHT, VALLEY_DEPTH = 1.7, 0.05
SHORE_WIDTH = 0.12  # The mountains rise over this much land to either side of the coast.
BELT_OCTAVE, BELT_KEY, BELT_WANDER, BELT_NARROWNESS = 1, 0x51ED270B, 0.6, 30.0
CRATER_RADII = (0.1, 0.33)  # In cells.
CRATER_REACH = 1.5  # Radii from its centre at which a crater's apron ends, within its cell.
CRATER_RIM, CRATER_ROUNDING = 0.3, 0.15
CRATER_LAYERS = 2  # In each octave.
DEEPEST, HIGHEST = -1.0, 1.5


class Relief(NamedTuple):
    """Heights are in units of `height`, and lie between DEEPEST and HIGHEST."""

    seed: int
    height: float  # In radii.
    land: float  # Added to the continents: 0 floods half the planet.
    mountains: float
    ranges: float  # The octave at which ridges and craters are tallest.
    craters: float


RELIEF = np.dtype([(name, "f4") for name in Relief._fields])


def relief_seed(*keys: int | str) -> int:
    return int(derive(*keys, "relief")) >> 32 - SEED_BITS


def heights(relief: Relief, directions: ArrayLike, octaves: float = MOST_OCTAVES) -> Floats:
    """For each unit vector, how far the ground lies above the sphere, in radii.

    A fraction of an octave fades the last one in.
    """
    points = np.asarray(directions, np.float64)[..., None, :]
    octave = np.arange(math.ceil(octaves))
    fades = np.minimum(octaves - octave, 1)
    seeds = relief.seed + octave * OCTAVE_KEY
    # The noise of the mountain belts is one more octave of the same call, since call overhead dominates.
    noise = simplex(points, np.append(octave, BELT_OCTAVE), np.append(seeds, relief.seed + BELT_KEY))
    noise, belt_noise = noise[..., :-1], noise[..., -1]
    fineness = RIDGE_FALL ** (octave - relief.ranges)
    shares = fades * fineness / (1 + fineness**2)

    land = relief.land + noise @ (fades * LAND_GAIN**octave)
    ridges = np.maximum(0.5 + (RIDGE_MEAN - np.sqrt(noise**2 + RIDGE_ROUNDING)) @ shares, 0)
    belt = 1 / (1 + BELT_NARROWNESS * (belt_noise + BELT_WANDER * (land - relief.land)) ** 2)
    inland = smoothstep(land / (2 * SHORE_WIDTH) + 0.5)
    total = LAND_HEIGHT * land + relief.mountains * inland * belt * (PEAK_HEIGHT * ridges**3 - VALLEY_DEPTH)
    if relief.craters:
        layers = (craters(points, octave, seeds + layer + 1, layer) for layer in range(CRATER_LAYERS))
        total += relief.craters * sum(layer @ shares for layer in layers)
    return relief.height * np.clip(total, DEEPEST, HIGHEST)


def smoothstep(share: Floats) -> Floats:
    share = np.minimum(np.maximum(share, 0), 1)
    return share * share * (3 - 2 * share)


def simplex(points: Floats, octave: NDArray, seeds: NDArray) -> Floats:
    """3D simplex noise, about -1 to 1, for each octave. Points are ... x 1 x 3; the result ... x octaves."""
    skewed = (points + points.sum(-1, keepdims=True) / 3) * 2.0 ** octave[:, None] + CELL_SHIFT
    cell = np.floor(skewed)
    within = skewed - cell
    rank = within.argsort(-1).argsort(-1)
    steps = rank[..., None, :] >= np.arange(3, -1, -1)[:, None]  # To the simplex's four corners.
    offsets = within[..., None, :] - steps
    offsets -= offsets.sum(-1, keepdims=True) / 6
    gradients = random_vectors(cell[..., None, :] + steps, seeds[:, None])
    falloff = np.maximum(0.5 - (offsets * offsets).sum(-1), 0) ** 2
    return NOISE_SCALE * (falloff * falloff * (gradients * offsets).sum(-1)).sum(-1)


def random_vectors(cells: Floats, seeds: NDArray) -> Floats:
    """A hashed vector for each integer cell, with components from -1 to 1."""
    bits = (cells.astype(np.int64) @ CELL_KEYS + seeds).astype(np.uint32)
    bits ^= bits >> 15
    return (bits[..., None] * np.array(AXIS_KEYS, np.uint32)).view(np.int32) / 2.0**31


def craters(points: Floats, octave: NDArray, seeds: NDArray, layer: int) -> Floats:
    """Crater heights by octave. Each cubic cell holds a ball, and a crater is where the surface cuts one."""
    scaled = points * 2.0 ** octave[:, None] + np.multiply(CELL_SHIFT, layer + 1)
    cell = np.floor(scaled)
    chance = random_vectors(cell, seeds)
    radius = np.interp(np.abs(chance.sum(-1) % 2 - 1), (0, 1), CRATER_RADII)
    offsets = scaled - cell - 0.5 - chance * (0.5 - CRATER_REACH * radius)[..., None]
    squared = (offsets * offsets).sum(-1) / radius**2
    bowl = squared - 1 + CRATER_RIM
    apron = CRATER_RIM * np.maximum((CRATER_REACH**2 - squared) / (CRATER_REACH**2 - 1), 0) ** 2
    overlap = np.maximum(1 - np.abs(bowl - apron) / CRATER_ROUNDING, 0)
    return radius * (np.minimum(bowl, apron) - overlap**2 * CRATER_ROUNDING / 4)
