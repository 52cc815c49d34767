"""Which features a scene has, and the order of their passes."""

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.schedule import Run
from vkcity.render.context import FrameContext
from vkcity.render.feature import Count, Features, FrameSetup, RenderFeature
from vkcity.render.features.accumulation.feature import Accumulation
from vkcity.render.features.agents.feature import Agents
from vkcity.render.features.agents.lamps import CarLamps
from vkcity.render.features.blending.feature import Blending
from vkcity.render.features.geometry.feature import Geometry
from vkcity.render.features.glows.feature import Glows
from vkcity.render.features.indoor_crowd.feature import IndoorAgents
from vkcity.render.features.interiors.feature import NearInteriors
from vkcity.render.features.interiors.glass import Glass
from vkcity.render.features.lights.feature import Lights, Mirrors
from vkcity.render.features.object_shadows.feature import ObjectShadows
from vkcity.render.features.objects.feature import Objects
from vkcity.render.features.overhead.feature import Overhead
from vkcity.render.features.particles.feature import Particles
from vkcity.render.features.planets.feature import Planets
from vkcity.render.features.post.feature import Post
from vkcity.render.features.props.feature import Props
from vkcity.render.features.reflections.feature import Reflections
from vkcity.render.features.shading.effect import Effect
from vkcity.render.features.shading.feature import Shading
from vkcity.render.features.sky.feature import Sky
from vkcity.render.features.sun_shadows.feature import SunShadows
from vkcity.render.features.terrain.feature import Terrain
from vkcity.render.features.terrain.hills import DistantHills
from vkcity.render.features.tiles.feature import Tiles
from vkcity.render.features.weather.feature import Precipitation
from vkcity.render.features.weather.shelter import Shelter
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.readback import Readback
from vkcity.render.targets import Outputs

# Features load, stream and update in this order. So those that change the geometry come before its shadows,
# `Geometry` aims the camera before effects copy it, and `SunShadows` sets the axes that `Lights` shares.
GEOMETRY = (Terrain, Agents, NearInteriors, IndoorAgents, Tiles, Props, Geometry, DistantHills, Objects)
LIGHTING = (Sky, Overhead, SunShadows, Shelter, Lights, ObjectShadows, Shading)
# These are drawn over the shaded picture, in this order.
EFFECTS = (Precipitation, Mirrors, Blending, Glass, Glows, CarLamps, Particles, Reflections)
FINISHING = (Accumulation, Post)
ON_THE_GROUND, AMONG_PLANETS = (*GEOMETRY, *LIGHTING, *EFFECTS, *FINISHING), (Planets, *FINISHING)

# Every frame has these statistics, though only some scenes count them.
COUNTS = (
    "lights",
    "shadow_maps",
    "shadow_maps_redrawn",
    "objects_resident",
    "particles",
    "particle_fragments",
)


def build_frame(setup: FrameSetup, features: Features) -> Outputs:
    features[Agents].add_passes(setup)
    features[Objects].add_passes(setup)
    if setup.settings.shading == "flat":
        return finished(setup, features, features[Geometry].add_flat(setup))
    gbuffer = features[Geometry].add_passes(setup)
    maps = features[Sky].add_passes(setup) | features[Overhead].add_passes(setup)
    maps |= features[SunShadows].add_passes(setup) | features[Shelter].add_passes(setup)
    features[Lights].add_shadow_maps(setup)
    lights = features[Lights].add_passes(setup, gbuffer, maps)
    features[CarLamps].add_beams(setup, gbuffer, maps | lights)
    shadows = features[ObjectShadows].add_passes(setup, gbuffer, maps)
    picture = features[Shading].add_passes(setup, gbuffer, maps | lights | shadows)
    for effect in features:
        if isinstance(effect, Effect):
            effect.add_passes(setup, picture)
    return finished(setup, features, Outputs(picture.hdr, gbuffer.targets, gbuffer.legend))


def build_planet_frame(setup: FrameSetup, features: Features) -> Outputs:
    if setup.settings.shading == "flat":
        return finished(setup, features, features[Planets].add_flat(setup))
    return finished(setup, features, features[Planets].add_passes(setup), Planets.GLARE)


def finished(setup: FrameSetup, features: Features, drawn: Outputs, glare: float | None = None) -> Outputs:
    """The outputs with the colour that the screen shows: the mean of all samples, post-processed."""
    mean = features[Accumulation].add_passes(setup, drawn.color)
    with setup.graph.section(when=setup.is_last_sample if setup.is_still else None):
        return drawn._replace(color=features[Post].add_passes(setup, mean, glare))


class FramePipeline:
    """The passes of a frame, for one configuration. The features update only the one that was built last."""

    def __init__(self, graph: FrameGraph, context: FrameContext, scene: GpuScene, features: Features) -> None:
        self._setup, self._scene = FrameSetup(graph, context), scene
        is_flat = context.settings.shading == "flat"
        self.features: list[RenderFeature] = [each for each in features if each.draws_flat or not is_flat]
        self.graph = graph
        self.outputs = (build_planet_frame if features.get(Planets) else build_frame)(self._setup, features)
        self.readback = Readback(graph, self.outputs)
        self._built_for = self._needs(context)
        self._scene_bytes = sum(buffer.size for buffer in scene.buffers) + scene.materials.owned_bytes

    def suits(self, context: FrameContext) -> bool:
        return self._needs(context) == self._built_for

    def run(self, context: FrameContext, timed: bool, is_frozen: bool = False) -> Run:
        self._setup.is_frozen, self._setup.sample = is_frozen, context.sample
        self._setup.constants.update(context)
        for feature in self.features:
            feature.update(context)
        context.dirty.clear()
        return self.graph.run(timed)

    def counts(self) -> list[tuple[str, Count]]:
        """The last run's statistics as (name, count) pairs. `Frame.stats` sums those of one name."""
        own = {**dict.fromkeys(COUNTS, 0), "gpu_bytes": self.graph.owned_bytes + self._scene_bytes}
        return [*(count for feature in self.features for count in feature.stats.items()), *own.items()]

    def _needs(self, context: FrameContext) -> tuple:
        variants = [feature.variant for feature in self.features]
        return context.config, context.lamps_on, context.is_sunlit, self._scene.buffers, variants
