"""Turns the footprints of a map's files into volumes in local metres that do not overlap."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from vkcity.arrays import Records
from vkcity.errors import InputError
from vkcity.formats.footprints import MapFile
from vkcity.formats.placing import merged_scenery, place_files
from vkcity.formats.projection import Georeference, LonLat
from vkcity.model.polygons import Polygons
from vkcity.world.buildings.regions import WorldRegion, region_of
from vkcity.world.maps.buildings import canopies, passages
from vkcity.world.maps.buildings.outlines import place_outlines
from vkcity.world.maps.buildings.overlaps import without_overlaps
from vkcity.world.maps.buildings.overlays import FileBuildings, lay_over, summarise
from vkcity.world.maps.features import PlacedScenery, place_scenery


@dataclass(frozen=True, eq=False)
class MappedTown:
    """A map's volumes. Buildings that lie underground or inside taller ones count only in `summary`."""

    polygons: Polygons
    volumes: Records  # VOLUME, for each polygon.
    summary: dict[str, Any]
    credit: str | None
    scenery: PlacedScenery | None  # None for a map with neither roads nor water.
    georeference: Georeference
    region: WorldRegion
    features: list[bytes]  # Packed ids and properties, by the `source` of a volume.


def build_town(
    file: MapFile, crs: str | None = None, origin: LonLat | None = None, overlays: Sequence[MapFile] = ()
) -> MappedTown:
    """`crs` replaces the coordinate system that the file names, and `origin` its rounded middle.

    The buildings of each of `overlays` replace those that they overlap, and its scenery is added.
    """
    files = [file, *overlays]
    skipped = sum((each.skipped for each in files), Counter[str]())
    projections = place_files(files, crs, origin)
    georeference, layers = projections[0].georeference, []
    region = region_of(georeference.country, *georeference.origin)
    for each, projection in zip(files, projections, strict=True):
        outlines, pieces = place_outlines(each, projection, skipped)
        if outlines.footprints:
            layers.append(FileBuildings(outlines, pieces, region))
        elif not overlays or not len(each.scenery):
            raise each.without_buildings(skipped)
    if not layers:
        raise file.without_buildings(skipped)
    shapes, volumes, open_sided = lay_over(layers)
    if not len(shapes):
        raise InputError(f"Every building of {file.name} lies underground.")

    summary = summarise(layers, skipped) | {"heights_unreadable": sum(f.unreadable_heights for f in files)}
    if not origin and file.has_former_origin and (rings := file.outer_rings()):
        former = projections[0].coordinates.median(np.concatenate(rings))
        summary["former_origin"] = [round(part, 7) for part in former]
    given = merged_scenery(files, projections)
    scenery = place_scenery(given, projections[0])
    shapes, volumes = canopies.open_up(shapes, volumes, open_sided)
    shapes, volumes = passages.cut_through(*without_overlaps(shapes, volumes), scenery)
    order = np.lexsort((-shapely.area(shapes), volumes["bottom"], volumes["building"]))
    volumes["source"] = volumes["building"]
    volumes["building"] = np.unique(volumes["building"], return_inverse=True)[1]
    return MappedTown(
        Polygons.from_shapely(shapes[order]),
        volumes[order],
        summary,
        "; ".join(dict.fromkeys(each.credit for each in files if each.credit)) or None,
        scenery if given.is_drawn else None,
        georeference,
        region,
        [footprint.feature for layer in layers for footprint in layer.built.footprints],
    )
