"""The walls that carry a ground floor down to sloping ground."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.model.faces import Faces
from vkcity.model.instances import STANDARD_PIXEL, Batch, Layer
from vkcity.model.materials import Facade, Label, Pattern, pack_material
from vkcity.model.plane import Points, from_pairs, lerp, lift, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import choose
from vkcity.world.buildings.distant import SWAP_DISTANCE
from vkcity.world.buildings.extrusion import RIGHT_CORNER, UPPER_CORNER
from vkcity.world.buildings.masses import Masses, dot
from vkcity.world.buildings.records import OPENING, Family
from vkcity.world.city.lots import Zone
from vkcity.world.city.parcels import RULES
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, solid

FOOTING = 1.0  # Metres that a plinth goes on below the lowest ground that was measured along it.
LEAST_BASE = 0.4  # Metres of stone under the lowest row of windows.
STONE_COLOURS = (0x9A948A, 0x8C867C, 0xA59C8C, 0x7E7A74)
UNTIL = np.array([700.0, 2100.0, np.inf])  # A plinth ends at the first of these where it is under a pixel.
IN_A_YARD = (Family.DETACHED_HOUSE, Family.WAREHOUSE)
WALL_TO_WALL = (Family.STREET_BLOCK, Family.ROW_HOUSE)
LEDGE = float(RULES["setback"][Zone.TOWER])  # Metres from any other family's front to its terrace's edge.
PANEL_DEPTH = 0.05  # Metres in front of the wall that a panel covers.
END_MARGIN = 0.3  # Metres from a wall's end at which the ground is measured, short of the next terrace.
SILL = 0.6  # Metres of ground that may stand against a wall, under its windows.
PARALLEL = 0.999  # A cosine.


def plinth_batches(masses: Masses) -> Iterator[Batch]:
    """Stone under each shape that stands on the ground, with windows where a whole floor is clear of it."""
    lines, outlines = masses.buildings.ground_lines, masses.outlines
    if lines is None:
        return
    if (openings := masses.buildings.openings) is None:
        openings = np.zeros(len(lines), OPENING)
    is_open = openings["shares"][:, 1] > 0
    highest = np.maximum(lines[:, 1], np.where(is_open, openings["top"], -np.inf))  # No window is lower.
    depths = masses.bottom - np.minimum.reduceat(lines[:, 0], masses.first_edge)
    steps = np.searchsorted(UNTIL, depths / STANDARD_PIXEL)
    for step, until in enumerate(UNTIL):
        shapes = np.flatnonzero(masses.buildings.is_grounded & (steps == step))
        if not len(shapes):
            continue
        edges = outlines.edges_of(shapes)
        shape, bays = outlines.owner[edges], masses.buildings.bays[edges]
        top, pitch = masses.bottom[shape], masses.of_building("floor_height")[shape]
        rows = np.where(bays > 0, (top - LEAST_BASE - highest[edges]) // pitch, 0).clip(0)
        sill, bottom = top - rows * pitch, np.minimum(top, lines[edges, 0]) - FOOTING
        ends = from_pairs(outlines.points)[np.stack([outlines.following[edges], edges], axis=1)]
        facade = pack_material(masses.facade[shape], masses.of_building("colour")[shape])
        group = np.searchsorted(shapes, shape)
        above = _walls(ends, sill, top, facade, bays.clip(1), rows.clip(1))._replace(group=group)
        wall, ends, bottom = _round_openings(ends, bottom, sill, openings[edges])
        below = _walls(ends, bottom, sill[wall], _stone(masses.id[shape[wall]]), 1, 1)
        faces = [below._replace(group=group[wall]), above.take(rows > 0)]
        batch = solid(Surfaces(masses.id[shapes], [faces]), Label.BUILDING, until)
        yield replace(batch, layers=Layer.SOLID | Layer.CASTER)


def _round_openings(
    ends: Points, bottom: Floats, top: Floats, openings: Records
) -> tuple[Indices, Points, Floats]:
    """The panels before, over and after each wall's opening: the wall of each, its ends and its bottom."""
    shares = np.column_stack([np.zeros(len(ends)), openings["shares"], np.ones(len(ends))])
    bottoms = np.column_stack([bottom, np.maximum(bottom, openings["top"]), bottom])
    wall, panel = np.nonzero((np.diff(shares) > 1e-6) & (bottoms < top[:, None]))
    spans = shares[wall[:, None], panel[:, None] + (1, 0)]
    return wall, lerp(ends[wall, 1:], ends[wall, :1], spans), bottoms[wall, panel]


