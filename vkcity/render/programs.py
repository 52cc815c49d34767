"""The renderer's shaders, with the declarations that are generated for them."""

from functools import partial
from importlib import import_module
from pathlib import Path

from vkcity.geometry.marching import slabs
from vkcity.gpu import glsl
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.traits import GPU, LAVAPIPE
from vkcity.model import colours, facade_looks, materials, skeletons, skins
from vkcity.model.instances import Layer
from vkcity.model.material_table import Replaces
from vkcity.model.meshes import VERTEX
from vkcity.render import (
    clusters,
    culling,
    draw_lists,
    families,
    frame_constants,
    id_buffer,
    layouts,
    pyramid,
)
from vkcity.render.materials import atlas
from vkcity.render.materials.layouts import FACADE_LOOK, MATERIAL, TEXTURE_RECORD, Restyled, Sampling, Slot
from vkcity.sim import layouts as sim_layouts
from vkcity.util.threads import in_threads
from vkcity.world.city import horizon
from vkcity.world.ground import surfaces
from vkcity.world.roads import markings, sections

FEATURES = Path(__file__).parent / "features"


def window_shapes() -> str:
    """Each facade's (width, sill, head), as a chain of selects: indexing an array is slow on lavapipe."""
    chosen = "vec3(0.0)"
    for kind, shape in materials.WINDOWS.items():
        chosen = f"mix({chosen}, vec3{tuple(shape)}, bvec3(pattern == {kind}u))"
    return (
        f"const vec3 SHOP_WINDOW = vec3{tuple(materials.SHOP_WINDOW)};\n"
        f"vec3 window_shape(uint pattern) {{ return {chosen}; }}\n"
    )


