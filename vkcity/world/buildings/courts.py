"""Lawns in the courts of L, U and courtyard blocks."""

import numpy as np

from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.polygons import quarter_turn
from vkcity.util.hashing import derive
from vkcity.world.buildings.extrusion import local_outlines
from vkcity.world.buildings.masses import Masses, dot, stand, triples
from vkcity.world.buildings.records import Family
from vkcity.world.buildings.walls import box_meshes

WITH_COURTS = (Family.L_BLOCK, Family.U_BLOCK, Family.COURTYARD_BLOCK)
WALK = 3.5  # Metres of paving left round each lawn.
NARROWEST_LAWN = 2.0
KERB = 0.25
LAWNS_UNTIL = 1800.0
MATERIALS = (int(pack_material(Pattern.MATTE, 0x9C988E)), int(pack_material(Pattern.GRASS, 0x56743A)))


def lawn_batch(masses: Masses) -> Batch:
    """Two lawns in each court, which is the bounding box of the concave corners and their neighbours."""
    shapes = masses.ground[np.isin(masses.family[masses.ground], WITH_COURTS)]
    outlines = local_outlines(masses, shapes)
    inward = dot(quarter_turn(outlines.edges[outlines.preceding]), outlines.edges) < 0
    bounding = (inward | inward[outlines.preceding] | inward[outlines.following])[:, None]
    low = np.minimum.reduceat(np.where(bounding, outlines.points, np.inf), outlines.point_starts[:-1])
    high = np.maximum.reduceat(np.where(bounding, outlines.points, -np.inf), outlines.point_starts[:-1])
    size = (high - low - (3 * WALK, 2 * WALK)) / (2, 1)

    court = np.repeat(np.flatnonzero(size.min(axis=1) > NARROWEST_LAWN), 2)
    shapes, (width, depth), (x, z) = shapes[court], size[court].T, ((low + high) / 2)[court].T
    at = masses.point(shapes, x + (width + WALK) * (np.arange(len(court)) % 2 - 0.5), z)
    ids = np.maximum(derive(masses.id[shapes], "lawn"), 1)
    instances = stand(ids, at, masses.bottom[shapes], masses.axis[shapes], triples(width, KERB, depth))
    instances["material"], instances["label"] = MATERIALS, Label.GROUND
    return Batch(instances, [Level(box_meshes(), LAWNS_UNTIL)], Layer.SOLID)
