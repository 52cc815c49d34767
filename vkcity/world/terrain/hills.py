"""The ring of hills beyond a city."""

import math
from itertools import product

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.builder import faces, fit
from vkcity.model.faces import grid_quads
from vkcity.model.instances import Batch, Level, place
from vkcity.model.materials import Label
from vkcity.scene.terrain import Shape
from vkcity.util.hashing import derive
from vkcity.world.city.lattice import SPACING, Lattice
from vkcity.world.ground.covers import FIELDS
from vkcity.world.ground.ground import Ground
from vkcity.world.terrain import terms
from vkcity.world.terrain.chunks import CHUNK_CELLS, DETAIL_CELLS, Chunk, ChunkPiece, Recipe
from vkcity.world.terrain.solids import Solid

CHUNKS_ACROSS = 4
MARGIN = 600.0  # Metres beyond the last building.
NEAREST_RIM = 3_500.0  # So that they stay on the horizon of a small town too.
DEPTH = 8_000.0  # Metres from the city's rim to the far side of the hills, at least.
# In cells. The lowest samples, a cell below a chunk, lie just under the flat country, so little is meshed
# beneath it. The field's floor is lower still: hills rise through it too steeply to fight for depth.
FLOOR, LOWEST_CORE = -1.15, 0.9
HEIGHT, WAVELENGTH, OCTAVES = 2.5, 13.0, 3
VALLEY_RADIUS, VALLEY_FLOOR, VALLEY_BLEND = 14.0, -1.4, 1.5


class Hills:
    """They begin `rim` metres from `centre`, and leave a valley along `river_z`."""

    def __init__(self, centre: Floats, rim: float, river_z: float, seed: int, level: float) -> None:
        self._centre, self._level = centre, level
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
            terms.solid(Shape(kind="ground", at=(0.0, level + FLOOR * cell, 0.0))),
            terms.octaves(ridges, instance),
        ]
        axis = level + (VALLEY_RADIUS + VALLEY_FLOOR) * cell
        west, east = (-self._outer, axis, river_z), (self._outer, axis, river_z)
        radius, blend = VALLEY_RADIUS * cell, VALLEY_BLEND * cell
        parts.append(
            terms.solid(Shape(kind="capsule", op="subtract", at=west, to=east, radius=radius, blend=blend))
        )
        every = np.concatenate(parts)
        self._solid = Solid(every[every["detail"] >= DETAIL_CELLS * cell], instance, int(FIELDS))
        self._top = FLOOR * cell + float(parts[1]["weight"].sum())

    def recipes(self) -> list[Recipe]:
        (x, z), y = self._centre - self._outer, self._level + LOWEST_CORE * self._cell
        side, pieces = CHUNK_CELLS * self._cell, [ChunkPiece(self._solid, self._solid.terms)]
        return [
            Recipe(Chunk((x + column * side, y, z + row * side), self._cell), pieces, pieces[0].terms[:0])
            for column, row in product(range(CHUNKS_ACROSS), repeat=2)
        ]

    def batch(self) -> Batch:
        """For queries, which have no GPU: the vertices of the upright edges, joined as a height field."""
        cell, count = self._cell, CHUNKS_ACROSS * CHUNK_CELLS + 1
        x, z = (self._centre - self._outer)[:, None] + np.indices((count, count)).reshape(2, -1) * cell
        y = self._level + (LOWEST_CORE + np.arange(-2, math.ceil(self._top / cell) + 2)) * cell
        values = self._solid.values(np.stack(np.broadcast_arrays(x[:, None], y, z[:, None]), axis=-1))
        below = np.maximum((values > 0).sum(axis=1, keepdims=True) - 1, 0)
        inside, outside = np.take_along_axis(values, below + np.array([0, 1]), axis=1).T
        heights = np.where(inside > 0, y[below[:, 0]] + cell * inside / (inside - outside), y[0])
        quads = grid_quads(np.column_stack([x, heights, z]).reshape(count, count, 3))
        base = np.insert(self._centre, 1, y[0])
        size = np.array([2 * self._outer, y[-1] - y[0], 2 * self._outer])
        part = faces((quads[quads[..., 1].max(axis=1) > self._level] - base) / size, self._solid.material)
        return Batch(
            place([base], size=size, id=self._solid.instance, label=Label.GROUND), [Level(fit([part]))]
        )


def hills_around(corners: Floats, lattice: Lattice, seed: int, ground: Ground) -> Hills:
    """Beyond every building's corners, (x, z), and beyond the lattice's even cells."""
    centre = np.round([(axis.min() + axis.max()) / 2 for axis in corners.T])
    rim = max(float(np.hypot(*(corners - centre).T).max()) + MARGIN, NEAREST_RIM)
    river_z = float(lattice.river(0) - lattice.meander(0))
    return Hills(centre, max(rim, lattice.reach * SPACING), river_z, seed, ground.span[0])
