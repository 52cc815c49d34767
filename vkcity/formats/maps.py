"""Picks the reader for a map file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vkcity.formats.footprints import MapFile, NotInMapError
from vkcity.formats.geojson import read_geojson
from vkcity.formats.gis_layers import read_layers
from vkcity.formats.gis_tables import TABLE_SUFFIXES
from vkcity.formats.map_bytes import OPENERS, read_start
from vkcity.formats.osm import read_osm
from vkcity.util.garbage import without_collecting

SNIFFED = 256  # Bytes read to tell the format.


def read_maps(
    paths: Sequence[Path], height_field: str = "height", height_unit: str = "m", layer: str | None = None
) -> list[MapFile]:
    """Read each file. `height_field` and `layer` must be in one; any other is read as if they were unset."""
    lacking: Counter[str] = Counter()

    def read(path: Path, **keys: Any) -> MapFile:
        try:
            return read_map(path, **keys, is_alone=len(paths) == 1)
        except NotInMapError as error:
            lacking[error.key] += 1
            if lacking[error.key] == len(paths):
                raise
            unset = ("layer",) if error.key == "layer" else ("height_field", "height_unit")
            return read(path, **{key: value for key, value in keys.items() if key not in unset})

    return [read(path, height_field=height_field, height_unit=height_unit, layer=layer) for path in paths]


def read_map(
    path: Path,
    height_field: str = "height",
    height_unit: str = "m",
    layer: str | None = None,
    is_alone: bool = True,
) -> MapFile:
    with without_collecting():
        if path.suffix.lower() in TABLE_SUFFIXES:
            return read_layers(path, height_field, height_unit, layer, is_alone)
        read = read_osm if _is_osm(path) else read_geojson
        return read(path, height_field, height_unit)


def _is_osm(path: Path) -> bool:
    """Whether it is XML or PBF. Overpass's answers are saved under any name, and Microsoft's JSON as .csv."""
    if path.suffix.lower() == ".pbf":
        return True
    start = read_start(path, SNIFFED).decode("utf-8-sig", errors="replace").lstrip()
    if start.startswith(("{", "[")):
        return False
    inner = path.with_suffix("") if path.suffix.lower() in OPENERS else path
    return inner.suffix.lower() == ".osm" or start.startswith(("<?xml", "<osm"))
