"""Turns `Buildings` into batches of instances, and sets the distance at which each is drawn."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices
from vkcity.model.instances import Batch
from vkcity.world.buildings.boxes import box_batch
from vkcity.world.buildings.courts import lawn_batch
from vkcity.world.buildings.distant import SWAP_DISTANCE, stand_ins
from vkcity.world.buildings.drives import drive_batches
from vkcity.world.buildings.entrances import entrance_batches
from vkcity.world.buildings.frontage import frontage_batches
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.plinths import plinth_batches, terrace_batches
from vkcity.world.buildings.records import Buildings, Family
from vkcity.world.buildings.rims import rim_batches
from vkcity.world.buildings.roofs import pyramid_batch, roof_batch
from vkcity.world.buildings.rooftops import plant_batches
from vkcity.world.buildings.selection import select
from vkcity.world.buildings.summits import find_summits, summit_batches
from vkcity.world.buildings.walls import wall_batches
from vkcity.world.ground.ground import FLAT, Ground

PART_SIZE = 30_000  # Roughly how many buildings are batched at a time.
MINOR_HEIGHT = 4.5  # Metres. A lower shape with no rooms, such as a garage, is drawn only up to MINOR_UNTIL.
MINOR_UNTIL = 425.0


def building_batches(
    buildings: Buildings, is_near: bool = True, terraces: Ground = FLAT
) -> Iterator[list[Batch]]:
    """The batches that draw these buildings, as one list for each strip of the city.

    With `is_near` false, details that are drawn only within 480 m of the eye are left out. `terraces` is the
    ground of generated buildings.
    """
    if not len(buildings):
        return
    if buildings.records["family"][0] == Family.BOX:
        yield [box_batch(buildings)]
        return
    for part in _parts(buildings):
        masses = Masses(part)
        if part.records["family"][0] == Family.MAPPED:
            from vkcity.world.buildings.mapped_shapes import mapped_batches

            shapes, bare = mapped_batches(masses)
            made = [*shapes, *detail_batches(masses, bare)]
        else:
            made = [*shape_batches(masses), *detail_batches(masses, np.empty(0, np.int64), is_near)]
            made += terrace_batches(masses, terraces)
        yield [batch for batch in (*made, *plinth_batches(masses)) if len(batch.instances)]


def _parts(buildings: Buildings) -> Iterator[Buildings]:
    """Strips of the city, from north to south, that cut no block."""
    count = -(-len(buildings) // PART_SIZE)
    if count == 1:
        yield buildings
        return
    ground = np.searchsorted(buildings.shapes["building"], np.arange(len(buildings)))
    south = buildings.outlines.points[buildings.outlines.point_starts[ground], 1]
    block = np.unique(buildings.records["block"], return_inverse=True)[1]
    south = (np.bincount(block, south) / np.bincount(block))[block]
    part = np.searchsorted(np.quantile(south, np.arange(1, count) / count), south)
    order = np.argsort(part, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(part[order])) + 1):
        yield select(buildings, chosen)


def shape_batches(masses: Masses) -> Iterator[Batch]:
    """Walls, roofs and their distant stand-ins. Shapes with rooms are batched apart from those without."""
    solid = masses.floors == 0
    minor = solid & ~masses.is_tower & (masses.top - masses.bottom < MINOR_HEIGHT)
    yield from _shapes(masses, np.flatnonzero(minor), MINOR_UNTIL)

    unreplaced = ~minor
    anchors = np.zeros((len(masses.buildings), 3))
    for family, distance in SWAP_DISTANCE.items():
        replaced = (masses.family == family) & ~minor
        if replaced.any():
            batch, buildings, anchors[buildings] = stand_ins(masses, family)
            yield batch
            yield from _shapes(masses, np.flatnonzero(replaced), distance, anchors)
            unreplaced &= ~replaced
    for chosen in (unreplaced & ~solid, unreplaced & solid):
        yield from _shapes(masses, np.flatnonzero(chosen), np.inf)


def _shapes(masses: Masses, shapes: Indices, until: float, anchors: NDArray | None = None) -> Iterator[Batch]:
    yield from wall_batches(masses, shapes, until, anchors)
    pitched = shapes[~masses.is_flat[shapes]]
    yield roof_batch(masses, pitched[~masses.is_tower[pitched]], until, anchors)
    yield pyramid_batch(masses, pitched[masses.is_tower[pitched]])


def detail_batches(masses: Masses, bare: Indices, is_near: bool = True) -> Iterator[Batch]:
    """Roof and street details. Each is culled nearer than the shape that carries it, so none floats.

    The roofs of the `bare` shapes get none.
    """
    summits = find_summits(masses)
    yield from rim_batches(masses, bare)
    yield from summit_batches(masses, summits)
    if is_near:
        yield from plant_batches(masses, taken=np.concatenate([summits.pads, summits.masts, bare]))
        yield from frontage_batches(masses)
        yield from entrance_batches(masses)
        yield from drive_batches(masses)
    yield lawn_batch(masses)
