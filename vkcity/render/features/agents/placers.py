"""Places the agents that a world has from the start, in a fixed order and number."""

from contextlib import ExitStack
from functools import cached_property

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.cars.fleet import Fleet
from vkcity.sim.groups import AgentGroup
from vkcity.sim.layouts import GROUP_SIZE
from vkcity.sim.timetables import Timetable

# For each kind of tables, its kernel and the bindings of its arrays.
KERNELS: dict[type, tuple[str, tuple[str, ...]]] = {
    Fleet: ("agents/place_cars", ("Pieces", "Legs", "Motions", "Followers")),
    Timetable: ("agents/follow", ("Keys", "Followers")),
}


class GroupPlacer(Placer):
    def __init__(
        self, kind: str, model: AgentModel, scene: GpuScene, cleanup: ExitStack, group: AgentGroup
    ) -> None:
        super().__init__(kind, model, scene, cleanup, -(-len(group.instances) // GROUP_SIZE))
        self._choose_among(squads := self._store_group(("group", kind), group))
        self.group, self.first = group, int(squads.records["first_instance"][0])
        self._kernel, self._bindings = KERNELS[type(group.tables)]

    @cached_property
    def _tables(self) -> dict[str, Buffer]:
        return dict(zip(self._bindings, map(self._upload, self.group.tables), strict=True))

    def add_passes(self, graph: FrameGraph) -> None:
        self._add_placing(graph, self._kernel, self._tables)
