"""Where people stay a while on a floor: seats, things to stand at, the stair and the street door."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vkcity.sim.indoors.gait import Spot
from vkcity.sim.indoors.ways import Ways
from vkcity.world.furnishing import TURNS, Kind, sizes
from vkcity.world.interior.core import Well
from vkcity.world.interior.shell import Entrance

# Places by a piece of furniture are `ahead + 1j * aside` of its middle.
BESIDE = tuple(complex(-0.22, side * gap) for gap in (0.62, 0.76) for side in (1, -1))
# How far forward one sits, how much higher than the figure's knees, its reach, and the ways in.
SEATS = {
    Kind.OFFICE_CHAIR: (-0.04, 0.06, 1.0, BESIDE),
    Kind.CHAIR: (-0.04, 0.04, 0.0, BESIDE),
    Kind.ARMCHAIR: (0.06, 0.02, 0.0, (0.76,)),
    Kind.SOFA: (0.1 + 0.4j, 0.02, 0.0, (0.8 + 0.9j, 0.8 + 0.4j)),
}
HAUNTS = (
    Kind.WATER_COOLER, Kind.PRINTER, Kind.WHITEBOARD, Kind.FILING_CABINET, Kind.NOTICE_BOARD,
    Kind.BOOKCASE, Kind.FRIDGE, Kind.SINK, Kind.STOVE, Kind.SIDEBOARD, Kind.WARDROBE, Kind.DRESSER,
    Kind.SHOP_SHELF, Kind.SHOP_COUNTER, Kind.CLOTHES_RAIL, Kind.RACK,
)  # fmt: skip
STAND_BACK, BUSY_HANDS = 0.42, 0.7
LANDING = 0.55  # Metres before a flight.
DOORSTEP = 1.25  # Metres inside the street door.


def _fronts(objects: NDArray[np.void]) -> Iterator[tuple[complex, complex, int]]:
    places = objects["position"][:, 0].astype(float) + 1j * objects["position"][:, 2]
    return zip(places.tolist(), (1j * TURNS[objects["turn"]]).tolist(), objects["room"].tolist(), strict=True)


def seats(objects: NDArray[np.void], ways: Ways) -> list[Spot]:
    """One with no way in has itself as its approach."""
    objects, found = objects[np.isin(objects["kind"], list(SEATS))], []
    for kind, (middle, front, room) in zip(objects["kind"].tolist(), _fronts(objects), strict=True):
        on_seat, raised, reach, ways_in = SEATS[kind]
        place = middle + on_seat * front
        approach = next(filter(ways.is_free, (middle + way * front for way in ways_in)), place)
        found.append(Spot(place, front, approach, room, 1.0, reach, raised))
    return found


def haunts(objects: NDArray[np.void], ways: Ways) -> list[Spot]:
    objects, found = objects[np.isin(objects["kind"], HAUNTS)], []
    for depth, (middle, front, room) in zip(sizes(objects)[:, 2].tolist(), _fronts(objects), strict=True):
        if ways.is_free(place := middle + (depth / 2 + STAND_BACK) * front):
            found.append(Spot(place, -front, place, room, reach=BUSY_HANDS))
    return found


def street(entrance: Entrance) -> Spot:
    """On the threshold, facing in. A pair of leaves is passed in the middle, and one away from its hinge."""
    along = complex(*entrance.along)
    place = complex(*entrance.centre) + along * 0.06 * (entrance.leaves == 1)
    return Spot(place - 0.1j * along, 1j * along, place + 1j * along * max(DOORSTEP, entrance.width / 2))


def flights(well: Well) -> list[tuple[complex, float]]:
    """From the landing before a stair to the one above, with the share of the rise at each corner."""
    first, second = np.interp((0.25, 0.75), (0, 1), well.rect[1 - well.axis :: 2]).tolist()
    run, going = well.stair.length - well.stair.landing, well.stair.going
    up = [(-LANDING, first, 0), (-going, first, 0), (run, first, 0.5), (run + LANDING, first, 0.5)]
    on = [(run + LANDING, second, 0.5), (run + going, second, 0.5), (0, second, 1), (-LANDING, second, 1)]
    points = [((well.mouth + well.way * along, across), share) for along, across, share in up + on]
    return [(complex(*point[:: 1 - 2 * well.axis]), share) for point, share in points]
