"""The kernels of per-object shadows, and of the cache validation of street lamps' maps."""

from collections.abc import Iterator
from contextlib import closing
from itertools import product

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import DRAW_COMMAND, UNINDEXED_COMMAND
from vkcity.model.builder import PRIMARY, fit
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.rotations import rotate
from vkcity.render.culling import cull, make_views
from vkcity.render.features.lights.cache_validation import UINT, validate_maps
from vkcity.render.features.lights.ranking import CANDIDATE
from vkcity.render.features.lights.shadow_maps import spot_views
from vkcity.render.features.object_shadows import layouts
from vkcity.render.features.object_shadows.layouts import HEAD, SHOWING_PIXELS, SMALLEST_TILE, VOLUME
from vkcity.render.features.object_shadows.volumes import ShadowVolumes
from vkcity.render.frame_constants import FrameConstants
from vkcity.render.moving import pack_moving
from vkcity.render.page import Page
from vkcity.render.selftest.rig import Check, Rig, noise
from vkcity.render.views import perspective, view_record
from vkcity.scene.camera import Camera
from vkcity.world.props.models import boxes

SIZE, ATLAS_SIDE = (1280, 720), 1024
CAMERA, SUN = Camera((3, 30, 40), (0, 0, 0)), Camera((-0.5, 0.6, 0.3), (0, 0, 0))
CASES = (2000, 3000.0), (1500, 60.0)  # Instances, and the side of their square. The second crowds the atlas.
TOLERANCE = 1e-3  # Metres.
LAMPS, LAMP_PITCH = 4, 50.0


def checks(rig: Rig) -> Iterator[Check]:
    for count, side in CASES:
        turns = noise("turn", count) * 2 * np.pi
        instances = place(
            (noise("place", count, 3) - (0.5, 0, 0.5)) * (side, 3, side),
            size=0.5 + 5 * noise("size", count, 3),
            heading=np.column_stack([np.cos(turns), np.sin(turns)]),
        )
        wrong, tiles = count_wrong_object_shadows(instances, *allocate(rig, instances))
        yield Check(f"{count:,} object shadows", tiles > 0 and not wrong, f"{wrong:,} of {tiles:,} differ")
    yield check_validation(rig)


def hold(page: Page, instances: Records) -> None:
    cube = Level(fit([boxes(((-0.5, 0, -0.5), (0.5, 1, 0.5), PRIMARY))]))
    page.remove("instances")
    batch = Batch(instances, [cube], Layer.DYNAMIC_CASTER)
    page.add("instances", batch, pack_moving(instances, (-2000, 0, -2000), (2000, 10, 2000)))
    page.commit()


def allocate(rig: Rig, instances: Records) -> tuple[NDArray[np.uint32], Records]:
    with closing(Page(rig.device, 0, moving=True)) as page, rig.graph() as graph:
        hold(page, instances)
        camera, constants = make_views(graph), FrameConstants(graph, SIZE)
        camera.records[0] = view_record(perspective(CAMERA, SIZE), CAMERA.eye, Layer.SOLID, SIZE)
        constants.update(rig.context(CAMERA, 0, 12))
        constants.record["cascades"]["basis"] = SUN.basis()
        reads: Bindings = {**constants.bindings, "depth": graph.image((1, 1), "D32_SFLOAT")}
        own = ShadowVolumes(graph, page, camera, reads, SIZE, "high")
        head = own.add_allocation(None)
        own.update()
        graph.run()
        count = transfer.download(head, HEAD)["allocated"][0]
        casters = transfer.download(own.commands, DRAW_COMMAND)["first_instance"][:count]
        return casters, transfer.download(own.volumes, VOLUME)[casters]


def count_wrong_object_shadows(instances: Records, casters: NDArray, found: Records) -> tuple[int, int]:
    """Each must fit its box and have a tile to itself. No large shadow in the picture may be missing."""
    own = np.array([*product((-0.5, 0.5), (0, 1), (-0.5, 0.5))])[:, None] * instances["size"]
    axes = SUN.basis()
    corners = rotate(instances["rotation"], own) + instances["position"]
    shadows = corners - axes[2] * corners[..., 1:2] / axes[2, 1] - CAMERA.eye
    clip = shadows @ perspective(CAMERA, SIZE)[:, :3].T
    in_picture = (np.abs(clip[..., :2]) < clip[..., 3:]).all(axis=-1).any(axis=0)
    pixel = np.linalg.norm(shadows, axis=-1) * 2 * np.tan(np.radians(CAMERA.fov / 2)) / SIZE[1]
    pixels = np.cbrt(instances["size"].prod(axis=1)) / pixel
    has_tile = np.isin(np.arange(len(instances)), casters)
    missing = in_picture & (pixels.min(axis=0) * layouts.FORESHORTENING[0] > SHOWING_PIXELS[1]) & ~has_tile
    needless = has_tile & (pixels.max(axis=0) < SHOWING_PIXELS[0] / 2)

    misfits = np.abs(np.ptp(corners @ axes.T, axis=0)[casters] / 2 - found["half_size"]) > TOLERANCE
    users, area = np.zeros((ATLAS_SIDE // SMALLEST_TILE,) * 2, int), 0
    for column, row, side in (np.column_stack([found["corner"], found["side"]]) // SMALLEST_TILE).astype(int):
        users[row : row + side, column : column + side] += 1
        area += side * side
    return int(missing.sum() + needless.sum() + misfits.sum() + area - np.count_nonzero(users)), len(casters)


def check_validation(rig: Rig) -> Check:
    """An instance goes from lamp to lamp and then stands still, while another waits under the last lamp."""
    lamps = np.zeros(LAMPS, CANDIDATE)
    lamps["position"], lamps["axis"], lamps["depth"] = np.outer(range(LAMPS), (LAMP_PITCH, 0, 0)), (1, 0), 8.5
    lamps["position"][:, 1] = 8
    stale, stops, wrong = np.ones(LAMPS, UINT), (0, 0.02, 1, 1, 1.5, 2, 2), 0
    with closing(Page(rig.device, 0, moving=True)) as page, rig.graph() as graph:
        instances = place([(0, 0, 0), (lamps["position"][-1, 0], 0, 0)], size=2)
        hold(page, instances)
        views, redrawn = make_views(graph, LAMPS), graph.values(stale)
        views.records[:] = spot_views(lamps, 1, Layer.DYNAMIC_CASTER)
        slots, signatures = np.arange(LAMPS, dtype=UINT), graph.buffer(stale.nbytes)
        wipes = validate_maps(graph, cull(graph, [page], views)[0], slots, signatures, redrawn)
        for before, stop in zip(stops[:1] + stops, stops, strict=False):
            instances["position"][0, 0] = instances["anchor"][0, 0] = stop * LAMP_PITCH
            hold(page, instances)
            graph.run()
            is_under = np.abs(slots - np.array([[before], [stop]])) < 0.1
            expected = stale | (is_under.any(axis=0) & (before != stop))
            wiped = transfer.download(wipes, UNINDEXED_COMMAND)["instance_count"]
            choices = wiped, transfer.download(redrawn, UINT)
            wrong += int(np.count_nonzero(choices != expected))
            stale[:] = 0
    return Check("validating lamps' maps", not wrong, f"{wrong} choices differ in {len(stops)} frames")
