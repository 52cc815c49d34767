"""People's routes: out of a door, along a few pavements, in at another door, and back the same way."""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Seeds
from vkcity.model.grouping import ranks
from vkcity.model.polygons import starts_of
from vkcity.sim.pavements import NOWHERE, Move, Pavements, StreetDoors
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings.records import Buildings
from vkcity.world.roads.sections import Road

MOST_POINTS = 9
ROAD_APPEAL = np.array([0.3, 1.0, 2.0, 7.0])  # By Road.
SHOP_APPEAL = 2.0
# How likely each Move is, after each.
ODDS = np.array([(0, 3, 1), (1, 0, 1.5), (0.001, 1, 0)])
STRIP = 300.0  # Routes are listed strip by strip, so that those in a row are neighbours.
ATTEMPTS = 4
# Errands beyond these counts would jostle, so they are a last resort. Lower limits leave downtown empty.
MOST_AT_A_DOOR, MOST_AT_A_POINT = 8, 18


class Errands(NamedTuple):
    ids: Seeds
    doors: Indices  # N x 2: where each starts and ends.
    points: Indices  # N x MOST_POINTS, of the pavement graph. The rest of a row is NOWHERE.


def plan_errands(
    pavements: Pavements, doors: StreetDoors, buildings: Buildings, count: int, seed: Seeds
) -> Errands:
    """`count` errands, mostly from tall buildings, shops and main roads, or none if no doors connect."""
    records, kinds = buildings.records[doors.building], pavements.roads.edges["kind"]
    appeal = np.repeat(ROAD_APPEAL[np.minimum(kinds, Road.BOULEVARD)], 4)
    weights = records["floors"] * np.where(records["shops"], SHOP_APPEAL, 1) * appeal[doors.pavement]
    found: list[Errands] = []
    tried = count
    for attempt in range(ATTEMPTS):
        ids = derive(seed, attempt, np.arange(tried))
        starts = choose(ids, "door", np.arange(len(weights)), weights)
        found.append(_wander(pavements, doors, appeal, ids, starts))
        ids, ends, points = (np.concatenate(column) for column in zip(*found, strict=True))
        jostles = _is_over(ends, MOST_AT_A_DOOR) | _is_over(points, MOST_AT_A_POINT)
        if (missing := count - int((~jostles).sum())) <= 0:
            break
        tried = 2 * missing + ATTEMPTS
    chosen = np.resize(np.argsort(jostles, kind="stable"), count if len(ids) else 0)
    place = doors.point[ends[chosen]].mean(axis=1)
    order = np.lexsort((place.imag, place.real // STRIP))
    ids = derive(ids[chosen], np.arange(len(chosen)))
    return Errands(ids[order], ends[chosen[order]], points[chosen[order]])


def _is_over(used: Indices, most: int) -> Mask:
    """Whether each row holds a value that has already been used `most` times."""
    over = np.zeros(used.shape, bool)
    over[used != NOWHERE] = ranks(used[used != NOWHERE]) >= most
    return over.sum(axis=1) > 0


def _wander(pavements: Pavements, doors: StreetDoors, appeal: Floats, ids: Seeds, start: Indices) -> Errands:
    """Walk at random, and stop at a door on the last pavement that had any."""
    door_starts = starts_of(np.bincount(doors.pavement, minlength=len(pavements.moves)))
    door_counts, rows = np.diff(door_starts), np.arange(len(ids))
    points = np.full((len(ids), MOST_POINTS), NOWHERE)
    point = doors.pavement[start] ^ 3 * (derive(ids, "way") % 2).astype(np.intp)
    move, length, last = np.full(len(ids), Move.ALONG), np.zeros_like(rows), np.zeros_like(rows)
    for number in range(MOST_POINTS):
        points[:, number], onward = point, pavements.moves[point]
        odds = ODDS[move] * (onward != NOWHERE) * (point != NOWHERE)[:, None]
        odds[:, Move.ALONG] *= appeal[point]
        pavement = np.minimum(point, point ^ 3)
        ends = (odds[:, Move.ALONG] > 0) & (door_counts[pavement] > 0)
        length[ends], last[ends] = number + 1, pavement[ends]
        bounds = np.cumsum(odds, axis=1)
        move = (bounds[:, :-1] <= (uniform(derive(ids, number), "move") * bounds[:, -1])[:, None]).sum(axis=1)
        point = np.where(bounds[:, -1] > 0, onward[rows, move], NOWHERE)
    points[np.arange(MOST_POINTS) >= length[:, None]] = NOWHERE
    end = door_starts[last] + derive(ids, "last door") % np.maximum(door_counts[last], 1)
    return Errands(ids[length > 0], np.stack([start, end], axis=1)[length > 0], points[length > 0])
