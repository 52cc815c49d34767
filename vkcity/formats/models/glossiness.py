"""KHR_materials_pbrSpecularGlossiness as metallic-roughness. Older Sketchfab models have it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.formats.models.asset import ModelMaterial, TextureMap
from vkcity.formats.models.pictures import PictureReader
from vkcity.util.srgb import srgb_bytes, srgb_curve

RESAMPLED_SIDE = 2048  # The most texels across a map that is made from others.
DIELECTRIC = 0.04  # What a surface that is no metal reflects.


def from_glossiness(
    material: ModelMaterial,
    factors: tuple[float, ...],
    specular_map: TextureMap | None,
    pictures: PictureReader,
) -> ModelMaterial:
    """`material` has the diffuse colour and map. `factors` are the specular colour and the glossiness."""
    diffuse, specular = np.array([material.colour, factors], np.float32)
    diffuse_map = material.colour_map
    if not specular_map:
        colour, (_, roughness, metallic, _) = (each.tolist() for each in _to_metallic(diffuse, specular))
        return material._replace(colour=tuple(colour), metallic=metallic, roughness=roughness)
    shapes = [each.pixels.shape[1::-1] for each in (diffuse_map, specular_map) if each]
    size = np.minimum(np.max(shapes, axis=0), RESAMPLED_SIDE).tolist()
    factor = pictures.reduction(2 * size[0], size[1])  # Two maps are made.
    size = [-(-each // factor) for each in size]
    texels = _linear(diffuse_map, size) if diffuse_map else np.ones((*size[::-1], 4), np.float32)
    colour, surface = _to_metallic(diffuse * texels, specular * _linear(specular_map, size))
    colour = np.dstack([srgb_bytes(colour[..., :3]), np.rint(colour[..., 3] * 255).astype(np.uint8)])
    return material._replace(
        colour=(1, 1, 1, 1),
        metallic=1,
        colour_map=(diffuse_map or specular_map)._replace(pixels=colour),
        metallic_roughness_map=specular_map._replace(pixels=np.rint(surface * 255).astype(np.uint8)),
    )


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
