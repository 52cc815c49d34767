"""The passes of a frame, in order, for one size and one set of render settings."""

from functools import partial
from typing import TYPE_CHECKING, Protocol, cast

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.resources import Buffer, Image, Sampled
from vkcity.gpu.schedule import Run
from vkcity.model.instances import Layer
from vkcity.render.context import FrameConstants, FrameContext
from vkcity.render.culling import make_views
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.drawing import Drawn, Program, draw_world
from vkcity.render.features.glows.feature import SMALLEST_GLOW, draw_glows
from vkcity.render.features.interiors.walls import PiercedWalls
from vkcity.render.features.lights.passes import LightPasses, stand_ins
from vkcity.render.features.object_shadows.feature import ObjectShadows
from vkcity.render.features.overhead.feature import Overhead
from vkcity.render.features.post import feature
from vkcity.render.features.reflections.feature import add_reflections
from vkcity.render.features.shading.families import classify
from vkcity.render.features.shading.feature import shade
from vkcity.render.features.sky.feature import Sky
from vkcity.render.features.sun_shadows.feature import SunShadows
from vkcity.render.frame_passes import FramePasses
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.layouts import TALLY
from vkcity.render.moving import Mover
from vkcity.render.targets import RenderTargets
from vkcity.render.views import Size, perspective, view_record
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Render
from vkcity.world.world import World, is_tiled

if TYPE_CHECKING:
    from vkcity.render.features.agents.lamps import CarLamps
    from vkcity.render.features.agents.placing import Placer
    from vkcity.render.features.particles.system import Particles

MASSING = Program("geometry/flat", "geometry/flat")
SURFACES = Program("geometry/surface", "geometry/surface")
MASSING_SKY = (0.74, 0.82, 0.91, 1.0)
SHADOW_RESOLUTION = {"high": 2048, "low": 1536}


class Updated(Protocol):
    def update(self, context: FrameContext) -> None: ...


