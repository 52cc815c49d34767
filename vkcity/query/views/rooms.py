"""Finds the `room` and `window` views: of all the places tried, those that show the most furniture."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.model.plane import Points
from vkcity.scene.camera import Camera
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.objects import Flag, sizes
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.plan import FINISH
from vkcity.world.interiors.windows import WindowStyle
from vkcity.world.lighting.switches import lit_by_habit

# The kinds of room that are worth a picture, by how much.
APPEAL = {
    RoomKind.OPEN_OFFICE: 3.0,
    RoomKind.LIVING_ROOM: 2.0,
    **dict.fromkeys((RoomKind.MEETING_ROOM, RoomKind.DINING_ROOM, RoomKind.BEDROOM, RoomKind.OFFICE), 1.0),
    RoomKind.KITCHEN: 0.8,
}
LEAST_APPEAL, UNLIT = 0.2, 0.001
FLOORS_TRIED = 16
SUNNY, AFTERNOON = 2.0, -2 + 1j  # How much a window on the sunny side is worth, and that side as x + iz.
BUILDINGS_COMPARED, BUILDINGS_TRIED, ROOMS_TRIED = 4, 400, 3
GOOD_SCORE = 0.15  # Until a view scores this, more buildings are tried.
ROOM_FOV, WINDOW_FOV = 62.0, 50.0
HALF_SPREAD = math.radians(40)  # To each side, in a wide picture.
EYE_HEIGHT, GAZE_DROP = 1.6, 0.12  # Metres, and metres for each metre ahead.
CORNER_INSET, ELBOW_ROOM, DOOR_ROOM = 0.5, 0.9, 0.3
TALL = 1.25  # Metres. Higher furniture near the eye blocks the view.
TOO_NEAR = 2.0  # Metres. A nearer object counts for no more than one at this distance.
SLANTS = np.radians([-20, 20])  # From square on to a window.
STAND_BACK = 1.05  # From a window, in heights of its pane.
EYE_ON_PANE = 0.72  # The eye's height on a pane, as a share of it.


class Viewpoint(NamedTuple):
    score: float
    floor: Floor
    room: int
    eye: complex
    height: float  # Above the floor.
    gaze: complex  # Of unit length.
    drop: float

    def camera(self, fov: float) -> Camera:
        ends = [(point.real, point.imag) for point in (self.eye, self.eye + self.gaze)]
        (x, z), (to_x, to_z) = self.floor.plan.frame.to_world(ends).tolist()
        y = self.floor.level + self.height
        return Camera((x, y, z), (to_x, y - self.drop, to_z), fov)


class RoomContents(NamedTuple):
    """One room's furniture and panes, in the building's frame."""

    places: Points  # Of the objects that stand in it.
    bottoms: NDArray[np.float64]
    sizes: NDArray[np.float64]
    panes: Points  # The two ends of each, with the room on the left.
    spans: NDArray[np.float64]  # Each one's sill and head, above the floor.

    def prominence(self, eye: complex) -> NDArray[np.float64]:
        """Roughly the share of a picture that each object takes, with less weight on the largest."""
        distances = np.maximum(abs(self.places - eye), TOO_NEAR)
        return np.sqrt(self.sizes.max(axis=1) * self.sizes[:, 1]) / distances**2


def room_view(interiors: Interiors, buildings: Iterable[int]) -> Camera:
    """A camera inside one of the first of these buildings that has a furnished room with a window."""
    return _best(interiors, buildings, _upper_floors, _from_corners).camera(ROOM_FOV)


def window_view(interiors: Interiors, buildings: Iterable[int]) -> Camera:
    return _best(interiors, buildings, _street_floors, _from_outside).camera(WINDOW_FOV)


PoseFinder = Callable[[Interiors, Floor, int, RoomContents], Iterator[Viewpoint]]


def _best(
    interiors: Interiors,
    buildings: Iterable[int],
    floors: Callable[[Interiors, int], list[int]],
    finder: PoseFinder,
) -> Viewpoint:
    best = None
    for tried, building in enumerate(buildings):
        if tried >= BUILDINGS_TRIED or (tried >= BUILDINGS_COMPARED and best and best.score >= GOOD_SCORE):
            break
        for number in floors(interiors, building):
            for pose in _poses(interiors, interiors.floor(building, number), finder):
                best = pose if pose.score > (best.score if best else 0) else best
    if not best:
        raise InputError("No building here has a furnished room with a window. Try the view street.")
    return best


def _upper_floors(interiors: Interiors, building: int) -> list[int]:
    """One floor of each plan: with its best room lit, and high enough to see over the neighbours."""
    found = []
    for layout in dict.fromkeys(interiors.plan(building).floors.values()):
        high = layout.floors[len(layout.floors) * 2 // 3]
        nearest = sorted(layout.floors, key=lambda number: abs(number - high))[:FLOORS_TRIED]
        found.append(max(nearest, key=lambda number: _appeal(interiors, building, number)[1].max()))
    return found


def _street_floors(interiors: Interiors, building: int) -> list[int]:
    """The lowest shape's first few floors above any shop. Higher shapes may be behind a parapet."""
    plan = interiors.plan(building)
    count = int(interiors.find(building)[0].shapes["floors"][plan.shapes[0]]) if plan.shapes else 0
    first = int(interiors.record(building)["shops"] and count > 1)
    return [number for number in range(first, min(count, first + ROOMS_TRIED)) if number in plan.floors]


