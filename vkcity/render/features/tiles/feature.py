"""Streams the tiles round the eye into the scene. One leaves only when all that replace it are there."""

import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from time import perf_counter
from typing import cast
from weakref import WeakValueDictionary

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Batch, Level
from vkcity.model.meshes import Meshes
from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.render.features.sun_shadows.layouts import CASCADE_LAYERS
from vkcity.render.features.tiles.payloads import TilePayload, make_payload, wrap
from vkcity.render.page import MOST_INSTANCES, Capacity, Page
from vkcity.render.views import Size, side_planes
from vkcity.scene.camera import Camera, Point
from vkcity.util.workers import Jobs, WorkerPool
from vkcity.world.particles.emitters import Emitters
from vkcity.world.sources.tiled import TiledCity
from vkcity.world.tiles.tile import OVERHANG, Cell, Detail, Tile
from vkcity.world.world import World

# A page each for the nearest details, stand-ins and the rest. No city that was tried makes a buffer grow.
RESERVED = (
    Capacity(instances=3 << 17, vertices=1 << 20, indices=1 << 21, meshes=1 << 15, regions=1 << 14),
    Capacity(instances=MOST_INSTANCES, vertices=1 << 20, indices=1 << 21, meshes=1 << 15, regions=1 << 14),
    Capacity(instances=MOST_INSTANCES, vertices=11 << 18, indices=5 << 20, meshes=1 << 16, regions=1 << 13),
)
LEAST_SECONDS = 0.002  # For uploads in a frame, however long the other features took.
MOST_REMEMBERED = 1024  # Of the tiles that came or went since the cached maps were last invalidated.
LIKELY_EYE = (0.0, 0.0, 0.0)  # Its tiles are made while the renderer opens.
SPARE_PAYLOADS = 24  # Kept after they leave, for an eye that turns back.
COARSEST_SCALE = 8.0
SHARPENED_BELOW, LONG_LENS = 0.5, 30.0  # A scale of levels of detail, and a field of view in degrees.

Listing = dict[Page, list[Records]]
Zoom = tuple[Camera, Size, float]  # With its scale.


