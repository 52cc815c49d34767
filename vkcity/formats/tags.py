"""A building's tags, under the names that OpenStreetMap, Overture and the exporters of both give them."""

import difflib
import math
import re
from collections.abc import Collection, Iterable, Mapping
from enum import Enum, auto
from functools import cache
from typing import Any

from PIL import ImageColor

from vkcity.errors import InputError
from vkcity.formats.footprints import Footprint, Form, MapFile, NotInMapError
from vkcity.formats.heights import METRES_IN, parse_height, parse_levels
from vkcity.formats.scenery import NO, Ring, Tags, cover_of, highest, is_coast, is_set, is_tunnel, values_of
from vkcity.scene.settings import MAX_BUILDINGS

HEIGHT = ("height", "building_height", "render_height")
LEVELS = ("building_levels", "num_floors", "levels", "floors")
KIND = ("building", "building_part", "class", "subtype")
MIN_HEIGHT = ("min_height", "building_min_height", "render_min_height", "base_height")
MIN_LEVEL = ("building_min_level", "min_floor")
ROOF = ("roof_shape", "building_roof_shape")
COLOUR = ("building_colour", "building_color", "facade_color", "wall_color", "colour", "color")
ROOF_COLOUR = ("roof_colour", "roof_color")
MATERIAL = ("building_material", "facade_material", "building_facade_material", "material")
COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
COLOUR_OVERRIDES = {"brown": "#8b5a3c"}  # CSS's brown is a red.
BLACK = 0x010101  # Nearly black, since 0 stands for no colour.
OPEN_KINDS = {"roof", "carport", "canopy", "shelter", "gazebo"}
OPEN_SHELTERS = ("picnic_shelter", "sun_shelter", "gazebo", "pergola", "pavilion", "public_transport")
WALLS = ("wall", "walls", "building_wall", "building_walls")
CAR_PARKS = {"parking", "garage", "garages"}
OSM_IDS = {"@id", "osmid", "osm_id", "osm_way_id"}
# The keys by which OpenStreetMap says what an area is.
FEATURE_KEYS = {
    *("aerialway", "aeroway", "amenity", "area_highway", "attraction", "barrier", "boundary", "bridge"),
    *("craft", "emergency", "geological", "golf", "healthcare", "highway", "historic", "indoor"),
    *("landcover", "landuse", "leisure", "man_made", "military", "natural", "office", "parking", "place"),
    *("playground", "power", "public_transport", "railway", "shop", "sport", "tourism", "water", "waterway"),
    *(f"{state}_building" for state in ("demolished", "destroyed", "proposed", "razed", "removed", "was")),
}
_FORM_KEYS = {*MIN_HEIGHT, *MIN_LEVEL, *ROOF, *COLOUR, *ROOF_COLOUR, *MATERIAL, *WALLS}
_FORM_KEYS |= {"roof_levels", "roof_height", "roof_direction", "roof_orientation"}
_BELOW_KEYS = {"location", "is_underground", "underground", "tunnel", "parking", "level", "layer"}
_BELOW_KEYS |= {"building_levels_underground", "num_floors_underground"}
_BUILDING_KEYS = {*HEIGHT, *LEVELS, "building_id", "confidence", "has_parts", "is_underground"}
# OSM Buildings and other JavaScript tools write `minHeight` and `roofShape`.
_RUN_TOGETHER = {name.replace("_", ""): name for name in (*_FORM_KEYS, *HEIGHT, *LEVELS, "building_part")}
_RUN_TOGETHER |= {"minlevel": MIN_LEVEL[0], "one_way": "oneway"}
_LONG_NAMES = (
    *(HEIGHT[1], LEVELS[0], COLOUR[0], "building_part", "facade_color", "facade_material", "is_underground"),
    *("roof_colour", "roof_height", "roof_levels", "roof_direction", "roof_orientation"),
    *("lanes_forward", "lanes_backward"),
)
_RUN_TOGETHER |= {name[:10]: name for name in _LONG_NAMES}  # A Shapefile keeps 10 letters of a column's name.
_OSM_VALUE = re.compile(r"[a-z_;]+|Yes|YES|True")
_PLAIN = Form()


class TagRole(Enum):
    BUILDING = auto()
    PART = auto()
    POSSIBLE_PART = auto()  # It names a `building_id`, as Overture's parts do, but also a cadastre's houses.
    OTHER = auto()


class BuildingKey(Enum):
    UNUSED = auto()
    NAME = auto()  # It holds a building's name or number.
    TAG = auto()  # It says what is a building, as in OpenStreetMap.
    OVERTURE = auto()  # It is unused, and Overture's `is_underground` marks the buildings.


@cache
def plain_name(name: str) -> str:
    """Databases have no colons in their column names, so `building:levels` becomes `building_levels`."""
    plain = name.strip().lower().replace(":", "_")
    return _RUN_TOGETHER.get(plain, plain)


def building_key_of(features: Collection[Tags]) -> BuildingKey:
    """What a file means by its `building` property."""
    values = {str(tags["building"]) for tags in features if "building" in tags}
    if any(_OSM_VALUE.fullmatch(value) for value in values - NO):
        return BuildingKey.TAG
    if values <= {*NO, "False"}:
        is_overture = any("has_parts" in tags and "is_underground" in tags for tags in features)
        return BuildingKey.OVERTURE if is_overture else BuildingKey.UNUSED
    return BuildingKey.TAG if values <= {*NO, "1"} else BuildingKey.NAME


