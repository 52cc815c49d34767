"""2D and 3D bounding boxes of the objects in a frame."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.model.materials import Label
from vkcity.model.plane import from_pairs, pairs
from vkcity.model.polygons import quarter_turn
from vkcity.model.rotations import bounds, headings_of, rotate
from vkcity.render.id_buffer import IdBuffer
from vkcity.render.regions import tile_origins
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.solids import Solids

# Surfaces, which have no boxes: COCO's "stuff".
OUTDOOR_STUFF = Label.SKY, Label.GROUND, Label.ROAD, Label.PAVEMENT, Label.WATER
STUFF = (*OUTDOOR_STUFF, Label.WALL, Label.FLOOR, Label.CEILING)
DECIMALS = 3

# A 3D box is a row: its centre, its size along its own axes, and its own +X as (x, z).
CENTRE, SIZE, AXIS = slice(0, 3), slice(3, 6), slice(6, 8)


class Box(msgspec.Struct, gc=False):
    instance: int
    label: int
    pixels: int
    box: tuple[int, ...]  # Left, top, right and bottom in pixels. The last two are exclusive.
    center: tuple[float, ...]
    size: tuple[float, ...]
    yaw: float  # Degrees about +Y.


class BoxAnnotator:
    """Finds a frame's boxes. Buildings in `chunks` get their whole extent, others their visible one."""

    def __init__(self, chunks: Sequence[BuildingChunk]) -> None:
        self.chunks, parts = chunks, [chunk.buildings for chunk in chunks]
        ids = np.concatenate([np.zeros(0, np.uint32), *(np.maximum(part.records["id"], 1) for part in parts)])
        boxes = np.concatenate([np.zeros((0, AXIS.stop)), *map(_building_boxes, parts)])
        order = np.argsort(ids)
        self._ids, self._buildings = ids[order], boxes[order]

    def boxes(self, seen: IdBuffer) -> list[Box]:
        """A box for each id and label, sorted by id and then by label. A crowd of far buildings has none."""
        instances = np.flatnonzero(~np.isin(seen.labels, STUFF) & seen.instances["size"].any(axis=1))
        if not len(instances):
            return []
        keys = seen.ids[instances].astype(np.int64) << 8 | seen.labels[instances]
        keys, owners = np.unique(keys, return_inverse=True)
        ids, labels = keys >> 8, keys & 0xFF
        boxes = _merged(_instance_boxes(seen.instances[instances]), owners)
        # Any part of a building may be hidden, so its box comes from its plan.
        whole = np.flatnonzero((labels == Label.BUILDING) & np.isin(ids, self._ids))
        boxes[whole] = self._buildings[np.searchsorted(self._ids, ids[whole])]
        yaws = np.degrees(np.arctan2(-boxes[:, AXIS][:, 1], boxes[:, AXIS][:, 0]))
        in_space = (np.round(part, DECIMALS) + 0.0 for part in (boxes[:, CENTRE], boxes[:, SIZE], yaws))
        columns = ids, labels, *_in_picture(seen, instances, owners), *in_space
        # Rows are tuples, since thousands of lists would set off the garbage collector's full passes.
        fields = (zip(*each.T.tolist(), strict=True) if each.ndim > 1 else each.tolist() for each in columns)
        return list(map(Box, *fields))


def _in_picture(seen: IdBuffer, instances: NDArray, owners: NDArray) -> tuple[NDArray, NDArray]:
    """Each owner's pixel count, and its 2D box as left, top, right and bottom."""
    count, owner_of = owners.max() + 1, np.full(len(seen.ids), -1)
    owner_of[instances] = owners
    runs = np.flatnonzero(owner_of[seen.shown] >= 0)
    owner, lengths = owner_of[seen.shown[runs]], seen.lengths[runs]
    row, column = np.divmod(seen.starts[runs], seen.slopes.shape[1])
    bounds = np.full((4, count), seen.slopes.size)
    for lowest, values in zip(bounds, (column, row, -column - lengths, -row - 1), strict=True):
        np.minimum.at(lowest, owner, values)
    return np.bincount(owner, lengths).astype(np.int64), np.abs(bounds.T)


def _instance_boxes(instances: NDArray[np.void]) -> Floats:
    """Each is upright, and faces as its instance does. That of a tilted instance holds all of it."""
    headings = np.exp(1j * np.angle(headings_of(instances)))
    sizes, tilted = instances["size"].astype(np.float64), instances["rotation"][:, ::2].any(axis=1)
    edges = rotate(instances["rotation"][tilted, None], sizes[tilted, None] * np.eye(3))
    level = from_pairs(edges[..., ::2]) / headings[tilted, None]
    sizes[tilted] = np.abs([level.real, edges[..., 1], level.imag]).sum(axis=2).T
    return np.hstack([bounds(instances)[0].T + tile_origins(instances), sizes, pairs(headings)])


def _building_boxes(buildings: Buildings) -> Floats:
    solids = Solids.around(buildings)
    centres = np.insert(solids.centre, 1, (solids.bottom + solids.top) / 2, axis=1)
    sizes = np.insert(2 * solids.half, 1, solids.top - solids.bottom, axis=1)
    return _merged(np.hstack([centres, sizes, solids.axis]), buildings.shapes["building"].astype(np.intp))


def _merged(boxes: Floats, owners: NDArray[np.intp]) -> Floats:
    """One box round each owner's boxes, oriented as the largest of them. Their order does not matter."""
    order = np.lexsort((*boxes[:, AXIS].T, -boxes[:, SIZE].prod(axis=1), owners))
    boxes, owners = boxes[order], owners[order]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    axes = boxes[firsts, AXIS] / np.hypot(*boxes[firsts, AXIS].T)[:, None]
    # No matrix products: they wake BLAS's threads, which then spin on the cores that a CPU driver needs.
    back = from_pairs(axes).conj()[owners]
    (x, y, z), (width, height, depth) = boxes[:, CENTRE].T, boxes[:, SIZE].T
    place, turn = (x + 1j * z) * back, from_pairs(boxes[:, AXIS]) * back
    cos, sin = np.abs(turn.real), np.abs(turn.imag)
    centres = np.column_stack([place.real, y, place.imag])
    reach = np.column_stack([cos * width + sin * depth, height, sin * width + cos * depth]) / 2
    low, high = np.minimum.reduceat(centres - reach, firsts), np.maximum.reduceat(centres + reach, firsts)
    middle = (low + high) / 2
    middle[:, ::2] = middle[:, :1] * axes + middle[:, 2:] * quarter_turn(axes)
    return np.hstack([middle, high - low, axes])
