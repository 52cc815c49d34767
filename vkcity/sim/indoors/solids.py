"""What rays meet of the things that move indoors. A person stands or sits, and does not swing their limbs."""

import math
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from vkcity.sim.indoors import models
from vkcity.sim.indoors.premises import Detail
from vkcity.sim.indoors.tracks import GONE
from vkcity.world.batches import Batch, Level
from vkcity.world.interior import BuildingPlan
from vkcity.world.joints import ANKLE, ELBOW, FIGURE_BOX, HIP, KNEE, SHOULDER, Joint
from vkcity.world.meshes import Meshes

if TYPE_CHECKING:
    from vkcity.sim.indoors.life import Life

# Standing, sitting, and sitting at a keyboard: whether it sits, and the angles of the upper arm and the
# forearm, as `shaders/geometry/pose.glsl` has them.
POSTURES = ((0, 0.0, 0.14), (1, 0.2, 1.19), (1, 0.5, 1.5))


def storey_batches(life: "Life", plan: BuildingPlan, building: int, floor: int) -> list[Batch]:
    premises = life.premises(building)
    round_, things, poses = premises.rounds.at(life.time), [], []
    for cast in (*premises.company(floor, round_, Detail()), premises.company(None, round_, Detail()).moving):
        placed = cast.at(life.time)
        is_near = abs(placed.position[:, 1] - plan.level(floor)) < 2 * plan.floor_height
        shown = is_near & (placed.looks[:, 2] != GONE)
        things.append(cast.things(placed)[shown])
        poses.append(placed.pose[shown])
    found, (_, _, sitting, reach) = np.concatenate(things), np.concatenate(poses).T
    is_person, is_plate = found["mesh"] >= models.PEOPLE, found["mesh"] >= models.CALL
    people, builds = found[is_person], len(life.figures[0].meshes.table)
    postures = (sitting.round() * (1 + reach.round()))[is_person]
    people["mesh"] = (people["mesh"] - models.PEOPLE) % builds + builds * postures
    ends = models.PLATE_DISTANCE, models.PEOPLE_DISTANCE
    return [
        Batch(found[~is_plate], models.fixture_levels()),
        Batch(found[is_plate & ~is_person], models.fixture_levels()[:1]),
        Batch(
            people,
            [Level(_postures(level.meshes), end) for level, end in zip(life.figures, ends, strict=False)],
        ),
    ]


@cache
def _postures(figures: Meshes) -> Meshes:
    return Meshes.join([_bent(figures, *posture) for posture in POSTURES])


def _bent(figures: Meshes, sits: int, upper_arm: float, forearm: float) -> Meshes:
    vertices = figures.vertices.copy()
    joints, (x, y, _) = vertices["offset"][:, 3], (vertices["position"] * FIGURE_BOX).T
    points, thigh = x + 1j * y, sits * math.pi / 2
    knee = 1j * HIP + 1j * (KNEE - HIP) * np.exp(1j * thigh)
    elbow = 1j * SHOULDER + 1j * (ELBOW - SHOULDER) * np.exp(1j * upper_arm)
    for joint, height, pivot, angle in (
        (Joint.THIGH, HIP, 1j * HIP, thigh),
        (Joint.SHIN, KNEE, knee, 0),
        (Joint.FOOT, ANKLE, knee + 1j * (ANKLE - KNEE), 0),
        (Joint.UPPER_ARM, SHOULDER, 1j * SHOULDER, upper_arm),
        (Joint.FOREARM, ELBOW, elbow, forearm),
    ):
        points = np.where(joints == joint, pivot + (points - 1j * height) * np.exp(1j * angle), points)
    heights = np.maximum(points.imag - sits * (HIP - KNEE), 0)
    vertices["position"][:, :2] = np.column_stack([points.real, heights]) / FIGURE_BOX[:2]
    return replace(figures, vertices=vertices)
