"""The objects on the GPU: stored and listed as their rooms come into sight, and freed when old."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu.graph import FrameGraph
from vkcity.model.instances import Layer, building_index_of
from vkcity.model.materials import Label
from vkcity.model.polygons import spread
from vkcity.render.features.interiors.expansion import Expander
from vkcity.render.features.interiors.listing import EMPTY, Listing, Rooms, room_pairs
from vkcity.render.layouts import EXPANSION, REGION, REGION_SIZE
from vkcity.render.page import Page
from vkcity.render.regions import PADDING, concatenate, tile_of
from vkcity.util.stepwise import Steps
from vkcity.world.furnishing import TURNS, joined, sizes
from vkcity.world.furnishing.kinds import BULKS, Bulk
from vkcity.world.furnishing.objects import carried
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor

MOST_FLOORS = 256  # Their regions take host memory, which the budget does not count.

Address = tuple[int, int]  # A building and a floor.


@dataclass(eq=False)
class Furnished:
    """What is resident of one floor. A region holds objects of one room and one size class (`Bulk`)."""

    made: Rooms
    ranges: list[tuple[int, int]] = field(default_factory=list)  # Of instances: the first, and how many.
    listing: Listing = EMPTY


class FloorObjects(NamedTuple):
    """OBJECTs in the order of drawing, cut into runs. Runs and regions lack only their place in the page."""

    objects: Records
    runs: Records
    regions: Records
    rooms: NDArray[np.integer]  # Of each run,
    bulks: NDArray[np.integer]  # and its size class.


def floor_objects(interiors: Interiors, building: int, number: int) -> Steps[FloorObjects | None]:
    """All of a floor's objects, with nothing opened."""
    floor = interiors.floor(building, number)
    yield from floor.standing().steps()
    yield
    return _arrange(floor, interiors.catalogue.fitted(floor.furnish(opened={})))


class Furniture:
    def __init__(self, page: Page, interiors: Interiors, most: int, graph: Callable[[], FrameGraph]) -> None:
        """`most` is the budget, in objects."""
        self._page, self._interiors, self._graph, self._most = page, interiors, graph, most
        self.count = 0
        self._floors: OrderedDict[Address, Furnished] = OrderedDict()  # The longest unseen first.
        self._waiting: list[tuple[Records, Records]] = []
        self._expander = Expander(graph(), page.instances.buffer)
        # For each bulk and level of detail: the first mesh, and the distances between which it shows.
        fields = [(name, REGION[name]) for name in ("first_mesh", "near", "far")]
        self._levels = np.zeros((len(Bulk), max(map(len, interiors.catalogue.levels.values()))), fields)
        for bulk, levels in interiors.catalogue.levels.items():
            starts = [0.0, *(level.until for level in levels)]
            for number, level in enumerate(levels):
                self._levels[bulk, number] = page.hold(level.meshes), starts[number], level.until

    def missing(self, floor: Floor, rooms: Rooms) -> Rooms:
        resident = self._floors.get(floor.address)
        return rooms & ~resident.made if resident else rooms

    def make(self, floor: Floor, rooms: Rooms, opened: Mapping[int, bool]) -> None:
        """Furnish those of these rooms that are missing. Nothing may be freed between this and `flush`."""
        if not (rooms := self.missing(floor, rooms)).any():
            return
        resident = self._floors.setdefault(floor.address, Furnished(np.zeros_like(rooms)))
        resident.made |= rooms
        made = self._interiors.task(floor_objects, *floor.address).result()
        if made and any(opened.values()) and np.isin(made.objects["id"], list(opened)).any():
            made = _arrange(floor, self._interiors.catalogue.fitted(floor.furnish(rooms, opened)))
        if not made or not len(kept := rooms.take(made.rooms).nonzero()[0]):
            return
        objects, runs = made.objects.compress(rooms.take(made.objects["room"])), made.runs.take(kept)
        first = self._page.claim(objects["id"], Label.FURNITURE)
        resident.ranges.append((first, len(objects)))
        self.count += len(objects)
        runs["first_instance"] = first + runs["count"].cumsum() - runs["count"]
        self._waiting.append((objects, runs))
        levels = self._levels.take(made.bulks[kept], axis=0)
        run, level = np.nonzero(levels["far"])
        regions = made.regions.take(kept[run])
        regions["first_instance"] = runs["first_instance"][run]
        for name in levels.dtype.names or ():
            regions[name] = levels[name][run, level]
        # By room, so that the order of drawing does not depend on which rooms were seen first.
        new = Listing(regions, room_pairs(made.rooms[kept[run], None], len(run)))
        both = Listing.join([resident.listing, new])
        order = np.argsort(both.rooms[:, 0], kind="stable")
        resident.listing = Listing(both.regions.take(order), both.rooms.take(order, axis=0))

    def listing(self, floor: Floor) -> Listing:
        """A floor's regions. Asking marks it as the most recently seen."""
        if not (resident := self._floors.get(floor.address)):
            return EMPTY
        self._floors.move_to_end(floor.address)
        return resident.listing

    def free_holders(self, instances: Collection[int]) -> list[Address]:
        """Free the floors that have any of these objects resident, and say which they were."""
        ids, wanted = self._page.ids, list(instances)
        holders = [
            address
            for address, resident in self._floors.items()
            if any(np.isin(ids[first:][:count], wanted).any() for first, count in resident.ranges)
        ]
        for address in holders:
            self._free(address)
        return holders

    def trim(self, in_sight: Callable[[int, int], bool]) -> None:
        """Free the floors that have gone unseen longest, until the rest fit the budget."""
        for address in list(self._floors) if self._is_full() else ():
            if self._is_full() and not in_sight(*address):
                self._free(address)

    def flush(self) -> None:
        if not self._waiting:
            return
        if self._expander.instances is not self._page.instances.buffer:
            self.close()
            self._expander = Expander(self._graph(), self._page.instances.buffer)
        objects, runs = zip(*self._waiting, strict=True)
        self._expander.expand(joined(list(objects)), concatenate(runs))
        self._waiting = []

    def close(self) -> None:
        self._expander.graph.close()

    def _is_full(self) -> bool:
        return self.count > self._most or len(self._floors) > MOST_FLOORS

    def _free(self, address: Address) -> None:
        for first, count in self._floors.pop(address).ranges:
            self._page.instances.remove(first, count)
            self.count -= count