def _appeal(interiors: Interiors, building: int, floor: int) -> tuple[NDArray, NDArray]:
    """Each room's appeal, and the same weighted by its size. One that is dark at night is the last resort."""
    layout = interiors.plan(building).floors[floor]
    rects, is_lit = layout.records["rect"], lit_by_habit(interiors, building, floor, night=True).on
    appeal = np.array([APPEAL.get(room.kind, LEAST_APPEAL) * bool(room.panes) for room in layout.rooms])
    appeal *= np.where(is_lit, 1, UNLIT)
    return appeal, appeal * np.sqrt(np.prod(np.maximum(rects[:, 2:] - rects[:, :2], 0), axis=1))


def _poses(interiors: Interiors, floor: Floor, finder: PoseFinder) -> Iterator[Viewpoint]:
    appeal, ranks = _appeal(interiors, floor.building, floor.number)
    for room in np.argsort(-ranks, kind="stable")[: min(ROOMS_TRIED, np.count_nonzero(ranks))].tolist():
        for pose in finder(interiors, floor, room, _contents(interiors, floor, room)):
            yield pose._replace(score=pose.score * appeal[room])


def _contents(interiors: Interiors, floor: Floor, room: int) -> RoomContents:
    objects = floor.furnish(slice(room, room + 1))
    objects = objects[objects["flags"] & (Flag.NESTED | Flag.ON_CEILING).value == 0]
    x, y, z = objects["position"].astype(np.float64).T
    edges, bounds, styles = interiors.envelope(floor.building).openings(floor.number)
    outline, walls = floor.layout.shell.outline, floor.layout.shell.edges
    panes = set(floor.layout.rooms[room].panes)
    middles = bounds[:, ::2].mean(axis=1)
    bays = ((walls[n].number, int(at * walls[n].bays)) for n, at in zip(edges, middles, strict=True))
    own = np.array([bay in panes for bay in bays])
    own &= styles != WindowStyle.DOORWAY
    starts, ways = (part[edges[own], None] @ (1, 1j) for part in (outline.points, outline.edges))
    ends, spans = starts + ways * bounds[own, ::2], bounds[own, 1::2] - FINISH
    return RoomContents(x + 1j * z, y, sizes(objects), ends, spans)


def _from_corners(_: Interiors, floor: Floor, room: int, inside: RoomContents) -> Iterator[Viewpoint]:
    x0, z0, x1, z1 = floor.layout.records["rect"][room].tolist()
    middle, doors = complex(x0 + x1, z0 + z1) / 2, floor.layout.clearances["rect"]
    tall = inside.bottoms + inside.sizes[:, 1] > TALL
    outward = (inside.panes[:, 0] - inside.panes[:, 1]) * 1j * complex(*floor.plan.frame.axis)
    is_sunny = np.abs(np.angle(outward / AFTERNOON)) < math.pi / 3
    for x in (x0 + CORNER_INSET, x1 - CORNER_INSET):
        for z in (z0 + CORNER_INSET, z1 - CORNER_INSET):
            eye = complex(x, z)
            gaps = abs(inside.places - eye) - inside.sizes[:, ::2].max(axis=1) / 2
            by_door = ((doors[:, :2] - DOOR_ROOM < (x, z)) & (doors[:, 2:] + DOOR_ROOM > (x, z))).all(axis=1)
            if eye == middle or (gaps[tall] < 0).any():
                continue
            gaze = (middle - eye) / abs(middle - eye)
            ahead = np.abs(np.angle((inside.places - eye) / gaze)) < HALF_SPREAD
            windows = np.abs(np.angle((inside.panes.mean(axis=1) - eye) / gaze)) < HALF_SPREAD * 0.8
            crowded = (gaps[tall] < ELBOW_ROOM).any() or by_door.any()
            score = (
                inside.prominence(eye)[ahead].sum()
                * math.sqrt(min(windows.sum(), 6))
                * (LEAST_APPEAL if crowded else 1)
                * (SUNNY if is_sunny[windows].any() else 1)
            )
            yield Viewpoint(float(score), floor, room, eye, EYE_HEIGHT, gaze, GAZE_DROP)


def _from_outside(interiors: Interiors, floor: Floor, room: int, inside: RoomContents) -> Iterator[Viewpoint]:
    poses = []
    for (start, end), (sill, head) in zip(inside.panes, inside.spans, strict=True):
        along, back = (end - start) / abs(end - start), STAND_BACK * (head - sill)
        height = sill + EYE_ON_PANE * (head - sill)
        for gaze in along * 1j * np.exp(1j * SLANTS):
            eye = (start + end) / 2 - gaze * back / math.cos(SLANTS[0])
            offsets = (inside.places - eye) / along
            shares = back / offsets.imag  # Of the way to each object, where the line of sight meets the wall.
            across = ((eye - start) / along).real + offsets.real * shares
            up = height + (inside.bottoms + inside.sizes[:, 1] / 2 - height) * shares
            seen = (across > 0) & (across < abs(end - start)) & (up > sill) & (up < head)
            is_tall = inside.bottoms + inside.sizes[:, 1] > TALL
            blocking = seen & is_tall & (offsets.imag < back + ELBOW_ROOM)
            score = inside.prominence(eye)[seen].sum() * (LEAST_APPEAL if blocking.any() else 1)
            drop = (height - (sill + head) / 2) / back
            poses.append(Viewpoint(float(score), floor, room, eye, height, gaze, drop))
    ranked = sorted(poses, key=lambda pose: -pose.score)
    outdoors = (pose for pose in ranked if not interiors.nearby(pose.camera(WINDOW_FOV).eye, DOOR_ROOM))
    if found := next(outdoors, None):
        yield found
