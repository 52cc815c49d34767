"""Compiled evaluation of a field, with ray and sphere queries. It matches `shaders/terrain/field.glsl`."""

import math
from typing import Any

from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask
from vkcity.util.compiled import helper, kernel, whole
from vkcity.world.terrain.terms import FAR, NOISE_CONSTANTS, Term, Terms

Vector = tuple[float, float, float]
Boxes = Floats  # Terms x 2 x 3: the box of each one's influence.

STRIDE_X, STRIDE_Y, STRIDE_Z, MIXER = NOISE_CONSTANTS.values()
SHAPE, SOLID_NOISE, NEXT_SOLID = int(Term.SHAPE), int(Term.SOLID_NOISE), int(Term.NEXT_SOLID)
WORD = 0xFFFFFFFF
STEEPEST = 3.0  # A bound on the noise's slope, per lattice cell.
STEEPEST_FADE = 1.5
FINEST_STEP, FINEST_SHARE = 0.05, 0.002  # A ray may miss what is thinner: metres, and a share of its length.
GROWTH, SHRINKING = 1.5, 0.4
TOLERANCE = 0.001
LOOK_AROUND = 1.0  # Shapes this near to a sample count, so that its value is continuous near the surface.
PROJECTIONS = 5
NUDGE = 0.02  # Metres between the samples of a gradient.


@helper
def _ease(share: float) -> float:
    return share * share * (3 - 2 * share)


@helper
def _lattice_value(bits: int) -> float:
    """The hashed value at a lattice point, from -1 to 1."""
    bits &= WORD
    return (((bits ^ bits >> 15) * MIXER & WORD) ^ 1 << 31) / 2.0**31 - 1


@helper
def _across_cell(bits: int, x: float, z: float) -> float:
    near = _lattice_value(bits) * (1 - x) + _lattice_value(bits + STRIDE_X) * x
    far = _lattice_value(bits + STRIDE_Z) * (1 - x) + _lattice_value(bits + STRIDE_X + STRIDE_Z) * x
    return near * (1 - z) + far * z


@helper
def _displacement(term: Any, x: float, y: float, z: float) -> float:
    cos, sin, upward = term.along[0], term.along[1], term.along[2]
    u, v, w = x * cos + z * sin, y * upward, z * cos - x * sin
    column, layer, row = math.floor(u), math.floor(v), math.floor(w)
    bits = whole(term.seed) + column * STRIDE_X + layer * STRIDE_Y + row * STRIDE_Z
    u, v, w = _ease(u - column), _ease(v - layer), _ease(w - row)
    noise = _across_cell(bits, u, w)
    if term.kind == SOLID_NOISE:
        noise += (_across_cell(bits + STRIDE_Y, u, w) - noise) * v
    if term.variant:
        noise = (1 - abs(noise)) ** 2
    distance = math.sqrt(x * x + z * z)
    within = min(distance - term.extent[0], term.extent[1] - distance) / term.extent[2]
    return term.weight * noise * _ease(min(max(within, 0.0), 1.0))


@helper
def _steepness(term: Any) -> float:
    """The most that an octave's displacement changes in a metre."""
    frequency = math.sqrt(term.along[0] ** 2 + term.along[1] ** 2 + term.along[2] ** 2)
    return term.weight * (STEEPEST * frequency * (1 + term.variant) + STEEPEST_FADE / term.extent[2])


@helper
def _depth(term: Any, x: float, y: float, z: float) -> float:
    if term.variant:
        return -y
    a, b = term.along, term.up
    across = (
        x * (a[1] * b[2] - a[2] * b[1]) + y * (a[2] * b[0] - a[0] * b[2]) + z * (a[0] * b[1] - a[1] * b[0])
    )
    u = abs(x * a[0] + y * a[1] + z * a[2]) - term.extent[0]
    v = abs(x * b[0] + y * b[1] + z * b[2]) - term.extent[1]
    w = abs(across) - term.extent[2]
    outside = math.sqrt(max(u, 0.0) ** 2 + max(v, 0.0) ** 2 + max(w, 0.0) ** 2)
    return term.radius - outside - min(max(u, v, w), 0.0)


@helper
def _combined(term: Any, value: float, depth: float) -> float:
    overlap = max(term.blend - abs(term.weight * value - depth), 0.0)
    return term.weight * (max(term.weight * value, depth) + overlap * overlap / (4 * term.blend))


@kernel
def _bounds(terms: Terms, chosen: Mask, point: Vector, slack: float) -> tuple[float, float, int]:
    """The least and the greatest value within `slack` metres of a point, and the solid with the greatest."""
    low = high = lowest = highest = -FAR
    solid = owner = 0
    for number in range(len(terms)):
        if not chosen[number]:
            continue
        term = terms[number]
        x, y, z = point[0] - term.centre[0], point[1] - term.centre[1], point[2] - term.centre[2]
        if term.kind == NEXT_SOLID:
            owner = solid if high > highest else owner
            lowest, highest, low, high, solid = max(lowest, low), max(highest, high), -FAR, -FAR, solid + 1
        elif term.kind == SHAPE:
            depth, change = _depth(term, x, y, z), term.weight * slack
            low, high = _combined(term, low, depth - change), _combined(term, high, depth + change)
        else:
            shift, change = _displacement(term, x, y, z), _steepness(term) * slack
            least = 0.0 if term.variant else -term.weight
            low, high = low + max(shift - change, least), high + min(shift + change, term.weight)
    return max(lowest, low), max(highest, high), owner


