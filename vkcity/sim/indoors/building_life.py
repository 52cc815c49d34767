"""One building's life at one hour, as tables of tracks that are made a floor at a time."""

from collections.abc import Sequence
from enum import IntEnum
from functools import partial

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Batch, building_index_of
from vkcity.model.materials import Label
from vkcity.sim.agent_model import AgentModel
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
from vkcity.util.stepwise import Steps, Task
from vkcity.world.interiors.cache import Interiors
from vkcity.world.lighting.switches import lit_by_habit
from vkcity.world.sun.path import TimeOfDay


class Content(IntEnum):
    """What a table of tracks holds. Lifts' cars count as on floor 0."""

    DOORS = 0  # A floor's busy doors, and guests as far as the doorstep.
    PEOPLE = 1  # Those doors, and everyone on the floor.
    PLATES = 2  # The lifts' buttons and displays on its landing.
    CARS = 3
    CARS_WITH_PLATES = 4

    @property
    def has_doors(self) -> bool:
        """Whether it depends on the doors that the user has opened."""
        return self <= Content.PEOPLE


class BuildingLife:
    def __init__(
        self,
        interiors: Interiors,
        building: int,
        lifts: list[Lift],
        time_of_day: TimeOfDay,
        has_people: bool,
        visits: Sequence[Visit],
    ) -> None:
        self._interiors, self._building, self._has_people = interiors, building, has_people
        self._hour, self._is_night = time_of_day.hour, time_of_day.is_night
        self.lifts = lifts
        self.rounds = IndoorTimetable(interiors.plan(building), lifts, self._hour, has_people)
        self.id, self.visits = interiors.plan(building).id, visits
        self._residents: dict[int, Task[Residents]] = {}
        self._tables: dict[tuple[int, Content], tuple[object, Task[TrackTable]]] = {}

    def residents(self, number: int) -> Task[Residents]:
        """The task that finds a floor's people and their paths."""
        return self._residents.setdefault(number, Task(partial(self._find_residents, number)))

    def tracks(self, number: int, round_: Round, content: Content) -> Task[TrackTable]:
        """The task that makes some tracks of a floor. It is a new one after an edit that may change them."""
        state = round_, content.has_doors and self._interiors.floor(self._building, number).door_states
        if self._tables.get((number, content), (None,))[0] != state:
            self._tables[number, content] = state, Task(partial(self._make, number, round_, content))
        return self._tables[number, content][1]

    def people(self, time: float) -> Records:
        """An instance for each resident, in the order of their ids. Guests are left out."""
        round_, floors = self.rounds.at(time), self._interiors.plan(self._building).floors
        parts = [*((number, Content.PEOPLE) for number in floors), (0, Content.CARS)]
        table = TrackTable.join(self.tracks(number, round_, content).result() for number, content in parts)
        placed = table.at(time)
        rows = np.flatnonzero((table.tracks["label"] == Label.PERSON) & (placed.looks[:, 0] < GUESTS))
        rows = rows[np.argsort(placed.looks[rows, 2], kind="stable")]
        return table.instances(placed)[rows[np.unique(table.tracks["id"][rows], return_index=True)[1]]]

    def solids(self, floor: int, time: float, figures: AgentModel) -> list[Batch]:
        """The people, busy doors and lifts of one storey at a time, for rays and spheres."""
        round_, plan = self.rounds.at(time), self._interiors.plan(self._building)
        parts = (floor, Content.PEOPLE), (floor, Content.PLATES), (0, Content.CARS_WITH_PLATES)
        tables = (self.tracks(number, round_, content).result() for number, content in parts)
        return storey_batches(tables, time, plan.level(floor), plan.floor_height, figures)

    def _find_residents(self, number: int) -> Steps[Residents]:
        residents = Residents(self._interiors.floor(self._building, number), self._hour)
        if self._has_people and number >= 0:
            lit = (
                lit_by_habit(self._interiors, self._building, number, night=True).on
                if self._is_night
                else None
            )
            yield from residents.plan(self.rounds.usual.runs, lit, bool(self.visits) and number == 0)
        return residents

    def _make(self, number: int, round_: Round, content: Content) -> Steps[TrackTable]:
        if content.has_doors:
            return (yield from self._make_floor(number, round_, content is Content.PEOPLE))
        tracks: list[Track] = []
        for run in round_.runs:
            if content is not Content.PLATES:
                tracks += fittings.car(run, content is Content.CARS_WITH_PLATES)
                yield
            elif number in run.lift.floors:
                tracks += fittings.landing_plates(run, number)
        return self._table(tracks, round_)

    def _make_floor(self, number: int, round_: Round, with_people: bool) -> Steps[TrackTable]:
        floor = self._interiors.floor(self._building, number)
        crowd, tracks, visiting = Crowd(Doorways(floor)), [], []
        residents = (yield from self.residents(number).run()) if with_people else None
        if self.visits and (entrance := floor.layout.entrance):
            route = (residents and residents.route) or to_doorstep(entrance)
            visiting = yield from guests(floor, self.visits, route, round_, crowd)
        if residents:
            tracks = person_tracks((yield from gaits(residents, round_, crowd)))
            yield
        tracks += crowd.doorways.tracks(round_.runs, self._interiors.opened)
        # What moves comes first, so that a frame rewrites one short stretch.
        return TrackTable.join(
            [*visiting, self._table(sorted(tracks, key=lambda own: len(own.keys) == 1), round_)]
        )

    def _table(self, tracks: list[Track], round_: Round) -> TrackTable:
        return TrackTable.of(tracks, building_index_of(self._building), round_.start, round_.period)
