"""Cars, pedestrians and helicopters: kernels place them in the page of moving instances before culling."""

from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.agents.commuters import CommuterStreamer
from vkcity.render.features.agents.outdoor_crowd import LIGHTS_UNTIL, OutdoorCrowd
from vkcity.render.features.agents.placers import GroupPlacer
from vkcity.render.features.agents.placing import Placer
from vkcity.render.features.tiles.feature import Tiles
from vkcity.world.sources.city import CitySource


class Agents(RenderFeature):
    draws_flat = True

    def open(self) -> None:
        self.placers: list[Placer] = []
        self._crowds: list[OutdoorCrowd] = []
        self._streamer: CommuterStreamer | None = None
        source, traffic = self.world.source, self.world.scene.traffic
        if isinstance(source, CitySource) and source.roads and (traffic.cars, traffic.people) != (0, 0):
            self.scene.moving_page()  # Shading's pipelines depend on it, and may be started before `load`.

    def load(self) -> None:
        simulation, tiles, owner = self.world.simulation, self.features.get(Tiles), (self.scene, self.closing)
        model, commuters = simulation.models.of, simulation.commuters
        for kind, group in simulation.groups.items():
            self.placers.append(GroupPlacer(kind, model(kind), *owner, group))
        for placer in self.placers if commuters else ():
            placer.lights_until = min(placer.lights_until, LIGHTS_UNTIL)
        kinds = commuters.kinds if commuters else ()
        self._crowds = [OutdoorCrowd(kind, model(kind), *owner) for kind in kinds]
        self.placers += self._crowds
        if commuters and tiles and self._crowds:
            self._streamer = CommuterStreamer(commuters, self._crowds, tiles.workers)

    def stream(self, context: FrameContext) -> bool:
        is_done = not self._streamer or self._streamer.stream(context)
        for placer in self.placers:
            placer.choose(context)
        return is_done

    @property
    def variant(self) -> list:
        return [pool.buffer for crowd in self._crowds for pool in crowd.pools]

    def add_passes(self, setup: FrameSetup) -> None:
        for placer in self.placers:
            placer.add_passes(setup.graph)

    def update(self, context: FrameContext) -> None:
        for placer in self.placers:
            placer.update(context)
