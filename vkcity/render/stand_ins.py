"""Divides the pixels of stand-ins among the buildings that they replace, by where each pixel lies."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.model.instances import STAND_IN_BITS, StandIn
from vkcity.model.materials import Label
from vkcity.model.rotations import facing
from vkcity.render.id_buffer import IdBuffer
from vkcity.render.layouts import TILE
from vkcity.render.views import half_extent
from vkcity.scene.camera import Camera
from vkcity.world.sources.source import WorldSource


def has_stand_ins(seen: IdBuffer) -> bool:
    return bool((seen.labels & STAND_IN_BITS).any())


def with_own_buildings(
    seen: IdBuffer, depth: NDArray[np.float32], camera: Camera, lod_scale: float, source: WorldSource
) -> IdBuffer:
    """Each building in a stand-in becomes an instance, with its own id and a box on its plot.

    Buildings that are too far to be told apart share an instance of no size.
    """
    height, width = depth.shape
    pixel, (right, up, ahead) = 2 * half_extent(camera.fov, (width, height))[1] / height, camera.basis()
    first = ahead + (up * (height - 1) - right * (width - 1)) * (pixel / 2)
    rays, kinds = np.array([camera.eye, first, right * pixel, -up * pixel]), seen.labels & STAND_IN_BITS
    runs = seen.starts, seen.lengths, seen.shown
    starts, shown, wholes, plots = source.locator.split(runs, kinds, depth, rays, (pixel, lod_scale))

    ids = np.concatenate([seen.ids, np.where(plots["id"], plots["id"], seen.ids[wholes])])
    labels = np.concatenate([seen.labels ^ kinds, np.full(len(plots), Label.BUILDING, np.uint8)])
    is_left = np.bincount(shown, minlength=len(ids)) > 0
    left, shown = is_left.nonzero()[0], (is_left.cumsum() - 1)[shown]
    if seen.instances["seed"].any():  # Else they were not read.
        instances = seen.instances.take(np.concatenate([left[: len(left) - len(plots)], wholes]))
        _move_to_plots(instances[len(left) - len(plots) :], plots, kinds[wholes] == StandIn.MERGED)
    else:
        instances = np.zeros(len(left), seen.instances.dtype)
    lengths = np.concatenate([starts[1:], [depth.size]]) - starts
    return IdBuffer(starts, lengths, shown, ids[left], labels[left], instances, seen.slopes)


def _move_to_plots(instances: Records, plots: Records, is_merged: NDArray[np.bool_]) -> None:
    """A merged stand-in keeps its height, which is better than a plot's may be."""
    instances["tile"] = tiles = np.round(plots["centre"] / TILE)
    instances["position"][:, ::2], instances["position"][:, 1] = (
        plots["centre"] - tiles * TILE,
        plots["bottom"],
    )
    instances["size"][:, 1] = np.where(is_merged, instances["size"][:, 1], plots["height"])
    instances["size"][:, ::2] = 2 * plots["half"]
    instances["rotation"][plots["id"] > 0] = facing(plots["axis"][plots["id"] > 0])