def role_of(tags: Tags, key: BuildingKey = BuildingKey.TAG, from_osm: bool = True) -> TagRole:
    """What an area is, in a file of any format.

    Where a file tags its buildings, the rest are something else. The exception is a footprint merged in from
    another source, which has the measures of a building or no properties at all. In other files, all are
    buildings but lakes, parks and the like.
    """
    if is_set(tags, "building") or (key is BuildingKey.NAME and str(tags.get("building")) == "0"):
        return TagRole.BUILDING
    if is_set(tags, "building_part"):
        return TagRole.PART
    if from_osm or "building" in tags or (key is BuildingKey.TAG and not _is_bare_footprint(tags)):
        return TagRole.OTHER
    if key is BuildingKey.OVERTURE and "subtype" in tags and _BUILDING_KEYS.isdisjoint(tags):
        return TagRole.OTHER
    if key is BuildingKey.NAME and not FEATURE_KEYS.isdisjoint(tags) and _BUILDING_KEYS.isdisjoint(tags):
        return TagRole.OTHER
    is_land = ("natural" in tags or "leisure" in tags) and _BUILDING_KEYS.isdisjoint(tags)
    if is_land and (is_coast(tags) or cover_of(tags) is not None):
        return TagRole.OTHER
    if "building_id" in tags:
        return TagRole.PART if "is_underground" in tags else TagRole.POSSIBLE_PART
    return TagRole.BUILDING


def _is_bare_footprint(tags: Tags) -> bool:
    if not FEATURE_KEYS.isdisjoint(tags) or not OSM_IDS.isdisjoint(tags):
        return False
    return tags.keys() <= {"id", "fid"} or not _BUILDING_KEYS.isdisjoint(tags)


class BuildingReader:
    """Adds buildings and their parts to a MapFile, reading heights from the given field and unit."""

    def __init__(self, file: MapFile, height_field: str, height_unit: str) -> None:
        self._file, self._wanted, self._unit = file, height_field, METRES_IN[height_unit]
        self._fields = HEIGHT if plain_name(height_field) == HEIGHT[0] else (plain_name(height_field),)
        self._lists = {
            TagRole.BUILDING: file.footprints,
            TagRole.PART: file.parts,
            TagRole.POSSIBLE_PART: file.possible_parts,
        }

    def check_field(self, names: Iterable[str]) -> None:
        """Raise an error if `city.height_field` is set to a property that is not among these names."""
        names = set(names)
        if self._fields is not HEIGHT and self._fields[0] not in names:
            nearest = difflib.get_close_matches(self._fields[0], names, n=5, cutoff=0)
            advice = f"The nearest are: {', '.join(map(repr, nearest))}." if nearest else "They have none."
            missing = f"no feature in {self._file.name} has a property {self._wanted!r}"
            raise NotInMapError("height_field", f"{missing}. {advice}")

    def add(self, polygons: list[list[Ring]], tags: Tags, role: TagRole, feature: bytes) -> None:
        file, stated = self._file, _first(tags, self._fields)
        height = math.nan if stated is None else parse_height(stated, self._unit)
        file.unreadable_heights += stated is not None and math.isnan(height)
        kind, levels = _word(tags, KIND), parse_levels(_first(tags, LEVELS))
        form = _PLAIN if _FORM_KEYS.isdisjoint(tags) else _form(tags, self._unit)
        if kind in OPEN_KINDS or tags.get("shelter_type") in OPEN_SHELTERS:
            form = form._replace(open_sided=True)
        is_sunk = math.isnan(levels) and stated is None and highest(tags, LEVELS[0]) < 0
        if is_sunk or (not _BELOW_KEYS.isdisjoint(tags) and _is_underground(tags, kind, levels)):
            form = form._replace(underground=True)
        found = self._lists[role]
        found.append(Footprint(polygons, height, levels, kind, form, feature))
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
        open_sided=_word(tags, WALLS) == "no",
    )


def _is_underground(tags: Tags, kind: str, levels: float) -> bool:
    """Whether it is underground. `layer` alone only orders overlaps, and `parking` may be just its garage."""
    if "underground" in values_of(tags, "location") or is_set(tags, "is_underground"):
        return True
    cellars = is_set(tags, "building_levels_underground") or is_set(tags, "num_floors_underground")
    if "yes" in values_of(tags, "underground") or (cellars and str(_first(tags, LEVELS)) in ("0", "0.0")):
        return True
    if (level := highest(tags, "level")) < 0 and not level + levels > 0:
        return True
    sunk = highest(tags, "layer") < 0
    if "underground" in values_of(tags, "parking"):
        return kind in CAR_PARKS or sunk or (kind == "yes" and not levels > 0)
    return (is_tunnel(tags) and (sunk or not levels > 0)) or (sunk and tags.get("station") == "subway")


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
        red, green, blue = ImageColor.getrgb(
            COLOUR_OVERRIDES.get(text, text).replace("_", "").replace(" ", "")
        )[:3]
    except ValueError:
        return 0
    return (red << 16 | green << 8 | blue) & 0xFFFFFF or BLACK
