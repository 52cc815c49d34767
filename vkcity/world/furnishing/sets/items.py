"""Building blocks for sets. A set's back is at z = 0, its front towards +Z and its middle at x = 0."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vkcity.world.buildings.rooms import Side
from vkcity.world.furnishing.kinds import Kind, Size
from vkcity.world.furnishing.objects import FULL_TURN, MILLIMETRE, TURNS, Flag
from vkcity.world.furnishing.palette import Finish
from vkcity.world.furnishing.storage import CABINETS, compartments

CERTAIN = 256  # Odds are counted in the values of a byte.
TALL = 1.3  # Anything higher keeps away from windows.

ITEM = np.dtype([
    ("position", "f4", 3),
    ("size", "u2", 3),
    ("kind", "u1"),
    ("turn", "u1"),
    ("finishes", "u1", 2),
    ("flags", "u1"),
    ("holder", "u1"),
    ("askew", "u1"),
    ("leader", "u1"),
    ("odds", "u2", 2),
])  # fmt: skip


class Item(NamedTuple):
    """The template of one object in a set, as ITEM stores it."""

    position: Size
    size: Size
    kind: Kind
    turn: int
    finishes: tuple[Finish, Finish]
    flags: int = 0
    holder: int = 0
    askew: int = 0  # How far either way it may be turned, anew on each floor.
    leader: int = 0  # It shares the roll of the item this many places before it,
    odds: tuple[int, int] = (0, CERTAIN)  # and is there when the roll is in this range.


class Set(NamedTuple):
    items: bytes
    length: int
    width: float
    depth: float
    top: float
    access: float  # The floor before it that must stay free to walk on.
    backs: tuple[Side, ...]  # What it can stand against, best first.


def item(
    kind: Kind,
    x: float = 0,
    z: float | None = None,
    y: float = 0,
    *,
    turn: int = 0,
    askew: int = 0,
    size: Size | None = None,
    flags: int = 0,
) -> list[Item]:
    """An object with any drawers and doors. Without `z`, its back is at the set's."""
    size = size or kind.size
    finishes = kind.finishes
    position = (x, y, size[2] / 2 if z is None else z)
    whole = Item(position, size, kind, turn % FULL_TURN, finishes, flags, askew=askew)
    if kind not in CABINETS:
        return [whole]
    fronts = [
        Item(space.position, space.size, front, 0, (finishes[0], Finish.FRAME), Flag.NESTED, kind)
        for front, space in compartments(kind)
    ]
    return [whole, *moved(fronts, x, position[2], y, turn)]


def hung(kind: Kind, x: float = 0, y: float = 0) -> list[Item]:
    return item(kind, x, y=y, flags=Flag.ON_WALL)


def moved(items: Iterable[Item], x: float = 0, z: float = 0, y: float = 0, turn: int = 0) -> list[Item]:
    """The items turned about the origin, and then shifted."""
    direction = complex(TURNS[turn])
    found = []
    for one in items:
        plan = complex(one.position[0], one.position[2]) * direction
        position = (plan.real + x, one.position[1] + y, plan.imag + z)
        found.append(Item(position, one.size, one.kind, (one.turn + turn) % FULL_TURN, *one[4:]))
    return found


def one_of(*choices: list[Item], chance: float = 1.0) -> list[Item]:
    """With this chance one of the choices, all equally likely, and otherwise nothing."""
    step = int(CERTAIN * chance) / len(choices)
    found: list[Item] = []
    for number, choice in enumerate(choices):
        for one in choice:
            odds = (round(number * step), round((number + 1) * step))
            found.append(Item(*one[:-2], len(found), odds))
    return found


def reach(one: Item) -> tuple[float, float]:
    """Half of the item's extent in x and in z, however askew it ends up."""
    width, _, depth = one.size
    direction, slack = complex(TURNS[one.turn]), math.sin(min(one.askew / FULL_TURN, 0.25) * math.tau)
    along, across = min(abs(direction.real) + slack, 1), min(abs(direction.imag) + slack, 1)
    radius = math.hypot(width, depth)
    return min(width * along + depth * across, radius) / 2, min(width * across + depth * along, radius) / 2


def gather(
    *groups: list[Item], access: float = 0.0, leans: bool = False, margin: tuple[float, float] = (0, 0)
) -> Set:
    """A set of the items, whose bounds take in a margin beside and behind them."""
    items = [one for group in groups for one in group]
    records = np.array([(one[0], [round(m / MILLIMETRE) for m in one[1]], *one[2:]) for one in items], ITEM)
    plan, extent = records["position"][:, ::2], np.array([reach(one) for one in items])
    (left, back), (right, front) = (plan - extent).min(axis=0).tolist(), (plan + extent).max(axis=0).tolist()
    left, right, back = left - margin[0], right + margin[0], back - margin[1]
    plan -= ((left + right) / 2, back)
    top = max(one.position[1] + one.size[1] for one in items)
    backs: tuple[Side, ...] = (Side.WALL,)
    if not any(one.flags & Flag.ON_WALL for one in items):
        backs += (Side.WINDOWS,) * (top <= TALL) + (Side.OPEN,) * (not leans)
    return Set(records.tobytes(), len(items), right - left, front - back, top, access, backs)
