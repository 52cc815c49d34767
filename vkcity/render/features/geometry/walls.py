"""Stencil windows: walls with real panes, in one draw with one stencil bit."""

from dataclasses import replace

from vkcity.arrays import Records
from vkcity.gpu.drawing import Draw
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.passes import Condition
from vkcity.gpu.pipelines import Raster, Stencil
from vkcity.model.instances import Layer
from vkcity.render.culling import cull, make_views
from vkcity.render.drawing import Program, draws
from vkcity.render.page import Page

# A pane is a back face, which only sets the stencil. The wall after it skips those pixels and resets them.
WALL, PANE = Stencil("EQUAL", 0, on_fail="ZERO"), Stencil("NEVER", 1, on_fail="REPLACE")
PIERCING = Raster(depth_test="GREATER", depth_write=True, stencil=(WALL, PANE))
# A hole sets the stencil where nothing is in front of it, and then resets the depth there to infinity.
MARK, WIPE = Stencil("ALWAYS", 1, on_pass="REPLACE"), Stencil("EQUAL", 1, on_pass="ZERO")
MARKING = Raster(cull="BACK", depth_test="GREATER_OR_EQUAL", depth_clamp=True, stencil=(MARK, MARK))
WIPING = replace(MARKING, depth_test="ALWAYS", depth_write=True, stencil=(WIPE, WIPE))
LAYERS = (Layer.PIERCED, Layer.GLASS, Layer.HOLE)


class PiercedWalls:
    def __init__(self, graph: FrameGraph, page: Page, frustum: bool, culling_live: Condition) -> None:
        self._graph, self.page = graph, page
        with graph.section("cull near walls"):
            self._views = make_views(graph, len(LAYERS))._replace(by_layer=True)
            with graph.section(when=culling_live):
                self.lists = cull(graph, [page], self._views, frustum=frustum)

    def aim(self, camera: Records) -> None:
        """Take the camera's VIEW record."""
        self._views.records[:] = camera
        self._views.records["layers"] = LAYERS

    def draws(self, program: Program) -> list[Draw]:
        program = program._replace(raster=PIERCING, twin_for=None)  # Walls have patterns alone.
        walls = draws(self.lists, program, view=LAYERS.index(Layer.PIERCED))
        return [replace(draw, constants={**draw.constants, "SHEETS": True}) for draw in walls]

    def holes(self) -> list[Draw]:
        """The draws that cut holes in the ground. They go after it, and before the rooms under it."""
        programs = (Program("interiors/hole", None, raster) for raster in (MARKING, WIPING))
        return [
            replace(draw, constants={"WIPES": program.raster is WIPING})
            for program in programs
            for draw in draws(self.lists, program, view=LAYERS.index(Layer.HOLE))
        ]
