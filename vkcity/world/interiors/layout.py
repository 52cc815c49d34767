"""A floor's first draft: rectangles laid one over another, with no regard yet for slivers or doors."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum, auto
from itertools import combinations, pairwise
from typing import NamedTuple

from vkcity.world.interiors.core import Core
from vkcity.world.interiors.rects import Point, Rect, clamp, grown, overlap, span
from vkcity.world.interiors.shell import Shell
from vkcity.world.interiors.spines import DOOR_REACH, NARROWEST_ROOM, Band, Spine, link


class Programme(Enum):
    """What a floor is for."""

    CELLULAR = auto()
    OPEN_PLAN = auto()
    SHOPS = auto()
    FLATS = auto()
    ONE_FLAT = auto()
    DOWNSTAIRS = auto()
    UPSTAIRS = auto()
    WAREHOUSE = auto()
    BASEMENT = auto()


class Role(IntEnum):
    """When two spaces become one room, the higher role stays."""

    FILLER = 0
    ROOM = 1
    HALL = 2  # The entrance hall of a flat.
    LOBBY = 3
    STAIRS = 4
    CORRIDOR = 5
    LIFT = 6


class Space(NamedTuple):
    rects: Sequence[Rect]
    role: Role = Role.ROOM
    dwelling: int = 0  # Spaces of one flat share a number above zero.


# The width of rooms on the facade and of those with no windows.
ROOM_WIDTHS = {
    Programme.CELLULAR: (3.8, 6.0),
    Programme.OPEN_PLAN: (19.0, 7.0),
    Programme.SHOPS: (9.0, 7.5),
    Programme.FLATS: (3.3, 7.0),
    Programme.ONE_FLAT: (3.3, 3.3),
    Programme.DOWNSTAIRS: (4.4, 3.3),
    Programme.UPSTAIRS: (3.3, 3.3),
    Programme.WAREHOUSE: (4.0, 4.0),
    Programme.BASEMENT: (10.0, 10.0),
}
LOBBY_SHARE, WIDEST_LOBBY = 0.3, 12.0  # The lobby's share of its facade, and its most in metres.
SNAP_ROOM = 0.4  # A cut aims this far inside its range, so that moving to a pier may keep it there.
FLAT_WIDTH = 11.5
SERVICE_DEPTH = 1.9  # The strip of hall and bathroom between a flat's rooms and the corridor.
BATHROOM_WIDTH = 2.6
SERVED_DEPTH = 4.6  # A shallower flat has no such strip.
SMALLEST_WAREHOUSE = 12.0  # Narrower ones have no offices.
SHALLOWEST_HALL, HALL_GAP = 9.0, 3.5  # Of an open-plan hall, and between it and the core.
OFFICE_DEPTH, MOST_OFFICES = 4.5, 4


def lay_out(
    shell: Shell,
    spines: Sequence[Spine],
    core: Core | None,
    programme: Programme,
    door: Point | None,
    width: float,
) -> list[Space]:
    """Spaces that cover the wings, later ones over earlier. `width` is that of corridors."""
    hall = [Space([shell.bounds])] if shell.is_vast else []
    if programme is Programme.WAREHOUSE and not hall:
        return [*_warehouse(shell, core), *(_core_spaces(core) if core else [])]
    corridors = _corridors(shell, spines, core, width)
    obstacles = corridors + ([core.hall] if core else [])
    bands = [band for spine in spines for band in spine.bands]
    entered = min(bands, key=lambda band: _distance(band, door)) if door and bands else None
    spaces = hall
    for spine in spines:
        for band in spine.bands:
            own = programme
            if core and own is Programme.OPEN_PLAN and overlap(band.rect(band.low, band.high), core.hall):
                own = Programme.CELLULAR  # An open-plan floor keeps small rooms beside its core.
            for run in _runs(band, obstacles):
                spaces += _fill(shell, run, own, door if band is entered else None, len(spaces))
        spaces += [Space([filler], Role.FILLER) for filler in spine.fillers]
    if core and not core.enclosed:
        return [*spaces, Space([*corridors, core.hall], Role.CORRIDOR), *_core_spaces(core)[1:]]
    halls = _open_hall(shell, spines[0], core) if core and spines and programme is Programme.OPEN_PLAN else []
    return [*spaces, Space(corridors, Role.CORRIDOR), *halls, *(_core_spaces(core) if core else [])]


def _open_hall(shell: Shell, spine: Spine, core: Core) -> list[Space]:
    """All of a deep wing behind its core as one room, which takes in that part of the ring of corridors."""
    band, wing = core.band, spine.wing
    axis, side = band.axis, 2 - band.axis + band.way  # The side of a rectangle that lies farthest back.
    if band.outside or len(spine.corridors) == 1:
        return []
    back = max(rect[side] * band.way for rect in (core.hall, *core.lifts)) * band.way
    front = shell.snap(1 - axis, back + band.way * HALL_GAP, (wing[axis] + wing[axis + 2]) / 2, -1)
    if (front - back) * band.way < 0 or (wing[side] - front) * band.way < SHALLOWEST_HALL:
        return []
    return [Space([span(axis, wing[axis], wing[axis + 2], front, wing[side])])]


def _core_spaces(core: Core) -> list[Space]:
    stairs = Space([core.hall] if core.enclosed else [core.hall, core.front], Role.STAIRS)
    return [stairs, *(Space([lift], Role.LIFT) for lift in core.lifts)]


def _corridors(shell: Shell, spines: Sequence[Spine], core: Core | None, width: float) -> list[Rect]:
    """The spines' corridors, and the links between neighbouring wings and from the core."""
    own = [rect for spine in spines for rect in spine.corridors]
    avoid: list[Rect] = []
    links: list[Rect] = []
    if core:
        avoid = [core.well.rect, *core.lifts, *[core.hall] * core.enclosed]
        links = [core.front, *link(shell, [core.front], own, avoid, width)]
        if any(overlap(corridor, rect) for corridor in own for rect in avoid[1:]):
            # A higher shape's core stands in this one's corridor, which must go round it.
            bypass = [grown(rect, width) for rect in avoid[1:]]
            links += [rect for rect in bypass if shell.covers(grown(rect, NARROWEST_ROOM))]
    for one, other in combinations(spines, 2):
        if overlap(grown(one.wing, 0.01), other.wing):
            links += link(shell, one.corridors, other.corridors, avoid, width)
    return own + links


