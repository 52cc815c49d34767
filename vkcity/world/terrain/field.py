"""The union of a scene's solids: its values, rays and spheres against it, and the user's edits."""

from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats, Mask
from vkcity.errors import InputError
from vkcity.model.hits import Hits
from vkcity.model.materials import Label
from vkcity.scene.terrain import MOST_SHAPES, Shape
from vkcity.world.terrain import evaluation, terms
from vkcity.world.terrain.solids import Solid

MOST_EDITS = MOST_SHAPES
LONGEST_RAY = 50_000.0


class Field:
    """A `Collider` for the world's queries."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.solids = self.unedited = list(solids)
        self.edits: list[terms.Terms] = []
        self._join()

    def edit(self, sphere: Shape) -> None:
        """Carve a sphere out of everything but water, or add one to the first solid."""
        if len(self.edits) >= MOST_EDITS:
            raise InputError(
                f"The terrain holds at most {MOST_EDITS:,} edits. Open the scene again to start afresh."
            )
        term, carves = terms.solid(sphere), sphere.op == "subtract"
        self.solids = [
            solid.plus(term) if (solid.label != Label.WATER if carves else number == 0) else solid
            for number, solid in enumerate(self.solids)
        ]
        self.edits.append(term)
        self._join()

    def values(self, points: Floats) -> Floats:
        """The field's values at N x M x 3 points. Far from the surface only the sign is reliable."""
        return np.max([solid.values(points) for solid in self.solids], axis=0)

    def cast(self, origins: Floats, directions: Floats, reach: Floats) -> Hits:
        rays = np.column_stack([origins, directions, np.minimum(reach, LONGEST_RAY)])
        distance = np.empty(len(reach))
        evaluation.cast(*self._program(), rays, distance)
        met = distance < np.inf
        return self._hits(distance, met, origins[met] + directions[met] * distance[met, None])

    def nearest(self, centres: Floats, reach: Floats) -> Hits:
        points = np.array(centres, float, order="C")
        evaluation.project(*self._program(), np.minimum(reach, LONGEST_RAY), points)
        distance = np.linalg.norm(points - centres, axis=1)
        met = distance <= reach
        return self._hits(np.where(met, distance, np.inf), met, points[met])

    def _join(self) -> None:
        """All the solids as one list of terms, with the box of each one's influence."""
        parts = [np.concatenate([solid.terms, terms.marker(terms.Term.NEXT_SOLID)]) for solid in self.solids]
        boxes = np.concatenate([np.stack(terms.influence(part), 1) for part in parts])
        self._joined = np.concatenate(parts), boxes

    def _program(self) -> tuple[terms.Terms, Floats, Mask]:
        """The kernels' first arguments: the terms, their boxes, and scratch space to mark those near."""
        joined, boxes = self._joined
        return joined, boxes, np.empty(len(joined), bool)

    def _hits(self, distance: Floats, met: Mask, points: Floats) -> Hits:
        owners, normals = np.empty(len(points), np.intp), np.empty(points.shape)
        evaluation.describe(*self._program(), np.ascontiguousarray(points), owners, normals)
        ids, labels = np.array([(solid.instance, solid.label) for solid in self.solids])[owners].T
        count = len(distance)
        hits = Hits(distance, np.zeros(count, np.uint32), np.zeros(count, np.uint8), *np.zeros((2, count, 3)))
        hits.instance[met], hits.label[met], hits.point[met], hits.normal[met] = ids, labels, points, normals
        return hits

    def ground_under(self, x: Floats, z: Floats, top: float) -> Hits:
        """The hits of rays cast straight down at each (x, z), from y = `top` to y = -`top`."""
        origins = np.column_stack([x, np.full(len(x), top), z])
        return self.cast(origins, np.broadcast_to((0.0, -1.0, 0.0), origins.shape), np.full(len(x), 2 * top))

    @property
    def top(self) -> float:
        """A bound, in metres, on |y| of every surface."""
        return max(map(_top, self.solids))


def _top(solid: Solid) -> float:
    is_shape = solid.terms["kind"] == terms.Term.SHAPE
    shapes = solid.terms[is_shape]
    upright = (shapes["extent"] * np.abs(terms.axes(shapes)[:, :, 1])).sum(axis=1)
    heights = np.abs(shapes["centre"][:, 1]) + upright + shapes["radius"] + shapes["blend"]
    return float(heights.max(initial=0) + solid.terms["weight"][~is_shape].sum()) + evaluation.LOOK_AROUND
