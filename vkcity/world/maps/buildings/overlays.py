"""The buildings of several files laid over one another, and the counts of those that are left."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import shapely

from vkcity.arrays import Geometries, Mask, Records
from vkcity.world.buildings.outline_repair import polygons_of
from vkcity.world.buildings.regions import WorldRegion
from vkcity.world.maps.buildings.outlines import Outlines
from vkcity.world.maps.buildings.volumes import build_volumes

GRAZE = 0.1  # Metres. A building that reaches no farther into another only stands against it.


class FileBuildings:
    """One file's buildings. Their heights are estimated from that file alone, so a proposal changes none."""

    def __init__(self, outlines: Outlines, pieces: Outlines, region: WorldRegion) -> None:
        self.outlines, self.pieces, self.built = outlines, pieces, build_volumes(outlines, pieces, region)
        self.kept = np.ones(len(self.built.shapes), bool)  # For each volume: no later file replaces it.

    @property
    def shown(self) -> Mask:
        return self.kept & ~shapely.is_empty(self.built.shapes)

    def give_way_to(self, later: "FileBuildings") -> None:
        """Drop every building that shares space with one of `later`. One may stand on another's roof."""
        cores = shapely.buffer(later.built.shapes, -GRAZE, join_style="mitre")
        new, old = shapely.STRtree(self.built.shapes).query(cores, "intersects")
        own, other = self.built.volumes[old], later.built.volumes[new]
        shared = np.minimum(own["top"], other["top"]) - np.maximum(own["bottom"], other["bottom"])
        self.kept &= ~np.isin(self.built.volumes["building"], own["building"][shared > GRAZE])


def lay_over(layers: Sequence[FileBuildings]) -> tuple[Geometries, Records, Mask]:
    """The shapes, the VOLUMEs and which are open-sided. Buildings are numbered on from file to file."""
    for earlier, later in combinations(layers, 2):
        earlier.give_way_to(later)
    built, shown = [layer.built for layer in layers], np.concatenate([layer.shown for layer in layers])
    counts = [len(each.volumes) for each in built]
    volumes = np.concatenate([each.volumes for each in built])
    volumes["building"] += np.repeat(np.cumsum(counts) - counts, counts)
    shapes = np.concatenate([each.shapes for each in built])
    return shapes[shown], volumes[shown], np.concatenate([each.open_sided for each in built])[shown]


def summarise(layers: Sequence[FileBuildings], skipped: Counter[str]) -> dict[str, Any]:
    """The counts that `vkcity info` prints, of buildings as their files have them."""
    kept = [layer.kept[: len(layer.outlines.footprints)] for layer in layers]
    left = [layer.outlines.take(np.flatnonzero(own)) for layer, own in zip(layers, kept, strict=True)]
    stated, levels = (np.concatenate([each.values(name) for each in left]) for name in ("height", "levels"))
    tops = np.concatenate([layer.built.stated_tops[layer.shown] for layer in layers])
    if np.isnan(tops).all():
        tops = np.concatenate([layer.built.heights[own] for layer, own in zip(layers, kept, strict=True)])
    polygons = polygons_of(np.concatenate([each.shapes for each in left]))[0]
    replaced = sum(int((~own).sum()) for own in kept)
    parts_replaced = sum(int((~layer.kept).sum()) for layer in layers) - replaced
    return {
        "buildings": len(stated),
        "footprint_area_m2": round(float(sum(each.areas.sum() for each in left)), 1),
        "courtyards": int(shapely.get_num_interior_rings(polygons).sum()),
        "tallest_m": round(float(np.nanmax(tops)), 2),
        "parts": sum(len(layer.pieces.footprints) for layer in layers) - parts_replaced,
        **({"replaced": replaced} if len(layers) > 1 else {}),
        "skipped": dict(sorted((+skipped).items())),
        "repaired": sum(layer.outlines.repaired + layer.pieces.repaired for layer in layers),
        "heights_stated": int(np.isfinite(stated).sum()),
        "heights_from_levels": int((np.isnan(stated) & np.isfinite(levels)).sum()),
        "heights_estimated": int((np.isnan(stated) & np.isnan(levels)).sum()),
    }
