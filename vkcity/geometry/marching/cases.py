"""The triangles of each of a cell's 256 cases, derived from one rule.

Corner c is at (c & 1, c >> 1 & 1, c >> 2), and bit c of a case says that it is inside. The rule: on a face
whose inside corners are diagonally opposite, the surface cuts each off by itself. Both cells that share a
face see the same four corners, so their contours agree and the mesh is closed.
"""

from collections.abc import Iterator
from functools import cache
from math import dist, inf

import numpy as np
from numpy.typing import NDArray

Triangle = tuple[int, int, int]

EDGES = [(corner, axis) for corner in range(8) for axis in range(3) if not corner >> axis & 1]
EDGE_BITS = 4
TRIANGLES_IN_A_WORD = 2


def _face(axis: int, side: int) -> list[int]:
    """A face's corners, counter-clockwise from outside the cell."""
    u, v = 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
    corners = [side << axis | corner for corner in (0, u, u | v, v)]
    return corners if side else corners[::-1]


def _edge_between(one: int, other: int) -> int:
    return EDGES.index((one & other, (one ^ other).bit_length() - 1))


def _share_a_face(one: int, other: int) -> bool:
    return any(one in edges and other in edges for edges in FACE_EDGES)


FACES = [_face(axis, side) for axis in range(3) for side in range(2)]
FACE_BITS = [sum(1 << corner for corner in face) for face in FACES]
FACE_EDGES = [[_edge_between(face[at - 1], face[at]) for at in range(4)] for face in FACES]
MIDPOINTS = [[(corner >> along & 1) + (along == axis) / 2 for along in range(3)] for corner, axis in EDGES]
# No diagonal may lie in a face: the next cell might choose it too, and four triangles would share an edge.
DIAGONALS = [
    [inf if _share_a_face(one, other) else dist(a, b) for other, b in enumerate(MIDPOINTS)]
    for one, a in enumerate(MIDPOINTS)
]


@cache
def _segments(face: int, inside: int) -> list[tuple[int, int]]:
    """The contour's segments on a face, as pairs of edges. `inside` has the bits of its corners."""
    edges, flags = FACE_EDGES[face], [inside >> corner & 1 for corner in FACES[face]]
    entries = (at for at in range(4) if flags[at] and not flags[at - 1])
    return [(edges[at], next(edges[k % 4] for k in range(at, at + 4) if not flags[k % 4])) for at in entries]


def contours(case: int) -> Iterator[list[int]]:
    """The closed loops of crossed edges, counter-clockwise from outside the solid."""
    following = dict(pair for face, bits in enumerate(FACE_BITS) for pair in _segments(face, case & bits))
    while following:
        loop = [min(following)]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        yield loop


@cache
def _triangulation(loop: tuple[int, ...]) -> tuple[float, tuple[Triangle, ...]]:
    """The least total length of diagonals with which a loop can be triangulated, and those triangles."""
    if len(loop) < 3:
        return 0.0, ()
    options = []
    for apex in range(1, len(loop) - 1):
        (before, earlier), (after, later) = _triangulation(loop[: apex + 1]), _triangulation(loop[apex:])
        before += DIAGONALS[loop[0]][loop[apex]] if earlier else 0
        after += DIAGONALS[loop[apex]][loop[-1]] if later else 0
        options.append((round(before + after, 6), ((loop[0], loop[apex], loop[-1]), *earlier, *later)))
    return min(options)


def triangles(case: int) -> list[Triangle]:
    """A case's triangles, each as three indices into EDGES."""
    return [triangle for loop in contours(case) for triangle in _triangulation(tuple(loop))[1]]


@cache
def case_table() -> NDArray[np.uint32]:
    """A texel for each case: three words of triangles, and their number."""
    table = [[0, 0, 0, 0] for _ in range(256)]
    for case, texel in enumerate(table):
        for triangle in triangles(case):
            word, place = divmod(texel[-1], TRIANGLES_IN_A_WORD)
            texel[word] |= sum(edge << EDGE_BITS * (3 * place + at) for at, edge in enumerate(triangle))
            texel[-1] += 1
    return np.array(table, np.uint32)
