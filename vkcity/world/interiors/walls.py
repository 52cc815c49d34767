"""The faces of a floor's inner walls: only those that a room can see, mitred where they meet."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.faces import Faces, front_quads, quads
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.finishes import TRIM
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.plan import DOOR_HEIGHT
from vkcity.world.interiors.rects import Point, key
from vkcity.world.interiors.shell import pier_left
from vkcity.world.interiors.surfaces import oriented, reveal
from vkcity.world.interiors.tiling import FloorRim, Wall

TAPER = 0.2  # A wall thicker than its pier narrows to it over this length.
SKIRTING_HEIGHT, SKIRTING_DEPTH = 0.09, 0.012
ARCHITRAVE_WIDTH, ARCHITRAVE_DEPTH = 0.065, 0.018

# One side of one wall. `mitre` is how each end moves for each metre that the face is moved out.
FACE = np.dtype([
    ("axis", "i8"), ("at", "f8"), ("way", "i8"), ("room", "i8"),
    ("ends", "f8", 2), ("mitre", "f8", 2), ("door", "f8", 2),
])  # fmt: skip


def wall_faces(
    floor: FloorPlan, materials: NDArray[np.uint32], buried: bool
) -> tuple[list[Faces], list[Faces]]:
    """The walls' faces, and those of their trim. A `buried` floor has no facade, so gets outer walls."""
    faces, tips = _outline_faces(floor)
    if buried:
        tips += [(rim.start, rim.end, rim.room) for rim in floor.rims]
    has_door = ~np.isnan(faces["door"][:, 0])
    plain, pierced, top = faces[~has_door], faces[has_door], floor.height
    walls = [_upright(tips, materials, top)]
    a, b = _ends(plain, HALF_WALL)
    walls += _place(plain, materials[plain["room"]], front_quads(a, b, 0, top, HALF_WALL))
    skirted = plain[~_beside_well(floor, plain)]
    trim = _place(skirted, TRIM, *_skirting(*skirted["ends"].T, *skirted["mitre"].T))

    (a, b), (low, high), t, head = _ends(pierced, HALF_WALL), pierced["door"].T, HALF_WALL, DOOR_HEIGHT
    walls += _place(pierced, materials[pierced["room"]], *_round_door(a, b, low, high, top, t))
    walls += _place(pierced, TRIM, *reveal(low, high, 0, head, 0, t))
    trim += _place(pierced, TRIM, *_architraves(low, high))
    skirted = pierced[~_beside_well(floor, pierced)]
    (a, b), (first, last), (low, high) = (skirted[field].T for field in ("ends", "mitre", "door"))
    boards = _skirting(a, low - ARCHITRAVE_WIDTH, first, 0) + _skirting(high + ARCHITRAVE_WIDTH, b, 0, last)
    return walls, trim + _place(skirted, TRIM, *boards)


def _beside_well(floor: FloorPlan, faces: NDArray[np.void]) -> NDArray[np.bool_]:
    """Faces that line the stair, where skirting would hang in the air."""
    if not floor.well:
        return np.zeros(len(faces), bool)
    rect, axis = np.array(floor.well.rect), faces["axis"]
    flush = np.abs(faces["at"] - rect[2 - axis - faces["way"]]) < 2 * HALF_WALL
    return flush & (faces["ends"][:, 0] < rect[axis + 2]) & (faces["ends"][:, 1] > rect[axis])


def _outline_faces(floor: FloorPlan) -> tuple[NDArray[np.void], list[tuple[Point, Point, int]]]:
    """A FACE for each side of each wall, and the tips that join faces to piers, with a room on their left."""
    nodes = {wall: (key(wall.point(wall.low)), key(wall.point(wall.high))) for wall in floor.walls}
    arms = {(low, wall.axis, 1) for wall, (low, _) in nodes.items()}
    arms |= {(high, wall.axis, -1) for wall, (_, high) in nodes.items()}
    leaving = {key(rim.start): rim for rim in floor.rims}
    arriving = {key(rim.end): rim for rim in floor.rims}
    openings = {door.wall: (door.low, door.high) for door in floor.doors}
    faces, tips = [], []
    for wall, (low, high) in nodes.items():
        door = openings.get(wall, (np.nan, np.nan))
        for way, room in ((-1, wall.before), (1, wall.after)):
            ends, mitres = [], []
            for along, onward, node in ((wall.low, -1, low), (wall.high, 1, high)):
                if (node, 1 - wall.axis, way) in arms:
                    mitre: float = -onward
                elif node in leaving:
                    # Whether going round the room, with it on the left, leads from the wall to the outline.
                    outward = (way == onward) != bool(wall.axis)
                    rim = leaving[node] if outward else arriving[node]
                    along, mitre, pier = _tip(floor, wall, along, onward, way, rim, outward)
                    corner = wall.point(along, way * HALF_WALL)
                    along -= mitre * HALF_WALL
                    tips.append((corner, pier, room) if outward else (pier, corner, room))
                else:
                    mitre = 0 if (node, wall.axis, onward) in arms else onward
                ends.append(along)
                mitres.append(mitre)
            faces.append((wall.axis, wall.at, way, room, ends, mitres, door))
    return np.array(faces, FACE), tips


