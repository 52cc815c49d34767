"""One primitive as triangles in its mesh's own space, with the attributes that it lacks filled in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Indices, unit_or_zero
from vkcity.formats.models.accessors import Accessors
from vkcity.formats.models.asset import Singles
from vkcity.formats.models.document import TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES, PrimitiveEntry
from vkcity.formats.models.materials import UvSource

SMOOTH = 0.8  # The least cosine between a vertex normal and its face's at which the face is shaded smooth.
INFLUENCES = 4  # Joints that a vertex follows.
MOST_JOINT_SETS = 4


class PrimitiveArrays(NamedTuple):
    positions: Singles
    normals: Singles
    uvs: Singles
    colours: Singles
    joints: Indices
    weights: Singles
    triangles: Indices


def triangle_count(accessors: Accessors, primitive: PrimitiveEntry) -> int:
    """As the JSON states it. Points and lines have none."""
    if "POSITION" not in primitive.attributes:
        return 0
    listed = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    corners = accessors.entry(listed).count
    if primitive.mode in (TRIANGLE_STRIP, TRIANGLE_FAN):
        return max(corners - 2, 0)
    return corners // 3 if primitive.mode == TRIANGLES else 0


def read_primitive(
    accessors: Accessors, primitive: PrimitiveEntry, uv_source: UvSource, morph_weights: tuple[float, ...]
) -> PrimitiveArrays:
    """Only the vertices that its triangles use, since many primitives may share long accessors."""
    attributes, unpacked = primitive.attributes, dict[str, NDArray]()
    if primitive.extensions.draco:
        triangles, unpacked = accessors.draco(primitive.extensions.draco, attributes)
    else:
        triangles = _triangles(accessors, primitive)
    used, triangles = np.unique(triangles, return_inverse=True)

    def taken(name: str, values: NDArray) -> Singles:
        if len(values) <= used.max(initial=0):
            raise ValueError(
                f"a triangle uses vertex {used.max(initial=0):,}, and {name} has {len(values):,}."
            )
        accessors.count_unpacked(4 * len(used) * values.shape[1])
        return values[used].astype(np.float32)

    def attribute(name: str, default: float, *widths: int) -> Singles:
        found = np.full((len(used), widths[0]), default, np.float32)
        if name in attributes:
            values = unpacked[name] if name in unpacked else accessors.array(attributes[name], name, *widths)
            found[:, : values.shape[1]] = taken(name, values)
            if name == "COLOR_0" and values.dtype.kind == "u":  # Some exporters leave out `normalized`.
                found[:, : values.shape[1]] /= np.iinfo(values.dtype).max
        return found

    shape = {name: attribute(name, 0, 3) for name in ("POSITION", "NORMAL")}
    for weight, target in zip(morph_weights, primitive.targets, strict=False):
        for name in shape.keys() & target.keys() & attributes.keys() if weight else ():
            shape[name] += weight * taken(name, accessors.array(target[name], name, 3))
    uv_name = f"TEXCOORD_{uv_source.set}"
    uvs = attribute(uv_name if uv_name in attributes else "TEXCOORD_0", 0, 2)
    sets = [number for number in range(MOST_JOINT_SETS) if not number or f"JOINTS_{number}" in attributes]
    joints, weights = (
        np.hstack([attribute(f"{name}_{number}", 0, 4) for number in sets]) for name in ("JOINTS", "WEIGHTS")
    )
    arrays = PrimitiveArrays(
        shape["POSITION"],
        unit_or_zero(shape["NORMAL"]),
        uv_source.applied(uvs),
        np.nan_to_num(attribute("COLOR_0", 1, 4, 3)).clip(0, 1),
        *_heaviest(joints, weights),
        triangles.reshape(-1, 3),
    )
    return _with_normals(arrays)


def _triangles(accessors: Accessors, primitive: PrimitiveEntry) -> NDArray:
    count = triangle_count(accessors, primitive)
    steps = np.arange(count)
    if primitive.mode == TRIANGLE_STRIP:
        corners = np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2])
    elif primitive.mode == TRIANGLE_FAN:
        corners = np.column_stack([steps + 1, steps + 2, 0 * steps])
    else:
        corners = np.arange(3 * count).reshape(-1, 3)
    if primitive.indices is None:
        return corners
    indices = accessors.array(primitive.indices, "indices", 1)[:, 0]
    if indices.dtype.kind != "u":
        raise ValueError(f"accessor {primitive.indices} is not of unsigned integers, as indices must be.")
    return indices[corners]


def _heaviest(joints: Singles, weights: Singles) -> tuple[Indices, Singles]:
    """The strongest influences, made to sum to 1. A vertex with none follows its first joint."""
    weights = np.nan_to_num(weights).clip(0, 1 << 16)
    if weights[:, 1:].any():
        order = np.argsort(-weights, axis=1, kind="stable")
        joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    joints, weights = joints[:, :INFLUENCES], weights[:, :INFLUENCES]
    weights[weights[:, 0] == 0, 0] = 1
    return np.where(weights > 0, joints, 0).astype(np.intp), weights / weights.sum(axis=1, keepdims=True)


def _with_normals(arrays: PrimitiveArrays) -> PrimitiveArrays:
    """Without triangles of no area, and with missing normals made: smooth, but sharp at a box's edges."""
    a, b, c = (arrays.positions[corner].astype(np.float64) for corner in arrays.triangles.T)
    flat = np.cross(b - a, c - a)
    has_area = flat.any(axis=1)
    triangles, is_missing = arrays.triangles[has_area], np.count_nonzero(arrays.normals, axis=1) == 0
    if not is_missing.any():
        return arrays._replace(triangles=triangles)
    flat = unit_or_zero(flat[has_area]).astype(np.float32)
    sums = [np.bincount(triangles.ravel(), axis.repeat(3), len(is_missing)) for axis in flat.T]
    normals = np.where(
        is_missing[:, None], unit_or_zero(np.stack(sums, axis=1).astype(np.float32)), arrays.normals
    )
    is_creased = (np.einsum("tci,ti->tc", normals[triangles], flat) <= SMOOTH) & is_missing[triangles]
    sharp = is_creased.any(axis=1)
    copied = np.append(np.arange(len(normals)), triangles[sharp])
    triangles[sharp] = np.arange(len(normals), len(copied)).reshape(-1, 3)
    arrays = PrimitiveArrays._make([*(each[copied] for each in arrays[:-1]), triangles])
    return arrays._replace(normals=np.concatenate([normals, flat[sharp].repeat(3, axis=0)]))
