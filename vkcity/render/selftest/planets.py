"""The planets' kernels, against heights and boxes worked out in float64."""

from collections.abc import Iterator
from contextlib import ExitStack
from math import log2

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, normalised
from vkcity.geometry.planet.mesh import build_mesh, mesh_relief
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.transfer import download
from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.render.feature import Features, FrameSetup
from vkcity.render.features.planets.feature import Planets
from vkcity.render.features.planets.layouts import BOUND
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.selftest.rig import Check, Rig
from vkcity.render.views import perspective
from vkcity.scene.planets import Planet
from vkcity.scene.settings import Render, Scene
from vkcity.world.planets.cube import on_sphere
from vkcity.world.planets.relief import heights
from vkcity.world.planets.system import PlanetSystem
from vkcity.world.sun.path import SunPath
from vkcity.world.world import World

RESOLUTION, OCTAVES = 17, 8
MESH_TOLERANCE = 1e-5  # Radii.
POINT_TOLERANCE = 0.05  # Metres, and a millionth of the patch's width.
SETTINGS, SIZE = Render(quality="low", shading="flat", culling="frustum"), (64, 36)
SAMPLED_PATCHES = 24


def checks(rig: Rig) -> Iterator[Check]:
    relief = mesh_relief(0)
    vertices = build_mesh(rig.device, relief, RESOLUTION, OCTAVES).vertices
    expected = 1 + heights(relief, normalised(vertices), OCTAVES)
    error = np.abs(np.linalg.norm(vertices, axis=1) - expected).max()
    yield Check("planet mesh", bool(error < MESH_TOLERANCE), f"heights are within {error:.1e} radii")
    yield from patch_checks(rig)


def patch_checks(rig: Rig) -> Iterator[Check]:
    world = World(Scene(planets={"earth": Planet()}))
    context = FrameContext(
        PipelineConfig(SETTINGS, SIZE, rig.shaders), world.view("surface"), 0.0, SunPath().at(12)
    )
    with ExitStack() as cleanup, rig.graph() as graph:
        planets = Features([Planets], world, GpuScene(rig.device), cleanup)[Planets]
        planets.add_flat(FrameSetup(graph, context))
        planets.stream(context)
        planets.update(context)
        graph.run()
        pool, system = planets.pool, planets.pool.system
        tables, leaves = pool.tables_for(pool.cells), pool.tree.patches[pool.tree.leaves]
        points = download(tables.points, np.float32).reshape(-1, (pool.cells + 1) ** 2, 4)[leaves["slot"]]
        bounds = download(tables.bounds, BOUND)[leaves["slot"]]
        survivors = [
            download(each.survivors, np.uint32)[: download(each.command, DRAW_COMMAND)[0]["instance_count"]]
            for each in planets.patches.lists
        ]
    numbers = np.concatenate(survivors)
    drawn = np.isin(np.arange(len(leaves)), numbers)
    radius = system.radii[0]
    anchors = leaves["anchor"][:, None].astype(np.float64) * radius

    sample = range(0, len(leaves), len(leaves) // SAMPLED_PATCHES)
    worst = max(point_error(system, leaves[at], points[at], pool.cells) for at in sample)
    yield Check("planet patches", worst < POINT_TOLERANCE, f"points are within {worst * 1000:.0f} mm")

    ground = (anchors + points[..., :3]) * (1 + np.maximum(points[..., 3:], 0) / np.float64(radius))
    reach = np.linalg.norm(ground - anchors - bounds["centre"][:, None], axis=2).max(1)
    tops = np.maximum(points[..., 3], 0).max(1)
    loose = (reach > np.linalg.norm(bounds["half_size"], axis=1) + POINT_TOLERANCE) | (tops > bounds["top"])
    detail = f"{loose.sum():,} of {len(leaves):,} leave a point out"
    yield Check("planet patch bounds", not loose.any(), detail)

    clip = (ground - context.camera.eye) @ perspective(context.camera, SIZE)[:, :3].T
    seen = (np.abs(clip[..., :2]) < clip[..., 3:]).all(2).any(1)
    missed, detail = (seen & ~drawn).sum(), f"{drawn.sum():,} drawn for {seen.sum():,} with a point in view"
    in_order = np.array_equal(numbers, np.flatnonzero(drawn))
    is_tight = drawn.sum() < 2 * seen.sum()
    yield Check("planet patch culling", bool(in_order and not missed and is_tight), detail)


def point_error(system: PlanetSystem, patch: np.void, points: NDArray[np.float32], cells: int) -> float:
    """The largest error of a patch's points in metres, less what float32 loses across the patch."""
    radius, level = system.radii[0], int(patch["level"])
    steps = np.linspace(-1, 1, cells + 1) / 2**level
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    directions: Floats = on_sphere(patch["face"], patch["middle"] + grid)
    ground = heights(system.home.relief, directions, level + log2(cells))
    expected = np.column_stack([directions - patch["anchor"], ground]) * radius
    return float(np.abs(points - expected).max() - 1e-6 * radius / 2**level)
