"""Instances as glTF nodes. Props share their meshes; walls and ground, which all differ, are merged."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.export.finishes import CLEAR_GLASS, GltfMaterials, linear, texture_floors
from vkcity.export.triangles import (
    BLANK,
    FLAGS,
    NORMAL,
    POSITION,
    THINNEST,
    UV,
    Area,
    Triangles,
    clipped,
    is_facade,
    pattern_of,
    placed,
    with_holes,
)
from vkcity.formats.gltf import Gltf, Primitive
from vkcity.model.instances import Batch, Layer, place
from vkcity.model.material_table import WHITE, MaterialTable
from vkcity.model.materials import PATTERN_SHIFT, Label, Pattern, pack_material
from vkcity.model.meshes import Meshes

PROPS = (Label.VEGETATION, Label.CAR, Label.STREET_FURNITURE, Label.FURNITURE, Label.DOOR)
SHOWN = Layer.SOLID | Layer.PIERCED | Layer.GLASS
PLACEHOLDERS = pack_material((Pattern.PRIMARY, Pattern.SECONDARY), WHITE)
SQUARE = 250.0  # Metres. Buildings that are not kept apart are merged in squares of this side.
GRASSY, TURF = 0.81, 0x5F6B38  # Land whose normal points up by more than this has that colour.
MILLIMETRES = 3  # Decimals.

Finished = tuple[int, Primitive]  # A packed material, which is white if it is a pattern, and its primitive.


@dataclass
class GltfAssembly:
    gltf: Gltf
    table: MaterialTable
    distance: float = 0.0  # Metres. Instances get the level of detail that is drawn at this distance.
    area: Area | None = None  # What the ground is cut to.
    names: dict[int, str] = field(default_factory=dict)  # Of props, by their ids.
    _shapes: dict[tuple, list[Finished]] = field(default_factory=dict)
    _meshes: dict[tuple, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._finishes = GltfMaterials(self.gltf, self.table)

    def add(self, batches: list[Batch]) -> list[int]:
        """Add the batches to the file. Returns the indices of their nodes."""
        nodes: list[int] = []
        merged: dict[Label, list[tuple[Records, Triangles]]] = {}
        for instances, meshes in self._shown(batches):
            for label in map(Label, np.unique(instances["label"]).tolist()):
                own = instances[instances["label"] == label]
                if label in PROPS:
                    nodes += self._add_props(label, own, meshes)
                else:
                    merged.setdefault(label, []).append((own, placed(own, meshes)))
        for label, parts in merged.items():
            nodes += self._add_merged(label, parts)
        return nodes

    def _shown(self, batches: list[Batch]) -> Iterator[tuple[Records, Meshes]]:
        for batch in batches:
            meshes = next((level.meshes for level in batch.levels if level.until > self.distance), None)
            if not (meshes and batch.layers & SHOWN and batch.near <= self.distance and len(batch.instances)):
                continue
            instances = batch.instances[meshes.table["index_count"][batch.instances["mesh"]] > 0]
            if batch.layers & Layer.GLASS:
                instances["material"] = pack_material(CLEAR_GLASS, WHITE)
            if batch.layers & Layer.PIERCED:
                instances["grid"], meshes = 0, with_holes(meshes)
            yield instances, meshes

    def _add_props(self, label: Label, instances: Records, meshes: Meshes) -> Iterator[int]:
        """A mesh whose rims keep their thickness is shared only between instances of one size."""
        is_elastic = _is_elastic(meshes)[instances["mesh"], None]
        sizes = np.maximum(instances["size"].astype(np.float64).round(MILLIMETRES), THINNEST)
        rotations = instances["rotation"].astype(np.float64)
        columns = (
            *(instances[name] for name in ("id", "mesh", "material")),
            *(np.where(is_elastic, sizes, 1), np.where(is_elastic, 1, sizes)),
            *(instances["position"].round(MILLIMETRES + 1), rotations.round(2 * MILLIMETRES + 1)),
        )
        rows = zip(*(part.tolist() for part in columns), strict=True)
        for id_, number, materials, size, scale, at, rotation in rows:
            name = self.names.get(id_, label.name.lower())
            mesh = self._mesh(name, (meshes, number, *size), materials)
            yield self.gltf.node(f"{name} {id_}", mesh, translation=at, rotation=rotation, scale=scale)

    def _mesh(self, name: str, shape: tuple, materials: list[int]) -> int | None:
        """The index of a glTF mesh, or None if empty. Those that differ only in materials share vertices."""
        if shape not in self._shapes:
            meshes, number, *size = shape
            model = place(np.zeros((1, 3)), mesh=number, size=size, material=PLACEHOLDERS)
            self._shapes[shape] = list(_parts(placed(model, meshes)))
        parts = self._shapes[shape]
        used = [_plain(materials[own >> PATTERN_SHIFT]) if own in PLACEHOLDERS else own for own, _ in parts]
        if parts and (shape, *used) not in self._meshes:
            rows = map(self._finishes.material, used)
            primitives = [part._replace(material=next(rows)) for _, part in parts]
            self._meshes[shape, *used] = self.gltf.mesh(name, primitives)
        return self._meshes.get((shape, *used))

    def _add_merged(self, label: Label, parts: list[tuple[Records, Triangles]]) -> Iterator[int]:
        grouped = [own._replace(instances=self._groups(label, of)[own.instances]) for of, own in parts]
        triangles = Triangles.join(grouped)
        if self.area and label != Label.BUILDING:
            triangles = clipped(triangles, self.area)
        order = np.argsort(triangles.instances, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(triangles.instances[order])) + 1):
            if not len(rows):
                continue
            own = triangles.take(rows)
            origin = own.corners[..., POSITION].mean(axis=(0, 1)).round() * (1, 0, 1)
            own.corners[..., POSITION] -= origin
            is_one = label == Label.BUILDING and not self.distance
            name = label.name.lower() + (f" {own.instances[0]}" if is_one else "")
            materials = self._finishes.material
            if primitives := [part._replace(material=materials(kind)) for kind, part in _parts(own)]:
                yield self.gltf.node(name, self.gltf.mesh(name, primitives), translation=origin)

    def _groups(self, label: Label, instances: Records) -> Indices:
        if label != Label.BUILDING:
            return np.zeros(len(instances), np.intp)
        if not self.distance:
            return instances["id"].astype(np.intp)
        return (instances["position"][:, ::2] // SQUARE).astype(np.intp) @ (1 << 32, 1)


def _plain(given: int) -> int:
    """A packed material, marked as blank if it is a facade's: a prop has no bays to put windows in."""
    return given | int(BLANK) if Pattern.BRICK <= given >> PATTERN_SHIFT <= Pattern.CLADDING else given


