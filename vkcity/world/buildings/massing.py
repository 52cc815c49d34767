"""Buildings kilometres away: one box for a few neighbours, and then one for each tower and no others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices
from vkcity.model.instances import STANDARD_PIXEL, Batch, Level, StandIn
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive
from vkcity.world.buildings.blocks import extra_floors
from vkcity.world.buildings.distant import SWAP_DISTANCE, stand_ins
from vkcity.world.buildings.masses import Masses, triples
from vkcity.world.buildings.records import Family
from vkcity.world.buildings.roofs import pyramid_batch, roof_batch
from vkcity.world.buildings.summits import find_summits, summit_batches
from vkcity.world.buildings.walls import WALL_LAYERS, box_meshes, wall_batches, wall_instances
from vkcity.world.city.lots import Zone
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground

LOTS_IN_A_ROW = np.array([1, 1, 3, 10, 3, 1])  # By Zone: about 60 m of street front.
MOST_EXTRA_FLOORS = 3.0  # Two pixels, where rows take over.
HOUSE_STRETCH = 1.15  # For the garages between the houses of a row.
THINNING = (0.7, 0.85, 1.0)  # Low buildings end at these shares of their distance, a third at each,
TALLEST_ENDING = 2.5  # but none at the earlier two while it is more pixels tall than this.
DRAWN_SHARE = np.array([2, 1, *[THINNING[0]] * 3, 1])  # By Zone: the least such share. Towers last as boxes.
WAIST = 0.55  # A tower's box is as wide as the tower is at this share of its height.
TYPICAL_BAY = 3.0
FACETED_FILL = 0.88  # Of the sides of a round or chamfered shape's box, for about the same area.


def merge_rows(lots: NDArray[np.void], strips: Indices) -> tuple[NDArray[np.void], Indices]:
    """The middle lot of each row, moved to the row's middle, and how many it stands for.

    A row ends at an empty lot, and at a building that rises far above the rest.
    """
    extra = extra_floors(lots["id"], lots["centrality"].astype(np.float64))
    is_tall = (lots["zone"] == Zone.STREET) & (extra > MOST_EXTRA_FLOORS)
    is_apart = np.hypot(*np.diff(lots["centre"], axis=0).T) > lots["width"][1:] + lots["width"][:-1] / 2
    breaks = np.append(False, (np.diff(strips) != 0) | is_tall[1:] | is_tall[:-1] | is_apart)
    place = spread(np.bincount(np.cumsum(breaks)))[1]
    first = np.flatnonzero(place % LOTS_IN_A_ROW[lots["zone"]] == 0)
    counts = np.diff(first, append=len(lots))
    merged, width = lots.take(first + counts // 2), np.add.reduceat(lots["width"], first)
    centre = np.add.reduceat(lots["centre"] * lots["width"][:, None], first) / width[:, None]
    along = ((centre - merged["centre"]) * merged["axis"]).sum(axis=1)
    merged["centre"] += merged["axis"] * along[:, None]
    merged["width"] = np.where(merged["zone"] == Zone.HOUSE, merged["width"], width)
    merged["party_walls"] = False
    return merged, counts


def row_batches(masses: Masses, counts: Indices, until: float, ground: Ground) -> Iterator[Batch]:
    """Batches for the buildings of merged rows. Towers keep their shapes up to `until` metres away."""
    for family in SWAP_DISTANCE:
        if (masses.family == family).any():
            batch, buildings, _ = stand_ins(masses, family)
            batch.instances["stand_in"] = StandIn.MERGED
            if family == Family.DETACHED_HOUSE:
                batch.instances["size"][:, 0] *= counts[buildings] * HOUSE_STRETCH
            yield from _thinning(replace(batch, near=0.0), until)
    low = np.flatnonzero(
        ~masses.is_tower & ~np.isin(masses.family, list(SWAP_DISTANCE)) & (masses.floors > 0)
    )
    for batch in (*wall_batches(masses, low), roof_batch(masses, low[~masses.is_flat[low]], until, None)):
        yield replace(batch, levels=[Level(batch.levels[-1].meshes, until)])
    towers = np.flatnonzero(masses.is_tower)
    yield from wall_batches(masses, towers, until, _anchors(masses))
    for batch in (
        pyramid_batch(masses, towers[~masses.is_flat[towers]]),
        *summit_batches(masses, find_summits(masses)),
    ):
        if batch.levels[-1].until > until:  # They end before the tower that carries them does.
            anchors = batch.instances["anchor"]
            anchors[:, 1] = ground.height(anchors[:, 0], anchors[:, 2]) - KERB_HEIGHT
            yield replace(batch, levels=[Level(batch.levels[-1].meshes, until * THINNING[1])])


def tower_boxes(masses: Masses) -> Batch:
    """A box for each tower, from its base to its top floor."""
    storeyed = masses.floors > 0
    tops = np.maximum.reduceat(masses.top_above_ground * storeyed, masses.ground)[masses.building]
    waists = masses.elevation + WAIST * tops
    shapes = np.flatnonzero(masses.is_tower & storeyed & (masses.bottom <= waists) & (masses.top > waists))
    instances, buildings = wall_instances(masses, shapes), masses.building[shapes]
    instances["position"][:, 1] = masses.of_building("base")[shapes]
    instances["size"][:, 1] = tops[shapes] - KERB_HEIGHT
    instances["size"][~masses.is_rectangle[shapes], ::2] *= FACETED_FILL
    instances["anchor"], instances["part"] = _anchors(masses)[buildings], 0
    instances["grid"][:, :2] = np.maximum(instances["size"][:, ::2] / TYPICAL_BAY, 1)
    instances["grid"][:, 2], instances["grid"][:, 3] = masses.buildings.records["floors"][buildings], 0
    return Batch(instances, [Level(box_meshes())], WALL_LAYERS)


def _anchors(masses: Masses) -> NDArray[np.float64]:
    x, z = masses.centre[masses.ground].T
    return triples(x, masses.elevation[masses.ground], z)


def _thinning(batch: Batch, until: float) -> Iterator[Batch]:
    third = derive(batch.instances["id"], "thinning") % len(THINNING)
    least_share = batch.instances["size"][:, 1] / (TALLEST_ENDING * STANDARD_PIXEL * until)
    third = np.maximum(third, np.searchsorted(THINNING[:-1], least_share))
    for number, share in enumerate(THINNING):
        levels = [Level(batch.levels[-1].meshes, share * until)]
        yield replace(batch, instances=batch.instances[third == number], levels=levels)
