"""What shows a draped plot: its covers, and the kerbs, quays and retaining walls between them."""

from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats, Indices, Seeds
from vkcity.model.builder import face_normals, fan
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lift, pairs, unit
from vkcity.world.ground import covers
from vkcity.world.ground.covers import KERB_HEIGHT, SHEET_HEIGHT
from vkcity.world.ground.smooth import Sheet
from vkcity.world.maps.draping import Drape, Footing
from vkcity.world.maps.land import PLOT, CoverLayer
from vkcity.world.maps.landscape import Landscape
from vkcity.world.maps.paving import ASPHALT_HEIGHT
from vkcity.world.maps.surroundings import PAVING_REPEAT

RETAINING_WALL = pack_material(Pattern.PAVING, 0xA09684)
HIGHEST_KERB = 0.4
STEEPEST = 1.0  # Steeper grass is bare hillside, and steeper paving is a wall.
LEAST_WALL = 1e-3
# A pavement that ends above a greater drop than the first has a parapet, this high and this thick.
DROP, PARAPET_HEIGHT, PARAPET_WIDTH = 1.0, 0.85, 0.3
SKIRT, ROUGH_SKIRT = 0.6, 6.0  # Metres of wall under a plot's border, where the next plot carries on.
SIDES = [0, 1, 1, 2, 2, 0]  # Of a triangle, as pairs of corners.

Labelled = tuple[Sheet, Indices]  # With the Label of each triangle.


def plot_sheet(
    drape: Drape, layers: Sequence[CoverLayer], floors: Floats, landscape: Landscape, is_rough: bool
) -> Labelled:
    """`floors` is the elevation of each building in the plot. A rough plot has no kerbs or parapets."""
    materials = np.array([*(each.material for each in layers), covers.FIELDS], np.uint32)[drape.layer]
    labels = np.array([*(each.label for each in layers), Label.GROUND])[drape.layer]
    is_wet, is_floor = (
        np.isin(drape.footing, (Footing.WATER, Footing.POND)),
        drape.footing == Footing.BUILDING,
    )
    rise = np.select(
        [is_wet, np.full(len(is_wet), is_rough) | (drape.layer < 0), drape.footing == Footing.ROAD],
        [0, SHEET_HEIGHT, ASPHALT_HEIGHT],
        KERB_HEIGHT,
    )
    tops = drape.heights + rise[:, None]
    tops[is_floor] = floors[drape.member[is_floor], None] + SHEET_HEIGHT
    found = [_covers(drape, tops, materials, labels), *_walls(drape, tops, landscape, is_rough)]
    return Sheet.join([sheet for sheet, _ in found]), np.concatenate([labels for _, labels in found])


