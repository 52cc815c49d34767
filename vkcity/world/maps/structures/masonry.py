"""The roads and pavements of structures, the bodies under those, and the walls beside them."""

from collections.abc import Iterator

import numpy as np

from vkcity.arrays import Indices, Seeds
from vkcity.model.materials import IN_TUNNEL, Label, Pattern, pack_material
from vkcity.world.ground import covers
from vkcity.world.ground.covers import ASPHALT, ASPHALT_HEIGHT, KERB_HEIGHT
from vkcity.world.maps.ground.retaining import RETAINING_WALL
from vkcity.world.maps.roads.profiles import DECK_DEPTH
from vkcity.world.maps.structures.kerbs import Beside, Runs, caps, kerb_runs, sweep
from vkcity.world.maps.structures.pieces import CEILING, OVERHEAD, PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.plates import ONE_DECK, PieceForm
from vkcity.world.maps.structures.quads import CONCRETE, FaceDetail, Quads, flanks, tops, undersides

GIRDER = pack_material(Pattern.FLAT_ROOF, 0x8E8B84)
LINING = pack_material(Pattern.FLAT_ROOF, 0xC4C0B4) | IN_TUNNEL
# For each Way up to RAILWAY.
COVERS = np.array([ASPHALT, ASPHALT, covers.HARD_STANDING, covers.SQUARE, covers.YARD, covers.BALLAST])
LABELS = np.array([Label.ROAD, Label.ROAD, Label.ROAD, Label.PAVEMENT, Label.PAVEMENT, Label.GROUND])

BODY_TOP = -0.06  # Under every road's surface.
SLAB = 0.4  # The thickness of a deck's edge.
GIRDER_INSET = 0.35
FOOTING, WET_FOOTING, HILL_FOOTING = 0.3, 4.0, 2.5  # How far under the ground a wall starts.
PROUD = 0.04  # A parapet is this much above the pavement even where it has run out.
BARRIER, UPSTAND = 0.85, 0.3  # The height of a solid parapet, and of one under a railing.
FULL_GUARD = 0.7  # The drop at which a parapet has its full height.
NARROWEST_PAVEMENT = 0.8


