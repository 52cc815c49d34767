"""The kernel that counts from how many directions of the sun each point is lit."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from vkcity.model.builder import PRIMARY, fit
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.sun_counter import SunCounter
from vkcity.world.props.models import boxes
from vkcity.world.sun.path import SunPath

POINTS, FIELD, MAP_SIDE = 1000, 80.0, 512
LOW, HIGH = np.array([-10, 0, -10]), np.array([10, 20, 10])  # The corners of a cube.
MEAN_ERROR = 0.02  # In directions. A point on a shadow's edge is partly lit.


def checks(rig: Rig) -> Iterator[Check]:
    points = (noise("place", POINTS, 3) - (0.5, 0, 0.5)) * (FIELD, 1, FIELD)
    points = points[((points < LOW - 1) | (points > HIGH + 1)).any(axis=1)]
    suns = SunPath().directions([8, 11, 14, 17])
    cube = Level(fit([boxes(((-0.5, 0, -0.5), (0.5, 1, 0.5), PRIMARY))]))
    with closing(GpuScene(rig.device)) as scene, rig.graph() as graph:
        scene.add("cube", [Batch(place([(0, 0, 0)], size=HIGH - LOW), [cube], Layer.CASTER)])
        scene.commit()
        counts = SunCounter(graph, scene.pages, len(points), MAP_SIDE).count(points, suns)
    # The slab test, for each point and sun.
    entries, exits = np.sort([(corner - points[:, None]) / suns for corner in (LOW, HIGH)], axis=0)
    is_lit = exits.min(axis=2) < entries.max(axis=2).clip(0)
    error = np.abs(counts - is_lit.sum(axis=1)).mean()
    yield Check("hours of sun", bool(error < MEAN_ERROR), f"counts differ by {error:.3f} on average")
