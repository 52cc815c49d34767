"""glTF materials for packed materials. What the facade shader draws becomes a texture that repeats."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.gltf import SURFACE_MAPS, Gltf
from vkcity.formats.png import encode_png
from vkcity.model.colours import WHITE, to_linear
from vkcity.model.material_table import MATTE, POLISHED, Material, MaterialTable
from vkcity.model.materials import PATTERN_SHIFT, SHOP_WINDOW, WINDOWS, Facade, Pattern, Window
from vkcity.model.textures import Picture, Texture

CLEAR_GLASS = int(Pattern.GLASS | Facade.BLANK)  # The top byte that marks a real pane. No other has it.
PANE_TINT, PANE_ALPHA = (0.55, 0.68, 0.75), 0.2
MAPS = {
    "colour_texture": "baseColorTexture",
    "roughness_texture": "metallicRoughnessTexture",
    "normal_texture": "normalTexture",
    "emission_texture": "emissiveTexture",
    "occlusion_texture": "occlusionTexture",
}
NEAREST, LINEAR, TRILINEAR = 9728, 9729, 9987  # glTF's filters.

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
        self.material, self._image = cache(self._make), cache(self._store)

    def _make(self, packed: int) -> int:
        """The index of a packed material in the file. A white one takes its colours from the vertices."""
        if (finish := packed >> PATTERN_SHIFT) == CLEAR_GLASS:
            return self._gltf.material("pane", PANE_TINT, alpha=PANE_ALPHA, roughness=POLISHED)
        row, kind = self._table[packed], Pattern(finish & Pattern.TABLE)
        name = row.name + (f" {row.colour:06x}" if row.colour != WHITE and kind != Pattern.TABLE else "")
        tint = to_linear(row.colour).tolist()
        if floors := texture_floors(finish):
            look = self._table.facades.get(packed & ~(Facade.SHOPS << PATTERN_SHIFT))
            window = look.window if look else WINDOWS[kind]
            cells = [_cell(window)] * (floors - 1) + [_cell(SHOP_WINDOW if floors > 1 else window)]
            shades = SHEER if kind == Pattern.CURTAIN else MASONRY
            images = (self._gltf.image(encode_png(own[np.vstack(cells)])) for own in (shades, ROUGHNESSES))
            maps = dict(zip(SURFACE_MAPS, map(self._gltf.texture, images), strict=True))
            return self._gltf.material(f"{name} with {'shops' if floors > 1 else 'windows'}", tint, maps=maps)
        if row.replaces and kind != Pattern.TABLE:  # A blank wall or a prop, which has no uv in metres.
            glow = 0.0 if row.emission_texture else row.emission
            row = Material(name, row.colour, row.metallic, row.roughness, glow, row.emission_colour)
        return self._whole(row._replace(name=name))

    def _whole(self, row: Material) -> int:
        """A material with all its fields. What a row leaves at glTF's default needs no extension."""
        maps = {
            use: self._texture(own, bool(row.replaces))
            for field, use in MAPS.items()
            if (own := getattr(row, field))
        }
        maps.get("normalTexture", {})["scale"] = row.normal_scale
        maps.get("occlusionTexture", {})["strength"] = row.occlusion_strength
        coat = {"clearcoatFactor": row.clear_coat, "clearcoatRoughnessFactor": row.clear_coat_roughness}
        extensions = {
            "clearcoat": row.clear_coat and coat,
            "transmission": row.transmission and {"transmissionFactor": row.transmission},
            "diffuse_transmission": row.translucency and _translucency(row, maps),
            "emissive_strength": row.emission > 1 and {"emissiveStrength": row.emission},
        }
        return self._gltf.material(
            row.name,
            to_linear(row.colour).tolist(),
            alpha=row.alpha,
            roughness=row.roughness,
            metallic=row.metallic,
            maps=maps,
            extensions={f"KHR_materials_{name}": own for name, own in extensions.items() if own},
            emissiveFactor=[min(row.emission, 1) * part for part in to_linear(row.emission_colour).tolist()],
            alphaMode=row.alpha_mode,
            alphaCutoff=row.alpha_cutoff if row.alpha_mode == "MASK" else None,
            doubleSided=row.two_sided or None,
        )

    def _texture(self, texture: Texture, is_applied: bool) -> dict[str, Any]:
        """`is_applied` if the uvs already have its transform."""
        filters = {"magFilter": NEAREST if texture.nearest else LINEAR, "minFilter": TRILINEAR}
        sampler = {"wrapS": int(texture.wrap[0]), "wrapT": int(texture.wrap[1]), **filters}
        transform = {"offset": texture.offset, "rotation": texture.rotation, "scale": texture.scale}
        is_moved = (texture.matrix != np.eye(2, 3)).any() and not is_applied
        return self._gltf.texture(self._image(texture.picture), sampler, transform if is_moved else None)

    def _store(self, picture: Picture) -> int:
        is_opaque = picture.pixels[..., 3].min() == 255
        return self._gltf.image(encode_png(picture.pixels[..., : 4 - is_opaque]))


def _translucency(row: Material, maps: dict[str, Any]) -> dict[str, Any]:
    """Light takes the surface's colour on its way through."""
    texture = {"diffuseTransmissionColorTexture": maps["baseColorTexture"]} if row.colour_texture else {}
    colour = to_linear(row.colour).tolist()
    return {
        "diffuseTransmissionFactor": row.translucency,
        "diffuseTransmissionColorFactor": colour,
        **texture,
    }


def _cell(window: Window) -> NDArray[np.intp]:
    """One bay of one floor, top row first, as rows of a palette."""
    x = np.abs(np.arange(TEXELS) + 0.5 - TEXELS / 2)
    y = TEXELS - 0.5 - np.arange(TEXELS)[:, None]
    above, below = y - window.sill * TEXELS, window.head * TEXELS - y
    inside = np.minimum(window.width * TEXELS / 2 - x, np.minimum(above, below))
    return np.digitize(inside, (0, 1))
