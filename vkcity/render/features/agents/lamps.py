"""Cars' lamps at night: points of light at any distance, and headlights that light what is near."""

import numpy as np

from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.context import FrameContext
from vkcity.render.draw_lists import Views
from vkcity.render.drawing import ShaderInputs
from vkcity.render.feature import FrameSetup
from vkcity.render.features.agents.feature import Agents
from vkcity.render.features.agents.placing import Placer
from vkcity.render.features.geometry.feature import GBuffer
from vkcity.render.features.lights.layouts import LAMP_CEILING
from vkcity.render.features.shading.effect import Effect, ShadedPicture
from vkcity.sim.layouts import GROUP_SIZE
from vkcity.world.props.models import BOX_CORNERS

GLOWS, BEAMS = Raster(depth_test="GREATER", blend="add"), Raster(cull="BACK", blend="add")
MOST_BEAMS = 96
INSIDE_OUT = BOX_CORNERS[:, [0, 2, 1, 0, 3, 2]].ravel()
BEAM_INDICES = (np.arange(MOST_BEAMS)[:, None] * (BOX_CORNERS.max() + 1) + INSIDE_OUT).astype(np.uint32)


class CarLamps(Effect):
    def add_beams(self, setup: FrameSetup, gbuffer: GBuffer, lighting: ShaderInputs) -> None:
        """Add the headlights' beams to the street lamps' light. Call it before shading."""
        cars = (placer for placer in self.features[Agents].placers if placer.kind == "car")
        self._passes = [LampPasses(setup.graph, placer, setup.camera) for placer in cars]
        for each in self._passes:
            each.add_beams({**gbuffer.bindings, **lighting.bindings})

    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        for each in self._passes:
            each.add_glows(setup.constants.bindings, picture.hdr, picture.depth)

    def update(self, context: FrameContext) -> None:
        for each in self._passes:
            each.update(context)


class LampPasses:
    """The beams and glows of the cars that one `Placer` places."""

    def __init__(self, graph: FrameGraph, cars: Placer, camera: Views) -> None:
        self._graph, self._cars = graph, cars
        self._until = np.array([cars.lights_until], np.float32)
        self._reads = {
            "Views": camera.buffer,
            "Instances": cars.page.instances.buffer,
            "Squads": cars.squads,
            "NearCars": cars.near,
        }
        self._close_by = np.zeros(1, np.uint32)
        self._are_on = self._are_near = False

    def add_beams(self, reads: Bindings) -> None:
        """Adds nothing until there are real street lamps, whose light image the beams go into."""
        if isinstance(street := reads["street_light"], Sampled):
            with self._graph.section("headlights", lambda: self._are_near):
                shader, reads = "agents/beam", {**reads, **self._reads}
                indices, push = self._graph.values(BEAM_INDICES), self._close_by
                beams = Draw(shader, shader, BEAM_INDICES.size, BEAMS, reads, push=push, indices=indices)
                self._graph.render([beams], [Target(street.image)])

    def add_glows(self, reads: Bindings, picture: Image, depth: Image) -> None:
        def record(commands: Handle) -> None:
            vk.lib.vkCmdDraw(commands, 3 * GROUP_SIZE * self._cars.placed, 1, 0, 0)

        with self._graph.section("car lamps", lambda: self._are_on):
            shader = "agents/car_glow"
            glows = Draw(shader, shader, record, GLOWS, {**reads, **self._reads}, push=self._until)
            self._graph.render([glows], [Target(picture)], Target(depth))

    def update(self, context: FrameContext) -> None:
        self._are_on = bool(self._cars.placed) and context.lamps_on
        self._are_near = self._are_on and bool(self._cars.close_by) and context.altitude < LAMP_CEILING
        self._close_by[0] = self._cars.close_by
