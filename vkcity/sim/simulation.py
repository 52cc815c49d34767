"""Where everything that moves in a world is at a time. It needs no renderer."""

import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Mask, Records
from vkcity.errors import InputError
from vkcity.model.instances import INSTANCE
from vkcity.model.rotations import headings_of
from vkcity.query.probes import one_sphere
from vkcity.scene.camera import Point
from vkcity.scene.keys import match_choice
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.balls import Ball
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules
from vkcity.sim.groups import AgentGroup
from vkcity.sim.indoors.life import Life
from vkcity.sim.models import AgentModels
from vkcity.sim.outdoors import plan_outdoors
from vkcity.sim.states import states_of
from vkcity.sim.timetables import AgentPlaces
from vkcity.sim.visits import Visit
from vkcity.util.hashing import derive
from vkcity.world.sources.city import CitySource
from vkcity.world.sources.source import WorldSource
from vkcity.world.sources.tiled import TiledCity
from vkcity.world.sun.path import TimeOfDay

if TYPE_CHECKING:
    from vkcity.sim.colliders import DynamicColliders

INSTANT = 1e-3  # Seconds over which a velocity is measured.
AGENT_KINDS = ("car", "person", "helicopter")
WIDEST_LISTING = 5_000.0  # Metres. All that lies within it has to be planned.
MOST_BALLS = 8