class Tiles(RenderFeature):
    draws_flat = True

    @staticmethod
    def is_wanted(world: World) -> bool:
        return isinstance(world.source, TiledCity)

    def open(self) -> None:
        self._city = cast(TiledCity, self.world.source)
        self.workers = self.closing.enter_context(closing(WorkerPool(self._city.tiling)))
        self._jobs = Jobs(self.workers, make_payload)
        self._pages = [self.scene.open_page(capacity) for capacity in RESERVED]
        self.emitters: dict[Tile, Sequence[Emitters]] = {}  # Of the tiles that are shown.
        self._cell: Cell | None = None
        self._scale = 1.0
        self._zoom: Zoom | None = None
        self._all_round: list[Tile] = []
        self._eye: Point | None = None
        self._wanted: list[Tile] = []
        self._payloads: OrderedDict[Tile, TilePayload] = OrderedDict()  # Those longest unwanted come first.
        self._meshes: WeakValueDictionary[bytes, Meshes] = WeakValueDictionary()
        self._stored: dict[Tile, Listing] = {}
        self._storing: tuple[Tile, Iterator[None]] | None = None
        self._changed: set[Tile] = set()  # Since the cached maps were last invalidated.
        self.shown: set[Tile] = set()
        self._is_done = False
        if not self._city.prepared:
            self._request_for(LIKELY_EYE)

    def stream(self, context: FrameContext) -> bool:
        """The first frame waits for its tiles, whatever the deadline."""
        eye, deadline = context.camera.eye, context.deadline if self.shown else math.inf
        if not self._is_done:
            self._work(max(deadline, perf_counter() + LEAST_SECONDS))
            self._swap()
        # Tiles that replace one another cast much the same shadows, so redraws wait for the camera to rest.
        if self._changed and self._is_done and (math.isinf(deadline) or eye == self._eye):
            self._mark_dirty()
        self._eye = eye
        if len(self._changed) > MOST_REMEMBERED:
            self._changed = set(self.shown)  # They cover all the ground that any map holds.
        return self._is_done and not self._changed

    def request(self, context: FrameContext) -> None:
        """All round the eye, tiles go by the scale's power of two, so that turning and resizing keep them.

        Only a long lens, or a very large picture that may wait, gets finer ones in its frustum.
        """
        camera, scale = context.camera, context.lod_scale
        step = min(2.0 ** math.floor(math.log2(max(scale, 1.0))), COARSEST_SCALE)
        if context.is_budgeted and self.shown:  # A window that adapts its resolution keeps the finer tiles.
            step = min(step, self._scale)
        is_long = scale < SHARPENED_BELOW and (camera.fov < LONG_LENS or not context.is_budgeted)
        self._request_for(camera.eye, step, (camera, context.config.size, scale) if is_long else None)

    def _request_for(self, eye: Point, scale: float = 1.0, zoom: Zoom | None = None) -> None:
        tiling = self._city.tiling
        cell = tiling.eye_cell(eye)
        if (cell, scale, zoom) == (self._cell, self._scale, self._zoom):
            return
        if (cell, scale) != (self._cell, self._scale):
            self._all_round = tiling.shown_from(cell, scale)
        self._cell, self._scale, self._zoom = cell, scale, zoom
        wanted = self._all_round
        if zoom:
            camera, size, own_scale = zoom
            wanted = tiling.sharpened(wanted, eye, side_planes(camera, size), own_scale)
        if wanted != self._wanted:
            self._aim(wanted)

    def _aim(self, wanted: list[Tile]) -> None:
        self._wanted, self._is_done = wanted, False
        prepared, self._city.prepared = self._city.prepared, {}
        for tile in prepared.keys() & wanted:
            self._receive(tile, wrap(tile, prepared[tile]))
        for tile in self._payloads.keys() & wanted:
            self._payloads.move_to_end(tile)
        # Painted boroughs cost nothing, and cover the ground ahead of an eye that outruns the rest.
        missing = (tile for tile in wanted if tile not in self._payloads)
        self._jobs.want(sorted(missing, key=lambda tile: tile.detail <= Detail.SKYLINE))
        if self._storing and self._storing[0] not in wanted:
            self.scene.remove(("stored", *self._storing[0]))
            self._storing = None
        for tile in self._stored.keys() - wanted - self.shown:
            self._free(tile)
        idle = [tile for tile in self._payloads if tile not in wanted and tile not in self.shown]
        for tile in idle[:-SPARE_PAYLOADS]:
            del self._payloads[tile]

    def _work(self, deadline: float) -> None:
        waits = math.isinf(deadline)
        for tile in self.shown.difference(self._wanted) if waits else ():
            self._free(tile)
        while True:
            if not self._storing:
                ready = (tile for tile in self._wanted if tile in self._payloads and tile not in self._stored)
                self._storing = next(((tile, self._upload(tile)) for tile in ready), None)
            if self._storing:
                next(self._storing[1], None)
            elif arrived := self._jobs.take(waits):
                self._receive(*arrived)
            else:
                return
            if perf_counter() > deadline:
                return

    def _receive(self, tile: Tile, payload: TilePayload) -> None:
        parts = [(self._sharing_meshes(batch), packed) for batch, packed in payload.parts]
        self._payloads[tile] = payload._replace(parts=parts)

    def _sharing_meshes(self, batch: Batch) -> Batch:
        levels = [Level(self._meshes.setdefault(own.digest, own), until) for own, until in batch.levels]
        return replace(batch, levels=levels)

    def _upload(self, tile: Tile) -> Iterator[None]:
        listing: Listing = {}
        usual = self._pages[(tile.detail >= Detail.STAND_INS) + (tile.detail >= Detail.ROWS)]
        for batch, packed in self._payloads[tile].parts:
            page = self.scene.page_for(batch, len(packed.instances), usual)
            listing.setdefault(page, []).append(page.store(("stored", *tile), batch, packed))
            yield
        self._stored[tile], self._storing = listing, None

    def _swap(self) -> None:
        leaving = self.shown.difference(self._wanted)
        coming = [tile for tile in self._wanted if tile not in self.shown]
        late = [tile.patch for tile in coming if tile not in self._stored]
        staying = [tile for tile in leaving if any(map(tile.patch.meets, late))]
        for tile in leaving.difference(staying):
            self._free(tile)
        # Painted boroughs lie under the ground, so after a jump each tile can show over them as it comes.
        in_the_way = [tile.patch for tile in staying if tile.detail < Detail.SKYLINE]
        for tile in coming:
            if tile in self._stored and not any(map(tile.patch.meets, in_the_way)):
                self._show(tile)
        self._is_done = not late

    def _show(self, tile: Tile) -> None:
        key, payload = ("shown", *tile), self._payloads[tile]
        for page, regions in self._stored[tile].items():
            page.relist(key, np.concatenate([each.view(np.uint8) for each in regions]).view(regions[0].dtype))
        if tile.detail == Detail.WHOLE:
            self._city.chunks.keep(tile, payload.chunk)
            self.scene.pools[key] = [batch.instances for batch, _ in payload.parts if len(batch.instances)]
            self.scene.hide_again()
        if payload.emitters:
            self.emitters[tile] = payload.emitters
        self.shown.add(tile)
        self._changed.add(tile)

    def _free(self, tile: Tile) -> None:
        self.scene.remove(("shown", *tile))
        self.scene.remove(("stored", *tile))
        del self._stored[tile]
        self.emitters.pop(tile, None)
        if tile in self.shown:
            self.shown.remove(tile)
            self._changed.add(tile)

    def _mark_dirty(self) -> None:
        bounds = np.array([tile.bounds(self._city.tiling.master.lattice) for tile in self._changed])
        low, high = bounds[:, :2] - OVERHANG, bounds[:, 2:] + OVERHANG
        bottom, top = self._city.tiling.span
        boxes = np.insert(low, 1, bottom, axis=1), np.insert(high, 1, top, axis=1)
        self.scene.dirty.add(sum(CASCADE_LAYERS), *boxes)
        self._changed.clear()
