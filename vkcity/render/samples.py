"""The samples of a still: where each lies in the pixel, on the lens, in the shutter's time and on the sun."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats

Pair = tuple[float, float]

PIXEL_FILTER = NormalDist(0, 0.375)  # In pixels. About the sharpest Gaussian that leaves no steps in a line.
SUN_RADIUS = math.radians(0.53 / 2)
NARROWEST_SAMPLE = 0.25  # Pixels.
SAMPLE_OVERLAP = 1.5  # A sample's width over the spacing of samples in a pixel.
LATTICE_WEIGHT = 0.3  # Under 1, evenness in a few columns counts for more than in many at once.


class Sample(NamedTuple):
    """One drawing of a frame. The defaults are the centre of everything, which is all of a plain frame."""

    number: int = 0  # How many are in the picture before it.
    is_last: bool = True
    shift: Pair = (0.0, 0.0)  # Pixels right and down by which every ray leaves its pixel's centre.
    lens: Pair = (0.0, 0.0)  # Metres right and down from the eye, where the rays start.
    sun: Pair = (0.0, 0.0)  # Radians from the middle of the sun's disc, where its shadows come from.
    offset: Pair = (0.0, 0.0)  # From 0 to 1, for all else that is random: `sample_offset` in shaders.


CENTRE = Sample()


class SamplePattern(NamedTuple):
    """A row for each sample, in the order of time. The middle row is all zeros."""

    times: Floats  # In shutter times.
    pixels: Floats  # Drawn from the pixel filter, so that all samples have one weight.
    lenses: Floats  # In the unit disc.
    suns: Floats  # In radians.
    offsets: Floats  # From 0 to 1.


def sample_count(samples: int) -> int:
    """How many are drawn. It is odd, so that one is the centre and each other has an opposite."""
    return samples | 1


def sample_width(samples: int) -> float:
    """The pixels over which one sample averages patterns. The more there are, the less each needs to."""
    return min(max(SAMPLE_OVERLAP / math.sqrt(sample_count(samples)), NARROWEST_SAMPLE), 1.0)


@lru_cache(maxsize=4)
def sample_pattern(samples: int) -> SamplePattern:
    """For a still of two samples or more."""
    points = lattice(sample_count(samples), pairs=4)
    times, pixels, lenses, suns, offsets = np.split(points, (1, 3, 5, 7), axis=1)
    filtered = np.vectorize(PIXEL_FILTER.inv_cdf)(pixels + 0.5)
    return SamplePattern(times[:, 0], filtered, on_disc(lenses), on_disc(suns) * SUN_RADIUS, offsets % 1)


def lattice(count: int, pairs: int) -> Floats:
    """A rank-1 lattice of an odd count of points from -0.5 to 0.5: one ascending column, then pairs.

    Every column has a point in the middle of each 1 / count. Every pair is the most even lattice of the
    plane, in the order that least resembles the columns before it. Both go by the P2 criterion, as in the
    component-by-component construction.
    """
    half = count // 2
    generators = np.array([each for each in range(1, count) if math.gcd(each, count) == 1])
    columns = ((np.outer(np.arange(count), np.arange(-half, half + 1)) + half) % count - half) / count
    kernels = 1 + LATTICE_WEIGHT * 2 * np.pi**2 * (columns**2 - abs(columns) + 1 / 6)

    def best(candidates: Floats, chosen: Floats) -> int:
        errors = candidates @ chosen
        return int(generators[np.isclose(errors, errors.min()).argmax()])  # Ties must not hang on rounding.

    partner = best(kernels[generators], kernels[1])
    candidates = kernels[generators] * kernels[generators * partner % count]
    found, taken = [1], kernels[1]
    for _ in range(pairs):
        first = best(candidates, taken)
        found += [first, first * partner % count]
        taken = taken + kernels[found[-2]] * kernels[found[-1]]
    return columns[found].T


def on_disc(points: Floats) -> Floats:
    """Points of a unit square about zero, in the unit disc, by Shirley and Chiu's concentric mapping."""
    x, y = points.T
    is_wide = abs(x) > abs(y)
    longer, shorter = np.where(is_wide, (x, y), (y, x))
    angles = np.pi / 4 * shorter / np.where(longer, longer, 1)
    along, across = 2 * longer * (np.cos(angles), np.sin(angles))
    return np.where(is_wide, (along, across), (across, along)).T