class Passes(FramePasses):
    """The passes of a scene that is made of batches."""

    def __init__(
        self,
        graph: FrameGraph,
        store: GpuScene,
        settings: Render,
        size: Size,
        movers: list[Mover],
        world: World,
    ) -> None:
        super().__init__(graph, size)
        self._settings, self._world = settings, world
        self._particles: Particles | None = None
        self._maps: tuple[Overhead, SunShadows] | None = None
        self._lights: LightPasses | None = None
        self.buffers, self._store = store.buffers, store
        self._lit_as = store.lighting and store.lighting.shape
        self._pages, self._moving = store.outdoors, store.moving
        self._parts: list[Updated] = [*movers]
        self._cars = [mover for mover in movers if mover.kind == "car"]
        for mover in movers:
            mover.add_passes(graph)
        self._camera, self._glows = make_views(graph), make_views(graph)
        self._aimed_for: Camera | None = None
        frustum = settings.culling != "none"
        self._walls = store.indoors and PiercedWalls(graph, store.indoors, frustum, self._is_culling_live)
        drawn = self._add_flat() if settings.shading == "flat" else self._add_full()
        lists = drawn.lists + (self._walls.lists if self._walls else [])
        self._tallies = [graph.report(listed.tallies, TALLY.itemsize) for listed in lists]

    def _add_flat(self) -> Drawn:
        self.depth = self.graph.image(self.size, "D32_SFLOAT_S8_UINT" if self._walls else "D32_SFLOAT")
        self.color = self.graph.image(self.size, feature.SCREEN)
        return self._draw_world(MASSING, Target(self.color, True, background=MASSING_SKY))

    def _add_full(self) -> Drawn:
        graph, pages, high = self.graph, self._pages, self._settings.quality == "high"
        self.depth = graph.image(self.size, "D32_SFLOAT_S8_UINT")
        surfaces = graph.image(self.size, "R32G32B32A32_UINT", storage=True)
        context = FrameConstants(graph, self.size)
        sky = Sky(graph, context.bindings)
        if self._store.has_terrain:
            overhead = Overhead(graph, [], context, DirtyRegions())
        else:
            overhead = Overhead(graph, pages, context, self._store.dirty)
        resolution, cached = SHADOW_RESOLUTION[self._settings.quality], self._settings.shadow_cache
        shadows = SunShadows(graph, pages, context, resolution, cached, self._store.dirty)
        self._parts += [context, sky]
        self._maps = overhead, shadows
        lights = self._lights = self._add_lights(context)
        drawn = self._draw_world(SURFACES, Target(surfaces))
        reads: dict[str, Buffer | Image | Sampled] = {
            **context.bindings,
            **sky.bindings,
            **shadows.bindings,
            **overhead.bindings,
        }
        reads |= {"surfaces": surfaces, "depth": self.depth}
        families = classify(graph, reads, self.size)
        reads["distances"] = families.distances
        reads |= {**stand_ins(graph), **(lights.add_street(reads) if lights else {})}
        car_lamps = self._add_car_lamps()
        for lamps in car_lamps:
            lamps.add_beams(reads)
        lit_as = {**lights.for_shading} if lights else {}
        lit_as["LAMPS_OFF"] = bool(self._store.lighting and not self._store.lighting.lamps_are_on)
        if mask := self._add_object_shadows(drawn, reads):
            reads["shade_of_moving"], lit_as["MOVING_SHADOWS"] = mask, True
        picture = shade(
            graph, reads, families, high, lit_as, self._store.has_terrain, is_tiled(self._world.scene)
        )
        if self._world.scene.weather.kind != "clear":
            reads |= self._add_weather(context, reads, picture)
        if lights:
            lights.add_mirrors(reads, picture)
        if self._walls:
            self._walls.draw_glass(reads, picture, self.depth, high)
        draw_glows(
            graph,
            pages,
            self._glows,
            drawn.pyramid,
            context.bindings,
            picture,
            self.depth,
            self._is_culling_live,
        )
        for lamps in car_lamps:
            lamps.add_glows(context.bindings, picture, self.depth)
        if self._world.particles:
            self._add_particles(reads, drawn, picture)
        roads_shine = not lit_as["LAMPS_OFF"] or self._world.scene.weather.kind == "rain"
        add_reflections(graph, reads, families, picture, high, roads_shine)
        screen = feature.tone_map(graph, picture, feature.bloom(graph, picture), context.bindings)
        self.color = feature.anti_alias(graph, screen) if high else screen
        return drawn

    def _add_lights(self, context: FrameConstants) -> LightPasses | None:
        if not (self._store.lighting and self._store.lighting.tables):
            return None
        lights = LightPasses(
            self.graph, self._store, self._store.lighting, context, self._settings, self.size
        )
        self._parts.append(lights)
        self.graph.owned_bytes += self._store.lighting.gpu_bytes
        return lights

    def _add_object_shadows(self, drawn: Drawn, reads: Bindings) -> Image | None:
        if not (self._moving and self._store.lighting and self._store.lighting.is_sunlit):
            return None
        object_shadows = ObjectShadows(
            self.graph, self._moving[0], self._camera, reads, self.size, self._settings.quality
        )
        self._parts.append(object_shadows)
        return object_shadows.add_mask(drawn.pyramid, self._is_culling_live)

    def _add_car_lamps(self) -> "list[CarLamps]":
        if not self._cars:
            return []
        from vkcity.render.features.agents.lamps import CarLamps

        lamps = [CarLamps(self.graph, cast("Placer", cars), self._camera) for cars in self._cars]
        self._parts += lamps
        return lamps

    def is_outgrown(self) -> bool:
        is_lit_otherwise = self._store.lighting and self._store.lighting.shape != self._lit_as
        return bool(is_lit_otherwise or (self._particles and not self._particles.take_streamed()))

    def _add_weather(self, context: FrameConstants, reads: Bindings, picture: Image) -> Bindings:
        from vkcity.render.features.weather.feature import Precipitation

        weather = Precipitation(
            self.graph, self._pages, context, self._world.scene.weather, self._store.dirty
        )
        weather.settle(reads, picture)
        self._parts.append(weather)
        return weather.bindings

    def _add_particles(self, reads: Bindings, drawn: Drawn, picture: Image) -> None:
        from vkcity.render.features.particles.system import Particles

        reads, trimmed = {**reads, "Views": self._camera.buffer}, self._settings.trim_particles
        self._particles = Particles(
            self.graph, self._world, self._store.emitters, trimmed, reads, drawn.pyramid, picture
        )
        self._parts.append(self._particles)

    def _draw_world(self, program: Program, target: Target) -> Drawn:
        self.targets = RenderTargets(self.graph, target, self.depth)
        return draw_world(
            self.graph,
            self._pages + ([self._walls.page] if self._walls else []) + self._moving,
            self._camera,
            self._settings.culling,
            self._is_culling_live,
            program,
            self.targets,
            self._walls.draws(program) if self._walls else (),
            self._walls.holes() if self._walls else (),
            self._store.has_terrain,
        )

    def run(self, context: FrameContext, timed: bool, frozen: bool = False) -> Run:
        self._culling_live = not frozen
        if context.camera != self._aimed_for:
            self._aim(context.camera)
        if self._maps:
            overhead, shadows = self._maps
            shadows.update(context, self.is_budgeted, partial(overhead.update, context, self.is_budgeted))
            self.is_behind = overhead.is_behind or shadows.is_behind
        for part in self._parts:
            part.update(context)
        self._store.dirty.clear()
        return self.graph.run(timed)

    def _aim(self, camera: Camera) -> None:
        self._aimed_for, matrix = camera, perspective(camera, self.size)
        self._camera.records[0] = view_record(matrix, camera.eye, Layer.SOLID, self.size)
        self._glows.records[0] = view_record(matrix, camera.eye, Layer.GLOW, self.size, SMALLEST_GLOW)
        if self._walls:
            self._walls.aim(self._camera.records)

    def stats(self, run: Run) -> dict[str, int]:
        stats = super().stats(run) | (self._particles.stats(run) if self._particles else {})
        stats |= self._lights.stats(run) if self._lights else {}
        stats["gpu_bytes"] += sum(mesher.gpu_bytes for mesher in self._store.meshers)
        return stats
