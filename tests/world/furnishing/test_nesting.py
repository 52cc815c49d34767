import numpy as np
import pytest

from tests.world.furnishing.samples import (
    TOLERANCE,
    axes,
    enclosed,
    heights,
    overlaps,
    random_rooms,
    triangles,
)
from vkcity.world.furnishing.catalogue import Catalogue, object_batches
from vkcity.world.furnishing.floors import furnish
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.nesting import as_opened, can_open, contents, shelved
from vkcity.world.furnishing.objects import Flag, joined, sizes
from vkcity.world.furnishing.storage import SHELVING

DOORS = [Kind.LEFT_DOOR, Kind.RIGHT_DOOR]


@pytest.fixture(scope="module")
def objects():
    return furnish(*random_rooms(5, 56, 3, 6), 3)


def everything_opened(objects):
    """The state with all that can be opened open, and how many levels deep that went."""
    opened, depth = {}, 0
    while True:
        standing = as_opened(objects, opened)
        shut = set(standing["id"][can_open(standing)].tolist()) - set(opened)
        if not shut:
            return opened, depth
        opened, depth = opened | dict.fromkeys(shut, True), depth + 1


def surface_below(corners, point):
    """The height of the highest triangle that faces up under a point."""
    a, b, c = (corners[:, corner] - point for corner in range(3))
    over = np.all([np.cross(p, q)[:, 1] >= -1e-9 for p, q in ((a, b), (b, c), (c, a))], axis=0)
    return corners[over & (np.cross(b - a, c - a)[:, 1] > 1e-9) & (a[:, 1] < 0), 0, 1].max()


def test_goods_are_inside_their_shelving_and_apart(objects):
    goods = shelved(objects)
    assert len(goods) > 300
    assert enclosed(goods, objects[np.isin(objects["kind"], list(SHELVING))]).all()
    assert not len(overlaps(goods)[0])
    assert len(np.unique(joined([objects, goods])["id"])) == len(objects) + len(goods)


@pytest.mark.parametrize("kind", SHELVING)
def test_goods_stand_on_the_shelves_of_the_model(kind):
    objects = furnish(*random_rooms(6, 140, 4, 8), 3)
    unit = objects[objects["kind"] == kind][:1]
    (corners,) = triangles(object_batches(unit, (0, 0), (1, 0), 0, Catalogue())).values()
    for instance, size in zip(shelved(unit), sizes(shelved(unit)), strict=True):
        top = instance["position"] + (0, size[1], 0)
        assert surface_below(corners, top) == pytest.approx(instance["position"][1], abs=TOLERANCE)


def test_shelves_hold_the_same_alone_or_together(objects):
    alone = joined([shelved(objects[objects["room"] == room]) for room in np.unique(objects["room"])])
    assert np.array_equal(np.sort(alone, order="id"), np.sort(shelved(objects), order="id"))


def test_nothing_changes_while_all_is_shut(objects):
    drawer = int(objects["id"][can_open(objects)][0])
    sofa = int(objects["id"][objects["kind"] == Kind.SOFA][0])
    assert np.array_equal(as_opened(objects, {drawer: False, sofa: True, 12345: True}), objects)


def test_contents_are_inside_their_parent_and_apart_at_every_depth(objects):
    level = joined([objects, shelved(objects)])
    while len(level := level[can_open(level)][::3]):
        inside = []
        for parent in level[:, None]:
            standing = as_opened(parent, {int(parent["id"][0]): True})
            held = standing[1:]
            assert np.array_equal(held, contents(parent))
            assert enclosed(held, parent if parent["kind"] in DOORS else standing[:1]).all()
            assert not len(overlaps(standing if parent["kind"] in DOORS else held)[0])
            inside.append(held)
        level = joined(inside)


def test_an_open_drawer_is_out_and_its_contents_lie_on_its_bottom(objects):
    before = objects.copy()
    drawer = objects[objects["holder"] == Kind.DRESSER][:1]
    standing = as_opened(objects, {int(drawer["id"][0]): True})
    moved, held = standing[standing["id"] == drawer["id"]], standing[len(objects) :]
    assert np.array_equal(objects, before)
    assert moved["flags"][0] & Flag.OPEN
    assert (moved["position"] - drawer["position"])[0, ::2] @ axes(drawer)[1][0] > sizes(drawer)[0, 2] / 2
    (corners,) = triangles(object_batches(moved, (0, 0), (1, 0), 0, Catalogue())).values()
    assert len(held)
    for position, bottom in zip(held["position"], heights(held)[0], strict=True):
        assert surface_below(corners, position + np.array([0, 1, 0])) == pytest.approx(bottom, abs=0.006)


def test_nesting_goes_deep_and_ids_stay_unique(objects):
    objects = objects[objects["room"] < 14]
    opened, depth = everything_opened(objects)
    standing = as_opened(objects, opened)
    assert depth >= 4
    assert Kind.COINS in standing["kind"]
    assert len(np.unique(standing["id"])) == len(standing)
    assert np.array_equal(as_opened(objects, dict(reversed(opened.items()))), standing)


def test_what_is_open_inside_a_shut_drawer_stays_hidden(objects):
    objects = objects[np.isin(objects["holder"], [Kind.FILING_CABINET])][:6]
    opened, _ = everything_opened(objects)
    assert len(opened) > len(objects)
    assert np.array_equal(as_opened(objects, opened | dict.fromkeys(objects["id"].tolist(), False)), objects)
