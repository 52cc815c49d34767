"""Draws polygons over their sprites."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from vkcity.formats.sprites import BYTE, Sprite

SIDE = 768  # Pixels along the longer side of one sprite's panel.
MARGIN = 12
SHEET_COLUMNS = 4
CHECK = 16  # Pixels a square.
CHECKS = np.array([(44, 46, 54), (56, 58, 68)], np.uint8)
BACKGROUND, TILE_EDGE, OUTLINE, CORNER = (24, 25, 30), (110, 114, 128), (70, 230, 130), (255, 220, 90)
FAINT_TINT, FAINT_SHARE = (70, 110, 220), 0.22  # Shows texels that count but are too faint to see.
CORNER_RADIUS = 3


def preview(sprite: Sprite, grid: tuple[int, int], polygons: Sequence[NDArray[np.float64]]) -> Image.Image:
    """The sprite on a checkerboard, with each frame's polygon drawn over it."""
    size = np.maximum(np.round(np.multiply(sprite.size, SIDE / max(sprite.size))).astype(int), 1)
    panel = Image.new("RGB", (SIDE + 2 * MARGIN, int(size[1]) + 2 * MARGIN), BACKGROUND)
    panel.paste(_on_checks(sprite, (int(size[0]), int(size[1]))), (MARGIN, MARGIN))
    pen, tile = ImageDraw.Draw(panel), size / grid
    for number, polygon in enumerate(polygons):
        origin = MARGIN + tile * divmod(number, grid[0])[::-1]
        pen.rectangle([*origin, *(origin + tile)], outline=TILE_EDGE)
        corners = [tuple(corner) for corner in (origin + polygon * tile).tolist()]
        pen.line(corners + corners[:1], OUTLINE, width=2)
        for corner in corners:
            pen.circle(corner, CORNER_RADIUS, CORNER)
    return panel


def contact_sheet(panels: Sequence[Image.Image]) -> NDArray[np.uint8]:
    width, height = panels[0].width, max(panel.height for panel in panels)
    columns = min(len(panels), SHEET_COLUMNS)
    sheet = Image.new("RGB", (columns * width, -(-len(panels) // columns) * height), BACKGROUND)
    for number, panel in enumerate(panels):
        sheet.paste(panel, (number % columns * width, number // columns * height))
    return np.asarray(sheet)


def _on_checks(sprite: Sprite, size: tuple[int, int]) -> Image.Image:
    sides = zip(size[::-1], sprite.opacity.shape, strict=True)
    rows, columns = ((np.arange(shown) * length) // shown for shown, length in sides)
    colour = sprite.colour[np.ix_(rows, columns)] * (BYTE / sprite.full)
    opacity = sprite.opacity[np.ix_(rows, columns)][..., None] / sprite.full
    checks = CHECKS[(np.indices(size[::-1]) // CHECK).sum(axis=0) % 2]
    behind = np.where(opacity > 0, checks * (1 - FAINT_SHARE) + np.multiply(FAINT_TINT, FAINT_SHARE), checks)
    shown = behind * (1 - opacity) + colour * (opacity if sprite.has_alpha else 1)
    return Image.fromarray(np.minimum(shown, BYTE).astype(np.uint8))
