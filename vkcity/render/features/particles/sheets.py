"""Sprites as the GPU samples them: a layer for each frame, its mip levels, and a polygon for each level.

Each polygon is trimmed from the very texels of its level, so drawing it in place of the quad loses nothing.
"""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.formats.sprites import BYTE, Sprite, read_sprite
from vkcity.render.features.particles.layouts import GAMMA, MOST_CORNERS, SPRITE_LEVELS, SPRITE_SIDE
from vkcity.util.files import file_version
from vkcity.world.particles.effects import OWN_ATLASES, OWN_SPRITES, SpriteAtlas

OWN_POLYGONS = OWN_SPRITES / "polygons.json"  # Trimmed ahead by tools/sprites.py, to start sooner.
MOST_LAYERS = 1024
# For each level. On a small particle, more triangles cost more than the fragments that they save.
CORNERS = (MOST_CORNERS, MOST_CORNERS, 6, 4, 4)


class Sheet(NamedTuple):
    levels: list[NDArray[np.uint8]]  # Each is frames x side x side x RGBA, linear and premultiplied.
    polygons: Floats  # Frames x levels x MOST_CORNERS x 2. A short one repeats its last corner.


def load_sheet(atlases: Sequence[SpriteAtlas]) -> Sheet:
    """The frames of all these, one after another."""
    frames = sum(atlas.grid[0] * atlas.grid[1] for atlas in atlases)
    if frames > MOST_LAYERS:
        raise InputError(f"The emitters' sprites have {frames:,} frames, and the limit is {MOST_LAYERS:,}.")
    sheets = [
        _own(each) if each in OWN_ATLASES else _users(each, file_version(each.path)) for each in atlases
    ]
    levels = [np.concatenate(level) for level in zip(*(sheet.levels for sheet in sheets), strict=True)]
    return Sheet(levels, np.concatenate([sheet.polygons for sheet in sheets]))


@cache
def _own(atlas: SpriteAtlas) -> Sheet:
    return Sheet(mip_levels(atlas), np.array(json.loads(OWN_POLYGONS.read_bytes())[atlas.path.stem]))


@lru_cache(maxsize=32)
def _users(atlas: SpriteAtlas, _version: object) -> Sheet:
    """The sheet of a user's atlas. It is cached, because resizing the window rebuilds the passes."""
    levels = mip_levels(atlas)
    return Sheet(levels, trim_levels(levels))


def mip_levels(atlas: SpriteAtlas) -> list[NDArray[np.uint8]]:
    levels = [np.array([_resampled(frame) for frame in _frames(read_sprite(atlas.path), atlas)])]
    while len(levels) < SPRITE_LEVELS:
        rows = levels[-1][:, ::2] + levels[-1][:, 1::2]
        levels.append((rows[:, :, ::2] + rows[:, :, 1::2]) / 4)
    return [(level * BYTE + 0.5).astype(np.uint8) for level in levels]


def _frames(sprite: Sprite, atlas: SpriteAtlas) -> list[Sprite]:
    if np.greater(atlas.grid, sprite.size).any():
        raise InputError(f"{atlas.path} has fewer texels than its emitter has columns or rows.")
    across, down = (
        [slice(round(cut * length / count), round((cut + 1) * length / count)) for cut in range(count)]
        for length, count in zip(sprite.size, atlas.grid, strict=True)
    )
    cells = [(rows, columns) for rows in down for columns in across]
    return [sprite._replace(colour=sprite.colour[cell], opacity=sprite.opacity[cell]) for cell in cells]


def _resampled(frame: Sprite) -> NDArray[np.float32]:
    alpha = frame.opacity.astype(np.float32) / frame.full
    colour = frame.colour.astype(np.float32) / frame.full
    if not frame.has_alpha:  # Painted on black, and so already multiplied by its brightness.
        colour /= np.maximum(alpha, np.finfo(np.float32).tiny)[..., None]
    planes = [*np.moveaxis(colour**GAMMA * alpha[..., None], 2, 0), alpha]
    if frame.size != (SPRITE_SIDE, SPRITE_SIDE):
        images = (Image.fromarray(np.ascontiguousarray(plane)) for plane in planes)
        planes = [np.asarray(image.resize((SPRITE_SIDE,) * 2, Image.Resampling.BILINEAR)) for image in images]
    *colours, alpha = planes
    return np.dstack([*colours * (3 // len(colours)), alpha])


def trim_levels(levels: Sequence[NDArray[np.uint8]]) -> Floats:
    from vkcity.geometry.trimming import trim_sprite

    polygons = np.zeros((len(levels[0]), len(levels), MOST_CORNERS, 2))
    for frame, level in np.ndindex(polygons.shape[:2]):
        if len(polygon := trim_sprite(levels[level][frame].max(axis=2), CORNERS[level])):
            polygons[frame, level] = np.pad(polygon, ((0, MOST_CORNERS - len(polygon)), (0, 0)), "edge")
    return polygons
