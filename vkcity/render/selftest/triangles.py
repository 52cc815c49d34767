"""The kernel that culls clusters and triangles, against each triangle projected in float64."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from vkcity.arrays import Mask, Records, normalised
from vkcity.gpu import transfer
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.model.builder import fit, lathe
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.meshes import Meshes
from vkcity.model.rotations import rotate
from vkcity.render.culling import cull, make_views
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import TALLY
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.views import perspective, view_record
from vkcity.scene.camera import Camera

COUNT, RINGS, SIDES = 30, 32, 24
SIZE, CAMERA = (320, 180), Camera((0, 0, 50), (0, 0, 0), 40)
SLACK = 0.2  # Pixels. A triangle this near to facing the eye, or to a pixel's centre, may be kept.


def checks(rig: Rig) -> Iterator[Check]:
    angles = np.linspace(0.01, np.pi - 0.01, RINGS)
    ball = fit([lathe(np.column_stack([np.sin(angles), 1 - np.cos(angles)]) / 2, SIDES)])
    instances = place(
        (noise("place", COUNT, 3) - 0.5) * (70, 40, 30),
        size=1 + 12 * noise("size", COUNT, 3),
        rotation=normalised(noise("turn", COUNT, 4) - 0.5),
        id=np.arange(COUNT) + 1,
    )
    kept, in_order = _kept(rig, instances, ball)
    must, may = (_showing(instances, ball, slack) for slack in (0, SLACK))
    missing, needless = np.count_nonzero(must & ~kept), np.count_nonzero(kept & ~may)
    detail = f"{kept.sum():,} of {kept.size:,} kept, {missing:,} missing, {needless:,} needless"
    yield Check("culling triangles", bool(kept.any()) and in_order and not (missing or needless), detail)


def _kept(rig: Rig, instances: Records, mesh: Meshes) -> tuple[Mask, bool]:
    """Which triangles of each instance are drawn, and whether they are in their order and counted."""
    with closing(GpuScene(rig.device)) as scene, rig.graph() as graph:
        scene.add("balls", [Batch(instances, [Level(mesh)])])
        scene.commit()
        views = make_views(graph)
        views.records[0] = view_record(perspective(CAMERA, SIZE), CAMERA.eye, Layer.SOLID, SIZE)
        [listed] = cull(graph, scene.pages, views, triangles=True)
        graph.run()
        tally = transfer.download(listed.tallies, TALLY)[0]
        commands = transfer.download(listed.commands, DRAW_COMMAND)[: tally["commands"]]
        indices = transfer.download(listed.page.indices.buffer, np.uint32)
    numbers = {tuple(corners): at for at, corners in enumerate(mesh.indices.reshape(-1, 3).tolist())}
    drawn = [
        (slot, numbers[tuple(corners)])
        for count, _, first, _, slot in commands.tolist()
        for corners in indices[first : first + count].reshape(-1, 3).tolist()
    ]
    kept, (slots, triangles) = np.zeros((len(instances), len(numbers)), bool), np.transpose(drawn)
    kept[listed.page.ids[slots] - 1, triangles] = True
    return kept, drawn == sorted(set(drawn)) and len(drawn) == tally["triangles"]


def _showing(instances: Records, mesh: Meshes, slack: float) -> Mask:
    """Which face the eye, with a pixel's centre in their bounds. `slack` is in pixels."""
    own = mesh.vertices["position"][mesh.indices] * instances["size"][:, None].astype(np.float64)
    points = rotate(instances["rotation"][:, None], own) + instances["position"][:, None] - CAMERA.eye
    clip = (points @ perspective(CAMERA, SIZE)[:, :3].T).reshape(len(instances), -1, 3, 4)
    pixels = (clip[..., :2] / clip[..., 3:] + 1) / 2 * SIZE
    low, high = pixels.min(axis=2), pixels.max(axis=2)
    first = np.maximum(np.ceil(low - 0.5 - slack), 0)
    last = np.minimum(np.floor(high - 0.5 + slack), np.subtract(SIZE, 1))
    away = np.linalg.det(pixels[:, :, 1:] - pixels[:, :, :1])
    return (first <= last).all(axis=2) & (away < slack * ((high - low).sum(axis=2) + 1))
