"""The parts of glTF 2.0's JSON that are read, with the specification's defaults. Other keys are ignored."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct, field

from vkcity.formats.models.asset import AlphaMode, Interpolation

Natural = Annotated[int, Meta(ge=0, lt=1 << 32)]
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
Colour = Annotated[tuple[float, ...], Meta(min_length=3, max_length=4)]  # Some exporters leave out alpha.
Component = Literal[5120, 5121, 5122, 5123, 5125, 5126]
Attributes = dict[str, Natural]
Listed = TypeVar("Listed")

REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST = 10497, 33071, 33648, 9728
TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 4, 5, 6


class Entry(Struct, rename="camel", frozen=True):
    """An object of the JSON."""


class BufferEntry(Entry, frozen=True):
    uri: str | None = None


class ViewEntry(Entry, frozen=True):
    buffer: Natural
    byte_length: Natural
    byte_offset: Natural = 0
    byte_stride: Natural = 0


class SparseArray(Entry, frozen=True):
    buffer_view: Natural
    byte_offset: Natural = 0
    component_type: Literal[5121, 5123, 5125] = 5125  # Of indices. Values have their accessor's.


class SparseEntry(Entry, frozen=True):
    count: Natural
    indices: SparseArray
    values: SparseArray


class AccessorEntry(Entry, frozen=True):
    component_type: Component
    count: Natural
    type: str
    buffer_view: Natural | None = None
    byte_offset: Natural = 0
    normalized: bool = False
    sparse: SparseEntry | None = None


class ImageEntry(Entry, frozen=True):
    uri: str | None = None
    buffer_view: Natural | None = None


class SamplerEntry(Entry, frozen=True):
    wrap_s: int = REPEAT
    wrap_t: int = REPEAT
    mag_filter: int | None = None


class ImageSource(Entry, frozen=True):
    source: Natural | None = None


class TextureExtensions(Entry, frozen=True):
    webp: ImageSource = field(default=ImageSource(), name="EXT_texture_webp")


class TextureEntry(ImageSource, frozen=True):
    sampler: Natural | None = None
    extensions: TextureExtensions = TextureExtensions()


class UvTransform(Entry, frozen=True):
    offset: Vec2 = (0, 0)
    rotation: float = 0
    scale: Vec2 = (1, 1)
    tex_coord: Natural | None = None


class UseExtensions(Entry, frozen=True):
    transform: UvTransform = field(default=UvTransform(), name="KHR_texture_transform")


class TextureUse(Entry, frozen=True):
    index: Natural | None = None
    tex_coord: Natural = 0
    scale: float = 1
    strength: float = 1
    extensions: UseExtensions = UseExtensions()


class MetallicRoughness(Entry, frozen=True):
    base_color_factor: Colour = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: float = 1
    roughness_factor: float = 1
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(Entry, frozen=True):
    diffuse_factor: Colour = (1, 1, 1, 1)
    diffuse_texture: TextureUse | None = None
    specular_factor: Vec3 = (1, 1, 1)
    glossiness_factor: float = 1
    specular_glossiness_texture: TextureUse | None = None


class MaterialFactors(Entry, frozen=True):
    """The keys of four extensions, each of which gives its own."""

    emissive_strength: float = 1
    clearcoat_factor: float = 0
    clearcoat_roughness_factor: float = 0
    transmission_factor: float = 0
    diffuse_transmission_factor: float = 0


class MaterialExtensions(Entry, frozen=True):
    unlit: Entry | None = field(default=None, name="KHR_materials_unlit")
    emission: MaterialFactors = field(default=MaterialFactors(), name="KHR_materials_emissive_strength")
    clear_coat: MaterialFactors = field(default=MaterialFactors(), name="KHR_materials_clearcoat")
    transmission: MaterialFactors = field(default=MaterialFactors(), name="KHR_materials_transmission")
    translucency: MaterialFactors = field(
        default=MaterialFactors(), name="KHR_materials_diffuse_transmission"
    )
    glossy: SpecularGlossiness | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")


class MaterialEntry(Entry, frozen=True):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Vec3 = (0, 0, 0)
    alpha_mode: AlphaMode = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class DracoEntry(Entry, frozen=True):
    buffer_view: Natural
    attributes: Attributes


class PrimitiveExtensions(Entry, frozen=True):
    draco: DracoEntry | None = field(default=None, name="KHR_draco_mesh_compression")


class PrimitiveEntry(Entry, frozen=True):
    attributes: Attributes
    indices: Natural | None = None
    material: Natural | None = None
    mode: int = TRIANGLES
    targets: tuple[Attributes, ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class MeshEntry(Entry, frozen=True):
    primitives: tuple[PrimitiveEntry, ...] = ()
    weights: tuple[float, ...] = ()


class InstancingEntry(Entry, frozen=True):
    attributes: Attributes = {}


class VisibilityEntry(Entry, frozen=True):
    visible: bool = True


class NodeExtensions(Entry, frozen=True):
    instancing: InstancingEntry | None = field(default=None, name="EXT_mesh_gpu_instancing")
    visibility: VisibilityEntry = field(default=VisibilityEntry(), name="KHR_node_visibility")


class NodeEntry(Entry, frozen=True):
    name: str = ""
    children: tuple[Natural, ...] = ()
    mesh: Natural | None = None
    skin: Natural | None = None
    weights: tuple[float, ...] = ()
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    extensions: NodeExtensions = NodeExtensions()


class SceneEntry(Entry, frozen=True):
    nodes: tuple[Natural, ...] = ()


class SkinEntry(Entry, frozen=True):
    joints: tuple[Natural, ...] = ()
    inverse_bind_matrices: Natural | None = None


class ChannelTarget(Entry, frozen=True):
    path: str
    node: Natural | None = None


class ChannelEntry(Entry, frozen=True):
    sampler: Natural
    target: ChannelTarget


class KeyframesEntry(Entry, frozen=True):
    input: Natural
    output: Natural
    interpolation: Interpolation = "LINEAR"


class AnimationEntry(Entry, frozen=True):
    name: str = ""
    channels: tuple[ChannelEntry, ...] = ()
    samplers: tuple[KeyframesEntry, ...] = ()


class AssetEntry(Entry, frozen=True):
    version: str | float = "2.0"


class Preamble(Entry, frozen=True):
    """What says whether the rest can be understood."""

    asset: AssetEntry = AssetEntry()
    extensions_required: tuple[str, ...] = ()


class GltfDocument(Entry, frozen=True):
    scene: Natural = 0
    scenes: tuple[SceneEntry, ...] = ()
    nodes: tuple[NodeEntry, ...] = ()
    meshes: tuple[MeshEntry, ...] = ()
    skins: tuple[SkinEntry, ...] = ()
    animations: tuple[AnimationEntry, ...] = ()
    materials: tuple[MaterialEntry, ...] = ()
    textures: tuple[TextureEntry, ...] = ()
    samplers: tuple[SamplerEntry, ...] = ()
    images: tuple[ImageEntry, ...] = ()
    accessors: tuple[AccessorEntry, ...] = ()
    buffer_views: tuple[ViewEntry, ...] = ()
    buffers: tuple[BufferEntry, ...] = ()


def entry(entries: Sequence[Listed], index: int, kind: str) -> Listed:
    if index >= len(entries):
        raise ValueError(f"it refers to {kind} {index}, and has only {len(entries)}.")
    return entries[index]
