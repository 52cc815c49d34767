"""Streams the commuters of the traffic tiles round the eye into their GPU pools."""

import math
from collections.abc import Sequence
from itertools import compress
from time import perf_counter

import numpy as np

from vkcity.render.context import FrameContext
from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
from vkcity.render.features.agents.sight import Sight
from vkcity.render.page import Capacity
from vkcity.scene.camera import Point
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules, TrafficTile, make_group
from vkcity.util.workers import Jobs, WorkerPool

CELL = 64.0  # Metres. Eyes within one such cube share their traffic tiles.
SLACK = CELL * math.sqrt(3) / 2
AHEAD = 400.0  # Metres. Frames with a budget fetch traffic tiles this far before they can show.
ALL_ROUND_SCALE = 0.3  # The `lod_scale` below which a lens counts as long.
SPARE_REGIONS = 2048  # For whatever else goes into the page of moving instances.


class CommuterStreamer:
    def __init__(self, commuters: Commuters, crowds: Sequence[OutdoorCrowd], workers: WorkerPool) -> None:
        self._commuters, self._crowds, page = commuters, {each.kind: each for each in crowds}, crowds[0].page
        instances = page.instances.capacity + sum(crowd.reserved for crowd in crowds)
        regions = page.region_capacity + sum(crowd.most_squads for crowd in crowds) + SPARE_REGIONS
        page.reserve(Capacity(instances, 0, 0, 0, int(regions)))
        self._jobs = Jobs(workers, make_group)
        self._goal: tuple | None = None
        self._needed: set[TrafficTile] = set()  # Those that may show.
        self._missing: list[TrafficTile] = []

    def stream(self, context: FrameContext) -> bool:
        """Returns whether every tile that may show is in. The first frame waits for them all."""
        ahead, is_first = AHEAD * context.is_budgeted, not self._goal
        x, y, z = (round(each / CELL) * CELL for each in context.camera.eye)
        is_long = context.lod_scale < ALL_ROUND_SCALE
        if (
            goal := (
                x,
                y,
                z,
                context.time_of_day,
                ahead,
                context.lod_scale,
                context.frozen,
                is_long and context.camera,
            )
        ) != self._goal:
            self._goal = goal
            self._aim((x, y, z), context, 0.0 if is_first else ahead)
        self._work(math.inf if is_first else context.deadline)
        if is_first and ahead:
            self._aim((x, y, z), context, ahead)
        return self._needed.isdisjoint(self._missing)

    def _aim(self, centre: Point, context: FrameContext, ahead: float) -> None:
        def within(margin: float) -> list[TrafficTile]:
            return [tile for kind in self._crowds for tile in self._in_sight(kind, centre, context, margin)]

        needed, kept = within(0.0), within(AHEAD)
        for crowd in self._crowds.values():
            for tile in crowd.resident.keys() - kept:
                crowd.evict(tile)
        wanted = dict.fromkeys(needed + kept if ahead else needed)
        self._needed = set(needed)
        self._missing = [tile for tile in wanted if tile not in self._crowds[tile.kind].resident]
        self._jobs.want(self._job_key(tile) for tile in self._missing if not self._commuters.has(tile))

    def _in_sight(self, kind: str, centre: Point, context: FrameContext, margin: float) -> list[TrafficTile]:
        """Tiles are kept all round, so that a turn needs none, but for a long lens only in its frustum."""
        reach = self._crowds[kind].reach(context)
        tiles = self._commuters.tiles_near(kind, centre, reach + SLACK + margin)
        if context.lod_scale >= ALL_ROUND_SCALE or not tiles:
            return tiles
        low, high = np.array([self._commuters.box(tile) for tile in tiles]).transpose(1, 0, 2)
        sight = Sight.of(context, reach, (low[:, 1].min(), high[:, 1].max()), kind)
        return list(compress(tiles, sight.faces((low + high) / 2, (high - low) / 2 + margin)))

    def _work(self, deadline: float) -> None:
        while self._missing:
            tile = next(filter(self._commuters.has, self._missing), None)
            if not tile and (arrived := self._jobs.take(math.isinf(deadline))):
                self._commuters.keep(arrived[0][1], arrived[1])
                continue
            if not tile and self._jobs.has_pending:
                return
            self._add_tile(tile or self._missing[0])  # Makes it here only if queries evicted it.
            if perf_counter() > deadline:
                return

    def _job_key(self, tile: TrafficTile) -> tuple[Rules, TrafficTile]:
        return self._commuters.rules, tile

    def _add_tile(self, tile: TrafficTile) -> None:
        self._missing.remove(tile)
        self._crowds[tile.kind].add_tile(tile, self._commuters.group(tile))
