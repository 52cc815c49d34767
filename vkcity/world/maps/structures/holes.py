"""The holes that cuttings and the mouths of tunnels need in the ground, and the walls that line them."""

import numpy as np
import shapely

from vkcity.model.plane import lift, pairs
from vkcity.world.ground import covers
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.retaining import RETAINING_WALL
from vkcity.world.maps.ground.surroundings import outline_edges
from vkcity.world.maps.structures.masonry import PROUD
from vkcity.world.maps.structures.pieces import CEILING, PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.plates import PieceForm
from vkcity.world.maps.structures.quads import FaceDetail, Quads

SEAM = 0.02  # The ground reaches this far into its holes.
LINING_STEP = 2.0


def find_holes(pieces: Pieces) -> MapLayer:
    """Their edges lie within walls. No hole takes away a road that passes over a tunnel."""
    sunk = np.flatnonzero(pieces.is_sunk)
    outlines = shapely.buffer(pieces.outlines(PARAPET_WIDTH / 2, pieces.is_sunk), SEAM, join_style="mitre")
    roads = np.flatnonzero((pieces.form == PieceForm.AT_GRADE) & pieces.is_road)
    hole, road = shapely.STRtree(pieces.paved[roads]).query(outlines, "intersects")
    is_over = pieces.middles[roads[road], 1] > pieces.middles[sunk[hole], 1] + CEILING
    is_over &= pieces.form[sunk[hole]] == PieceForm.TUNNEL
    for each in np.unique(hole[is_over]):
        over = pieces.paved[roads[road[is_over & (hole == each)]]]
        outlines[each] -= shapely.union_all(shapely.buffer(over, SEAM, join_style="mitre"))
    whole = shapely.disjoint_subset_union_all(outlines).buffer(-2 * SEAM, join_style="mitre")
    parts = shapely.get_parts(whole.simplify(SEAM))
    return MapLayer(parts[shapely.area(parts) > 0])


def linings(pieces: Pieces, holes: MapLayer, ground: Ground) -> Quads:
    """Walls round each hole, from the ground down to the road or the roof in it. Most lie within others."""
    ends = outline_edges(shapely.orient_polygons(shapely.segmentize(holes.shapes, LINING_STEP)))
    held, middles = pieces.is_sunk | (pieces.form == PieceForm.TUNNEL), ends.mean(axis=1)
    outlines = shapely.STRtree(pieces.outlines(PARAPET_WIDTH, held))
    edge, piece = outlines.query(shapely.points(pairs(middles)), "dwithin", 4 * SEAM)
    piece = np.flatnonzero(held)[piece]
    bottom = pieces.height_at(piece, middles[edge]) + CEILING * (pieces.form[piece] == PieceForm.TUNNEL)
    order = np.argsort(-bottom, kind="stable")
    highest = order[np.unique(edge[order], return_index=True)[1]]
    ends, piece, bottom = ends[edge[highest]], piece[highest], bottom[highest, None]
    tops = ground.under(ends) + covers.KERB_HEIGHT + PROUD
    shown = (tops - bottom).max(axis=1) > 2 * covers.KERB_HEIGHT + pieces.uneven
    corners = np.hstack([lift(ends, np.minimum(bottom, tops)), lift(ends, tops)[:, ::-1]])
    return Quads(corners[shown], piece[shown], RETAINING_WALL, detail=FaceDetail.BULK)
