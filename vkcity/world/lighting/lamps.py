"""The lights of one floor: its furniture's lamps, and downlights wherever a room has none."""

from itertools import compress, product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.util.hashing import derive
from vkcity.world.buildings.rooms import RoomKind, sparseness
from vkcity.world.furnishing.lighting import LIGHT, LightKind, lights
from vkcity.world.interiors.doors import Door
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.openness import AT_HOME as HOMELY
from vkcity.world.interiors.openness import doors_of
from vkcity.world.interiors.plan import BuildingPlan
from vkcity.world.lighting.grid import CellGrid

DOWNLIGHT_PITCH = 3.2
DOWNLIGHT_DROP = 0.02  # Metres under the ceiling.
DOWNLIGHT_COLOUR, AT_HOME, AT_WORK = 0xFFE8C8, 0xFFDCB0, 0xFFEED8
SMALLEST_PATCH = 1.5  # Square metres. A smaller unlit patch gets no downlight.
NEAREST_DOWNLIGHTS = 1.9  # Metres apart.
COVERED = 0.8  # Metres beyond a room's furnished rectangle that its lamps light well enough.
REACH_IN_HEIGHTS = 1.1  # Lamps in high halls hang farther apart, and reach as much farther.


class Lamp(NamedTuple):
    reach: float  # Metres, measured horizontally.
    power: float  # Of its spot, which shines down and casts shadows.
    fill: float  # Of its unshadowed light, which shines up and around,
    drop: float  # from this many metres below it.


LAMPS = {
    LightKind.CEILING: Lamp(3.4, 6.2, 0.3, 0.7),
    LightKind.PENDANT: Lamp(3.4, 4.6, 0.5, -0.05),
    LightKind.DESK: Lamp(1.0, 0.55, 0.03, 0.1),
    LightKind.SHADED: Lamp(2.2, 0.9, 0.5, 0.0),
}
_LAMPS = np.array([LAMPS[kind] for kind in LightKind])

LAMP = np.dtype([*LIGHT.descr, *((name, "f4") for name in Lamp._fields)])


def spare_downlights(layout: FloorPlan, grid: CellGrid) -> list[tuple[float, float, int]]:
    """The x, z and room of lights for what lies outside each room's largest rectangle: wings and bends."""
    x, z = np.meshgrid(*((lines[:-1] + lines[1:]) / 2 for lines in map(grid.lines, (0, 1))))
    x0, z0, x1, z1 = np.moveaxis(layout.records["rect"][grid.rooms], -1, 0)
    bare = (grid.rooms >= 0) & (np.maximum.reduce([x0 - x, x - x1, z0 - z, z - z1]) > COVERED)
    areas = np.outer(np.diff(grid.lines(1)), np.diff(grid.lines(0)))[bare]
    x, z, rooms = x[bare], z[bare], grid.rooms[bare]
    pitch = DOWNLIGHT_PITCH * sparseness(layout.shell.area)
    column, row = (((at - low) // pitch).astype(int) for at, low in zip((x, z), grid.low, strict=True))
    keys = np.ravel_multi_index((rooms, column, row), (len(layout.rooms), 1 << 16, 1 << 16))
    _, first, patch = np.unique(keys, return_index=True, return_inverse=True)
    area = np.bincount(patch, areas)
    x, z = (np.bincount(patch, areas * at) / area for at in (x, z))
    wanted = (area > SMALLEST_PATCH) & shapely.contains_xy(layout.polygons[rooms[first]], x, z)
    placed: dict[int, dict[tuple[int, int], complex]] = {}  # By room and patch.
    patches = np.column_stack([rooms, column, row])[first].tolist()
    for number in sorted(np.flatnonzero(wanted).tolist(), key=lambda number: -area[number]):
        spot, (room, across, along) = complex(x[number], z[number]), patches[number]
        others = placed.setdefault(room, {})
        around = others.keys() & product(range(across - 1, across + 2), range(along - 1, along + 2))
        if all(abs(spot - others[other]) > NEAREST_DOWNLIGHTS for other in around):
            others[across, along] = spot
    return [(spot.real, spot.imag, room) for room, spots in placed.items() for spot in spots.values()]


def floor_lamps(
    plan: BuildingPlan, floor: int, standing: NDArray[np.void], spare: list[tuple[float, float, int]]
) -> NDArray[np.void]:
    """A LAMP for each light of a floor with these OBJECTs, on or off, in the order of x.

    Every room has at least one, but for a lift's shaft, whose car is lit alike at every height.
    """
    layout = plan.floors[floor]
    fitted = lights(standing)
    overhead = fitted["room"][fitted["kind"] <= LightKind.PENDANT]
    unlit = np.delete(layout.records, overhead)
    middles = (unlit["rect"][:, :2] + unlit["rect"][:, 2:]) / 2
    x, z, rooms = np.vstack([np.reshape(spare, (-1, 3)), np.column_stack([middles, unlit["index"]])]).T

    lamps = np.zeros(len(fitted) + len(x), LAMP)
    own, added = lamps[: len(fitted)], lamps[len(fitted) :]
    own[list(LIGHT.names or ())] = fitted
    added["position"] = np.stack([x, np.full_like(x, layout.height - DOWNLIGHT_DROP), z], axis=1)
    added["colour"], added["room"], added["kind"] = DOWNLIGHT_COLOUR, rooms, LightKind.CEILING
    added["id"] = derive(plan.floor_seed(floor), "downlight", np.arange(len(x)))
    for name, values in zip(Lamp._fields, _LAMPS[lamps["kind"]].T, strict=True):
        lamps[name] = values
    scale = np.maximum(lamps["position"][:, 1] * REACH_IN_HEIGHTS / LAMPS[LightKind.CEILING].reach, 1)
    lamps["reach"] *= scale
    lamps["power"] *= scale**2
    lamps = lamps[layout.records["kind"][lamps["room"]] != RoomKind.ELEVATOR]
    return lamps[np.lexsort((lamps["id"], lamps["position"][:, 0]))]


def lamp_colours(layout: FloorPlan) -> NDArray[np.int64]:
    """For each room, the sRGB colour of the light that its lamps leave on its walls."""
    return np.array([AT_HOME if room.dwelling or room.kind in HOMELY else AT_WORK for room in layout.rooms])


def open_doors(plan: BuildingPlan, floor: int, opened: dict[int, bool]) -> list[Door]:
    layout = plan.floors[floor]
    is_open = doors_of(plan, layout).standing_open(opened)[layout.floors.index(floor)]
    return list(compress(layout.doors, is_open))


def rooms_beyond(lamps: NDArray[np.void], doors: list[Door]) -> NDArray:
    """For each lamp, the room behind the nearest of these doors within its reach, or else its own."""
    if not doors:
        return lamps["room"]
    x, z, outer, inner = np.transpose([(*door.centre, door.outer, door.inner) for door in doors])
    own = lamps["room"][:, None]
    distances = np.hypot(lamps["position"][:, :1] - x, lamps["position"][:, 2:] - z)
    distances[(outer != own) & (inner != own)] = np.inf
    other = (outer + inner)[distances.argmin(axis=1)] - lamps["room"]
    return np.where(distances.min(axis=1) < lamps["reach"], other, lamps["room"])
