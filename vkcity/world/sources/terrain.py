"""Terrain, from scalar fields."""

import numbers
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.model.instances import Batch
from vkcity.query.searcher import Searcher
from vkcity.scene.camera import Camera, Point
from vkcity.scene.settings import Scene
from vkcity.scene.terrain import FARTHEST, Shape
from vkcity.world.sources.source import WorldSource
from vkcity.world.terrain.building import build_field, plant_trees
from vkcity.world.terrain.field import Field

RADIUS_RANGE = (0.25, 100.0)  # Of an edit.
# Found views stand over a point of the ground, and look at a point over the origin's level there.
# Each has its x and z, its height above the ground, its target's height, and its field of view.
FOUND_VIEWS = {"street": (24.0, 88.0, 1.8, 19.0, 60.0), "aerial": (95.0, 205.0, 72.0, 26.0, 50.0)}
TOUR_SECONDS, TOUR_POINTS = 90.0, 180
TOUR_MIDDLE, TOUR_RADIUS = (0.0, 150.0), 190.0  # A circle that starts over the origin's far side.
TOUR_HEIGHTS = (7.0, 110.0)  # Above the ground: nearest the origin, and farthest from it.
TOUR_EASING = 9  # Points each way over which a climb is spread.
TOUR_LEAD = 14  # It looks between the origin and its own place this many points on.


class TerrainSource(WorldSource):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.field = build_field(scene.terrain, self.seed)
        self._unedited = Field(self.field.solids)

    def sculpt(self, centre: ArrayLike, radius: float, op: Literal["union", "subtract"]) -> None:
        self.field.edit(Shape(kind="sphere", op=op, **_sphere(centre, radius)))

    @property
    def edits(self) -> int:
        return len(self.field.edits)

    def is_underground(self, point: Point, time: float) -> bool:
        return bool(self.field.values(np.array([[point]]))[0, 0] > 0)

    def summary(self) -> dict[str, Any]:
        solids, trees = self.field.solids, sum(len(one.instances) for one in self._trees)
        terms = sum(len(one.terms) for one in solids)
        return {"buildings": 0, "surfaces": len(solids), "terms": terms, "trees": trees}

    @classmethod
    def _found_views(cls, scene: Scene) -> list[str]:
        return list(FOUND_VIEWS)

    @property
    def _lap_seconds(self) -> float:
        return TOUR_SECONDS

    def _make_searcher(self) -> Searcher:
        return Searcher(self._make_tiles(), None, [self.field])

    def _make_tiles(self) -> Iterator[list[Batch]]:
        if self._trees:
            yield self._trees

    @cached_property
    def _trees(self) -> list[Batch]:
        planted = zip(self._unedited.solids, self.scene.terrain.values(), strict=True)
        return [
            batch
            for solid, surface in planted
            if surface.trees
            for batch in plant_trees(self._unedited, solid, surface.trees)
        ]

    def _ground(self, x: Floats, z: Floats) -> Floats:
        return self._unedited.ground_under(x, z, self._unedited.top).point[:, 1]

    def _find_view(self, name: str) -> Camera:
        x, z, height, target_height, fov = FOUND_VIEWS[name]
        (ground,) = self._ground(np.array([x]), np.array([z]))
        return Camera((x, ground + height, z), (0.0, ground + target_height, 0.0), fov)

    def _tour_camera(self, seconds: float) -> Camera:
        whole, part = divmod(seconds / TOUR_SECONDS % 1 * TOUR_POINTS, 1)
        rows = self._tour[(int(whole) + np.arange(3)) % TOUR_POINTS]
        # A quadratic B-spline, so that the speed has no jumps.
        eye, target = np.tensordot([(1 - part) ** 2 / 2, 0.5 + part - part**2, part**2 / 2], rows, 1).tolist()
        return Camera(eye, target)

    @cached_property
    def _tour(self) -> Floats:
        """Eyes and targets along a circle that dips towards the origin and clears all that it passes over."""
        angles = np.arange(TOUR_POINTS) * 2 * np.pi / TOUR_POINTS
        x, z = TOUR_MIDDLE[0] + TOUR_RADIUS * np.sin(angles), TOUR_MIDDLE[1] + TOUR_RADIUS * np.cos(angles)
        ground, (low, high) = self._ground(x, z), TOUR_HEIGHTS
        shifts = range(-TOUR_EASING, TOUR_EASING + 1)
        # Widening before a blur of the same reach keeps every point above its own ground.
        widened = np.max([np.roll(ground, shift) for shift in shifts], axis=0)
        floor = np.mean([np.roll(widened, shift) for shift in shifts], axis=0)
        eyes = np.column_stack([x, floor + low + (high - low) * (0.5 + 0.5 * np.cos(angles)) ** 2, z])
        ahead = np.roll(np.column_stack([x, floor, z]), -TOUR_LEAD, axis=0)
        inward = (0.5 + 0.5 * np.cos(angles))[:, None]
        return np.stack([eyes, ahead * (1 - inward) + inward * (0, floor[TOUR_POINTS // 2], 0)], axis=1)


def _sphere(centre: ArrayLike, radius: float) -> dict[str, Any]:
    try:
        x, y, z = np.asarray(centre, float).tolist()
        is_near = all(abs(part) <= FARTHEST for part in (x, y, z))
    except (TypeError, ValueError):
        is_near = False
    if not is_near:
        raise InputError(f"The centre must be three numbers within {FARTHEST:,} m of 0, not {centre!r}.")
    smallest, largest = RADIUS_RANGE
    if not (isinstance(radius, numbers.Real) and smallest <= float(radius) <= largest):
        raise InputError(f"The radius must be from {smallest:g} to {largest:g} m, not {radius!r}.")
    return {"at": (x, y, z), "radius": float(radius)}
