"""The faces of one storey of a dog-leg stair, with the edge of the slab above it and its railings.

It is modelled as (across, y, along): `across` from one side of the well and `along` from its mouth.
"""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from vkcity.model.faces import Faces, front_quads, join_faces, quads
from vkcity.model.materials import Pattern, pack_material
from vkcity.world.interiors.core import Well
from vkcity.world.interiors.finishes import TRIM
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.rects import span
from vkcity.world.interiors.surfaces import oriented

WAIST = 0.1  # The thickness under the steps.
RAIL_HEIGHT, RAIL_HALF, BALUSTER_HALF, RAIL_INSET = 0.95, 0.022, 0.009, 0.03
BALUSTER_SPACING = 0.2
SAFE_GAP = 0.3  # A wall or a window this near the well needs no railing.
HANDRAIL, BALUSTER = int(pack_material(Pattern.MATTE, 0x6B4A2E)), int(pack_material(Pattern.METAL, 0x3A3C40))

Spot = tuple[float, float, float]


def stair_faces(floor: FloorPlan, rise: float, tread: int, lowest: bool, highest: bool) -> list[Faces]:
    """`rise` is in metres from this floor to the next, and `tread` the packed material of the treads."""
    well = floor.well
    assert well
    start = well.rect[1 - well.axis]
    width, length = well.rect[3 - well.axis] - start, well.stair.length
    left, right, back = _open_sides(floor, well)
    parts, rails = [], []
    if not highest:
        parts = _flights(well, width, rise, tread) + _slab_edge(well, width, floor.height, rise)
        rails = _flight_rails(well, width, rise, left, right, back)
    if not lowest:
        a, b, far = -RAIL_INSET, width + RAIL_INSET, length + RAIL_INSET
        guards = [(a, 0, a, far), (b, 0, b, far), (a, far, b, far), (0, a, width / 2, a)]
        rails += [
            ((x0, 0, z0), (x1, 0, z1))
            for (x0, z0, x1, z1), wanted in zip(guards, (left, right, back, highest), strict=True)
            if wanted
        ]
    for foot, head in rails:
        parts += _railing(foot, head)
    whole = join_faces(parts)
    corners = oriented(whole.corners + np.array([start, 0, 0]), 1 - well.axis, well.mouth, well.way)
    return [whole._replace(corners=corners)]


def _open_sides(floor: FloorPlan, well: Well) -> list[bool]:
    """Whether there is floor beside the well's low side, its high side and its far end."""
    assert floor.stair_room is not None
    axis, mouth = well.axis, well.mouth
    low, high, end = well.rect[1 - axis], well.rect[3 - axis], mouth + well.way * well.stair.length
    near = mouth + well.way * SAFE_GAP
    strips = [
        span(axis, near, end, low - SAFE_GAP, low - SAFE_GAP - 0.01),
        span(axis, near, end, high + SAFE_GAP, high + SAFE_GAP + 0.01),
        span(axis, end + well.way * SAFE_GAP, end + well.way * (SAFE_GAP + 0.01), low, high),
    ]
    room = floor.rooms[floor.stair_room].polygon
    return shapely.intersects(room, shapely.box(*np.array(strips).T)).tolist()


def _level(a: ArrayLike, b: ArrayLike, y: ArrayLike, near: ArrayLike, far: ArrayLike) -> NDArray[np.float64]:
    """Level quads that face up."""
    return quads((a, y, far), (b, y, far), (b, y, near), (a, y, near))


def _beside(
    x: float, near: ArrayLike, far: ArrayLike, under_near: ArrayLike, under_far: ArrayLike, top: ArrayLike
) -> NDArray[np.float64]:
    """Upright quads, `x` metres across the well, that face its low side."""
    return quads((x, under_near, near), (x, under_far, far), (x, top, far), (x, top, near))


