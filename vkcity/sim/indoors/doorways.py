"""The doors that people use on one floor: whose turn it is at each, and the leaves that swing for them."""

import cmath
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vkcity.sim.indoors import fittings, models
from vkcity.sim.indoors.lifts import Run, merged, shafts_of
from vkcity.sim.indoors.tracks import Actor, Key, turned_to
from vkcity.world.furnished import Floor
from vkcity.world.interior import STREET_DOOR, door_batches, door_id
from vkcity.world.interior.leaves import street_faces

SWING = 0.9  # Seconds.
HELD = 1.1  # Seconds before and after someone passes for which a door is wide open.
TURN = 2.2  # Seconds for which one person has a doorway to themselves.


class Doorways:
    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self.passes: dict[int, list[float]] = defaultdict(list)  # By the door's number.

    def crossings(self, way: Sequence[complex]) -> list[tuple[float, int]]:
        """How many metres along a way each door is."""
        found, covered = [], 0.0
        doors = [(n, door) for n, door in enumerate(self._floor.layout.doors) if self._floor.busy_doors[n]]
        for start, end in pairwise(way):
            a, b = (start.real, start.imag), (end.real, end.imag)
            for number, door in doors:
                axis, at = door.wall[:2]
                if (a[1 - axis] < at) != (b[1 - axis] < at):
                    share = (at - a[1 - axis]) / (b[1 - axis] - a[1 - axis])
                    if door.low < a[axis] + share * (b[axis] - a[axis]) < door.high:
                        found.append((covered + share * abs(end - start), number))
            covered += abs(end - start)
        return sorted(found)

    def next_free(self, door: int, time: float) -> float:
        for other in sorted(self.passes[door]):
            if abs(other - time) < TURN:
                time = other + TURN
        return time

    def actors(self, runs: Sequence[Run], opened: dict[int, bool]) -> list[Actor]:
        """Every busy door. One that stands open stays so, and the others shut again."""
        plan, number, layout = self._floor.plan, self._floor.number, self._floor.layout
        ids = dict(
            enumerate(door_id(plan, number, np.arange(STREET_DOOR, len(layout.doors))).tolist(), STREET_DOOR)
        )
        busy = {id_: door for door, id_ in ids.items() if door == STREET_DOOR or self._floor.busy_doors[door]}
        found, shafts = [], shafts_of(layout)
        for run in runs:
            if number in run.lift.floors:
                del busy[door := ids[shafts[run.lift.shaft]]]
                found += fittings.sliding_doors(run, number, door)
        resting, swung = (
            door_batches(plan, [number], state)[0].things for state in (opened, dict.fromkeys(busy, True))
        )
        skins = iter(street_faces(plan, opened) if layout.entrance else ())
        for row in np.flatnonzero(np.isin(resting["id"], list(busy))).tolist():
            door = busy[int(resting["id"][row])]
            found.append(leaf := self._leaf(resting[row], swung[row], self.passes[door]))
            if door == STREET_DOOR and (skin := next(skins, None)) is not None:
                found.append(_skin(leaf, skin))
        return found

    def _leaf(self, resting: np.void, swung: np.void, passes: Sequence[float]) -> Actor:
        arm = float(resting["size"][0]) / 2
        rest, wide = (_at_hinge(thing, arm) for thing in (resting, swung))
        wide, keys = wide._replace(angle=turned_to(rest.angle, complex(*swung["axis"]))), [rest]
        if rest != wide:
            for start, end in merged([(time - HELD - SWING, time + HELD + SWING) for time in passes]):
                turns = (rest, start), (wide, start + SWING), (wide, end - SWING), (rest, end)
                keys += [key._replace(time=time) for key, time in turns]
        return Actor(
            keys, resting["size"].tolist(), resting["id"], resting["label"], resting["paint"][1], arm
        )


def _at_hinge(leaf: np.void, arm: float) -> Key:
    (x, y, z), axis = leaf["position"].tolist(), complex(*leaf["axis"])
    looks = {"mesh": models.LEAVES + int(leaf["mesh"]), "paint": int(leaf["paint"][0])}
    return Key(0, x - arm * axis.real, y, z - arm * axis.imag, cmath.phase(axis))._replace(**looks)


def _skin(leaf: Actor, skin: NDArray[np.void] | np.void) -> Actor:
    """The outside of a street leaf, which is lit as outdoors. It may face the other way."""
    turn = turned_to(leaf.keys[0].angle, complex(*skin["axis"])) - leaf.keys[0].angle
    mesh, colour = models.FACES + int(skin["mesh"]), int(skin["paint"][0])
    keys = [key._replace(angle=key.angle + turn, mesh=mesh, paint=colour) for key in leaf.keys]
    return leaf._replace(keys=keys, arm=leaf.arm * round(cmath.exp(1j * turn).real), is_outdoors=True)