def _covers(drape: Drape, tops: Floats, materials: Seeds, labels: Indices) -> Labelled:
    drawn = drape.footing != Footing.HOLE
    triangles, tops, materials, labels = (each[drawn] for each in (drape.triangles, tops, materials, labels))
    normals = face_normals(lift(drape.points[triangles], tops))
    is_steep = (np.hypot(normals[:, 0], normals[:, 2]) > STEEPEST * normals[:, 1]) & (labels != Label.WATER)
    is_wall = is_steep & (labels != Label.GROUND)
    materials = np.where(is_steep, covers.FIELDS, materials)
    materials[is_wall] = RETAINING_WALL

    # Corners at one height share a normal, except across the edge of a road, a pavement or a wall.
    surface = np.where(is_wall, Footing.HOLE, drape.footing[drawn])[:, None]
    steps = np.round((tops - tops.min()) / LEAST_WALL).astype(np.int64)
    corner = np.unique((triangles << 3 | surface) << 24 | steps, return_inverse=True)[1].ravel()
    smooth: Floats = np.stack(
        [np.bincount(corner, axis.repeat(3)) for axis in normals.T], axis=1, dtype=float
    )
    cover = np.unique(materials, return_inverse=True)[1].repeat(3)
    _, first, vertex = np.unique(corner << 8 | cover, return_index=True, return_inverse=True)
    points, heights = drape.points[triangles.ravel()[first]], tops.ravel()[first]
    # Slabs line up from one plot to the next, and v stays clear of 0, where kerb stones are painted.
    uv = pairs(points - drape.points[0]) + PAVING_REPEAT
    group = np.zeros(len(first), np.intp)
    sheet = Sheet(
        lift(points, heights), smooth[corner[first]], uv, materials[first // 3], group, vertex.reshape(-1, 3)
    )
    return sheet, labels


def _walls(drape: Drape, tops: Floats, landscape: Landscape, is_rough: bool) -> list[Labelled]:
    """From each side of each triangle down to whatever lies beyond it, where that is lower."""
    sides, own = drape.triangles[:, SIDES].reshape(-1, 2), tops[:, SIDES].reshape(-1, 2)
    twin, footing, ends = _twins(sides), drape.footing.repeat(3), drape.points[sides]
    beyond, other = own[twin, ::-1], np.where(twin < 0, Footing.LAND, footing[twin])

    border = np.flatnonzero(twin < 0)
    past = ends[border].mean(axis=1) + 1j * unit(np.diff(ends[border]))[:, 0]
    is_inner, lowest = landscape.is_plotted(past), np.full(len(drape.points), np.inf)
    np.minimum.at(lowest, sides[:, 0], own[:, 0])
    beyond[border[is_inner]] = lowest[sides[border[is_inner]]] - (ROUGH_SKIRT if is_rough else SKIRT)
    outer = border[~is_inner]
    beyond[outer] = landscape.country.under(ends[outer]) + SHEET_HEIGHT

    # Buildings have plinths, and what stands in a hole hides its edge.
    is_walled = (footing < Footing.BUILDING) & (other != Footing.HOLE)
    is_walled &= (twin >= 0) | (footing != Footing.WATER)
    is_walled &= (own - beyond).max(axis=1) > LEAST_WALL
    rises = outer[(beyond - own)[outer].max(axis=1) > LEAST_WALL]
    found = [
        _upright(ends[is_walled], beyond[is_walled], own[is_walled]),
        _upright(ends[rises, ::-1], own[rises, ::-1], beyond[rises, ::-1]),
    ]
    if not is_rough:
        is_guarded = is_walled & (twin >= 0) & (footing == Footing.PAVEMENT) & (other != Footing.BUILDING)
        is_guarded &= ((own - beyond).mean(axis=1) > DROP) & (other != Footing.WATER)
        found.append(_parapets(ends[is_guarded], own[is_guarded]))
    return found


def _twins(sides: Indices) -> Indices:
    """For each side, the one that runs back along it, or -1."""
    keys = sides.min(axis=1) << 32 | sides.max(axis=1)
    order, twin = np.argsort(keys), np.full(len(sides), -1)
    paired = np.flatnonzero(np.diff(keys[order]) == 0)
    twin[order[paired]], twin[order[paired + 1]] = order[paired + 1], order[paired]
    return twin


def _upright(ends: Points, bottoms: Floats, tops: Floats) -> Labelled:
    """Walls that face to the right of these N x 2 ends. v runs down from the painted coping."""
    bottoms = np.minimum(bottoms, tops)
    heights, along = np.hstack([bottoms, tops[:, ::-1]]), unit(np.diff(ends))
    points = ends[:, [0, 1, 1, 0]]
    u = (points / along).real
    uv = np.stack([u - u[:, :1] // PLOT * PLOT, tops[:, [0, 1, 1, 0]] - heights], axis=2)
    materials = np.where((tops - bottoms).max(axis=1) > HIGHEST_KERB, RETAINING_WALL, covers.KERB)
    return _quads(lift(points, heights), lift(1j * along[:, 0], 0), uv, materials)


def _parapets(ends: Points, feet: Floats) -> Labelled:
    """A low wall on the left of each of these N x 2 ends."""
    inner, tops = ends - 1j * PARAPET_WIDTH * unit(np.diff(ends)), feet + PARAPET_HEIGHT
    ring, order = np.hstack([ends, inner[:, ::-1]]), [0, 1, 1, 2, 2, 3, 3, 0]
    bottoms = feet[:, [0, 1, 1, 0]][:, order].reshape(-1, 2)
    around, labels = _upright(ring[:, order].reshape(-1, 2), bottoms - KERB_HEIGHT, bottoms + PARAPET_HEIGHT)
    up = np.tile((0.0, 1.0, 0.0), (len(ends), 1))
    lids, lid_labels = _quads(lift(ring, tops[:, [0, 1, 1, 0]]), up, np.zeros((len(ends), 4, 2)), covers.KERB)
    return Sheet.join([around, lids]), np.append(labels, lid_labels)


def _quads(corners: Floats, normals: Floats, uv: Floats, materials: Seeds) -> Labelled:
    count = len(corners)
    each, group = np.full(count, materials, np.uint32).repeat(4), np.zeros(4 * count, np.intp)
    sheet = Sheet(
        corners.reshape(-1, 3), normals.repeat(4, axis=0), uv.reshape(-1, 2), each, group, fan(count, 4)
    )
    return sheet, np.full(2 * count, Label.PAVEMENT)