class Simulation:
    """Nothing is planned until it is asked for."""

    def __init__(self, source: WorldSource) -> None:
        self._source, scene = source, source.scene
        self.time = 0.0  # At which queries meet what moves.
        self.models = AgentModels(scene.traffic, source.materials)
        self.life = source.interiors and Life(source.interiors, scene, self.models, self._visits)
        if self.life:
            self.life.time_of_day = source.time_of_day(scene.sky)
        self.commuters: Commuters | None = None  # Outside the middle of a city that is made by tile.
        if isinstance(source, TiledCity):
            rules = Rules(int(derive(source.seed, "commuters")), scene.traffic, source.middle)
            self.commuters = Commuters(source.tiling, rules)
        self.balls: deque[Ball] = deque(maxlen=MOST_BALLS)
        self._throws = 0
        self._colliders: DynamicColliders | None = None

    @cached_property
    def groups(self) -> dict[str, AgentGroup]:
        """The agents out of doors that the world has from the start, by kind."""
        source = self._source
        return plan_outdoors(source, source.scene.traffic) if isinstance(source, CitySource) else {}

    @property
    def edits(self) -> int:
        """How many balls the user has thrown and buttons pressed."""
        return self._throws + (self.life.presses if self.life else 0)

    def add_ball(self, ball: Ball) -> None:
        self.balls.append(ball)
        self._throws += 1

    def seek(self, time: float, time_of_day: TimeOfDay | None = None) -> None:
        """Set the time for queries. The time of day decides who is indoors, and by default stays."""
        self.time = self._source.objects.time = checked_time(time)
        if self.life:
            self.life.time, self.life.time_of_day = self.time, time_of_day or self.life.time_of_day

    def counts(self) -> dict[str, int]:
        """How many agents `states` lists at time 0, by the names in `vkcity info`."""
        cars, people, flying = (len(self.positions(kind, 0.0, None, 0)) for kind in AGENT_KINDS)
        return {"cars": cars, "people": people, "helicopters": flying}

    def states(self, kind: str, time: float | None, near: ArrayLike | None, radius: float) -> Records:
        """See `World.agent_states`."""
        time, parts = self.time if time is None else checked_time(time), []
        kind, groups, is_near = self._listing(kind, near, radius)
        for group in groups:
            places = group.places(time)
            velocities = (group.places(time + INSTANT).positions - places.positions) / INSTANT
            parts.append(states_of(group.instances, places, velocities)[group.listed(places)])
        now, soon = (self._residents(kind, at) for at in (time, time + INSTANT))
        places = AgentPlaces(now["position"], headings_of(now), np.zeros(len(now)), np.ones(len(now), bool))
        found = np.concatenate(
            [*parts, states_of(now, places, (soon["position"] - now["position"]) / INSTANT)]
        )
        return found[is_near(found["position"])]

    def positions(self, kind: str, time: float, near: ArrayLike | None, radius: float) -> Floats:
        """The positions of `states` alone, in half the time."""
        kind, groups, is_near = self._listing(kind, near, radius)
        outdoors = [(places := each.places(time)).positions[each.listed(places)] for each in groups]
        found = np.concatenate([*outdoors, self._residents(kind, time)["position"]])
        return found[is_near(found)]

    def colliders(self) -> "DynamicColliders | None":
        """The index of the agents out of doors at `time`. None if there are none."""
        if (self.groups or self.commuters) and not (self._colliders and self._colliders.time == self.time):
            from vkcity.sim.colliders import DynamicColliders

            most = math.inf if self.commuters else len(self.groups)
            self._colliders = DynamicColliders(self._in_reach, self.time, most, self.models.materials)
        return self._colliders

    def cars_near(self, point: Point, radius: float) -> Records:
        """Instances of the moving cars within `radius` metres of a point at `time`. May include others."""
        found = [
            group.placed_near(self.time, point, radius) for group in self._groups_near("car", point, radius)
        ]
        return found[0] if len(found) == 1 else np.concatenate([np.zeros(0, INSTANCE), *found])

    def _listing(
        self, kind: str, near: ArrayLike | None, radius: float
    ) -> tuple[str, list[AgentGroup], Callable[[Floats], Mask | slice]]:
        """The kind as it is spelt here, the groups to list, and which of their positions to keep."""
        if not (chosen := match_choice(kind, AGENT_KINDS)):
            raise InputError(
                f"There are no agents of the kind {kind!r}. The kinds are: {', '.join(AGENT_KINDS)}."
            )
        if near is None:
            return chosen, [self.groups[chosen]] if chosen in self.groups else [], lambda _: slice(None)
        centre, radius = _checked_sphere(near, radius)
        groups = self._groups_near(chosen, centre, radius)
        return chosen, groups, lambda positions: np.linalg.norm(positions - centre, axis=1) <= radius

    def _groups_near(self, kind: str, point: Point, radius: float) -> list[AgentGroup]:
        own = self.groups.get(kind)
        commuting = self.commuters.groups_near(kind, point, radius) if self.commuters else []
        return [own, *commuting] if own and own.gap_from(point) <= radius else [*commuting]

    def _in_reach(self, point: Point, reach: float, slack: float) -> Iterator[tuple[AgentGroup, AgentModel]]:
        """The groups that a probe may meet. Commuters are planned only as far as the standard lens sees."""
        for kind in self.commuters.kinds if self.commuters else self.groups:
            model = self.models.of(kind)
            within = min(reach, model.levels[-1].until) if self.commuters else reach
            for group in self._groups_near(kind, point, within + slack):
                yield group, model

    def _residents(self, kind: str, time: float) -> Records:
        """The instances of the landmark's people. To list those of every building would furnish the city."""
        landmark, has_rooms = self._source.landmark, self._source.scene.interiors.radius
        if kind == "person" and self.life and has_rooms and landmark is not None:
            return self.life.residents(landmark, time)
        return np.zeros(0, INSTANCE)

    def _visits(self, building: int, building_id: int) -> list[Visit]:
        """The visits of the pedestrians who come in at a building's street door."""
        groups = self.groups.get("person"), self.commuters and self.commuters.pedestrians_of(building)
        visitors = (group.visitors for group in groups if group)
        return sorted(visit for each in visitors if each for visit in each.of(building_id))


def checked_time(time: float) -> float:
    if not isinstance(time, (float, numbers.Real)) or not math.isfinite(time):
        raise InputError(f"The time must be a number of seconds, not {time!r}.")
    return float(time)


def _checked_sphere(centre: ArrayLike, radius: float) -> tuple[Point, float]:
    sphere = one_sphere(centre, radius)[0]
    (x, y, z), radius = sphere["origin"].tolist(), float(sphere["reach"])
    if radius > WIDEST_LISTING:
        raise InputError(
            f"Agents are listed within at most {WIDEST_LISTING:,.0f} m of a point, not {radius:,.0f}."
        )
    return (x, y, z), radius
