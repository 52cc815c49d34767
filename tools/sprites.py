"""Regenerates vkcity's own particle sprites, and the polygons that they are drawn as."""

import json

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vkcity.render.features.particles.layouts import SPRITE_SIDE
from vkcity.render.features.particles.sheets import OWN_POLYGONS, mip_levels, trim_levels
from vkcity.util.hashing import derive, uniform
from vkcity.world.particles import effects

Plane = NDArray[np.float64]
Frame = tuple[Plane, Plane]  # Grey and alpha.

# Each texel's middle, from -1 to 1, with y up.
X, Y = np.meshgrid(*[(np.arange(SPRITE_SIDE) + 0.5) / SPRITE_SIDE * 2 - 1] * 2)
Y = -Y
WHITE = np.ones_like(X)
LOBES = 9  # In a puff of smoke.
DECIMALS = 7  # Of a corner.


def ease(low: float, high: float, value: Plane) -> Plane:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def noise(x: Plane, y: Plane, seed: int, octaves: int = 4) -> Plane:
    """Value noise about zero, whose largest features are one unit wide."""
    column, row = np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
    across, up = ease(0, 1, x - column), ease(0, 1, y - row)
    total = sum(
        uniform(derive(seed, octaves, column + right, row + above), "noise", -1, 1)
        * (across if right else 1 - across)
        * (up if above else 1 - up)
        for right, above in np.ndindex(2, 2)
    )
    return total + (
        0.5 * noise(1.6 * x + 1.2 * y, 1.6 * y - 1.2 * x, seed, octaves - 1) if octaves > 1 else 0
    )


def smoke(number: int) -> Frame:
    """Round lobes, torn at their edges, and darker in the folds between them."""
    x, y = X + 0.07 * noise(3 * X, 3 * Y, number), Y + 0.07 * noise(3 * X + 9, 3 * Y, number)
    lobes = derive("lobe", number, np.arange(LOBES))[:, None, None]
    angle = (np.arange(LOBES)[:, None, None] + uniform(lobes, "angle")) * 2 * np.pi / LOBES
    out, radius = uniform(lobes, "out", 0.2, 0.48), uniform(lobes, "radius", 0.36, 0.47)
    each = ease(1, 0, np.hypot(x - out * np.cos(angle), y - out * np.sin(angle)) / radius)
    folds = noise(3.5 * x, 3.5 * y, number + 50)
    return 0.88 + 0.1 * folds, 1 - np.exp(-0.85 * each.sum(axis=0) * (1 + 0.45 * folds))


def fire(number: int) -> Frame:
    """A tongue of flame that rising eddies bend, and tear apart as it ages."""
    age = number / np.prod(effects.FLAMES.grid)
    height = np.clip((Y + 0.85) / 1.8, 0, 1)
    x = X + 0.24 * height * noise(2.2 * X, 1.7 * Y - 2.2 * age, 1, 3)
    width = 1.15 * np.sqrt(height) * (1 - height) + 1e-6
    body = np.maximum(1 - (x / width) ** 2, 0) * ease(0, 0.3, height)
    eddies = 0.62 + 0.4 * noise(5 * x, 2.2 * Y - 3 * age, 2, 3)
    return WHITE, ease(0.02, 0.9, body * (eddies - 0.4 * age * height))


def spark(_number: int) -> Frame:
    """A hot core in a halo that is drawn out along its path."""
    return WHITE, ease(1, 0, np.hypot(X / 0.62, Y / 0.98)) ** 1.5


def rain(_number: int) -> Frame:
    """A streak, heaviest at the end that leads."""
    return WHITE, ease(1, 0, np.hypot(X / (0.46 + 0.14 * Y), Y / 0.98)) * (0.8 + 0.2 * Y)


def snow(_number: int) -> Frame:
    """A soft clump with six arms."""
    reach = 0.62 + 0.1 * np.cos(6 * np.arctan2(Y, X)) + 0.06 * noise(3 * X, 3 * Y, 3, 2)
    return WHITE, ease(1, 0.25, np.hypot(X, Y) / reach)


PAINTERS = {painter.__name__: painter for painter in (smoke, fire, spark, rain, snow)}


def painted(atlas: effects.SpriteAtlas) -> NDArray[np.uint8]:
    """H x W x grey and alpha."""
    columns, rows = atlas.grid
    frames = np.array([np.dstack(PAINTERS[atlas.path.stem](number)) for number in range(columns * rows)])
    texels = np.vstack([np.hstack(row) for row in np.split(frames, rows)])
    return np.round(np.clip(texels, 0, 1) * 255).astype(np.uint8)


def polygons(atlas: effects.SpriteAtlas) -> list:
    return trim_levels(mip_levels(atlas)).round(DECIMALS).tolist()


if __name__ == "__main__":
    for own in effects.OWN_ATLASES:
        Image.fromarray(painted(own)).save(own.path, optimize=True)
    trimmed = {own.path.stem: polygons(own) for own in effects.OWN_ATLASES}
    OWN_POLYGONS.write_text(json.dumps(trimmed, separators=(",", ":")) + "\n", encoding="utf-8")
