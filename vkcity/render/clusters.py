"""Clusters: stretches of a mesh's triangles, which the camera culls one by one and triangle by triangle."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import spread

CLUSTER_TRIANGLES = 64
FEWEST_CULLED = 65  # A mesh with fewer triangles is drawn whole.
FEWEST_BOUNDED = (
    1024  # One with fewer has no bounds for its clusters: they would take longer to make than they save.
)
MOST_CLUSTERS = 4096  # In a draw list. The instances that find no room are drawn whole.
CULLED_INDICES = MOST_CLUSTERS * CLUSTER_TRIANGLES * 3
CONE_MARGIN = 0.1  # As a sine. A rasteriser may turn round a triangle that is nearly edge on.

# In the unit box. A page's first record stands for no bounds.
CLUSTER_BOUNDS = np.dtype([
    ("centre", "f4", 3),
    ("spill", "f4"),  # Metres by which vertices' offsets may leave the box.
    ("half_size", "f4", 3),
    ("spare", "f4"),
    ("axis", "f4", 3),  # Of a cone that holds the triangles' normals,
    ("cutoff", "f4"),  # and the sine of its half angle. From 1 up, the cluster never faces away.
])  # fmt: skip
# One to be culled: its command, which is rewritten, and its bounds.
CLUSTER = np.dtype([("command", "u4"), ("bounds", "u4")])


def cluster_bounds(meshes: Meshes) -> tuple[Records, NDArray[np.int64]]:
    """The bounds of the clusters of large, rigid meshes, and where each mesh's start, or else -1."""
    table, firsts = meshes.table, np.full(len(meshes.table), -1)
    large = np.flatnonzero(table["index_count"] >= 3 * FEWEST_BOUNDED)
    if not len(large) or meshes.vertices["offset"][:, 3].any():
        return np.zeros(0, CLUSTER_BOUNDS), firsts
    triangles = table["index_count"][large].astype(np.int64) // 3
    clusters = -(-triangles // CLUSTER_TRIANGLES)
    firsts[large] = clusters.cumsum() - clusters
    # A mesh's last cluster is filled up with its last triangle.
    owner, number = spread(clusters)
    numbers = np.minimum(
        number[:, None] * CLUSTER_TRIANGLES + np.arange(CLUSTER_TRIANGLES), triangles[owner, None] - 1
    )
    own = table[large[owner], None]
    corners = (
        meshes.indices.take(own["first_index"] + 3 * numbers + np.arange(3)[:, None, None])
        + own["first_vertex"]
    )
    points = np.ascontiguousarray(meshes.vertices["position"].T).take(
        corners, axis=1
    )  # Axis, corner, cluster.
    low, high = points.min(axis=(1, 3)).T, points.max(axis=(1, 3)).T
    bounds = np.zeros(len(owner), CLUSTER_BOUNDS)
    bounds["centre"], bounds["half_size"] = (low + high) / 2, (high - low) / 2
    bounds["spill"] = spill = np.abs(meshes.vertices["offset"]).max()
    bounds["axis"], bounds["cutoff"] = (0, 1) if spill else _normal_cones(points)
    return bounds, firsts


def _normal_cones(points: NDArray[np.float32]) -> tuple[NDArray, NDArray]:
    """Axes and cutoffs, as in meshoptimizer's cone test. A triangle with no area makes its cone useless."""
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0], axis=0)
    normals /= np.linalg.norm(normals, axis=0) + np.finfo(np.float32).tiny
    axes = normals.sum(axis=2)
    axes /= np.linalg.norm(axes, axis=0) + np.finfo(np.float32).tiny
    cosines = (normals * axes[..., None]).sum(axis=0).min(axis=1).clip(0, 1)
    return axes.T, np.sqrt(1 - cosines * cosines) + CONE_MARGIN
