"""Objects in groups of neighbours, in a persistent tree: an edit makes a new tree that shares the rest.

So an edit costs one group however many objects there are, and a frame can keep the objects that it showed.
The groups and their order follow from where the objects are, and not from how they got there.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.instances import Batch, place
from vkcity.model.materials import Label
from vkcity.model.rotations import bounds, rotate
from vkcity.scene.camera import Point
from vkcity.scene.objects import ObjectSettings
from vkcity.world.objects.library import Series

GROUP_SIZE = 256  # The most objects in a group.
STEPS_A_METRE, WORD_BITS = 64, 32  # A code counts x and z in such steps, in a word each.
CODE_BITS = 3 * WORD_BITS


class PlacedObject(NamedTuple):
    id: int
    number: int  # How many objects had been added before it.
    name: str | None  # In the scene.
    settings: ObjectSettings
    series: Series
    position: Point  # Of the model's origin.
    rotation: tuple[float, ...]
    scale: tuple[float, ...]
    label: Label

    @property
    def code(self) -> int:
        """Its key in the tree: the Morton code of its x and z, and then its number."""
        x, z = (int(along * STEPS_A_METRE) + (1 << WORD_BITS - 1) for along in self.position[::2])
        # Reading binary digits in base 4 puts a zero between each two bits.
        return (int(f"{x:b}", 4) << 1 | int(f"{z:b}", 4)) << WORD_BITS | self.number


Change = tuple[int, PlacedObject | None]  # A code, and the object that now has it, if any.


class ObjectGroup:
    """A leaf of the tree: neighbours of one series."""

    def __init__(self, members: dict[int, PlacedObject]) -> None:
        """`members` are by code, in ascending order."""
        self.members, self.count = members, len(members)
        first, one = next(iter(members.items()))
        self.series, self.order = one.series, (one.series.order, first)

    @cached_property
    def instances(self) -> Records:
        *_, positions, rotations, scales, labels = zip(*self.members.values(), strict=True)
        model, ids = self.series.model, [member.id for member in self.members.values()]
        origins, turns, factors = np.array(positions), np.array(rotations), np.array(scales)
        bases, sizes = origins + rotate(turns, factors * model.base), factors * model.size
        middles = bases + rotate(turns, sizes * (0, 0.5, 0))
        return place(bases, anchor=middles, size=sizes, rotation=turns, id=ids, label=labels)

    @cached_property
    def box(self) -> Floats:
        """The low and high corners of all its objects."""
        centres, half = bounds(self.instances)
        return np.array([(centres - half).min(axis=1), (centres + half).max(axis=1)])

    @property
    def batch(self) -> Batch:
        return Batch(self.instances, self.series.levels, self.series.layers)


class Branch(NamedTuple):
    """More objects than a group holds, parted by one bit of their codes."""

    low: "Tree"
    high: "Tree"
    count: int  # type: ignore[assignment]


Tree = Branch | ObjectGroup | None


def regrouped(tree: Tree, changes: list[Change], start: int = 0, bits: int = CODE_BITS) -> Tree:
    """The tree after these sorted changes. It holds the 2 ** `bits` codes from `start`."""
    if not changes:
        return tree
    if not isinstance(tree, Branch):
        merged = {**(tree.members if tree else {}), **dict(changes)}
        members = {code: member for code in sorted(merged) if (member := merged[code])}
        if len(members) <= GROUP_SIZE:
            return ObjectGroup(members) if members else None
        tree, changes = Branch(None, None, 0), list(members.items())
    middle = start | 1 << bits - 1
    cut = bisect_left(changes, middle, key=itemgetter(0))
    low = regrouped(tree.low, changes[:cut], start, bits - 1)
    high = regrouped(tree.high, changes[cut:], middle, bits - 1)
    branch = Branch(low, high, sum(half.count for half in (low, high) if half))
    if branch.count > GROUP_SIZE:
        return branch
    return regrouped(None, [member for group in groups_of(branch) for member in group.members.items()])


def groups_of(*trees: Tree) -> Iterator[ObjectGroup]:
    waiting = list(reversed(trees))
    while waiting:
        if isinstance(tree := waiting.pop(), Branch):
            waiting += tree.high, tree.low
        elif tree:
            yield tree


def differing(old: Tree, new: Tree) -> list[tuple[Tree, Tree]]:
    """The pairs of subtrees that two trees do not share."""
    if old is new:
        return []
    if isinstance(old, Branch) and isinstance(new, Branch):
        return differing(old.low, new.low) + differing(old.high, new.high)
    return [(old, new)]


@dataclass(frozen=True, eq=False)
class ObjectSnapshot:
    """All the objects as they were at one moment."""

    trees: dict[Series, Tree]

    def __bool__(self) -> bool:
        return bool(self.trees)

    def groups(self) -> list[ObjectGroup]:
        """In the order of drawing."""
        ordered = sorted(self.trees, key=attrgetter("order"))
        return list(groups_of(*(self.trees[series] for series in ordered)))

    def batches(self) -> list[Batch]:
        return [group.batch for group in self.groups()]

    def since(self, old: "ObjectSnapshot") -> tuple[list[ObjectGroup], list[ObjectGroup]]:
        """The groups that only the other snapshot has, and those that only this one has."""
        both = ((old.trees.get(series), self.trees.get(series)) for series in old.trees | self.trees)
        pairs = [pair for trees in both for pair in differing(*trees)]
        return list(groups_of(*(gone for gone, _ in pairs))), list(groups_of(*(came for _, came in pairs)))

    def changed(self, changes: dict[Series, dict[int, PlacedObject | None]]) -> "ObjectSnapshot":
        """The snapshot in which these codes of these series have these objects, or none."""
        trees = self.trees.copy()
        for series, own in changes.items():
            trees[series] = regrouped(trees.get(series), sorted(own.items()))
        return ObjectSnapshot({series: tree for series, tree in trees.items() if tree})


NO_OBJECTS = ObjectSnapshot({})
