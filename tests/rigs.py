"""Writes rigged glTF files, and poses any by the specification's formulas, with none of vkcity's code."""

import base64
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import trimesh
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from tests.gltf_files import COMPONENTS, TYPES, GltfFile

DTYPES = {code: np.dtype(name) for name, code in COMPONENTS.items()}
HIP, KNEE, ANKLE, HEIGHT, STRIDE = 0.9, 0.5, 0.1, 1.7, 1.1  # The mannequin's, in metres.


class RiggedFile(GltfFile):
    def node(self, parent=None, **fields):
        node = self.add("nodes", **fields)
        if parent is not None:
            self["nodes"][parent].setdefault("children", []).append(node)
        return node

    def surface(self, mesh, joints=None, weights=None):
        """One of trimesh's meshes."""
        bound = {} if joints is None else {"JOINTS_0": np.uint16(joints), "WEIGHTS_0": np.float32(weights)}
        return self.mesh(mesh.vertices.astype("f4"), mesh.faces.astype("u4"), **bound)

    def skin(self, joints):
        """Bound as the nodes now stand."""
        inverses = [np.linalg.inv(world_matrix(self["nodes"], joint)).T for joint in joints]
        return self.add("skins", joints=joints, inverseBindMatrices=self.accessor(inverses))

    def animation(self, name, *channels):
        """A channel is a node, a path, an interpolation, times and values."""
        samplers = [
            {"interpolation": kind, "input": self.accessor(list(times)), "output": self.accessor(values)}
            for _, _, kind, times, values in channels
        ]
        targets = [{"sampler": at, "target": {"node": c[0], "path": c[1]}} for at, c in enumerate(channels)]
        self.add("animations", name=name, samplers=samplers, channels=targets)


def world_matrix(nodes, number):
    node, local = nodes[number], np.eye(4)
    local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    local[:3, 3] = node.get("translation", 0)
    local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local
    parents = [at for at, other in enumerate(nodes) if number in other.get("children", ())]
    return world_matrix(nodes, parents[0]) @ local if parents else local


def posed(path, animation, time):
    """A .gltf file with one embedded buffer as a mesh, at a time in one of its animations, which loops."""
    document = json.loads(Path(path).read_text())
    data, nodes = base64.b64decode(document["buffers"][0]["uri"].partition(",")[2]), document["nodes"]

    def array(number):
        entry = document["accessors"][number]
        view, dtype = (
            document["bufferViews"][entry["bufferView"]],
            DTYPES[entry["componentType"]],
        )
        width = next(width for width, name in TYPES.items() if name == entry["type"])
        start, step = view.get("byteOffset", 0) + entry.get("byteOffset", 0), dtype.itemsize
        strides = view.get("byteStride", width * step), step
        return np.ndarray((entry["count"], width), dtype, data, start, strides).astype(float)

    samplers, channels = (document["animations"][animation][key] for key in ("samplers", "channels"))
    time %= max(array(sampler["input"]).max() for sampler in samplers)
    for channel in channels:
        sampler, target = samplers[channel["sampler"]], channel["target"]
        keys = sampler["interpolation"], array(sampler["input"])[:, 0], array(sampler["output"])
        nodes[target["node"]][target["path"]] = _value(*keys, time)
    parts = []
    for number, node in enumerate(nodes):
        for primitive in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            own, matrices = primitive["attributes"], world_matrix(nodes, number)
            if "skin" in node:
                skin = document["skins"][node["skin"]]
                inverses = array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
                bones = np.array([world_matrix(nodes, joint) for joint in skin["joints"]]) @ inverses
                chosen = bones[array(own["JOINTS_0"]).astype(int)]
                matrices = (array(own["WEIGHTS_0"])[..., None, None] * chosen).sum(axis=1)
                matrices /= matrices[:, 3:, 3:]  # Some of the Cesium man's weights do not sum to 1.
            points = (matrices @ np.insert(array(own["POSITION"]), 3, 1, axis=1)[..., None])[:, :3, 0]
            parts.append(trimesh.Trimesh(points, array(primitive["indices"]).reshape(-1, 3), process=False))
    return trimesh.util.concatenate(parts)