def _distance(band: Band, point: Point) -> float:
    along = point[band.axis]
    return abs(point[1 - band.axis] - band.outer) + max(band.low - along, along - band.high, 0)


def _runs(band: Band, obstacles: Sequence[Rect]) -> Iterator[Band]:
    """The pieces of a band that are left between the obstacles that cross all of its depth."""
    axis, start = band.axis, band.low
    near, far = sorted((band.inner, band.outer))
    crossing = (rect for rect in obstacles if rect[1 - axis] < near + 1e-3 and rect[3 - axis] > far - 1e-3)
    for low, high in [*sorted((rect[axis], rect[axis + 2]) for rect in crossing), (band.high, band.high)]:
        if min(low, band.high) > start + 1e-3:
            yield band._replace(low=start, high=min(low, band.high))
        start = max(start, high)


def _cuts(shell: Shell, band: Band, width: float, reach: float = DOOR_REACH) -> list[float]:
    """Places for cross walls about this far apart, on piers, with the band's two ends.

    The rooms at the ends overlap the corridor by `reach`.
    """
    length = band.high - band.low
    count = round(length / width)
    first = max(band.low + NARROWEST_ROOM, band.served[0] + reach)
    last = min(band.high - NARROWEST_ROOM, band.served[1] - reach)
    cuts = [band.low]
    for number in range(1, count):
        cut = band.snap(shell, clamp(band.low + length * number / count, first + SNAP_ROOM, last - SNAP_ROOM))
        if max(first, cuts[-1] + NARROWEST_ROOM) <= cut <= last:
            cuts.append(cut)
    return [*cuts, band.high]


