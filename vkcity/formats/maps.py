"""Picks the reader for a map file."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vkcity.formats.footprints import MapFile
from vkcity.formats.geojson import read_geojson

OSM_SUFFIXES = (".osm", ".pbf", ".gz", ".bz2")


def read_map(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    with _without_collecting():
        if path.suffix.lower() in OSM_SUFFIXES:
            from vkcity.formats.osm import read_osm

            return read_osm(path, height_field, height_unit)
        return read_geojson(path, height_field, height_unit)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A map is millions of small lists and no cycles. Searching them for garbage would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
