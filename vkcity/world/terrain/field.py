"""The union of a scene's solids: its values, rays and spheres against it, and the user's edits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.scene.terrain import MOST_SHAPES, Shape
from vkcity.world.materials import Label
from vkcity.world.queries.hits import Hits
from vkcity.world.terrain import terms
from vkcity.world.terrain.solids import Floats, Solid

MOST_EDITS = MOST_SHAPES
LONGEST_RAY = 50_000.0
FINEST_STEP, FINEST_SHARE = 0.05, 0.002  # A ray may miss what is thinner: metres, and a share of its length.
FEWEST_STEPS, MOST_STEPS, SAMPLES_AT_ONCE = 8, 96, 1024
RAYS_AT_ONCE = 2048
TOLERANCE = 0.002
LOOK_AROUND = 1.0  # Shapes this near to a sample count, so that its value is continuous near the surface.
PROJECTIONS = 4
STENCIL = 0.02 * np.concatenate([np.zeros((1, 3)), np.eye(3), -np.eye(3)])


class Field:
    """A `Collider` for the world's queries."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.solids = self.unedited = list(solids)
        self.edits: list[tuple[Floats, Floats]] = []  # The box that each has changed.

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
        low, high = terms.influence(term)
        self.edits.append((low[0], high[0]))

    def values(self, points: Floats, slack: ArrayLike = 0.0, reach: ArrayLike = 0.0) -> tuple[Floats, Floats]:
        """`Solid.values` for each solid, counting the shapes within `reach` of each group of points."""
        margin = np.reshape(np.add(slack, reach) + LOOK_AROUND, (-1, 1))
        low, high = points.min(axis=1) - margin, points.max(axis=1) + margin
        values, errors = zip(
            *(solid.values(points, solid.within(low, high), slack) for solid in self.solids), strict=True
        )
        return np.array(values), np.array(errors)

    def cast(self, origins: Floats, directions: Floats, reach: Floats) -> Hits:
        distance = np.full(len(origins), np.inf)
        for first in range(0, len(origins), RAYS_AT_ONCE):
            rays = slice(first, first + RAYS_AT_ONCE)
            distance[rays] = self._march(
                origins[rays], directions[rays], np.minimum(reach[rays], LONGEST_RAY)
            )
        met = distance < np.inf
        return self._hits(distance, met, origins[met] + directions[met] * distance[met, None])

    def nearest(self, centres: Floats, reach: Floats) -> Hits:
        """By Newton's method, which is exact for shapes and close for noise."""
        points, reach = centres.copy(), np.minimum(reach, LONGEST_RAY)
        for _ in range(PROJECTIONS):
            value, slope, _ = self._slopes(points, reach)
            steepness = np.maximum(np.einsum("ij,ij->i", slope, slope), TOLERANCE)
            points -= slope * (value / steepness)[:, None]
        distance = np.linalg.norm(points - centres, axis=1)
        met = (distance <= reach) & (np.abs(value) < LOOK_AROUND)
        return self._hits(np.where(met, distance, np.inf), met, points[met])

    def _march(self, origins: Floats, directions: Floats, reach: Floats) -> Floats:
        """Steps grow while the field's bounds prove that they cross nothing, and shrink where they do not."""
        found, start = np.full(len(origins), np.inf), np.zeros(len(origins))
        step, live = reach / MOST_STEPS, np.arange(len(origins))
        while len(live):
            count = int(np.clip(SAMPLES_AT_ONCE // len(live), FEWEST_STEPS, MOST_STEPS))
            finest = np.maximum(FINEST_STEP, FINEST_SHARE * start[live])
            is_fine, now = step[live] <= finest, np.maximum(step[live], finest)
            lengths = start[live, None] + now[:, None] * np.arange(count + 1)
            points = origins[live, None] + directions[live, None] * lengths[..., None]
            values, errors = self.values(points, np.where(is_fine, 0, now / 2))
            outside, inside = (
                (values < -errors[..., None]).all(axis=0),
                (values > errors[..., None]).any(axis=0),
            )
            clear = (outside[:, :-1] & outside[:, 1:]) | (inside[:, :-1] & inside[:, 1:])
            stops = np.where(is_fine[:, None], outside[:, :-1] & ~outside[:, 1:], ~clear)
            stopped = stops.any(axis=1)
            start[live] += now * np.where(stopped, stops.argmax(axis=1), count)
            step[live] = now * np.where(stopped, 1 / 4, 2)
            met = live[stopped & is_fine]
            found[met] = self._narrow(
                origins[met], directions[met], start[met], now[stopped & is_fine], count
            )
            live = live[~(stopped & is_fine) & (start[live] <= reach[live])]
        return np.where(found <= reach, found, np.inf)

    def _narrow(self, origins: Floats, directions: Floats, start: Floats, span: Floats, count: int) -> Floats:
        """Where each ray enters, given that it is outside at `start` and inside `span` later."""
        while (span > TOLERANCE).any():
            span = span / count
            lengths = start[:, None] + span[:, None] * np.arange(1, count)
            values, _ = self.values(origins[:, None] + directions[:, None] * lengths[..., None])
            start = start + span * np.logical_and.accumulate(values.max(axis=0) < 0, axis=1).sum(axis=1)
        return start + span / 2

    def _slopes(self, points: Floats, reach: ArrayLike = 0.0) -> tuple[Floats, Floats, NDArray[np.intp]]:
        """The value and the gradient at each point, and the solid that they belong to."""
        values, _ = self.values(points[:, None] + STENCIL, reach=reach)
        owners = values[:, :, 0].argmax(axis=0)
        own = values[owners, np.arange(len(points))]
        return own[:, 0], (own[:, 1:4] - own[:, 4:]) / (2 * STENCIL.max()), owners

    def _hits(self, distance: Floats, met: NDArray[np.bool_], points: Floats) -> Hits:
        hits = no_hits(len(distance))._replace(distance=distance)
        if len(points):
            _, slope, owners = self._slopes(points)
            hits.instance[met] = np.array([solid.instance for solid in self.solids])[owners]
            hits.label[met] = np.array([solid.label for solid in self.solids])[owners]
            hits.point[met] = points
            hits.normal[met] = -slope / np.maximum(np.linalg.norm(slope, axis=1, keepdims=True), TOLERANCE)
        return hits

    def ground_under(self, x: Floats, z: Floats, top: float) -> Hits:
        """The highest surface between this height and as far below zero."""
        origins = np.column_stack([x, np.full(len(x), top), z])
        return self.cast(origins, np.broadcast_to((0.0, -1.0, 0.0), origins.shape), np.full(len(x), 2 * top))

    @property
    def top(self) -> float:
        """A height that no surface passes, above zero or below it."""
        return max(map(_top, self.solids))


def _top(solid: Solid) -> float:
    is_shape = solid.terms["kind"] == terms.Kind.SHAPE
    shapes = solid.terms[is_shape]
    upright = (shapes["extent"] * np.abs(terms.axes(shapes)[:, :, 1])).sum(axis=1)
    heights = np.abs(shapes["centre"][:, 1]) + upright + shapes["radius"] + shapes["blend"]
    return float(heights.max(initial=0) + solid.terms["weight"][~is_shape].sum()) + LOOK_AROUND


def no_hits(count: int) -> Hits:
    ids, labels = np.zeros(count, np.uint32), np.zeros(count, np.uint8)
    return Hits(np.full(count, np.inf), ids, labels, np.zeros((count, 3)), np.zeros((count, 3)))