def _fill(shell: Shell, band: Band, programme: Programme, door: Point | None, number: int) -> list[Space]:
    if door and band.low < door[band.axis] < band.high:
        low, high = _lobby(shell, band, door[band.axis], programme)
        spaces = [Space([band.rect(low, high)], Role.LOBBY)]
        for rest in (band._replace(high=low), band._replace(low=high)):
            if rest.low < rest.high:
                spaces += _fill(shell, rest, programme, None, number + len(spaces))
        return spaces
    facade, windowless = ROOM_WIDTHS[programme]
    if programme is Programme.FLATS and band.outside:
        flats = enumerate(pairwise(_cuts(shell, band, FLAT_WIDTH, BATHROOM_WIDTH + DOOR_REACH)), number + 1)
        return [space for flat, (a, b) in flats for space in _flat(shell, band._replace(low=a, high=b), flat)]
    cuts = _cuts(shell, band, facade if band.outside else windowless)
    return [Space([band.rect(low, high)]) for low, high in pairwise(cuts)]


def _lobby(shell: Shell, band: Band, door: float, programme: Programme) -> tuple[float, float]:
    """A lobby's range along a band: between piers on both sides of the door, or up to the band's end."""
    grand = programme in (Programme.CELLULAR, Programme.OPEN_PLAN, Programme.SHOPS)
    half = max(min((band.high - band.low) * LOBBY_SHARE, WIDEST_LOBBY) / 2 * grand, DOOR_REACH)
    low, high = band.snap(shell, door - half), band.snap(shell, door + half)
    return (
        band.low if low < band.low + NARROWEST_ROOM else low,
        band.high if high > band.high - NARROWEST_ROOM else high,
    )


def _flat(shell: Shell, band: Band, flat: int) -> list[Space]:
    """Rooms along the facade, and a hall and a bathroom behind all but the living room."""
    cuts = _cuts(shell, band, ROOM_WIDTHS[Programme.FLATS][0], -math.inf)
    if band.served[1] - band.high < band.low - band.served[0]:
        cuts.reverse()  # The living room takes the end nearer the corner, which the corridor may not reach.
    spaces = [Space([band.rect(a, b)], Role.ROOM, flat) for a, b in pairwise(cuts)]
    if band.depth < SERVED_DEPTH or len(spaces) < 2:
        return spaces
    start, end = cuts[1], cuts[-1]
    strip = max(SERVICE_DEPTH, band.depth / 4)
    if abs(end - start) < BATHROOM_WIDTH + 2 * DOOR_REACH - 1:
        # A small flat is entered through its kitchen, if that lies on the corridor, or its living room.
        reached = min(max(cuts[:2]), band.served[1]) - max(min(cuts[:2]), band.served[0]) > DOOR_REACH
        backs = [(start, end), (cuts[0], start)][: 1 + (reached and band.depth > SERVED_DEPTH + 1)]
        return spaces + [Space([band.rect(a, b, 0, strip)], Role.ROOM, flat) for a, b in backs]
    # The bathroom lies beside the living room or at the far end, wherever the hall still meets every room.
    way = 1 if end > start else -1
    width = min(BATHROOM_WIDTH, max(abs(end - cuts[-2]) - DOOR_REACH, SERVICE_DEPTH))
    cut = end - way * width
    hall, bathroom = band.rect(start, cut, 0, strip), band.rect(cut, end, 0, strip)
    return [*spaces, Space([hall], Role.HALL, flat), Space([bathroom], Role.ROOM, flat)]


def _warehouse(shell: Shell, core: Core | None) -> list[Space]:
    """One hall, with a few small rooms against the far end."""
    spaces = [Space(shell.wings)]
    wing = shell.wings[0]
    axis = int(wing[3] - wing[1] > wing[2] - wing[0])
    first, last, end = wing[1 - axis], wing[3 - axis], wing[axis + 2]
    if last - first < SMALLEST_WAREHOUSE:
        return spaces
    band = Band(1 - axis, first, last, shell.snap(axis, end - OFFICE_DEPTH, first, -1), end)
    cuts = _cuts(shell, band, ROOM_WIDTHS[Programme.WAREHOUSE][0])[:-1][: MOST_OFFICES + 1]
    rooms = [span(band.axis, low, high, band.inner, end) for low, high in pairwise(cuts)]
    return spaces + [Space([room]) for room in rooms if not (core and overlap(room, core.hall))]
