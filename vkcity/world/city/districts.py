"""Districts, the straight roads that cross them, and the blocks between those roads.

Each side of a district has the same few slots where a street may join it, and a street runs from a slot
to one on the opposite side. So blocks are convex quads, and two junctions are either one or a slot apart.
A district turns its grid by joining slots that are not face to face.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vkcity.arrays import Indices, Mask, Records, Seeds
from vkcity.model.plane import Points, inset, lerp, meet
from vkcity.util.hashing import choose, derive, scramble
from vkcity.world.city.lattice import RIVER_ROW, SPACING, Lattice
from vkcity.world.city.zoning import Rings, remoteness
from vkcity.world.roads import sections
from vkcity.world.roads.sections import Road

SLOTS = 12
CORNER_GAP = 0.4  # Slots added next to a corner, where two avenues need the room.
LINES = 7  # The most each way, with the district's own two sides.
LAST = LINES - 1
PITCHES = ((2, 3), (3, 2))  # In slots, between lines that run south and between those that run east.
INDUSTRY_PITCH = (3, 3)
TURNS = (-1, 0, 1)
SMALLEST_WITH_BOULEVARD = 700.0
SPAN = 1 << 16  # More than the slots across any one plan: packs two coordinates into one key.
ID_SPAN = 256  # Cells. Within each square of this side, no two lots have one id.

DISTRICT = np.dtype([
    ("id", "u4"),
    ("column", "i8"),
    ("row", "i8"),
    ("quad", "c16", 4),
    ("centre", "c16"),
    ("park", "?"),
    # For the lines that run south and then those that run east:
    ("slots", "i8", (2, LINES, 2)),  # Where each starts and ends.
    ("road", "u1", (2, LINES)),
    ("open", "?", (2, LINES)),  # Whether the road exists.
])  # fmt: skip

BLOCK = np.dtype([
    ("id", "u4"),
    ("key", "i8"),  # Unique, ascending, and the same whichever other streets are open.
    ("serial", "u4"),  # With a lot's side and number in its low ten bits, this gives the lot's id.
    ("district", "i8"),
    ("lines", "i8", 4),  # Its district's lines along its north, east, south and west sides.
    ("road", "u1", 4),
    ("kerb", "c16", 4),  # Before its corners are rounded.
    ("inner", "c16", 4),  # Behind the pavement.
    ("remoteness", "f8"),
    ("land", "u1"),
    # For each side, the strip that its lots take: from and to where along `inner`, and how deep.
    ("strips", "f8", (4, 3)),
    ("first_lot", "i8"),  # Counted among all the lots that a bounded city might have built on.
    ("first_building", "i8"),  # Its number in the whole city.
    ("buildings", "u2"),
])  # fmt: skip
SIDE_WAY = np.array([1, 0, 1, 0])  # Whether each side of a block lies on a line that runs south or east.


def make_districts(lattice: Lattice, column: Indices, row: Indices, rings: Rings) -> Records:
    """A DISTRICT for each of these cells. None depends on which others are made with it."""
    districts = np.zeros(len(column), DISTRICT)
    districts["column"], districts["row"] = column, row
    districts["id"] = seed = derive(lattice.seed, "district", column, row)
    districts["quad"] = lattice.quads(column, row)
    districts["centre"] = centre = districts["quad"].mean(axis=1)
    districts["park"] = rings.is_great_park(column, row, seed, centre)
    pitch = np.where(rings.is_industrial(centre)[:, None], INDUSTRY_PITCH, choose(seed, "pitch", PITCHES))
    # Streets run on across the main avenue: the districts on its two sides mirror each other.
    flanking = (column == -1) | (column == 0)
    pitch[flanking] = PITCHES[0]
    mirrored = choose(derive(lattice.seed, "main avenue", row), "turn", TURNS) * (2 * column + 1)
    turns = np.where(flanking, mirrored, choose(seed, "turn", TURNS))
    middle = np.minimum(pitch[:, :, None] * np.arange(LINES), SLOTS)
    inside = (middle > 0) & (middle < SLOTS)
    turn = turns[:, None, None] * np.array([[1], [-1]]) * inside
    districts["slots"] = np.stack([middle - turn, middle + turn], axis=-1)
    districts["open"] = inside & ~(districts["park"] | (row == RIVER_ROW))[:, None, None]
    districts["open"][:, :, [0, LAST]] = True
    districts["road"] = _road_kinds(districts, inside, rings)
    return districts


def _line_ends(districts: Records) -> tuple[Points, Points]:
    slots, quad = districts["slots"], districts["quad"]
    fraction = np.where(slots % SLOTS == 0, slots / SLOTS, (slots + CORNER_GAP) / (SLOTS + 2 * CORNER_GAP))
    start = lerp(quad[:, [0, 0], None], quad[:, [1, 3], None], fraction[..., 0])
    return start, lerp(quad[:, [3, 1], None], quad[:, [2, 2], None], fraction[..., 1])


def _road_kinds(districts: Records, inside: Mask, rings: Rings) -> Indices:
    start, end = _line_ends(districts)
    distance = rings.distance((start + end) / 2) - SPACING / 2
    centre = districts["centre"]
    urban = (rings.distance(centre) - SPACING / 2 < rings.rows) | rings.is_industrial(centre)
    street = np.where(urban, Road.STREET, Road.BYWAY)[:, None, None]
    avenue = np.where(distance < rings.avenues, Road.AVENUE, Road.BYWAY)
    avenue[districts["row"] == RIVER_ROW, 0] = Road.AVENUE
    if rings.city > SMALLEST_WITH_BOULEVARD:
        main = (start.real == 0) & (end.real == 0) & (distance < rings.rows)
        avenue[main] = Road.BOULEVARD
    return np.where(inside, street, avenue)


@dataclass(frozen=True, eq=False)
class DistrictGrid:
    """Where the districts' lines cross, by district, line that runs south, and line that runs east."""

    districts: Records

    @cached_property
    def points(self) -> Points:
        start, end = _line_ends(self.districts)
        heading = end - start
        return meet(start[:, 0, :, None], heading[:, 0, :, None], start[:, 1, None], heading[:, 1, None])

    @cached_property
    def open(self) -> Mask:
        return self.districts["open"][:, 0, :, None] & self.districts["open"][:, 1, None]

    @cached_property
    def slots(self) -> Indices:
        """Each crossing's slot counted east and its slot counted south, stacked."""
        slots, at_end = self.districts["slots"], (np.arange(LINES) == LAST).astype(int)
        return np.stack([slots[:, 0][:, :, at_end], slots[:, 1][:, :, at_end].swapaxes(1, 2)])

    @cached_property
    def node_keys(self) -> Indices:
        """Equal where districts share a junction."""
        column, row = (self.districts[name][:, None, None] * SLOTS for name in ("column", "row"))
        return (column + self.slots[0]) * SPAN + row + self.slots[1]

    @cached_property
    def station_keys(self) -> Indices:
        """A key on each of a crossing's lines. `key // SPAN` names the line, and keys ascend along it."""
        column, row = (self.districts[name][:, None, None] for name in ("column", "row"))
        starts = self.districts["slots"][..., 0]
        south = (column * SLOTS + starts[:, 0, :, None]) * SPAN + row
        east = (row * SLOTS + starts[:, 1, None]) * SPAN + column
        return np.stack([2 * south * SPAN + self.slots[1], (2 * east + 1) * SPAN + self.slots[0]])


