"""A mesh of its own for each shape that is not a rectangle."""

import numpy as np

from vkcity.arrays import Floats, Indices
from vkcity.model.builder import PRIMARY, SECONDARY, Part, combine, flat_faces, make_vertices, squeeze_normals
from vkcity.model.materials import Facade, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import Polygons
from vkcity.model.triangulation import triangulate
from vkcity.world.buildings.masses import Masses, triples

BLANK = int(pack_material(Pattern.PRIMARY | Facade.BLANK))
# A wall's corners, counter-clockwise from outside. An edge runs from right to left as seen from there.
RIGHT_CORNER = np.array([0, 1, 1, 0])
UPPER_CORNER = np.array([0, 0, 1, 1])


def local_outlines(masses: Masses, shapes: Indices) -> Polygons:
    """These shapes' outlines, each in the frame of its own bounding box: metres from the centre."""
    outlines = masses.outlines
    return Polygons(masses.local, outlines.ring_starts, outlines.polygon_starts).take(shapes)


def extrude(masses: Masses, shapes: Indices) -> Meshes:
    """Walls and a flat roof for each shape. A wall's uv counts its bays and floors, or 1 if it has none."""
    outlines = local_outlines(masses, shapes)
    shape = shapes[outlines.owner]
    sizes = np.stack([masses.width[shape], masses.depth[shape]], axis=1)
    unit = np.clip(outlines.points / sizes, -0.5, 0.5)
    bays = masses.buildings.bays[masses.outlines.edges_of(shapes)]
    floors, first_floor = masses.floors[shape], masses.buildings.shapes["first_floor"][shape]
    across, up = np.maximum(bays, 1), np.maximum(floors, 1)

    x, z = np.stack([unit[outlines.following].T, unit.T], axis=2)[..., RIGHT_CORNER]
    normals = np.insert(squeeze_normals(outlines.normals, sizes), 1, 0, axis=1)
    uv = np.stack([across[:, None] * RIGHT_CORNER, first_floor[:, None] + up[:, None] * UPPER_CORNER], axis=2)
    cell = np.stack([outlines.lengths / across, (masses.top - masses.bottom)[shape] / up], axis=1)
    walls = flat_faces(triples(x, UPPER_CORNER, z), normals, np.where(bays > 0, PRIMARY, BLANK), uv, cell)
    roof = flat_roof(outlines, unit, 1)
    owners = np.concatenate([outlines.owner.repeat(2), outlines.owner[roof.triangles[:, 0]]])
    return Meshes.grouped(*combine([walls, roof]), owners, len(shapes))


def flat_roof(outlines: Polygons, unit: Floats, y: float) -> Part:
    """Upward-facing triangles that fill the outlines at height `y`. `unit` is their unit-box (x, z)."""
    vertices = make_vertices(np.insert(unit, 1, y, axis=1), (0, 1, 0), SECONDARY, unit * (1, -1) + 0.5)
    return Part(vertices, triangulate(outlines)[:, ::-1])
