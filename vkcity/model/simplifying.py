"""Levels of detail for any mesh, by quadric edge collapse (Garland and Heckbert 1997).

The library gives one sequence of collapses, and a level is the mesh after some of them. A mesh of many loose
pieces stalls it, so vertex clustering (Rossignac and Borrel 1993) is tried too. Either way a level's vertices
are among the original's, so it stays in the same box, and its error is measured.
"""

import threading
from collections.abc import Iterator, Sequence

import fast_simplification
import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, normalised
from vkcity.model.builder import Part, face_normals, weld
from vkcity.model.instances import STANDARD_PIXEL
from vkcity.model.polygons import members

ERROR_PIXELS = 1.0  # How far the mesh may be from a level where that starts. A level may span a small hole.
SHRINKING = 0.6  # The share of the collapses still to come that each step leaves.
FEWEST_COLLAPSES = 4
CELL_SIDES = (1.0, 1.6)  # Of the grids, in allowed errors.
MOST_PAIRS = 20_000  # Of a point and a triangle, where all triangles are tried.
CREASE = 0.7  # The cosine below which a corner's normal is too far from its new face's, and takes that.
TINY = 1e-30

_lock = threading.Lock()  # The library keeps its mesh in global variables.


def simplified(part: Part, distances: Sequence[float]) -> list[Part]:
    """For each distance in metres, the coarsest form of a part that the standard lens may show from there."""
    allowed, chosen = np.multiply(distances, ERROR_PIXELS * STANDARD_PIXEL), [part] * len(distances)
    corners = part.triangles.ravel()
    points, firsts, numbers = np.unique(part.vertices["position"][corners], True, True, axis=0)
    points, firsts, triangles = points.astype(np.float64), corners[firsts], numbers.reshape(-1, 3)
    quadrics = _quadrics(points, triangles)
    for groupings in (_collapsed(points, triangles), _clustered(points, allowed)):
        for groups in groupings:
            stand_ins = _stand_ins(points, quadrics, groups)
            kept = _survivors(points, stand_ins[triangles])
            if not 0 < len(kept) < max(len(each.triangles) for each in chosen):
                continue
            error, nearest = _measure(points, triangles, stand_ins, kept)
            if 2 * allowed.max() < error < np.inf:
                break
            coarser = _rebuilt(part, kept, firsts[stand_ins[triangles[kept]]], nearest)
            for level in np.flatnonzero(error <= allowed):
                chosen[level] = min(chosen[level], coarser, key=lambda each: len(each.triangles))
    return chosen


def _collapsed(points: Floats, triangles: Indices) -> Iterator[Indices]:
    """Each point's group, after ever more collapses."""
    with _lock:
        collapses = fast_simplification.simplify(points, triangles, target_count=0, return_collapses=True)[2]
    left = len(collapses)
    while left:
        left = int(left * SHRINKING) if left > FEWEST_COLLAPSES else 0
        roots, (kept, merged) = np.arange(len(points)), collapses[: len(collapses) - left].T
        roots[merged] = kept
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        yield roots


