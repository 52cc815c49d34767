"""The life in a world's buildings. Until a building is asked about, it has imported and made nothing."""

import bisect
import math
import numbers
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Label
from vkcity.world.sources.city import CityWorld
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.sim.indoors.lifts import Lift, LiftState
    from vkcity.sim.indoors.premises import Premises
    from vkcity.sim.visits import Visit, Visitors

KEPT_BUILDINGS = 48
LATEST = 1e9  # Seconds.
CARRIED = (-0.3, 2.0)  # Feet this far above a car's floor go with it.


class Life:
    """Making one brings a world to life. Buildings go by their index, as in `world.interiors`."""

    def __init__(self, world: World) -> None:
        if not world.interiors:
            raise InputError("Nobody lives in this scene: it has no interiors.")
        self._scene, self._interiors = world.scene, world.interiors
        self.time, self.hour = world.time, world.scene.sky.hour  # Rays meet instances as they are then.
        self.presses = 0
        self.welcomes = 0  # Grows whenever the visits of a building that was made change.
        self._world, self._sources = world, dict[Hashable, Callable[[int], Sequence["Visit"]]]()
        self._lifts: dict[int, list[Lift]] = {}  # For ever where they were pressed.
        self._premises: OrderedDict[tuple[int, float], Premises] = OrderedDict()
        self._interiors.life = self
        self._interiors.edits += 1

    @staticmethod
    def of(world: World) -> "Life":
        life = world.interiors and world.interiors.life
        return life if isinstance(life, Life) else Life(world)

    @cached_property
    def figures(self) -> list[Level]:
        from vkcity.sim.models import people

        return list(people(np.ones(1, np.uint32), self._scene.traffic.person_model).levels)

    def welcome(self, key: Hashable, visits: "Callable[[int], Sequence[Visit]] | None") -> None:
        """Open the street doors to more pedestrians, or with None take those of a key away again.

        `visits` is given a building's id. It must be here before any frame that shows that building's inside.
        """
        changed = [source for source in (self._sources.pop(key, None), visits) if source]
        if visits:
            self._sources[key] = visits
        stale = [own for own, made in self._premises.items() if any(source(made.id) for source in changed)]
        for own in stale:
            del self._premises[own]
        self.welcomes += bool(stale)

    def visits(self, building: int) -> "list[Visit]":
        """Of the world's own pedestrians, and of all that were made welcome."""
        sources = [*self._sources.values(), *([self._visitors.of] if self._visitors else [])]
        own = int(self._interiors.record(building)["id"])
        return sorted(visit for source in sources for visit in source(own))

    @cached_property
    def _visitors(self) -> "Visitors | None":
        from vkcity.sim.outdoors import visitors_of

        return visitors_of(self._world)

    def lifts(self, building: int) -> "list[Lift]":
        if building not in self._lifts:
            from vkcity.sim.indoors.lifts import lifts_of

            self._lifts[building] = lifts_of(self._interiors.plan(building))
        return self._lifts[building]

    def premises(self, building: int) -> "Premises":
        if (key := (building, self.hour)) not in self._premises:
            from vkcity.sim.indoors.premises import Premises

            has_people = self._scene.traffic.people != 0
            self._premises[key] = Premises(
                self._interiors, building, self.lifts(building), self.hour, has_people, self.visits(building)
            )
            if len(self._premises) > KEPT_BUILDINGS:
                self._premises.popitem(last=False)
                kept = {building for building, _ in self._premises}
                pressed = {
                    number for number, lifts in self._lifts.items() if any(lift.presses for lift in lifts)
                }
                self._lifts = {number: self._lifts[number] for number in kept | pressed}
        self._premises.move_to_end(key)
        return self._premises[key]

    def states(self, building: int, time: float | None = None) -> "list[LiftState]":
        """Of each of a building's lifts."""
        time = self._checked(time)
        round_ = self.premises(building).rounds.at(time)
        return [run.state((time - round_.start) % round_.period) for run in round_.runs]

    def people(
        self, building: int, time: float | None = None
    ) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        """The ids of all who belong to a building, ascending, and their places. Pedestrians do not."""
        from vkcity.sim.indoors.models import GUESTS
        from vkcity.sim.indoors.premises import CrowdDetail
        from vkcity.sim.indoors.tracks import Cast

        time, premises = self._checked(time), self.premises(building)
        round_, floors = premises.rounds.at(time), [*self._interiors.plan(building).floors, None]
        cast = Cast.join(
            part for n in floors for part in premises.company(n, round_, CrowdDetail(plates=False))
        )
        placed = cast.at(time)
        rows = np.flatnonzero((cast.actors["label"] == Label.PERSON) & (placed.looks[:, 0] < GUESTS))
        rows = rows[np.argsort(placed.looks[rows, 2], kind="stable")]
        ids, first = np.unique(cast.actors["id"][rows], return_index=True)
        return ids, placed.position[rows[first]]

    def is_button(self, instance: int) -> bool:
        return self._find(instance) is not None

    def press(self, instance: int, time: float | None = None) -> None:
        """Press the button that has this id in `Frame.instance`."""
        from vkcity.sim.indoors.dispatch import Call

        if not (found := self._find(instance)):
            raise InputError(
                f"{instance!r} is not the id of a lift's button. Try lift.button(floor, inside)."
            )
        lift, floor, inside = found
        bisect.insort(lift.presses, Call(self._checked(time), floor, inside))
        self.presses += 1

    def carried(self, feet: NDArray[np.float64], since: float) -> float:
        """How far a lift has raised someone who stood there at an earlier time."""
        for building in self._interiors.nearby(feet, 1.0):
            for number, lift in enumerate(self.lifts(building)):
                if lift.holds(feet):
                    before, now = (self.states(building, time)[number].height for time in (since, self.time))
                    return (now - before) * (CARRIED[0] < feet[1] - before < CARRIED[1])
        return 0.0

    def batches(self, building: int, floor: int) -> list[Batch]:
        """What rays meet in one storey now."""
        from vkcity.sim.indoors.solids import storey_batches

        return storey_batches(self, self._interiors.plan(building), building, floor)

    def _find(self, instance: int) -> "tuple[Lift, int, bool] | None":
        for lift in (lift for lifts in self._lifts.values() for lift in lifts):
            for inside, ids in enumerate(lift.buttons):
                if isinstance(instance, numbers.Integral) and instance in ids:
                    return lift, lift.floors[ids.index(int(instance))], bool(inside)
        return None

    def _checked(self, time: float | None) -> float:
        if time is not None and not (isinstance(time, numbers.Real) and math.fabs(time) < LATEST):
            raise InputError(f"The time must be a number of seconds, not {time!r}.")
        return self.time if time is None else float(time)


def listed_building(world: World) -> int | None:
    """The one whose people `Renderer.agents` lists: the landmark. To list all would plan every building."""
    return world.landmark if isinstance(world, CityWorld) and world.scene.interiors.radius else None
