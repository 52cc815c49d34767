"""Lets rays and spheres meet the cars, people and helicopters out of doors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vkcity.gpu.device import lock
from vkcity.render.agents.movers import Agents

if TYPE_CHECKING:
    from vkcity.world.queries.searcher import Searcher


class Passers:
    """The first query at a new time builds an index of them all."""

    def __init__(self, agents: Sequence[Agents]) -> None:
        self._agents = agents
        self._built: tuple[float, Searcher] | None = None

    def searcher(self, time: float) -> "Searcher":
        from vkcity.world.queries.searcher import Searcher

        with lock:
            if not self._built or self._built[0] != time:
                self._built = time, Searcher([[own.batch_at(time) for own in self._agents]], None)
            return self._built[1]
