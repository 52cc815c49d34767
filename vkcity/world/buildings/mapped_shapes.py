"""A map's shapes at every distance: true near by, then a box for each low building, then one for several."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices
from vkcity.model.instances import STANDARD_PIXEL, Batch, Level, StandIn
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.plane import Points, from_pairs, pairs
from vkcity.model.polygons import starts_of
from vkcity.model.rotations import facing, headings_of
from vkcity.world.buildings.bays import count_bays
from vkcity.world.buildings.distant import MOST_PITCHED_FLOORS, stand_in_meshes
from vkcity.world.buildings.footprints import HEAD_ROOM
from vkcity.world.buildings.masses import TOLERANCE, Masses, triples
from vkcity.world.buildings.outline_repair import merge_groups
from vkcity.world.buildings.pitches import pitch_batch, underside_batch
from vkcity.world.buildings.records import Roof
from vkcity.world.buildings.roofs import roof_batch
from vkcity.world.buildings.walls import WALL_LAYERS, wall_batches, wall_instances
from vkcity.world.ground.covers import KERB_HEIGHT

BOXED_DISTANCE = 750.0
# A row of small buildings becomes one box at the first of these where it errs by at most so many pixels.
MERGED_DISTANCES, MOST_ERROR = (1500.0, 2100.0, 3000.0, 4200.0, 6000.0), 2.5
ROW_CELL = (64.0, 16.0, 10.0)  # Metres. A row's buildings share a cell this long, this wide and this high,
ROW_DIRECTIONS = 36  # in a grid that is turned as they are, to the nearest of so many in a half turn.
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
    rows, row, errors = _rows(masses, np.flatnonzero(merged))
    anchors[masses.building[merged]] = rows["anchor"][row]
    boxes = _boxes(masses, np.flatnonzero(boxed))
    boxes["anchor"] = anchors[masses.building[boxed]]
    steps = np.searchsorted(MERGED_DISTANCES, errors / (MOST_ERROR * STANDARD_PIXEL))
    own_steps = np.full(len(boxes), len(MERGED_DISTANCES))
    own_steps[merged[boxed]] = steps[row]
    far = stand_in_meshes()
    undersides, bare = _contacts(masses, np.flatnonzero(is_raised))
    return [
        *_true_shapes(masses, boxed, BOXED_DISTANCE, anchors),
        *_true_shapes(masses, ~boxed, np.inf, anchors),
        *(
            Batch(boxes[own_steps == step], [Level(far, until)], WALL_LAYERS, near=BOXED_DISTANCE)
            for step, until in enumerate((*MERGED_DISTANCES, np.inf))
        ),
        *(
            Batch(rows[steps == step], [Level(far)], WALL_LAYERS, near=near)
            for step, near in enumerate(MERGED_DISTANCES)
        ),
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


def _boxes(masses: Masses, shapes: Indices) -> NDArray[np.void]:
    """A box or a plain house for each shape, with the shape's own area."""
    instances = wall_instances(masses, shapes)
    instances["size"][:, ::2] *= np.sqrt(masses.outlines.areas / (masses.width * masses.depth))[shapes, None]
    return _plain(masses, shapes, instances)


def _plain(masses: Masses, shapes: Indices, instances: NDArray[np.void]) -> NDArray[np.void]:
    """Give boxes the windows and the roofs of these shapes. A ridge runs along the longer side."""
    pitched = ~masses.is_flat[shapes]
    turned = instances["size"][:, 2] > instances["size"][:, 0]
    instances["rotation"][turned] = facing(pairs(1j * headings_of(instances[turned])))
    instances["size"][turned] = instances["size"][turned, ::-1]
    facade, ids = masses.facade[shapes, None], masses.id[shapes, None]
    instances["grid"][:, :2] = count_bays(
        instances["size"][:, ::2], facade, ids, masses.of_style("bay_width")[shapes, None]
    )
    walls = np.round(instances["size"][:, 1] / np.maximum(masses.rise[shapes], TOLERANCE))
    instances["mesh"] = pitched * (2 * (walls.clip(1, MOST_PITCHED_FLOORS) - 1) + masses.roof[shapes])
    instances["size"][:, 1] += masses.rise[shapes]
    instances["grid"][:, 2] += pitched
    instances["material"][pitched, 1] = pack_material(
        Pattern.ROOF_TILES, masses.of_building("roof_colour")[shapes[pitched]]
    )
    return instances


