"""How far a ray or a point is from a box, a triangle or an outline. Infinity means a miss."""

import math

import numpy as np
from numpy.typing import NDArray

from vkcity.util.compiled import helper

Vector = tuple[float, float, float]
Probe = tuple[bool, Vector, Vector, float]  # Whether it is a ray, its origin, its direction and its reach.

ZERO, ONE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
SEAM = 1e-9  # Of a triangle's size. Triangles overlap by this much, so that no ray slips between two.
TINY = 1e-30


@helper
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def along(start: Vector, way: Vector, distance: float) -> Vector:
    return start[0] + way[0] * distance, start[1] + way[1] * distance, start[2] + way[2] * distance


@helper
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def vector(three: NDArray) -> Vector:
    return np.float64(three[0]), np.float64(three[1]), np.float64(three[2])


@helper
def turned(way: Vector, rotation: NDArray, sign: float) -> Vector:
    """From an instance's own axes to the world's by its quaternion, or with a sign of -1, back."""
    axis, w = vector(rotation), sign * np.float64(rotation[3])
    return along(way, cross(axis, along(cross(axis, way), way, w)), 2 / (dot(axis, axis) + w * w))


@helper
def least(a: float, b: float) -> float:
    return a if a < b else b


@helper
def most(a: float, b: float) -> float:
    return a if a > b else b


@helper
def inverse(way: Vector) -> Vector:
    """The reciprocal of a direction, kept finite so that a ray in the plane of a box's face gives no NaN."""
    return 1 / (way[0] + TINY), 1 / (way[1] + TINY), 1 / (way[2] + TINY)


@helper
def to_box(is_ray: bool, steps: Vector, low: Vector, high: Vector) -> float:
    """The distance from the origin to a box, by the slab test for a ray. `steps` is its inverse direction."""
    (x0, y0, z0), (x1, y1, z1) = low, high
    if not is_ray:
        gap = most(most(x0, -x1), 0.0), most(most(y0, -y1), 0.0), most(most(z0, -z1), 0.0)
        return math.sqrt(dot(gap, gap))
    x0, x1, y0, y1 = x0 * steps[0], x1 * steps[0], y0 * steps[1], y1 * steps[1]
    z0, z1 = z0 * steps[2], z1 * steps[2]
    enters = most(most(least(x0, x1), least(y0, y1)), most(least(z0, z1), 0.0))
    leaves = least(least(most(x0, x1), most(y0, y1)), most(z0, z1))
    return enters if enters <= leaves else math.inf


@helper
def to_node(probe: Probe, node: np.void, size: Vector | None) -> float:
    """The distance to a node's box. The probe's direction is inverted; a mesh's node is scaled by `size`."""
    is_ray, origin, steps, _ = probe
    low, high, extra = vector(node["low"]), vector(node["high"]), node["extra"]
    if size is None:
        return to_box(is_ray, steps, minus(low, origin), minus(high, origin))
    low = low[0] * size[0] - extra, low[1] * size[1] - extra, low[2] * size[2] - extra
    high = high[0] * size[0] + extra, high[1] * size[1] + extra, high[2] * size[2] + extra
    return to_box(is_ray, steps, minus(low, origin), minus(high, origin))


@helper
def corner(position: NDArray, offset: NDArray, size: Vector) -> Vector:
    return (
        position[0] * size[0] + offset[0],
        position[1] * size[1] + offset[1],
        position[2] * size[2] + offset[2],
    )


@helper
def ray_to_triangle(way: Vector, a: Vector, ab: Vector, ac: Vector) -> float:
    """The distance along a ray from the origin to a triangle's front face (Moller-Trumbore)."""
    normal = cross(ab, ac)
    facing, distance = -dot(way, normal), -dot(a, normal)
    if facing <= 0 or distance < 0:
        return math.inf
    sweep, seam = cross(way, a), SEAM * facing
    u, v = dot(ac, sweep), -dot(ab, sweep)
    return distance / facing if u >= -seam and v >= -seam and u + v <= facing + seam else math.inf


@helper
def nearest_on_segment(start: Vector, span: Vector) -> Vector:
    return along(start, span, least(most(-dot(start, span) / (dot(span, span) + TINY), 0.0), 1.0))


@helper
def nearest_on_triangle(a: Vector, ab: Vector, ac: Vector) -> Vector:
    """The point of a triangle that is nearest to the origin."""
    normal = cross(ab, ac)
    area, sweep = dot(normal, normal), cross(a, normal)
    u, v = dot(ac, sweep), -dot(ab, sweep)
    if u >= 0 and v >= 0 and u + v < area:
        return along(ZERO, normal, dot(a, normal) / area)
    first, second = nearest_on_segment(a, ab), nearest_on_segment(a, ac)
    third = nearest_on_segment(along(a, ab, 1.0), minus(ac, ab))
    first = first if dot(first, first) < dot(second, second) else second
    return first if dot(first, first) < dot(third, third) else third


@helper
def to_outline(point: Vector, link: np.void, edges: NDArray) -> float:
    """The signed distance in plan to a link's outline, negative inside. An edge is (x0, z0, x1, z1)."""
    nearest, sign = math.inf, 1.0
    for edge in range(link["first_edge"], link["first_edge"] + link["edges"]):
        start = edges[edge, 0] - point[0], 0.0, edges[edge, 1] - point[2]
        end = edges[edge, 2] - point[0], 0.0, edges[edge, 3] - point[2]
        foot = nearest_on_segment(start, minus(end, start))
        nearest = least(nearest, dot(foot, foot))
        if (start[2] > 0) != (end[2] > 0) and (start[0] * end[2] > start[2] * end[0]) == (end[2] > 0):
            sign = -sign
    return sign * math.sqrt(nearest)
