"""Where a wing's corridor runs, and the bands of rooms along it."""

from collections.abc import Sequence
from typing import NamedTuple

from vkcity.world.interiors.rects import Point, Rect, clamp, grown, overlap, span
from vkcity.world.interiors.shell import RING_DEPTH, Shell

NARROWEST_ROOM = 2.1
SHALLOWEST_BAND = 2.6
DEEPEST_BAND = 10.5
SHORTEST_SPINE = 7.0
DOOR_REACH = 1.3  # How much of a corridor's length a door takes.
END_ROOM = 3.2  # A corridor stops this far from the end of its wing,
RING_BAND = 6.0  # and a ring this far from the facade.
ROW_PAIR = 12.5  # Two rows of windowless rooms, back to back, and their corridor.
SINGLE_ROW = 7.5


class Band(NamedTuple):
    """A row of rooms from `low` to `high` along an axis, with their doors at `inner` and backs at `outer`."""

    axis: int
    low: float
    high: float
    inner: float
    outer: float
    outside: bool = True  # Its walls run on to the outline.
    served: tuple[float, float] = (-1e9, 1e9)  # The part of it that the corridor passes.

    @property
    def way(self) -> int:
        return 1 if self.outer > self.inner else -1

    @property
    def depth(self) -> float:
        return abs(self.outer - self.inner)

    def rect(self, low: float, high: float, near: float = 0.0, far: float | None = None) -> Rect:
        """A piece of the band, from `near` to `far` metres behind its inner side."""
        back = self.outer if far is None else self.inner + far * self.way
        return span(self.axis, low, high, self.inner + near * self.way, back)

    def snap(self, shell: Shell, along: float) -> float:
        return shell.snap(self.axis, along, self.inner, self.way) if self.outside else along


class Spine(NamedTuple):
    """A wing's corridors and bands. Later bands lie over earlier ones; the first can take the stair."""

    wing: Rect
    corridors: list[Rect]
    bands: list[Band]
    fillers: list[Rect]  # Between a corridor's line and the nearest pier: they join a neighbour.


class SpineNeeds(NamedTuple):
    corridor: float  # Its width.
    stair: float = 0.0  # From the back of the first band to the far side of the corridor.
    entrance: Point | None = None
    stair_band: Band | None = None  # That of a higher shape's stair, to line the corridor up with.


def lay_spine(shell: Shell, wing: Rect, needs: SpineNeeds) -> Spine:
    """A ring, a corridor with rooms on both sides or on one, or no corridor: whichever the depth allows."""
    axis = _axis(shell, wing)
    low, high, back, front = wing[axis], wing[axis + 2], wing[1 - axis], wing[3 - axis]
    depth, width = front - back, needs.corridor
    if needs.entrance and abs(needs.entrance[1 - axis] - back) < abs(needs.entrance[1 - axis] - front):
        back, front = front, back
    if depth > RING_DEPTH:
        return _ring(shell, wing, Band(axis, low, high, front, back), width)
    above = needs.stair_band
    if above and above.axis == axis and above.outside:
        behind, ahead = (back, front) if (back > front) == (above.way > 0) else (front, back)
        wanted = (behind - above.inner) * above.way
        if above.depth <= wanted < min(DEEPEST_BAND, depth - width + 1e-3):
            return _spine(shell, wing, Band(axis, low, high, ahead, behind), wanted, width)
    whole = Band(axis, low, high, front, back)
    between_wings = high - low < depth
    is_short = high - low < SHORTEST_SPINE and not between_wings
    if depth < max(SHALLOWEST_BAND + width, needs.stair) or is_short:
        return Spine(wing, [], [whole], [])
    two_sided = depth >= 2 * END_ROOM + width
    wanted = max((depth - width) / 2 if two_sided else depth - width, needs.stair - width)
    on_pier = (back - shell.snap(1 - axis, back - wanted * whole.way, low, -1)) * whole.way
    fits = max(needs.stair - width, SHALLOWEST_BAND) <= on_pier <= depth - width
    return _spine(shell, wing, whole, on_pier if fits and abs(on_pier - wanted) < 0.6 else wanted, width)


def _axis(shell: Shell, wing: Rect) -> int:
    """The axis that a wing runs along: its longer, unless it is a stub that joins wings on both sides."""
    axis = int(wing[3] - wing[1] > wing[2] - wing[0])
    centre = (wing[axis] + wing[axis + 2]) / 2
    sides = (span(axis, centre, centre, at, at) for at in (wing[1 - axis], wing[3 - axis]))
    stub = wing[axis + 2] - wing[axis] < RING_DEPTH and wing != shell.wings[0]
    return 1 - axis if stub and all(_opens_into_wing(shell, wing, side) for side in sides) else axis


def _spine(shell: Shell, wing: Rect, whole: Band, band_depth: float, width: float) -> Spine:
    near = whole.outer - band_depth * whole.way
    two_sided = whole.depth - band_depth - width >= SHALLOWEST_BAND
    far = near - width * whole.way if two_sided else whole.inner
    facing = whole._replace(inner=near, outer=whole.inner)
    margin = clamp((whole.high - whole.low - 2 * DOOR_REACH - NARROWEST_ROOM) / 2, 0, END_ROOM)
    ends = [whole.low + margin, whole.high - margin]
    for side, end in enumerate((whole.low, whole.high)):
        if _opens_into_wing(shell, wing, span(whole.axis, end, end, near, far)):
            ends[side] = end
        elif not two_sided:  # The end room's wall then meets the long facade.
            ends[side] = facing.snap(shell, ends[side])
    served = ends[0], ends[1]
    bands = [whole._replace(inner=near, served=served)]
    if two_sided:
        bands.append(facing._replace(inner=far, served=served))
    spine = Spine(wing, [span(whole.axis, *served, near, far)], bands, [])
    _close_ends(shell, spine, whole, spine.corridors[0])
    return spine


