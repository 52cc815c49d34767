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

RUN = 10.0  # Metres from a hill's foot to its top, for each metre of relief,
SHORTEST_RUN = 520.0  # and at least.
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

    @property
    def span(self) -> tuple[float, float]:
        return 0.0, self.metres

    def height(self, x: ArrayLike, z: ArrayLike) -> Floats:
        places = np.asarray(np.add(x, np.multiply(z, 1j)))
        points, (summit, turn, seed) = places.ravel(), self._choices
        local = (points - summit) * turn / self.run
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
        here, east, south = (self.under(points + step) for step in (0, SLOPE_STEP, 1j * SLOPE_STEP))
        return np.stack(np.broadcast_arrays(here - east, SLOPE_STEP, here - south), axis=-1)

    @property
    def run(self) -> float:
        return max(RUN * self.metres, SHORTEST_RUN)

    @cached_property
    def _choices(self) -> tuple[complex, complex, int]:
        """The summit's place, and the turn and the seed of the noise that makes the other hills."""
        seed = derive(self.lattice.seed, "relief")
        x = float(uniform(seed, "summit", -SUMMIT_ASIDE, SUMMIT_ASIDE)) * self.run
        z = float(self.lattice.river(x / SPACING)) - FLOOD_PLAIN - self.run
        return complex(x, z), complex(np.exp(2j * np.pi * uniform(seed, "turn"))), int(seed)


def _eased(shares: Floats) -> Floats:
    """Smoothstep."""
    shares = shares.clip(0, 1)
    return shares * shares * (3 - 2 * shares)
