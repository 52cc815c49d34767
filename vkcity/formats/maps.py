"""Picks the reader for a map file."""

from pathlib import Path

from vkcity.formats.footprints import MapFile
from vkcity.formats.geojson import read_geojson

OSM_SUFFIXES = (".osm", ".pbf", ".gz", ".bz2")


def read_map(path: Path, height_field: str = "height", height_unit: str = "m") -> MapFile:
    if path.suffix.lower() in OSM_SUFFIXES:
        from vkcity.formats.osm import read_osm

        return read_osm(path, height_field, height_unit)
    return read_geojson(path, height_field, height_unit)
