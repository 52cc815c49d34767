"""Draws the camera's view with two-phase occlusion culling: occluders, the depth pyramid, then the rest."""

from collections.abc import Callable
from typing import NamedTuple

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.pipelines import Constants
from vkcity.gpu.resources import Image
from vkcity.model.instances import Layer
from vkcity.model.material_table import Needs
from vkcity.render.context import FrameContext
from vkcity.render.culling import Phase, cull
from vkcity.render.draw_lists import DrawList, Views
from vkcity.render.drawing import SURFACES, Program, ShaderInputs, overlapped, tally_counts
from vkcity.render.families import Families, classify
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.geometry.walls import PiercedWalls
from vkcity.render.legend import Legend
from vkcity.render.pyramid import Pyramid, build_pyramid
from vkcity.render.samples import Pair
from vkcity.render.targets import SCREEN, Outputs, RenderTargets
from vkcity.render.views import perspective, view_record
from vkcity.scene.camera import Camera

FLAT = Program("geometry/flat", "geometry/flat", twin_for=Needs.ROW)
FLAT_SKY = (0.74, 0.82, 0.91, 1.0)


class GBuffer(NamedTuple):
    targets: RenderTargets
    legend: Callable[[], Legend]
    pyramid: Pyramid | None  # Of the occluders, if culling uses one.
    families: Families
    walls: PiercedWalls | None
    lists: list[DrawList]  # What the camera drew, besides those walls.
    bindings: Bindings  # For a shader that reads its pixels, with the frame's constants and the materials.
    constants: Constants


class Geometry(RenderFeature):
    draws_flat = True
    _aimed_for: tuple[Camera, float, Pair] | None
    _camera: Views
    _walls: PiercedWalls | None
    _lists: list[DrawList]

    def open(self) -> None:
        self.world.source.start_tiles()

    def load(self) -> None:
        for number, batches in enumerate(self.world.source.tiles()):
            self.scene.add(("tile", number), batches)

    @property
    def variant(self) -> object:
        return self.scene.materials.variant

    def add_flat(self, setup: FrameSetup) -> Outputs:
        depth = setup.graph.image(setup.size, "D32_SFLOAT_S8_UINT" if self.scene.indoors else "D32_SFLOAT")
        color = setup.graph.image(setup.size, SCREEN)
        materials = self.scene.materials
        program = FLAT._replace(inputs=ShaderInputs(materials.bindings, materials.constants))
        targets, _ = self._draw(setup, program, Target(color, True, background=FLAT_SKY), depth)
        return Outputs(color, targets, self.scene.legend)

    def add_passes(self, setup: FrameSetup) -> GBuffer:
        depth = setup.graph.image(setup.size, "D32_SFLOAT_S8_UINT")
        surfaces = setup.graph.image(setup.size, "R32G32B32A32_UINT", storage=True)
        targets, pyramid = self._draw(setup, SURFACES, Target(surfaces), depth)
        materials, constants = self.scene.materials.bindings, self.scene.materials.constants
        bindings: Bindings = {**setup.constants.bindings, **materials, "surfaces": surfaces, "depth": depth}
        families = classify(setup.graph, bindings, setup.size, {**constants, "JOINS": not setup.is_still})
        bindings = {**bindings, **families.bindings}
        return GBuffer(
            targets, self.scene.legend, pyramid, families, self._walls, self._lists, bindings, constants
        )

    def update(self, context: FrameContext) -> None:
        if (aim := (context.camera, context.lod_scale, context.sample.shift)) != self._aimed_for:
            self._aimed_for, (camera, scale, shift), size = aim, aim, context.config.size
            matrix = perspective(camera, size, shift)
            self._camera.records[0] = view_record(matrix, camera.eye, Layer.SOLID, size, scale)
            if self._walls:
                self._walls.aim(self._camera.records)

    def _draw(
        self, setup: FrameSetup, program: Program, first: Target, depth: Image
    ) -> tuple[RenderTargets, Pyramid | None]:
        """Both phases run with culling off too, so that the order of drawing stays the same.

        Pierced walls come first. Holes in the ground follow the outdoors, and precede the rooms under them.
        """
        graph, scene = setup.graph, self.scene
        if setup.is_still:  # Each sample takes a finer level of the textures.
            sharper = ShaderInputs({}, {"SAMPLE_WIDTH": setup.sample_width})
            program = program._replace(inputs=program.inputs | sharper)
        live, frustum = setup.culling_live, setup.settings.culling != "none"
        triangles = frustum and setup.settings.cull_triangles
        self._aimed_for, self._camera, targets = None, setup.camera, RenderTargets(graph, first, depth)
        self._walls = walls = PiercedWalls(graph, scene.indoors, frustum, live) if scene.indoors else None
        still, outdoors = scene.outdoors + ([walls.page] if walls else []), len(scene.outdoors)
        with graph.section("cull occluders", live):
            occluders = cull(graph, still, setup.camera, Phase.OCCLUDERS, None, frustum, triangles)
        with graph.section("draw occluders"):
            pierced = walls.draws(program) if walls else []
            targets.draw([*pierced, *overlapped(occluders, program, in_parts=scene.has_terrain)], clear=True)
        with graph.section("depth pyramid", live):
            pyramid = build_pyramid(graph, depth) if setup.settings.culling == "occlusion" else None
        with graph.section("cull the rest", live):
            rest = cull(
                graph, still + scene.moving, setup.camera, Phase.THE_REST, pyramid, frustum, triangles
            )
        with graph.section("draw the rest"):
            before, after = overlapped(rest[:outdoors], program, True), overlapped(rest[outdoors:], program)
            targets.draw([*before, *(walls.holes() if walls else []), *after])
        self._lists = occluders + rest
        lists = self._lists + (walls.lists if walls else [])
        self.stats |= tally_counts(graph, [listed.tallies for listed in lists])
        return targets, pyramid
