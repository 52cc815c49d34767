"""The interiors' part of the index: shapes, floors and rooms, each made when a search first reaches it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.instances import Batch
from vkcity.model.rotations import IDENTITY, facing
from vkcity.query.contents import fabric, furniture, room_bounds
from vkcity.query.index import Index, joined
from vkcity.query.records import FLOOR_LINK, ITEM, LINK, LINK_MARGIN, NOTHING
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.shell import BuildingFrame

BUDGET_BYTES, BUDGET_FLOORS = 24 << 20, 256  # Beyond either, all that was made is dropped.
SWING = 1.0  # Metres. An open drawer or cupboard door may leave its room's box by this much.


def boxes(low: NDArray, high: NDArray, frame: BuildingFrame | None = None) -> NDArray[np.void]:
    """Link ITEMs with no tree yet, from their boxes' corners in a building's frame or else the world's."""
    links = np.zeros(len(low), ITEM)
    position = (low + high) / 2
    position[:, 1] = low[:, 1]
    if frame:
        position[:, ::2] = frame.to_world(position[:, ::2])
    links["position"] = position
    links["size"], links["rotation"] = high - low, facing(frame.axis) if frame else IDENTITY
    links["role"], links["root"] = LINK, NOTHING
    return links


def _prisms(bounds: NDArray, bottom: ArrayLike, top: ArrayLike, margin: float) -> tuple[NDArray, NDArray]:
    """The corners of boxes over (x0, z0, x1, z1) rectangles."""
    low, high = np.insert(bounds[:, :2], 1, bottom, axis=1), np.insert(bounds[:, 2:], 1, top, axis=1)
    return low - margin, high + margin


class InteriorLinks:
    def __init__(self, index: Index, interiors: Interiors, chunk: BuildingChunk) -> None:
        self._chunk = chunk
        self._index, self._interiors, self._edits = index, interiors, interiors.edits
        self._makers: dict[int, Callable[[], int]] = {}  # For floors' and rooms' links, by row.
        self._floors: list[int] = []  # The rows of the floors made.
        self._lives: list[int] = []  # The rows of the links to their people and lifts, which are valid
        self._moment: object = None  # for this time, time of day and count of presses.
        self._movable: dict[int, str] = {}
        outlines = chunk.buildings.outlines
        self.edges = np.hstack([outlines.points, outlines.points[outlines.following]])
        shapes = np.flatnonzero(chunk.buildings.shapes["floors"])
        self.root, self._first, order = index.add_tree(self._shape_links(shapes))
        self._shapes = shapes[order]

    @property
    def is_full(self) -> bool:
        return self._index.droppable_bytes > BUDGET_BYTES or len(self._floors) > BUDGET_FLOORS

    @property
    def floor_count(self) -> int:
        return len(self._floors)

    def movable(self, instance: int) -> str | None:
        return self._movable.get(instance)

    def follow_edits(self) -> None:
        if self._edits != self._interiors.edits:
            self._edits = self._interiors.edits
            self._index.items.rows["root"][self._floors] = NOTHING
        life = self._interiors.life
        if life and self._moment != (moment := (life.time, life.time_of_day, life.presses)):
            self._index.items.rows["root"][self._lives] = NOTHING
            self._moment, self._lives = moment, []

    def drop(self) -> None:
        self._index.drop()
        self._index.items.rows["root"][self._first : self._first + len(self._shapes)] = NOTHING
        self._makers, self._floors, self._lives, self._movable = {}, [], [], {}

    def make(self, row: int) -> None:
        maker = self._makers.get(row)
        root = maker() if maker else self._shape(int(self._shapes[row - self._first]))
        items = self._index.items.rows
        items["root"][row] = root
        if items["role"][row] == FLOOR_LINK:
            self._floors.append(row)
        elif isinstance(maker, partial) and maker.func == self._life:
            self._lives.append(row)

    def _shape_links(self, numbers: NDArray[np.intp]) -> NDArray[np.void]:
        buildings = self._chunk.buildings
        shapes, outlines = buildings.shapes[numbers], buildings.outlines
        points, starts = outlines.points, outlines.point_starts
        bounds = np.hstack([extreme.reduceat(points, starts[:-1]) for extreme in (np.minimum, np.maximum)])
        basement = buildings.records["floor_height"][shapes["building"]] * (shapes["first_floor"] == 0)
        links = boxes(*_prisms(bounds[numbers], shapes["bottom"] - basement, shapes["top"], LINK_MARGIN))
        return self._outlined(links, numbers)

    def _outlined(self, links: NDArray[np.void], shapes: NDArray[np.intp] | int) -> NDArray[np.void]:
        """Give links their shapes' outlines, so that they are followed only within the interior radius."""
        starts = self._chunk.buildings.outlines.point_starts
        links["first_edge"], links["edges"] = starts[shapes], starts[shapes + 1] - starts[shapes]
        links["far"] = self._interiors.radius
        return links

    def _shape(self, shape: int) -> int:
        buildings = self._chunk.buildings
        index, first, count = buildings.shapes[shape].item()[:3]
        building = int(self._chunk.numbers[index])
        floors = self._interiors.open_among(building, [(shape, range(first or -1, first + count))])
        if not floors:
            return self._index.empty_tree
        plan, starts = self._interiors.plan(building), buildings.outlines.point_starts
        points = plan.frame.to_local(buildings.outlines.points[starts[shape] : starts[shape + 1]])
        bounds = np.tile([*points.min(axis=0), *points.max(axis=0)], (len(floors), 1))
        bottoms = plan.base + np.array(floors) * plan.floor_height
        links = boxes(*_prisms(bounds, bottoms, bottoms + plan.floor_height, LINK_MARGIN), plan.frame)
        links["role"], links["id"] = FLOOR_LINK, plan.id
        return self._tree(self._outlined(links, shape), [partial(self._floor, building, n) for n in floors])

    def _floor(self, building: int, number: int) -> int:
        floor = self._interiors.floor(building, number)
        instances = self._items(*fabric(self._interiors, floor))
        margin, top = SWING * bool(self._interiors.opened), floor.level + floor.layout.height
        rooms = boxes(*_prisms(room_bounds(floor), floor.level, top, margin), floor.plan.frame)
        makers: list[Callable[[], int]] = [partial(self._room, floor, n) for n in range(len(rooms))]
        if self._interiors.life:
            bounds, top = np.array([floor.layout.shell.bounds]), floor.level + floor.plan.floor_height
            rooms = joined([rooms, boxes(*_prisms(bounds, floor.level, top, SWING), floor.plan.frame)])
            makers.append(partial(self._life, floor))
        return self._tree(joined([rooms, instances]), makers)

    def _life(self, floor: Floor) -> int:
        assert self._interiors.life
        return self._index.add_tree(self._index.items_of(self._interiors.life.batches(*floor.address)))[0]

    def _room(self, floor: Floor, room: int) -> int:
        return self._index.add_tree(self._items(*furniture(self._interiors, floor, room)))[0]

    def _items(self, batches: list[Batch], movable: dict[int, str]) -> NDArray[np.void]:
        self._movable |= movable
        return self._index.items_of(batches)

    def _tree(self, items: NDArray[np.void], makers: list[Callable[[], int]]) -> int:
        """Add a tree and return its root. Its first items are links, and `makers` build their trees."""
        root, first, order = self._index.add_tree(items)
        rows = enumerate(order.tolist(), first)
        self._makers |= {row: makers[item] for row, item in rows if item < len(makers)}
        return root
