"""A raster as a picture, with a title, a colour bar, a scale bar, a north arrow and a credit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from vkcity.formats.rasters import Grid

LEAST_WIDTH = 800  # Pixels. A smaller raster is enlarged by a whole factor, and a wider one has larger type.
PAPER, INK, FAINT_INK, BUILDINGS = (255, 255, 255), (24, 24, 28), (90, 90, 96), (168, 168, 168)
# In pixels of a sheet of the least width.
MARGIN, HEAD, FOOT = 20, 72, 92
BAR_WIDTH, BAR_HEIGHT, TICK = 340, 14, 4
MOST_TICKS, LONGEST_SCALE = 8, 190


class Ramp(NamedTuple):
    colours: tuple[int, ...]  # sRGB, evenly spaced from 0 to `most`.
    most: float
    unit: str

    def paint(self, values: NDArray) -> NDArray[np.uint8]:
        """RGB for each value, and grey for NaN."""
        stops, channels = np.linspace(0, 255, len(self.colours)), np.array(self.colours) >> [[16], [8], [0]]
        table = np.column_stack([np.interp(range(256), stops, channel & 0xFF) for channel in channels])
        steps = np.nan_to_num(np.rint(values.clip(0, self.most) * (255 / self.most)), nan=256)
        return np.vstack([table, BUILDINGS]).astype(np.uint8)[steps.astype(np.uint16)]


def draw_sheet(
    values: NDArray, grid: Grid, ramp: Ramp, title: str, notes: str, credit: str | None
) -> NDArray[np.uint8]:
    """H x W x 3 sRGB, with north up and buildings where the values are NaN."""
    zoom = math.ceil(LEAST_WIDTH / max(grid.shape))
    raster = Image.fromarray(ramp.paint(values).repeat(zoom, axis=0).repeat(zoom, axis=1))
    sheet = MapSheet(raster)
    sheet.text(0, -HEAD + 16, title, 24)
    sheet.text(0, -HEAD + 48, notes, 14, FAINT_INK)
    sheet.colour_bar(ramp)
    sheet.scale_bar(grid.cell / zoom)
    sheet.north_arrow()
    if credit:
        sheet.text(0, sheet.foot + 50, f"Data {credit}", 13, FAINT_INK)
    return np.asarray(sheet.image)


class MapSheet:
    """Its coordinates start at the raster's top left, and are LEAST_WIDTH across however wide that is."""

    def __init__(self, raster: Image.Image) -> None:
        self._scale = scale = max(raster.width / LEAST_WIDTH, 1.0)
        self.foot = raster.height / scale + 16  # The top of the legend.
        size = self._pixel(LEAST_WIDTH + MARGIN, raster.height / scale + FOOT)
        self.image = Image.new("RGB", size, PAPER)
        self.image.paste(raster, self._pixel((LEAST_WIDTH - raster.width / scale) / 2, 0))
        self._draw = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, text: str, size: int, ink: tuple = INK, anchor: str = "la") -> None:
        self._draw.text(self._pixel(x, y), text, ink, ImageFont.load_default(size * self._scale), anchor)

    def colour_bar(self, ramp: Ramp) -> None:
        width, height = round(BAR_WIDTH * self._scale), round(BAR_HEIGHT * self._scale)
        bar = ramp.paint(np.tile(np.linspace(0, ramp.most, width), (height, 1)))
        self.image.paste(Image.fromarray(bar), self._pixel(0, self.foot))
        step, under = _round_down(ramp.most / (MOST_TICKS / 2)), self.foot + BAR_HEIGHT
        for value in np.arange(0, ramp.most + step / 100, step):
            x = BAR_WIDTH * value / ramp.most
            self._box(x, under, 0.5, TICK, INK)
            self.text(x, under + TICK + 2, f"{value:g}", 13, anchor="ma")
        self.text(BAR_WIDTH + 6, self.foot - 1, ramp.unit, 13)
        self._box(BAR_WIDTH + 44, self.foot, BAR_HEIGHT, BAR_HEIGHT, BUILDINGS)
        self.text(BAR_WIDTH + 64, self.foot - 1, "Buildings", 13)

    def scale_bar(self, metres_a_pixel: float) -> None:
        metres = _round_down(LONGEST_SCALE * self._scale * metres_a_pixel)
        length = metres / metres_a_pixel / self._scale
        left = LEAST_WIDTH - 60 - length
        self._box(left, self.foot + 8, length, 5, INK)
        self.text(left + length / 2, self.foot + BAR_HEIGHT + TICK + 2, f"{metres:,g} m", 13, anchor="ma")

    def north_arrow(self) -> None:
        x, y = LEAST_WIDTH - 12, self.foot - 4
        corners = (x, y), (x + 8, y + 22), (x, y + 17), (x - 8, y + 22)
        self._draw.polygon([self._pixel(*corner) for corner in corners], INK)
        self.text(x, y + 24, "N", 13, anchor="ma")

    def _box(self, x: float, y: float, width: float, height: float, colour: tuple) -> None:
        self._draw.rectangle((self._pixel(x, y), self._pixel(x + width, y + height)), colour)

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return round((x + MARGIN) * self._scale), round((y + HEAD) * self._scale)


def _round_down(value: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no larger."""
    power = 10.0 ** math.floor(math.log10(value))
    return max(digit * power for digit in (1, 2, 5) if digit == 1 or digit * power <= value)
