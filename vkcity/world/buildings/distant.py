"""Stand-ins for low buildings far away: one mesh for a house, or for a run of neighbours along a street."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices, Mask
from vkcity.model.builder import SECONDARY, box, faces, fit
from vkcity.model.instances import Batch, Level, StandIn
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import quarter_turn
from vkcity.world.buildings.elastic import opposite
from vkcity.world.buildings.extrusion import BLANK
from vkcity.world.buildings.masses import Masses, dot, stand, triples
from vkcity.world.buildings.records import Family, Roof
from vkcity.world.buildings.walls import WALL_LAYERS, box_meshes

# Where each family gives way to its stand-ins. True shapes last to 400 m from the far end of a run too.
SWAP_DISTANCE = {Family.DETACHED_HOUSE: 440.0, Family.ROW_HOUSE: 520.0, Family.STREET_BLOCK: 820.0}
# By how many floors a building may rise above its run's stand-in. One is 2.5 pixels at 820 m, and 3.6 at 520.
SPARE_FLOORS = {Family.DETACHED_HOUSE: 0, Family.ROW_HOUSE: 0, Family.STREET_BLOCK: 1}
RUN_LENGTH = 130.0
MOST_FALL = 3  # Metres of ground along a run. Its roof is halfway, and so 2 pixels off at 520 m.
TOUCHING = 0.1  # Metres between neighbours' walls, or between the lines of their fronts.
MOST_PITCHED_FLOORS = 8


class StandIns(NamedTuple):
    batch: Batch
    buildings: Indices  # Those that it replaces,
    anchors: NDArray[np.float64]  # and the anchor that each must take.


@cache
def stand_in_meshes() -> Meshes:
    """A box, and then a gabled and a hipped house for each number of floors, with a roof one floor high."""
    houses = [
        _house(floors / (floors + 1), roof)
        for floors in range(1, MOST_PITCHED_FLOORS + 1)
        for roof in (Roof.GABLED, Roof.HIPPED)
    ]
    return Meshes.join([box_meshes().take(slice(1)), *houses])


def _house(eaves: float, roof: Roof) -> Meshes:
    walls = box((-0.5, 0, -0.5), (0.5, eaves, 0.5), without="+y -y")
    if roof == Roof.HIPPED:
        slopes = [
            [(-0.5, eaves, 0.5), (0.5, eaves, 0.5), (0, 1, 0)],
            [(0.5, eaves, 0.5), (0.5, eaves, -0.5), (0, 1, 0)],
        ]
        return fit([walls, faces(opposite(slopes), SECONDARY)])
    slope = [(-0.5, eaves, 0.5), (0.5, eaves, 0.5), (0.5, 1, 0), (-0.5, 1, 0)]
    gable = [(0.5, eaves, 0.5), (0.5, eaves, -0.5), (0.5, 1, 0)]
    return fit([walls, faces(opposite([slope]), SECONDARY), faces(opposite([gable]), BLANK)])


def stand_ins(masses: Masses, family: Family) -> StandIns:
    """Each stand-in is as low and as shallow as the least of its run, and looks like the middle one."""
    shapes, run = _find_runs(
        masses, masses.ground[masses.family[masses.ground] == family], SPARE_FLOORS[family]
    )
    first = np.flatnonzero(np.diff(run, prepend=-1))
    middle = shapes[first + np.bincount(run) // 2]
    leader = shapes[first]
    width = np.add.reduceat(masses.width[shapes], first)
    depth = np.minimum.reduceat(masses.depth[shapes], first)
    floors = np.minimum.reduceat(masses.floors[shapes], first)
    pitched = ~masses.is_flat[leader]
    at = masses.point(leader, (width - masses.width[leader]) / 2, (masses.depth[leader] - depth) / 2)
    height = (floors + pitched) * np.minimum.reduceat(masses.of_building("floor_height")[shapes], first)

    bottom = np.minimum.reduceat(masses.bottom[shapes], first)
    height += (np.maximum.reduceat(masses.bottom[shapes], first) - bottom) / 2
    instances = stand(masses.id[middle], at, bottom, masses.axis[leader], triples(width, height, depth))
    instances["mesh"] = pitched * (2 * (floors - 1) + masses.roof[leader])
    roofing = np.where(pitched, Pattern.ROOF_TILES, Pattern.FLAT_ROOF)
    instances["material"][:, 0] = masses.wall_material[middle]
    instances["material"][:, 1] = pack_material(roofing, masses.of_building("roof_colour")[middle])
    bays = masses.side_bays.take(shapes, axis=0)
    instances["grid"][:, 0] = np.add.reduceat(bays[:, 0], first)
    instances["grid"][:, 1] = np.maximum.reduceat(np.maximum(bays[:, 1], bays[:, 3]), first)
    instances["grid"][:, 2] = floors + pitched
    instances["stand_in"] = StandIn.MERGED * (np.bincount(run) > 1)
    batch = Batch(instances, [Level(stand_in_meshes())], WALL_LAYERS, near=SWAP_DISTANCE[family])
    return StandIns(batch, masses.building[shapes], instances["anchor"][run])


def _find_runs(masses: Masses, shapes: Indices, spare_floors: int) -> tuple[Indices, Indices]:
    """These rectangles in order along their streets, and the run of each."""
    axis, centre = masses.axis[shapes], masses.centre[shapes]
    along = dot(centre, axis)
    frontage = np.round((dot(centre, quarter_turn(axis)) + masses.depth[shapes] / 2) / TOUCHING)
    street = np.stack([frontage, *np.round(axis.T * 1000), masses.of_building("block")[shapes]])
    order = np.lexsort((along, *street))
    shapes, along, street = shapes[order], along[order], street[:, order]
    left, right = along - masses.width[shapes] / 2, along + masses.width[shapes] / 2

    opens = np.ones(len(shapes), bool)
    opens[1:] = (
        np.diff(street).any(axis=0)
        | (np.abs(left[1:] - right[:-1]) > TOUCHING)
        | (np.diff(masses.roof[shapes]) != 0)
        | (np.diff(masses.of_style("number")[shapes]) != 0)
    )
    _split_by_height(opens, masses.floors[shapes], masses.of_building("floors")[shapes], spare_floors)
    metres = np.rint(masses.elevation[shapes] - masses.elevation.min()).astype(np.int64)
    _split_by_height(opens, metres, metres, MOST_FALL)
    terrace, first = np.cumsum(opens) - 1, np.flatnonzero(opens)
    start = left[first][terrace]
    length = np.maximum.reduceat(right, first)[terrace] - start
    piece = np.floor((along - start) / length * np.ceil(length / RUN_LENGTH - 1e-6) + 1e-6)
    opens[1:] |= np.diff(piece) != 0
    return shapes, np.cumsum(opens) - 1


def _split_by_height(opens: Mask, lowest: Indices, highest: NDArray, spare_floors: int) -> None:
    """Open a run wherever its highest floor, penthouses included, would pass its lowest roof by more."""
    while True:
        run = np.cumsum(opens) << 16  # So that each run's running extremes start afresh.
        span = np.maximum.accumulate(run + highest) + np.maximum.accumulate(run - lowest) - 2 * run
        is_over = (span > spare_floors) & ~opens
        if not is_over.any():
            return
        opens[1:] |= is_over[1:] & ~is_over[:-1]
