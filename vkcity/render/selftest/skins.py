"""The vertex shader's skinning against the same mesh posed by NumPy, and the kernel that poses objects."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.drawing import Target
from vkcity.model.builder import lathe
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.meshes import Meshes
from vkcity.model.rigging import RiggedMesh, Skinner
from vkcity.model.simplifying import SimplifiedPart
from vkcity.model.skeletons import POSE_FULL
from vkcity.model.skins import BoundMesh, Clips
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import Program, draws
from vkcity.render.features.objects.layouts import ANIMATED_RUN
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import GPU_INSTANCE
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.views import perspective, view_record
from vkcity.scene.camera import Camera

BONES, FRAMES, COUNT = 6, (7, 4, 3), 12
SIZE, CAMERA = (320, 64), Camera((0, 0.5, 30), (0, 0.5, 0), 5)
TOLERANCE = 1e-5  # Of a depth.
MOST_WRONG = 0.005  # Of the pixels: rounding moves some across an edge.


def checks(rig: Rig) -> Iterator[Check]:
    meshes, poses = _skinned_ball(), (1.6 * noise("pose", COUNT, 4) - 0.3).clip(0, 1) * POSE_FULL
    instances = place(np.outer(np.arange(COUNT) - COUNT / 2, (1, 0, 0)), size=(0.9, 1.6, 1.2), pose=poses)
    rigid = [Batch(one[None], [Level(meshes.posed(one["pose"] / POSE_FULL))]) for one in instances.copy()]
    drawn, expected = _depths(rig, [Batch(instances, [Level(meshes)])]), _depths(rig, rigid)
    wrong, covered = np.count_nonzero(~np.isclose(drawn, expected, TOLERANCE, 0)), np.count_nonzero(expected)
    yield Check("skinning", bool(wrong < MOST_WRONG * covered), f"{wrong:,} of {covered:,} pixels differ")
    yield _check_animating(rig)


def _skinned_ball() -> Meshes:
    """Its vertices follow from one to four bones, which move at random."""
    angles = np.linspace(0, np.pi, 12)
    part = lathe(np.column_stack([np.sin(angles), -np.cos(angles)]), 12)
    count = len(part.vertices)
    weights = -np.sort(-noise("weight", count, 4)) * (np.arange(4) <= np.arange(count)[:, None] % 4)
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    bound = BoundMesh(part.vertices["position"], (noise("bone", count, 4) * BONES).astype(np.intp), weights)
    clips = Clips._make(np.eye(3, 4) + 0.2 * (noise(f"clip {n}", n, BONES, 3, 4) - 0.5) for n in FRAMES)
    rigged = RiggedMesh(bound, bound, np.tile(np.eye(3, 4), (BONES, 1, 1)), clips)
    skinner = Skinner(rigged, np.full(3, 2.6), np.array((0, -1.3, 0)))
    return skinner.meshes(SimplifiedPart(part, np.arange(count), 0.0))


def _depths(rig: Rig, batches: list[Batch]) -> NDArray[np.float32]:
    with closing(GpuScene(rig.device)) as scene, rig.graph() as graph:
        scene.add("balls", batches)
        scene.commit()
        views, depth = make_views(graph), graph.image(SIZE, "D32_SFLOAT")
        views.records[0] = view_record(perspective(CAMERA, SIZE), CAMERA.eye, Layer.SOLID, SIZE)
        listed = cull(graph, scene.pages, views, triangles=True)
        graph.render(draws(listed, Program("geometry/depth", None)), depth=Target(depth, clear=True))
        graph.run()
        with transfer.texels(depth, np.float32) as depths:
            return depths.copy()


def _check_animating(rig: Rig) -> Check:
    runs = np.array([(3, 150, (7, POSE_FULL, 0, 0)), (160, 1, (1, 2, 3, 4))], ANIMATED_RUN)
    expected = np.zeros(200, GPU_INSTANCE)
    with rig.graph() as graph:
        reads, moving = {"AnimatedRuns": graph.values(runs)}, graph.values(expected.copy())
        graph.compute("objects/animate", reads=reads, writes={"Moving": moving}, groups=(len(runs),))
        graph.run()
        found = transfer.download(moving, GPU_INSTANCE)[: len(expected)]
    for first, count, pose in runs.tolist():
        expected["pose"][first : first + count] = pose
    wrong = np.count_nonzero(found != expected)
    return Check("animating objects", not wrong, f"{wrong:,} of {len(expected):,} instances differ")
