"""Keeps the commuters of the wards round the eye in their pools."""

import math
from collections.abc import Sequence
from time import perf_counter

from vkcity.render.agents.throngs import Throngs
from vkcity.render.page import Capacity
from vkcity.render.shot import Shot
from vkcity.render.store import Store
from vkcity.render.tiles.workshop import Orders, Workshop
from vkcity.scene.settings import Render
from vkcity.sim import models
from vkcity.sim.commuters.wards import Commuters, Rules, Throng, Ward, make_throng
from vkcity.sim.helicopters import helicopter_levels, helicopters
from vkcity.sim.indoors.life import Life
from vkcity.world.batches import Batch
from vkcity.world.hashing import derive
from vkcity.world.tiles.world import TiledWorld

CELL = 64.0  # Metres. Eyes within one such cube share their wards.
SLACK = CELL * math.sqrt(3) / 2
AHEAD = 400.0  # In flight, wards are fetched this far before they can show.
SPARE_REGIONS = 2048  # For the others in the page of moving things.


def commuters_of(world: TiledWorld) -> Commuters:
    return Commuters(
        world.tiling, Rules(int(derive(world.seed, "commuters")), world.scene.traffic, world.middle)
    )


def commuting_movers(commuters: Commuters, store: Store) -> list[Throngs]:
    traffic, one = commuters.rules.traffic, derive([0])
    makers = {
        "car": lambda: models.driven_cars(one, traffic.car_model),
        "person": lambda: models.people(one, traffic.person_model),
        "helicopter": lambda: Batch(helicopters(one), helicopter_levels()),
    }
    movers = [Throngs(kind, store, makers[kind](), commuters) for kind in commuters.kinds]
    if movers:
        page, squads = store.moving_page(), sum(mover.most_squads for mover in movers)
        instances = page.instances.capacity + sum(mover.reserved for mover in movers)
        page.reserve(Capacity(instances, 0, 0, 0, int(page.region_capacity + squads + SPARE_REGIONS)))
    return movers


class CommuterStreamer:
    def __init__(self, world: TiledWorld, movers: Sequence[Throngs], workshop: Workshop) -> None:
        self._movers, self._commuters = {mover.kind: mover for mover in movers}, movers[0].commuters
        self._life = Life.of(world) if world.interiors and world.interiors.radius else None
        self._orders = Orders(workshop, make_throng)
        self._goal: tuple | None = None
        self._needed: set[Ward] = set()  # Those that may show.
        self._missing: list[Ward] = []

    def stream(self, shot: Shot, settings: Render, deadline: float) -> bool:
        """The first frame waits for those that may show, whatever the deadline."""
        ahead, is_first = AHEAD * math.isfinite(deadline), not self._goal
        x, y, z = (round(each / CELL) * CELL for each in shot.camera.eye)
        if (goal := (x, y, z, shot.hour, ahead)) != self._goal:
            self._goal = goal
            self._aim((x, y, z), shot.hour, 0.0 if is_first else ahead)
        self._work(math.inf if is_first else deadline)
        if is_first and ahead:
            self._aim((x, y, z), shot.hour, ahead)
        return self._needed.isdisjoint(self._missing)

    def _aim(self, centre: tuple[float, float, float], hour: float, ahead: float) -> None:
        def within(margin: float) -> list[Ward]:
            reaches = {kind: mover.sight(hour) + SLACK + margin for kind, mover in self._movers.items()}
            return [
                ward for kind in reaches for ward in self._commuters.wards_near(kind, centre, reaches[kind])
            ]

        needed, kept = within(0.0), within(AHEAD)
        for mover in self._movers.values():
            for ward in mover.lodged.keys() - kept:
                mover.evict(ward)
                self._welcome(ward, None)
        wanted = dict.fromkeys(needed + kept if ahead else needed)
        self._needed = set(needed)
        self._missing = [ward for ward in wanted if ward not in self._movers[ward.kind].lodged]
        self._orders.want(self._order(ward) for ward in self._missing if not self._commuters.has(ward))

    def _work(self, deadline: float) -> None:
        while self._missing:
            ward = next(filter(self._commuters.has, self._missing), None)
            if not ward and (arrived := self._orders.take(math.isinf(deadline))):
                self._commuters.keep(arrived[0][1], arrived[1])
                continue
            if not ward and self._orders.is_open:
                return
            self._lodge(ward or self._missing[0])  # The last is made again only if queries pushed it out.
            if perf_counter() > deadline:
                return

    def _order(self, ward: Ward) -> tuple[Rules, Ward]:
        return self._commuters.rules, ward

    def _lodge(self, ward: Ward) -> None:
        throng = self._commuters.throng(ward)
        self._missing.remove(ward)
        self._movers[ward.kind].lodge(ward, throng)
        self._welcome(ward, throng)

    def _welcome(self, ward: Ward, throng: Throng | None) -> None:
        if self._life and ward.kind == "person":
            self._life.welcome(ward, throng.visitors.of if throng and throng.visitors else None)
