"""A building's tags, under the names that OpenStreetMap, Overture and the exporters of both give them."""

import difflib
import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from PIL import ImageColor

from vkcity.errors import InputError
from vkcity.formats.footprints import Footprint, Form, MapFile
from vkcity.formats.heights import METRES_IN, parse_height, parse_levels
from vkcity.formats.scenery import Ring, Tags, is_set
from vkcity.scene.settings import MAX_BUILDINGS

HEIGHT = ("height", "building_height")
LEVELS = ("building_levels", "num_floors", "levels", "floors")
KIND = ("building", "building_part", "class", "subtype")
MIN_HEIGHT = ("min_height", "building_min_height")
MIN_LEVEL = ("building_min_level", "min_floor")
ROOF = ("roof_shape", "building_roof_shape")
COLOUR = ("building_colour", "building_color", "facade_color", "colour")
ROOF_COLOUR = ("roof_colour", "roof_color")
MATERIAL = ("building_material", "facade_material", "building_facade_material")
COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
MEANT = {"brown": "#8b5a3c"}  # CSS's brown is a red.
BLACK = 0x010101  # Since 0 stands for no colour.
_FORM_KEYS = {*MIN_HEIGHT, *MIN_LEVEL, *ROOF, *COLOUR, *ROOF_COLOUR, *MATERIAL, "location", "is_underground"}
_FORM_KEYS |= {"roof_levels", "roof_height", "building_levels_underground"}
_PLAIN = Form()


@cache
def plain_name(name: str) -> str:
    """Databases have no colons in their column names, so `building:levels` becomes `building_levels`."""
    return name.strip().lower().replace(":", "_")


def is_building(tags: Tags) -> bool:
    return is_set(tags, "building")


def is_part(tags: Tags) -> bool:
    overture = tags.get("type") == "building_part" or ("building_id" in tags and "is_underground" in tags)
    return not is_building(tags) and (overture or is_set(tags, "building_part"))


class BuildingReader:
    """Adds buildings and their parts to a map, with heights from the field and in the unit that are asked."""

    def __init__(self, file: MapFile, height_field: str, height_unit: str) -> None:
        self._file, self._wanted, self._unit = file, height_field, METRES_IN[height_unit]
        self._fields = HEIGHT if plain_name(height_field) == HEIGHT[0] else (plain_name(height_field),)

    def check_field(self, names: Iterable[str]) -> None:
        """Refuse a height field of the user's own that is not among the file's names."""
        names = set(names)
        if self._fields is not HEIGHT and self._fields[0] not in names:
            nearest = difflib.get_close_matches(self._fields[0], names, n=5, cutoff=0)
            advice = f"The nearest are: {', '.join(map(repr, nearest))}." if nearest else "They have none."
            missing = f"no feature in {self._file.name} has a property {self._wanted!r}"
            raise InputError(f"city.height_field: {missing}. {advice}")

    def add(self, polygons: list[list[Ring]], tags: Tags) -> None:
        file, stated = self._file, _first(tags, self._fields)
        height = math.nan if stated is None else parse_height(stated, self._unit)
        file.unreadable_heights += stated is not None and math.isnan(height)
        form = _PLAIN if _FORM_KEYS.isdisjoint(tags) else _form(tags, self._unit)
        found = file.parts if is_part(tags) else file.footprints
        found.append(Footprint(polygons, height, parse_levels(_first(tags, LEVELS)), _word(tags, KIND), form))
        if len(found) > MAX_BUILDINGS:
            raise InputError(
                f"{file.name} has more than {MAX_BUILDINGS:,} buildings, the limit. Cut out a part."
            )


def _first(tags: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if name in tags:
            return tags[name]
    return None


def _word(tags: Tags, names: tuple[str, ...]) -> str:
    return str(_first(tags, names) or "").partition(";")[0].strip().lower()


def _form(tags: Tags, unit: float) -> Form:
    only_below = str(tags.get("building_levels")) == "0" and is_set(tags, "building_levels_underground")
    return Form(
        min_height=parse_height(_first(tags, MIN_HEIGHT), unit),
        min_level=parse_levels(_first(tags, MIN_LEVEL)),
        roof=_word(tags, ROOF).replace("-", "_"),
        roof_height=parse_height(tags.get("roof_height"), unit),
        roof_levels=parse_levels(tags.get("roof_levels")),
        roof_direction=_bearing(str(tags.get("roof_direction")).strip().lower()),
        ridge_across=_word(tags, ("roof_orientation",)) == "across",
        colour=_colour(_word(tags, COLOUR)),
        roof_colour=_colour(_word(tags, ROOF_COLOUR)),
        material=_word(tags, MATERIAL),
        underground=tags.get("location") == "underground" or is_set(tags, "is_underground") or only_below,
    )


def _bearing(text: str) -> float:
    if text in COMPASS:
        return COMPASS.index(text) * 360 / len(COMPASS)
    try:
        return float(text) % 360
    except ValueError:
        return math.nan


@cache
def _colour(text: str) -> int:
    try:
        red, green, blue = ImageColor.getrgb(MEANT.get(text, text).replace("_", "").replace(" ", ""))[:3]
    except ValueError:
        return 0
    return (red << 16 | green << 8 | blue) & 0xFFFFFF or BLACK
