"""The piers under decks: evenly spaced, and clear of the roads and buildings below."""

from collections.abc import Iterator

import numpy as np
import shapely

from vkcity.arrays import Floats, Mask
from vkcity.model.plane import Points, cross, dot, lerp, unit
from vkcity.model.polygons import spread
from vkcity.world.ground.ground import Ground
from vkcity.world.maps.features import MapLayer, as_points
from vkcity.world.maps.roads.profiles import DECK_DEPTH
from vkcity.world.maps.structures.masonry import WET_FOOTING
from vkcity.world.maps.structures.pieces import ROOF, Pieces
from vkcity.world.maps.structures.plates import PieceForm, as_polygons
from vkcity.world.maps.structures.quads import Quads, blocks, rectangles

TRIED = (0.5, 0.15, 0.85)  # Shares of each piece.
SPAN, SAME_DECK = 24.0, 4.0  # The least distance between piers that lie within so many metres of one line.
SWEEP = np.exp(0.5j)  # Places are taken in order along this way, so that spans come out even.
END_SPAN = 9.0  # From an abutment.
ROOM = 0.8  # Between a pier and a carriageway.
THICKNESS = 1.0  # Of a column, in depths of its deck.
HEAD, EMBEDDED = 0.9, 0.3  # The depths of the cross-head under the girder, and within it.
COLUMN_PITCH, COLUMN_WIDTH = 8.0, 1.5  # Across the deck: in metres, and in thicknesses.
HEAD_WIDTH = 0.85  # Of the carriageway's.


def piers(pieces: Pieces, buildings: MapLayer, ground: Ground) -> Iterator[Quads]:
    """A cross-head under the girder, on one column or several."""
    piece = np.flatnonzero((pieces.form == PieceForm.DECK) & pieces.is_quad).repeat(len(TRIED))
    corners, shares = pieces.points[pieces.vertex[piece]], np.resize(TRIED, len(piece))
    left, right = lerp(corners[:, [0, 3]], corners[:, [1, 2]], shares[:, None]).T
    middles, headings, depth = (left + right) / 2, -1j * unit(right - left), DECK_DEPTH[pieces.way[piece]]
    widths, thickness = HEAD_WIDTH * np.abs(right - left), THICKNESS * depth
    soffit = pieces.height_at(piece, middles) - depth

    plans = as_polygons(rectangles(middles, headings, thickness + 2 * ROOM, widths))
    pier, below = shapely.STRtree(pieces.carriageways).query(plans, "intersects")
    height = pieces.height_at(below, middles[pier])
    in_the_way = (height < soffit[pier]) & (height > ground.under(middles[pier]) - WET_FOOTING - ROOF)
    ends = pieces.points[
        pieces.at_vertices(pieces.form == PieceForm.DECK) & pieces.at_vertices(pieces.form != PieceForm.DECK)
    ]
    is_free = (np.bincount(pier[in_the_way], minlength=len(piece)) == 0) & ~buildings.meets(plans)
    is_free &= MapLayer(as_points(ends)).room(as_points(middles), END_SPAN) >= END_SPAN
    chosen = np.flatnonzero(is_free)
    # A deck that stops in the air gets a pier there first.
    is_end = pieces.is_kerb.reshape(-1, 4)[piece]
    is_last = np.where(shares < 0.5, is_end[:, 3], is_end[:, 1]) & (shares != 0.5)
    chosen = chosen[np.lexsort(((middles[chosen] * SWEEP).real, ~is_last[chosen]))]
    chosen = chosen[spaced(middles[chosen], headings[chosen], soffit[chosen], SPAN, SAME_DECK)]
    piece, middles, headings = piece[chosen], middles[chosen], headings[chosen]
    widths, thickness, soffit = widths[chosen], thickness[chosen], soffit[chosen]

    neck = (soffit - HEAD * thickness)[:, None]
    yield blocks(
        piece, rectangles(middles, headings, 1.15 * thickness, widths), neck, soffit[:, None] + EMBEDDED
    )
    counts = np.ceil(widths / COLUMN_PITCH)
    pier, number = spread(counts)
    places = middles[pier] + 1j * (headings * widths)[pier] * ((number + 0.5) / counts[pier] - 0.5)
    plan = rectangles(
        places, headings[pier], thickness[pier], np.minimum(COLUMN_WIDTH * thickness, widths)[pier]
    )
    yield blocks(
        piece[pier], plan, np.minimum(ground.under(places)[:, None], neck[pier]) - WET_FOOTING, neck[pier]
    )


def spaced(middles: Points, headings: Points, heights: Floats, along: float, across: float) -> Mask:
    """Each place in turn, unless one that was taken on its level is within these metres of it."""
    one, other = shapely.STRtree(as_points(middles)).query(as_points(middles), "dwithin", along)
    offsets = middles[other] - middles[one]
    aside = (
        np.abs(cross(headings[one] + headings[other] * np.sign(dot(headings[one], headings[other])), offsets))
        / 2
    )
    rivals = (one < other) & (aside < across) & (np.abs(heights[one] - heights[other]) < SAME_DECK)
    other, starts = other[rivals], np.searchsorted(one[rivals], np.arange(len(middles) + 1))
    is_taken = np.ones(len(middles), bool)
    for place in range(len(middles)):
        if is_taken[place]:
            is_taken[other[starts[place] : starts[place + 1]]] = False
    return is_taken
