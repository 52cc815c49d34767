"""The shapes themselves: walls and flat roofs."""

from functools import cache

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.builder import PRIMARY, SECONDARY, box, fit
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.util.hashing import uniform
from vkcity.world.buildings.extrusion import BLANK, extrude
from vkcity.world.buildings.masses import Masses

WALL_LAYERS = Layer.SOLID | Layer.CASTER | Layer.OCCLUDER
ALWAYS_FLOODLIT = (  # Metres. A lower tower's crown is floodlit with odds in proportion to its height.
    170.0  # Metres. A lower tower's crown is floodlit with a chance in proportion to its height.
)
GLASS_CROWN_COLOUR = 0xA4A8AC


@cache
def box_meshes() -> Meshes:
    """The unit box with no underside, for each value of `Masses.blank_sides`."""
    whole = fit([box((-0.5, 0, -0.5), (0.5, 1, 0.5), [PRIMARY, PRIMARY, SECONDARY, PRIMARY, PRIMARY], "-y")])
    normals = whole.vertices["normal"]
    side_bit = np.select(
        [normals[:, 2] < 0, normals[:, 0] > 0, normals[:, 2] > 0, normals[:, 0] < 0], [1, 2, 4, 8]
    )
    meshes = Meshes.join([whole] * 16)
    meshes.vertices["material"][(np.arange(16)[:, None] & side_bit).ravel() > 0] = BLANK
    return meshes


def is_floodlit(masses: Masses, shapes: Indices) -> Mask:
    crown = masses.is_tower[shapes] & (masses.floors[shapes] == 0)
    return crown & (uniform(masses.id[shapes], "floodlit") * ALWAYS_FLOODLIT < masses.height[shapes])


def wall_instances(masses: Masses, shapes: Indices) -> Records:
    """An instance for each of these shapes, with its materials, its floors and, on a rectangle, its bays."""
    instances = masses.cover(shapes, masses.bottom[shapes], (masses.top - masses.bottom)[shapes])
    instances["material"][:, 0] = masses.wall_material[shapes]
    instances["material"][:, 1] = pack_material(Pattern.FLAT_ROOF, masses.of_building("roof_colour")[shapes])
    bays = masses.side_bays.take(shapes, axis=0)
    instances["grid"][:, :2] = np.maximum(bays[:, :2], bays[:, 2:])
    instances["grid"][:, 2] = np.maximum(masses.floors[shapes], masses.blank_sides[shapes] != 0b1111)
    instances["grid"][:, 3] = masses.buildings.shapes["first_floor"][shapes]
    instances["part"] = shapes - masses.ground[masses.building[shapes]] + 1

    lit = is_floodlit(masses, shapes)
    glazed = masses.facade[shapes[lit]] == Pattern.CURTAIN
    colour = np.where(glazed, GLASS_CROWN_COLOUR, masses.of_building("colour")[shapes[lit]])
    instances["material"][lit, 0] = pack_material(Pattern.FLOODLIT, colour)
    return instances


def wall_batches(
    masses: Masses, shapes: Indices, until: float = np.inf, anchors: Floats | None = None
) -> list[Batch]:
    """The walls and flat roofs of these shapes. `anchors`, if given, has a row for every building."""
    batches = []
    for rectangles in (True, False):
        chosen = shapes[masses.is_rectangle[shapes] == rectangles]
        if len(chosen):
            instances = wall_instances(masses, chosen)
            instances["mesh"] = masses.blank_sides[chosen] if rectangles else np.arange(len(chosen))
            if anchors is not None:
                instances["anchor"] = anchors.take(masses.building[chosen], axis=0)
            meshes = box_meshes() if rectangles else extrude(masses, chosen)
            batches.append(Batch(instances, [Level(meshes, until)], WALL_LAYERS))
    return batches
