"""The life in a world's buildings. Until a building is asked about, it has imported and made nothing."""

import bisect
import math
import numbers
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Records
from vkcity.errors import InputError
from vkcity.model.instances import Batch
from vkcity.scene.settings import Scene
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.indoors.dispatch import Call
from vkcity.sim.models import AgentModels
from vkcity.sim.visits import Visit
from vkcity.world.interiors.cache import Interiors
from vkcity.world.sun.path import SunPath, TimeOfDay

if TYPE_CHECKING:
    from vkcity.sim.indoors.building_life import BuildingLife
    from vkcity.sim.indoors.lifts import Lift, LiftState

KEPT_BUILDINGS = 48
LATEST = 1e9  # Seconds.
CARRIED = (-0.3, 2.0)  # Feet this far above a car's floor go with it.


class Life:
    """People and lifts indoors. A building is given by its number, as in `world.interiors`."""

    def __init__(
        self,
        interiors: Interiors,
        scene: Scene,
        models: AgentModels,
        visits: Callable[[int, int], list[Visit]],
    ) -> None:
        """`visits` takes a building's number and id."""
        self._interiors, self._models, self._visits = interiors, models, visits
        self._has_people = scene.traffic.people != 0
        # Rays meet people and lifts as they are then.
        self.time, self.time_of_day = 0.0, SunPath().at(scene.sky.hour)
        self.presses = 0
        self._lifts: OrderedDict[int, list[Lift]] = OrderedDict()  # Those with presses are never evicted.
        self._building_life: OrderedDict[tuple[int, TimeOfDay], BuildingLife] = OrderedDict()
        interiors.life = self

    @staticmethod
    def of(world: Any) -> "Life":
        """The life of a `vkcity.World`. Raises InputError if it has no interiors."""
        if not world.simulation.life:
            raise InputError("Nobody lives in this scene: it has no interiors.")
        return world.simulation.life

    @property
    def figures(self) -> AgentModel:
        return self._models.of("person")

    def visits(self, building: int) -> list[Visit]:
        """The visits of the pedestrians who come in at a building's street door."""
        return self._visits(building, int(self._interiors.record(building)["id"]))

    def lifts(self, building: int) -> "list[Lift]":
        if building not in self._lifts:
            from vkcity.sim.indoors.lifts import lifts_of

            self._lifts[building] = lifts_of(self._interiors.plan(building))
            kept = {building for building, _ in self._building_life}
            for old in list(self._lifts)[:-KEPT_BUILDINGS]:
                if old not in kept and not any(lift.presses for lift in self._lifts[old]):
                    del self._lifts[old]
        self._lifts.move_to_end(building)
        return self._lifts[building]

    def building_life(self, building: int, time_of_day: TimeOfDay | None = None) -> "BuildingLife":
        if (key := (building, time_of_day or self.time_of_day)) not in self._building_life:
            from vkcity.sim.indoors.building_life import BuildingLife

            lifts, visits = self.lifts(building), self.visits(building)
            made = BuildingLife(self._interiors, building, lifts, key[1], self._has_people, visits)
            self._building_life[key] = made
            if len(self._building_life) > KEPT_BUILDINGS:
                self._building_life.popitem(last=False)
        self._building_life.move_to_end(key)
        return self._building_life[key]

    def states(self, building: int, time: float | None = None) -> "list[LiftState]":
        """The state of each of a building's lifts at a time in seconds, by default now."""
        time = self._checked(time)
        round_ = self.building_life(building).rounds.at(time)
        return [run.state((time - round_.start) % round_.period) for run in round_.runs]

    def people(self, building: int, time: float | None = None) -> tuple[NDArray[np.uint32], Floats]:
        """The ids of a building's residents, ascending, and their N x 3 positions. Visitors are left out."""
        found = self.residents(building, time)
        return found["id"], found["position"]

    def residents(self, building: int, time: float | None = None) -> Records:
        """The people that `people` gives, as instances."""
        return self.building_life(building).people(self._checked(time))

    def is_button(self, instance: int) -> bool:
        return self._find(instance) is not None

    def press(self, instance: int, time: float | None = None) -> None:
        """Press the button that has this id in `Frame.instance`."""
        if not (found := self._find(instance)):
            advice = "Try lift.button(floor, inside)."
            raise InputError(f"{instance!r} is not the id of a lift's button. {advice}")
        lift, floor, inside = found
        bisect.insort(lift.presses, Call(self._checked(time), floor, inside))
        self.presses += 1

    def carried(self, feet: Floats, since: float) -> float:
        """The metres by which a lift has raised someone who stood at `feet` at the time `since`."""
        for building in self._interiors.nearby(feet, 1.0):
            for number, lift in enumerate(self.lifts(building)):
                if lift.holds(feet):
                    before, now = (self.states(building, time)[number].height for time in (since, self.time))
                    return (now - before) * (CARRIED[0] < feet[1] - before < CARRIED[1])
        return 0.0

    def batches(self, building: int, floor: int) -> list[Batch]:
        """The people, busy doors and lifts of one storey as they are now, for rays and spheres."""
        return self.building_life(building).solids(floor, self.time, self.figures)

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
