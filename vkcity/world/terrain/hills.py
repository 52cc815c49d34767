"""The ring of hills beyond a city."""

import math
from itertools import product

import numpy as np

from vkcity.scene.terrain import Shape
from vkcity.world.city.ground import FIELDS
from vkcity.world.city.lattice import SPACING, Lattice
from vkcity.world.hashing import derive
from vkcity.world.queries.hits import Hits
from vkcity.world.terrain import terms
from vkcity.world.terrain.chunks import CHUNK_CELLS, DETAIL_CELLS, Chunk, Piece, Recipe
from vkcity.world.terrain.field import Field, no_hits
from vkcity.world.terrain.solids import Floats, Solid

CHUNKS_ACROSS = 4
MARGIN = 600.0  # Metres beyond the last building.
DEPTH = 8_000.0  # Metres from the city's rim to the far side of the hills, at least.
# In cells. The field's floor lies under the lowest samples, so nothing is meshed beneath the flat country,
# and the hills rise through that steeply enough not to fight with it for depth.
FLOOR, LOWEST_CORE = -1.15, -0.1
HEIGHT, WAVELENGTH, OCTAVES = 2.5, 13.0, 3
VALLEY_RADIUS, VALLEY_FLOOR, VALLEY_BLEND = 14.0, -1.4, 1.5


class Hills:
    """A `Collider` too. They begin `rim` metres from `centre`, and leave a valley along `river_z`."""

    def __init__(self, centre: Floats, rim: float, river_z: float | None, seed: int) -> None:
        self._centre, self._rim = centre, rim
        self._outer = rim + max(DEPTH, rim)
        self._cell = cell = 2 * self._outer / (CHUNKS_ACROSS * CHUNK_CELLS)
        instance = max(int(derive(seed, "hills")), 1)
        ridges = Shape(
            kind="noise",
            form="ridges",
            at=(centre[0], 0.0, centre[1]),
            amplitude=HEIGHT * cell,
            wavelength=WAVELENGTH * cell,
            octaves=OCTAVES,
            clearing=rim,
            spread=self._outer,
        )
        parts = [
            terms.solid(Shape(kind="ground", at=(0.0, FLOOR * cell, 0.0))),
            terms.octaves(ridges, instance),
        ]
        if river_z is not None:
            west, east = (
                (x, (VALLEY_RADIUS + VALLEY_FLOOR) * cell, river_z) for x in (-self._outer, self._outer)
            )
            radius, blend = VALLEY_RADIUS * cell, VALLEY_BLEND * cell
            parts.append(
                terms.solid(
                    Shape(kind="capsule", op="subtract", at=west, to=east, radius=radius, blend=blend)
                )
            )
        every = np.concatenate(parts)
        self._solid = Solid(every[every["detail"] >= DETAIL_CELLS * cell], instance, int(FIELDS))
        self._field = Field([self._solid])
        self._top = FLOOR * cell + float(parts[1]["weight"].sum())

    def recipes(self) -> list[Recipe]:
        x, z = self._centre - self._outer
        side, pieces = CHUNK_CELLS * self._cell, [Piece(self._solid, self._solid.terms)]
        return [
            Recipe(
                Chunk((x + column * side, LOWEST_CORE * self._cell, z + row * side), self._cell),
                pieces,
                pieces[0].terms[:0],
            )
            for column, row in product(range(CHUNKS_ACROSS), repeat=2)
        ]

    def cast(self, origins: Floats, directions: Floats, reach: Floats) -> Hits:
        """Most rays end in the city, or climb over the hills before they get there, and cost little."""
        hits, clear = no_hits(len(origins)), np.maximum(self._clear(origins), 0)
        rays = np.flatnonzero(
            (reach > clear)
            & (origins[:, 1] + np.minimum(directions[:, 1] * clear, directions[:, 1] * reach) < self._top)
        )
        if len(rays):
            starts = origins[rays] + directions[rays] * clear[rays, None]
            _fill(hits, rays, self._field.cast(starts, directions[rays], reach[rays] - clear[rays]))
            hits.distance[rays] += clear[rays]
        return hits

    def nearest(self, centres: Floats, reach: Floats) -> Hits:
        hits, near = no_hits(len(centres)), np.flatnonzero(reach > self._clear(centres))
        if len(near):
            _fill(hits, near, self._field.nearest(centres[near], reach[near]))
        return hits

    def _clear(self, points: Floats) -> Floats:
        return self._rim - np.hypot(points[:, 0] - self._centre[0], points[:, 2] - self._centre[1])


def hills_around(corners: Floats, lattice: Lattice | None, seed: int) -> Hills:
    """Beyond every building's corners, (x, z), and for a generated city beyond its lattice's even cells."""
    centre = np.round([(axis.min() + axis.max()) / 2 for axis in corners.T])
    rim = math.sqrt(np.square(corners - centre).sum(axis=1).max()) + MARGIN
    if not lattice:
        return Hills(centre, rim, None, seed)
    river_z = float(lattice.river(0) - lattice.meander(0))
    return Hills(centre, max(rim, lattice.reach * SPACING), river_z, seed)


def _fill(hits: Hits, rows: np.ndarray, found: Hits) -> None:
    for column, values in zip(hits, found, strict=True):
        column[rows] = values
    hits.distance[hits.point[:, 1] < 0] = math.inf  # Under the country.
