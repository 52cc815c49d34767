"""Keeps the floors near the camera in a page of their own, and lists those that can be seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from time import perf_counter

import numpy as np

from vkcity.gpu.graph import FrameGraph
from vkcity.render.interiors.furniture import Furniture, Rooms
from vkcity.render.layouts import INSTANCE
from vkcity.render.page import Capacity
from vkcity.render.programs import load_shaders
from vkcity.render.store import Store
from vkcity.world.furnished import Floor
from vkcity.world.interior import visible_rooms
from vkcity.world.interior.lids import ground_holes
from vkcity.world.interior.visibility import STAIR_REACH
from vkcity.world.interiors import Interiors

# Besides the objects' budget: enough for the densest streets, so that no buffer grows on the way.
RESERVED = Capacity(instances=1 << 16, vertices=1 << 19, indices=1 << 20, meshes=1 << 13, regions=1 << 13)

Eye = tuple[float, float, float]
Nearby = dict[int, list[tuple[int, range]]]


class Part(IntEnum):
    """The first number of a key, and so the order of drawing."""

    OUTSIDE = 0
    STRUCTURE = 1
    DOORS = 2
    FURNITURE = 3
    GROUND_HOLES = 4  # Their marks stay, so no wall may follow.


@dataclass(eq=False)
class Site:
    """A building with floors on the GPU."""

    floors: dict[int, Floor] = field(default_factory=dict)
    listed: dict[int, Rooms] = field(
        default_factory=dict
    )  # The floors with real panes, and their rooms that are drawn.
    pierced: list[int] = field(default_factory=list)  # The floors that the outside was last built for.
    hidden: list[int] = field(default_factory=list)  # The static parts that it stands in for.


class Residency:
    def __init__(self, interiors: Interiors, store: Store) -> None:
        self._interiors, self._store = interiors, store
        self.page = store.open_indoors(
            RESERVED._replace(instances=RESERVED.instances + interiors.memory // INSTANCE.itemsize)
        )
        shaders = load_shaders()
        self.furniture = Furniture(
            self.page, interiors.catalogue, interiors.memory, lambda: FrameGraph(store.device, shaders)
        )
        self.sites: dict[int, Site] = {}
        self.opened: dict[int, bool] = {}  # The user's edits, as far as they have been taken up.
        self._entered: int | None = None

    def update(self, eye: Eye, nearby: Nearby, by_room: bool, deadline: float) -> bool:
        """Without `by_room`, every room counts as seen. Returns whether all the work is done."""
        done = self._take_edits(math.isinf(deadline))
        for building in [*self.sites]:
            self._keep(
                building, self._interiors.open_among(building, nearby[building]) if building in nearby else []
            )
        steps = 0
        for building, shapes in nearby.items():
            for _ in self._furnish(building, shapes, eye, by_room):
                if steps and perf_counter() > deadline:
                    done = False
                    break
                steps += 1
            self._pierce(building)
        self.furniture.flush()
        self.furniture.trim(
            {(b, n) for b, site in self.sites.items() for n, rooms in site.listed.items() if rooms.any()}
        )
        self._cut_ground(eye)
        return done

    def close(self) -> None:
        self.furniture.close()

    def _furnish(
        self, building: int, shapes: list[tuple[int, range]], eye: Eye, by_room: bool
    ) -> Iterator[None]:
        """Yields before each step that takes time. Floors go nearest first, and open once they are ready."""
        if not self._interiors.is_planned(building):
            yield
        plan, numbers = self._interiors.plan(building), self._interiors.open_among(building, shapes)
        if not numbers:
            return
        for number in range(numbers[0] - STAIR_REACH, numbers[-1] + STAIR_REACH + 1):
            if number in plan.floors and not plan.floors.is_drawn_up(number):
                yield
                _ = plan.floors[number]
        site, seen = self.sites.setdefault(building, Site()), self._seen(building, numbers, eye, by_room)
        for number in site.listed:
            self._list(site, number, seen[number])
        for number in sorted(numbers, key=lambda number: abs(plan.level(number) - eye[1])):
            if number not in site.floors:
                yield
                site.floors[number] = self._build(building, number)
            floor = site.floors[number]
            if (missing := self.furniture.missing(floor, seen[number])).any():
                yield
                self.furniture.make(floor, missing, self.opened)
                site.listed.pop(number, None)
            self._list(site, number, seen[number])

    def _seen(self, building: int, numbers: list[int], eye: Eye, by_room: bool) -> dict[int, Rooms]:
        plan = self._interiors.plan(building)
        if by_room:
            return visible_rooms(plan, eye, numbers, self.opened)
        return {number: np.ones(len(plan.floors[number].rooms), bool) for number in numbers}

    def _build(self, building: int, number: int) -> Floor:
        floor = self._interiors.floor(building, number)
        self.page.add_all((Part.STRUCTURE, *floor.address), [*floor.structure(), *floor.outer_walls()])
        self.page.add_all((Part.DOORS, *floor.address), floor.doors(self.opened))
        self._show(floor, False)
        return floor

    def _list(self, site: Site, number: int, rooms: Rooms) -> None:
        if number not in site.listed or not np.array_equal(site.listed[number], rooms):
            floor, site.listed[number] = site.floors[number], rooms
            self._show(floor, bool(rooms.any()))
            self.page.relist((Part.FURNITURE, *floor.address), self.furniture.regions(floor, rooms))

    def _show(self, floor: Floor, shown: bool) -> None:
        for part in (Part.STRUCTURE, Part.DOORS):
            self.page.show((part, *floor.address), shown)

    def _keep(self, building: int, numbers: list[int]) -> None:
        """Let go of a building's other floors. Their objects stay until the budget needs their room."""
        site = self.sites[building]
        for number in site.floors.keys() - numbers:
            for part in (Part.STRUCTURE, Part.DOORS, Part.FURNITURE):
                self.page.remove((part, building, number))
            del site.floors[number]
            site.listed.pop(number, None)
        if not numbers:
            self._pierce(building)
            del self.sites[building]

    def _pierce(self, building: int) -> None:
        """Swap a building's static walls for ones with real panes on its listed floors."""
        site = self.sites.get(building)
        if not site or site.pierced == sorted(site.listed):
            return
        envelope, site.pierced = self._interiors.envelope(building), sorted(site.listed)
        self.page.remove((Part.OUTSIDE, building))
        self.page.add_all((Part.OUTSIDE, building), envelope.outside(site.pierced))
        if (hidden := envelope.replaced_parts(site.pierced)) != site.hidden:
            site.hidden = hidden
            self._store.hide(int(self._interiors.buildings.records["id"][building]), hidden)

    def _cut_ground(self, eye: Eye) -> None:
        """Only for an eye in the building, which can have nothing static before the holes."""
        entered = next(
            (b for b, site in self.sites.items() if 0 in site.listed and site.floors[0].plan.locate(eye)),
            None,
        )
        if entered != self._entered:
            self.page.remove((Part.GROUND_HOLES,))
            if entered is not None:
                self.page.add_all((Part.GROUND_HOLES,), ground_holes(self._interiors.plan(entered)))
            self._entered = entered

    def _take_edits(self, at_once: bool) -> bool:
        """Take up the user's edits, or only the first of them, and say whether that was all."""
        fresh = [edit for edit in self._interiors.opened.items() if self.opened.get(edit[0]) != edit[1]]
        taken = dict(fresh if at_once else fresh[:1])
        if not taken:
            return True
        self.opened |= taken
        for floor in (floor for site in self.sites.values() for floor in site.floors.values()):
            if floor.has_door_among(taken):
                self.page.remove((Part.DOORS, *floor.address))
                self.page.add_all((Part.DOORS, *floor.address), floor.doors(self.opened))
                self._show(floor, np.any(self.sites[floor.building].listed.get(floor.number, False)))
        remade = self.furniture.holding(taken)
        for address in remade:
            self.furniture.free(address)
        for building, number in remade:
            if (site := self.sites.get(building)) and number in site.listed:
                rooms = site.listed.pop(number)
                self.furniture.make(site.floors[number], rooms, self.opened)
                self._list(site, number, rooms)
        return len(taken) == len(fresh)
