"""The search of the index by rays and spheres.

It goes down the interiors' tree first, noting which floors it passes through, and then down the outdoor
one. Hits there are ignored where those floors replace them: on a blank wall, or a roof across a stairwell.
"""

import math

import numpy as np
from numpy.typing import NDArray

from vkcity.model.textures import Wrap
from vkcity.query.measures import (
    ONE,
    ZERO,
    Probe,
    Vector,
    along,
    corner,
    cross,
    dot,
    inverse,
    minus,
    most,
    nearest_on_triangle,
    ray_to_triangle,
    to_box,
    to_node,
    to_outline,
    turned,
    vector,
)
from vkcity.query.records import FLOOR_LINK, GLASS, LEAF, LINK, LINK_MARGIN, NOTHING, WALL
from vkcity.util.compiled import helper, kernel, whole

FLUSH = 0.002  # Metres. A face this near a floor's outline, or its level, lies in it.
TILT = 1e-3  # The sine of the tilt up to which a face counts as level, or as upright.
ROUNDING = 1e-6  # Of an instance's size: how far float32 may leave a vertex outside its box.

CLAMP, MIRROR = Wrap.CLAMP.value, Wrap.MIRROR.value

Tables = tuple[NDArray, ...]  # Nodes, items, triangles, cut-outs, their alphas, and edges.


@kernel
def search(
    tables: Tables,
    roots: tuple[int, int],
    stack: NDArray,
    floors: NDArray,
    probes: NDArray,
    glass: bool,
    found: NDArray,
) -> int:
    """Write a FOUND row for each ray, or each instance in each sphere. Returns the count, even if too many.

    `stack` and `floors` are scratch space.
    """
    nodes, items, _, _, _, edges = tables
    count = whole(0)
    for number in range(len(probes)):
        origin, way = vector(probes[number]["origin"]), vector(probes[number]["direction"])
        is_ray, steps, reach, passed = dot(way, way) > 0, inverse(way), probes[number]["reach"], whole(0)
        if is_ray:
            row = found[count]
            row["distance"], row["instance"], row["label"], row["wanted"] = math.inf, 0, 0, NOTHING
        for tree in range(len(roots)):
            top = _push(stack, whole(0), roots[tree], 0.0, reach)
            while top:
                inverted = is_ray, origin, steps, reach
                top, first, end = _next_leaf(stack, whole(0), top, nodes, inverted, None)
                for place in range(first, end):
                    item, point, normal, wanted = items[place], ZERO, ZERO, whole(NOTHING)
                    if item["role"] == GLASS and not glass:
                        continue
                    probe = is_ray, origin, way, reach
                    distance = _to_item(probe, item)
                    if distance > reach:
                        continue
                    if item["role"] < LINK:
                        distance, point, normal = _to_mesh(
                            probe, item, tables, stack, top, floors, passed * tree, is_ray and not glass
                        )
                    elif not _is_followed(origin, item, edges):
                        continue
                    elif item["root"] == NOTHING:
                        wanted = place
                    else:
                        floors[passed] = place
                        passed += item["role"] == FLOOR_LINK
                        top = _push(stack, top, whole(item["root"]), distance, reach)
                        continue
                    if distance <= reach:
                        if count < len(found):
                            _note(found[count], number, distance, point, normal, item, wanted)
                        count += not is_ray
                        reach = distance if is_ray else reach
        count += is_ray
    return count


@helper
def _push(stack: NDArray, top: int, node: int, distance: float, reach: float) -> int:
    if distance > reach:
        return top
    stack[top]["node"], stack[top]["distance"] = node, distance
    return top + 1


