"""The doors that people use on one floor: whose turn it is at each, and the leaves that swing for them."""

import bisect
import cmath
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.sim.indoors import fittings, models
from vkcity.sim.indoors.gait import SPEED
from vkcity.sim.indoors.lifts import LiftRun, merged, shafts_of
from vkcity.sim.indoors.tracks import ANGLE, APPEARANCE, KEY_WIDTH, LOOKS, TAU, TIME, Track
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.geometry import door_batches
from vkcity.world.interiors.leaves import street_faces
from vkcity.world.interiors.openness import STREET_DOOR
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

SWING = 0.9  # Seconds.
CLEAR = 0.5  # A door is wide open while someone who passes it is within its leaf's width and these metres.
TURN = 2.2  # Seconds for which one person has a doorway to themselves.


def ajar(width: float) -> float:
    """Seconds before and after someone passes for which a leaf is not shut."""
    return (width + CLEAR) / SPEED + SWING


class Doorways:
    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self.passes: dict[int, list[float]] = defaultdict(list)  # In order, by the door's number.
        busy = [(n, door) for n, door in enumerate(floor.layout.doors) if floor.busy_doors[n]]
        self._table = np.reshape([(n, *door.wall[:2], door.low, door.high) for n, door in busy], (-1, 5)).T

    def crossings(self, way: Sequence[complex]) -> list[tuple[float, int]]:
        """The doors that a polyline crosses, in order, as (metres along it, door number)."""
        (number, axis, at, low, high), corners = self._table, np.array(way)[:, None]
        along, across = np.where(axis, corners.imag, corners.real), np.where(axis, corners.real, corners.imag)
        leg, door = np.nonzero((across[:-1] < at) != (across[1:] < at))
        share = (at[door] - across[leg, door]) / (across[leg + 1, door] - across[leg, door])
        where = along[leg, door] + share * (along[leg + 1, door] - along[leg, door])
        lengths, within = np.abs(np.diff(corners[:, 0])), (low[door] < where) & (where < high[door])
        covered = lengths.cumsum()[leg] - (1 - share) * lengths[leg]
        return sorted(zip(covered[within].tolist(), number[door[within]].astype(int).tolist(), strict=True))

    def book(self, door: int, time: float, repeats: range) -> None:
        """Note that someone passes a door at a time, or at that moment of each of these signal cycles."""
        for cycle in repeats:
            due = time if len(repeats) == 1 else time % SIGNAL_PERIOD + cycle * SIGNAL_PERIOD
            bisect.insort(self.passes[door], due)

    def next_free(self, door: int, time: float) -> float:
        passes = self.passes[door]
        for other in passes[bisect.bisect(passes, time - TURN) :]:
            if other >= time + TURN:
                break
            time = other + TURN
        return time

    def tracks(self, runs: Sequence[LiftRun], opened: dict[int, bool]) -> list[Track]:
        """Tracks for the leaves of every busy door. One that stands open stays so; the others shut again."""
        plan, number, layout = self._floor.plan, self._floor.number, self._floor.layout
        ids = dict(enumerate(self._floor.door_ids, STREET_DOOR))
        busy = {id_: door for door, id_ in ids.items() if door == STREET_DOOR or self._floor.busy_doors[door]}
        found, shafts = [], shafts_of(layout)
        for run in runs:
            if number in run.lift.floors:
                del busy[door := ids[shafts[run.lift.shaft]]]
                found += fittings.sliding_doors(run, number, door)
        resting, swung = (
            door_batches(plan, [number], state)[0].instances for state in (opened, dict.fromkeys(busy, True))
        )
        rows = [row for row, id_ in enumerate(resting["id"].tolist()) if id_ in busy]
        resting, skins = resting.take(rows), iter(street_faces(plan, opened) if layout.entrance else ())
        rest, wide = (_at_hinges(own, resting["size"][:, 0] / 2) for own in (resting, swung.take(rows)))
        wide[:, ANGLE] -= TAU * np.round((wide[:, ANGLE] - rest[:, ANGLE]) / TAU)
        columns = (resting[name].tolist() for name in ("size", "id", "label", "material"))
        for row, (size, id_, label, (_, material)) in enumerate(zip(*columns, strict=True)):
            keys = _swings(rest[row], wide[row], ajar(size[0]), self.passes[busy[id_]])
            found.append(leaf := Track(keys, size, id_, label, material, size[0] / 2))
            if busy[id_] == STREET_DOOR and (skin := next(skins, None)) is not None:
                found.append(_skin(leaf, skin, complex(headings_of(resting[row]))))
        return found


def _swings(rest: Floats, wide: Floats, reach: float, passes: Sequence[float]) -> Floats:
    """The keys of a leaf that is off its rest for `reach` seconds before and after someone passes."""
    if not passes or (rest == wide).all():
        return rest[None]
    spans = merged([(time - reach, time + reach) for time in passes])
    turns = [time for start, end in spans for time in (start, start + SWING, end - SWING, end)]
    times = [0, *(time for time in turns if time > 0)]  # A pedestrian may be in the door as the round starts.
    keys = rest + np.interp(times, turns, [0, 1, 1, 0] * len(spans))[:, None] * (wide - rest)
    keys[:, TIME] = times
    return keys


def _at_hinges(leaves: Records, arms: Floats) -> Floats:
    """A key at the hinge of each of these leaves."""
    keys, ways = np.zeros((len(leaves), KEY_WIDTH)), headings_of(leaves)
    keys[:, 1:4], keys[:, ANGLE] = leaves["position"], np.angle(ways)
    keys[:, 1:4:2] -= pairs(arms * ways)
    keys[:, LOOKS], keys[:, LOOKS + 1] = models.LEAVES + leaves["mesh"], leaves["material"][:, 0]
    return keys


def _skin(leaf: Track, skin: Records | np.void, shut: complex) -> Track:
    """The outside of a street leaf, which is lit as outdoors. It may face the other way."""
    keys, turn = np.array(leaf.keys), cmath.phase(complex(headings_of(skin)) / shut)
    keys[:, ANGLE] += turn
    keys[:, APPEARANCE] = models.FACES + int(skin["mesh"]), skin["material"][0]
    return leaf._replace(keys=keys, arm=leaf.arm * round(cmath.exp(1j * turn).real), is_outdoors=True)
