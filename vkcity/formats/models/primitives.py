"""Primitives as triangles in their meshes' own spaces, with the attributes that they lack filled in.

A CAD model has thousands of small ones, so each is only copied, and all are worked on together.
"""

from collections.abc import Sequence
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
JOINT_SETS = [(f"JOINTS_{number}", f"WEIGHTS_{number}") for number in range(4)]
OPTIONAL = ("NORMAL", "COLOR_0", *(name for pair in JOINT_SETS for name in pair))


class PrimitiveUse(NamedTuple):
    entry: PrimitiveEntry
    uv_source: UvSource
    morph_weights: tuple[float, ...]


class PrimitiveArrays(NamedTuple):
    """Vertices and triangles are both in the order of their primitives."""

    positions: Singles
    normals: Singles
    uvs: Singles
    colours: Singles
    joints: Indices
    weights: Singles
    owners: Indices  # Each vertex's primitive.
    triangles: Indices

    def take(self, vertices: Indices, triangles: Indices) -> "PrimitiveArrays":
        """These of its vertices, with triangles that are numbered for them."""
        return PrimitiveArrays._make([*(each.take(vertices, axis=0) for each in self[:-1]), triangles])


def triangle_count(accessors: Accessors, primitive: PrimitiveEntry) -> int:
    """As the JSON states it. Points and lines have none."""
    if "POSITION" not in primitive.attributes:
        return 0
    listed = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    corners = accessors.entry(listed).count
    if primitive.mode in (TRIANGLE_STRIP, TRIANGLE_FAN):
        return max(corners - 2, 0)
    return corners // 3 if primitive.mode == TRIANGLES else 0


def read_primitives(accessors: Accessors, uses: Sequence[PrimitiveUse]) -> PrimitiveArrays:
    """Without triangles of no area, and with only the vertices that the rest use."""
    triangles, stored = zip(*(_stored(accessors, use) for use in uses), strict=True)
    counts = np.array([len(each["POSITION"]) for each in stored])
    starts = counts.cumsum() - counts

    def joined(name: str, width: int, default: float = 0) -> Singles:
        found = np.full((counts.sum(), width), default, np.float32)
        for start, attributes in zip(starts.tolist(), stored, strict=True):
            if (values := attributes.get(name)) is not None:
                found[start : start + len(values), : values.shape[1]] = values[:, :width]
        return found

    sets = [pair for pair in JOINT_SETS if any(pair[0] in each for each in stored)] or JOINT_SETS[:1]
    joints, weights = (np.hstack([joined(name, 4) for name in names]) for names in zip(*sets, strict=True))
    arrays = PrimitiveArrays(
        joined("POSITION", 3),
        unit_or_zero(joined("NORMAL", 3)),
        np.nan_to_num(joined("TEXCOORD", 2), posinf=0, neginf=0),
        np.nan_to_num(joined("COLOR_0", 4, 1)).clip(0, 1),
        *_heaviest(joints, weights),
        np.arange(len(uses)).repeat(counts),
        np.concatenate(triangles, dtype=np.intp) + starts.repeat([len(each) for each in triangles])[:, None],
    )
    arrays = _with_normals(arrays)
    return arrays.take(*used_vertices(arrays.triangles, arrays.owners))


def used_vertices(triangles: Indices, groups: Indices) -> tuple[Indices, Indices]:
    """Those that the triangles use, sorted by their groups, and the triangles numbered for them."""
    used = np.flatnonzero(np.bincount(triangles.ravel(), minlength=len(groups)))
    used, numbers = used[np.argsort(groups[used], kind="stable")], np.empty(len(groups), np.intp)
    numbers[used] = np.arange(len(used))
    return used, numbers[triangles]


def _stored(accessors: Accessors, use: PrimitiveUse) -> tuple[NDArray, dict[str, NDArray]]:
    """Its triangles and its attributes, with its material's uvs as TEXCOORD. Damaged ones are left out."""
    primitive, unpacked = use.entry, dict[str, NDArray]()
    attributes = primitive.attributes
    if primitive.extensions.draco:
        triangles, unpacked = accessors.draco(primitive.extensions.draco, attributes)
    else:
        triangles = _triangles(accessors, primitive)
    last = int(triangles.max(initial=0))
    rows: slice | NDArray = slice(last + 1)
    if last >= triangles.size:  # Many primitives may share long accessors.
        rows, triangles = np.unique(triangles, return_inverse=True)

    def taken(name: str, values: NDArray) -> NDArray:
        if len(values) <= last:
            raise ValueError(f"a triangle uses vertex {last:,}, and {name} has {len(values):,}.")
        accessors.count_unpacked((values := values[rows]).nbytes)
        return values

    def attribute(name: str, *widths: int) -> NDArray:
        return taken(
            name, unpacked[name] if name in unpacked else accessors.array(attributes[name], name, *widths)
        )

    found, uv_name = {"POSITION": attribute("POSITION", 3)}, f"TEXCOORD_{use.uv_source.set}"
    uv_name = uv_name if uv_name in attributes else "TEXCOORD_0"
    for name in attributes.keys() & (*OPTIONAL, uv_name):
        with accessors.faults.tolerating(f"A primitive's {name}"):
            found[name] = attribute(name, 2, 3, 4)
    if uv_name in found:
        found["TEXCOORD"] = use.uv_source.applied(found[uv_name][:, :2])
    if "COLOR_0" in found and found["COLOR_0"].dtype.kind == "u":  # Some exporters leave out `normalized`.
        found["COLOR_0"] = found["COLOR_0"] / np.iinfo(found["COLOR_0"].dtype).max
    for weight, target in zip(use.morph_weights, primitive.targets, strict=False):
        for name in {"POSITION", "NORMAL"} & target.keys() & found.keys() if weight else ():
            with accessors.faults.tolerating("A morph target"):
                found[name] = found[name] + weight * taken(name, accessors.array(target[name], name, 3))
    return triangles.reshape(-1, 3), found


def _triangles(accessors: Accessors, primitive: PrimitiveEntry) -> NDArray:
    count = triangle_count(accessors, primitive)
    if primitive.indices is None:
        indices = np.arange(accessors.entry(primitive.attributes["POSITION"]).count)
    else:
        indices = accessors.array(primitive.indices, "indices", 1)[:, 0]
        if indices.dtype.kind != "u" and (indices := indices.astype(np.intp)).min() < 0:
            raise ValueError(f"accessor {primitive.indices} has indices that are negative.")
    if primitive.mode == TRIANGLES:
        return indices[: 3 * count]
    steps = np.arange(count)
    if primitive.mode == TRIANGLE_STRIP:
        return indices[np.column_stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2])]
    return indices[np.column_stack([steps + 1, steps + 2, 0 * steps])]


def _heaviest(joints: Singles, weights: Singles) -> tuple[Indices, Singles]:
    """The strongest influences, made to sum to 1. A vertex with none follows its first joint."""
    weights = np.nan_to_num(weights).clip(0, 1 << 16)
    if weights[:, 1:].any():
        order = np.argsort(-weights, axis=1, kind="stable")
        joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    joints, weights = joints[:, :INFLUENCES], weights[:, :INFLUENCES]
    weights[weights[:, 0] == 0, 0] = 1
    return joints.astype(np.intp).clip(0), weights / weights.sum(axis=1, keepdims=True)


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
    normals = np.concatenate([normals, flat[sharp].repeat(3, axis=0)])
    return arrays.take(copied, triangles)._replace(normals=normals)
