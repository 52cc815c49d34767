"""The faces of structures: their roads and pavements, and the concrete under, beside and over those."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.materials import IN_TUNNEL, Label, Pattern, pack_material
from vkcity.model.plane import Points, lerp, lift, unit
from vkcity.world.ground import covers
from vkcity.world.ground.covers import ASPHALT_HEIGHT, KERB_HEIGHT
from vkcity.world.maps.profiles import DECK_DEPTH
from vkcity.world.maps.structures.kerbs import Beside, Runs, caps, sweep
from vkcity.world.maps.structures.pieces import CEILING, PARAPET_WIDTH, ROOF, Form, Pieces

CONCRETE = pack_material(Pattern.FLAT_ROOF, 0xA19D94)
GIRDER = pack_material(Pattern.FLAT_ROOF, 0x8E8B84)
LINING = pack_material(Pattern.FLAT_ROOF, 0xC4C0B4) | IN_TUNNEL
SOFFIT = pack_material(Pattern.FLAT_ROOF, 0x5C5A56) | IN_TUNNEL
TUNNEL_LAMP = pack_material(Pattern.LAMP, 0xFFE0B0) | IN_TUNNEL
# For each Way up to RAILWAY.
COVERS = np.array(
    [covers.ASPHALT, covers.ASPHALT, covers.HARD_STANDING, covers.SQUARE, covers.YARD, covers.BALLAST]
)
LABELS = np.array([Label.ROAD, Label.ROAD, Label.ROAD, Label.PAVEMENT, Label.PAVEMENT, Label.GROUND])

BODY_TOP = -0.06  # Under every road's surface.
SLAB = 0.4  # The thickness of a deck's edge.
GIRDER_INSET = 0.35
FOOTING, WET_FOOTING, HILL_FOOTING = 0.3, 4.0, 2.5  # How far under the ground a wall starts.
PROUD = 0.04  # A parapet is this much above the pavement even where it has run out.
BARRIER, UPSTAND = 0.85, 0.3  # Solid, and under a railing.
FULL_GUARD = 0.7  # The drop at which a parapet has its full height.
NARROWEST_PAVEMENT = 0.8
PORTAL_THICKNESS, PORTAL_LIP = 0.6, 0.1
LAMP_SIZE = 1.5, 0.1, 0.3


class Seen(IntEnum):
    """From how far faces matter."""

    ALWAYS = 0
    NEAR = 1


class Quads(NamedTuple):
    corners: Floats  # F x 4 x 3, counter-clockwise from outside.
    piece: Indices
    material: ArrayLike = CONCRETE
    label: ArrayLike = Label.BRIDGE
    seen: Seen = Seen.ALWAYS


class Masonry:
    def __init__(self, pieces: Pieces, runs: Runs, beside: Indices) -> None:
        self.pieces, self.runs, self.beside = pieces, runs, beside
        y, ground = pieces.heights, pieces.ground
        footing = np.where(
            pieces.at_vertices(pieces.is_wet), WET_FOOTING, HILL_FOOTING if pieces.uneven else FOOTING
        )
        self.foot = np.minimum(y, ground) - footing
        # For each vertex: how much of a parapet it has, from 0 to 1, and the y of that parapet's top.
        self.guard = np.maximum(
            (np.abs(y - ground) / FULL_GUARD).clip(0, 1), pieces.at_vertices(pieces.form == Form.DECK)
        )
        self.has_railing = ~pieces.at_vertices(pieces.is_fast)
        self.coping = (
            np.maximum(y, ground)
            + KERB_HEIGHT
            + PROUD
            + self.guard * np.where(self.has_railing, UPSTAND, BARRIER)
        )

    def quads(self) -> Iterator[Quads]:
        yield self._surfaces()
        yield from self._bodies()
        yield from self._pavements()
        yield from self._walls()
        yield from self._tunnels()

    def _surfaces(self) -> Quads:
        """Whole plates, since the markings over them are."""
        pieces = self.pieces
        carried = pieces.plates.form != Form.AT_GRADE
        piece = np.searchsorted(pieces.plate, np.flatnonzero(carried))
        corners, way = pieces.plates.corners[carried, ::-1] + (0, ASPHALT_HEIGHT, 0), pieces.way[piece]
        lit = IN_TUNNEL * (pieces.plates.form[carried] == Form.TUNNEL)
        return Quads(corners, piece, COVERS[way] | lit, LABELS[way])

    def _bodies(self) -> Iterator[Quads]:
        """A deck is a slab on a box girder. Anything else is solid down into the ground."""
        pieces = self.pieces
        vertex, outer, is_deck = pieces.vertex, pieces.widened(PARAPET_WIDTH), pieces.form == Form.DECK
        y, is_solid = pieces.heights[vertex], ~is_deck & (pieces.form != Form.AT_GRADE)
        yield self._sides(is_solid, outer, self.foot[vertex], y + BODY_TOP)
        # No crack between a piece and the edge of its hole shows what is under the ground.
        beds = np.flatnonzero(pieces.is_sunk)
        yield Quads(
            lift(outer, y + BODY_TOP)[beds, ::-1],
            beds,
            covers.ASPHALT | self._lit(beds),
            Label.ROAD,
            Seen.NEAR,
        )
        yield self._sides(is_deck, outer, y - SLAB, y + BODY_TOP)
        yield _undersides(is_deck, outer, y - SLAB, CONCRETE)
        depth = np.zeros(len(pieces.points))
        np.maximum.at(depth, vertex[is_deck], DECK_DEPTH[pieces.way[is_deck], None])
        inner, bottom = (pieces.points - GIRDER_INSET * pieces.outward)[vertex], y - depth[vertex]
        yield self._sides(is_deck, inner, bottom, y - SLAB)._replace(material=GIRDER)
        yield _undersides(is_deck, inner, bottom, GIRDER)
        # The abutment, where a deck starts straight from the ground.
        runs = Runs.whole(pieces, (pieces.form == Form.AT_GRADE).repeat(4) & (self._across == Form.DECK))
        reach = runs.at_ends(pieces.margin) + PARAPET_WIDTH
        yield Quads(
            *sweep(
                pieces,
                runs,
                (reach, runs.at_ends(pieces.heights) + BODY_TOP),
                (reach, runs.at_ends(self.foot)),
            )
        )

    def _pavements(self) -> Iterator[Quads]:
        pieces, merges = self.pieces, self.beside == Beside.CARRIAGEWAY
        runs = self.runs.take(merges)
        y, way = runs.at_ends(pieces.heights) + 2 * ASPHALT_HEIGHT, pieces.way[runs.piece]
        gaps = sweep(pieces, runs, (0, y), (runs.at_ends(pieces.margin) + PARAPET_WIDTH, y))
        yield Quads(*gaps, COVERS[way] | self._lit(runs.piece), LABELS[way])

        is_paved = (self.beside == Beside.PAVEMENT) | (self.runs.at_ends(pieces.margin).max(axis=1) > 0)
        runs = self.runs.take(is_paved & ~merges)
        y, margin = runs.at_ends(pieces.heights), runs.at_ends(pieces.margin)
        reach = margin + PARAPET_WIDTH * (self.beside[is_paved & ~merges, None] == Beside.PAVEMENT)
        section = (0, y + BODY_TOP), (0, y + KERB_HEIGHT), (reach, y + KERB_HEIGHT), (reach, y + BODY_TOP)
        is_walked, lit = margin.max(axis=1) > NARROWEST_PAVEMENT, self._lit(runs.piece)
        top = sweep(pieces, runs, *section[1:3])
        yield Quads(
            *top,
            np.where(is_walked, covers.PAVEMENT, CONCRETE) | lit,
            np.where(is_walked, Label.PAVEMENT, Label.BRIDGE),
        )
        for corners, piece in (sweep(pieces, runs, *section[:2]), caps(pieces, runs, *section)):
            yield Quads(corners, piece, covers.KERB | self._lit(piece), Label.PAVEMENT, Seen.NEAR)

    def _walls(self) -> Iterator[Quads]:
        """Along free edges: parapets, the retaining walls of cuttings, and the walls of tunnels."""
        pieces, runs = self.pieces, self.runs.take(self.beside == Beside.NOTHING)
        y, inner = runs.at_ends(pieces.heights), runs.at_ends(pieces.margin)
        is_roofed, outer = pieces.form[runs.piece] == Form.TUNNEL, inner + PARAPET_WIDTH
        top = np.where(is_roofed[:, None], y + CEILING, runs.at_ends(self.coping))
        section = (inner, y + BODY_TOP), (inner, top), (outer, top), (outer, y + BODY_TOP)
        yield Quads(*sweep(pieces, runs, *section[:2]), np.where(is_roofed, LINING, CONCRETE))
        yield Quads(*sweep(pieces, runs, *section[1:]))
        yield Quads(*caps(pieces, runs, *section), seen=Seen.NEAR)

    def _tunnels(self) -> Iterator[Quads]:
        """Roofs, portals and lamps. Where the ground has a hole over a tunnel, the roof rises to fill it."""
        pieces = self.pieces
        vertex, outer, is_roofed = pieces.vertex, pieces.widened(PARAPET_WIDTH), pieces.form == Form.TUNNEL
        y, is_sunk = pieces.heights[vertex], pieces.is_sunk
        top = np.where(
            is_sunk[:, None],
            np.maximum(y + ROOF, pieces.ground[vertex] + KERB_HEIGHT + PROUD + pieces.uneven),
            y + ROOF,
        )
        yield _undersides(is_roofed, outer, y + CEILING, SOFFIT)
        yield Quads(lift(outer, top)[is_roofed, ::-1], np.flatnonzero(is_roofed))
        yield self._sides(is_roofed, outer, y + CEILING, top, is_sunk.repeat(4) & ~is_sunk[pieces.twin // 4])

        runs = Runs.whole(pieces, is_roofed.repeat(4) & (pieces.twin >= 0) & (self._across != Form.TUNNEL))
        ends, y = (
            runs.place(pieces, runs.at_ends(pieces.margin) + PARAPET_WIDTH + PORTAL_LIP),
            runs.at_ends(pieces.heights),
        )
        forwards = -1j * unit(np.diff(ends))
        plan = np.hstack([ends + forwards * PORTAL_LIP, ends[:, ::-1] - forwards * PORTAL_THICKNESS])
        crest = (
            np.maximum(y + ROOF, runs.at_ends(pieces.ground) + KERB_HEIGHT).max(axis=1, keepdims=True)
            + BARRIER
            + 2 * PROUD
        )
        yield blocks(runs.piece, plan, np.hstack([y, y[:, ::-1]]) + CEILING - PORTAL_LIP, crest)

        piece = np.flatnonzero(is_roofed & (vertex[:, 0] != vertex[:, 3]))
        corners = pieces.points[vertex[piece]]
        length, height, width = LAMP_SIZE
        for share in (0.2, 0.8):
            start, end = lerp(corners[:, :2], corners[:, :1:-1], share).T
            plan = rectangles((start + end) / 2, unit(end - start), length, width)
            ceiling = pieces.height_at(piece[:, None], plan) + CEILING
            yield blocks(piece, plan, ceiling - height, ceiling)._replace(
                material=TUNNEL_LAMP, seen=Seen.NEAR
            )

    def _sides(
        self, which: Mask, plan: Points, bottom: Floats, top: Floats, also: Mask | bool = False
    ) -> Quads:
        """The upright faces of these pieces, but for those that a neighbour of the same form hides."""
        shown = which.repeat(4) & ((self._across != self.pieces.form.repeat(4)) | also)
        edge = np.flatnonzero(shown & (np.diff(self.pieces.edges)[:, 0] != 0))
        return Quads(_uprights(plan, bottom, top).reshape(-1, 4, 3)[edge], edge // 4)

    @property
    def _across(self) -> Indices:
        """For each edge, the form of the piece on its other side, or -1."""
        return np.where(self.pieces.twin < 0, -1, self.pieces.form[self.pieces.twin // 4])

    def _lit(self, piece: Indices) -> np.ndarray:
        return IN_TUNNEL * (self.pieces.form[piece] == Form.TUNNEL)


def rectangles(middles: Points, headings: Points, length: Floats | float, width: Floats | float) -> Points:
    """N x 4 corners, wound as outlines are."""
    along, right = (headings * length)[:, None] / 2, (1j * headings * width)[:, None] / 2
    return middles[:, None] + along * (-1, 1, 1, -1) + right * (-1, -1, 1, 1)


def blocks(piece: Indices, plan: Points, bottom: ArrayLike, top: ArrayLike) -> Quads:
    """Closed prisms on N x 4 corners."""
    ends = np.stack([lift(plan, bottom), lift(plan, top)[:, ::-1]], axis=1)
    return Quads(np.hstack([_uprights(plan, bottom, top), ends]).reshape(-1, 4, 3), piece.repeat(6))


def _uprights(plan: Points, bottom: ArrayLike, top: ArrayLike) -> Floats:
    """N x 4 quads that face out from N x 4 corners."""
    low, high = lift(plan, bottom), lift(plan, top)
    return np.stack([high, np.roll(high, -1, axis=1), np.roll(low, -1, axis=1), low], axis=2)


def _undersides(which: Mask, plan: Points, heights: Floats, material: ArrayLike) -> Quads:
    return Quads(lift(plan, heights)[which], np.flatnonzero(which), material)
