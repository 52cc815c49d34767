"""A model's materials as metallic-roughness ones, with their maps."""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import MapTransform, ModelMaterial, TextureMap, Wrap
from vkcity.formats.models.document import (
    CLAMP_TO_EDGE,
    MIRRORED_REPEAT,
    NEAREST,
    MaterialEntry,
    SamplerEntry,
    TextureEntry,
    TextureUse,
    entry,
)
from vkcity.formats.models.glossiness import from_glossiness
from vkcity.formats.models.pictures import PictureReader

WRAPS: dict[int, Wrap] = {CLAMP_TO_EDGE: "clamp", MIRRORED_REPEAT: "mirror"}


class UvSource(NamedTuple):
    """Where a material's or a map's uvs come from."""

    set: int = 0
    transform: MapTransform = MapTransform()

    def applied(self, uvs: NDArray) -> NDArray:
        if self.transform == MapTransform():
            return uvs
        scale, rotation, offset = self.transform
        cosine, sine = math.cos(rotation), math.sin(rotation)
        return (uvs * scale) @ np.array([(cosine, -sine), (sine, cosine)]) + offset


class MaterialReader:
    def __init__(self, accessors: Accessors) -> None:
        self._faults, self._document, self._pictures = (
            accessors.faults,
            accessors.document,
            PictureReader(accessors),
        )
        self.uv_source = cache(self._shared_uvs)

    def _shared_uvs(self, index: int | None) -> UvSource:
        """The set of the material's first map, and that one's transform if all on the set have it."""
        sources = [] if index is None else [_uv_source(use) for use in _uses(self._entry(index)) if use]
        on_set = {each for each in sources if each.set == sources[0].set}
        return UvSource() if not sources else sources[0] if len(on_set) == 1 else UvSource(sources[0].set)

    def material(self, index: int) -> ModelMaterial:
        given = self._entry(index)
        surface, extensions = given.pbr_metallic_roughness, given.extensions

        mapped = partial(self._map, uvs := self.uv_source(index))
        # Baked occlusion on another set is left out: its mean would count the unused parts of its picture.
        occlusion = given.occlusion_texture if _uv_source(given.occlusion_texture).set == uvs.set else None
        material = ModelMaterial(
            given.name or f"material {index}",
            emission=tuple(_share(each) * _strength(given) for each in given.emissive_factor),
            emission_map=mapped(given.emissive_texture),
            normal_map=mapped(given.normal_texture),
            normal_scale=float(np.nan_to_num(given.normal_texture.scale)) if given.normal_texture else 1,
            occlusion_map=mapped(occlusion),
            occlusion_strength=_share(occlusion.strength) if occlusion else 1,
            alpha_mode=given.alpha_mode,
            alpha_cutoff=_share(given.alpha_cutoff),
            two_sided=given.double_sided,
            clear_coat=_share(extensions.clear_coat.clearcoat_factor),
            clear_coat_roughness=_share(extensions.clear_coat.clearcoat_roughness_factor),
            transmission=_share(extensions.transmission.transmission_factor),
            translucency=_share(extensions.translucency.diffuse_transmission_factor),
        )
        if given.emissive_texture and not material.emission_map:  # Its factor alone would light it all over.
            material = material._replace(emission=(0, 0, 0))
        if glossy := extensions.glossy:
            material = material._replace(
                colour=_rgba(glossy.diffuse_factor), colour_map=mapped(glossy.diffuse_texture)
            )
            finish = mapped(use := glossy.specular_glossiness_texture)
            factors = _rgba((*glossy.specular_factor, glossy.glossiness_factor))
            return (
                material if use and not finish else from_glossiness(material, factors, finish, self._pictures)
            )
        material = material._replace(
            colour=_rgba(surface.base_color_factor), colour_map=mapped(surface.base_color_texture)
        )
        finish = mapped(use := surface.metallic_roughness_texture)
        # It stays matte if its map is missing, as its factors would make it a metal. So does an unlit scan,
        # which then follows the hour and does not glow at night.
        if (use and not finish) or extensions.unlit is not None:
            return material
        return material._replace(
            metallic=_share(surface.metallic_factor),
            roughness=_share(surface.roughness_factor),
            metallic_roughness_map=finish,
        )

    def _entry(self, index: int) -> MaterialEntry:
        return entry(self._document.materials, index, "material")

    def _map(self, uvs: UvSource, use: TextureUse | None) -> TextureMap | None:
        """None if there is none, or if it is missing or damaged."""
        if use is not None and use.index is not None:
            with self._faults.tolerating(f"Texture {use.index}"):
                return self._sampled(
                    entry(self._document.textures, use.index, "texture"), _uv_source(use), uvs
                )
        return None

    def _sampled(self, texture: TextureEntry, own: UvSource, uvs: UvSource) -> TextureMap | None:
        image = texture.source if texture.extensions.webp.source is None else texture.extensions.webp.source
        if image is None:
            raise ValueError("it has no PNG, JPEG or WebP picture. KTX2 and AVIF are not read.")
        if (pixels := self._pictures.pixels(image)) is None:
            return None
        if own.set != uvs.set:  # A vertex has one uv, so a map on another set becomes its mean.
            return TextureMap(self._pictures.mean(image))
        sampler = SamplerEntry()
        if texture.sampler is not None and texture.sampler < len(self._document.samplers):
            sampler = self._document.samplers[texture.sampler]
        wrap = WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")
        transform = MapTransform() if own == uvs else own.transform
        return TextureMap(pixels, wrap, sampler.mag_filter == NEAREST, transform)


def _rgba(factors: tuple[float, ...]) -> tuple[float, ...]:
    return (*map(_share, factors), 1.0)[:4]


def _share(factor: float) -> float:
    """Clamped to lie from 0 to 1, and 0 for NaN."""
    return min(max(0.0, factor), 1.0)


def _strength(material: MaterialEntry) -> float:
    return min(max(0.0, material.extensions.emission.emissive_strength), 1e6)


def _uses(material: MaterialEntry) -> tuple[TextureUse | None, ...]:
    """Its maps, from the one that matters most."""
    surface, glossy = material.pbr_metallic_roughness, material.extensions.glossy
    colour = glossy.diffuse_texture if glossy else surface.base_color_texture
    finish = glossy.specular_glossiness_texture if glossy else surface.metallic_roughness_texture
    return colour, material.emissive_texture, material.normal_texture, finish, material.occlusion_texture


def _uv_source(use: TextureUse | None) -> UvSource:
    if use is None:
        return UvSource()
    change = use.extensions.transform
    if not np.isfinite([*change.scale, change.rotation, *change.offset]).all():
        raise ValueError("a texture's transform has values that are not numbers.")
    uv_set = use.tex_coord if change.tex_coord is None else change.tex_coord
    return UvSource(uv_set, MapTransform(change.scale, change.rotation, change.offset))
