"""A model's materials as metallic-roughness ones, with their pictures decoded."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import MapTransform, ModelMaterial, Singles, TextureMap, Wrap
from vkcity.formats.models.document import (
    CLAMP_TO_EDGE,
    MIRRORED_REPEAT,
    NEAREST,
    MaterialEntry,
    SamplerEntry,
    SpecularGlossiness,
    TextureUse,
    entry,
)
from vkcity.formats.models.limits import MOST_TEXELS, check_limit
from vkcity.formats.textures import MOST_PICTURE_SIDE, decode_picture
from vkcity.util.srgb import srgb_bytes, srgb_curve

PICTURE_FORMATS = ("PNG", "JPEG", "WEBP")
WRAPS: dict[int, Wrap] = {CLAMP_TO_EDGE: "clamp", MIRRORED_REPEAT: "mirror"}
RESAMPLED_SIDE = 2048  # The most texels across a map that is made from others.
DIELECTRIC = 0.04  # What a surface that is no metal reflects.
SMALLER = "Make its pictures smaller."


class UvSource(NamedTuple):
    """Where a material's or a map's uvs come from."""

    set: int = 0
    transform: MapTransform = MapTransform()

    def applied(self, uvs: Singles) -> Singles:
        scale, rotation, offset = self.transform
        cosine, sine = math.cos(rotation), math.sin(rotation)
        moved = (uvs * scale) @ np.array([(cosine, -sine), (sine, cosine)]) + offset
        return np.nan_to_num(moved.astype(np.float32), posinf=0, neginf=0)


class MaterialReader:
    def __init__(self, accessors: Accessors) -> None:
        self._accessors, self._document, self._texels = accessors, accessors.document, 0
        self._pixels, self._mean = cache(self._decode), cache(self._average)

    def uv_source(self, index: int | None) -> UvSource:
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
        if extensions.glossy:
            return self._from_glossiness(material, extensions.glossy, mapped)
        material = material._replace(
            colour=tuple(map(_share, surface.base_color_factor)),
            colour_map=mapped(surface.base_color_texture),
        )
        if (
            extensions.unlit is not None
        ):  # Scans have it. Matte, they follow the hour and do not glow at night.
            return material
        return material._replace(
            metallic=_share(surface.metallic_factor),
            roughness=_share(surface.roughness_factor),
            metallic_roughness_map=mapped(surface.metallic_roughness_texture),
        )

    def _entry(self, index: int) -> MaterialEntry:
        return entry(self._document.materials, index, "material")

    def _count(self, width: int, height: int) -> None:
        self._texels += width * height
        check_limit(self._texels, MOST_TEXELS, "or more texels", SMALLER)

    def _decode(self, index: int) -> NDArray[np.uint8]:
        image = entry(self._document.images, index, "image")
        data: bytes | memoryview = b""
        if image.uri:
            data = self._accessors.files.read(image.uri)
        elif image.buffer_view is not None:
            data = self._accessors.view(image.buffer_view)
        self._accessors.count_unpacked(len(data))
        name = repr(image.uri) if image.uri and not image.uri.startswith("data:") else f"image {index}"
        return decode_picture(data, name, PICTURE_FORMATS, partial(self._count_picture, name))

    def _count_picture(self, name: str, width: int, height: int) -> None:
        check_limit(max(width, height), MOST_PICTURE_SIDE, f"texels across {name}", SMALLER)
        self._count(width, height)

    def _average(self, index: int) -> NDArray[np.uint8]:
        return np.asarray(Image.fromarray(self._pixels(index)).resize((1, 1), Image.Resampling.BOX))

    def _map(self, uvs: UvSource, use: TextureUse | None) -> TextureMap | None:
        """A vertex has one uv, so a map on another set becomes its mean."""
        if use is None:
            return None
        texture, sampler = entry(self._document.textures, use.index, "texture"), SamplerEntry()
        if texture.sampler is not None:
            sampler = entry(self._document.samplers, texture.sampler, "sampler")
        image = texture.source if texture.extensions.webp.source is None else texture.extensions.webp.source
        if image is None:
            return None
        if (own := _uv_source(use)).set != uvs.set:
            return TextureMap(self._mean(image))
        wrap = WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")
        transform = MapTransform() if own == uvs else own.transform
        return TextureMap(self._pixels(image), wrap, sampler.mag_filter == NEAREST, transform)

    def _from_glossiness(
        self,
        material: ModelMaterial,
        glossy: SpecularGlossiness,
        mapped: Callable[[TextureUse | None], TextureMap | None],
    ) -> ModelMaterial:
        diffuse_map, specular_map = mapped(glossy.diffuse_texture), mapped(glossy.specular_glossiness_texture)
        diffuse = np.array([*map(_share, glossy.diffuse_factor)], np.float32)
        specular = np.array([*map(_share, (*glossy.specular_factor, glossy.glossiness_factor))], np.float32)
        if not specular_map:
            colour, (_, roughness, metallic, _) = (each.tolist() for each in _to_metallic(diffuse, specular))
            return material._replace(
                colour=tuple(colour), colour_map=diffuse_map, metallic=metallic, roughness=roughness
            )
        shapes = [each.pixels.shape[1::-1] for each in (diffuse_map, specular_map) if each]
        size = np.minimum(np.max(shapes, axis=0), RESAMPLED_SIDE).tolist()
        self._count(2 * size[0], size[1])
        diffuse = diffuse * (
            _linear(diffuse_map, size) if diffuse_map else np.ones((*size[::-1], 4), np.float32)
        )
        colour, surface = _to_metallic(diffuse, specular * _linear(specular_map, size))
        colour = np.dstack([srgb_bytes(colour[..., :3]), np.rint(colour[..., 3] * 255).astype(np.uint8)])
        return material._replace(
            metallic=1,
            colour_map=(diffuse_map or specular_map)._replace(pixels=colour),
            metallic_roughness_map=specular_map._replace(pixels=np.rint(surface * 255).astype(np.uint8)),
        )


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


def _linear(texture: TextureMap, size: list[int]) -> NDArray[np.float32]:
    """An sRGB map at this size, from 0 to 1. Its channels are resized apart, as its alpha may be gloss."""
    channels = [
        each.resize(size, Image.Resampling.BILINEAR) for each in Image.fromarray(texture.pixels).split()
    ]
    tables = (*[srgb_curve()] * 3, np.linspace(0, 1, 256, dtype=np.float32))
    return np.stack([table[np.asarray(each)] for table, each in zip(tables, channels, strict=True)], axis=-1)


def _to_metallic(diffuse: NDArray, specular: NDArray) -> tuple[NDArray, NDArray]:
    """A base colour, and (1, roughness, metallic, 1), by Khronos' conversion. All are ... x 4 and linear."""
    brightness = np.array((0.299, 0.587, 0.114), np.float32)
    scattered, reflected = (
        np.sqrt(each[..., :3] ** 2 @ brightness)[..., None] for each in (diffuse, specular)
    )
    rest = (1 - specular[..., :3].max(axis=-1, keepdims=True)) / (1 - DIELECTRIC)
    linear_term = scattered * rest + reflected - 2 * DIELECTRIC
    root = np.sqrt(np.maximum(linear_term**2 - 4 * DIELECTRIC * (DIELECTRIC - reflected), 0))
    metallic = ((root - linear_term) / (2 * DIELECTRIC)).clip(0, 1) * (reflected > DIELECTRIC)
    as_dielectric = diffuse[..., :3] * rest / np.maximum(1 - metallic, 1e-6)
    as_metal = (specular[..., :3] - DIELECTRIC * (1 - metallic)) / np.maximum(metallic, 1e-6)
    colour = (as_dielectric + (as_metal - as_dielectric) * metallic**2).clip(0, 1)
    ones = np.ones_like(metallic)
    surface = np.concatenate([ones, 1 - specular[..., 3:], metallic, ones], axis=-1)
    return np.concatenate([colour, diffuse[..., 3:]], axis=-1), surface