def _flights(well: Well, width: float, rise: float, tread: int) -> list[Faces]:
    count, going, length = well.stair.risers, well.stair.going, well.stair.length
    riser, half, run, turn = rise / 2 / count, width / 2, (count - 1) * going, rise / 2
    step = np.arange(count - 1)
    near, far, foot, under = step * going, (step + 1) * going, step * riser, turn - riser - WAIST
    treads = _level(0, half, foot + riser, near, far)
    body = np.concatenate([
        front_quads(half, 0, foot, foot + riser, near),
        _beside(0, near, far, foot - WAIST, foot + riser - WAIST, foot + riser),
        _beside(half, near, far, foot - WAIST, foot + riser - WAIST, foot + riser)[:, ::-1],
        quads((0, -WAIST, 0), (half, -WAIST, 0), (half, under, run), (0, under, run)),
    ])  # fmt: skip
    landing = [
        front_quads(half, 0, turn - riser, turn, run),
        front_quads(width, half, under, turn - WAIST, run),
        front_quads(0, width, under, turn, length),
        _beside(0, run, length, under, under, turn),
        _beside(width, run, length, under, under, turn)[:, ::-1],
        _level(0, width, under, run, length)[:, ::-1],
        front_quads(width, half, turn + under, rise - riser, 0),
    ]
    # The second flight is the first, turned about the middle of the well and raised.
    treads_back, body_back = (part * (-1, 1, -1) + (width, turn, run) for part in (treads, body))
    return [
        Faces(np.concatenate([treads, treads_back, _level(0, width, turn, run, length)]), tread),
        Faces(np.concatenate([body, body_back, *landing]), TRIM),
    ]


def _slab_edge(well: Well, width: float, ceiling: float, rise: float) -> list[Faces]:
    """Lines the opening from the ceiling to the floor above. Over the second flight it is the last riser."""
    length, riser = well.stair.length, rise / 2 / well.stair.risers
    sides = [
        front_quads(0, width / 2, ceiling, rise, 0),
        front_quads(width / 2, width, min(ceiling, rise - riser), rise, 0),
        front_quads(width, 0, ceiling, rise, length),
        _beside(0, 0, length, ceiling, ceiling, rise)[:, ::-1],
        _beside(width, 0, length, ceiling, ceiling, rise),
    ]
    return [Faces(np.concatenate(sides), TRIM)]


def _flight_rails(
    well: Well, width: float, rise: float, left: bool, right: bool, back: bool
) -> list[tuple[Spot, Spot]]:
    """The lines that railings stand on: through the middles of the treads, and round the landing."""
    riser, going = rise / 2 / well.stair.risers, well.stair.going
    turn, first, last = rise / 2, going / 2, (well.stair.risers - 1.5) * going
    a, b, far = RAIL_INSET, width - RAIL_INSET, well.stair.length - RAIL_INSET
    ups = [width / 2 - RAIL_INSET, a][: 1 + left]
    backs = [width / 2 + RAIL_INSET, b][: 1 + right]
    rails = [((x, riser, first), (x, turn - riser, last)) for x in ups]
    rails += [((x, turn + riser, last), (x, rise - riser, first)) for x in backs]
    rails += [((x, turn, last + going), (x, turn, far - 2 * RAIL_HALF)) for x in [a] * left + [b] * right]
    return rails + [((a, turn, far), (b, turn, far))] * back


def _railing(foot: Spot, head: Spot) -> list[Faces]:
    start, end = np.array(foot), np.array(head)
    run = np.hypot(*(end - start)[::2]) or 1.0
    feet = np.linspace(start, end, round(run / BALUSTER_SPACING) + 2)
    up, forward = np.array([0.0, 1.0, 0.0]), (end - start) / run
    side = np.array([forward[2], 0.0, -forward[0]])
    top = up * RAIL_HEIGHT
    # Balusters start below the line, so as to reach the tread wherever on it they stand.
    sunk = up * min(abs(forward[1]) * BALUSTER_SPACING, WAIST)
    balusters = _bars(feet - sunk, feet + top, forward * (1, 0, 1) * BALUSTER_HALF, side * BALUSTER_HALF)
    first, last = (start + top - forward * RAIL_HALF)[None], (end + top + forward * RAIL_HALF)[None]
    rail = _bars(first, last, side * RAIL_HALF, up * RAIL_HALF)
    caps = np.stack([rail[::-1, 0], rail[:, 3]])
    return [Faces(balusters, BALUSTER), Faces(np.concatenate([rail, caps]), HANDRAIL)]


def _bars(starts: NDArray, ends: NDArray, u: NDArray, v: NDArray) -> NDArray[np.float64]:
    """The four sides of square bars. The cross product of u and v points from start to end."""
    ring = np.array([u + v, v - u, -u - v, u - v])
    after = np.roll(ring, -1, axis=0)
    starts, ends = starts[:, None], ends[:, None]
    return np.stack([starts + ring, starts + after, ends + after, ends + ring], axis=2).reshape(-1, 4, 3)
