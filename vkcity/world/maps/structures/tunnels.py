"""The roofs, portals and lamps of tunnels. Their walls are swept along the kerbs, as parapets are."""

from collections.abc import Iterator

import numpy as np
import shapely

from vkcity.arrays import Records
from vkcity.model.materials import IN_TUNNEL, Pattern, pack_material
from vkcity.model.plane import dot, from_pairs, lerp, unit
from vkcity.world.buildings.plinths import FOOTING
from vkcity.world.buildings.records import OPENING, Buildings
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.maps.roads.stretches import as_lines
from vkcity.world.maps.structures.kerbs import Runs
from vkcity.world.maps.structures.pieces import CEILING, PARAPET_WIDTH, ROOF, Pieces
from vkcity.world.maps.structures.plates import ONE_DECK, PieceForm
from vkcity.world.maps.structures.quads import (
    CONCRETE,
    FaceDetail,
    Quads,
    blocks,
    flanks,
    rectangles,
    tops,
    undersides,
)

SOFFIT = pack_material(Pattern.FLAT_ROOF, 0x5C5A56) | IN_TUNNEL
LAMP = pack_material(Pattern.LAMP, 0xFFE0B0) | IN_TUNNEL
LAMP_LENGTH, LAMP_HEIGHT, LAMP_WIDTH = 1.5, 0.1, 0.3
LAMP_ROWS = (0.2, 0.8)  # Shares of the carriageway's width.
PORTAL_THICKNESS, PORTAL_LIP, PORTAL_PARAPET = 0.6, 0.1, 0.95


def tunnels(pieces: Pieces) -> Iterator[Quads]:
    is_roofed = pieces.form == PieceForm.TUNNEL
    plan, y = pieces.widened(PARAPET_WIDTH), pieces.heights[pieces.vertex]
    yield undersides(is_roofed, plan, y + CEILING, SOFFIT)
    yield tops(is_roofed, plan, y + ROOF)
    # Where there is cover, its sides reach up to the ceiling of any tunnel that lies against it.
    crest = (pieces.ground - pieces.uneven)[pieces.vertex].clip(y + ROOF, y + CEILING + ONE_DECK)
    sides = flanks(pieces, is_roofed, plan, y + CEILING, crest)
    yield sides._replace(material=np.where(pieces.is_buried[sides.piece], SOFFIT, CONCRETE))
    yield _portals(pieces)
    yield from _lamps(pieces)


def plinth_openings(pieces: Pieces, buildings: Buildings) -> Records:
    """An OPENING for each wall, over all the tunnels into which its plinth would reach."""
    outlines, lines = buildings.outlines, buildings.ground_lines
    assert lines is not None
    starts, ways = from_pairs(outlines.points), from_pairs(outlines.edges)
    is_roofed = pieces.form == PieceForm.TUNNEL
    walls = as_lines(starts[:, None] + ways[:, None] * (0, 1))
    plans = pieces.outlines(PARAPET_WIDTH / 2, is_roofed)
    plan, wall = shapely.STRtree(walls).query(plans, "intersects")
    piece = np.flatnonzero(is_roofed)[plan]
    ceilings = pieces.heights[pieces.vertex[piece]].max(axis=1) + CEILING
    reaches = np.flatnonzero(lines[wall, 0] - FOOTING < ceilings)
    crossings = shapely.intersection(walls[wall[reaches]], plans[plan[reaches]])
    coordinates, pair = shapely.get_coordinates(crossings, return_index=True)
    points, wall, piece = from_pairs(coordinates), wall[reaches[pair]], piece[reaches[pair]]
    shares = (dot(points - starts[wall], ways[wall]) / outlines.lengths[wall] ** 2).clip(0, 1)
    openings = np.zeros(len(walls), OPENING)
    openings[wall] = (1, 0), -np.inf
    np.minimum.at(openings["shares"][:, 0], wall, shares)
    np.maximum.at(openings["shares"][:, 1], wall, shares)
    np.maximum.at(openings["top"], wall, pieces.height_at(piece, points) + (CEILING + ROOF) / 2)
    return openings


def _portals(pieces: Pieces) -> Quads:
    """A wall over each mouth, which holds back the ground and guards its edge."""
    leads_out = (pieces.across >= 0) & (pieces.across != PieceForm.TUNNEL)
    runs = Runs.whole(pieces, (pieces.form == PieceForm.TUNNEL).repeat(4) & leads_out)
    ends = runs.place(pieces, runs.at_ends(pieces.margin) + PARAPET_WIDTH + PORTAL_LIP)
    y, forwards = runs.at_ends(pieces.heights), -1j * unit(np.diff(ends))
    plan = np.hstack([ends + forwards * PORTAL_LIP, ends[:, ::-1] - forwards * PORTAL_THICKNESS])
    crest = np.maximum(y + ROOF, runs.at_ends(pieces.ground) + KERB_HEIGHT).max(axis=1, keepdims=True)
    return blocks(runs.piece, plan, np.hstack([y, y[:, ::-1]]) + CEILING - PORTAL_LIP, crest + PORTAL_PARAPET)


def _lamps(pieces: Pieces) -> Iterator[Quads]:
    piece = np.flatnonzero((pieces.form == PieceForm.TUNNEL) & pieces.is_quad)
    corners = pieces.points[pieces.vertex[piece]]
    for share in LAMP_ROWS:
        start, end = lerp(corners[:, :2], corners[:, :1:-1], share).T
        plan = rectangles((start + end) / 2, unit(end - start), LAMP_LENGTH, LAMP_WIDTH)
        ceiling = pieces.height_at(piece[:, None], plan) + CEILING
        yield blocks(piece, plan, ceiling - LAMP_HEIGHT, ceiling)._replace(
            material=LAMP, detail=FaceDetail.TRIM
        )