def _opens_into_wing(shell: Shell, wing: Rect, mouth: Rect) -> bool:
    return any(other != wing and overlap(grown(mouth, 0.01), other) for other in shell.wings)


def _close_ends(shell: Shell, spine: Spine, whole: Band, block: Rect) -> None:
    """Add the rooms between the corridors' block and the two ends of the wing."""
    axis, across = whole.axis, 1 - whole.axis
    first, last = block[across], block[across + 2]
    for inner, outer in ((block[axis], whole.low), (block[axis + 2], whole.high)):
        if abs(inner - outer) < 1e-3:
            continue
        band = Band(across, first, last, inner, outer)
        # Beside a corridor on the facade there is no second band to take the corner: widen the end room.
        low = band.snap(shell, min(first, last - END_ROOM + 0.5) if last == spine.wing[across + 2] else first)
        high = band.snap(shell, max(last, first + END_ROOM - 0.5) if first == spine.wing[across] else last)
        if high - low < NARROWEST_ROOM or min(high, last) - max(low, first) < 1:
            inside = [at for at in (low, high) if spine.wing[across] + 1 < at < spine.wing[across + 2] - 1]
            low = high = min(inside or [low], key=lambda at: abs(2 * at - first - last))
        else:
            spine.bands.append(band._replace(low=low, high=high))
        spine.fillers.extend(band.rect(a, b) for a, b in ((first, low), (high, last)) if a < b)


def _ring(shell: Shell, wing: Rect, whole: Band, width: float) -> Spine:
    axis, across = whole.axis, 1 - whole.axis
    inset = RING_BAND
    while not shell.is_box and not shell.covers(grown(wing, NARROWEST_ROOM - inset)):
        inset += 0.5
    low, high = whole.low + inset, whole.high - inset
    first, last = (
        clamp(shell.snap(across, at, low, -1), at - 1.5, at + 1.5)
        for at in (wing[across] + inset, wing[across + 2] - inset)
    )
    pairs = max(round((last - first - width) / ROW_PAIR), 1)
    lines = [first + (last - first - width) * pair / pairs for pair in range(pairs + 1)]
    corridors = [span(axis, low, high, line, line + width) for line in lines]
    corridors += [span(axis, start, start + width, first, last) for start in (low, high - width)]
    rows = []
    for near, far in zip((line + width for line in lines), lines[1:], strict=False):
        middle = (near + far) / 2
        backs = [(near, far)] if far - near < SINGLE_ROW else [(near, middle), (far, middle)]
        rows += [Band(axis, low + width, high - width, inner, outer, False) for inner, outer in backs]
    rows.sort(key=lambda row: abs(row.inner - whole.inner))  # The stair and lifts face the entrance.
    sides = ((first, wing[across]), (last, wing[across + 2]))
    rows += [whole._replace(inner=inner, outer=outer, served=(low, high)) for inner, outer in sides]
    spine = Spine(wing, corridors, rows, [])
    _close_ends(shell, spine, whole, span(axis, low, high, first, last))
    return spine


def link(
    shell: Shell, these: Sequence[Rect], those: Sequence[Rect], avoid: Sequence[Rect], width: float
) -> list[Rect]:
    """The shortest straight or L-shaped corridor from one group of corridors to another, if any is needed."""
    routes = []
    for here in these:
        for there in those:
            (x0, x1), (z0, z1) = (_nearest(here, there, axis, width / 2) for axis in (0, 1))
            length = abs(x1 - x0) + abs(z1 - z0)
            if (gap := _gap(here, there, width)) and _is_clear(shell, [gap], avoid):
                return [gap]
            routes += [(length, x0, x1, z0, z1, x1, z0), (length, x0, x1, z0, z1, x0, z1)]
    for _, x0, x1, z0, z1, x, z in sorted(routes):
        legs = [grown(leg, width / 2) for leg in (span(0, x0, x1, z, z), span(0, x, x, z0, z1))]
        if _is_clear(shell, legs, avoid):
            return legs
    return []


def _is_clear(shell: Shell, legs: Sequence[Rect], avoid: Sequence[Rect]) -> bool:
    blocked = any(overlap(leg, rect) for leg in legs for rect in avoid)
    return not blocked and all(shell.covers(grown(leg, -1e-5)) for leg in legs)


def _gap(a: Rect, b: Rect, width: float) -> Rect | None:
    """The rectangle between two corridors that are too close for a room to fit, or None."""
    x0, z0, x1, z1 = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    if max(x1 - x0, z1 - z0) > width - 1e-3 and min(x1 - x0, z1 - z0) > -NARROWEST_ROOM:
        return span(0, x0, x1, z0, z1)
    return None


def _nearest(a: Rect, b: Rect, axis: int, inset: float) -> tuple[float, float]:
    """The nearest places along an axis at which a corridor's centre line lies in each."""
    a0, a1, b0, b1 = a[axis] + inset, a[axis + 2] - inset, b[axis] + inset, b[axis + 2] - inset
    here = clamp((max(a0, b0) + min(a1, b1)) / 2, a0, a1)
    return here, clamp(here, b0, b1)
