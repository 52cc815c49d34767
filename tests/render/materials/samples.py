"""Cards with materials of the table on them."""

import numpy as np

from tests.render.samples import GivenBatches, scene
from vkcity import Label, Renderer, World
from vkcity.model.builder import faces
from vkcity.model.instances import Batch, Level, place
from vkcity.model.meshes import Meshes
from vkcity.model.textures import Picture, Texture

UPRIGHT = [(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)]  # It faces +Z.
LEVEL = [(-0.5, 0, 0.5), (0.5, 0, 0.5), (0.5, 0, -0.5), (-0.5, 0, -0.5)]
CORNER_UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])


def texture(pixels, **options):
    """From grey, RGB or RGBA bytes."""
    pixels = np.atleast_3d(pixels)
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., : max(pixels.shape[2], 3)] = pixels
    return Texture(Picture(rgba), **options)


def card(table, material, position, size, id=1, corners=UPRIGHT, uvs=CORNER_UVS):
    part = faces([corners], table.add(material))
    part.vertices["uv"] = uvs
    instance = place([position], size=size, id=id, label=Label.STREET_FURNITURE)
    return Batch(instance, [Level(Meshes.single(*part))])


def renderer_with(make, size, **settings):
    """`make` takes the world's table, and returns its batches."""
    own = scene(**settings)
    source = GivenBatches(own, batches := [])
    batches += make(source.materials)
    return Renderer(own, size, world=World(own, source))


def decoded(srgb):
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def encoded(linear):
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)
