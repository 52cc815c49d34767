"""Picks the reader for a map file."""

from pathlib import Path

from vkcity.errors import InputError
from vkcity.formats.footprints import MapFile
from vkcity.formats.geojson import read_geojson

OSM_SUFFIXES = (".osm", ".pbf")


def read_map(path: Path, height_field: str, height_unit: str) -> MapFile:
    if path.suffix.lower() in OSM_SUFFIXES:
        raise InputError(
            f"{path} is an OpenStreetMap file, and vkcity reads only GeoJSON maps. "
            "Convert it first: osmium export FILE -o town.geojson"
        )
    return read_geojson(path, height_field, height_unit)