def generated() -> dict[str, str]:
    """The renderer's own includes, and those from `generated()` in the `layouts.py` of each feature."""
    instance = glsl.struct("Instance", layouts.GPU_INSTANCE)
    includes = {
        "inputs": [
            instance,
            glsl.inputs({"vertex": VERTEX, "instance": glsl.as_texels(layouts.GPU_INSTANCE)}),
            f"Instance instance = {glsl.from_texels('instance', layouts.GPU_INSTANCE, 'instance_')};\n",
        ],
        "pulled_vertex": [glsl.pulled("vertex", VERTEX, "Vertices")],
        "instances": [glsl.fetched("instance", layouts.GPU_INSTANCE)],
        "layouts": [
            glsl.named(vars(layouts), "TILE NEAR OUT_OF_SIGHT REGION_SIZE MOST_VIEWS OCCLUDER_REACH"),
            glsl.enum(Layer),
            glsl.struct("View", layouts.VIEW),
            glsl.struct("Mesh", layouts.GPU_MESH),
        ],
        "cluster_bounds": [glsl.fetched("cluster_bound", clusters.CLUSTER_BOUNDS)],
        "pyramid": [glsl.named(vars(pyramid), "BASE_SHIFT PIXEL_SPAN TEST_SPAN")],
        "culling": [
            glsl.constants({"CULL_GROUP_SIZE": culling.GROUP_SIZE, "PYRAMID_GROUP_SIZE": pyramid.GROUP_SIZE}),
            '#include "generated/draw_lists.glsl"\n',
            glsl.named(vars(clusters), "CLUSTER_TRIANGLES FEWEST_CULLED MOST_CLUSTERS"),
            glsl.constants({"VERTEX_WORDS": VERTEX.itemsize // 4}),
            glsl.struct("Cluster", clusters.CLUSTER),
            glsl.enum(culling.Phase),
            glsl.fetched("region", layouts.REGION),
            glsl.struct("CullJob", culling.CULL_JOB),
            glsl.struct("WorkHead", culling.WORK_HEAD),
            glsl.struct("WorkItem", culling.WORK_ITEM),
        ],
        "draw_lists": [
            glsl.named(vars(draw_lists), "FIRST_PART PARTS MERGE_GROUP_SIZE"),
            glsl.struct("Tally", layouts.TALLY),
            glsl.struct("DrawCommand", DRAW_COMMAND),
            glsl.struct("MergedDraw", draw_lists.MERGED_DRAW),
        ],
        "materials": [
            *map(glsl.enum, (materials.Pattern, materials.Facade, materials.Glow)),
            glsl.named(vars(materials), "PATTERN_SHIFT ASPHALT_COLOUR ROAD_PAINT_COLOUR"),
        ],
        "material_table": [glsl.fetched("material", MATERIAL), *map(glsl.enum, (Replaces, Restyled))],
        "facade_looks": [
            glsl.fetched("facade_look", FACADE_LOOK),
            glsl.enum(facade_looks.Bars),
            glsl.named(vars(facade_looks), "LOOK_BITS LOOK_MULTIPLIER"),
        ],
        "textures": [
            glsl.fetched("texture_record", TEXTURE_RECORD),
            *map(glsl.enum, (Slot, Sampling)),
            glsl.named(vars(atlas), "LEVEL_GAP"),
        ],
        "tints": [glsl.named(vars(colours), "TINT_BITS TINT_BASE TINT_OPAQUE")],
        "joints": [
            glsl.enum(skeletons.Joint),
            glsl.named(vars(skeletons), "POSE_FULL FIGURE_HEIGHT ANKLE KNEE HIP ELBOW SHOULDER"),
            glsl.named(vars(skeletons), "HIP_SWING HIP_LEAD KNEE_SWING KNEE_SLACK KNEE_LEAD TOE_OFF"),
            glsl.named(vars(skeletons), "LEAN BOB ARM_SWING ARM_REACHING ARM_SEATED"),
            glsl.named(vars(skeletons), "ELBOW_REST ELBOW_WALKING ELBOW_REACHING ELBOW_SEATED"),
        ],
        "skins": [
            glsl.named(vars(skins), "DIGIT WEIGHT_FULL"),
            glsl.fetched("influence", skins.INFLUENCE),
            glsl.fetched("bone", skins.BONE),
        ],
        "slopes": [glsl.named(vars(id_buffer), "SLOPE_SCALE")],
        "moving": [instance],
        "windows": [window_shapes(), glsl.constants(materials.GLAZING)],
        "expansion": [instance, glsl.struct("Expansion", layouts.EXPANSION)],
        "frame": [glsl.relayed("FrameBlock", frame_constants.FRAME_BLOCK)],
        "shading": [
            glsl.enum(families.Shader),
            glsl.struct("Dispatch", families.DISPATCH),
            glsl.named(vars(families), "STRIP_PIXELS STRIP_GROUP NARROW_STRIP_GROUP CODE_BITS"),
        ],
        "roads": [
            glsl.named(vars(sections), sections.SHARED),
            glsl.named(vars(surfaces), "UV_MARGIN"),
            glsl.named(vars(markings), markings.SHARED),
            glsl.enum(markings.Marking),
        ],
        "horizon": [glsl.named(vars(horizon), horizon.SHARED)],
    }
    texts = glsl.includes(includes | sim_layouts.declarations()) | slabs.generated()
    for path in sorted(FEATURES.glob("*/layouts.py")):
        module = import_module(f"vkcity.render.features.{path.parent.name}.layouts")
        for name, text in module.generated().items():
            if texts.setdefault(name, text) != text:
                raise ValueError(f"{path} generates {name}, which is already something else")
    return texts


def load_shaders() -> Shaders:
    """The shaders as they are on disk now. Each compiles when it is first used."""
    return Shaders(generated())


def precompile(folder: Path) -> None:
    """Write the SPIR-V of every shader with both sets of traits, for the wheel."""
    shaders = load_shaders()
    for traits in (GPU, LAVAPIPE):
        in_threads(partial(shaders.for_traits(traits).build, folder=folder), shaders.names())