def _value(kind, times, values, time):
    time = np.clip(time, times[0], times[-1])
    key = np.flatnonzero(times <= time)[-1]
    if kind == "STEP":
        return values[key]
    if kind == "CUBICSPLINE":
        key = min(key, len(times) - 2)
        (_, start, leaving), (arriving, end, _) = values.reshape(len(times), 3, -1)[key : key + 2]
        return CubicHermiteSpline(times[key : key + 2], [start, end], [leaving, arriving])(time)
    if values.shape[1] == 4:
        return Slerp(times, Rotation.from_quat(values))(time).as_quat()
    return [np.interp(time, times, column) for column in values.T]


def depths(mesh, camera, size):
    """H x W metres along the view axis to the nearest triangle at each pixel's centre, or infinity."""
    right, up, forward = camera.basis()
    x, y, z = ((mesh.triangles - camera.eye) @ np.transpose([right, -up, forward])).transpose(2, 0, 1)
    focal, found = size[1] / 2 / np.tan(np.radians(camera.fov) / 2), np.full(size[::-1], np.inf)
    corners = np.stack([x / z * focal + size[0] / 2 - 0.5, y / z * focal + size[1] / 2 - 0.5, z / z], axis=1)
    low, high = np.ceil(corners.min(axis=2)[:, :2]).clip(0), np.floor(corners.max(axis=2)[:, :2]) + 1
    for at in np.flatnonzero((high > low).all(axis=1) & (np.abs(np.linalg.det(corners)) > 1e-9)):
        (left, top), (end, bottom) = low[at].astype(int), np.minimum(high[at], size).astype(int)
        rows, columns = np.mgrid[top : max(bottom, top), left : max(end, left)].reshape(2, -1)
        shares = np.linalg.solve(corners[at], [columns, rows, np.ones(len(rows))])
        inside = (shares >= 0).all(axis=0)
        np.minimum.at(found, (rows[inside], columns[inside]), 1 / (1 / z[at] @ shares[:, inside]))
    return found


def sliding(places):
    """How far the lowest vertices move from each of these moments to the next, at the median."""
    soles = [(after - now)[now[:, 1] < now[:, 1].min() + 0.005] for now, after in pairwise(places)]
    return np.median([np.linalg.norm(each[:, ::2], axis=1).min() for each in soles])


def turn(axis, degrees):
    return Rotation.from_euler(axis, np.reshape(degrees, (-1, 1)), degrees=True).as_quat().squeeze().tolist()


def crane(path):
    """A still base, a jib of two blended bones, and a mirrored fan. Its animations use every kind of key."""
    file, box = RiggedFile(), trimesh.creation.box
    root = file.node(rotation=turn("y", 20), scale=[0.5, 0.5, 0.5], mesh=file.surface(box((2, 1, 2))))
    lower = file.node(root, translation=[0, 1, 0])
    upper = file.node(lower, translation=[0, 2, 0])
    fan = file.node(upper, translation=[0, 2.5, 0], scale=[-1, 1, 1], mesh=file.surface(box((3, 0.3, 0.5))))
    jib = box((0.3, 2, 0.3)).subdivide().subdivide().subdivide().apply_translation((0, 1.5, 0))
    shares = np.clip(jib.vertices[:, 1:2] - 1, 0, 1) * (-1, 1, 0, 0) + (1, 0, 0, 0)
    file.node(mesh=file.surface(jib, [(0, 1, 0, 0)] * len(shares), shares), skin=file.skin([lower, upper]))
    file.animation(
        "Swing",
        (upper, "rotation", "LINEAR", [0.25, 1, 2], turn("z", [0, 100, -70])),
        (fan, "rotation", "LINEAR", [0, 0.5, 1, 1.5], turn("y", [0, 170, 340, 150])),
    )
    file.animation(
        "Jerk",
        (lower, "translation", "STEP", [0, 0.5, 1, 1.5], [(0, 1, 0), (3, 2, 0), (-3, 1, 1), (0, 1, 0)]),
        (upper, "scale", "LINEAR", [0, 1.5], [(1, 1, 1), (2.5, 0.6, 1)]),
    )
    slides = [(0, 0, 0), (0, 1, 0), (9, 0, 0), (9, 2, 0), (0, 2, 0), (0, 0, 0)]
    turns = [(0, 0, 0, 0), turn("x", 0), (0, 0, 1, 0), (1, 0, 0, 0), turn("x", 60), (0, 0, 0, 0)]
    file.animation(
        "Ease",
        (lower, "translation", "CUBICSPLINE", [0, 2], slides),
        (upper, "rotation", "CUBICSPLINE", [0, 2], turns),
    )
    return file.save(path)