def _is_elastic(meshes: Meshes) -> Mask:
    has_offset = np.count_nonzero(meshes.vertices["offset"][:, :3], axis=1)
    indices = (base + meshes.indices[first : first + count] for first, count, base in meshes.table.tolist())
    return np.array([has_offset[own].any() for own in indices])


def _parts(triangles: Triangles) -> Iterator[Finished]:
    """A primitive for each material, without the triangles that have no area."""
    corners, materials, _ = triangles
    is_turf = (pattern_of(materials) == Pattern.LAND) & (_unit(corners[..., NORMAL])[..., 1] > GRASSY)
    in_table = pattern_of(materials) == Pattern.TABLE
    colours, first = np.where(is_turf, TURF, np.where(in_table, WHITE, materials & WHITE)), materials[:, 0]
    is_blank = (first & BLANK > 0) & is_facade(first)
    finishes = np.where(is_blank, first & ~FLAGS | BLANK, first) >> PATTERN_SHIFT
    finishes = np.where(pattern_of(first) <= Pattern.SECONDARY, pattern_of(first), finishes)
    finishes = np.where(in_table[:, 0], first, finishes << PATTERN_SHIFT | WHITE)
    edges = corners[:, 1:, POSITION] - corners[:, :1, POSITION]
    has_area = np.count_nonzero(np.cross(edges[:, 0], edges[:, 1]), axis=1) > 0
    for finish in np.unique(finishes[has_area]).tolist():
        own = has_area & (finishes == finish)
        floors = texture_floors(finish >> PATTERN_SHIFT)
        yield finish, _welded(corners[own].reshape(-1, UV.stop), colours[own].ravel(), floors)


def _welded(corners: Floats, colours: NDArray, floors: int) -> Primitive:
    uvs = corners[:, UV] * ((1, -1 / floors) if floors else 0)
    rows = np.column_stack([corners[:, POSITION], _unit(corners[:, NORMAL]), uvs, colours])
    rows = rows.astype(np.float32) + 0  # Adding zero turns -0 into 0, so that equal rows have equal bytes.
    keys = rows.view(f"V{rows[0].nbytes}").ravel()
    _, kept, faces = np.unique(keys, return_index=True, return_inverse=True)
    rows, colours = rows[kept], colours[kept]
    return Primitive(
        rows[:, POSITION],
        faces.reshape(-1, 3),
        rows[:, NORMAL],
        uvs=rows[:, UV] if floors else None,
        colours=linear(colours) if (colours != WHITE).any() else None,
    )


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), (0, 1, 0))
