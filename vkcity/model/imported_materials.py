"""A glTF model's materials as rows for a `MaterialTable`, and the colours that they give its vertices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.formats.models.asset import ModelMaterial, TextureMap
from vkcity.model.colours import to_linear, to_srgb, vertex_tints
from vkcity.model.material_table import Material
from vkcity.model.textures import Picture, Texture, Wrap
from vkcity.util.srgb import srgb_curve


def table_materials(given: Sequence[ModelMaterial]) -> list[Material]:
    """Maps of one image share one `Picture`."""
    pictures = dict[int, Picture]()
    return [_material(each, pictures) for each in given]


def base_colours(materials: Sequence[Material], vertices: Records) -> NDArray[np.float32]:
    """N x 4 linear colours of vertices whose materials are indices. Alpha is 0 in a cut-out's holes."""
    factors = to_linear([each.colour for each in materials])[vertices["material"]]
    colours = np.insert(to_linear(vertex_tints(vertices)) * factors, 3, 1, axis=1)
    for number, material in enumerate(materials):
        if texture := material.colour_texture:
            own, pixels = vertices["material"] == number, texture.picture.pixels
            uvs = np.insert(vertices["uv"][own], 2, 1, axis=1) @ texture.matrix.T
            columns, rows = (uvs % 1 * (np.array(pixels.shape[1::-1]) - 0.5)).astype(np.intp).T
            colours[own, :3] *= srgb_curve()[pixels[rows, columns, :3]]
            if material.alpha_mode != "OPAQUE":
                colours[own, 3] = pixels[rows, columns, 3] >= 255 * material.alpha_cutoff
    return colours


def _material(given: ModelMaterial, pictures: dict[int, Picture]) -> Material:
    def texture(own: TextureMap | None) -> Texture | None:
        if own is None:
            return None
        if id(own.pixels) not in pictures:
            pictures[id(own.pixels)] = Picture(own.pixels)
        across, down = (Wrap[each.upper()] for each in own.wrap)
        return Texture(pictures[id(own.pixels)], (across, down), own.is_nearest, *own.transform)

    emission = max(given.emission)
    return Material(
        given.name,
        colour=int(to_srgb(given.colour[:3])),
        metallic=given.metallic,
        roughness=given.roughness,
        emission=emission,
        emission_colour=int(to_srgb(np.divide(given.emission, emission) if emission else np.ones(3))),
        clear_coat=given.clear_coat,
        clear_coat_roughness=given.clear_coat_roughness,
        translucency=given.translucency,
        transmission=given.transmission,
        alpha=given.colour[3],
        alpha_mode=given.alpha_mode,
        alpha_cutoff=given.alpha_cutoff,
        two_sided=given.two_sided,
        normal_scale=given.normal_scale,
        occlusion_strength=given.occlusion_strength,
        colour_texture=texture(given.colour_map),
        emission_texture=texture(given.emission_map),
        roughness_texture=texture(given.metallic_roughness_map),
        normal_texture=texture(given.normal_map),
        occlusion_texture=texture(given.occlusion_map),
    )
