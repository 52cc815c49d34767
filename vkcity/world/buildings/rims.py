"""Parapets, cornices and strips of light: profiles swept round the edges of flat roofs."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.builder import PRIMARY, SECONDARY, fan, make_vertices, squeeze_normals
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import Polygons, quarter_turn
from vkcity.util.hashing import choose, uniform
from vkcity.world.buildings.extrusion import RIGHT_CORNER, UPPER_CORNER, local_outlines
from vkcity.world.buildings.masses import Masses, dot, triples
from vkcity.world.buildings.outlines import rectangle
from vkcity.world.buildings.records import Family
from vkcity.world.buildings.styles import MASONRY_FACADES, trim_material

THICKNESS = 0.3
LONGEST_MITRE = 1.5  # In multiples of the step in or out.
STRAIGHT = 0.3  # The sine of the least turn that is mitred as a corner.
LIGHT_COLOURS = (0xFFE2B0, 0xF4F8FF, 0x58B0FF, 0x40E8D0, 0xFF5A48, 0xD070FF)
LIGHT_ODDS = (6, 5, 2.5, 0.5, 0.7, 0.3)
LEAST_ROOF = 30.0  # Square metres: a smaller one has no parapet.


class Rim(NamedTuple):
    # (Metres out from the wall, metres up from the roof), up the outside and down the inside. Each step
    # is level or upright. Over a blank wall, where a neighbour may stand, nothing steps out.
    profile: tuple[tuple[float, float], ...]
    materials: tuple[int, ...]  # Of each step: PRIMARY is the wall's, SECONDARY the trim's.
    until: float

    @property
    def overhang(self) -> float:
        return max(out for out, _ in self.profile)

    @property
    def height(self) -> float:
        return max(up for _, up in self.profile)


PARAPET = Rim(((0, 0), (0, 0.9), (-THICKNESS, 0.9), (-THICKNESS, 0)), (PRIMARY, SECONDARY, PRIMARY), 470)
CORNICE = Rim(
    ((0, 0), (0, 0.45), (0.4, 0.45), (0.4, 0.9), (-THICKNESS, 0.9), (-THICKNESS, 0)),
    (PRIMARY, SECONDARY, SECONDARY, SECONDARY, PRIMARY),
    420,
)
LIGHT_STRIP = Rim(
    ((0, 0), (0, 1.2), (-THICKNESS, 1.2), (-THICKNESS, 0)), (SECONDARY, SECONDARY, PRIMARY), 2200
)


def rim_batches(masses: Masses, bare: Indices) -> Iterator[Batch]:
    """Rims round the flat roofs of shapes that have floors, except those listed in `bare`."""
    edged = masses.is_flat & (masses.floors > 0) & (masses.width * masses.depth > LEAST_ROOF)
    edged[bare] = False
    masonry = np.isin(masses.facade, MASONRY_FACADES)
    on_street = (masses.support < 0) | (masses.family == Family.SETBACK_TOWER)
    corniced = edged & masonry & on_street & (masses.is_rectangle | ~masses.is_tower)
    lit = edged & ~masonry & (masses.top_above_ground > np.maximum(0.55 * masses.height, 70))
    lit &= uniform(masses.id, "light strips") < masses.height / 330
    for rim, wanted in ((PARAPET, edged & ~corniced & ~lit), (CORNICE, corniced), (LIGHT_STRIP, lit)):
        for rectangles in (True, False):
            shapes = np.flatnonzero(wanted & (masses.is_rectangle == rectangles))
            if len(shapes):
                yield _batch(masses, shapes, rim, rectangles)


def _batch(masses: Masses, shapes: Indices, rim: Rim, rectangles: bool) -> Batch:
    margin = rim.overhang if rectangles else LONGEST_MITRE * max(rim.overhang, THICKNESS)
    instances = masses.cover(shapes, masses.top[shapes], rim.height, margin)
    ids = masses.id[shapes]
    instances["material"][:, 0] = masses.blank_material[shapes]
    if rim is LIGHT_STRIP:
        colours = choose(ids, "light", LIGHT_COLOURS, LIGHT_ODDS)
        instances["material"][:, 1] = pack_material(Pattern.LAMP, colours)
    else:
        instances["material"][:, 1] = trim_material(ids, masses.facade[shapes])
    if rectangles:
        instances["mesh"] = masses.blank_sides[shapes] if rim.overhang else 0
        return Batch(instances, [Level(_rectangle_meshes(rim), rim.until)])
    instances["mesh"] = np.arange(len(shapes))
    return Batch(instances, [Level(_own_meshes(masses, shapes, rim, instances["size"][:, ::2]), rim.until)])


@cache
def _rectangle_meshes(rim: Rim) -> Meshes:
    """A mesh for each value of `Masses.blank_sides`."""
    squares = Polygons.alike(rectangle(np.ones(16), np.ones(16)))
    free = (np.arange(16)[:, None] >> np.arange(4)).ravel() & 1 == 0
    corners = np.repeat(squares.points[:, None], len(rim.profile), axis=1)
    vertices = _sweep(squares, rim, corners, squares.normals)
    offsets = _steps(squares, rim, free) - 2 * rim.overhang * corners
    vertices["offset"][..., :3:2] = _by_corner(squares, offsets)
    return _meshes(squares, vertices)


def _own_meshes(masses: Masses, shapes: Indices, rim: Rim, sizes: NDArray) -> Meshes:
    outlines = local_outlines(masses, shapes)
    sizes = sizes[outlines.owner]
    free = masses.buildings.bays[masses.outlines.edges_of(shapes)] > 0
    corners = (outlines.points[:, None] + _steps(outlines, rim, free)) / sizes[:, None]
    vertices = _sweep(outlines, rim, np.clip(corners, -0.5, 0.5), squeeze_normals(outlines.normals, sizes))
    vertices["cell"][..., 0] = outlines.lengths.astype(np.float16)[:, None, None]
    vertices["cell"][..., 1] = np.float16(rim.height)
    return _meshes(outlines, vertices)


def _steps(outlines: Polygons, rim: Rim, free: Mask) -> Floats:
    """P x K x 2 mitred offsets in metres, for each outline point and each point of the profile."""
    out = np.array(rim.profile)[:, 0]
    after = np.where(free[:, None], out, np.minimum(out, 0))[..., None]
    before = after[outlines.preceding]
    leaving = outlines.normals[:, None]
    arriving = leaving[outlines.preceding]
    sine = dot(quarter_turn(arriving), leaving)[..., None]
    cornered = np.abs(sine) > STRAIGHT
    mitre = (after * quarter_turn(arriving) - before * quarter_turn(leaving)) / np.where(cornered, sine, 1)
    steps = np.where(cornered, mitre, np.minimum(before, after) * (arriving + leaving) / 2)
    longest = LONGEST_MITRE * np.maximum(np.abs(out), 1e-9)
    return steps / np.maximum(np.sqrt(dot(steps, steps)) / longest, 1)[..., None]


def _by_corner(outlines: Polygons, values: NDArray) -> NDArray:
    """Gathers P x K values, by outline and profile point, to the corners of P x (K - 1) quads."""
    ends = np.stack([values[outlines.following], values], axis=1)
    return ends[:, RIGHT_CORNER, np.arange(values.shape[1] - 1)[:, None] + UPPER_CORNER]


def _sweep(outlines: Polygons, rim: Rim, corners: NDArray, normals: NDArray) -> Records:
    out, up = np.array(rim.profile).T
    heights = up[np.arange(len(up) - 1)[:, None] + UPPER_CORNER] / rim.height
    level = triples(0, -np.sign(np.diff(out))[:, None], 0)
    quads = make_vertices(triples(0, heights, 0), level, np.array(rim.materials)[:, None])
    quads["uv"][..., 0], quads["uv"][..., 1] = RIGHT_CORNER, heights
    vertices = quads[None].repeat(len(corners), axis=0)
    vertices["position"][..., ::2] = _by_corner(outlines, corners.astype(np.float32))
    facing = normals[:, None] * np.sign(np.diff(up))[:, None]
    vertices["normal"][..., :3:2] = facing.astype(np.float16)[:, :, None]
    return vertices


def _meshes(outlines: Polygons, vertices: Records) -> Meshes:
    owners = outlines.owner.repeat(2 * vertices.shape[1])
    return Meshes.grouped(vertices.ravel(), fan(vertices.size // 4, 4), owners, len(outlines))
