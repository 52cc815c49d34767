"""The hills that a generated city is built on, before any road is graded or any lot is levelled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.model.plane import Points, lerp
from vkcity.util.hashing import derive, uniform, value_noise
from vkcity.world.city.lattice import SPACING, VALLEY_WIDTH, Lattice
from vkcity.world.ground.ground import Ground

# A hill's run is the distance from its foot to its top.
USUAL_RUN, LEAST_RUN = 10.0, 7.5  # For each metre of its height. At the least, some streets climb 30%.
GENTLE_RUN = 520.0  # Metres: the run of a low hill, if the town is large enough.
SHORTEST_RUN = 180.0  # Metres.
FLOOD_PLAIN = VALLEY_WIDTH / 2 + 70.0  # From the river's middle: past the embankment roads' junctions.
LOWEST_HOLLOW = 0.08  # As a share of the relief, so that all but the valley lies above the river.
WAVE_SHARE, BEND = 0.5, 0.4
SUMMIT_ASIDE = 0.45  # In runs from the main avenue, at most.
FOOTHILLS = 2_400.0  # Metres over which a bounded city's hills sink to the plain, at most,
PLAIN = 650.0  # which begins this far inside the last of the lattice's even cells.
SLOPE_STEP = 1.0  # Metres.


@dataclass(frozen=True)
class CityRelief(Ground):
    """Level at 0 along the river, and `metres` high on a summit behind downtown. Other hills are lower."""

    lattice: Lattice
    metres: float
    summit: complex
    run: float

    @staticmethod
    def for_town(lattice: Lattice, metres: float, blocks: Points | None) -> "CityRelief":
        """The summit lies in the town, whose built blocks have these middles, or None if it is endless.

        So a small town is steeper than a large one. If its streets could not climb so high, it is lower too.
        """
        run = max(USUAL_RUN * metres, GENTLE_RUN)
        x = float(uniform(derive(lattice.seed, "relief"), "summit", -SUMMIT_ASIDE, SUMMIT_ASIDE)) * run
        summit = complex(x, float(lattice.river(x / SPACING)) - FLOOD_PLAIN - run)
        if blocks is not None:
            runs = lattice.river(blocks.real / SPACING) - FLOOD_PLAIN - blocks.imag
            far_enough = np.flatnonzero(runs >= min(LEAST_RUN * metres, runs.max()))
            top = far_enough[np.abs(blocks[far_enough] - summit).argmin()]
            summit, run = complex(blocks[top]), max(float(runs[top]), SHORTEST_RUN)
        return CityRelief(lattice, min(metres, run / LEAST_RUN), summit, run)

    @property
    def span(self) -> tuple[float, float]:
        return 0.0, self.metres

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        places = np.asarray(np.add(x, np.multiply(z, 1j)))
        points, (turn, seed) = places.ravel(), self._noise
        local = (points - self.summit) * turn / self.run
        noise = lerp(value_noise(local.real, local.imag, seed), np.ones(1), _eased(1 - np.abs(local)))
        # Waves put a hill beside every hollow, and the noise bends them and makes no two alike.
        waves = np.cos(np.pi * (local.real + BEND * (1 - noise))) * np.cos(np.pi * local.imag)
        hills = lerp(noise, (1 + waves) / 2, WAVE_SHARE)
        inland = np.abs(points.imag - self.lattice.river(points.real / SPACING)) - FLOOD_PLAIN
        within = self.lattice.reach * SPACING - PLAIN - np.abs(points)
        shares = _eased(inland / self.run) * _eased(within / min(self.run, FOOTHILLS))
        return (self.metres * shares * (LOWEST_HOLLOW + (1 - LOWEST_HOLLOW) * hills)).reshape(places.shape)

    def normals(self, points: Points) -> Floats:
        """Along a new last axis, and not of unit length."""
        points, shared = np.unique(points, return_inverse=True)  # Some six triangles meet at each.
        here, east, south = self.under(points + SLOPE_STEP * np.array([[0], [1], [1j]]))
        return np.stack(np.broadcast_arrays(here - east, SLOPE_STEP, here - south), axis=-1)[shared]

    @cached_property
    def _noise(self) -> tuple[complex, int]:
        """The turn and the seed of the noise that makes the other hills."""
        seed = derive(self.lattice.seed, "relief")
        return complex(np.exp(2j * np.pi * uniform(seed, "turn"))), int(seed)


def _eased(shares: Floats) -> Floats:
    """Smoothstep."""
    shares = shares.clip(0, 1)
    return shares * shares * (3 - 2 * shares)
