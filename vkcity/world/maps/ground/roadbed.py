"""The plain asphalt of the roads that lie on hills. It is the same at every distance."""

from collections.abc import Callable

import numpy as np
import shapely

from vkcity.arrays import Mask, Seeds
from vkcity.model.builder import face_normals
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs, lerp, lift, pairs, unit
from vkcity.model.triangulation import delaunay
from vkcity.util.hashing import derive
from vkcity.world.buildings.outline_repair import merge_groups, polygons_of
from vkcity.world.ground import covers
from vkcity.world.ground.covers import ASPHALT_HEIGHT
from vkcity.world.ground.smooth import SmoothMesh, boxes_round, smooth_batch
from vkcity.world.maps.features import MapLayer
from vkcity.world.maps.ground.draping import QUARTER
from vkcity.world.maps.ground.grading import Grading
from vkcity.world.maps.ground.retaining import Walls

BESIDE = 0.12  # Metres from the edge of a road at which more asphalt is looked for.
SKIRT = 1.0  # Metres.
OVERLAP = 0.01  # Metres that the asphalt goes on under a kerb, whose corners have been rounded to a grid.


def roadbed_batch(
    grading: Grading, footprints: MapLayer, is_asphalt: Callable[[Points], Mask], seed: Seeds
) -> Batch:
    """The triangles that the ground is graded to, less any parts of them that are in buildings."""
    shapes = np.asarray(shapely.polygons(pairs(grading.corners)))
    footprint, road = shapely.STRtree(shapes).query(footprints.shapes, "intersects")
    cut, order = np.unique(road), np.argsort(road, kind="stable")
    inside = merge_groups(footprints.shapes[footprint[order]], road[order])
    pieces, source = polygons_of(shapely.difference(shapes[cut], inside))
    piece, corners = delaunay(pieces)
    whole = np.delete(np.arange(len(shapes)), cut)
    points = np.concatenate([grading.corners[whole, ::-1], from_pairs(corners)])
    planes = np.append(whole, cut[source[piece]]).repeat(3)
    heights = grading.on_road(planes, points.ravel()).reshape(-1, 3) + ASPHALT_HEIGHT
    skirts = _skirts(grading, is_asphalt)
    keys = np.floor(pairs(np.append(points.mean(axis=1), skirts.ends.mean(axis=1))) / QUARTER) @ (1, 1j)
    squares, square = np.unique(keys, return_inverse=True)

    places = lift(_under_kerbs(points, grading.kerbs), heights)
    corner = np.unique(points.round(3) + 1e5 * heights.round(2), return_inverse=True)[1].ravel()
    normals = np.stack(
        [np.bincount(corner, axis.repeat(3)) for axis in face_normals(places).T], 1, dtype=float
    )
    group = square[: len(points)].repeat(3)
    _, first, vertex = np.unique(corner * len(squares) + group, return_index=True, return_inverse=True)
    fields = normals[corner[first]], covers.ASPHALT, Label.ROAD, group[first], vertex.reshape(-1, 3)
    surface = SmoothMesh.plain(places.reshape(-1, 3)[first], *fields)
    sheet = SmoothMesh.join(
        [surface, skirts._replace(group=square[len(points) :]).sheet(covers.ASPHALT, Label.ROAD)]
    )
    ids = derive(seed, "roadbed", *pairs(squares).astype(np.int64).T)
    return smooth_batch([(sheet, np.inf)], ids, Label.ROAD, boxes_round([sheet], len(ids)))


def _under_kerbs(corners: Points, kerbs: Points) -> Points:
    """The T x 3 corners, with those at the end of a kerb moved outwards."""
    places, place = np.unique(np.append(kerbs, corners).round(3), return_inverse=True)
    shifts = np.zeros_like(places)
    np.add.at(shifts, place[: kerbs.size].reshape(-1, 2), -0.5j * OVERLAP * unit(np.diff(kerbs)))
    return corners + shifts[place[kerbs.size :]].reshape(-1, 3)


def _skirts(grading: Grading, is_asphalt: Callable[[Points], Mask]) -> Walls:
    """A face under each edge of a road that has no kerb, since the asphalt beyond it may be lower."""
    ends, tops = grading.kerbs[:, ::-1], grading.kerb_heights[:, ::-1] + ASPHALT_HEIGHT
    beside = lerp(ends[:, :1], ends[:, 1:], (0.1, 0.5, 0.9)) + 1j * BESIDE * unit(np.diff(ends))
    is_open = np.logical_or.reduce(is_asphalt(beside.ravel()).reshape(-1, 3), axis=1)
    return Walls(ends, tops - SKIRT, tops, np.zeros(len(ends), np.intp)).take(is_open)
