"""Users' glTF models as meshes with levels of detail, in materials of a world's table."""

import math
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats, normalised
from vkcity.formats.models.asset import ModelAsset
from vkcity.model.builder import Part, make_vertices, squeeze, transform
from vkcity.model.colours import set_vertex_colours
from vkcity.model.imported_materials import base_colours, table_materials
from vkcity.model.instances import Level
from vkcity.model.material_table import MaterialTable
from vkcity.model.meshes import Meshes
from vkcity.model.simplifying import SimplifiedPart, detail_chain, shown_levels
from vkcity.util.files import FileVersion, file_version
from vkcity.util.srgb import srgb_bytes

KEPT_FILES = 8
THINNEST = 1e-3  # Of a model's longest side: the least thickness of its box.
BENDING = 0.35  # What a change of joint along an edge counts for, where black to white counts 1.
JOINT_TRAITS = 4


class ModelFile:
    """What every world that uses one file shares. Its vertices' materials are indices into `materials`."""

    def __init__(self, asset: ModelAsset) -> None:
        self.asset = asset
        mesh, self.materials = asset.mesh, table_materials(asset.materials)
        self.part = Part(
            make_vertices(mesh.positions, mesh.normals, mesh.materials, mesh.uvs), mesh.triangles
        )
        if mesh.colours.min() < 1:
            set_vertex_colours(self.part.vertices, mesh.colours)

    @cached_property
    def chain(self) -> list[SimplifiedPart]:
        return detail_chain(self.part, _traits(self.asset), partial(base_colours, self.materials))


class ImportedModel:
    """A model at rest, in its own metres. Its levels of detail are made when they are first needed."""

    def __init__(self, file: ModelFile, materials: MaterialTable, turn: ArrayLike | None = None) -> None:
        """`turn` is a 3 x 3 rotation of the model about its origin."""
        self.asset, self.file, self._turn = file.asset, file, turn
        self._packed = np.array([materials.add(each) for each in file.materials], np.uint32)
        self.part = self._own(file.part)
        self.size, self.base = bounding_box(self.part.vertices["position"])
        self._meshes: dict[int, Meshes] = {}

    @cached_property
    def chain(self) -> list[SimplifiedPart]:
        """From the whole model down to about a dozen triangles. `sources` are vertices of `asset.mesh`."""
        whole, *coarser = self.file.chain
        return [
            whole._replace(part=self.part),
            *(each._replace(part=self._own(each.part)) for each in coarser),
        ]

    def levels(self, scale: float = 1.0, until: float = math.inf, most: int | None = None) -> list[Level]:
        """For instances of `scale` times its `size`, that show up to `until` metres.

        The meshes are the same objects at every scale. `most` limits their number.
        """
        ends = shown_levels(self.chain, scale, until, most)
        for number in ends.keys() - self._meshes.keys():
            self._meshes[number] = self._fitted(self.chain[number])
        return [Level(self._meshes[number], end) for number, end in ends.items()]

    def frozen(self, meshes: Meshes, time: float) -> Meshes:
        """One of its levels as it is at a time in seconds, as a rigid mesh."""
        return meshes

    def _fitted(self, level: SimplifiedPart) -> Meshes:
        return Meshes.single(*squeeze(level.part, self.size, self.base))

    def _own(self, part: Part) -> Part:
        vertices = part.vertices.copy()
        vertices["material"] = self._packed[vertices["material"]]
        part = Part(vertices, part.triangles)
        return part if self._turn is None else transform(part, self._turn)


def load_model(path: Path | str, materials: MaterialTable) -> ImportedModel:
    """Adds the model's materials to the table."""
    return ImportedModel(model_file(path), materials)


def model_file(path: Path | str) -> ModelFile:
    """Read again only if it, or a file that it names, has changed."""
    path = Path(path).absolute()
    return _read(path, tuple(map(file_version, model_paths(path))))


def model_paths(path: Path) -> list[Path]:
    """A model's own file, and those that it names."""
    return [path, *_linked(path, file_version(path))]


def bounding_box(positions: NDArray) -> tuple[Floats, Floats]:
    """Its size, and the middle of its underside. A flat model gets some thickness."""
    low, high = np.array([(axis.min(), axis.max()) for axis in positions.T], np.float64).T
    return np.maximum(high - low, THINNEST * (high - low).max()), low + (high - low) * (0.5, 0, 0.5)


@lru_cache(KEPT_FILES)
def _read(path: Path, versions: tuple[FileVersion, ...]) -> ModelFile:
    from vkcity.formats.models.reader import read_model  # For start-up: most worlds import no model.

    return ModelFile(read_model(path))


@lru_cache(KEPT_FILES)
def _linked(path: Path, version: FileVersion) -> list[Path]:
    from vkcity.formats.models.files import named_files  # Likewise.

    return named_files(path)


def _traits(asset: ModelAsset) -> NDArray[np.float32] | None:
    """What simplifying must keep besides the shape: painted colours, and where a skin bends."""
    columns, colours, binding = [], asset.mesh.colours, asset.binding
    if np.ptp(colours, axis=0).any():
        columns.append(srgb_bytes(colours[:, :3]) / (255 * math.sqrt(3)))
    if binding and np.ptp(binding.joints[:, 0]):
        # Each bone is a random direction, so that a few numbers tell any two blends of bones apart.
        bones = normalised(np.random.default_rng(0).normal(size=(len(binding.nodes), JOINT_TRAITS)))
        columns.append(BENDING * np.einsum("vj,vjk->vk", binding.weights, bones[binding.joints]))
    return np.hstack(columns).astype(np.float32) if columns else None
