"""Level surfaces outside a building's rooms that its stair must get through: roofs, and the ground."""

import numpy as np

from vkcity.world.architecture.extrusion import local_outlines, triangulate
from vkcity.world.architecture.masses import Masses
from vkcity.world.architecture.walls import wall_things
from vkcity.world.batches import Batch, Layer, Level, place
from vkcity.world.buildings import KERB_HEIGHT
from vkcity.world.city.ground import SHEET_HEIGHT
from vkcity.world.interior.geometry import HIDING, SHEET
from vkcity.world.interior.plan import BASEMENT, BuildingPlan
from vkcity.world.interior.shell import Frame
from vkcity.world.meshes import VERTEX, Meshes
from vkcity.world.modelling import SECONDARY, unit_quad
from vkcity.world.polygons import Polygons

GROUND_HEIGHTS = (KERB_HEIGHT, 0.0, SHEET_HEIGHT)


def pierced_roof(masses: Masses, shape: int, plan: BuildingPlan) -> Batch:
    """A shape's flat roof, which runs on under any shape above it."""
    chosen, (_, first, count) = np.array([shape]), masses.buildings.shapes[shape].item()[:3]
    outline, things = local_outlines(masses, chosen), wall_things(masses, chosen)
    if first + count in plan.floors and (well := plan.floors[0].well):
        x0, z0, x1, z1 = well.rect
        hole = plan.frame.to_world([(x0, z0), (x0, z1), (x1, z1), (x1, z0)])
        points = np.concatenate(
            [outline.points, Frame(masses.centre[shape], masses.axis[shape]).to_local(hole)]
        )
        outline = Polygons(
            points, np.append(outline.ring_starts, len(points)), np.array([0, len(outline.ring_starts)])
        )
    vertices = np.zeros(len(outline.points), VERTEX)
    unit = np.clip(outline.points / things["size"][0, ::2], -0.5, 0.5)
    vertices["position"][:, ::2], vertices["uv"] = unit, unit * (1, -1) + 0.5
    vertices["normal"][:, 1], vertices["paint"] = 1, SECONDARY
    things["position"][:, 1], things["size"][:, 1] = masses.top[shape], SHEET
    return Batch(things, [Level(Meshes.single(vertices, triangulate(outline)[:, ::-1]))], HIDING)


def ground_holes(plan: BuildingPlan) -> list[Batch]:
    """Where the basement's stair passes each height at which the city may have ground."""
    if BASEMENT not in plan.floors or not (well := plan.floors[0].well):
        return []
    low, high = np.reshape(well.rect, (2, 2))
    (x, z), (width, depth) = plan.frame.to_world((low + high) / 2), high - low
    places = [(x, y, z) for y in GROUND_HEIGHTS if y < plan.level(0)]
    things = place(places, size=(width, SHEET, depth), axis=plan.frame.axis)
    return [Batch(things, [Level(unit_quad())], Layer.HOLE)] if places else []
