"""The models that a world's objects show, and the series that their copies are drawn in."""

import math
import operator
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vkcity.errors import InputError
from vkcity.model.animated import AnimatedModel, find_animation
from vkcity.model.imported import ImportedModel, load_model, model_paths
from vkcity.model.instances import Layer, Level
from vkcity.model.material_table import MaterialTable
from vkcity.util.files import FileVersion, file_version

LARGEST_SIDE = 100_000.0  # Metres.
# From this width, height and depth in metres, an object hides others and darkens streets as a building does.
BUILDING_SIZE = (8.0, 4.0, 8.0)
SCALES_AN_OCTAVE = 2  # Objects whose scales are so close share their levels of detail.


class ModelVersion(NamedTuple):
    """One reading of a model's file. It sorts by name first, so that a copy in another folder sorts alike."""

    name: str
    path: str
    number: int  # Later readings have higher numbers.


@dataclass(frozen=True, eq=False)
class Series:
    """What the objects of one batch share: a model, and about one scale, which sets its levels of detail."""

    order: tuple  # Series are drawn in this order. No two have the same.
    file: ModelVersion
    model: ImportedModel  # An `AnimatedModel`, if they play an animation.
    scale: float  # At least that of any of its objects.
    layers: Layer

    @cached_property
    def levels(self) -> list[Level]:
        """Distances count from an object's middle, so each level lasts longer by the object's radius."""
        radius = self.scale * float(np.linalg.norm(self.model.size)) / 2
        return [Level(meshes, until + radius) for meshes, until in self.model.levels(self.scale)]


class ModelLibrary:
    def __init__(self, materials: MaterialTable) -> None:
        self._materials = materials
        # For each path: its latest reading, and the versions that it and the files that it names then had.
        self._latest: dict[str, tuple[ModelVersion, dict[Path, FileVersion]]] = {}
        self._models: dict[ModelVersion, ImportedModel] = {}
        self._animated: dict[tuple[ModelVersion, int], AnimatedModel] = {}
        self._series: dict[tuple, Series] = {}

    def read(self, given: str) -> ModelVersion:
        """A model is read again only if one of its files has been saved. They may be deleted once read."""
        path = os.path.abspath(os.path.expanduser(given))  # noqa: PTH100, PTH111 (Path takes most of an add.)
        if path in self._latest:
            file, versions = self._latest[path]
            if all(file_version(each) in (version, None) for each, version in versions.items()):
                return file
        if not file_version(path):
            raise InputError(f"There is no model file {path}.")
        file = ModelVersion(Path(path).name, path, len(self._models))
        self._models[file] = load_model(path, self._materials)
        self._latest[path] = file, {each: file_version(each) for each in model_paths(Path(path))}
        return file

    def series_for(self, file: ModelVersion, animation: str | int | None, scale: tuple[float, ...]) -> Series:
        number, model = -1, self._models[file]
        if animation is not None:
            number = find_animation(model.asset, animation, file.name)
            if (key := (file, number)) not in self._animated:
                self._animated[key] = AnimatedModel(model.file, self._materials, number)
            model = self._animated[key]
        size = list(map(operator.mul, model.size.tolist(), scale))
        if max(size) > LARGEST_SIDE:
            raise InputError(
                f"{file.name} would be {max(size):,.0f} m across, and the limit is {LARGEST_SIDE:,.0f} m. "
                "glTF is in metres: a model in millimetres needs scale = 0.001."
            )
        step = math.ceil(SCALES_AN_OCTAVE * math.log2(max(scale)))
        is_large = animation is None and all(map(operator.ge, size, BUILDING_SIZE))
        if (order := (file, number, step, is_large)) not in self._series:
            layers = Layer.SOLID | Layer.CASTER | (Layer.OCCLUDER if is_large else Layer(0))
            self._series[order] = Series(order, file, model, 2 ** (step / SCALES_AN_OCTAVE), layers)
        return self._series[order]
