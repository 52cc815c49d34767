"""The atlas of pooled shadow maps, and the passes that redraw its stale ones, a few views in each round."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import Device
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image
from vkcity.render.culling import cull, make_views
from vkcity.render.geometry import STREAMS, Program, draws
from vkcity.render.layouts import NEAR, TILE, VIEW
from vkcity.render.lights.layouts import SPOT_TANGENT, WEIGHT_STEPS
from vkcity.render.lights.pool import ShadowPool
from vkcity.render.page import Page
from vkcity.world.batches import Layer

SLOTS_A_LIGHT = 2  # So that the maps behind the camera are still there when it turns back.
CASTERS = Program(
    "geometry/depth",
    None,
    Raster(STREAMS, cull="BACK", depth_test="GREATER", depth_write=True, depth_bias=(-2.0, -1.5)),
)


class Atlas:
    """It outlives the frame's passes, so that rebuilding those redraws no map."""

    def __init__(self, device: Device, lights: int, map_size: int, has_passers: bool) -> None:
        self.has_passers = has_passers  # Whether traffic casts from street lamps.
        self.lights, self.map_size = lights, map_size
        slots = max(lights * SLOTS_A_LIGHT, 1)
        # A layer each, since in one large image rounding would depend on the slot. Idle views clear the last.
        self.image = Image(device, (map_size, map_size), "D16_UNORM", layers=slots + 1)
        self.pool = ShadowPool(slots)


def shadow_words(slots: NDArray[np.intp], weights: NDArray[np.float64]) -> list[int]:
    """What LIGHT's `shadow` holds."""
    return (slots | np.rint(weights * WEIGHT_STEPS).astype(int) << 16).tolist()


def spot_views(lights: NDArray[np.void], map_size: int) -> NDArray[np.void]:
    """Straight down from each CANDIDATE, as far as its depth. Levels of detail go by the light."""
    views = np.zeros(len(lights), VIEW)
    (x, z), matrices = lights["axis"].T / SPOT_TANGENT, views["clip_from_eye"]
    matrices[:, 0, 0], matrices[:, 2, 0], matrices[:, 0, 1], matrices[:, 2, 1] = x, z, -z, x
    matrices[:, 1, 2], matrices[:, 3, 2], matrices[:, 1, 3] = NEAR / lights["depth"], NEAR, -1
    views["tile"] = tiles = np.round(lights["position"][:, ::2] / TILE)
    views["eye"] = lights["position"] - np.insert(tiles * TILE, 1, 0, axis=1)
    views["layers"], views["size"] = int(Layer.CASTER), map_size
    return views


class Redraws:
    """Culling keeps room for every instance in every view, so the views of a round share one set of lists."""

    def __init__(self, graph: FrameGraph, atlas: Atlas, pages: list[Page], at_once: int) -> None:
        self._atlas, self._at_once = atlas, at_once
        self._slots: list[int] = []
        self._records = np.zeros(0, VIEW)
        self._first = self._rounds = 0
        with graph.rounds(-(-atlas.lights // at_once), lambda: self._rounds, self._start_round):
            self._views = make_views(graph, at_once)
            listed = cull(graph, pages, self._views)
            for view in range(at_once):
                slot = Target(atlas.image, clear=True, layer=partial(self._layer, view))
                graph.render(draws(listed, CASTERS, view=view), depth=slot)

    def queue(self, slots: NDArray[np.intp]) -> None:
        """Draw these slots in the coming frame."""
        self._slots, self._rounds = slots.tolist(), -(-len(slots) // self._at_once)
        if self._slots:
            self._records = spot_views(self._atlas.pool.holders.take(slots), self._atlas.map_size)
            if self._atlas.has_passers:
                self._records["layers"][~self._atlas.pool.holders["indoors"][slots]] |= int(Layer.PASSER)

    def _start_round(self, number: int) -> None:
        self._first = number * self._at_once
        own = self._records[self._first :][: self._at_once]
        self._views.records["layers"] = 0
        self._views.records[: len(own)] = own

    def _layer(self, view: int) -> int:
        number = self._first + view
        return self._slots[number] if number < len(self._slots) else self._atlas.image.layers - 1
