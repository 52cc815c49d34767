"""Each shape's oriented bounding box and place in its building. Walls, roofs and details are fitted to it."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.instances import INSTANCE
from vkcity.model.materials import Facade, Label, pack_material
from vkcity.model.polygons import quarter_turn
from vkcity.model.rotations import facing
from vkcity.util.hashing import derive
from vkcity.world.buildings.records import Buildings, Family, Roof

TOLERANCE = 1e-3  # Metres.
TOWERS = (Family.SETBACK_TOWER, Family.GLASS_SLAB, Family.ROUND_TOWER, Family.CHAMFERED_TOWER)


def dot(first: NDArray, second: NDArray) -> NDArray:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def triples(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> NDArray:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def stand(ids: NDArray, at: NDArray, bottom: ArrayLike, axis: NDArray, size: ArrayLike) -> Records:
    """Building instances at N x 2 (x, z), with their +X along `axis` and no material yet."""
    instances = np.zeros(len(ids), INSTANCE)
    instances["position"] = instances["anchor"] = triples(at[:, 0], bottom, at[:, 1])
    instances["size"], instances["rotation"] = size, facing(axis)
    instances["id"], instances["label"] = ids, Label.BUILDING
    return instances


class Masses:
    """Every array here has an entry for each shape, unless it says otherwise."""

    def __init__(self, buildings: Buildings) -> None:
        self.buildings, self.outlines, shapes = buildings, buildings.outlines, buildings.shapes
        self.building = shapes["building"].astype(np.int64)
        self.bottom, self.top = shapes["bottom"].copy(), shapes["top"].copy()
        self.elevation = buildings.elevations
        self.top_above_ground = self.top - self.elevation
        self.floors, self.roof = shapes["floors"].astype(np.int64), shapes["roof"].copy()
        self.rise = shapes["roof_rise"].astype(np.float64)
        self.id, self.family, self.facade = map(self.of_building, ("id", "family", "facade"))
        self.first_edge = self.outlines.point_starts[:-1]
        self.ground = np.searchsorted(self.building, np.arange(len(buildings)))  # By building: first shape.
        self._fit_boxes()

    def of_building(self, field: str) -> NDArray:
        values = np.ascontiguousarray(self.buildings.records[field])[self.building]
        if field in ("colour", "roof_colour"):
            return np.where(self.buildings.shapes[field] > 0, self.buildings.shapes[field], values)
        return values

    def of_style(self, field: str) -> NDArray:
        return self.buildings.records["style"][field][self.building]

    def _fit_boxes(self) -> None:
        """Align each box with its shape's first edge or, on maps, where that may be tiny, the longest."""
        outlines, starts = self.outlines, self.first_edge
        four_sided = np.diff(outlines.point_starts) == 4
        longest = np.maximum.reduceat(outlines.lengths, starts)[outlines.owner] == outlines.lengths
        longest_edge = np.maximum.reduceat(longest * np.arange(len(longest)), starts)
        along = np.where(four_sided | (self.family != Family.MAPPED), starts, longest_edge)
        self.axis = quarter_turn(outlines.normals.take(along, axis=0))

        origin, axes = outlines.points.take(starts, axis=0), self.axis.take(outlines.owner, axis=0)
        relative = outlines.points - origin.take(outlines.owner, axis=0)
        x, z = dot(relative, axes), dot(relative, quarter_turn(axes))
        left, right = np.minimum.reduceat(x, starts), np.maximum.reduceat(x, starts)
        back, front = np.minimum.reduceat(z, starts), np.maximum.reduceat(z, starts)
        self.width, self.depth = right - left, front - back
        middle_x, middle_z = (left + right) / 2, (back + front) / 2
        self.centre = origin + self.axis * middle_x[:, None] + quarter_turn(self.axis) * middle_z[:, None]
        # Each point in its shape's box, in metres from the middle.
        self.local = np.stack([x - middle_x[outlines.owner], z - middle_z[outlines.owner]], axis=1)

        half_sides = (self.width + self.depth)[outlines.owner] / 2
        off_corner = half_sides - np.abs(self.local[:, 0]) - np.abs(self.local[:, 1])
        self.side_bays = self.buildings.bays[np.minimum(starts[:, None] + np.arange(4), len(x) - 1)]
        near, far = self.side_bays[:, :2].T, self.side_bays[:, 2:].T
        one_grid = np.logical_and(*((near == far) | (near == 0) | (far == 0)))
        self.is_rectangle = four_sided & one_grid & (np.maximum.reduceat(off_corner, starts) < TOLERANCE)

    @cached_property
    def blank_sides(self) -> Indices:
        """For a rectangle, a bit for each of its edges that has no windows."""
        return (self.side_bays == 0) @ (1 << np.arange(4))

    @cached_property
    def seed(self) -> Seeds:
        return derive(self.id, np.arange(len(self.id)) - self.ground[self.building])

    @cached_property
    def height(self) -> Floats:
        """Metres from the ground to the top of the highest wall of the shape's building."""
        return np.maximum.reduceat(self.top_above_ground, self.ground)[self.building]

    @cached_property
    def support(self) -> Indices:
        """The shape on whose roof this one stands, or -1."""
        support = np.full(len(self.id), -1)
        raised = np.flatnonzero(self.bottom > self.bottom[self.ground[self.building]] + TOLERANCE)
        below = raised - 1
        while len(raised):
            met = np.abs(self.top[below] - self.bottom[raised]) < TOLERANCE
            support[raised[met]] = below[met]
            searching = ~met & (below > self.ground[self.building[raised]])
            raised, below = raised[searching], below[searching] - 1
        return support

    @cached_property
    def is_tower(self) -> Mask:
        return np.isin(self.family, TOWERS)

    @cached_property
    def is_flat(self) -> Mask:
        return self.roof == Roof.FLAT

    @cached_property
    def wall_material(self) -> NDArray[np.uint32]:
        shops = self.of_building("shops") & (self.floors > 0)
        return pack_material(self.facade | shops * np.uint8(Facade.SHOPS), self.of_building("colour"))

    @cached_property
    def blank_material(self) -> NDArray[np.uint32]:
        return pack_material(self.facade | np.uint8(Facade.BLANK), self.of_building("colour"))

    def cover(self, shapes: Indices, bottom: ArrayLike, height: ArrayLike, margin: ArrayLike = 0) -> Records:
        """An instance over each shape's box, grown by `margin` metres all round, from `bottom` up."""
        spread = np.multiply(margin, 2)
        size = triples(self.width[shapes] + spread, height, self.depth[shapes] + spread)
        centre, axis = self.centre.take(shapes, axis=0), self.axis.take(shapes, axis=0)
        return stand(self.id[shapes], centre, bottom, axis, size)

    def point(self, shapes: Indices, x: ArrayLike, z: ArrayLike) -> Floats:
        """World (x, z) of points that are given in metres from the centres of these shapes' boxes."""
        axis = self.axis.take(shapes, axis=0)
        moved = axis * np.reshape(x, (-1, 1)) + quarter_turn(axis) * np.reshape(z, (-1, 1))
        return self.centre.take(shapes, axis=0) + moved
