"""Cars' lamps at night: points of light at any distance, and headlights that light what is near."""

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.render.agents.movers import Cars
from vkcity.render.culling import Views
from vkcity.render.daylight import daylight
from vkcity.render.lights.layouts import LAMP_CEILING
from vkcity.render.shot import Shot

GLOWS, BEAMS = Raster(depth_test="GREATER", blend="add"), Raster(cull="BACK", blend="add")
MOST_BEAMS, BEAM_VERTICES = 96, 36


class CarLamps:
    def __init__(self, graph: FrameGraph, cars: Cars, camera: Views) -> None:
        self._graph, self._count, self._first = graph, cars.count, np.array([cars.first], np.uint32)
        self._reads = {"Views": camera.buffer, "Instances": cars.page.instances.buffer, "NearCars": cars.near}
        self._are_on = self._are_near = False

    def add_beams(self, reads: Bindings) -> None:
        """Before shading, into the light of the street lamps, once there are real ones."""
        if isinstance(street := reads["street_light"], Sampled):
            with self._graph.section("headlights", lambda: self._are_near):
                beams = self._draw("sim/beam", MOST_BEAMS * BEAM_VERTICES, BEAMS, reads)
                self._graph.render([beams], [Target(street.image)])

    def add_glows(self, reads: Bindings, picture: Image, depth: Image) -> None:
        with self._graph.section("car lamps", lambda: self._are_on):
            glows = self._draw("sim/car_glow", 3 * self._count, GLOWS, reads)
            self._graph.render([glows], [Target(picture)], Target(depth))

    def update(self, shot: Shot) -> None:
        self._are_on = bool(daylight(shot.hour)["lamps"] > 0)
        self._are_near = self._are_on and shot.camera.eye[1] < LAMP_CEILING

    def _draw(self, shader: str, vertices: int, raster: Raster, reads: Bindings) -> Draw:
        return Draw(shader, shader, vertices, raster, {**reads, **self._reads}, push=self._first)
