"""Picks the reader for a map file."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from vkcity.formats.footprints import MapFile, NotInMapError
from vkcity.formats.geojson import read_geojson
from vkcity.formats.map_bytes import OPENERS, read_start
from vkcity.formats.osm import read_osm

SNIFFED = 256  # Bytes read to tell the format.


def read_maps(paths: Sequence[Path], height_field: str = "height", height_unit: str = "m") -> list[MapFile]:
    """Read each file. `height_field` must be in one of them; the others have the usual heights, in metres."""
    files, lacking = [], 0
    for path in paths:
        try:
            files.append(read_map(path, height_field, height_unit))
        except NotInMapError:
            if (lacking := lacking + 1) == len(paths):
                raise
            files.append(read_map(path))
    return files


def read_map(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    with _without_collecting():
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


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would double the time: a map is millions of lists with no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
