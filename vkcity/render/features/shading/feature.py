"""Shades each pixel once, from the G-buffer."""

from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.resources import Image
from vkcity.render.drawing import ShaderInputs
from vkcity.render.families import Shader, run_families
from vkcity.render.feature import FrameSetup, RenderFeature
from vkcity.render.features.geometry.feature import GBuffer
from vkcity.render.features.shading.effect import ShadedPicture
from vkcity.render.frame_constants import WITH_FRAME
from vkcity.render.materials.gpu_materials import GpuMaterials
from vkcity.render.materials.layouts import Restyled
from vkcity.render.targets import HDR
from vkcity.render.views import Size
from vkcity.world.sources.tiled import TiledCity

# A family's shader is the file of its name, except for those that are narrower forms of another.
SHARED_SHADERS = {
    Shader.DISTANT_FACADE: "facade",
    Shader.CEILING: "interior",
    Shader.WATER: "country",
    **dict.fromkeys((Shader.ROOF, Shader.MATTE, Shader.GLOSSY, Shader.FOLIAGE), "object"),
}
TWINS = ("_table", "_restyled")
MEETING_ROWS = (Shader.GLOSSY, Shader.INTERIOR, Shader.CEILING)
MEETING_RESTYLED = {
    **dict.fromkeys((Shader.FACADE, Shader.DISTANT_FACADE), Restyled.WALLS),
    Shader.GROUND: Restyled.GROUND,
    Shader.ROOF: Restyled.ROOFS,
    Shader.DISTANT: Restyled.GROUND | Restyled.ROOFS,
    Shader.IMPOSTOR: Restyled.GROUND | Restyled.ROOFS | Restyled.WALLS,
}


def shader_of(family: Shader, materials: GpuMaterials) -> str:
    """Twins hold the code for a world's own materials, since some drivers take long even to leave it out."""
    name = f"shading/{SHARED_SHADERS.get(family, family.name.lower())}"
    if family in MEETING_ROWS and materials.table.has_own:
        return f"{name}_table"
    return f"{name}_restyled" if materials.restyled & MEETING_RESTYLED.get(family, 0) else name


def ambient_occlusion(graph: FrameGraph, reads: Bindings, size: Size) -> Image:
    """Screen-space ambient occlusion at half size: the share of sky left open, and log2 of the distance."""
    width, height = groups_for(size, 2)
    noisy, smooth = (graph.image((width, height), "R16G16_SFLOAT") for _ in range(2))
    with graph.section("ambient occlusion"):
        graph.fullscreen("shading/occlusion", reads=reads, target=noisy, vertex=WITH_FRAME)
        graph.fullscreen("shading/occlusion_blur", reads={"noisy": noisy}, target=smooth)
    return smooth


class Shading(RenderFeature):
    def add_passes(self, setup: FrameSetup, gbuffer: GBuffer, lighting: ShaderInputs) -> ShadedPicture:
        graph, bindings = setup.graph, {**gbuffer.bindings, **lighting.bindings}
        occlusion = ambient_occlusion(graph, bindings, setup.size) if setup.is_high else bindings["depth"]
        hdr = graph.image(setup.size, HDR, storage=True)
        optional = {
            Shader.INTERIOR: lighting.constants.get("INTERIOR_RADIUS"),
            Shader.CEILING: lighting.constants.get("INTERIOR_RADIUS"),
            Shader.TERRAIN: self.scene.has_terrain,
            Shader.IMPOSTOR: isinstance(self.world.source, TiledCity),
        }
        constants: dict[str, bool | float] = {"HIGH_QUALITY": setup.is_high, "LAMPS_OFF": not setup.lamps_on}
        constants |= lighting.constants
        source = self.world.source
        constants |= {"HILLY": not source.ground.is_level, "OUTSKIRTS": source.outskirts}
        transfer.upload(painted := graph.buffer(source.painted_town.nbytes), source.painted_town)
        reads = {**bindings, "occlusion": occlusion, "PaintedTownBlock": painted}
        wanted = [family for family in Shader if optional.get(family, True)]
        shaders = {family: shader_of(family, self.scene.materials) for family in wanted}
        # Only twins get the materials' constants, so that a new material rebuilds no other pipeline.
        twins = {name: gbuffer.constants for name in shaders.values() if name.endswith(TWINS)}
        with graph.section("shading"):
            run_families(graph, gbuffer.families, shaders, reads, constants, hdr, twins)
        return ShadedPicture(hdr, gbuffer, bindings, {"UNEVEN": self.world.source.is_uneven})
