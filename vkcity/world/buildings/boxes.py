"""Bare boxes, drawn exactly as given."""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import FACETED, VERTEX, Meshes
from vkcity.model.polygons import Polygons
from vkcity.util.hashing import derive
from vkcity.world.buildings.outlines import between
from vkcity.world.buildings.records import BUILDING, SHAPE, Buildings, Family

LIGHT_GREY = 0xC8C8C8
# Each side's normal and corners, counter-clockwise. A corner's bits are x, y and z. No two sides start alike.
SIDES = {
    (1, 0, 0): (5, 4, 6, 7),
    (-1, 0, 0): (0, 1, 3, 2),
    (0, 1, 0): (3, 7, 6, 2),
    (0, -1, 0): (4, 5, 1, 0),
    (0, 0, 1): (1, 5, 7, 3),
    (0, 0, -1): (2, 6, 4, 0),
}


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
    """A third of the usual vertices: each side takes its normal from the corner that starts its triangles."""
    vertices = np.zeros(8, VERTEX)
    vertices["position"] = np.array(list(np.ndindex(2, 2, 2))) - (0.5, 0, 0.5)
    vertices["normal"] = (0, 1, 0, FACETED)
    corners = np.array(list(SIDES.values()))
    vertices["normal"][corners[:, 0], :3] = list(SIDES)
    return Meshes.single(vertices, corners[:, (0, 1, 2, 0, 2, 3)])