def _clustered(points: Floats, errors: Floats) -> Iterator[Indices]:
    """Each point's cell in ever coarser grids, about as wide as the errors."""
    for side in np.unique(np.outer(errors[errors > 0], CELL_SIDES)):
        yield np.unique((points - points.min(axis=0)) // side, return_inverse=True, axis=0)[1].ravel()


def _survivors(points: Floats, triangles: Indices) -> Indices:
    """Those that still have an area, without repeats."""
    kept = np.flatnonzero(face_normals(points[triangles]).any(axis=1))
    turns = triangles[kept].argmin(axis=1)[:, None] + np.arange(3)
    return kept[np.sort(np.unique(triangles[kept[:, None], turns % 3], return_index=True, axis=0)[1])]


def _rebuilt(part: Part, kept: Indices, moved_to: Indices, nearest: Indices) -> Part:
    """The kept triangles, moved to other vertices, each in the material that it most covers."""
    vertices, corners = part.vertices, part.vertices[part.triangles[kept]]
    corners["position"], corners["offset"] = vertices["position"][moved_to], vertices["offset"][moved_to]
    areas = np.linalg.norm(face_normals(vertices["position"][part.triangles]), axis=1)
    pairs, numbers = np.unique(
        nearest << 32 | vertices["material"][part.triangles[:, 0]], return_inverse=True
    )
    best = _least(pairs >> 32, -np.bincount(numbers, areas), len(kept))
    corners["material"][best >= 0] = pairs[best[best >= 0], None] & 0xFFFFFFFF
    normals = normalised(face_normals(corners["position"].astype(np.float64)))[:, None]
    is_smooth = (corners["normal"][..., :3] * normals).sum(axis=2, keepdims=True) > CREASE
    corners["normal"][..., :3] = np.where(is_smooth, corners["normal"][..., :3], normals)
    return weld(Part(corners.ravel(), np.arange(corners.size).reshape(-1, 3)))


def _quadrics(points: Floats, triangles: Indices) -> Floats:
    """For each point, the 4 x 4 form that sums the squared distances to its faces' planes, by their areas."""
    normals = face_normals(points[triangles])
    planes = np.column_stack([normals, -(normals * points[triangles[:, 0]]).sum(axis=1)])
    planes /= np.sqrt(np.linalg.norm(normals, axis=1, keepdims=True) + TINY)
    return _sums(triangles.ravel(), (planes[:, :, None] * planes[:, None]).repeat(3, axis=0), len(points))


def _sums(groups: Indices, forms: Floats, count: int) -> NDArray:
    columns = [np.bincount(groups, column, count) for column in forms.reshape(-1, 16).T]
    return np.stack(columns, axis=1).reshape(-1, 4, 4)


def _stand_ins(points: Floats, quadrics: Floats, groups: Indices) -> Indices:
    """For each point, the one of its group that errs least."""
    whole = np.insert(points, 3, 1, axis=1)
    errors = np.einsum("ni,nij,nj->n", whole, _sums(groups, quadrics, len(points))[groups], whole)
    return _least(groups, errors, len(points))[groups]


def _least(groups: Indices, values: NDArray, count: int) -> Indices:
    """For each group, the index of its least value, or -1 if it has none."""
    order, found = np.lexsort((values, groups)), np.full(count, -1)
    opens = np.diff(groups[order], prepend=-1) != 0
    found[groups[order[opens]]] = order[opens]
    return found


def _measure(points: Floats, triangles: Indices, stand_ins: Indices, kept: Indices) -> tuple[float, Indices]:
    """How far at most the points and faces' middles are from the kept triangles, and each face's nearest.

    Each is tried against the triangles round its stand-in, and then the farthest few against all.
    """
    samples, coarse = np.concatenate([points[triangles].mean(axis=1), points]), stand_ins[triangles[kept]]
    hubs, counts = (
        np.append(stand_ins[triangles[:, 0]], stand_ins),
        np.bincount(coarse.ravel(), minlength=len(points)),
    )
    tried = np.argsort(coarse.ravel(), kind="stable")[members(np.append(0, counts.cumsum()), hubs)] // 3
    whose = np.arange(len(samples)).repeat(counts[hubs])
    gaps = _distances(points[coarse[tried]] - samples[whose, None])
    best = _least(whose, gaps, len(samples))
    gaps, nearest = np.append(gaps, np.inf)[best], np.append(tried, 0)[best]
    worst = np.argsort(-gaps)[: max(MOST_PAIRS // len(kept), 1)]
    to_all = _distances((points[coarse] - samples[worst, None, None]).reshape(-1, 3, 3)).reshape(
        len(worst), -1
    )
    gaps[worst], nearest[worst] = to_all.min(axis=1), to_all.argmin(axis=1)
    return gaps.max(), nearest[: len(triangles)]


def _distances(corners: Floats) -> Floats:
    """From the origin to each of N x 3 x 3 triangles."""
    edges, normals = np.roll(corners, -1, axis=1) - corners, face_normals(corners)
    shares = (-np.einsum("nci,nci->nc", corners, edges) / np.einsum("nci,nci->nc", edges, edges)).clip(0, 1)
    to_edges = np.linalg.norm(corners + shares[..., None] * edges, axis=2).min(axis=1)
    is_over = (np.einsum("nci,ni->nc", np.cross(corners, edges), normals) >= 0).all(axis=1)
    to_plane = np.abs(np.einsum("ni,ni->n", corners[:, 0], normals)) / np.linalg.norm(normals, axis=1)
    return np.where(is_over, to_plane, to_edges)