def _rows(masses: Masses, shapes: Indices) -> tuple[NDArray[np.void], Indices, Floats]:
    """A box for each row, with its area and its largest building's look; each shape's row; and their errors.

    A row's error is in metres, and is infinite for a row of one.
    """
    if not len(shapes):
        return wall_instances(masses, shapes), shapes, np.empty(0)
    row, frames = _find_rows(masses, shapes)
    centres, turns = (from_pairs(each[shapes]) / frames for each in (masses.centre, masses.axis))
    cos, sin, width, depth = (
        np.abs(turns.real),
        np.abs(turns.imag),
        masses.width[shapes],
        masses.depth[shapes],
    )
    lengths, depths, areas = (
        cos * width + sin * depth,
        sin * width + cos * depth,
        masses.outlines.areas[shapes],
    )
    lefts, counts = centres.real - lengths / 2, np.bincount(row)
    order, first = np.lexsort((lefts, row)), starts_of(counts)[:-1]
    largest = np.lexsort((areas, row))[first + counts - 1]
    left, right = lefts[order][first], np.maximum.reduceat((lefts + lengths)[order], first)
    total = np.bincount(row, areas)
    across, top = (np.bincount(row, areas * each) / total for each in (centres.imag, masses.top[shapes]))
    breadth = total / (right - left)

    instances = wall_instances(masses, shapes[largest])
    middles = pairs(((left + right) / 2 + 1j * across) * frames[largest])
    instances["position"][:, ::2] = instances["anchor"][:, ::2] = middles
    instances["size"] = triples(right - left, top - masses.bottom[shapes[largest]], breadth)
    instances["rotation"], instances["stand_in"] = facing(pairs(frames[largest])), StandIn.MERGED

    sideways = np.abs(centres.imag - across[row]) + np.abs(depths - breadth[row]) / 2
    upwards = np.abs(masses.top[shapes] - top[row]) + np.abs(
        masses.rise[shapes] - masses.rise[shapes[largest]][row]
    )
    gaps = np.append(0, lefts[order][1:] - (lefts + lengths)[order][:-1])
    gaps[first] = 0
    errors = np.maximum.reduceat(np.maximum(np.maximum(sideways, upwards)[order], gaps / 2), first)
    return _plain(masses, shapes[largest], instances), row, np.where(counts > 1, errors, np.inf)


def _find_rows(masses: Masses, shapes: Indices) -> tuple[Indices, Points]:
    """Each shape's row, and its direction: along its width or its depth, whichever has more in line."""
    quarter, centres = ROW_DIRECTIONS // 2, from_pairs(masses.centre[shapes])
    turns = (
        np.rint(np.angle(from_pairs(masses.axis[shapes])) / np.pi * ROW_DIRECTIONS).astype(np.int64) % quarter
    )

    colours = masses.buildings.shapes["colour"][shapes]  # Those that a map states may be data: none is lost.
    colours = colours + masses.of_style("number")[shapes]  # Nor is a style.

    def group(turns: Indices) -> tuple[Indices, Points]:
        frames = np.exp(1j * np.pi * turns / ROW_DIRECTIONS)
        places = np.column_stack([pairs(centres / frames), masses.top_above_ground[shapes]])
        along, across, up = np.floor(places / ROW_CELL).astype(np.int64).T
        keys = ((along << 24) + across << 12) + (up << 6) + turns
        cell = np.unique(keys, return_inverse=True)[1]
        return np.unique((cell << 24) + colours, return_inverse=True)[1], frames

    first, second = (np.bincount(row)[row] for row, _ in map(group, (turns, turns + quarter)))
    return group(turns + quarter * (second > first))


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
