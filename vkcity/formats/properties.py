"""A GeoJSON feature's properties as OpenStreetMap's tags, however the exporter packed and spelled them."""

import re
from typing import Any

from vkcity.formats.overture import with_osm_tags
from vkcity.formats.tags import plain_name

NOTHING = {"", "nan", "NaN", "None", "null", "NULL", "<NA>"}  # What tables hold in an empty cell.
_HSTORE_PAIR = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
# A list of plain values as Python, NumPy, JSON or PostgreSQL prints it, or GDAL's "(2:a,b)".
_PRINTED_LIST = re.compile(r"\[([^\[\]{}]*)\]|\{([^\[\]{}:]*)\}|\(\d+:(.*)\)")
_ITEM = re.compile(r"'([^']*)'|\"([^\"]*)\"|([^\s,]+)")


def tags_of(feature: Any) -> dict[str, Any]:
    """A feature's non-empty tags, by plain name. Overpass nests them in `tags`, GDAL in `other_tags`."""
    found = feature.get("properties") if isinstance(feature, dict) else None
    if not isinstance(found, dict):
        return {}
    if isinstance(found.get("tags"), dict):
        found = found | found["tags"]
    if isinstance(packed := found.get("other_tags"), str):
        found = found | {name: value.replace("\\", "") for name, value in _HSTORE_PAIR.findall(packed)}
    tags = {plain_name(key): plain for key, value in found.items() if (plain := _plain(value)) is not None}
    return with_osm_tags(tags)


def _plain(value: Any) -> Any:
    """The value, or None if empty. osmnx's lists are joined with semicolons, as in OpenStreetMap."""
    if isinstance(value, str):
        if not value.startswith(("[", "{", "(")) or not (printed := _PRINTED_LIST.fullmatch(value)):
            return None if value in NOTHING else value
        value = ["".join(item) for item in _ITEM.findall("".join(printed.groups("")))]
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        return ";".join(text for text in map(str, value) if text not in NOTHING) or None
    return value if value == value else None  # NaN is unequal to itself.