def terrace_batches(masses: Masses, ground: Ground) -> Iterator[Batch]:
    """Panels for generated buildings, whose terraces carry them down to a sloping street in bare stone.

    They step with the ground, bay by bay: windows where a whole floor is clear of it, and stone over a floor
    whose windows it would cut.
    """
    if ground.is_level:
        return
    outlines, bays = masses.outlines, masses.buildings.bays
    fills_lot = masses.buildings.is_grounded & (masses.floors > 0) & ~np.isin(masses.family, IN_A_YARD)
    walls = np.flatnonzero(fills_lot[outlines.owner] & (bays > 0))
    wall, first, count, floors = _steps(masses, walls, ground)
    edges, is_buried = walls[wall], floors > 0
    shape = outlines.owner[edges]
    door_walls = masses.of_building("entrance_edge")[shape]
    is_front = dot(outlines.normals[edges], outlines.normals[door_walls]) > PARALLEL
    out = PANEL_DEPTH + LEDGE * (is_front & ~is_buried & ~np.isin(masses.family[shape], WALL_TO_WALL))
    shares = np.stack([first + count, first], axis=1) / bays[edges, None]
    start = from_pairs(outlines.points[edges] + outlines.normals[edges] * out[:, None])
    ends = start[:, None] + from_pairs(outlines.edges[edges])[:, None] * shares
    floor, rise = masses.bottom[shape], floors * masses.of_building("floor_height")[shape]
    facade = pack_material(masses.facade[shape], masses.of_building("colour")[shape])
    materials = np.where(is_buried, _stone(masses.id[shape]), facade)
    faces = _walls(ends, floor + rise.clip(max=0), floor + rise.clip(0), materials, count, np.abs(floors))
    untils = np.array([SWAP_DISTANCE.get(family, UNTIL[1]) for family in Family])[masses.family[shape]]
    ids, group = np.unique(masses.id[shape], return_inverse=True)
    for until in np.unique(untils):
        own = faces._replace(group=group).take(untils == until)
        yield replace(solid(Surfaces(ids, [[own]]), Label.BUILDING, until), layers=Layer.SOLID)


def _steps(masses: Masses, walls: Indices, ground: Ground) -> tuple[Indices, Indices, Indices, Floats]:
    """Runs of bays: each one's index in `walls`, first bay, number of bays, and floors that the ground cuts.

    Floors that are clear of the ground below the door count as negative. Runs with neither are left out.
    """
    outlines, bays = masses.outlines, masses.buildings.bays[walls].astype(np.intp)
    shape, way = outlines.owner[walls], from_pairs(outlines.edges[walls])
    start = from_pairs(outlines.points[walls] + outlines.normals[walls] * (LEDGE + 2 * PANEL_DEPTH))
    floor, pitch = masses.bottom[shape] - KERB_HEIGHT, masses.of_building("floor_height")[shape]

    def floors_at(wall: Indices, shares: Floats) -> Floats:
        inside = END_MARGIN / np.abs(way[wall])
        rise = ground.under(start[wall] + way[wall] * shares.clip(inside, 1 - inside)) - floor[wall]
        return np.ceil((rise - SILL).clip(0) / pitch[wall]) - (-rise - LEAST_BASE).clip(0) // pitch[wall]

    stepped = floors_at(np.arange(len(walls)), np.array([[0.0], [1.0]])).any(axis=0)
    wall, bay = spread(bays * stepped)
    floors = floors_at(wall, (bay + np.array([[0], [1]])) / bays[wall]).max(axis=0)
    door_wall, door_bay = (
        masses.of_building(name)[shape[wall]] for name in ("entrance_edge", "entrance_bay")
    )
    floors[(walls[wall] == door_wall) & (bay == door_bay)] = 0
    first = np.flatnonzero((bay == 0) | (np.diff(floors, prepend=0) != 0))
    count, kept = np.diff(first, append=len(bay)), floors[first] != 0
    return wall[first[kept]], bay[first[kept]], count[kept], floors[first[kept]]


def _stone(ids: Seeds) -> Seeds:
    return pack_material(Pattern.STONE | Facade.BLANK, choose(ids, "plinth", STONE_COLOURS))


def _walls(
    ends: Points, bottom: Floats, top: Floats, materials: ArrayLike, bays: ArrayLike, floors: ArrayLike
) -> Faces:
    """Facades between N x 2 ends: the left one and the right one, as seen from outside."""
    corners = lift(ends[:, RIGHT_CORNER], np.stack([bottom, top], axis=1)[:, UPPER_CORNER])
    counts = np.stack(np.broadcast_arrays(bays, floors, top)[:2], axis=1)
    # Floors are numbered from 1, since a facade's floor 0 has the door and the shops.
    uv = counts[:, None] * np.stack([RIGHT_CORNER, UPPER_CORNER], axis=1) + (0, 1)
    way = ends[:, 1] - ends[:, 0]
    cell = np.stack([np.abs(way), top - bottom], axis=1) / counts
    return Faces(corners, materials, 0, lift(1j * unit(way), 0), uv, cell)
