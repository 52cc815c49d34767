"""A map's bridges, ramps, cuttings and tunnels as batches, and what they ask of the ground."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from vkcity.arrays import Floats, Geometries, Indices, Seeds
from vkcity.model.builder import face_normals
from vkcity.model.instances import Batch, Layer
from vkcity.model.materials import IN_TUNNEL, PATTERN_SHIFT, Label, Pattern
from vkcity.model.plane import Points, dot, from_pairs, lift, pairs
from vkcity.util.hashing import derive
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, solid, textured
from vkcity.world.maps.features import MapFeatures, MapLayer
from vkcity.world.maps.roads.highways import Highways
from vkcity.world.maps.structures.earthworks import Earthworks
from vkcity.world.maps.structures.embankments import Embankments
from vkcity.world.maps.structures.fittings import fittings
from vkcity.world.maps.structures.holes import find_holes, linings, mouths
from vkcity.world.maps.structures.masonry import Masonry
from vkcity.world.maps.structures.pieces import PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.piers import piers
from vkcity.world.maps.structures.plates import PieceForm, Plates
from vkcity.world.maps.structures.quads import FaceDetail, Quads
from vkcity.world.maps.structures.tunnels import tunnels

SQUARE = 200.0  # Pieces within one share their meshes.
UNTIL = {FaceDetail.TRIM: 450.0, FaceDetail.BULK: 1400.0, FaceDetail.OUTLINE: np.inf}
REPEAT = 48.0  # Metres after which both paving and concrete's joints repeat.
SMALLEST_FACE = 1e-4


class Structures:
    def __init__(self, highways: Highways, features: MapFeatures, ground: Ground, water: MapLayer) -> None:
        """`ground` has been graded to the roads that lie on it. `water` is the deep water."""
        plates = Plates.of(highways.links, highways.profiles, highways.carriageways)
        self.pieces = Pieces(plates, highways.links, ground, features.footprints, water)
        self.holes = find_holes(self.pieces)
        self._features, self._ground, self._water = features, ground, water

    @property
    def roofed_links(self) -> Indices:
        """Those whose carriageways lie mostly in a tunnel. The roads among them are numbered as stretches."""
        plates = self.pieces.plates
        is_quad = (plates.corners[:, 0] != plates.corners[:, 3]).any(axis=1)
        return plates.link[self.pieces.roofed_plates & is_quad]

    @property
    def aprons(self) -> Geometries:
        """Where the ground must be asphalt: under the feet of ramps, and where a road runs into a hole."""
        return np.append(self.pieces.carriageways[self.pieces.is_apron], mouths(self.pieces))

    @property
    def footprints(self) -> Geometries:
        """What is open to the sky, and so leaves no room for a lamp or a tree."""
        pieces = self.pieces
        is_open = np.isin(pieces.form, (PieceForm.WALLED, PieceForm.DECK)) | pieces.is_sunk
        return np.append(pieces.outlines(PARAPET_WIDTH, is_open), self._embankments.footprints)

    def earthworks(self, drawn: Ground) -> Ground:
        """The drawn ground, with the ramps and embankments that stand on it and the cuttings in its holes."""
        if not (is_walled := self.pieces.form == PieceForm.WALLED).any():
            return drawn
        parts = *self._masonry.quads(), *self._embankments.quads()
        return Earthworks(
            np.concatenate([part.corners[is_walled[part.piece]] for part in parts]), self.holes, drawn
        )

    @cached_property
    def _masonry(self) -> Masonry:
        return Masonry(self.pieces)

    @cached_property
    def _embankments(self) -> Embankments:
        return Embankments(self._masonry, self._features, self._water)

    def batches(self, seed: Seeds) -> list[Batch]:
        """They are in the world already, and must not be stood on the ground."""
        pieces, seed = self.pieces, derive(seed, "structures")
        if not len(pieces.form):
            return []
        parts = [
            *self._masonry.quads(),
            *self._embankments.quads(),
            *tunnels(pieces),
            *piers(pieces, self._features.footprints, self._ground),
            *linings(pieces, self.holes, self._ground),
        ]
        made = [*_batched(pieces, parts, seed), *fittings(self._masonry, seed)]
        return [batch for batch in made if len(batch.instances)]


def _batched(pieces: Pieces, parts: list[Quads], seed: Seeds) -> Iterator[Batch]:
    """A batch for each label and detail, with an instance for each square."""
    corners = np.concatenate([part.corners for part in parts])
    piece, materials, labels, details = (
        np.concatenate([np.full(len(part.piece), getattr(part, field), np.uint32) for part in parts])
        for field in Quads._fields[1:]
    )
    details = np.maximum(details, FaceDetail.BULK * pieces.is_buried[piece])
    squares, square = np.unique(np.floor(pieces.middles[:, ::2] / SQUARE) @ (1, 1j), return_inverse=True)
    anchor = lift(
        (squares + 0.5 + 0.5j) * SQUARE, np.bincount(square, pieces.middles[:, 1]) / np.bincount(square)
    )
    normals = face_normals(corners)
    faces = textured(corners, materials, square[piece], normals, _metres(corners, materials))
    has_area = np.linalg.norm(normals, axis=1) > SMALLEST_FACE
    for label in map(Label, np.unique(labels)):
        ids = derive(seed, label, *pairs(squares).astype(np.int64).T)
        for detail, until in UNTIL.items():
            own = faces.take(has_area & (labels == label) & (details == detail))
            batch = solid(Surfaces(ids, [[own]]), label, until, anchor=anchor)
            yield replace(batch, layers=batch.layers | Layer.CASTER)


def _metres(corners: Floats, materials: Seeds) -> Points:
    """u + iv: along each face's first side, in step with its neighbours', and away from that side.

    v is 0 on all but paving, so that concrete has only upright joints.
    """
    points, heights = from_pairs(corners[..., ::2]), corners[..., 1]
    heading = np.exp(1j * np.angle(points[:, 1:2] - points[:, :1]))
    offsets = (points - points[:, :1]) * heading.conj()
    across = np.hypot(offsets.imag, heights - heights[:, [0, 1, 1, 0]])
    across[(materials & ~IN_TUNNEL) >> PATTERN_SHIFT != Pattern.PAVING] = 0
    return dot(points[:, :1], heading) % REPEAT + offsets.real + 1j * across
