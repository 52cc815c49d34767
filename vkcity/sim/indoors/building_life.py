"""One building's life at one hour, as tables of tracks that are made a floor at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Batch, Level, building_index_of
from vkcity.model.materials import Label
from vkcity.sim.indoors import fittings
from vkcity.sim.indoors.crowd import Crowd
from vkcity.sim.indoors.doorways import Doorways
from vkcity.sim.indoors.gait import person_tracks
from vkcity.sim.indoors.guests import guests
from vkcity.sim.indoors.lifts import Lift
from vkcity.sim.indoors.models import GUESTS
from vkcity.sim.indoors.residents import Residents
from vkcity.sim.indoors.rounds import IndoorTimetable, Round
from vkcity.sim.indoors.routes import to_doorstep
from vkcity.sim.indoors.solids import storey_batches
from vkcity.sim.indoors.timing import gaits
from vkcity.sim.indoors.tracks import Track, TrackTable
from vkcity.sim.visits import Visit
from vkcity.util.stepwise import Steps
from vkcity.world.buildings.habits import is_night
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.lighting.switches import lit_by_habit


class CrowdDetail(NamedTuple):
    people: bool = True
    plates: bool = True  # The lifts' buttons and displays.


class FloorTracks(NamedTuple):
    """The tracks of a floor, or of the lifts' cars: those with one key, and those that move."""

    still: TrackTable
    moving: TrackTable


class BuildingLife:
    def __init__(
        self,
        interiors: Interiors,
        building: int,
        lifts: list[Lift],
        hour: float,
        has_people: bool,
        visits: Sequence[Visit],
    ) -> None:
        self._interiors, self._building, self._hour, self._has_people = interiors, building, hour, has_people
        self.lifts, self.rounds = lifts, IndoorTimetable(interiors.plan(building), lifts, hour, has_people)
        self.id, self.visits = interiors.plan(building).id, visits
        self._residents: dict[int, Residents] = {}
        self._planning: dict[int, Iterator[None]] = {}
        self._made: dict[tuple[int | None, CrowdDetail], tuple[object, FloorTracks]] = {}

    def plan(self, number: int) -> Iterator[None]:
        """Find a floor's people and their paths. Yields between steps, and resumes if called again."""
        if number not in self._residents:
            floor = self._interiors.floor(self._building, number)
            self._residents[number] = residents = Residents(floor, self._hour)
            if self._has_people and number >= 0:
                lit = lit_by_habit(self._interiors, self._building, number, night=True).on
                lit |= not is_night(self._hour)
                has_guests = bool(self.visits) and number == 0
                self._planning[number] = residents.plan(self.rounds.at(0).runs, lit.tolist(), has_guests)
        for _ in self._planning.get(number, ()):  # Not `yield from`, which would close it with this one.
            yield
        self._planning.pop(number, None)

    def residents(self, number: int) -> Residents:
        list(self.plan(number))
        return self._residents[number]

    def floor_tracks(self, number: int | None, round_: Round, detail: CrowdDetail) -> FloorTracks:
        """The tracks of a floor, or with None those of the lifts' cars."""
        list(self.make(number, round_, detail))
        return self._made[number, detail][1]

    def people(self, time: float) -> Records:
        """An instance for each resident, in the order of their ids. Guests are left out."""
        round_, floors = self.rounds.at(time), [*self._interiors.plan(self._building).floors, None]
        table = TrackTable.join(
            part for n in floors for part in self.floor_tracks(n, round_, CrowdDetail(plates=False))
        )
        placed = table.at(time)
        rows = np.flatnonzero((table.tracks["label"] == Label.PERSON) & (placed.looks[:, 0] < GUESTS))
        rows = rows[np.argsort(placed.looks[rows, 2], kind="stable")]
        return table.instances(placed)[rows[np.unique(table.tracks["id"][rows], return_index=True)[1]]]

    def solids(self, floor: int, time: float, figures: list[Level]) -> list[Batch]:
        """The people, busy doors and lifts of one storey at a time, for rays and spheres."""
        round_, plan = self.rounds.at(time), self._interiors.plan(self._building)
        tables = (
            *self.floor_tracks(floor, round_, CrowdDetail()),
            self.floor_tracks(None, round_, CrowdDetail()).moving,
        )
        return storey_batches(tables, time, plan.level(floor), plan.floor_height, figures)

    def make(self, number: int | None, round_: Round, detail: CrowdDetail) -> Iterator[None]:
        """Build and cache what `floor_tracks` returns. Yields between steps."""
        floor = None if number is None else self._interiors.floor(self._building, number)
        state = round_, floor and floor.door_states
        if self._made.get((number, detail), (None,))[0] == state:
            return
        visiting: list[TrackTable] = []
        if floor:
            crowd = Crowd(Doorways(floor))
            if detail.people:
                yield from self.plan(floor.number)
            if self.visits and (entrance := floor.layout.entrance):
                route = (detail.people and self.residents(floor.number).route) or to_doorstep(entrance)
                visiting = yield from guests(floor, self.visits, route, round_, crowd)
            tracks = yield from self._tracks(floor, round_, detail, crowd)
            still, moving = ([a for a in tracks if (len(a.keys) > 1) == moves] for moves in (False, True))
        else:
            still, moving = [], []
            for run in round_.runs:
                moving += fittings.car(run, detail.plates)
                yield
        index = building_index_of(self._building)
        tables = [TrackTable.of(part, index, round_.start, round_.period) for part in (still, moving)]
        self._made[number, detail] = state, FloorTracks(tables[0], TrackTable.join([tables[1], *visiting]))
        yield

    def _tracks(self, floor: Floor, round_: Round, detail: CrowdDetail, crowd: Crowd) -> Steps[list[Track]]:
        tracks = []
        if detail.people:
            walks = yield from gaits(self.residents(floor.number), round_, crowd)
            tracks += person_tracks(walks)
            yield
        for run in round_.runs:
            if detail.plates and floor.number in run.lift.floors:
                tracks += fittings.landing_plates(run, floor.number)
        tracks += crowd.doorways.tracks(round_.runs, self._interiors.opened)
        yield
        return tracks
