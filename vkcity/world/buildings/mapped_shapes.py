"""A map's shapes at every distance: true near by, then a box for each low building, then one for several."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Indices
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing, headings_of
from vkcity.util.hashing import derive
from vkcity.world.buildings.bays import count_bays
from vkcity.world.buildings.distant import MOST_PITCHED_FLOORS, stand_in_meshes
from vkcity.world.buildings.footprints import HEAD_ROOM
from vkcity.world.buildings.masses import TOLERANCE, Masses
from vkcity.world.buildings.outline_repair import merge_groups
from vkcity.world.buildings.pitches import pitch_batch, underside_batch
from vkcity.world.buildings.records import Roof
from vkcity.world.buildings.roofs import roof_batch
from vkcity.world.buildings.walls import WALL_LAYERS, wall_batches, wall_instances
from vkcity.world.ground.covers import KERB_HEIGHT

BOXED_DISTANCE, MERGED_DISTANCE = 750.0, 1500.0
MERGED_SQUARE = 64.0  # The small buildings of a square this wide become one box.
LOW, SHORT = 45.0, 70.0  # A taller or a longer building is never drawn as a box.
LEAST_FILL = 0.62  # Of its box, for a shape that may pass for one.
MERGED_AREA, MERGED_HEIGHT = 700.0, 26.0
ROOF_FILL = 0.9  # A shape that fills this much of its box takes a ready-made roof, with eaves and chimneys.
ROOF_SPAN = 6.0  # The narrowest that those suit.
LEAST_UNDERSIDE = 0.05  # Square metres.
SIDE_BY_SIDE = 0.05  # Shapes that overlap by less in plan only touch.


def mapped_batches(masses: Masses) -> tuple[list[Batch], Indices]:
    """Batches for all the shapes, and the shapes whose roofs have no room for parapets or plant."""
    areas, is_raised = masses.outlines.areas, masses.bottom > masses.elevation + KERB_HEIGHT
    alone = (np.bincount(masses.building) == 1)[masses.building] & ~is_raised
    boxed = alone & (areas > LEAST_FILL * masses.width * masses.depth) & (masses.roof <= Roof.HIPPED)
    boxed &= (masses.top_above_ground < LOW) & (np.maximum(masses.width, masses.depth) < SHORT)
    merged = boxed & (areas < MERGED_AREA) & (masses.top_above_ground < MERGED_HEIGHT)

    anchors = masses.cover(masses.ground, masses.elevation[masses.ground], 0)["anchor"]
    groups, group = _merged(masses, np.flatnonzero(merged))
    anchors[masses.building[merged]] = groups["anchor"][group]
    boxes = _boxes(masses, np.flatnonzero(boxed))
    boxes["anchor"] = anchors[masses.building[boxed]]
    far = stand_in_meshes()
    undersides, bare = _contacts(masses, np.flatnonzero(is_raised))
    return [
        *_true_shapes(masses, boxed, BOXED_DISTANCE, anchors),
        *_true_shapes(masses, ~boxed, np.inf, anchors),
        Batch(boxes[merged[boxed]], [Level(far, MERGED_DISTANCE)], WALL_LAYERS, near=BOXED_DISTANCE),
        Batch(boxes[~merged[boxed]], [Level(far)], WALL_LAYERS, near=BOXED_DISTANCE),
        Batch(groups, [Level(far)], WALL_LAYERS, near=MERGED_DISTANCE),
        undersides,
    ], bare


def _true_shapes(masses: Masses, which: NDArray[np.bool_], until: float, anchors: NDArray) -> Iterator[Batch]:
    yield from wall_batches(masses, np.flatnonzero(which), until, anchors)
    pitched = which & ~masses.is_flat
    ready = pitched & (masses.roof <= Roof.HIPPED) & (masses.floors > 0)
    ready &= masses.outlines.areas > ROOF_FILL * masses.width * masses.depth
    ready &= np.minimum(masses.width, masses.depth) > ROOF_SPAN
    yield roof_batch(masses, np.flatnonzero(ready), until, anchors)
    if (pitched & ~ready).any():
        yield pitch_batch(masses, np.flatnonzero(pitched & ~ready), until, anchors)


def _boxes(masses: Masses, shapes: Indices, areas: NDArray | None = None) -> NDArray[np.void]:
    """A box or a plain house for each shape, with the shape's own area unless `areas` gives another."""
    instances, pitched = wall_instances(masses, shapes), ~masses.is_flat[shapes]
    areas = masses.outlines.areas[shapes] if areas is None else areas
    instances["size"][:, ::2] *= np.sqrt(areas / (masses.width * masses.depth)[shapes])[:, None]
    turned = instances["size"][:, 2] > instances["size"][:, 0]
    instances["rotation"][turned] = facing(pairs(1j * headings_of(instances[turned])))
    instances["size"][turned] = instances["size"][turned, ::-1]
    facade, ids = masses.facade[shapes, None], masses.id[shapes, None]
    instances["grid"][:, :2] = count_bays(instances["size"][:, ::2], facade, ids)
    walls = np.round(instances["size"][:, 1] / np.maximum(masses.rise[shapes], TOLERANCE))
    instances["mesh"] = pitched * (2 * (walls.clip(1, MOST_PITCHED_FLOORS) - 1) + masses.roof[shapes])
    instances["size"][:, 1] += masses.rise[shapes]
    instances["grid"][:, 2] += pitched
    instances["material"][pitched, 1] = pack_material(
        Pattern.ROOF_TILES, masses.of_building("roof_colour")[shapes[pitched]]
    )
    return instances


def _merged(masses: Masses, shapes: Indices) -> tuple[NDArray[np.void], Indices]:
    """For each square, its largest building with the area of them all; and each shape's square."""
    centres, areas = masses.centre[shapes], masses.outlines.areas[shapes]
    squares = derive(*np.floor(centres / MERGED_SQUARE).astype(np.int64).T)
    _, group, counts = np.unique(squares, return_inverse=True, return_counts=True)
    largest, total = np.lexsort((areas, group))[np.cumsum(counts) - 1], np.bincount(group, areas)
    instances = _boxes(masses, shapes[largest], total)
    middles = np.stack([np.bincount(group, areas * each) / total for each in centres.T], axis=1)
    instances["position"][:, ::2] = instances["anchor"][:, ::2] = middles
    return instances, group


def _contacts(masses: Masses, raised: Indices) -> tuple[Batch, Indices]:
    """The undersides that no shape holds up, and the shapes that have another on or just over their roofs."""
    if not len(raised):
        return underside_batch(masses, raised, np.empty(0, object)), raised
    polygons = shapely.make_valid(masses.outlines.to_shapely())
    exposed = polygons[raised]
    upper, lower = shapely.STRtree(polygons).query(exposed)
    gap = masses.bottom[raised[upper]] - masses.top[lower]
    near = np.flatnonzero((gap > -TOLERANCE) & (gap < HEAD_ROOM))
    near = near[
        shapely.intersects(shapely.buffer(exposed, -SIDE_BY_SIDE)[upper[near]], polygons[lower[near]])
    ]
    upper, lower, gap = upper[near], lower[near], gap[near]
    resting = np.abs(gap) < TOLERANCE
    held = np.unique(upper[resting])
    exposed[held] = shapely.difference(exposed[held], merge_groups(polygons[lower[resting]], upper[resting]))
    shown = shapely.area(exposed) > LEAST_UNDERSIDE
    return underside_batch(masses, raised[shown], exposed[shown]), np.unique(lower)