class Masonry:
    """`foot`, `guard`, `has_railing` and `coping` have a value for each of the pieces' vertices."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces, (self.runs, self.beside) = pieces, kerb_runs(pieces)
        self.facing = RETAINING_WALL if pieces.uneven else CONCRETE
        y, ground, dry = pieces.heights, pieces.ground, HILL_FOOTING if pieces.uneven else FOOTING
        footing = np.where(pieces.at_vertices(pieces.is_wet), WET_FOOTING, dry)
        # It reaches below any road that lies against it on its own level.
        self.foot = np.minimum(y - ONE_DECK, ground - footing).clip(pieces.ceilings_below(), y + BODY_TOP)
        # How much of a parapet there is, from 0 to 1, and the y of its top.
        self.guard = (np.abs(y - ground) / FULL_GUARD).clip(
            pieces.at_vertices(pieces.form == PieceForm.DECK), 1
        )
        self.has_railing = ~pieces.at_vertices(pieces.is_fast)
        parapet = PROUD + self.guard * np.where(self.has_railing, UPSTAND, BARRIER)
        self.coping = np.maximum(y, ground) + KERB_HEIGHT + parapet

    def quads(self) -> Iterator[Quads]:
        is_buried = self.pieces.is_buried
        yield from self._roads()
        yield from self._decks()
        for part in (*self._solids(), *self._pavements(), *self._walls()):
            yield part._replace(material=np.asarray(part.material) | IN_TUNNEL * is_buried[part.piece])

    def _roads(self) -> Iterator[Quads]:
        """Whole plates, since the markings over them are, and asphalt in the gaps where lanes merge."""
        pieces, plates = self.pieces, self.pieces.plates
        plate = np.flatnonzero(plates.form != PieceForm.AT_GRADE)
        piece = np.searchsorted(pieces.plate, plate)
        corners, way = plates.corners[plate, ::-1] + (0, ASPHALT_HEIGHT, 0), pieces.way[piece]
        yield Quads(corners, piece, COVERS[way] | IN_TUNNEL * pieces.roofed_plates[plate], LABELS[way])

        runs = self.runs.take(self.beside == Beside.CARRIAGEWAY)
        y, reach = runs.at_ends(pieces.heights), runs.at_ends(pieces.margin) + PARAPET_WIDTH
        top = y + 2 * ASPHALT_HEIGHT
        corners, piece = sweep(pieces, runs, (0, top), (reach, top), (reach, y + BODY_TOP))
        yield Quads(corners, piece, COVERS[pieces.way[piece]] | self._lit(piece), LABELS[pieces.way[piece]])

    def _solids(self) -> Iterator[Quads]:
        """Whatever is no deck goes down into the ground."""
        pieces = self.pieces
        plan, top = pieces.widened(PARAPET_WIDTH), pieces.heights + BODY_TOP
        is_solid = np.isin(pieces.form, (PieceForm.WALLED, PieceForm.TUNNEL))
        walls = flanks(pieces, is_solid, plan, self.foot[pieces.vertex], top[pieces.vertex])
        yield walls._replace(material=self.facing)
        # So that no crack between pieces, or at the edge of a hole, shows what is under the ground.
        is_below = pieces.is_sunk | pieces.is_buried
        beds = tops(is_below, plan, top[pieces.vertex], ASPHALT | self._lit(np.flatnonzero(is_below)))
        yield beds._replace(label=Label.ROAD, detail=FaceDetail.TRIM)
        # The abutments of decks that start straight from the ground.
        runs = Runs.whole(
            pieces, (pieces.form == PieceForm.AT_GRADE).repeat(4) & (pieces.across == PieceForm.DECK)
        )
        reach = runs.at_ends(pieces.margin) + PARAPET_WIDTH
        # A wing that would stand in a road below is left off.
        tips, heights = runs.place(pieces, reach).ravel(), runs.at_ends(pieces.heights).ravel()
        tip, below, rise = pieces.on_paved.over(tips, heights)
        reach.flat[tip[(rise < -OVERHEAD) & (pieces.form[below] != PieceForm.TUNNEL)]] = 0
        yield Quads(*sweep(pieces, runs, (reach, runs.at_ends(top)), (reach, runs.at_ends(self.foot))))

    def _decks(self) -> Iterator[Quads]:
        """A slab on a box girder."""
        pieces, vertex, is_deck = self.pieces, self.pieces.vertex, self.pieces.form == PieceForm.DECK
        plan, y = pieces.widened(PARAPET_WIDTH), pieces.heights[vertex]
        yield flanks(pieces, is_deck, plan, y - SLAB, y + BODY_TOP)
        yield undersides(is_deck, plan, y - SLAB)
        depth = np.zeros(len(pieces.points))
        np.maximum.at(depth, vertex[is_deck], DECK_DEPTH[pieces.way[is_deck], None])
        plan, bottom = (pieces.points - GIRDER_INSET * pieces.outward)[vertex], y - depth[vertex]
        yield flanks(pieces, is_deck, plan, bottom, y - SLAB)._replace(
            material=GIRDER, detail=FaceDetail.BULK
        )
        yield undersides(is_deck, plan, bottom, GIRDER)._replace(detail=FaceDetail.BULK)

    def _pavements(self) -> Iterator[Quads]:
        pieces, joins = self.pieces, self.beside == Beside.PAVEMENT
        reach = self.runs.at_ends(pieces.margin) + PARAPET_WIDTH * joins[:, None]
        is_paved = (self.beside != Beside.CARRIAGEWAY) & (reach.max(axis=1) > 0)
        runs, reach = self.runs.take(is_paved), reach[is_paved]
        low, high = (runs.at_ends(pieces.heights) + each for each in (BODY_TOP, KERB_HEIGHT))
        section = (0, low), (0, high), (reach, high), (reach, low)
        is_walked = reach.max(axis=1) > NARROWEST_PAVEMENT
        material = np.where(is_walked, covers.PAVEMENT, CONCRETE) | self._lit(runs.piece)
        yield Quads(
            *sweep(pieces, runs, *section[1:3]), material, np.where(is_walked, Label.PAVEMENT, Label.BRIDGE)
        )
        joins = joins[is_paved]  # The pavement beyond may be lower.
        steps = sweep(pieces, runs.take(joins), (reach[joins], high[joins]), (reach[joins], low[joins]))
        for corners, piece in (sweep(pieces, runs, *section[:2]), caps(pieces, runs, *section), steps):
            yield Quads(corners, piece, covers.KERB | self._lit(piece), Label.PAVEMENT, FaceDetail.TRIM)

    def _walls(self) -> Iterator[Quads]:
        """Along free edges: parapets, the retaining walls of cuttings, and the walls of tunnels."""
        pieces, runs = self.pieces, self.runs.take(self.beside == Beside.NOTHING)
        y, inner = runs.at_ends(pieces.heights), runs.at_ends(pieces.margin)
        is_roofed, outer = pieces.form[runs.piece] == PieceForm.TUNNEL, inner + PARAPET_WIDTH
        top = np.where(is_roofed[:, None], y + CEILING, runs.at_ends(self.coping))
        section = (inner, y + BODY_TOP), (inner, top), (outer, top), (outer, y + BODY_TOP)
        is_dug = (top - y).max(axis=1) > 2 * BARRIER
        material = np.select([is_roofed, is_dug], [LINING, self.facing], CONCRETE)
        yield Quads(*sweep(pieces, runs, *section[:2]), material, detail=FaceDetail.BULK)
        outside = {
            FaceDetail.BULK: sweep(pieces, runs, *section[1:]),
            FaceDetail.TRIM: caps(pieces, runs, *section),
        }
        for detail, (corners, piece) in outside.items():
            yield Quads(corners, piece, np.where(pieces.is_buried[piece], LINING, CONCRETE), detail=detail)

    def _lit(self, piece: Indices) -> Seeds:
        return IN_TUNNEL * (self.pieces.form[piece] == PieceForm.TUNNEL)
