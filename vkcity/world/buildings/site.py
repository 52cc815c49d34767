"""The lots of one family, and the shapes that its builder stacks on them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.model.materials import Pattern
from vkcity.model.polygons import Polygons
from vkcity.util.hashing import uniform
from vkcity.world.buildings.bays import count_bays
from vkcity.world.buildings.outlines import LEFT, RIGHT, Metres, Outlines, rectangle
from vkcity.world.buildings.records import BUILDING, SHAPE, Roof, Use, styled
from vkcity.world.buildings.styles import choose_facades
from vkcity.world.ground.covers import KERB_HEIGHT

LEDGE = 0.7  # What stands on a flat roof keeps this far from its edge, clear of the parapet.
STAIR_HEAD_HEIGHT = 2.6


class Stack(NamedTuple):
    """At most one shape for each lot of a site, with outlines in the lots' own frames."""

    shapes: NDArray[np.void]
    outlines: Polygons
    bays: NDArray[np.uint16]


class Site:
    """Every array here, and every argument that is one, has an entry for each lot."""

    def __init__(
        self,
        lots: NDArray[np.void],
        numbers: NDArray[np.int64],
        most_floors: float = np.inf,
        styles: NDArray[np.void] | None = None,
    ) -> None:
        self.most_floors = most_floors  # Of a tower.
        self.numbers = numbers  # Of the buildings, in the whole city.
        self.id, self.block = lots["id"][numbers], lots["block"][numbers]
        self.width, self.depth = lots["width"][numbers], lots["depth"][numbers]
        self.centrality = lots["centrality"][numbers].astype(np.float64)
        self.party_walls = np.zeros((len(numbers), 4), bool)  # For each edge of a rectangle.
        self.party_walls[:, [LEFT, RIGHT]] = lots["party_walls"][numbers]
        self.records = np.zeros(len(numbers), BUILDING)
        if styles is not None:
            self.records["style"] = styles[numbers]
        self._bay_width = self.records["style"]["bay_width"]
        self.stacks: list[Stack] = []

    def number(self, name: str, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> NDArray[np.float64]:
        return uniform(self.id, name, low, high)

    def chance(self, name: str, odds: ArrayLike) -> NDArray[np.bool_]:
        return np.less(uniform(self.id, name), odds)

    def custom(self, name: str, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> NDArray[np.float64]:
        """A random number that all the buildings of a block share."""
        return uniform(self.block, name, low, high)

    def style(
        self,
        facades: Mapping[Pattern, float],
        floor_height: ArrayLike,
        use: ArrayLike | Use,
        shops: ArrayLike = False,
    ) -> None:
        """Set the facades, floor heights and uses. Call it first: shapes take floors and bays from them."""
        self.records["facade"] = styled(self.records, "facade", choose_facades(self.id, self.block, facades))
        self.records["floor_height"] = styled(self.records, "floor_height", np.asarray(floor_height))
        self.records["use"], self.records["shops"] = use, shops

    @property
    def floor_height(self) -> NDArray[np.float64]:
        return self.records["floor_height"]

    def level(self, floor: ArrayLike) -> NDArray[np.float64]:
        """Metres above the ground at which this floor starts."""
        return KERB_HEIGHT + np.multiply(self.floor_height, floor)

    def bays(self, length: NDArray[np.float64]) -> NDArray[np.int64]:
        return count_bays(length, self.records["facade"], self.id, self._bay_width).astype(np.int64)

    def entrance(self, edge: ArrayLike, bay: ArrayLike) -> None:
        """Put the door in this edge of the first shape that was added."""
        self.records["entrance_edge"], self.records["entrance_bay"] = edge, bay

    def storeys(
        self,
        outlines: Outlines,
        first: ArrayLike,
        last: ArrayLike,
        *,
        blank: ArrayLike = False,
        roof: ArrayLike = Roof.FLAT,
        rise: ArrayLike = 0.0,
        rings: Sequence[int] = (),
        where: ArrayLike = True,
    ) -> None:
        """Add the floors from `first` up to, and without, `last`, wherever there are any."""
        floors = np.subtract(last, first)
        shapes = self._shapes(self.level(first), self.level(last), roof, rise)
        shapes["first_floor"], shapes["floors"] = first, np.maximum(floors, 0)
        self._add(shapes, outlines, blank, rings, np.logical_and(floors > 0, where))

    def solid(
        self,
        outlines: Outlines,
        bottom: ArrayLike,
        height: ArrayLike,
        *,
        blank: ArrayLike = True,
        roof: ArrayLike = Roof.FLAT,
        rise: ArrayLike = 0.0,
        where: ArrayLike = True,
    ) -> None:
        """Add a shape with no rooms. Any wall that is not blank shows one row of windows."""
        self._add(self._shapes(bottom, np.add(bottom, height), roof, rise), outlines, blank, (), where)

    def stair_head(self, x: Metres, z: Metres, floors: ArrayLike, where: ArrayLike = True) -> None:
        """Add a hut of at most 3.4 x 4.6 m on the roof of this many floors."""
        hut = rectangle(self.number("hut width", 2.6, 3.4), self.number("hut depth", 3.4, 4.6), x, z)
        self.solid(hut, self.level(floors), STAIR_HEAD_HEIGHT, where=where)

    def _shapes(
        self, bottom: ArrayLike, top: ArrayLike, roof: ArrayLike, rise: ArrayLike
    ) -> NDArray[np.void]:
        shapes = np.zeros(len(self.id), SHAPE)
        shapes["building"], shapes["bottom"], shapes["top"] = self.numbers, bottom, top
        shapes["roof"], shapes["roof_rise"] = roof, np.where(np.equal(roof, Roof.FLAT), 0, rise)
        return shapes

    def _add(
        self,
        shapes: NDArray[np.void],
        outlines: Outlines,
        blank: ArrayLike,
        rings: Sequence[int],
        where: ArrayLike,
    ) -> None:
        kept = np.flatnonzero(np.broadcast_to(where, len(shapes)))
        polygons = Polygons.alike(outlines[kept], rings)
        lengths = polygons.lengths.reshape(-1, outlines.shape[1])
        bays = count_bays(
            lengths, self.records["facade"][kept, None], self.id[kept, None], self._bay_width[kept, None]
        )
        bays[np.broadcast_to(blank, outlines.shape[:2])[kept]] = 0
        self.stacks.append(Stack(shapes.take(kept), polygons, bays.ravel()))
