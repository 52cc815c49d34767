"""glTF materials for packed materials. What the facade shader draws becomes a texture that repeats."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.gltf import Gltf
from vkcity.formats.png import encode_png
from vkcity.model.colours import WHITE, to_linear
from vkcity.model.material_table import MATTE, POLISHED, MaterialTable
from vkcity.model.materials import PATTERN_SHIFT, SHOP_WINDOW, WINDOWS, Facade, Pattern, Window

CLEAR_GLASS = int(Pattern.GLASS | Facade.BLANK)  # The top byte that marks a real pane. No other has it.
PANE_TINT, PANE_ALPHA = (0.55, 0.68, 0.75), 0.2

TEXELS = 32  # Along a bay, and up a floor.
FLOORS_OVER_SHOPS = 128  # In a texture whose lowest floor is a shop's.
# The wall, the frame and the pane, as sRGB shades of the wall's colour.
MASONRY = np.array([(255, 255, 255), (200, 200, 200), (70, 92, 118)], np.uint8)
SHEER = np.array([(150, 150, 150), (110, 110, 110), (225, 238, 250)], np.uint8)
ROUGHNESSES = (np.array([(0, MATTE, 0), (0, MATTE, 0), (0, POLISHED, 0)]) * 255).astype(np.uint8)


def texture_floors(finish: int) -> int:
    """How many floors are in the texture for a packed material's top byte; 0 if it has none."""
    if finish & ~Facade.SHOPS not in WINDOWS:
        return 0
    return FLOORS_OVER_SHOPS if finish & Facade.SHOPS else 1


class GltfMaterials:
    def __init__(self, gltf: Gltf, table: MaterialTable) -> None:
        self._gltf, self._table = gltf, table
        self.material = cache(self._make)

    def _make(self, packed: int) -> int:
        """The index of a packed material in the file. A white one takes its colours from the vertices."""
        if (finish := packed >> PATTERN_SHIFT) == CLEAR_GLASS:
            return self._gltf.material("pane", PANE_TINT, alpha=PANE_ALPHA, roughness=POLISHED)
        row, kind = self._table[packed], Pattern(finish & Pattern.TABLE)
        name = row.name + (f" {row.colour:06x}" if row.colour != WHITE and kind != Pattern.TABLE else "")
        tint = to_linear(row.colour).tolist()
        if floors := texture_floors(finish):
            lowest = SHOP_WINDOW if floors > 1 else WINDOWS[kind]
            cells = [_cell(WINDOWS[kind])] * (floors - 1) + [_cell(lowest)]
            shades = SHEER if kind == Pattern.CURTAIN else MASONRY
            maps = [encode_png(palette[np.vstack(cells)]) for palette in (shades, ROUGHNESSES)]
            return self._gltf.material(f"{name} with {'shops' if floors > 1 else 'windows'}", tint, maps=maps)
        glow = [min(row.emission, 1) * (part if kind == Pattern.TABLE else 1) for part in tint]
        return self._gltf.material(name, tint, roughness=row.roughness, metallic=row.metallic, glow=glow)


def _cell(window: Window) -> NDArray[np.intp]:
    """One bay of one floor, top row first, as rows of a palette."""
    x = np.abs(np.arange(TEXELS) + 0.5 - TEXELS / 2)
    y = TEXELS - 0.5 - np.arange(TEXELS)[:, None]
    above, below = y - window.sill * TEXELS, window.head * TEXELS - y
    inside = np.minimum(window.width * TEXELS / 2 - x, np.minimum(above, below))
    return np.digitize(inside, (0, 1))
