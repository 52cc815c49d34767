"""A scene's `materials` and `facades`, as rows of its world's table and as styles for its buildings."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from vkcity.errors import InputError
from vkcity.formats.textures import read_texture
from vkcity.model.colours import WHITE
from vkcity.model.material_table import MATTE, Material, MaterialTable, Replaces
from vkcity.model.materials import Pattern
from vkcity.model.textures import Picture, Texture
from vkcity.scene.fields import colour_of
from vkcity.scene.materials import SURFACES, TEXTURE_KEYS, WALLS, MaterialSettings
from vkcity.scene.settings import Scene
from vkcity.world.buildings.facade_styles import FacadeStyles

GROUND = {
    "road": (Pattern.ASPHALT, Pattern.STREET),
    "pavement": (Pattern.PAVING,),
    "path": (Pattern.PATH,),
    "car_park": (Pattern.PARKING,),
    "grass": (Pattern.GRASS,),
}
ON_BUILDINGS = {
    "roofs": (Pattern.FLAT_ROOF, Pattern.ROOF_TILES),
    "flat_roofs": (Pattern.FLAT_ROOF,),
    "pitched_roofs": (Pattern.ROOF_TILES,),
    **{name: (Pattern[name.upper()],) for name in WALLS},
}


class Restyling:
    """With `city.colour_by` the buildings' colours are data, so only the ground is restyled."""

    def __init__(self, scene: Scene) -> None:
        self._materials = {name: _material(name, each) for name, each in scene.materials.items()}
        self._patterns = GROUND if scene.city.colour_by else GROUND | ON_BUILDINGS
        facades = {} if scene.city.colour_by else scene.facades
        self.styles = FacadeStyles(facades, self._materials) if facades else None

    def fill(self, table: MaterialTable) -> None:
        for name in SURFACES:
            for pattern in self._patterns.get(name, ()) if name in self._materials else ():
                table.restyle(pattern, self._materials[name])
        for packed, look, wall in self.styles.looks if self.styles else ():
            table.facades[packed] = look._replace(
                wall=table.add(self._materials[wall]) & WHITE if wall else 0
            )


def _material(name: str, given: MaterialSettings) -> Material:
    """Its textures take a uv in metres."""
    pictures = {key.removesuffix("_texture"): _read(name, key, getattr(given, key)) for key in TEXTURE_KEYS}
    shape = next((each.pixels.shape for each in pictures.values() if each), (1, 1))
    width, height = (
        given.size if isinstance(given.size, tuple) else (given.size, given.size * shape[0] / shape[1])
    )
    texture = partial(_laid, width=width, height=height, rotation=given.rotation)
    glow = given.emission_colour or (None if pictures["emission"] else given.colour)
    can_glow = bool(given.emission_colour or pictures["emission"])
    return Material(
        name,
        colour=colour_of(given.colour) if given.colour else WHITE,
        metallic=float(bool(pictures["metallic"])) if given.metallic is None else given.metallic,
        roughness=(1.0 if pictures["roughness"] else MATTE) if given.roughness is None else given.roughness,
        emission=float(can_glow) if given.emission is None else given.emission,
        emission_colour=colour_of(glow) if glow else WHITE,
        clear_coat=given.clear_coat,
        normal_scale=given.normal_strength,
        colour_texture=texture(pictures["colour"]),
        emission_texture=texture(pictures["emission" if can_glow or not given.emission else "colour"]),
        roughness_texture=texture(_packed(pictures["roughness"], pictures["metallic"])),
        normal_texture=texture(pictures["normal"]),
        occlusion_texture=texture(pictures["occlusion"]),
        replaces=Replaces.PATTERN
        if pictures["colour"]
        else Replaces.COLOUR
        if given.colour
        else Replaces.FINISH,
    )


def _read(name: str, key: str, path: str | None) -> Picture | None:
    try:
        return Picture(read_texture(Path(path))) if path else None
    except InputError as error:
        raise InputError(f"materials.{name}.{key}: {error}") from error


def _laid(picture: Picture | None, width: float, height: float, rotation: float) -> Texture | None:
    return Texture(picture, size=(width, height), rotation=math.radians(rotation)) if picture else None


def _packed(roughness: Picture | None, metallic: Picture | None) -> Picture | None:
    """One picture with roughness in green and metallic in blue, as glTF has them. Grey ones serve too."""
    given = {channel: own.pixels[..., channel] for channel, own in ((1, roughness), (2, metallic)) if own}
    if not given:
        return None
    shape = np.max([each.shape for each in given.values()], axis=0)
    pixels = np.full((*shape, 4), 255, np.uint8)
    for channel, own in given.items():
        rows, columns = (
            np.arange(wanted) * had // wanted for had, wanted in zip(own.shape, shape, strict=True)
        )
        pixels[..., channel] = own[rows[:, None], columns]
    return Picture(pixels)
