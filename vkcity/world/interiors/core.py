"""The stair and the lifts, which stand in the same place on every floor."""

import math
from typing import NamedTuple

from vkcity.world.interiors.rects import Point, Rect, grown, overlap, span
from vkcity.world.interiors.shell import Shell
from vkcity.world.interiors.spines import NARROWEST_ROOM, Band, Spine

HALF_WALL = 0.06
FRAME_DEPTH = 0.22  # Metres that window frames reach into the room.
WIDEST_WELL = 3.3
LIFT_WIDTH, LIFT_DEPTH = 2.1, 2.2
PASSAGE = 0.95


class Stair(NamedTuple):
    """A dog-leg stair's measures: two equal flights side by side, and a landing where they turn."""

    risers: int  # In each flight.
    going: float
    landing: float
    width: float  # Of both flights.
    steep: bool  # A stair inside a home, which is open to its hall.

    @staticmethod
    def rising(height: float, steep: bool) -> "Stair":
        riser, going, landing, width = (0.2, 0.24, 0.9, 1.8) if steep else (0.18, 0.27, 1.1, 2.3)
        return Stair(max(math.ceil(height / riser / 2), 2), going, landing, width, steep)

    @property
    def length(self) -> float:
        return (self.risers - 1) * self.going + self.landing

    @property
    def reach(self) -> float:
        """Its length in metres, plus the landing before it and the frames of any window behind it."""
        return self.length + self.landing + FRAME_DEPTH + HALF_WALL


class Well(NamedTuple):
    """The opening in the floors that the stair fills. One steps on to it along `axis`, going `way`."""

    rect: Rect
    axis: int
    way: int
    stair: Stair

    @property
    def mouth(self) -> float:
        return self.rect[self.axis + (2 if self.way < 0 else 0)]

    @property
    def landing(self) -> Rect:
        """The floor in front of it."""
        start = self.mouth - self.way * self.stair.landing
        return span(self.axis, start, self.mouth, self.rect[1 - self.axis], self.rect[3 - self.axis])


class Core(NamedTuple):
    well: Well
    hall: Rect  # The room that holds the well.
    enclosed: bool  # The landing is in that room, so a wall may part it from the corridor.
    lifts: list[Rect]
    front: Rect  # The piece of corridor that serves them all.
    band: Band


def place_core(shell: Shell, spine: Spine, stair: Stair, lifts: int, door: Point | None) -> Core | None:
    """The core in the middle of a spine's first band, or None if the stair does not fit."""
    band = spine.bands[0]
    if not spine.corridors:
        return _lengthwise(shell, band, stair, door)
    corridor = spine.corridors[0]
    width = corridor[3 - band.axis] - corridor[1 - band.axis]
    deeper = band._replace(outer=band.inner + band.way * (stair.reach + 0.01))
    if (
        not band.outside
        and band.depth < stair.reach
        and not any(overlap(deeper.rect(band.low, band.high), other) for other in spine.corridors)
    ):
        band = deeper  # Into the row behind, so that the stair can have walls and a door.
    first, last = max(band.low, band.served[0]), min(band.high, band.served[1])
    most = int((last - first - 1.5 * WIDEST_WELL) / LIFT_WIDTH)
    lifts = min(lifts, most) if band.depth > LIFT_DEPTH + 1 else 0
    slot = _slot(shell, band, (first + last - max(lifts, 0) * LIFT_WIDTH) / 2, stair.width + 2 * HALF_WALL)
    if not slot or slot[0] < first - 1e-3 or slot[1] > last + 1e-3 or band.depth + width < stair.reach - 1e-3:
        return _lengthwise(shell, band._replace(inner=band.inner - width * band.way), stair, door)
    low, high = slot
    back = band.depth - (FRAME_DEPTH if _has_windows(shell, band, (low + high) / 2) else HALF_WALL)
    far = high - HALF_WALL if high - low < WIDEST_WELL else low + HALF_WALL + stair.width
    well = Well(band.rect(low + HALF_WALL, far, back - stair.length, back), 1 - band.axis, band.way, stair)
    starts = [high + lift * LIFT_WIDTH for lift in range(lifts) if high + (lift + 1) * LIFT_WIDTH < last]
    shafts = [band.rect(start, start + LIFT_WIDTH, 0, LIFT_DEPTH) for start in starts]
    front = band.rect(low, high + len(shafts) * LIFT_WIDTH, -width, 0)
    enclosed = band.depth >= stair.reach and not stair.steep
    return Core(well, band.rect(low, high), enclosed, shafts, front, band)


def _has_windows(shell: Shell, band: Band, along: float) -> bool:
    edge = shell.shoot(band.axis, along, band.inner, band.way)[1]
    return band.outside and edge is not None and edge.bays > 0


def _slot(shell: Shell, band: Band, middle: float, width: float) -> tuple[float, float] | None:
    """The narrowest piece of a band near a place that is wide enough and lies between piers."""
    low = max(band.snap(shell, middle - width / 2), band.low)
    for extra in (0, 0.5, 1, 1.5, 2):
        high = min(band.snap(shell, min(low + width + extra, band.high)), band.high)
        if high - low >= width - 1e-3:
            return low, high
    return None


def _lengthwise(shell: Shell, band: Band, stair: Stair, door: Point | None) -> Core | None:
    """A core for a wing too narrow for a stair across it: along the back wall, with a passage beside it."""
    middle, length = (band.low + band.high) / 2, stair.reach + HALF_WALL
    back = band.depth - (FRAME_DEPTH if _has_windows(shell, band, middle) else HALF_WALL)
    if back - stair.width < PASSAGE or band.high - band.low < length:
        return None
    low, high = _slot(shell, band, middle, length) or (band.low, band.high)
    low = band.low if low - band.low < NARROWEST_ROOM else low
    high = band.high if band.high - high < NARROWEST_ROOM else high
    for way, end in ((1, high - FRAME_DEPTH), (-1, low + FRAME_DEPTH)):
        rect = band.rect(end - way * stair.length, end, back - stair.width, back)
        if not (door and overlap(grown(rect, PASSAGE), (*door, *door))):
            well = Well(rect, band.axis, way, stair)
            return Core(well, band.rect(low, high), False, [], well.landing, band)
    return None