def _tip(
    floor: FloorPlan, wall: Wall, end: float, onward: int, way: int, rim: FloorRim, ahead: bool
) -> tuple[float, float, Point]:
    """Where a face stops running straight, its mitre there, and the point of the pier that it goes on to."""
    start, edge = wall.point(end), rim.edge
    sign = (1 if ahead else -1) / edge.length
    step = (edge.x1 - edge.x0) * sign, (edge.z1 - edge.z0) * sign
    sideways, forward = step[1 - wall.axis] * way, step[wall.axis] * onward
    square = HALF_WALL / sideways if sideways > 0.2 else 0.0
    slide = min(square, max(pier_left(edge, start, floor.shell.glazing)[ahead], 0))
    pier = start[0] + step[0] * slide, start[1] + step[1] * slide
    if square and slide == square:
        return pier[wall.axis], onward * min(forward / sideways, 0), pier
    back = min(TAPER - min(forward * square, 0), (wall.high - wall.low) / 2)
    return end - onward * back, 0, pier


def _ends(faces: NDArray[np.void], out: float) -> NDArray[np.float64]:
    return (faces["ends"] + faces["mitre"] * out).T


def _place(faces: NDArray[np.void], materials: NDArray | int, *shapes: NDArray) -> list[Faces]:
    corners = oriented(np.stack(shapes), faces["axis"], faces["at"], faces["way"]).reshape(-1, 4, 3)
    materials = materials if isinstance(materials, int) else np.tile(materials, len(shapes))
    return [Faces(corners, materials, np.tile(faces["room"], len(shapes)))]


def _upright(lines: list[tuple[Point, Point, int]], materials: NDArray[np.uint32], top: float) -> Faces:
    x0, z0, x1, z1, room = np.array([(*start, *end, room) for start, end, room in lines]).reshape(-1, 5).T
    rooms = room.astype(int)
    return Faces(quads((x0, 0, z0), (x1, 0, z1), (x1, top, z1), (x0, top, z0)), materials[rooms], rooms)


def _skirting(a: NDArray, b: NDArray, first: NDArray | int, last: NDArray | int) -> list[NDArray]:
    back, front, y = HALF_WALL, HALF_WALL + SKIRTING_DEPTH, SKIRTING_HEIGHT
    a_back, b_back, a, b = a + first * back, b + last * back, a + first * front, b + last * front
    return [
        front_quads(a, b, 0, y, front),
        quads((a, y, front), (b, y, front), (b_back, y, back), (a_back, y, back)),
    ]


def _round_door(a: NDArray, b: NDArray, low: NDArray, high: NDArray, top: float, z: float) -> list[NDArray]:
    """Three quads round a doorway, from a to b. Diagonal cuts avoid T-junctions, which would crack."""
    return [
        quads((a, 0, z), (low, 0, z), (low, DOOR_HEIGHT, z), (a, top, z)),
        quads((low, DOOR_HEIGHT, z), (high, DOOR_HEIGHT, z), (b, top, z), (a, top, z)),
        quads((high, 0, z), (b, 0, z), (b, top, z), (high, DOOR_HEIGHT, z)),
    ]


def _architraves(low: NDArray, high: NDArray) -> list[NDArray]:
    t, head, top = HALF_WALL + ARCHITRAVE_DEPTH, DOOR_HEIGHT, DOOR_HEIGHT + ARCHITRAVE_WIDTH
    a, b = low - ARCHITRAVE_WIDTH, high + ARCHITRAVE_WIDTH
    return [
        *_round_door(a, b, low, high, top, t),
        *reveal(low, high, 0, head, HALF_WALL, t),
        *(side[:, ::-1] for side in reveal(a, b, 0, top, HALF_WALL, t)),
    ]
