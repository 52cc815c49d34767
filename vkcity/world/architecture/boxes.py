"""Bare boxes, drawn exactly as given."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.world.architecture.outlines import between
from vkcity.world.batches import Batch, Layer, Level, place
from vkcity.world.buildings import BUILDING, SHAPE, Buildings, Family
from vkcity.world.hashing import derive
from vkcity.world.materials import Label, Material, paint
from vkcity.world.modelling import box, fit
from vkcity.world.polygons import Polygons

LIGHT_GREY = 0xC8C8C8


def from_boxes(boxes: ArrayLike, seed: int) -> Buildings:
    """A building for each row of N x 6: least x, y and z, then greatest."""
    left, bottom, back, right, top, front = np.asarray(boxes, np.float64).T
    numbers = np.arange(len(left))
    records = np.zeros(len(numbers), BUILDING)
    records["id"] = records["block"] = np.maximum(derive(seed, "box", numbers), 1)
    records["family"], records["facade"] = Family.BOX, Material.MATTE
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
    things = place(
        np.stack([(left + right) / 2, bottom, (back + front) / 2], axis=1),
        size=np.stack([right - left, top - bottom, front - back], axis=1),
        paint=paint(Material.MATTE, LIGHT_GREY),
        id=buildings.records["id"],
        label=Label.BUILDING,
    )
    mesh = fit([box((-0.5, 0, -0.5), (0.5, 1, 0.5))])
    return Batch(things, [Level(mesh)], Layer.SOLID | Layer.CASTER | Layer.OCCLUDER)
