"""The lines that touch a convex hull, each named by the angle of its outward normal."""

import math

import numpy as np
from numpy.typing import NDArray

from vkcity.geometry.trimming.hulls import Polygon

Angles = NDArray[np.float64]

SAME_ANGLE = 1e-7  # Radians. Lines any closer than this have no corner that can be computed.
ROUNDING = 1e-10  # How far outside the tile a corner that lies on its side may seem to be.
TILE_CORNERS = np.array([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)])


class SupportingLines:
    def __init__(self, hull: Polygon) -> None:
        self._centre = hull.mean(axis=0)
        self._hull = hull - self._centre

    def along_edges(self) -> Angles:
        edges = np.roll(self._hull, -1, axis=0) - self._hull
        return np.arctan2(-edges[:, 0], edges[:, 1])

    def through_tile_corners(self) -> Angles:
        """The two tangents from each tile corner. A polygon that barely fits has corners there."""
        corners = TILE_CORNERS - self._centre
        rays = (self._hull - corners[:, None]) @ np.array([1, 1j])
        inward = -corners @ np.array([1, 1j])
        turns = np.angle(rays / inward[:, None])
        outermost = [turns.min(axis=1) - math.pi / 2, turns.max(axis=1) + math.pi / 2]
        return (np.angle(inward) + outermost).ravel()

    def corners(self, angles: Angles) -> Polygon:
        """Where each of these distinct lines meets the next."""
        _, u, v = self._meet(angles, np.roll(angles, -1))
        return np.column_stack([u, v])

    def costs(self, first: Angles, second: Angles) -> NDArray[np.float64]:
        """The area that following each first line with each second one adds to a polygon.

        It is the kite between the centre, the lines' nearest points to it and their corner. Repeating a line
        is free. Turning back, turning half way round or meeting outside the tile costs infinity.
        """
        turn = second - first[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            kites, u, v = self._meet(first[:, None], second)
        fits = (np.maximum(abs(u - 0.5), abs(v - 0.5)) <= 0.5 + ROUNDING) & (turn > 0) & (turn < math.pi)
        return np.where(abs(turn) < SAME_ANGLE, 0.0, np.where(fits, kites, np.inf))

    def _meet(self, first: Angles, second: Angles) -> tuple[NDArray, NDArray, NDArray]:
        """The kite's area, and the corner's u and v."""
        (ax, ay, a), (bx, by, b) = self._equations(first), self._equations(second)
        sine, cosine = ax * by - ay * bx, ax * bx + ay * by
        along_first, along_second = (b - a * cosine) / sine, (a - b * cosine) / sine
        u, v = self._centre[0] + a * ax - along_first * ay, self._centre[1] + a * ay + along_first * ax
        return (a * along_first + b * along_second) / 2, u, v

    def _equations(self, angles: Angles) -> tuple[NDArray, NDArray, NDArray]:
        """Each line's normal and its distance from the centre."""
        x, y = np.cos(angles), np.sin(angles)
        return x, y, (x[..., None] * self._hull[:, 0] + y[..., None] * self._hull[:, 1]).max(axis=-1)
