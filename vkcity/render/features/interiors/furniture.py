"""The objects on the GPU: made a few rooms at a time, listed while they can be seen, and freed when old."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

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
from vkcity.render.regions import PADDING, tile_of
from vkcity.world.furnishing import TURNS, Catalogue, joined, sizes
from vkcity.world.furnishing.kinds import BULKS, Bulk
from vkcity.world.furnishing.objects import carried
from vkcity.world.interiors.furnished import Floor

MOST_FLOORS = 256  # Their regions take host memory, which the budget does not count.

Address = tuple[int, int]  # A building and a floor.


@dataclass(eq=False)
class Furnished:
    """What is resident of one floor. A region holds objects of one room and one size class (`Bulk`)."""

    made: Rooms
    ranges: list[tuple[int, int]] = field(default_factory=list)  # Of instances: the first, and how many.
    listing: Listing = EMPTY


class Furniture:
    def __init__(self, page: Page, catalogue: Catalogue, most: int, graph: Callable[[], FrameGraph]) -> None:
        """`most` is the budget, in objects."""
        self._page, self._catalogue, self._graph, self._most = page, catalogue, graph, most
        self.count = 0
        self._floors: OrderedDict[Address, Furnished] = OrderedDict()  # The longest unseen first.
        self._waiting: list[tuple[Records, Records]] = []
        self._expander = Expander(graph(), page.instances.buffer)
        # For each bulk and level of detail: the first mesh, and the distances between which it shows.
        fields = [(name, REGION[name]) for name in ("first_mesh", "near", "far")]
        self._levels = np.zeros((len(Bulk), 2), fields)
        for bulk, levels in catalogue.levels.items():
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
        objects = self._catalogue.fitted(floor.furnish(rooms, opened))
        if not len(objects):
            return
        objects = objects.take(np.lexsort((objects["kind"], BULKS[objects["kind"]], objects["room"])))
        first = self._page.claim(objects["id"], Label.FURNITURE)
        resident.ranges.append((first, len(objects)))
        self.count += len(objects)
        starts = _run_starts(objects)
        runs = _runs(floor, first + starts, np.diff(starts, append=len(objects)))
        self._waiting.append((objects, runs))
        levels = self._levels[BULKS[objects["kind"][starts]]]
        run, level = np.nonzero(levels["far"])
        regions = _enclose(objects, starts, runs)[run]
        for name in levels.dtype.names or ():
            regions[name] = levels[name][run, level]
        # By room, so that the order of drawing does not depend on which rooms were seen first.
        new = Listing(regions, room_pairs(objects["room"][starts[run], None], len(run)))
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
        self._expander.expand(joined(list(objects)), np.concatenate(runs))
        self._waiting = []

    def close(self) -> None:
        self._expander.graph.close()

    def _is_full(self) -> bool:
        return self.count > self._most or len(self._floors) > MOST_FLOORS

    def _free(self, address: Address) -> None:
        for first, count in self._floors.pop(address).ranges:
            self._page.instances.remove(first, count)
            self.count -= count


def _run_starts(objects: Records) -> NDArray[np.int64]:
    """Where sorted objects are cut into regions."""
    groups = objects["room"].astype(np.int64) * len(Bulk) + BULKS[objects["kind"]]
    return np.flatnonzero(spread(np.unique(groups, return_counts=True)[1])[1] % REGION_SIZE == 0)


def _runs(floor: Floor, firsts: NDArray[np.int64], counts: NDArray[np.int64]) -> Records:
    (x, z), runs = floor.plan.frame.origin, np.zeros(len(firsts), EXPANSION)
    runs["tile"], corner = tile_of(origin := np.array([x, floor.level, z]))
    runs["origin"], runs["axis"] = origin - corner, floor.plan.frame.axis
    runs["building_index"] = building_index_of(floor.building)
    runs["first_instance"], runs["count"] = firsts, counts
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
    for name in ("tile", "first_instance", "count"):
        regions[name] = runs[name]
    regions["layers"] = Layer.SOLID
    return regions
