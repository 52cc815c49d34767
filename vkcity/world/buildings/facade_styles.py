"""A scene's facade styles, and which buildings get them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask, Records
from vkcity.errors import InputError
from vkcity.model.colours import to_linear, to_srgb
from vkcity.model.facade_looks import IS_SET, Bars, FacadeLook, free_colour, slot_of
from vkcity.model.material_table import Material, Replaces
from vkcity.model.materials import WINDOWS, Pattern, Window, pack_material
from vkcity.scene.fields import colour_of, listed
from vkcity.scene.materials import USES, FacadeSettings
from vkcity.util.hashing import uniform
from vkcity.world.buildings.records import STYLE
from vkcity.world.buildings.regions import ARCHITECTURE
from vkcity.world.buildings.styles import FACADE_COLOURS, tint

LOWEST_WINDOW = 0.1  # Of a floor.
TINTED_REFLECTANCE = 0.3


class FacadeStyles:
    """Each style's look and colours. It holds no pictures, since the processes that make tiles get a copy."""

    def __init__(self, settings: Mapping[str, FacadeSettings], materials: Mapping[str, Material]) -> None:
        self.settings = dict(settings)
        self.looks: list[tuple[int, FacadeLook, str | None]] = []  # By packed material, with its wall's name.
        self._records = np.zeros(len(settings) + 1, STYLE)
        self._palettes: list[tuple[int, ...]] = []
        palettes = [FACADE_COLOURS, *(region.walls for region in ARCHITECTURE.values())]
        built_in, slots = {own for each in palettes for row in each.values() for own in row}, set[int]()
        for number, (name, given) in enumerate(settings.items(), start=1):
            pattern, look = Pattern[given.base.upper()], _look(name, given)
            wall, palette = materials.get(given.wall or given.base), []
            has_colour = wall and wall.replaces > Replaces.FINISH
            for wanted in [wall.mean_colour] if wall and has_colour else FACADE_COLOURS[pattern]:
                palette.append(free_colour(pattern, wanted, slots, built_in))
                slots.add(slot_of(packed := int(pack_material(pattern, palette[-1]))))
                self.looks.append((packed, look, given.wall))
            self._palettes.append(tuple(palette))
            sizes = given.bay_width or 0, given.floor_height or 0
            self._records[number] = number, pattern, look.bars, 0, look.frame_colour, look.window, *sizes

    def choose(self, buildings: Records, heights: Floats, named: NDArray[np.bool_] | None = None) -> Records:
        """A STYLE for each BUILDING. A later style comes first, and the shares of several add up.

        For a map, `named` has a row for each style: the buildings that meet its `ids` and `property`.
        """
        ids, numbers = buildings["id"], np.zeros(len(buildings), np.intp)
        luck = uniform(ids, "facade style")
        for number, given in reversed(list(enumerate(self.settings.values()))):
            meets = _meets(given, buildings, heights) & (numbers == 0)
            if named is not None:
                meets &= named[number]
            elif given.ids is not None:
                meets &= np.isin(ids.astype(str), [str(each) for each in listed(given.ids)])
            luck -= given.share * meets
            numbers[meets & (luck < 0)] = number + 1
        styles = self._records[numbers]
        for number, palette in enumerate(self._palettes, start=1):
            own = numbers == number
            styles["colour"][own] = tint(ids[own], buildings["block"][own], palette)
        return styles


def _meets(given: FacadeSettings, buildings: Records, heights: Floats) -> Mask:
    meets = (heights >= (given.min_height or 0)) & (heights < (given.max_height or np.inf))
    uses = [USES.index(each.lower()) for each in listed(given.use)]
    return meets & np.isin(buildings["use"], uses) if uses else meets


def _look(name: str, given: FacadeSettings) -> FacadeLook:
    usual = WINDOWS[Pattern[given.base.upper()]]
    window = Window(
        given.window_width or usual.width, given.window_sill or usual.sill, given.window_head or usual.head
    )
    if round(window.head - window.sill, 6) < LOWEST_WINDOW:
        raise InputError(
            f"In [facades.{name}]: window_head, {window.head}, must be at least {LOWEST_WINDOW} above "
            f"window_sill, {window.sill}."
        )
    frame, mirror = given.frame_colour and IS_SET | colour_of(given.frame_colour), 0
    if given.glass_colour or given.glass_reflectance is not None:
        hue = to_linear(colour_of(given.glass_colour or "ffffff")) + 1e-4
        reflectance = TINTED_REFLECTANCE if given.glass_reflectance is None else given.glass_reflectance
        mirror = IS_SET | int(to_srgb(reflectance * hue / hue.max()))
    return FacadeLook(window, Bars[(given.window_bars or "usual").upper()], frame or 0, mirror)
