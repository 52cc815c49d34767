"""Keeps the commuters of the traffic tiles round the eye in their pools."""

import math
from collections.abc import Sequence
from time import perf_counter

from vkcity.model.instances import Batch
from vkcity.render.context import FrameContext
from vkcity.render.features.agents.outdoor_crowd import OutdoorCrowd
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.page import Capacity
from vkcity.scene.settings import Render
from vkcity.sim import models
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules, TileAgents, TrafficTile, make_tile_agents
from vkcity.sim.helicopters import helicopter_levels, helicopters
from vkcity.sim.indoors.life import Life
from vkcity.util.hashing import derive
from vkcity.util.workers import Jobs, WorkerPool
from vkcity.world.sources.tiled import TiledWorld

CELL = 64.0  # Metres. Eyes within one such cube share their traffic tiles.
SLACK = CELL * math.sqrt(3) / 2
AHEAD = 400.0  # In flight, traffic tiles are fetched this far before they can show.
SPARE_REGIONS = 2048  # For the others in the page of moving instances.


def commuters_of(world: TiledWorld) -> Commuters:
    return Commuters(
        world.tiling, Rules(int(derive(world.seed, "commuters")), world.scene.traffic, world.middle)
    )


def commuting_movers(commuters: Commuters, store: GpuScene) -> list[OutdoorCrowd]:
    traffic, one = commuters.rules.traffic, derive([0])
    makers = {
        "car": lambda: models.driven_cars(one, traffic.car_model),
        "person": lambda: models.people(one, traffic.person_model),
        "helicopter": lambda: Batch(helicopters(one), helicopter_levels()),
    }
    movers = [OutdoorCrowd(kind, store, makers[kind](), commuters) for kind in commuters.kinds]
    if movers:
        page, squads = store.moving_page(), sum(mover.most_squads for mover in movers)
        instances = page.instances.capacity + sum(mover.reserved for mover in movers)
        page.reserve(Capacity(instances, 0, 0, 0, int(page.region_capacity + squads + SPARE_REGIONS)))
    return movers


class CommuterStreamer:
    def __init__(self, world: TiledWorld, movers: Sequence[OutdoorCrowd], workers: WorkerPool) -> None:
        self._movers, self._commuters = {mover.kind: mover for mover in movers}, movers[0].commuters
        self._life = Life.of(world) if world.interiors and world.interiors.radius else None
        self._orders = Jobs(workers, make_tile_agents)
        self._goal: tuple | None = None
        self._needed: set[TrafficTile] = set()  # Those that may show.
        self._missing: list[TrafficTile] = []

    def stream(self, context: FrameContext, settings: Render, deadline: float) -> bool:
        """The first frame waits for those that may show, whatever the deadline."""
        ahead, is_first = AHEAD * math.isfinite(deadline), not self._goal
        x, y, z = (round(each / CELL) * CELL for each in context.camera.eye)
        if (goal := (x, y, z, context.hour, ahead)) != self._goal:
            self._goal = goal
            self._aim((x, y, z), context.hour, 0.0 if is_first else ahead)
        self._work(math.inf if is_first else deadline)
        if is_first and ahead:
            self._aim((x, y, z), context.hour, ahead)
        return self._needed.isdisjoint(self._missing)

    def _aim(self, centre: tuple[float, float, float], hour: float, ahead: float) -> None:
        def within(margin: float) -> list[TrafficTile]:
            reaches = {kind: mover.sight(hour) + SLACK + margin for kind, mover in self._movers.items()}
            return [
                traffic_tile
                for kind in reaches
                for traffic_tile in self._commuters.traffic_tiles_near(kind, centre, reaches[kind])
            ]

        needed, kept = within(0.0), within(AHEAD)
        for mover in self._movers.values():
            for traffic_tile in mover.lodged.keys() - kept:
                mover.evict(traffic_tile)
                self._welcome(traffic_tile, None)
        wanted = dict.fromkeys(needed + kept if ahead else needed)
        self._needed = set(needed)
        self._missing = [
            traffic_tile
            for traffic_tile in wanted
            if traffic_tile not in self._movers[traffic_tile.kind].lodged
        ]
        self._orders.want(
            self._order(traffic_tile)
            for traffic_tile in self._missing
            if not self._commuters.has(traffic_tile)
        )

    def _work(self, deadline: float) -> None:
        while self._missing:
            traffic_tile = next(filter(self._commuters.has, self._missing), None)
            if not traffic_tile and (arrived := self._orders.take(math.isinf(deadline))):
                self._commuters.keep(arrived[0][1], arrived[1])
                continue
            if not traffic_tile and self._orders.is_open:
                return
            self._lodge(
                traffic_tile or self._missing[0]
            )  # The last is made again only if queries pushed it out.
            if perf_counter() > deadline:
                return

    def _order(self, traffic_tile: TrafficTile) -> tuple[Rules, TrafficTile]:
        return self._commuters.rules, traffic_tile

    def _lodge(self, traffic_tile: TrafficTile) -> None:
        tile_agents = self._commuters.tile_agents(traffic_tile)
        self._missing.remove(traffic_tile)
        self._movers[traffic_tile.kind].lodge(traffic_tile, tile_agents)
        self._welcome(traffic_tile, tile_agents)

    def _welcome(self, traffic_tile: TrafficTile, tile_agents: TileAgents | None) -> None:
        if self._life and traffic_tile.kind == "person":
            self._life.welcome(
                traffic_tile, tile_agents.visitors.of if tile_agents and tile_agents.visitors else None
            )
