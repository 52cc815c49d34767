"""A mesh of its own for each shape that is not a rectangle."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices
from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.model.materials import Facade, Pattern, pack_material
from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.model.polygons import Polygons, quarter_turn, spread, starts_of
from vkcity.world.buildings.masses import Masses, dot

BLANK = int(pack_material(Pattern.PRIMARY | Facade.BLANK))
QUAD = np.array([(0, 1, 2), (0, 2, 3)])
# A wall's corners, counter-clockwise from outside. An edge runs from right to left as seen from there.
RIGHT_CORNER = np.array([0, 1, 1, 0])
UPPER_CORNER = np.array([0, 0, 1, 1])
VERTICES_PER_EDGE = 5  # Four of its wall, and one of the roof.


def local_outlines(masses: Masses, shapes: Indices) -> Polygons:
    """These shapes' outlines, in metres from the middles of their own boxes."""
    outlines = masses.outlines
    return Polygons(masses.local, outlines.ring_starts, outlines.polygon_starts).take(shapes)


def unit_normals(normals: NDArray, sizes: NDArray) -> NDArray:
    """The normals that become these when the unit box is stretched to these sizes."""
    squeezed = normals * sizes
    return squeezed / np.maximum(np.sqrt(dot(squeezed, squeezed)), 1e-9)[:, None]


def extrude(masses: Masses, shapes: Indices) -> Meshes:
    """Walls and a flat roof for each shape. A wall's uv counts its bays and floors, or 1 if it has none."""
    outlines = local_outlines(masses, shapes)
    shape = shapes[outlines.owner]
    sizes = np.stack([masses.width[shape], masses.depth[shape]], axis=1)
    unit = np.clip(outlines.points / sizes, -0.5, 0.5)
    bays = masses.buildings.bays[masses.outlines.edges_of(shapes)]
    floors, first_floor = masses.floors[shape], masses.buildings.shapes["first_floor"][shape]
    across, up = np.maximum(bays, 1), np.maximum(floors, 1)

    vertices = np.zeros((len(unit), VERTICES_PER_EDGE), VERTEX)
    walls, roof = vertices[:, :4], vertices[:, 4]
    ends = np.stack([unit[outlines.following], unit], axis=1)
    walls["position"][..., ::2], walls["position"][..., 1] = ends[:, RIGHT_CORNER], UPPER_CORNER
    walls["normal"][..., :3:2] = unit_normals(outlines.normals, sizes).astype(np.float16)[:, None]
    walls["uv"][..., 0] = across[:, None] * RIGHT_CORNER
    walls["uv"][..., 1] = first_floor[:, None] + up[:, None] * UPPER_CORNER
    cell = np.stack([outlines.lengths / across, (masses.top - masses.bottom)[shape] / up], axis=1)
    walls["cell"] = cell.astype(np.float16)[:, None]
    walls["material"] = np.where(bays > 0, PRIMARY, BLANK)[:, None]
    roof["position"][:, ::2], roof["position"][:, 1], roof["normal"][:, 1] = unit, 1, 1
    roof["uv"], roof["material"] = unit * (1, -1) + 0.5, SECONDARY

    lids = triangulate(outlines)[:, ::-1] * VERTICES_PER_EDGE + 4
    sides = (np.arange(len(unit))[:, None, None] * VERTICES_PER_EDGE + QUAD).reshape(-1, 3)
    return split(vertices.ravel(), np.concatenate([sides, lids]), outlines.point_starts * VERTICES_PER_EDGE)


def split(vertices: NDArray[np.void], triangles: Indices, vertex_starts: Indices) -> Meshes:
    """A mesh for each stretch of the vertices, with the triangles that use it."""
    mesh = np.searchsorted(vertex_starts, triangles[:, 0], side="right") - 1
    table = np.zeros(len(vertex_starts) - 1, MESH)
    table["index_count"] = 3 * np.bincount(mesh, minlength=len(table))
    table["first_index"], table["first_vertex"] = starts_of(table["index_count"])[:-1], vertex_starts[:-1]
    indices = (triangles - vertex_starts[mesh, None]).take(np.argsort(mesh, kind="stable"), axis=0)
    return Meshes(vertices, indices.astype(np.uint32).ravel(), table)


def triangulate(polygons: Polygons) -> Indices:
    """T x 3 points that tile the polygons, wound as their outlines are."""
    starts = polygons.point_starts
    turns = dot(quarter_turn(polygons.edges[polygons.preceding]), polygons.edges)
    convex = np.minimum.reduceat(turns, starts[:-1]) > 0  # A hole's corners turn the other way.
    fan, step = spread((np.diff(starts) - 2) * convex)
    triangles = [starts[fan, None] + np.stack([0 * step, step + 1, step + 2], axis=1)]
    if not convex.all():
        triangles.append(_cut_ears(polygons, np.flatnonzero(~convex)))
    return np.concatenate(triangles)


def _cut_ears(polygons: Polygons, chosen: Indices) -> Indices:
    from mapbox_earcut import triangulate_float64

    starts, rings = polygons.point_starts.tolist(), polygons.polygon_starts.tolist()
    ring_owner = spread(np.diff(rings))[0]
    ring_ends = (polygons.ring_starts[1:] - polygons.point_starts[ring_owner]).astype(np.uint32)
    cut = [
        triangulate_float64(polygons.points[starts[p] : starts[p + 1]], ring_ends[rings[p] : rings[p + 1]])
        for p in chosen.tolist()
    ]
    firsts = np.repeat(polygons.point_starts[chosen], [len(corners) for corners in cut])
    return (np.concatenate(cut) + firsts).reshape(-1, 3)
