"""Cuts a floor into faces along a draft's lines: on a grid if every wall is square, or else with shapely."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.world.interiors.rects import DECIMALS, TINY, Point, Rect, area, cells_inside
from vkcity.world.interiors.shell import Edge, Shell

NONE = -1
OVERSHOOT = 0.01  # Lines are drawn this far through the outline, so that they surely cut it.
WELD = 5e-4
GRAZE = 0.105  # With its centre line nearer than this, a wall or a corner of its skirting cuts the outline.


class Wall(NamedTuple):
    """A wall's centre line, from `low` to `high` along an axis, with the same two rooms all the way."""

    axis: int
    at: float
    before: int  # The room on its low side,
    after: int  # and on its high side.
    low: float
    high: float

    def point(self, along: float, across: float = 0.0) -> Point:
        return (self.at + across, along) if self.axis else (along, self.at + across)


class FloorRim(NamedTuple):
    """A piece of the outline, and the room inside it."""

    start: Point
    end: Point
    edge: Edge
    room: int


class FloorTiling(NamedTuple):
    """The faces of a floor, not yet merged into rooms. Walls are plain tuples of Wall's fields."""

    owners: list[int]  # Whose rectangle lies uppermost on each face, or NONE.
    bounds: list[Rect]
    areas: list[float]
    polygons: Sequence[shapely.Polygon] | None  # None if the faces are their bounds.
    walls: list[tuple]
    rims: list[FloorRim]
    may_graze: bool


def tile(shell: Shell, rects: Sequence[Rect], owners: Sequence[int]) -> FloorTiling:
    """Cut a floor into faces along the rectangles' sides. Later rectangles lie over earlier ones."""
    fixed = [edge[:4] for edge in shell.edges] + shell.wings
    x, z = (_weld(rects, fixed, axis) for axis in (0, 1))
    rects = [(x[x0], z[z0], x[x1], z[z1]) for x0, z0, x1, z1 in rects]
    on_grid = _tile_square(shell, rects, owners) if shell.is_square else None
    return on_grid or _tile_any(shell, np.array(rects).reshape(-1, 4), owners)


def _weld(rects: Sequence[Rect], fixed: Sequence[Rect], axis: int) -> dict[float, float]:
    """Maps nearly equal coordinates along an axis to one value: a fixed rectangle's, if any is near."""
    anchors, loose = ({rect[end] for rect in group for end in (axis, axis + 2)} for group in (fixed, rects))
    clusters: list[list[float]] = []
    for at in sorted(anchors | loose):
        if clusters and at - clusters[-1][0] < WELD:
            clusters[-1].append(at)
        else:
            clusters.append([at])
    welded = {}
    for cluster in clusters:
        chosen = round(min(anchors.intersection(cluster) or cluster), DECIMALS)
        for at in cluster:
            welded[at] = chosen
    return welded