def make_blocks(grid: DistrictGrid, rings: Rings) -> Records:
    """The blocks between the open lines, as yet without a use."""
    districts = grid.districts
    index = np.where(districts["open"], np.arange(LINES), LAST)
    following = np.minimum.accumulate(index[..., :0:-1], axis=-1)[..., ::-1]
    district, west, north = np.nonzero(grid.open[:, :LAST, :LAST])
    east, south = following[district, 0, west], following[district, 1, north]
    blocks = np.zeros(len(district), BLOCK)
    blocks["district"] = district
    blocks["key"] = grid_key(districts["column"], districts["row"])[district] << 6 | west << 3 | north
    blocks["serial"] = _serials(districts)[district] ^ (west << 13 | north << 10)
    blocks["id"] = derive(districts["id"][district], "block", west, north)
    blocks["lines"] = lines = np.stack([north, east, south, west], axis=1)
    blocks["road"] = road = districts["road"][district[:, None], SIDE_WAY, lines]
    corners = grid.points[district[:, None], lines[:, [3, 1, 1, 3]], lines[:, [0, 0, 2, 2]]]
    blocks["kerb"] = inset(corners, sections.WIDTH[road] / 2)
    blocks["inner"] = inset(blocks["kerb"], sections.PAVEMENT[road])
    blocks["remoteness"] = remoteness(blocks, corners.mean(axis=1), districts, rings)
    return blocks


def grid_key(column: Indices, row: Indices) -> Indices:
    """Ascends row by row."""
    return row * SPAN**2 + column


def _serials(districts: Records) -> Seeds:
    (across, column), (down, row) = (
        np.divmod(districts[name] + ID_SPAN // 2, ID_SPAN) for name in ("column", "row")
    )
    square = scramble((down * SPAN + across).astype(np.uint32))
    return square ^ ((row * ID_SPAN + column) << 16).astype(np.uint32)
