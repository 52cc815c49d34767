"""Places the agents that a world has from the start, in a fixed order and number."""

from contextlib import ExitStack
from functools import cached_property

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer
from vkcity.model.instances import Level
from vkcity.render.context import FrameContext
from vkcity.render.features.agents.placing import Placer
from vkcity.render.gpu_scene import GpuScene
from vkcity.sim.groups import AgentGroup, SteppedCars, TimetabledGroup
from vkcity.sim.layouts import GROUP_SIZE
from vkcity.sim.timetables import cycle_at
from vkcity.sim.traffic import step_at

WAKING = 4_000.0  # Metres. Within this of the stepped cars, frames with a budget keep stepping them unseen.


class GroupPlacer(Placer):
    def __init__(
        self, kind: str, levels: list[Level], scene: GpuScene, cleanup: ExitStack, group: AgentGroup
    ) -> None:
        super().__init__(kind, levels, scene, cleanup, -(-len(group.instances) // GROUP_SIZE))
        self._choose_among(squads := self._store_group(("group", kind), group))
        self.group, self.first = group, int(squads.records["first_instance"][0])
        self._count = len(group.instances)


class CarPlacer(GroupPlacer):
    def __init__(self, levels: list[Level], scene: GpuScene, cleanup: ExitStack, cars: SteppedCars) -> None:
        super().__init__("car", levels, scene, cleanup, cars)
        self.traffic = cleanup.enter_context(cars.on(scene.device))

    def add_passes(self, graph: FrameGraph) -> None:
        self.traffic.add_steps(graph)
        self._add_placing(graph, "agents/place_cars", self.traffic.bindings)

    def update(self, context: FrameContext) -> None:
        step, since = step_at(context.time)
        if self.placed:
            self.traffic.aim(step)
        elif context.is_budgeted and self.group.gap_from(context.culled_for.eye) < WAKING:
            self.traffic.approach(step)
        self._aim(step, since)


class FollowerPlacer(GroupPlacer):
    group: TimetabledGroup

    @cached_property
    def _tables(self) -> dict[str, Buffer]:
        return dict(zip(("Keys", "Followers"), map(self._upload, self.group.tables), strict=True))

    def add_passes(self, graph: FrameGraph) -> None:
        self._add_placing(graph, "agents/follow", self._tables)

    def update(self, context: FrameContext) -> None:
        self._aim(*cycle_at(context.time))
