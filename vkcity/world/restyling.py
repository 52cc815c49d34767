"""A scene's `materials` and `facades`, as rows of its world's table and as styles for its buildings."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.formats.textures import read_texture
from vkcity.model.colours import WHITE, to_linear, to_srgb
from vkcity.model.material_table import MATTE, Material, MaterialTable, Replaces
from vkcity.model.materials import Pattern
from vkcity.model.textures import Picture, Texture
from vkcity.scene.fields import colour_of
from vkcity.scene.materials import SURFACES, TEXTURE_KEYS, WALLS, MaterialSettings
from vkcity.scene.settings import Scene
from vkcity.world.buildings.facade_styles import FacadeStyles
from vkcity.world.buildings.records import BUILDING, Use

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

FAR_WALLS = (Pattern.PLASTER, Pattern.BRICK, Pattern.PLASTER, Pattern.BRICK, Pattern.STONE, Pattern.CONCRETE)
FAR_SAMPLE, FAR_HEIGHTS = 240, (5.0, 25.0)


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
            row = table.add(self._materials[wall]) & WHITE if wall else 0
            table.facades[packed] = look._replace(wall=row)
        if len(colours := self._far_walls(table)):
            mean, share = int(to_srgb(to_linear(colours).mean(axis=0))), len(colours) / FAR_SAMPLE
            painted = table.rows[Pattern.IMPOSTOR]
            table.rows[Pattern.IMPOSTOR] = painted._replace(
                colour=mean, alpha=share, replaces=Replaces.COLOUR
            )

    def _far_walls(self, table: MaterialTable) -> NDArray[np.uint32]:
        """The new colours among FAR_SAMPLE houses and flats, like those that are painted on far ground."""
        rows = [table.rows[pattern] for pattern in FAR_WALLS]
        colours = np.resize([row.mean_colour for row in rows], FAR_SAMPLE)
        is_new = np.resize([row.replaces >= Replaces.COLOUR for row in rows], FAR_SAMPLE)
        if self.styles:
            sample = np.zeros(FAR_SAMPLE, BUILDING)
            sample["id"] = sample["block"] = np.arange(FAR_SAMPLE)
            sample["use"] = np.repeat([Use.HOUSE, Use.FLATS], FAR_SAMPLE // 2)
            styles = self.styles.choose(sample, np.linspace(*FAR_HEIGHTS, FAR_SAMPLE))
            colours = np.where(styles["number"], styles["colour"], colours)
            is_new |= styles["number"] > 0
        return colours[is_new]


def _material(name: str, given: MaterialSettings) -> Material:
    """Its textures take a uv in metres."""
    pictures = {key.removesuffix("_texture"): _read(name, key, getattr(given, key)) for key in TEXTURE_KEYS}
    shape = next((each.pixels.shape for each in pictures.values() if each), (1, 1))
    width, height = (
        given.size if isinstance(given.size, tuple) else (given.size, given.size * shape[0] / shape[1])
    )

    def texture(picture: Picture | None) -> Texture | None:
        turn = math.radians(given.rotation)
        return Texture(picture, size=(width, height), rotation=turn) if picture else None

    glow = given.emission_colour or (None if pictures["emission"] else given.colour)
    can_glow = bool(given.emission_colour or pictures["emission"])
    without_picture = Replaces.COLOUR if given.colour else Replaces.FINISH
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
        replaces=Replaces.PATTERN if pictures["colour"] else without_picture,
    )


def _read(name: str, key: str, path: str | None) -> Picture | None:
    try:
        return Picture(read_texture(Path(path))) if path else None
    except InputError as error:
        raise InputError(f"materials.{name}.{key}: {error}") from error


def _packed(roughness: Picture | None, metallic: Picture | None) -> Picture | None:
    """One picture with roughness in green and metallic in blue, as glTF has them. Grey ones serve too."""
    given = {channel: own.pixels[..., channel] for channel, own in ((1, roughness), (2, metallic)) if own}
    if not given:
        return None
    height, width = np.max([each.shape for each in given.values()], axis=0)
    pixels = np.full((height, width, 4), 255, np.uint8)
    for channel, own in given.items():
        rows, columns = np.arange(height) * len(own) // height, np.arange(width) * own.shape[1] // width
        pixels[..., channel] = own[rows[:, None], columns]
    return Picture(pixels)
