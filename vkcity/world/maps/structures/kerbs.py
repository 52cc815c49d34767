"""The runs of a structure's kerbs, and cross-sections swept along them."""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Indices, Mask
from vkcity.model.plane import Points, lerp, lift
from vkcity.model.polygons import spread
from vkcity.world.maps.roads.stretches import as_lines
from vkcity.world.maps.structures.pieces import OVERHEAD, PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.plates import PieceForm, QuadIndex

STEP = 1.25  # Metres between the places where a kerb is tested.
SAME = 0.02  # A run's end needs no cap if another's is this near.

Station = tuple[ArrayLike, ArrayLike]  # Of a cross-section: metres out from the kerb, and y. Each is R x 2.


class Beside(IntEnum):
    """What lies beside a kerb, at its own level."""

    CARRIAGEWAY = 0  # As where lanes merge. Asphalt fills any gap.
    PAVEMENT = 1  # That of another road, which its own joins.
    NOTHING = 2  # A free edge, which needs a parapet or a wall.


class Runs(NamedTuple):
    """Straight runs, each along part of one edge of a piece, which is on its right."""

    piece: Indices
    vertices: Indices  # R x 2: the ends of that edge,
    shares: Floats  # and how far along it the run starts and ends.

    @staticmethod
    def whole(pieces: Pieces, edges: Mask) -> "Runs":
        edge = np.flatnonzero(edges)
        return Runs(edge // 4, pieces.edges[edge], np.tile([0.0, 1.0], (len(edge), 1)))

    def take(self, which: Mask | Indices) -> "Runs":
        return Runs._make(field[which] for field in self)

    def at_ends(self, of_vertices: np.ndarray) -> np.ndarray:
        """R x 2 values, from one for each vertex."""
        ends = of_vertices[self.vertices]
        return lerp(ends[:, :1], ends[:, 1:], self.shares)

    def place(self, pieces: Pieces, offsets: ArrayLike) -> Points:
        return self.at_ends(pieces.points) + self.at_ends(pieces.outward) * np.asarray(offsets)


def kerb_runs(pieces: Pieces) -> tuple[Runs, Indices]:
    """The kerbs of all structures, cut wherever what is `Beside` them changes, and what that is."""
    on_ground = np.abs(pieces.heights - pieces.ground)[pieces.edges].max(axis=1) < SAME
    is_built = (pieces.form != PieceForm.AT_GRADE).repeat(4) & ~(pieces.is_apron.repeat(4) & on_ground)
    kerbs = Runs.whole(pieces, pieces.is_kerb & is_built)
    parapets = kerbs.place(pieces, kerbs.at_ends(pieces.margin) + PARAPET_WIDTH / 2)
    kerb, piece = shapely.STRtree(pieces.paved).query(as_lines(parapets), "intersects")
    rise = pieces.height_at(piece, parapets[kerb].mean(axis=1)) - pieces.middles[kerbs.piece[kerb], 1]
    is_touched = np.bincount(kerb, np.abs(rise) < OVERHEAD, len(parapets)) > 0

    counts = 1 + is_touched * np.abs(np.diff(kerbs.at_ends(pieces.points)))[:, 0] // STEP
    kerb, number = spread(counts)
    steps = kerbs.take(kerb)._replace(shares=(number[:, None] + (0, 1)) / counts[kerb, None])
    beside = np.full(len(kerb), Beside.NOTHING)
    beside[is_touched[kerb]] = _beside(pieces, steps.take(is_touched[kerb]))
    first = np.flatnonzero((number == 0) | (beside != np.roll(beside, 1)))
    last = np.append(first, len(kerb))[1:] - 1
    shares = np.stack([steps.shares[first, 0], steps.shares[last, 1]], axis=1)
    return steps.take(first)._replace(shares=shares), beside[first]


def _beside(pieces: Pieces, runs: Runs) -> Indices:
    """What is beside the middle of each run. A road keeps its pavement where only a path lies against it."""
    margins, heights = runs.at_ends(pieces.margin), runs.at_ends(pieces.heights).mean(axis=1)

    def meets(index: QuadIndex, offsets: ArrayLike, roads_prevail: bool) -> Mask:
        run, piece, rise = index.over(runs.place(pieces, offsets).mean(axis=1), heights)
        is_met = pieces.is_level_with(piece, rise) & (piece != runs.piece[run])
        if roads_prevail:
            is_met &= pieces.is_road[piece] | ~pieces.is_road[runs.piece[run]]
        return np.bincount(run, is_met, len(heights)) > 0

    merges = meets(pieces.on_carriageways, PARAPET_WIDTH / 2, True)
    merges |= meets(pieces.on_carriageways, margins + PARAPET_WIDTH, True)
    joins = meets(pieces.on_paved, margins + PARAPET_WIDTH / 2, False)
    return np.select([merges, joins], [Beside.CARRIAGEWAY, Beside.PAVEMENT], Beside.NOTHING)


def sweep(pieces: Pieces, runs: Runs, *section: Station) -> tuple[Floats, Indices]:
    """Quads between neighbouring stations, and their pieces. A section that leads outwards faces up."""
    rails = _rails(pieces, runs, section)
    quads = [np.hstack([rails[:, :, a], rails[:, ::-1, b]]) for a, b in pairwise(range(len(section)))]
    return np.concatenate(quads), np.tile(runs.piece, len(quads))


def caps(pieces: Pieces, runs: Runs, *section: Station) -> tuple[Floats, Indices]:
    """The quads that close a sweep of four stations, wherever no other run carries it on."""
    rails = _rails(pieces, runs, section)
    starts, ends = (np.round(rails.sum(axis=2) / SAME) @ (1, 1e-3, 1j)).T
    first, last = ~np.isin(starts, ends), ~np.isin(ends, starts)
    return np.concatenate([rails[first, 0], rails[last, 1, ::-1]]), np.append(
        runs.piece[first], runs.piece[last]
    )


def _rails(pieces: Pieces, runs: Runs, section: tuple[Station, ...]) -> Floats:
    """R x 2 x S x 3: each station at both ends of each run."""
    return np.stack([lift(runs.place(pieces, offset), height) for offset, height in section], axis=2)
