"""The culling kernels, against each box's corners projected in float64.

Culling may keep a box that only nearly shows. So each check has the instances that must be listed, and a
slightly larger set of those that may be.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, Records, normalised
from vkcity.gpu import transfer
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.model.builder import box, fit
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.meshes import Meshes
from vkcity.model.rotations import rotate
from vkcity.render.culling import Phase, cull, make_views
from vkcity.render.draw_lists import FIRST_PART, MERGED_DRAW, PARTS, DrawList, Merged, add_merging
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import NEAR, TALLY
from vkcity.render.selftest.pyramid import pyramid_of
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.views import orthographic, perspective, view_record
from vkcity.scene.camera import Camera

COUNT = 20_000
SPREAD = (3000, 60, 3000)  # Metres, so over several tiles.
LARGEST = 30
SIZE = (641, 359)
LEVEL_ENDS = (400, 1200)
MESHES_IN_A_LEVEL = 2
INDICES_IN_A_CUBE = 36
SLACK = 0.01  # Of a box's size. One this near to a plane may fall either way.
TIE = 1e-5  # Of a distance. A box this near to the end of a level may take either.
EYE = (40.0, 30.0, 520.0)
CAMERAS = (Camera(EYE, (300, 0, -900)), Camera((-900, 700, 0), (-900, 0, 0), 90))
# A wall fills the picture, but for a slit at these rows and columns.
WALL_DISTANCE = 300
SLIT = np.s_[150:153, 401:403]
WELL_CLEAR = 64  # Pixels. No box behind the wall is large enough for its test to reach so far beyond it.
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


class View(NamedTuple):
    matrix: Floats
    eye: tuple[float, float, float]


class Listed(NamedTuple):
    """What one view's draws come to, instance by instance."""

    instances: Indices
    index_counts: NDArray[np.uint32]
    is_sound: bool  # Each level is drawn in the page's order, and all counts are right.


def checks(rig: Rig) -> Iterator[Check]:
    instances = scatter()
    views = [View(perspective(camera, SIZE), camera.eye) for camera in CAMERAS]
    views.append(View(orthographic(CAMERAS[0].basis(), radius=200, behind=300, ahead=500), EYE))
    with closing(GpuScene(rig.device)) as scene:
        scene.add("instances", [batch_of(instances)])
        scene.commit()
        together = list_instances(rig, scene, views)
        for number, (view, listed) in enumerate(zip(views, together, strict=True), start=1):
            yield judge(f"culling, view {number} of {len(views)}", instances, view, listed)

        phases = [list_instances(rig, scene, views[:1], at)[0] for at in (Phase.OCCLUDERS, Phase.THE_REST)]
        yield judge_phases(phases, together[0])

        depth = np.full(SIZE[::-1], NEAR / WALL_DISTANCE, np.float32)
        depth[SLIT] = 0
        [listed] = list_instances(rig, scene, views[:1], depth=depth)
        limits = unhidden(instances, views[0])
        yield judge("culling behind a wall with a slit", instances, views[0], listed, limits)


def scatter() -> Records:
    return place(
        (noise("position", COUNT, 3) - (0.5, 0, 0.5)) * SPREAD,
        size=1 + noise("size", COUNT, 3) * LARGEST,
        rotation=normalised(noise("turn", COUNT, 4) - 0.5),
        mesh=noise("mesh", COUNT) * MESHES_IN_A_LEVEL,
        id=np.arange(COUNT) + 1,
    )


def batch_of(instances: Records) -> Batch:
    """Mesh n, counting on through the levels, is n + 1 cubes, so a draw's length says which it is."""
    cube = box((-0.5, 0, -0.5), (0.5, 1, 0.5))
    cubes = np.arange(len(LEVEL_ENDS) * MESHES_IN_A_LEVEL).reshape(len(LEVEL_ENDS), -1) + 1
    meshes = [Meshes.join([fit([cube] * count) for count in level]) for level in cubes]
    return Batch(instances, list(map(Level, meshes, LEVEL_ENDS)), Layer.SOLID | Layer.OCCLUDER)


def list_instances(
    rig: Rig,
    scene: GpuScene,
    views: list[View],
    phase: Phase = Phase.ALL,
    depth: NDArray[np.float32] | None = None,
) -> list[Listed]:
    with rig.graph() as graph:
        batch = make_views(graph, len(views))
        batch.records[:] = [view_record(matrix, eye, Layer.SOLID, SIZE) for matrix, eye in views]
        [draws] = cull(graph, scene.pages, batch, phase, None if depth is None else pyramid_of(graph, depth))
        merged = add_merging(graph, draws)
        graph.run()
        return [read_back(draws, merged, view) for view in range(len(views))]


