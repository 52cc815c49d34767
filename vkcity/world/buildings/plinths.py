"""The walls that carry a ground floor down to sloping ground."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices
from vkcity.model.faces import Faces
from vkcity.model.instances import STANDARD_PIXEL, Batch, Layer
from vkcity.model.materials import Facade, Label, Pattern, pack_material
from vkcity.model.plane import from_pairs, lift
from vkcity.util.hashing import choose
from vkcity.world.buildings.extrusion import RIGHT_CORNER, UPPER_CORNER
from vkcity.world.buildings.masses import Masses
from vkcity.world.ground.surfaces import Surfaces, solid

FOOTING = 1.0  # Metres that a plinth goes on below the lowest ground that was measured for it.
LEAST_BASE = 0.4  # Metres of stone under the lowest row of windows.
STONE_COLOURS = (0x9A948A, 0x8C867C, 0xA59C8C, 0x7E7A74)
UNTIL = np.array([700.0, 2100.0, np.inf])  # A plinth ends at the first of these where it is under a pixel.


def plinth_batches(masses: Masses) -> Iterator[Batch]:
    """Stone under each shape that stands on the ground, with windows where a whole floor is clear of it."""
    lines, outlines = masses.buildings.ground_lines, masses.outlines
    if lines is None:
        return
    depths = masses.bottom - np.minimum.reduceat(lines[:, 0], masses.first_edge)
    steps = np.searchsorted(UNTIL, depths / STANDARD_PIXEL)
    for step, until in enumerate(UNTIL):
        shapes = np.flatnonzero(masses.buildings.is_grounded & (steps == step))
        if not len(shapes):
            continue
        edges = outlines.edges_of(shapes)
        shape, bays = outlines.owner[edges], masses.buildings.bays[edges]
        top, pitch = masses.bottom[shape], masses.of_building("floor_height")[shape]
        rows = np.where(bays > 0, (top - LEAST_BASE - lines[edges, 1]) // pitch, 0).clip(0)
        sill, bottom = top - rows * pitch, np.minimum(top, lines[edges, 0]) - FOOTING
        stone = pack_material(Pattern.STONE | Facade.BLANK, choose(masses.id[shape], "plinth", STONE_COLOURS))
        facade = pack_material(masses.facade[shape], masses.of_building("colour")[shape])
        faces = [
            _walls(masses, edges, bottom, sill, stone, 1, 1),
            _walls(masses, edges, sill, top, facade, bays.clip(1), rows.clip(1)),
        ]
        below, above = (each._replace(group=np.searchsorted(shapes, shape)) for each in faces)
        batch = solid(Surfaces(masses.id[shapes], [[below, above.take(rows > 0)]]), Label.BUILDING, until)
        yield replace(batch, layers=Layer.SOLID | Layer.CASTER)


def _walls(
    masses: Masses,
    edges: Indices,
    bottom: Floats,
    top: Floats,
    materials: ArrayLike,
    bays: ArrayLike,
    floors: ArrayLike,
) -> Faces:
    outlines = masses.outlines
    ends = from_pairs(outlines.points)[np.stack([outlines.following[edges], edges], axis=1)]
    corners = lift(ends[:, RIGHT_CORNER], np.stack([bottom, top], axis=1)[:, UPPER_CORNER])
    counts = np.stack(np.broadcast_arrays(bays, floors, edges)[:2], axis=1)
    # Floors are numbered from 1, since a facade's floor 0 has the door and the shops.
    uv = counts[:, None] * np.stack([RIGHT_CORNER, UPPER_CORNER], axis=1) + (0, 1)
    cell = np.stack([outlines.lengths[edges], top - bottom], axis=1) / counts
    return Faces(corners, materials, 0, np.insert(outlines.normals[edges], 1, 0, axis=1), uv, cell)
