"""What a building needs to know of the pedestrians who come in at its street door."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Indices, Seeds
from vkcity.model.plane import Points, from_pairs
from vkcity.sim.pavements import StreetDoors
from vkcity.sim.timetables import Timetable, cycle_at
from vkcity.sim.waypoints import INDOORS
from vkcity.world.buildings.records import Buildings
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

SAME_PLACE = 0.1  # Metres.


class Visit(NamedTuple):
    """One errand's stay in a building. Its people are handed over INDOORS metres inside the door."""

    people: tuple[int, ...]  # Their ids,
    ahead: tuple[int, ...]  # and by how many signal cycles each is earlier than `enters`.
    enters: float  # The world's time.
    stay: float  # Seconds.
    cycles: int  # After which each comes again.
    phases: tuple[float, float]  # Of their gait, as they come in and as they leave.


class Visitors:
    """The visits of a timetable that `walk` made from these doors. `ids` has one for each follower.

    Nothing is worked out until a building asks.
    """

    def __init__(self, timetable: Timetable, doors: StreetDoors, buildings: Buildings, ids: Seeds) -> None:
        self._timetable, self._doors, self._ids = timetable, doors, ids
        self._buildings = buildings.records["id"][doors.building]

    def of(self, building_id: int) -> Sequence[Visit]:
        own = self._buildings == building_id
        if not own.any():
            return []
        inside, (arrivals, places) = (self._doors.point - self._doors.outward * INDOORS)[own][0], self._stays
        return [self._visit(key) for key in arrivals[np.abs(places - inside) < SAME_PLACE].tolist()]

    @cached_property
    def _stays(self) -> tuple[Indices, Points]:
        """Each key at which someone leaves sight, and where."""
        keys = self._timetable.keys
        shown = keys["pose"][:, 3] > 0
        arrivals = np.flatnonzero(shown[:-1] & ~shown[1:]) + 1
        return arrivals, from_pairs(keys["position"][arrivals, ::2])

    def _visit(self, arrival: int) -> Visit:
        keys, followers = self._timetable
        first = followers["first_key"][np.searchsorted(followers["first_key"], arrival, "right") - 1]
        party = slice(*np.searchsorted(followers["first_key"], (first, first + 1)))
        cycles, end = int(followers["cycles"][party.start]), first + followers["keys"][party.start]
        later = arrival + np.flatnonzero(keys["pose"][arrival:end, 3])
        comes, goes = keys[arrival], keys[later[0] if len(later) else first]
        return Visit(
            tuple(self._ids[party].tolist()),
            tuple((ahead + cycle_at(0)[0]) % cycles for ahead in followers["ahead"][party].tolist()),
            float(comes["time"]),
            (float(goes["time"]) - float(comes["time"])) % (cycles * SIGNAL_PERIOD),
            cycles,
            (float(comes["phase"]), float(goes["phase"])),
        )