@kernel
def _choose(boxes: Boxes, point: Vector, reach: float, chosen: Mask) -> None:
    for number in range(len(boxes)):
        chosen[number] = True
        for axis in range(3):
            if not boxes[number, 0, axis] - reach <= point[axis] <= boxes[number, 1, axis] + reach:
                chosen[number] = False
                break


@helper
def _along(start: Any, way: Any, length: float) -> Vector:
    return start[0] + way[0] * length, start[1] + way[1] * length, start[2] + way[2] * length


@kernel
def _gradient(terms: Terms, chosen: Mask, point: Vector) -> Vector:
    x, y, z = point
    here = _bounds(terms, chosen, point, 0.0)[0]
    return (
        (_bounds(terms, chosen, (x + NUDGE, y, z), 0.0)[0] - here) / NUDGE,
        (_bounds(terms, chosen, (x, y + NUDGE, z), 0.0)[0] - here) / NUDGE,
        (_bounds(terms, chosen, (x, y, z + NUDGE), 0.0)[0] - here) / NUDGE,
    )


@kernel
def bound_groups(terms: Terms, chosen: Mask, points: NDArray, slack: NDArray, out: NDArray) -> None:
    for group in range(points.shape[0]):
        for at in range(points.shape[1]):
            point = points[group, at, 0], points[group, at, 1], points[group, at, 2]
            out[0, group, at], out[1, group, at], _ = _bounds(terms, chosen[group], point, slack[group])


@kernel
def _march(terms: Terms, boxes: Boxes, chosen: NDArray, origin: NDArray, way: NDArray, reach: float) -> float:
    """Metres along a ray to the surface, or inf. Steps grow while the bounds prove that they are empty."""
    length, step, was_outside = 0.0, 0.0, False
    while length <= reach:
        finest = max(FINEST_STEP, FINEST_SHARE * length)
        slack = step / 2 if step > finest else 0.0
        point = _along(origin, way, length + slack)
        _choose(boxes, point, slack + LOOK_AROUND + finest, chosen)
        low, high, _ = _bounds(terms, chosen, point, slack)
        if not slack and was_outside and high >= 0:
            outside = length - finest
            while length - outside > TOLERANCE:
                middle = (outside + length) / 2
                is_outside = _bounds(terms, chosen, _along(origin, way, middle), 0.0)[1] < 0
                outside, length = (middle, length) if is_outside else (outside, middle)
            return max(length, 0.0)
        if slack and not (high < 0 if was_outside else low > 0):
            step *= SHRINKING
            continue
        step = max(step, finest)
        length, was_outside, step = length + step, high < 0, step * GROWTH
    return math.inf


@kernel
def cast(terms: Terms, boxes: Boxes, chosen: NDArray, rays: NDArray, distances: NDArray) -> None:
    """Write each ray's hit distance, or inf. A row of `rays` is an origin, a direction and a reach."""
    for ray in range(len(rays)):
        reach = rays[ray, 6]
        beyond = FINEST_STEP + FINEST_SHARE * reach  # A surface within reach may be found a step later.
        length = _march(terms, boxes, chosen, rays[ray, :3], rays[ray, 3:6], reach + 2 * beyond)
        distances[ray] = length if length <= reach else math.inf


@kernel
def project(terms: Terms, boxes: Boxes, chosen: NDArray, reach: NDArray, points: NDArray) -> None:
    """Move points to the surface by Newton's method, which is exact for shapes. NaN if none is near."""
    for at in range(len(points)):
        point = points[at, 0], points[at, 1], points[at, 2]
        _choose(boxes, point, reach[at] + LOOK_AROUND, chosen)
        value = FAR
        for _ in range(PROJECTIONS):
            value, slope = _bounds(terms, chosen, point, 0.0)[0], _gradient(terms, chosen, point)
            squared = slope[0] ** 2 + slope[1] ** 2 + slope[2] ** 2
            point = _along(point, slope, -value / max(squared, TOLERANCE))
        for axis in range(3):
            points[at, axis] = point[axis] if abs(value) < LOOK_AROUND else math.nan


@kernel
def describe(
    terms: Terms, boxes: Boxes, chosen: Mask, points: Floats, owners: NDArray, normals: Floats
) -> None:
    for at in range(len(points)):
        point = points[at, 0], points[at, 1], points[at, 2]
        _choose(boxes, point, LOOK_AROUND, chosen)
        owners[at], slope = _bounds(terms, chosen, point, 0.0)[2], _gradient(terms, chosen, point)
        length = max(math.sqrt(slope[0] ** 2 + slope[1] ** 2 + slope[2] ** 2), TOLERANCE)
        for axis in range(3):
            normals[at, axis] = -slope[axis] / length
