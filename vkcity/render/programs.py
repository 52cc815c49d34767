"""The renderer's shaders, with the declarations that are generated for them."""

from itertools import product
from pathlib import Path

from vkcity.gpu import glsl
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.traits import GPU, LAVAPIPE
from vkcity.model import materials, skeletons
from vkcity.model.instances import Layer
from vkcity.model.meshes import MESH, VERTEX
from vkcity.render import context, culling, draw_lists, id_buffer, layouts, pyramid
from vkcity.render.features.glows import feature as glows
from vkcity.render.features.lights import layouts as light_layouts
from vkcity.render.features.object_shadows import feature as object_shadows
from vkcity.render.features.overhead import feature as overhead
from vkcity.render.features.particles import layouts as particle_layouts
from vkcity.render.features.shading import families
from vkcity.render.features.sun_shadows import feature as sun_shadows
from vkcity.sim import layouts as sim_layouts
from vkcity.world.city import horizon
from vkcity.world.roads import sections


def constants_of(module: object, names: str) -> str:
    return glsl.constants({name: getattr(module, name) for name in names.split()})


def window_shapes() -> str:
    """Each facade's (width, sill, head), as a chain of selects: indexing an array is slow on lavapipe."""
    choices = "".join(
        f"pattern == {kind}u ? vec3{tuple(shape)} : " for kind, shape in materials.WINDOWS.items()
    )
    return (
        f"const vec3 SHOP_WINDOW = vec3{tuple(materials.SHOP_WINDOW)};\n"
        f"vec3 window_shape(uint pattern) {{ return {choices}vec3(0.0); }}\n"
    )


def generated() -> dict[str, str]:
    includes = {
        "inputs": [glsl.inputs({"vertex": VERTEX, "listed": layouts.LISTED})],
        "pulled_vertex": [glsl.pulled("vertex", VERTEX, "Vertices")],
        "instances": [glsl.fetched("instance", layouts.GPU_INSTANCE)],
        "layouts": [
            constants_of(layouts, "TILE NEAR REGION_SIZE MOST_VIEWS OCCLUDER_REACH"),
            glsl.enum(Layer),
            glsl.struct("View", layouts.VIEW),
            glsl.struct("Mesh", MESH),
        ],
        "pyramid": [constants_of(pyramid, "BASE_SHIFT PIXEL_SPAN TEST_SPAN")],
        "culling": [
            glsl.constants({"CULL_GROUP_SIZE": culling.GROUP_SIZE, "PYRAMID_GROUP_SIZE": pyramid.GROUP_SIZE}),
            '#include "generated/draw_lists.glsl"\n',
            glsl.enum(culling.Phase),
            glsl.fetched("region", layouts.REGION),
            glsl.struct("CullJob", culling.CULL_JOB),
            glsl.struct("WorkHead", culling.WORK_HEAD),
            glsl.struct("WorkItem", culling.WORK_ITEM),
        ],
        "draw_lists": [
            constants_of(draw_lists, "FIRST_PART PARTS MERGE_GROUP_SIZE"),
            glsl.struct("Tally", layouts.TALLY),
            glsl.struct("DrawCommand", DRAW_COMMAND),
            glsl.struct("MergedDraw", draw_lists.MERGED_DRAW),
        ],
        "materials": [
            glsl.enum(materials.Pattern),
            glsl.enum(materials.Facade),
            glsl.enum(materials.Glow),
            constants_of(materials, "PATTERN_SHIFT"),
        ],
        "joints": [
            glsl.enum(skeletons.Joint),
            constants_of(skeletons, "POSE_FULL FIGURE_HEIGHT ANKLE KNEE HIP ELBOW SHOULDER"),
            constants_of(skeletons, "HIP_SWING HIP_LEAD KNEE_SWING KNEE_SLACK KNEE_LEAD TOE_OFF LEAN BOB"),
            constants_of(skeletons, "ARM_SWING ARM_REACHING ARM_SEATED"),
            constants_of(skeletons, "ELBOW_REST ELBOW_WALKING ELBOW_REACHING ELBOW_SEATED"),
        ],
        "slopes": [constants_of(id_buffer, "SLOPE_SCALE")],
        "moving": [glsl.struct("Instance", layouts.GPU_INSTANCE)],
        "windows": [window_shapes(), glsl.constants(materials.GLAZING)],
        "expansion": [
            glsl.struct("Instance", layouts.GPU_INSTANCE),
            glsl.struct("Expansion", layouts.EXPANSION),
        ],
        "frame": [glsl.relayed("FrameBlock", context.FRAME_BLOCK)],
        "shading": [
            glsl.enum(families.Shader),
            constants_of(families, "FAMILY_STEP EXTENT_BLOCK EXTENT_GROUP NARROW_EXTENT_GROUP"),
            constants_of(glows, "SMALLEST_GLOW"),
        ],
        "roads": [constants_of(sections, sections.SHARED)],
        "horizon": [constants_of(horizon, horizon.SHARED)],
        "overhead": [constants_of(overhead, "OVERHEAD_RADIUS OVERHEAD_REACH")],
        "cascades": [
            constants_of(sun_shadows, "CASCADE_COUNT FIRST_RADIUS CASCADE_RATIO CASCADE_COVER SHADOW_REACH"),
        ],
    }
    includes |= light_layouts.declarations() | object_shadows.declarations()
    includes |= sim_layouts.declarations()
    includes |= particle_layouts.declarations()
    return {f"generated/{name}.glsl": "".join(parts) for name, parts in includes.items()}


def for_planets() -> dict[str, str]:
    from vkcity.render.features.planets import layouts

    return layouts.generated()


def load_shaders(planets: bool = False) -> Shaders:
    """The shaders as they are on disk now. Those of planets compile only if asked for."""
    return Shaders(generated() | (for_planets() if planets else {}))


def every_shader() -> Shaders:
    """With the declarations of every kind of scene."""
    from vkcity.geometry.marching import slabs
    from vkcity.render.features.terrain import layouts as terrain

    return Shaders(generated() | for_planets() | slabs.generated() | terrain.generated())


def precompile(folder: Path) -> None:
    """Write the SPIR-V of every shader with both sets of traits, for the wheel."""
    shaders = every_shader()
    for name, traits in product(shaders.names(), (GPU, LAVAPIPE)):
        shaders.for_traits(traits).build(name, folder)
