"""Bare boxes, drawn exactly as given."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import normalised
from vkcity.model.builder import BOX_CORNERS, CORNER_BITS, face_normals, fan, make_vertices
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import FACETED, Meshes
from vkcity.model.polygons import Polygons
from vkcity.util.hashing import derive
from vkcity.world.buildings.outlines import between
from vkcity.world.buildings.records import BUILDING, SHAPE, Buildings, Family

LIGHT_GREY = 0xC8C8C8


def from_boxes(boxes: ArrayLike, seed: int) -> Buildings:
    """A building for each row of N x 6: least x, y and z, then greatest."""
    left, bottom, back, right, top, front = np.asarray(boxes, np.float64).T
    numbers = np.arange(len(left))
    records = np.zeros(len(numbers), BUILDING)
    records["id"] = records["block"] = np.maximum(derive(seed, "box", numbers), 1)
    records["family"], records["facade"] = Family.BOX, Pattern.MATTE
    records["colour"] = records["roof_colour"] = LIGHT_GREY
    records["base"], records["floor_height"], records["entrance_edge"] = bottom, top - bottom, -1
    shapes = np.zeros(len(numbers), SHAPE)
    shapes["building"], shapes["bottom"], shapes["top"] = numbers, bottom, top
    outlines = Polygons.alike(between(left, right, back, front))
    return Buildings(records, shapes, outlines, np.zeros(len(outlines.points), np.uint16))


def box_batch(buildings: Buildings) -> Batch:
    """All six sides of each building that `from_boxes` made, at any distance."""
    corners = buildings.outlines.points.reshape(-1, 4, 2)
    (left, back), (right, front) = corners[:, 0].T, corners[:, 2].T
    bottom, top = buildings.shapes["bottom"], buildings.shapes["top"]
    instances = place(
        np.stack([(left + right) / 2, bottom, (back + front) / 2], axis=1),
        size=np.stack([right - left, top - bottom, front - back], axis=1),
        material=pack_material(Pattern.MATTE, LIGHT_GREY),
        id=buildings.records["id"],
        label=Label.BUILDING,
    )
    return Batch(instances, [Level(eight_cornered_box())], Layer.SOLID | Layer.CASTER | Layer.OCCLUDER)


def eight_cornered_box() -> Meshes:
    """A box of 8 vertices, not 24: each side takes its normal from its triangles' provoking vertex."""
    # The corners of two sides are rotated, so that each side has a provoking vertex of its own.
    sides = np.array(list(map(np.roll, BOX_CORNERS, (0, 0, 0, -1, 0, -2))))
    positions = CORNER_BITS - np.array([0.5, 0, 0.5])
    vertices = make_vertices(positions, (0, 1, 0))
    vertices["normal"][:, 3] = FACETED
    vertices["normal"][sides[:, 0], :3] = normalised(face_normals(positions[sides]))
    return Meshes.single(vertices, sides.ravel()[fan(*sides.shape)])
