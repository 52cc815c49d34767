"""Instances as glTF nodes. Props share their meshes; walls and ground, which all differ, are merged."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.export.finishes import CLEAR_GLASS, GltfMaterials
from vkcity.export.restyling import restyle
from vkcity.export.triangles import BLANK, POSITION, THINNEST, Area, Triangles, clipped, placed, with_holes
from vkcity.export.welding import WeldedPiece, joined, welded
from vkcity.formats.gltf import Gltf, Primitive
from vkcity.model.colours import WHITE
from vkcity.model.instances import Batch, Layer, meshes_at, place
from vkcity.model.material_table import MaterialTable
from vkcity.model.materials import PATTERN_SHIFT, Label, Pattern, pack_material, without_markings
from vkcity.model.meshes import Meshes
from vkcity.util.threads import cores
from vkcity.world.objects.objects import UserObjects

PROPS = (Label.VEGETATION, Label.CAR, Label.STREET_FURNITURE, Label.FURNITURE, Label.DOOR)
SHOWN = Layer.SOLID | Layer.PIERCED | Layer.GLASS
PLACEHOLDERS = pack_material((Pattern.PRIMARY, Pattern.SECONDARY), WHITE)
SQUARE = 250.0  # Metres. Buildings that are not kept apart are merged in squares of this side.
ROUND_TRIANGLES = 1 << 14  # So many are placed and welded at once: their arrays then stay in the cache.
MOST_THREADS = 4
MILLIMETRES = 3  # Decimals.

Finished = tuple[int, Primitive]  # A packed material, which is white if it is a pattern, and its primitive.


@dataclass
class GltfAssembly:
    gltf: Gltf
    table: MaterialTable
    distance: float = 0.0  # Metres. Instances get the level of detail that is drawn at this distance.
    area: Area | None = None  # What the ground is cut to.
    apart: bool = True  # Each building has a node of its own.
    feature: Callable[[int], dict[str, Any] | None] | None = None  # What a map says of a building, by its id.
    names: dict[int, str] = field(default_factory=dict)  # Of props, by their ids.
    _shapes: dict[tuple, list[Finished]] = field(default_factory=dict)
    _meshes: dict[tuple, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._finishes = GltfMaterials(self.gltf, self.table)

    def add(self, batches: list[Batch]) -> list[int]:
        """Add the batches to the file. Returns the indices of their nodes."""
        nodes: list[int] = []
        merged: dict[Label, list[tuple[Records, Meshes]]] = {}
        for instances, meshes in self._shown(batches):
            for label in map(Label, np.unique(instances["label"]).tolist()):
                own = instances.compress(instances["label"] == label)
                if label in PROPS:
                    nodes += self._add_props(label, own, meshes)
                else:
                    merged.setdefault(label, []).append((own, meshes))
        for label, parts in merged.items():
            nodes += self._add_merged(label, parts)
        return nodes

    def add_objects(self, objects: UserObjects, chosen: Callable[[Records], Mask] | None = None) -> list[int]:
        """Add a node for each of the user's objects, or of those chosen. Copies share their mesh."""
        nodes, frozen = [], cache(lambda model, meshes: model.frozen(meshes, objects.time))
        for group in objects.snapshot().groups():
            model = group.series.model
            meshes, own_size = frozen(model, meshes_at(group.batch, self.distance)), model.size.tolist()
            kept = np.flatnonzero(chosen(group.instances)) if chosen else range(group.count)
            members = list(group.members.values())
            for row in kept:
                one, position = members[row], group.instances["position"][row]
                mesh = self._mesh(group.series.file.name, (meshes, 0, *own_size), [0, 0])
                place = {"translation": position, "rotation": one.rotation, "scale": one.scale}
                name, extras = f"{one.name or 'object'} {one.id}", {"category": one.settings.category}
                nodes.append(self.gltf.node(name, mesh, **place, extras=extras))
        return nodes

    def _shown(self, batches: list[Batch]) -> Iterator[tuple[Records, Meshes]]:
        for batch in batches:
            meshes = meshes_at(batch, self.distance)
            if not (meshes and batch.layers & SHOWN and len(batch.instances)):
                continue
            instances = batch.instances.compress(meshes.table["index_count"][batch.instances["mesh"]] > 0)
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
        usual_name, known = label.name.lower(), dict[tuple, int | None]()
        for id_, number, materials, size, scale, at, rotation in rows:
            name = self.names.get(id_, usual_name)
            if (key := (number, *size, *materials)) not in known:
                known[key] = self._mesh(name, (meshes, number, *size), materials)
            mesh = known[key]
            yield self.gltf.node(f"{name} {id_}", mesh, translation=at, rotation=rotation, scale=scale)

    def _mesh(self, name: str, shape: tuple, materials: list[int]) -> int | None:
        """The index of a glTF mesh, or None if empty. Those that differ only in materials share vertices."""
        if shape not in self._shapes:
            meshes, number, *size = shape
            model = place(np.zeros((1, 3)), mesh=number, size=size, material=PLACEHOLDERS)
            self._shapes[shape] = [(piece.finish, joined([piece])) for piece in welded(placed(model, meshes))]
        parts = self._shapes[shape]
        used = [_plain(materials[own >> PATTERN_SHIFT]) if own in PLACEHOLDERS else own for own, _ in parts]
        if parts and (shape, *used) not in self._meshes:
            rows = map(self._finishes.material, used)
            primitives = [part._replace(material=next(rows)) for _, part in parts]
            self._meshes[shape, *used] = self.gltf.mesh(name, primitives)
        return self._meshes.get((shape, *used))

    def _add_merged(self, label: Label, parts: list[tuple[Records, Meshes]]) -> Iterator[int]:
        instances = np.concatenate([own for own, _ in parts])
        part_of = np.repeat(np.arange(len(parts)), [len(own) for own, _ in parts])
        counts = np.concatenate([meshes.table["index_count"][own["mesh"]] // 3 for own, meshes in parts])
        names, groups = np.unique(self._groups(label, instances), return_inverse=True)
        area = None if label == Label.BUILDING else self.area
        origins = _origins(instances["position"], groups, area)

        def weld(chosen: Indices) -> list[WeldedPiece]:
            loose = []
            for part in np.unique(part_of[chosen]).tolist():
                own = chosen[part_of[chosen] == part]
                triangles = placed(instances.take(own), parts[part][1])
                loose.append(triangles._replace(instances=groups[own][triangles.instances]))
            triangles = clipped(Triangles.join(loose), area) if area else Triangles.join(loose)
            triangles.corners[..., POSITION] -= origins[triangles.instances, None]
            if self.table.restyled:
                restyle(triangles, self.table)
            return list(welded(triangles, [*self.table.facades]))

        order = np.argsort(groups, kind="stable")
        rounds = np.split(order, np.flatnonzero(np.diff(np.cumsum(counts[order]) // ROUND_TRIANGLES)) + 1)
        members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
        with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as threads:
            pieces = sorted(chain(*threads.map(weld, rounds)), key=attrgetter("group", "finish"))
        for group, own in groupby(pieces, attrgetter("group")):
            is_one = label == Label.BUILDING and self.apart
            name = label.name.lower() + (f" {names[group]}" if is_one else "")
            primitives = [
                joined(list(same))._replace(material=self._finishes.material(finish))
                for finish, same in groupby(own, attrgetter("finish"))
            ]
            extras = self._extras(instances["id"][members[group]]) if label == Label.BUILDING else None
            yield self.gltf.node(
                name, self.gltf.mesh(name, primitives), translation=origins[group], extras=extras
            )

    def _extras(self, buildings: Indices) -> dict[str, Any] | None:
        """A mapped building's `id` and `properties`, or a list of them as `features` for a merged node."""
        if not self.feature:
            return None
        features = [self.feature(each) for each in np.unique(buildings).tolist()]
        return features[0] if self.apart else {"features": features}

    def _groups(self, label: Label, instances: Records) -> Indices:
        if label != Label.BUILDING:
            return np.zeros(len(instances), np.intp)
        if self.apart:
            return instances["id"].astype(np.intp)
        return (instances["position"][:, ::2] // SQUARE).astype(np.intp) @ (1 << 32, 1)


def _origins(positions: Floats, groups: Indices, area: Area | None) -> Floats:
    """A point on the ground amid each group, in whole metres, so that its vertices lose little to float32."""
    middles = (
        np.column_stack([np.bincount(groups, axis) for axis in positions.T[::2]])
        / np.bincount(groups)[:, None]
    )
    return np.insert((middles.clip(area[:2], area[2:]) if area else middles).round(), 1, 0, axis=1)


def _plain(given: int) -> int:
    """A packed material, marked as blank if it is a facade's: a prop has no bays to put windows in."""
    given = int(without_markings(given))
    return given | int(BLANK) if Pattern.BRICK <= given >> PATTERN_SHIFT <= Pattern.CLADDING else given


def _is_elastic(meshes: Meshes) -> Mask:
    has_offset = np.count_nonzero(meshes.vertices["offset"][:, :3], axis=1)
    indices = (base + meshes.indices[first : first + count] for first, count, base in meshes.table.tolist())
    return np.array([has_offset[own].any() for own in indices])