@helper
def _next_leaf(
    stack: NDArray, bottom: int, top: int, nodes: NDArray, probe: Probe, size: Vector | None
) -> tuple[int, int, int]:
    """Go down the nearer child each time, leaving the other on the stack. A mesh's tree has a `size`.

    Returns the stack's top and the leaf's range of boxes, which is empty when the tree is done.
    """
    reach = probe[3]
    while top > bottom:
        top -= 1
        node, distance = nodes[stack[top]["node"]], stack[top]["distance"]
        while distance <= reach:
            first = whole(node["first"])
            if node["count"] >= 0:
                return top, first, first + node["count"]
            to_first, to_second = to_node(probe, nodes[first], size), to_node(probe, nodes[first + 1], size)
            if to_first <= to_second:
                node, distance, top = nodes[first], to_first, _push(stack, top, first + 1, to_second, reach)
            else:
                node, distance, top = nodes[first + 1], to_second, _push(stack, top, first, to_first, reach)
    return top, top, top


@helper
def _own(probe: Probe, item: np.void) -> tuple[Vector, Vector]:
    """A probe's origin and direction along an instance's own axes, from the middle of its underside."""
    origin = minus(probe[1], vector(item["position"]))
    return turned(origin, item["rotation"], -1.0), turned(probe[2], item["rotation"], -1.0)


@helper
def _to_item(probe: Probe, item: np.void) -> float:
    (origin, way), (x, y, z) = _own(probe, item), vector(item["size"])
    slack = ROUNDING * (x + y + z)
    low, high = along((-x / 2, 0.0, -z / 2), ONE, -slack), along((x / 2, y, z / 2), ONE, slack)
    return to_box(probe[0], inverse(way), minus(low, origin), minus(high, origin))


@helper
def _to_mesh(
    probe: Probe,
    item: np.void,
    tables: Tables,
    stack: NDArray,
    bottom: int,
    floors: NDArray,
    passed: int,
    passes_holes: bool,
) -> tuple[float, Vector, Vector]:
    """The nearest point of an instance's mesh, and its face's normal."""
    (nodes, items, triangles, cut_outs, alphas, edges), (is_ray, eye, _, reach) = tables, probe
    nearest, point, normal = math.inf, ZERO, ZERO
    (origin, way), size = _own(probe, item), vector(item["size"])
    steps, rotation = inverse(way), item["rotation"]
    top = _push(stack, bottom, whole(item["root"]), 0.0, reach)
    while top > bottom:
        top, first, end = _next_leaf(stack, bottom, top, nodes, (is_ray, origin, steps, reach), size)
        for place in range(first, end):
            distance, offset, face = _to_triangle(is_ray, origin, way, triangles[place], size)
            if distance <= reach and dot(face, face) > 0:
                if passes_holes and item["has_holes"]:
                    u, v = _weights(along(origin, offset, 1.0), triangles[place], size)
                    if _is_hole(cut_outs[place + item["to_cut_out"]], u, v, alphas):
                        continue
                spot = along(eye, turned(offset, rotation, 1.0), 1.0)
                face = along(ZERO, turned(face, rotation, 1.0), 1 / math.sqrt(dot(face, face)))
                if not _is_replaced(item, spot, face, items, edges, floors, passed):
                    nearest, reach, point, normal = distance, distance, spot, face
    return nearest, point, normal


@helper
def _sides(triangle: np.void, size: Vector) -> tuple[Vector, Vector, Vector]:
    """Its first corner, and the steps from there to the other two."""
    positions, offsets = triangle["position"], triangle["offset"]
    a = corner(positions[0], offsets[0], size)
    b, c = corner(positions[1], offsets[1], size), corner(positions[2], offsets[2], size)
    return a, minus(b, a), minus(c, a)


@helper
def _to_triangle(
    is_ray: bool, origin: Vector, way: Vector, triangle: np.void, size: Vector
) -> tuple[float, Vector, Vector]:
    """The distance, the step from the origin to the point met, and a normal of any length."""
    a, ab, ac = _sides(triangle, size)
    if is_ray:
        distance = ray_to_triangle(way, minus(a, origin), ab, ac)
        return distance, along(ZERO, way, distance), cross(ab, ac)
    offset = nearest_on_triangle(minus(a, origin), ab, ac)
    return math.sqrt(dot(offset, offset)), offset, cross(ab, ac)