def mannequin(path, yaw=0, unit=1.0, walks=None, root_motion=False, cane=False):
    """A figure of boxes with its arms spread, that faces +Z before it is turned by `yaw` degrees.

    It has `unit` metres in each of its own. After a wave come its `walks`, which cover STRIDE: by name,
    1 for one forwards and -1 for one backwards. A cane is a rigid mesh that reaches far ahead of its feet.
    """
    file, boxes, bones = RiggedFile(), [], []

    def bone(parent, start, low, high):
        above = world_matrix(file["nodes"], parent)[:3, 3]
        bones.append(file.node(parent, translation=(start - above).tolist()))
        boxes.append(trimesh.creation.box(bounds=np.sort([low, high], axis=0)))
        return bones[-1]

    root, legs = file.node(), []
    hips = bone(root, (0, HIP, 0), (-0.17, HIP, -0.1), (0.17, 1.45, 0.1))
    bone(hips, (0, 1.45, 0), (-0.09, 1.47, -0.1), (0.09, HEIGHT, 0.12))
    for x in (0.1, -0.1):
        thigh = bone(hips, (x, HIP, 0), (x / 2, KNEE, -0.06), (1.6 * x, HIP, 0.06))
        shin = bone(thigh, (x, KNEE, 0), (x / 2, ANKLE, -0.05), (1.5 * x, KNEE, 0.05))
        legs.append((thigh, shin, bone(shin, (x, ANKLE, 0), (x / 2, 0, -0.06), (1.5 * x, ANKLE, 0.2))))
        arm = bone(hips, (2 * x, 1.4, 0), (1.7 * x, 1.36, -0.04), (5 * x, 1.44, 0.04))
        bone(arm, (5 * x, 1.4, 0), (5 * x, 1.37, -0.03), (9 * x, 1.43, 0.03))
    joints = np.arange(len(boxes)).repeat(8)[:, None] * (1, 0, 0, 0)
    mesh = file.surface(trimesh.util.concatenate(boxes), joints, [(1, 0, 0, 0)] * len(joints))
    file.node(mesh=mesh, skin=file.skin(bones))
    if cane:
        file.node(hips, mesh=file.surface(trimesh.creation.box(bounds=[(0.2, -0.7, 0), (0.23, -0.6, 0.8)])))
    file["nodes"][root] |= {"rotation": turn("y", yaw), "scale": [1 / unit] * 3}
    file.animation("Wave", (arm, "rotation", "LINEAR", [0, 1, 2], turn("z", [0, -60, 0])))
    for name, way in ({"Take 001": 1} if walks is None else walks).items():
        times, low = np.linspace(0, 1, 41), HIP - 0.06
        travel = [(0, low, STRIDE * root_motion * time) for time in times]
        channels = [(hips, "translation", "LINEAR", 0.5 + times, travel)]
        for lag, leg in zip((0, 0.5), legs, strict=True):
            phase = (way * times + lag) % 1  # A foot is planted for the first half.
            ahead = STRIDE * (np.abs(phase - 0.5) - 0.25)
            down = low - ANKLE - 0.1 * np.maximum(-np.sin(2 * np.pi * phase), 0)
            lean, bend = np.arctan2(ahead, down), np.arccos(np.hypot(ahead, down) / (HIP - ANKLE))
            angles = np.degrees([-lean - bend, 2 * bend, lean - bend])
            channels += [
                (n, "rotation", "LINEAR", 0.5 + times, turn("x", a)) for n, a in zip(leg, angles, strict=True)
            ]
        file.animation(name, *channels)
    return file.save(path)