def _arrange(floor: Floor, objects: Records) -> FloorObjects | None:
    if not len(objects):
        return None
    objects = objects.take(np.lexsort((objects["kind"], BULKS[objects["kind"]], objects["room"])))
    starts = _run_starts(objects)
    runs, firsts = _runs(floor, np.diff(starts, append=len(objects))), objects.take(starts)
    return FloorObjects(objects, runs, _enclose(objects, starts, runs), firsts["room"], BULKS[firsts["kind"]])


def _run_starts(objects: Records) -> NDArray[np.int64]:
    """Where sorted objects are cut into regions."""
    groups = objects["room"].astype(np.int64) * len(Bulk) + BULKS[objects["kind"]]
    return np.flatnonzero(spread(np.unique(groups, return_counts=True)[1])[1] % REGION_SIZE == 0)


def _runs(floor: Floor, counts: NDArray[np.int64]) -> Records:
    (x, z), runs = floor.plan.frame.origin, np.zeros(len(counts), EXPANSION)
    runs["tile"], corner = tile_of(origin := np.array([x, floor.level, z]))
    runs["origin"], runs["axis"] = origin - corner, floor.plan.frame.axis
    runs["building_index"] = building_index_of(floor.building)
    runs["count"] = counts
    return runs


def _enclose(objects: Records, starts: NDArray[np.int64], runs: Records) -> Records:
    direction, (width, height, depth) = complex(*runs["axis"][0]), sizes(objects).T
    feet = carried(objects["position"], runs["origin"][0], direction)
    ways = TURNS[objects["turn"]] * direction
    cos, sin = np.abs(ways.real), np.abs(ways.imag)
    reach = np.column_stack([(cos * width + sin * depth) / 2, height, (sin * width + cos * depth) / 2])
    regions = np.zeros(len(runs), REGION)
    regions["low"] = np.minimum.reduceat(feet - reach * (1, 0, 1), starts) - PADDING
    regions["high"] = np.maximum.reduceat(feet + reach, starts) + PADDING
    regions["tile"], regions["count"], regions["layers"] = runs["tile"], runs["count"], Layer.SOLID
    return regions
