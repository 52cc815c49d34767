"""Materials by index, in glTF's metallic-roughness model."""

from typing import Literal, NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.errors import InputError
from vkcity.model.colours import WHITE
from vkcity.model.materials import PATTERN_SHIFT, Pattern, pack_material
from vkcity.model.textures import Texture

MOST_ROWS = 1 << 16  # The G-buffer has 16 bits for a row's index.
MATTE, SATIN, POLISHED = 0.9, 0.35, 0.12  # Roughnesses.
ROUGHNESS: dict[int, float] = {
    **dict.fromkeys((Pattern.GLASS, Pattern.MIRROR, Pattern.WATER, Pattern.SCREEN), POLISHED),
    **dict.fromkeys((Pattern.GLOSS, Pattern.CERAMIC, Pattern.TILES, Pattern.METAL), SATIN),
}
EMISSION: dict[int, float] = {Pattern.ROOM_LAMP: 0.9, Pattern.SCREEN: 0.05}

MATERIAL = np.dtype([("colour", "u4"), ("metallic", "f4"), ("roughness", "f4"), ("emission", "f4")])


class Material(NamedTuple):
    """glTF's material. Each texture, and a vertex's colour, multiplies the factor of its name."""

    name: str
    colour: int = WHITE  # sRGB, 0xRRGGBB.
    metallic: float = 0.0
    roughness: float = MATTE
    emission: float = 0.0  # The light that it gives off, in multiples of `emission_colour`.
    emission_colour: int = WHITE
    clear_coat: float = 0.0  # The share that a layer of varnish covers.
    clear_coat_roughness: float = 0.0
    translucency: float = 0.0  # The share of diffuse light that leaves by the other side, as in a leaf.
    transmission: float = 0.0  # The share of light that goes straight through, as in a pane.
    alpha: float = 1.0
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    two_sided: bool = False
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    colour_texture: Texture | None = None  # sRGB, and alpha.
    emission_texture: Texture | None = None  # sRGB.
    roughness_texture: Texture | None = None  # Green is roughness, and blue is metallic.
    normal_texture: Texture | None = None  # Red points to the picture's right, and green to its top.
    occlusion_texture: Texture | None = None  # Red.


class MaterialTable:
    """A world's materials. The first rows are the procedural patterns, tinted by each packed material."""

    def __init__(self) -> None:
        names = {pattern.value: pattern.name.lower() for pattern in Pattern}
        self.rows = [
            Material(names.get(row, ""), roughness=ROUGHNESS.get(row, MATTE), emission=EMISSION.get(row, 0.0))
            for row in range(Pattern.TABLE + 1)
        ]
        self._indices: dict[Material, int] = {}

    @property
    def has_own(self) -> bool:
        """Whether any row has been added."""
        return bool(self._indices)

    def add(self, material: Material) -> int:
        """Returns the packed material that refers to its row. Equal materials share a row."""
        if material not in self._indices:
            if len(self.rows) >= MOST_ROWS:
                raise InputError(f"A world holds at most {MOST_ROWS:,} materials.")
            self._indices[material] = len(self.rows)
            self.rows.append(material)
        return int(pack_material(Pattern.TABLE, self._indices[material]))

    def __getitem__(self, packed: int) -> Material:
        """The row that a packed material refers to. A pattern's takes the packed colour."""
        pattern, rest = packed >> PATTERN_SHIFT & Pattern.TABLE, packed & WHITE
        return self.rows[rest] if pattern == Pattern.TABLE else self.rows[pattern]._replace(colour=rest)

    def records(self) -> Records:
        """A MATERIAL for each row, for shaders."""
        return np.array([row[1:5] for row in self.rows], MATERIAL)
