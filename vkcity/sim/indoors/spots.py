"""Where people stay a while on a floor: seats, furniture to stand at, walls to stand by, and the stair."""

import numpy as np

from vkcity.arrays import Records
from vkcity.model.plane import Points
from vkcity.sim.indoors.gait import Spot, Step
from vkcity.sim.indoors.lanes import KEEPING_RIGHT
from vkcity.sim.indoors.nav_grid import NavGrid
from vkcity.world.buildings.rooms import RoomKind, Side
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.objects import TURNS, sizes
from vkcity.world.interiors.core import Well
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.furnished import Floor

# Places by a piece of furniture are `ahead + 1j * aside` of its middle.
BESIDE = tuple(complex(-0.22, side * gap) for gap in (0.62, 0.76) for side in (1, -1))
# How far forward one sits, how much higher than the figure's knees, its reach, and the ways in.
SEATS = {
    Kind.OFFICE_CHAIR: (-0.04, 0.06, 1.0, BESIDE),
    Kind.CHAIR: (-0.04, 0.04, 0.0, BESIDE),
    Kind.ARMCHAIR: (0.06, 0.02, 0.0, (0.76,)),
    Kind.SOFA: (0.1 + 0.4j, 0.02, 0.0, (0.8 + 0.9j, 0.8 + 0.4j)),
}
DESTINATIONS = (
    Kind.WATER_COOLER, Kind.PRINTER, Kind.WHITEBOARD, Kind.FILING_CABINET, Kind.NOTICE_BOARD,
    Kind.BOOKCASE, Kind.FRIDGE, Kind.SINK, Kind.STOVE, Kind.SIDEBOARD, Kind.WARDROBE, Kind.DRESSER,
    Kind.SHOP_SHELF, Kind.SHOP_COUNTER, Kind.CLOTHES_RAIL, Kind.RACK,
)  # fmt: skip
STAND_BACK, BUSY_HANDS = 0.42, 0.7
LANDING = 0.55  # Metres before a flight.
HALLS = (RoomKind.LOBBY, RoomKind.CORRIDOR, RoomKind.STAIRS, RoomKind.SHOP, RoomKind.OPEN_OFFICE)
FROM_WALL, ALONG_WALL, FROM_DOOR = 0.36, 1.0, 1.2  # Metres, for those who stand about there.

_IS_SEAT, _IS_DESTINATION = (
    np.isin(np.arange(max(Kind) + 1), list(kinds)) for kinds in (SEATS, DESTINATIONS)
)
_SEATS = np.zeros((len(_IS_SEAT), 3 + len(BESIDE)), complex)  # By kind. Ways in are repeated to fill a row.
_SEATS[list(SEATS)] = [(*row, *(ways_in * len(BESIDE))[: len(BESIDE)]) for *row, ways_in in SEATS.values()]


def step(floor: Floor, place: complex, height: float = 0.0) -> Step:
    origin, axis = floor.plan.frame
    return complex(*origin) + place * complex(*axis), floor.level + height


def _fronts(objects: Records) -> tuple[Points, Points]:
    """Each object's middle, and the way that it faces."""
    return objects["position"][:, 0].astype(float) + 1j * objects["position"][:, 2], 1j * TURNS[
        objects["turn"]
    ]


def seats(objects: Records, nav: NavGrid) -> list[Spot]:
    """A spot on each seat. One that cannot be reached has its own place as its approach."""
    objects = objects.compress(_IS_SEAT[objects["kind"]])
    (middles, fronts), table = _fronts(objects), _SEATS[objects["kind"]]
    places, ways_in = middles + table[:, 0] * fronts, middles[:, None] + table[:, 3:] * fronts[:, None]
    free = nav.are_free(ways_in)
    approaches = np.where(free.any(axis=1), ways_in[np.arange(len(free)), free.argmax(axis=1)], places)
    columns = (
        places,
        fronts,
        approaches,
        objects["room"],
        np.ones(len(places)),
        table[:, 2].real,
        table[:, 1].real,
    )
    return list(map(Spot._make, zip(*(column.tolist() for column in columns), strict=True)))


def destinations(objects: Records, nav: NavGrid) -> list[Spot]:
    """A spot in front of each piece of furniture that people walk to, where the floor is free."""
    objects = objects.compress(_IS_DESTINATION[objects["kind"]])
    middles, fronts = _fronts(objects)
    places = middles + (sizes(objects)[:, 2] / 2 + STAND_BACK) * fronts
    free = nav.are_free(places)
    rows = zip(*(column[free].tolist() for column in (places, -fronts, objects["room"])), strict=True)
    return [Spot(place, facing, place, room, 0.0, BUSY_HANDS) for place, facing, room in rows]


def by_walls(layout: FloorPlan, nav: NavGrid) -> list[Spot]:
    """Spots to stand along the walls of lobbies and the like, clear of the doors and the stair."""
    doors = [complex(*own.centre) for own in (*layout.doors, layout.entrance) if own]
    doors += [flights(layout.well)[end][0] for end in (0, -1)] if layout.well else []
    found = []
    halls = layout.records[np.isin(layout.records["kind"], HALLS)]
    for room, _, (x0, z0, x1, z1), sides, _ in halls.tolist():
        corners = [complex(x0, z1), complex(x0, z0), complex(x1, z0), complex(x1, z1)]
        for number in np.flatnonzero(sides != Side.OPEN).tolist():
            start, side = corners[number], corners[(number + 1) % 4] - corners[number]
            for along in np.arange(ALONG_WALL / 2, abs(side) - ALONG_WALL / 2, ALONG_WALL).tolist():
                place = start + complex(along, FROM_WALL) * side / abs(side)
                if nav.is_free(place) and min(abs(place - door) for door in doors) > FROM_DOOR:
                    found.append(Spot(place, 1j * side / abs(side), place, room))
    return found


def upward(well: Well) -> complex:
    """The way that the first flight runs."""
    return well.way * (1j if well.axis else 1)


def flights(well: Well) -> list[tuple[complex, float]]:
    """From the landing before a stair to the one above, with the share of the rise at each corner."""
    first, second = np.interp((0.25, 0.75), (0, 1), well.rect[1 - well.axis :: 2]).tolist()
    run, going = well.stair.length - well.stair.landing, well.stair.going
    up = [(-LANDING, first, 0), (-going, first, 0), (run, first, 0.5), (run + LANDING, first, 0.5)]
    on = [(run + LANDING, second, 0.5), (run + going, second, 0.5), (0, second, 1), (-LANDING, second, 1)]
    points = [((well.mouth + well.way * along, across), share) for along, across, share in up + on]
    return [(complex(*point[:: 1 - 2 * well.axis]), share) for point, share in points]


def climb(floor: Floor, storeys: int, is_upward: bool) -> list[Step]:
    """Up so many storeys from a floor, or down to it, on the right of the flights."""
    if not (storeys and floor.layout.well):
        return []
    own = flights(floor.layout.well)
    corners = [(place, storey + share) for storey in range(storeys) for place, share in own]
    places, shares = zip(*corners[:: 1 if is_upward else -1], strict=True)
    ways = np.exp(1j * np.angle(np.diff(places)))
    before, after = np.append(ways[0], ways), np.append(ways, ways[-1])
    moved = places + 1j * KEEPING_RIGHT * (before + after) / (1 + (before / after).real)
    rise = floor.plan.floor_height
    return [step(floor, place, share * rise) for place, share in zip(moved.tolist(), shares, strict=True)]
