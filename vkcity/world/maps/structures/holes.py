"""The holes that cuttings and the mouths of tunnels need in the ground, and the walls that line them."""

from collections.abc import Iterator

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask
from vkcity.model.plane import Points, lift, pairs, unit
from vkcity.world.ground import covers
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer, as_points
from vkcity.world.maps.ground.retaining import RETAINING_WALL
from vkcity.world.maps.ground.surroundings import outline_edges
from vkcity.world.maps.roads.stretches import as_lines
from vkcity.world.maps.structures.masonry import BODY_TOP, FOOTING, PROUD
from vkcity.world.maps.structures.pieces import CEILING, OVERHEAD, PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.plates import ONE_DECK, PieceForm
from vkcity.world.maps.structures.quads import FaceDetail, Quads

SEAM = 0.02  # The ground reaches this far into its holes.
OVERLAP = 0.2  # Metres on each side of a mouth.
SPECK = 1.0  # Square metres.
LINING_STEP = 2.0
OUTSIDE = 0.5  # Metres from a hole at which the ground beyond it is measured.


def find_holes(pieces: Pieces) -> MapLayer:
    """Their edges lie within walls. No hole takes away a road that passes over a tunnel or under a deck."""
    sunk = np.flatnonzero(pieces.is_sunk)
    outlines = shapely.buffer(pieces.outlines(PARAPET_WIDTH / 2, pieces.is_sunk), SEAM, join_style="mitre")
    roads = np.flatnonzero((pieces.form == PieceForm.AT_GRADE) & pieces.is_road)
    hole, road = shapely.STRtree(pieces.paved[roads]).query(outlines, "intersects")
    road, rise = roads[road], pieces.middles[roads[road], 1] - pieces.middles[sunk[hole], 1]
    is_over = (rise > CEILING) & (pieces.form[sunk[hole]] == PieceForm.TUNNEL)
    passes = is_over | (rise < -OVERHEAD)
    spared = np.where(is_over, pieces.paved[road], pieces.carriageways[road])
    for each in np.unique(hole[passes]):
        own = spared[passes & (hole == each)]
        outlines[each] -= shapely.union_all(shapely.buffer(own, SEAM, join_style="mitre"))
    if pieces.uneven:  # Roads on hills are drawn apart from the ground, of which no sliver may cross a mouth.
        outlines = np.append(outlines, mouths(pieces))
    whole = shapely.disjoint_subset_union_all(outlines).buffer(-2 * SEAM, join_style="mitre")
    parts = shapely.get_parts(whole.simplify(SEAM))
    return MapLayer(np.array([*map(_without_specks, parts[shapely.area(parts) > 0])], object))


def mouths(pieces: Pieces) -> Geometries:
    """A strip across each road where it runs from the ground into a hole."""
    is_mouth = (pieces.is_sunk & pieces.is_road).repeat(4) & (pieces.across == PieceForm.AT_GRADE)
    return shapely.buffer(as_lines(pieces.points[pieces.edges[is_mouth]]), OVERLAP, cap_style="flat")


def _without_specks(hole: shapely.Polygon) -> shapely.Polygon:
    """Without the islands of ground that are too small to have anything under them."""
    islands = [ring for ring in hole.interiors if shapely.Polygon(ring).area > SPECK]
    return shapely.Polygon(hole.exterior, islands)


def linings(pieces: Pieces, holes: MapLayer, ground: Ground) -> Iterator[Quads]:
    """Walls round each hole, between the ground and the road or the roof in it. Most lie within others."""
    ends, piece, floors = _rims(pieces, holes)
    tops = ground.under(ends) + covers.KERB_HEIGHT + PROUD
    is_step = np.ptp(tops, axis=1) > LINING_STEP / 2  # The ground has a wall of its own there.
    tops[is_step] = tops[is_step].max(axis=1, keepdims=True)
    is_dug = (tops - floors).max(axis=1) > 2 * covers.KERB_HEIGHT + pieces.uneven
    yield _walls(ends, np.minimum(floors, tops), tops, piece, is_dug)

    # Where the ground falls away from a hole, a wall faces outwards, unless it would stand in a road.
    feet = ground.under(ends - 1j * OUTSIDE * unit(np.diff(ends))).min(axis=1, keepdims=True) - FOOTING
    is_raised = (feet < floors - ONE_DECK)[:, 0] & (pieces.form[piece] != PieceForm.TUNNEL)
    edge, below, rise = pieces.on_carriageways.over(ends.mean(axis=1), floors[:, 0])
    is_raised[edge[(rise < -ONE_DECK) & pieces.is_road[below] & ~pieces.is_buried[below]]] = False
    yield _walls(ends[:, ::-1], feet, floors + BODY_TOP, piece, is_raised)


def _rims(pieces: Pieces, holes: MapLayer) -> tuple[Points, Indices, Floats]:
    """Short edges round the holes: their ends, the highest piece at each, and its road's or ceiling's y."""
    ends = outline_edges(shapely.orient_polygons(shapely.segmentize(holes.shapes, LINING_STEP)))
    held, middles = pieces.is_sunk | (pieces.form == PieceForm.TUNNEL), ends.mean(axis=1)
    outlines = shapely.STRtree(pieces.outlines(PARAPET_WIDTH, held))
    edge, piece = outlines.query(as_points(middles), "dwithin", 4 * SEAM)
    piece = np.flatnonzero(held)[piece]
    # A wall goes down to a tunnel's road where it runs along its side, and not across it.
    is_across = np.bincount(edge, shapely.intersects_xy(pieces.paved[piece], *pairs(middles[edge]).T)) > 0
    is_roofed = is_across[edge] & (pieces.form[piece] == PieceForm.TUNNEL)
    floors = pieces.height_at(piece, middles[edge]) + CEILING * is_roofed
    order = np.argsort(-floors, kind="stable")
    highest = order[np.unique(edge[order], return_index=True)[1]]
    return ends[edge[highest]], piece[highest], floors[highest, None]


def _walls(ends: Points, bottoms: Floats, tops: Floats, piece: Indices, shown: Mask) -> Quads:
    corners = np.hstack([lift(ends, bottoms), lift(ends, tops)[:, ::-1]])
    return Quads(corners[shown], piece[shown], RETAINING_WALL, detail=FaceDetail.BULK)
