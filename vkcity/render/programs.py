"""The renderer's shaders, with the declarations that are generated for them."""

from itertools import product
from pathlib import Path

from vkcity.gpu import glsl
from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.traits import GPU, LAVAPIPE
from vkcity.render import (
    culling,
    draw_lists,
    families,
    glows,
    layouts,
    overhead,
    pyramid,
    shot,
    sightings,
    sun_shadows,
)
from vkcity.render.lights import layouts as light_layouts
from vkcity.render.lights import shafts
from vkcity.render.particles import layouts as particle_layouts
from vkcity.sim import layouts as sim_layouts
from vkcity.world import horizon, joints, materials, roads
from vkcity.world.batches import Layer
from vkcity.world.meshes import MESH, VERTEX


def constants_of(module: object, names: str) -> str:
    return glsl.constants({name: getattr(module, name) for name in names.split()})


def window_shapes() -> str:
    """Each facade's (width, sill, head), as a chain of selects: indexing an array is slow on lavapipe."""
    choices = "".join(
        f"material == {kind}u ? vec3{tuple(shape)} : " for kind, shape in materials.WINDOWS.items()
    )
    return (
        f"const vec3 SHOP_WINDOW = vec3{tuple(materials.SHOP_WINDOW)};\n"
        f"vec3 window_shape(uint material) {{ return {choices}vec3(0.0); }}\n"
    )


def generated() -> dict[str, str]:
    includes = {
        "inputs": [glsl.inputs({"vertex": VERTEX, "listed": layouts.LISTED})],
        "pulled_vertex": [glsl.pulled("vertex", VERTEX, "Vertices")],
        "instances": [glsl.fetched("instance", layouts.INSTANCE)],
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
            glsl.enum(materials.Material),
            glsl.enum(materials.Facade),
            glsl.enum(materials.Glow),
            constants_of(materials, "MATERIAL_SHIFT"),
        ],
        "joints": [
            glsl.enum(joints.Joint),
            constants_of(joints, "POSE_FULL FIGURE_HEIGHT ANKLE KNEE HIP ELBOW SHOULDER"),
            constants_of(joints, "HIP_SWING HIP_LEAD KNEE_SWING KNEE_SLACK KNEE_LEAD TOE_OFF LEAN BOB"),
            constants_of(joints, "ARM_SWING ARM_REACHING ARM_SEATED"),
            constants_of(joints, "ELBOW_REST ELBOW_WALKING ELBOW_REACHING ELBOW_SEATED"),
        ],
        "slopes": [constants_of(sightings, "SLOPE_SCALE")],
        "moving": [glsl.struct("Instance", layouts.INSTANCE)],
        "windows": [window_shapes(), glsl.constants(materials.GLAZING)],
        "expansion": [glsl.struct("Instance", layouts.INSTANCE), glsl.struct("Expansion", layouts.EXPANSION)],
        "shot": [glsl.relayed("ShotBlock", shot.SHOT)],
        "shading": [
            glsl.enum(families.Shader),
            constants_of(families, "FAMILY_STEP EXTENT_BLOCK EXTENT_GROUP NARROW_EXTENT_GROUP"),
            constants_of(glows, "SMALLEST_GLOW"),
        ],
        "roads": [constants_of(roads, roads.SHARED)],
        "horizon": [constants_of(horizon, horizon.SHARED)],
        "overhead": [constants_of(overhead, "OVERHEAD_RADIUS OVERHEAD_REACH")],
        "cascades": [
            constants_of(sun_shadows, "CASCADE_COUNT FIRST_RADIUS CASCADE_RATIO CASCADE_COVER SHADOW_REACH"),
        ],
    }
    includes |= light_layouts.declarations() | shafts.declarations()
    includes |= sim_layouts.declarations()
    includes |= particle_layouts.declarations()
    return {f"generated/{name}.glsl": "".join(parts) for name, parts in includes.items()}


def for_planets() -> dict[str, str]:
    from vkcity.render.planets import layouts

    return layouts.generated()


def load_shaders(planets: bool = False) -> Shaders:
    """The shaders as they are on disk now. Those of planets compile only if asked for."""
    return Shaders(generated() | (for_planets() if planets else {}))


def every_shader() -> Shaders:
    """With the declarations of every kind of scene."""
    from vkcity.geometry.marching import slabs
    from vkcity.render.terrain import layouts as terrain

    return Shaders(generated() | for_planets() | slabs.generated() | terrain.generated())


def precompile(folder: Path) -> None:
    """Write the SPIR-V of every shader with both sets of traits, for the wheel."""
    shaders = every_shader()
    for name, traits in product(shaders.names(), (GPU, LAVAPIPE)):
        shaders.for_traits(traits).build(name, folder)
