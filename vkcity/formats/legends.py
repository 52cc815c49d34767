"""The key to the colours of a map's buildings."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PAPER, INK = (255, 255, 255, 235), (24, 24, 28)
LINES_A_PICTURE, LEAST_LINE = 30, 13  # A line's height is this share of the picture's, or so many pixels.


class Legend(NamedTuple):
    title: str  # The property.
    entries: list[tuple[str, int]]  # Each is a label and its sRGB colour, 0xRRGGBB.


def font_file() -> Path:
    """Roboto, for a map's own text. It has the Latin, Greek and Cyrillic letters, and Pillow's only ASCII."""
    import fontpkg  # Slow to import, for the command's start-up.

    return fontpkg.path("Roboto")


def with_legend(color: NDArray[np.uint8], legend: Legend | None) -> NDArray[np.uint8]:
    """A copy of H x W x 3 sRGB with the legend in its bottom left corner, or itself if there is none."""
    if not legend:
        return color
    from PIL import Image, ImageDraw, ImageFont  # Slow to import, for the command's start-up.

    image = Image.fromarray(color)
    draw, line = ImageDraw.Draw(image, "RGBA"), max(image.height / LINES_A_PICTURE, LEAST_LINE)
    font, pad = ImageFont.truetype(font_file(), 0.72 * line), line / 2
    widths = [font.getlength(legend.title), *(line + font.getlength(label) for label, _ in legend.entries)]
    left, top = 2 * pad, image.height - 2 * pad - line * len(widths)
    draw.rounded_rectangle((pad, top - pad, left + max(widths) + pad, image.height - pad), pad / 2, PAPER)
    draw.text((left, top + pad), legend.title, INK, font, "lm")
    for row, (label, colour) in enumerate(legend.entries, start=1):
        y = top + row * line
        draw.rectangle((left, y + 0.15 * line, left + 0.7 * line, y + 0.85 * line), f"#{colour:06x}")
        draw.text((left + line, y + pad), label, INK, font, "lm")
    return np.asarray(image)
