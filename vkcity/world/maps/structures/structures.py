"""A map's bridges, ramps, cuttings and tunnels as batches, and what they ask of the ground."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely

from vkcity.arrays import Geometries, Seeds
from vkcity.model.builder import face_normals
from vkcity.model.instances import Batch, Layer
from vkcity.model.materials import Label
from vkcity.model.plane import dot, from_pairs, pairs
from vkcity.util.hashing import derive
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, solid, textured
from vkcity.world.maps.features import MapFeatures, MapLayer
from vkcity.world.maps.highways import Highways
from vkcity.world.maps.structures.embankments import Embankments
from vkcity.world.maps.structures.fittings import fittings
from vkcity.world.maps.structures.kerbs import kerb_runs
from vkcity.world.maps.structures.masonry import Masonry, Quads, Seen
from vkcity.world.maps.structures.pieces import PARAPET_WIDTH, Form, Pieces, Plates
from vkcity.world.maps.structures.piers import piers

SQUARE = 150.0  # Pieces within one share their meshes.
NEAR_UNTIL = 450.0
REPEAT = 48.0  # Metres after which both paving and concrete's joints repeat.
SEAM = 0.02  # The ground reaches this far into its holes.
SMALLEST_FACE = 1e-4


class Structures:
    def __init__(self, highways: Highways, features: MapFeatures, ground: Ground, water: MapLayer) -> None:
        """`ground` has been graded to the roads that lie on it. `water` is the deep water."""
        plates = Plates.of(highways.links, highways.profiles, highways.carriageways)
        self.pieces = Pieces(plates, highways.links, ground, features.footprints, water)
        self._features, self._ground, self._water = features, ground, water

    @cached_property
    def holes(self) -> MapLayer:
        """Where the ground must be left out. The edges lie within walls."""
        outlines = self.pieces.outlines(PARAPET_WIDTH / 2, self.pieces.is_sunk)
        whole = shapely.disjoint_subset_union_all(shapely.buffer(outlines, SEAM, join_style="mitre"))
        parts = shapely.get_parts(whole.buffer(-2 * SEAM, join_style="mitre").simplify(SEAM))
        return MapLayer(parts[shapely.area(parts) > 0])

    @property
    def aprons(self) -> Geometries:
        """Where the ground must be asphalt, because a ramp has hardly left it."""
        return self.pieces.carriageways[self.pieces.is_apron]

    @property
    def footprints(self) -> Geometries:
        """What is open to the sky, and so leaves no room for a lamp or a tree."""
        pieces = self.pieces
        is_open = np.isin(pieces.form, (Form.WALLED, Form.DECK)) | pieces.is_sunk
        return np.append(pieces.outlines(PARAPET_WIDTH, is_open), self._embankments.footprints)

    @cached_property
    def _masonry(self) -> Masonry:
        return Masonry(self.pieces, *kerb_runs(self.pieces))

    @cached_property
    def _embankments(self) -> Embankments:
        return Embankments(self._masonry, self._features, self._water)

    def batches(self, seed: Seeds) -> list[Batch]:
        """They are in the world already, and must not be stood on the ground."""
        pieces, seed = self.pieces, derive(seed, "structures")
        if not len(pieces.form):
            return []
        masonry, buildings = self._masonry, self._features.footprints
        parts = [*masonry.quads(), *self._embankments.quads(), *piers(pieces, buildings, self._ground)]
        corners, piece = (
            np.concatenate([part.corners for part in parts]),
            np.concatenate([part.piece for part in parts]),
        )
        materials, labels, seen = (
            np.concatenate([np.full(len(part.piece), getattr(part, field), np.uint32) for part in parts])
            for field in Quads._fields[2:]
        )
        squares, square = np.unique(np.floor(pieces.middles[:, ::2] / SQUARE) @ (1, 1j), return_inverse=True)
        normals = face_normals(corners)
        faces = textured(corners, materials, square[piece], normals, _metres(corners))
        anchor = (
            np.stack([np.bincount(square, axis) for axis in pieces.middles.T], axis=1)
            / np.bincount(square)[:, None]
        )
        has_area, batches = np.linalg.norm(normals, axis=1) > SMALLEST_FACE, []
        for label in map(Label, np.unique(labels)):
            for reach, until in ((Seen.ALWAYS, np.inf), (Seen.NEAR, NEAR_UNTIL)):
                ids = derive(seed, label, *pairs(squares).astype(np.int64).T)
                own = faces.take(has_area & (labels == label) & (seen == reach))
                batch = solid(Surfaces(ids, [[own]]), label, until, anchor=anchor)
                batches.append(replace(batch, layers=batch.layers | Layer.CASTER))
        return [batch for batch in (*batches, *fittings(masonry, seed)) if len(batch.instances)]


def _metres(corners: np.ndarray) -> np.ndarray:
    """u + iv: along each face's first side, in step with its neighbours', and away from that side."""
    points = from_pairs(corners[..., ::2])
    heading = np.exp(1j * np.angle(points[:, 1:2] - points[:, :1]))
    offsets = (points - points[:, :1]) / heading
    across = np.hypot(offsets.imag, (corners[..., 1] - corners[:, [0, 1, 1, 0], 1]))
    return dot(points[:, :1], heading) % REPEAT + offsets.real + 1j * across
