"""Shades each pixel once, from the G-buffer."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw, Target
from vkcity.gpu.graph import FrameGraph, groups_for
from vkcity.gpu.pipelines import Constants, Raster
from vkcity.gpu.resources import Image
from vkcity.render.features.shading.families import Families, Shader, over_families
from vkcity.render.views import Size

HDR = "R16G16B16A16_SFLOAT"
WITH_FRAME = "shading/screen"  # The vertex shader for full-screen passes that read `lens` or `daylight`.


def ambient_occlusion(graph: FrameGraph, reads: Bindings, size: Size) -> Image:
    """How much of the sky nearby instances leave, and the distance at which that was found, at half size."""
    width, height = groups_for(size, 2)
    noisy, smooth = (graph.image((width, height), "R16G16_SFLOAT") for _ in range(2))
    with graph.section("ambient occlusion"):
        graph.fullscreen("shading/occlusion", reads=reads, target=noisy, vertex=WITH_FRAME)
        graph.fullscreen("shading/occlusion_blur", reads={"noisy": noisy}, target=smooth)
    return smooth


def family_draw(family: Shader, reads: Bindings, constants: Constants) -> Draw:
    constants = {**constants, "DISTANT": family in (Shader.DISTANT, Shader.IMPOSTOR)}
    return over_families(
        f"shading/{family.name.lower()}", [family], Raster(depth_test="EQUAL"), reads, constants
    )


def shade(
    graph: FrameGraph,
    reads: Bindings,
    families: Families,
    high: bool,
    lights: Constants,
    terrain: bool,
    impostor: bool,
) -> Image:
    size = families.depths.size
    reads = {**reads, "occlusion": ambient_occlusion(graph, reads, size) if high else reads["depth"]}
    picture = graph.image(size, HDR, storage=True)
    with graph.section("shading"):
        reads = {**reads, "Extents": families.extents}
        optional = {
            Shader.INTERIOR: lights.get("INTERIOR_RADIUS"),
            Shader.CEILING: lights.get("INTERIOR_RADIUS"),
            Shader.TERRAIN: terrain,
            Shader.IMPOSTOR: impostor,
        }
        wanted = [family for family in Shader if optional.get(family, True)]
        draws = [family_draw(family, reads, {"HIGH_QUALITY": high, **lights}) for family in wanted]
        graph.render(draws, [Target(picture)], Target(families.depths))
    return picture