def _runs(grid: NDArray) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The row, first column, end column and value of each run of equal cells."""
    width = grid.shape[1]
    begins = np.ones(grid.shape, bool)
    begins[:, 1:] = grid[:, 1:] != grid[:, :-1]
    row, first = begins.nonzero()
    end = np.empty_like(first)
    end[:-1], end[-1] = first[1:], 0
    end[end == 0] = width
    return row, first, end, grid[row, first]


def _tile_square(shell: Shell, rects: list[Rect], owners: Sequence[int]) -> FloorTiling | None:
    """The tiling on a grid, for an axis-aligned outline. None if the rectangles leave floor uncovered."""
    corners = [edge[:4] for edge in shell.edges]
    lines = [sorted({rect[end] for rect in rects + corners for end in (axis, axis + 2)}) for axis in (0, 1)]
    column, row = ({at: number for number, at in enumerate(line, 1)} for line in lines)
    grid = np.full((len(row) + 1, len(column) + 1), NONE)  # With a border of cells outside.
    for (x0, z0, x1, z1), owner in zip(rects, owners, strict=True):
        grid[row[z0] : row[z1], column[x0] : column[x1]] = owner
    xs, zs = (np.array([0.0, *line]) for line in lines)
    inside = np.zeros(grid.shape, bool)
    if shell.is_box:
        x0, z0, x1, z1 = shell.bounds
        inside[row[z0] : row[z1], column[x0] : column[x1]] = True
    else:
        inside[1:-1, 1:-1] = cells_inside(np.array(corners), xs[1:], zs[1:])
    if grid[inside].min() == NONE:
        return None
    grid[~inside] = NONE

    faces, face_owners, bounds = _rectangles(grid, xs, zs)
    walls, rims = [], []
    for axis, cells, along, across in ((0, faces, xs, zs), (1, faces.T, zs, xs)):
        before, after = cells[:-1], cells[1:]
        line, first, end, pair = _runs((before != after) * (before * faces.size + after))
        line, first, end = line[pair != 0], first[pair != 0], end[pair != 0]
        columns = across[line + 1], before[line, first], after[line, first], along[first], along[end]
        for wall in zip([axis] * len(line), *(values.tolist() for values in columns), strict=True):
            if wall[2] != NONE != wall[3]:
                walls.append(wall)
            else:
                rims.append(_rim(shell, Wall(*wall)))
    gaps = (abs(at - own) for axis in (0, 1) for own in {c[axis] for c in corners} for at in lines[axis])
    near = any(b - a < GRAZE for line in lines for a, b in pairwise(line))
    near = near and any(0 < gap < GRAZE for gap in gaps)
    return FloorTiling(face_owners, bounds, [area(rect) for rect in bounds], None, walls, rims, near)


def _rectangles(grid: NDArray, xs: NDArray, zs: NDArray) -> tuple[NDArray, list[int], list[Rect]]:
    """Stack equal runs into rectangles: each cell's rectangle, and each rectangle's owner and bounds."""
    row, first, end, owner = _runs(grid)
    rows, columns = grid.shape
    place = ((owner * columns + first) * columns + end) * (rows + 1) + row
    order = np.flatnonzero(owner != NONE)
    order = order[place[order].argsort()]
    breaks = np.ones(len(order) + 1, bool)
    breaks[1:-1] = place[order[1:]] != place[order[:-1]] + 1
    face = np.full(len(row), NONE)
    face[order] = breaks[:-1].cumsum() - 1
    top, bottom = order[breaks[:-1]], order[breaks[1:]]
    sides = xs[first[top]], zs[row[top]], xs[end[top]], zs[row[bottom] + 1]
    bounds = list(zip(*(side.tolist() for side in sides), strict=True))
    return face.repeat(end - first).reshape(grid.shape), owner[top].tolist(), bounds


def _rim(shell: Shell, wall: Wall) -> FloorRim:
    start, end = wall.point(wall.low), wall.point(wall.high)
    if (wall.after == NONE) != bool(wall.axis):
        start, end = end, start
    return FloorRim(start, end, shell.edge_under(start, end), max(wall.before, wall.after))


def _tile_any(shell: Shell, rects: NDArray, owners: Sequence[int]) -> FloorTiling:
    faces = np.array([shell.polygon])
    if lines := [*_merged_sides(rects.tolist()), *_rays(shell, rects.tolist())]:
        drawing = np.concatenate([shapely.linestrings(lines), shapely.get_parts(shell.boundary)])
        noded = shapely.node(shapely.multilinestrings(drawing))
        faces = shapely.get_parts(shapely.polygonize(np.array([noded])))
        faces = faces[shapely.contains(shell.polygon, shapely.point_on_surface(faces))]
    bounds, signs = shapely.bounds(faces), np.array([1, 1, -1, -1])
    held = (bounds[:, None] * signs >= rects * signs - TINY).all(axis=2)
    topmost = (held * np.arange(1, len(rects) + 1)).max(axis=1, initial=0)
    face_owners = np.array([NONE, *owners])[topmost].tolist()
    areas = shapely.area(faces).tolist()
    return FloorTiling(face_owners, bounds.tolist(), areas, faces.tolist(), *_trace(shell, faces), True)


def _trace(shell: Shell, faces: NDArray) -> tuple[list[tuple], list[FloorRim]]:
    rings, face_of_ring = shapely.get_rings(shapely.orient_polygons(faces), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(ring[:-1] == ring[1:])
    sides = np.hstack([points[starts], points[starts + 1]]).tolist()
    face_at = dict(zip(map(tuple, sides), face_of_ring[ring[starts]].tolist(), strict=True))
    walls, rims = [], []
    for (x0, z0, x1, z1), face in face_at.items():
        other = face_at.get((x1, z1, x0, z0))
        if other is None:
            rims.append(FloorRim((x0, z0), (x1, z1), shell.edge_under((x0, z0), (x1, z1)), face))
        elif x1 - x0 > abs(z1 - z0):
            walls.append((0, round(z0, DECIMALS), other, face, x0, x1))
        elif z1 - z0 > abs(x1 - x0):
            walls.append((1, round(x0, DECIMALS), face, other, z0, z1))
    return walls, rims


def _merged_sides(rects: Sequence[Rect]) -> list[tuple[Point, Point]]:
    sides = []
    for x0, z0, x1, z1 in rects:
        sides += [(0, z0, x0, x1), (0, z1, x0, x1), (1, x0, z0, z1), (1, x1, z0, z1)]
    runs: list[list] = []
    for axis, at, low, high in sorted(sides):
        if runs and (last := runs[-1])[1] == at and last[0] == axis and low <= last[3]:
            last[3] = max(last[3], high)
        else:
            runs.append([axis, at, low, high])
    return [((at, a), (at, b)) if axis else ((a, at), (b, at)) for axis, at, a, b in runs if a < b]


def _rays(shell: Shell, rects: Sequence[Rect]) -> Iterator[tuple[Point, Point]]:
    """Segments that extend lines from a wing's side to the outline, across floor that no wing covers."""
    for wing in shell.wings:
        for side, start in enumerate(wing):
            axis, way = 1 - side % 2, 1 if side > 1 else -1
            places = {rect[end] for rect in rects if rect[side] == start for end in (axis, axis + 2)}
            for along in sorted(place for place in places if wing[axis] < place < wing[axis + 2]):
                x, z = (start + way * 1e-7, along) if axis else (along, start + way * 1e-7)
                in_wing = any(x0 < x < x1 and z0 < z < z1 for x0, z0, x1, z1 in shell.wings)
                if not in_wing and shapely.contains_xy(shell.polygon, x, z):
                    end = shell.shoot(axis, along, start, way)[0] + way * OVERSHOOT
                    yield ((start, along), (end, along)) if axis else ((along, start), (along, end))
