"""Level surfaces outside a building's rooms that its stair must get through: roofs, and the ground."""

import numpy as np

from vkcity.model.builder import unit_quad
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import Polygons
from vkcity.world.buildings.extrusion import flat_roof, local_outlines
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.walls import wall_instances
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.interiors.geometry import HIDING, SHEET
from vkcity.world.interiors.plan import BASEMENT, BuildingPlan
from vkcity.world.interiors.shell import BuildingFrame

GROUND_HEIGHTS = (KERB_HEIGHT, 0.0, SHEET_HEIGHT)


def pierced_roof(masses: Masses, shape: int, plan: BuildingPlan) -> Batch:
    """A shape's flat roof, which runs on under any shape above it."""
    chosen, (_, first, count) = np.array([shape]), masses.buildings.shapes[shape].item()[:3]
    outline, instances = local_outlines(masses, chosen), wall_instances(masses, chosen)
    if first + count in plan.floors and (well := plan.floors[0].well):
        x0, z0, x1, z1 = well.rect
        hole = plan.frame.to_world([(x0, z0), (x0, z1), (x1, z1), (x1, z0)])
        points = np.concatenate(
            [outline.points, BuildingFrame(masses.centre[shape], masses.axis[shape]).to_local(hole)]
        )
        outline = Polygons(
            points, np.append(outline.ring_starts, len(points)), np.array([0, len(outline.ring_starts)])
        )
    roof = flat_roof(outline, np.clip(outline.points / instances["size"][0, ::2], -0.5, 0.5), 0)
    instances["position"][:, 1], instances["size"][:, 1] = masses.top[shape], SHEET
    return Batch(instances, [Level(Meshes.single(*roof))], HIDING)


def ground_holes(plan: BuildingPlan) -> list[Batch]:
    """Holes for the basement's stair, at each height at which a pavement, a road or the sheet may lie."""
    if BASEMENT not in plan.floors or not (well := plan.floors[0].well):
        return []
    low, high = np.reshape(well.rect, (2, 2))
    (x, z), (width, depth) = plan.frame.to_world((low + high) / 2), high - low
    places = [(x, y, z) for y in np.add(plan.elevation, GROUND_HEIGHTS) if y < plan.level(0)]
    instances = place(places, size=(width, SHEET, depth), heading=plan.frame.axis)
    return [Batch(instances, [Level(unit_quad())], Layer.HOLE)] if places else []
