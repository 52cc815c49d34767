"""What moves indoors, as batches for rays and spheres. People stand or sit, and do not swing their limbs."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from vkcity.model.instances import Batch, Level
from vkcity.model.meshes import Meshes
from vkcity.model.skeletons import FIGURE_BOX, bend_figure
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.indoors import models
from vkcity.sim.indoors.tracks import GONE, TrackTable

POSTURES = ((0, 0, 0, 0), (0, 0, 1, 0), (0, 0, 1, 1))  # Standing, sitting, and sitting at a keyboard.


def storey_batches(
    tables: Iterable[TrackTable], time: float, level: float, height: float, figures: AgentModel
) -> list[Batch]:
    """The fixtures, plates and people at a time, in and near the storey whose floor is at y = `level`."""
    instances, poses = [], []
    for table in tables:
        placed = table.at(time)
        is_near = abs(placed.position[:, 1] - level) < 2 * height
        shown = is_near & (placed.looks[:, 2] != GONE)
        instances.append(table.instances(placed)[shown])
        poses.append(placed.pose[shown])
    found, (_, _, sitting, reach) = np.concatenate(instances), np.concatenate(poses).T
    is_person, is_plate = found["mesh"] >= models.PEOPLE, found["mesh"] >= models.CALL
    people, levels = figures.stretched(found[is_person]), figures.distinct_levels
    builds = len(levels[0].meshes.table)
    postures = (sitting.round() * (1 + reach.round()))[is_person]
    people["mesh"] = (people["mesh"] - models.PEOPLE) % builds + builds * postures
    ends = models.PLATE_DISTANCE, models.PEOPLE_DISTANCE
    bodies = [Level(_postures(each.meshes), end) for each, end in zip(levels, ends, strict=False)]
    fixtures, plates = models.fixture_levels(), found[is_plate & ~is_person]
    return [Batch(found[~is_plate], fixtures), Batch(plates, fixtures[:1]), Batch(people, bodies)]


@cache
def _postures(figures: Meshes) -> Meshes:
    if figures.skin:
        return Meshes.join([figures.posed(posture) for posture in POSTURES])
    points, joints = figures.vertices["position"] * FIGURE_BOX, figures.vertices["offset"][:, 3]
    postures = [replace(figures, vertices=figures.vertices.copy()) for _ in POSTURES]
    for posture, bent in zip(postures, bend_figure(points, joints.astype(np.intp), POSTURES), strict=True):
        posture.vertices["position"] = bent / FIGURE_BOX
    return Meshes.join(postures)