def read_back(draws: DrawList, merged: Merged, view: int) -> Listed:
    tally = transfer.download(draws.tallies, TALLY)[view]
    first = draws.first_command(view)
    commands = transfer.download(draws.commands, DRAW_COMMAND)[first:][: tally["commands"]]
    counts = commands["instance_count"].astype(np.intp)
    places = np.repeat(commands["first_instance"] - (np.cumsum(counts) - counts), counts)
    instances = places + np.arange(len(places))
    index_counts = np.repeat(commands["index_count"], counts)
    in_order = np.count_nonzero(np.diff(instances) < 0) < len(LEVEL_ENDS)
    counted = tally["drawn"] == len(instances) and tally["triangles"] * 3 == index_counts.sum()
    if draws.part_counts:
        ends = np.minimum([*((FIRST_PART << np.arange(PARTS)) - FIRST_PART), len(commands)], len(commands))
        lengths = transfer.download(draws.part_counts, np.uint32)[view * PARTS :][:PARTS]
        counted &= np.array_equal(lengths, np.diff(ends))
    starts = transfer.download(merged.starts, np.uint32)[first:][: len(commands)]
    whole = transfer.download(merged.draws, MERGED_DRAW)[view]
    sums = np.cumsum([0, *commands["index_count"] * counts])
    counted &= np.array_equal([*starts, whole["vertex_count"]], sums) and whole["commands"] == len(commands)
    return Listed(draws.page.ids[instances].astype(np.intp) - 1, index_counts, bool(in_order and counted))


def clip_corners(instances: Records, view: View, scale: float) -> Floats:
    """The clip-space corners, 4 x N x 8, of the boxes scaled about their centres."""
    own = instances["size"][:, None] * (CORNERS * scale + (0, 0.5, 0))
    points = rotate(instances["rotation"][:, None], own) + instances["position"][:, None] - view.eye
    return np.moveaxis(points @ view.matrix[:, :3].T + view.matrix[:, 3], -1, 0)


def in_frustum(instances: Records, view: View, scale: float) -> Mask:
    x, y, z, w = clip_corners(instances, view, scale)
    return np.all([(inside >= 0).any(axis=1) for inside in (w + x, w - x, w + y, w - y, w - z, z)], axis=0)


def unhidden(instances: Records, view: View) -> tuple[Mask, Mask]:
    """The instances that the wall must leave, and those that it may."""
    x, y, _, w = clip_corners(instances, view, 1)
    pixels = (np.stack([y, x], axis=-1) / w[..., None] + 1) / 2 * SIZE[::-1]
    first, last = np.transpose([(span.start + 0.5, span.stop - 0.5) for span in SLIT])
    gap = np.maximum(pixels.min(axis=1) - last, first - pixels.max(axis=1)).max(axis=1)
    nearest = w.min(axis=1) / WALL_DISTANCE
    return (nearest < 1) | (gap < 0), (nearest < 1 + SLACK) | (gap < WELL_CLEAR)


def judge(
    name: str, instances: Records, view: View, listed: Listed, limits: tuple[Mask, Mask] | None = None
) -> Check:
    distances = np.linalg.norm(instances["anchor"] - view.eye, axis=1)
    finest, coarsest = (np.digitize(distances * scale, LEVEL_ENDS) for scale in (1 - TIE, 1 + TIE))
    must = in_frustum(instances, view, 1 - SLACK) & (coarsest < len(LEVEL_ENDS))
    may = in_frustum(instances, view, 1 + SLACK) & (finest < len(LEVEL_ENDS))
    if limits:
        must, may = must & limits[0], may & limits[1]
    times = np.bincount(listed.instances, minlength=len(instances))
    level, mesh = np.divmod(listed.index_counts // INDICES_IN_A_CUBE - 1, MESHES_IN_A_LEVEL)
    right_level = (level == finest[listed.instances]) | (level == coarsest[listed.instances])
    faults = {
        "missing": np.count_nonzero(times < must),
        "needless": np.count_nonzero(times > may),
        "with the wrong mesh": np.count_nonzero(~right_level | (mesh != instances["mesh"][listed.instances])),
        "list out of order or miscounted": int(not listed.is_sound),
    }
    found = "".join(f", {count:,} {fault}" for fault, count in faults.items() if count)
    return Check(name, not found, f"{len(listed.instances):,} of {len(instances):,} listed{found}")


def judge_phases(phases: list[Listed], whole: Listed) -> Check:
    occluders, rest = (listed.instances for listed in phases)
    complete = np.array_equal(np.sort(np.concatenate([occluders, rest])), np.sort(whole.instances))
    detail = f"{len(occluders):,} occluders and {len(rest):,} others, of {len(whole.instances):,}"
    return Check("culling in two phases", complete and len(occluders) > 0, detail)
