"""The atlas of pooled shadow maps, and the passes that redraw its stale ones, a few views in each round."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from vkcity.arrays import Floats, Indices, Records
from vkcity.gpu.device import Device
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer, Image
from vkcity.model.instances import Layer
from vkcity.render.culling import cull_page, make_views
from vkcity.render.draw_lists import merge
from vkcity.render.drawing import OPAQUE, casting, draws
from vkcity.render.features.lights.cache_validation import UINT, clearing_draws, validate_maps
from vkcity.render.features.lights.layouts import SPOT_TANGENT, WEIGHT_STEPS
from vkcity.render.features.lights.pool import ShadowPool
from vkcity.render.layouts import NEAR, TILE, VIEW
from vkcity.render.page import Page

SLOTS_A_LIGHT = 2  # So that the maps behind the camera are still there when it turns back.
CASTERS = casting("geometry/depth", replace(OPAQUE, depth_bias=(-2.0, -1.5)))
LAMP_CASTERS = CASTERS._replace(vertex="lights/lamp_caster")
MOST_AT_ONCE = 8  # Views culled together. Half as many in the city's far larger pages, if barriers are cheap.
MOVING_AT_ONCE = 16  # In the small page of what moves. Two passers-by can make more than 8 maps stale.


class ShadowAtlas:
    """It outlives the frame's passes, so that rebuilding those redraws no map."""

    def __init__(self, device: Device, lights: int, map_size: int, has_dynamic_casters: bool) -> None:
        self.has_dynamic_casters = has_dynamic_casters  # Whether traffic casts from street lamps.
        self.lights, self.map_size = lights, map_size
        slots = max(lights * SLOTS_A_LIGHT, 1)
        # A layer each, since in one large image rounding would depend on the slot. Idle views have the last.
        self.image = Image(device, (map_size, map_size), "D16_UNORM", layers=slots + MOST_AT_ONCE)
        self.images = [self.image]
        self.signatures = Buffer(device, self.image.layers * UINT.itemsize)  # A hash of each map's traffic.
        self.pool = ShadowPool(slots)

    @cached_property
    def stills(self) -> Image:
        """Each slot's map without what moves."""
        image = self.image
        self.images.append(Image(image.device, image.size, image.format, image.layers))
        return self.images[-1]

    def close(self) -> None:
        for image in self.images:
            image.close()
        self.signatures.close()


def shadow_words(slots: Indices, weights: Floats) -> list[int]:
    """What LIGHT's `shadow` holds."""
    return (slots | np.rint(weights * WEIGHT_STEPS).astype(int) << 16).tolist()


def spot_views(lights: Records, map_size: int, layers: Layer) -> Records:
    """A VIEW straight down from each CANDIDATE, as far as its depth. Levels of detail go by the light."""
    views = np.zeros(len(lights), VIEW)
    views["lod_scale"] = 1
    (x, z), matrices = lights["axis"].T / SPOT_TANGENT, views["clip_from_eye"]
    matrices[:, 0, 0], matrices[:, 2, 0], matrices[:, 0, 1], matrices[:, 2, 1] = x, z, -z, x
    matrices[:, 1, 2], matrices[:, 3, 2], matrices[:, 1, 3] = NEAR / lights["depth"], NEAR, -1
    views["tile"] = tiles = np.round(lights["position"][:, ::2] / TILE)
    views["eye"][:, 1] = lights["position"][:, 1]
    views["eye"][:, ::2] = lights["position"][:, ::2] - tiles * TILE
    views["layers"], views["size"] = int(layers), map_size
    return views


class Redraws:
    """Redraws stale maps in rounds. A draw list has room for every instance, so all rounds reuse one set."""

    def __init__(
        self,
        graph: FrameGraph,
        atlas: ShadowAtlas,
        pages: list[Page],
        indoors: bool,
        redrawn: Buffer,
        into: Image | None = None,
        over: Image | None = None,
    ) -> None:
        """`redrawn` holds a word for each slot: 1 if it is stale. The GPU adds those that traffic changed.

        The maps can go `into` another image than the atlas's own, or start as copies from `over`.
        """
        is_narrow = not indoors and graph.device.traits.cheap_barriers
        at_once = MOVING_AT_ONCE if over else MOST_AT_ONCE // (1 + is_narrow)
        program = CASTERS if indoors else LAMP_CASTERS
        self._atlas, self._has_dynamic_casters = atlas, atlas.has_dynamic_casters and not indoors
        self._slots, self._round = np.zeros(0, np.intp), np.zeros(at_once, UINT)
        self._records = np.zeros(0, VIEW)
        self._rounds = self._in_round = 0
        with graph.rounds(-(-atlas.lights // at_once), lambda: self._rounds, self._start_round):
            self._views, wipes = make_views(graph, at_once), []
            listed = [cull_page(graph, page, self._views) for page in pages if page.moving]
            if listed and self._has_dynamic_casters:
                commands = validate_maps(graph, listed[0], self._round, atlas.signatures, redrawn)
                wipes = clearing_draws(commands, at_once)
            listed += [cull_page(graph, page, self._views) for page in pages if not page.moving]
            listed = [merge(graph, each) for each in listed]
            image, layers = into or atlas.image, [partial(self._round.item, view) for view in range(at_once)]
            if over:
                with graph.together(lambda: self._in_round):
                    for layer in layers:
                        graph.copy_layer(over, image, layer)
            with graph.together(lambda: self._in_round):
                for view, layer in enumerate(layers):
                    slot = Target(image, clear=not (wipes or over), layer=layer)
                    graph.render(wipes[view : view + 1] + draws(listed, program, view=view), depth=slot)

    def queue(self, slots: Indices) -> None:
        """Redraw these slots in the coming frame, except those that the GPU finds still valid."""
        self._slots, self._rounds = slots, -(-len(slots) // len(self._round))
        if len(slots):
            layers = Layer.CASTER | Layer.DYNAMIC_CASTER if self._has_dynamic_casters else Layer.CASTER
            self._records = spot_views(self._atlas.pool.holders.take(slots), self._atlas.map_size, layers)

    def _start_round(self, number: int) -> None:
        own = slice(number * len(self._round), (number + 1) * len(self._round))
        count = self._in_round = len(self._slots[own])
        self._views.records["layers"] = 0
        self._round[:] = self._atlas.image.layers - 1 - np.arange(len(self._round))
        self._views.records[:count], self._round[:count] = self._records[own], self._slots[own]


class LayeredRedraws:
    """In rooms, a stale map is a copy of its still instances, with what moves drawn over them."""

    def __init__(
        self, graph: FrameGraph, atlas: ShadowAtlas, floors: list[Page], moving: list[Page], redrawn: Buffer
    ) -> None:
        self._pool = atlas.pool
        self._still = Redraws(graph, atlas, floors, True, redrawn, into=atlas.stills)
        self._moving = Redraws(graph, atlas, moving, True, redrawn, over=atlas.stills)

    def queue(self, slots: Indices) -> None:
        self._still.queue(self._pool.claim_stills(slots))
        self._moving.queue(slots)
