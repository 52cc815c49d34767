"""What a glTF file holds, as plain arrays. Model space is the file's scene: metres, with +Y up."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices

Singles = NDArray[np.float32]
Wrap = Literal["repeat", "clamp", "mirror"]
AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]
Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]

LARGEST_COORDINATE = 1e15  # Squares of it must fit a float32.


class MapTransform(NamedTuple):
    """KHR_texture_transform: uvs are scaled, turned by this many radians, and then offset."""

    scale: tuple[float, float] = (1, 1)
    rotation: float = 0
    offset: tuple[float, float] = (0, 0)


class TextureMap(NamedTuple):
    """A picture that is sampled at the mesh's `uvs`. Maps of one image share their `pixels`."""

    pixels: NDArray[np.uint8]  # H x W x 4, top row first, which is at v = 0.
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    is_nearest: bool = False  # Whether it is magnified without blending, as pixel art is.
    transform: MapTransform = MapTransform()  # One that all of a material's maps share is in the uvs instead.


class ModelMaterial(NamedTuple):
    """Metallic-roughness. Factors are linear, and multiply their maps."""

    name: str
    colour: tuple[float, ...] = (1, 1, 1, 1)  # With alpha.
    metallic: float = 0.0
    roughness: float = 1.0
    emission: tuple[float, ...] = (0, 0, 0)  # May pass 1.
    colour_map: TextureMap | None = None  # sRGB, with alpha.
    metallic_roughness_map: TextureMap | None = None  # Roughness in green, and metallic in blue.
    normal_map: TextureMap | None = None
    normal_scale: float = 1.0
    emission_map: TextureMap | None = None  # sRGB.
    occlusion_map: TextureMap | None = None  # In red.
    occlusion_strength: float = 1.0
    alpha_mode: AlphaMode = "OPAQUE"
    alpha_cutoff: float = 0.5
    two_sided: bool = False
    clear_coat: float = 0.0
    clear_coat_roughness: float = 0.0
    transmission: float = 0.0
    translucency: float = 0.0


class ModelMesh(NamedTuple):
    """Every primitive of the scene as one mesh, in model space and in the rest pose."""

    positions: Singles  # V x 3
    normals: Singles  # V x 3, of unit length.
    uvs: Singles  # V x 2: the set that the material's maps use.
    colours: Singles  # V x 4, linear, with alpha. White where the file has none.
    materials: Indices  # V, into `ModelAsset.materials`. A triangle's corners have the same.
    nodes: Indices  # V: the node whose mesh each vertex is of.
    triangles: Indices  # T x 3, counter-clockwise from the front.


class NodeTree(NamedTuple):
    """The file's N nodes in its own order, at rest."""

    names: list[str]
    parents: Indices  # -1 for a root.
    order: Indices  # Every node, each after its parent.
    translations: Floats  # N x 3
    rotations: Floats  # N x 4 unit quaternions: x, y, z, w.
    scales: Floats  # N x 3
    local: Floats  # N x 4 x 4, from a node's space to its parent's. They act on column vectors.
    world: Floats  # N x 4 x 4, from a node's space to model space.


class SkinBinding(NamedTuple):
    """How the mesh's V vertices follow B bones, for all skins and all rigid parts alike.

    A vertex is at the sum over its four `joints` j of
    `weight * world[nodes[j]] @ inverse_binds[j] @ position`, where `world` is the nodes' pose.
    A part with no skin has one bone, its own node, with all of the weight.
    """

    nodes: Indices  # B
    inverse_binds: Floats  # B x 4 x 4
    joints: Indices  # V x 4, the heaviest first.
    weights: Singles  # V x 4, which sum to 1.
    positions: Singles  # V x 3, in the bind pose.


class AnimationChannel(NamedTuple):
    node: int
    path: str  # "translation", "rotation" or "scale".
    interpolation: Interpolation
    times: Floats  # K seconds, never falling.
    values: Floats  # K x 3 or 4. For CUBICSPLINE, K x 3 x 3 or 4: in-tangent, value and out-tangent.


class AnimationClip(NamedTuple):
    name: str  # Empty if the file gives none.
    channels: list[AnimationChannel]


class ModelAsset(NamedTuple):
    mesh: ModelMesh
    materials: list[ModelMaterial]  # Those that the mesh uses.
    nodes: NodeTree
    binding: SkinBinding | None  # None if the file has neither skins nor animations.
    animations: list[AnimationClip]
