"""Materials by index, in glTF's metallic-roughness model."""

from enum import IntEnum, IntFlag
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.model.colours import WHITE, to_linear, to_srgb
from vkcity.model.facade_looks import FacadeLook
from vkcity.model.materials import PATTERN_SHIFT, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.textures import Picture, Texture

MOST_ROWS = 1 << 16  # The G-buffer has 16 bits for a row's index.
MOST_PICTURES = 4096
MATTE, SATIN, POLISHED = 0.9, 0.35, 0.12  # Roughnesses.
ROUGHNESS: dict[int, float] = {
    **dict.fromkeys((Pattern.GLASS, Pattern.MIRROR, Pattern.WATER, Pattern.SCREEN), POLISHED),
    **dict.fromkeys((Pattern.GLOSS, Pattern.CERAMIC, Pattern.TILES, Pattern.METAL), SATIN),
}
EMISSION: dict[int, float] = {Pattern.ROOM_LAMP: 0.9, Pattern.SCREEN: 0.05}

FAINTEST, SOLID_BLEND = 0.02, 0.75  # The alphas from which a blended surface shows, and hides all behind it.
NEVER = 2.0  # An alpha that nothing reaches.


class Needs(IntFlag):
    """What it takes to draw a material, besides what the procedural patterns take."""

    ROW = 1
    HOLES = 2  # Some of it is left out of the G-buffer and of shadow maps,
    BLENDING = 4  # and some of that is blended over the picture.
    BACKS = 8


class Replaces(IntEnum):
    """How much of a built-in surface a scene's own material replaces. Each includes those before it."""

    NOTHING = 0
    FINISH = 1  # How it reflects light.
    COLOUR = 2
    PATTERN = 3  # Its bricks, slabs or tiles. Windows, road markings and weathering always stay.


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
    replaces: Replaces = Replaces.NOTHING

    @property
    def mean_colour(self) -> int:
        """The sRGB colour that it has from far away."""
        texture = self.colour_texture
        return int(to_srgb(to_linear(self.colour) * texture.picture.mean)) if texture else self.colour

    @property
    def textures(self) -> list[Texture]:
        return [field for field in self if isinstance(field, Texture)]

    @property
    def blends(self) -> bool:
        return self.alpha_mode == "BLEND"

    @property
    def shown_from(self) -> float:
        """The least alpha, of texture and vertex together, at which it is drawn."""
        least = {"OPAQUE": 0.0, "MASK": self.alpha_cutoff, "BLEND": FAINTEST}[self.alpha_mode]
        return least / max(self.alpha, 1e-6)

    @property
    def solid_from(self) -> float:
        """The least such alpha at which it hides what is behind it, and casts a shadow."""
        if self.transmission and (self.metallic < 1 or self.roughness_texture):
            return NEVER
        return SOLID_BLEND / max(self.alpha, 1e-6) if self.blends else self.shown_from

    @property
    def needs(self) -> Needs:
        holes, blending = Needs.HOLES * (self.solid_from > 0), self.solid_from > self.shown_from
        return Needs.ROW | holes | Needs.BLENDING * blending | Needs.BACKS * self.two_sided


class MaterialTable:
    """A world's materials. The first rows are the procedural patterns, tinted by each packed material."""

    def __init__(self) -> None:
        names = {pattern.value: pattern.name.lower() for pattern in Pattern}
        self.rows = [
            Material(names.get(row, ""), roughness=ROUGHNESS.get(row, MATTE), emission=EMISSION.get(row, 0.0))
            for row in range(Pattern.TABLE + 1)
        ]
        self.restyled: list[Pattern] = []
        self.facades: dict[int, FacadeLook] = {}  # By packed material, without its flags.
        self._indices: dict[Material, int] = {}
        self._needs = bytearray(len(self.rows))
        self._pictures: set[Picture] = set()

    @property
    def has_own(self) -> bool:
        """Whether any row has been added."""
        return bool(self._indices)

    def add(self, material: Material) -> int:
        """Returns the packed material that refers to its row. Equal materials share a row."""
        if material not in self._indices:
            if len(self.rows) >= MOST_ROWS:
                raise InputError(f"A world holds at most {MOST_ROWS:,} materials.")
            if len(pictures := self._pictures | {each.picture for each in material.textures}) > MOST_PICTURES:
                raise InputError(f"A world's materials hold at most {MOST_PICTURES:,} different pictures.")
            self._pictures = pictures
            self._needs.append(material.needs)
            self._indices[material] = len(self.rows)
            self.rows.append(material)
        return int(pack_material(Pattern.TABLE, self._indices[material]))

    def restyle(self, pattern: Pattern, material: Material) -> None:
        """Lay a material over every surface of a pattern. A renderer must not be open yet."""
        self.rows[pattern] = material
        self.restyled.append(pattern)

    def __getitem__(self, packed: int) -> Material:
        """The row that a packed material refers to. A pattern's takes the packed colour."""
        pattern, rest = packed >> PATTERN_SHIFT & Pattern.TABLE, packed & WHITE
        return self.rows[rest] if pattern == Pattern.TABLE else self.rows[pattern]._replace(colour=rest)

    def needs_of(self, packed: NDArray[np.uint32]) -> NDArray[np.uint8]:
        """The `Needs` of each packed material. A pattern has none."""
        is_row = packed >> PATTERN_SHIFT & Pattern.TABLE == Pattern.TABLE
        return np.array(self._needs, np.uint8)[np.where(is_row, packed & WHITE, 0)]

    def with_backs(self, meshes: Meshes) -> Meshes:
        """The meshes with each two-sided triangle twice, since drawing and rays both skip back faces."""
        packed = meshes.vertices["material"]
        if Needs.BACKS in self.all_needs(packed):
            return meshes.with_backs(self.needs_of(packed) & Needs.BACKS > 0)
        return meshes

    def all_needs(self, packed: NDArray[np.uint32]) -> Needs:
        """What these packed materials need between them."""
        return Needs(int(np.bitwise_or.reduce(self.needs_of(packed), axis=None)) if self.has_own else 0)