@helper
def _weights(point: Vector, triangle: np.void, size: Vector) -> tuple[float, float]:
    """The barycentric weights of a triangle's second and third corners, at a point of it."""
    a, ab, ac = _sides(triangle, size)
    normal = cross(ab, ac)
    sweep, area = cross(minus(a, point), normal), dot(normal, normal)
    return dot(ac, sweep) / area, -dot(ab, sweep) / area


@helper
def _is_hole(cut_out: np.void, u: float, v: float, alphas: NDArray) -> bool:
    """Whether nothing is drawn at the point with these weights, by a bilinear sample of the finest level."""
    texel, own, wrap = cut_out["texel"], cut_out["alpha"], cut_out["wrap"]
    width, height = whole(cut_out["size"][0]), whole(cut_out["size"][1])
    x = (1 - u - v) * texel[0, 0] + u * texel[1, 0] + v * texel[2, 0] - 0.5
    y = (1 - u - v) * texel[0, 1] + u * texel[1, 1] + v * texel[2, 1] - 0.5
    if cut_out["nearest"]:
        x, y = np.rint(x), np.rint(y)
    left, top, alpha = math.floor(x), math.floor(y), 0.0
    for row in range(top, top + 2):
        for column in range(left, left + 2):
            at = _wrapped(row, height, wrap[1]) * width + _wrapped(column, width, wrap[0])
            alpha += (1 - abs(x - column)) * (1 - abs(y - row)) * alphas[cut_out["first"] + at]
    tint = most((1 - u - v) * own[0] + u * own[1] + v * own[2], 0.0)
    return alpha * tint < 255 * cut_out["shown_from"]


@helper
def _wrapped(texel: int, count: int, wrap: int) -> int:
    if wrap == CLAMP:
        return min(max(texel, 0), count - 1)
    texel %= 2 * count
    return min(texel, 2 * count - 1 - texel) if wrap == MIRROR else texel % count


@helper
def _heights(link: np.void) -> tuple[float, float]:
    bottom = link["position"][1]
    return bottom + LINK_MARGIN, bottom + link["size"][1] - LINK_MARGIN


@helper
def _is_followed(eye: Vector, link: np.void, edges: NDArray) -> bool:
    if not link["edges"]:
        return True
    bottom, top = _heights(link)
    across, up = most(to_outline(eye, link, edges), 0.0), most(most(bottom - eye[1], eye[1] - top), 0.0)
    return math.sqrt(across * across + up * up) <= link["far"]


@helper
def _is_replaced(
    item: np.void, point: Vector, normal: Vector, items: NDArray, edges: NDArray, floors: NDArray, passed: int
) -> bool:
    """Whether one of the floors that the probe has passed replaces this point of an outdoor instance."""
    is_front = abs(normal[1]) < TILT and item["role"] >= WALL
    if not is_front and normal[1] < 1 - TILT:
        return False
    depth = (LINK_MARGIN if item["role"] == LEAF else FLUSH) if is_front else -FLUSH
    for number in range(passed):
        link = items[floors[number]]
        bottom, top = _heights(link)
        is_own = not is_front or item["role"] == LEAF or link["id"] == item["id"]
        if is_own and bottom <= point[1] + FLUSH < top and to_outline(point, link, edges) < depth:
            return True
    return False


@helper
def _note(
    row: np.void, number: int, distance: float, point: Vector, normal: Vector, item: np.void, wanted: int
) -> None:
    row["probe"], row["distance"], row["wanted"] = number, distance, wanted
    row["instance"], row["label"] = item["id"], item["label"]
    for axis in range(3):
        row["point"][axis], row["normal"][axis] = point[axis], normal[axis]
