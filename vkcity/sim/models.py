"""What cars and people are drawn with: the built-in models, or the scene's own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records, Seeds
from vkcity.model.builder import PRIMARY, fit
from vkcity.model.imported import ImportedModel, load_model, model_file
from vkcity.model.instances import Batch, Level
from vkcity.model.material_table import MaterialTable
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.car_fitting import fit_car
from vkcity.sim.figures import figure_levels
from vkcity.sim.helicopters import helicopter_levels
from vkcity.sim.layouts import DETAIL_LEVELS
from vkcity.world.props import cars
from vkcity.world.props.models import boxes

CARS_UNTIL = (38.0, 110.0, 300.0, 900.0)
HEAD_LIGHT, TAIL_LIGHT = pack_material(Pattern.LAMP, 0xFFF4E0), pack_material(Pattern.SIGN, 0xD81008)


class AgentModels:
    """The model of each kind of agent. Each is made, or read from its file, when first needed."""

    def __init__(self, settings: TrafficSettings, materials: MaterialTable) -> None:
        self._settings, self.materials, self.of = settings, materials, cache(self._make)

    def _make(self, kind: str) -> AgentModel:
        if kind == "helicopter":
            return AgentModel(helicopter_levels())
        if kind == "car":
            return AgentModel(car_levels(self._settings.car_model, self.materials))
        if not self._settings.person_model:
            return AgentModel(figure_levels())
        from vkcity.sim.people.model import person_model  # For start-up.

        return person_model(
            load_model(self._settings.person_model, self.materials), self._settings.person_model
        )


def car_levels(model: str | None, materials: MaterialTable) -> list[Level]:
    """The parked cars' bodies, with their lamps lit at night, or a model in place of each."""
    near, *farther = (level.meshes for level in _at_origin(np.ones(1, np.uint32)).levels)
    if model:
        turn, scale, _ = fit_car(file := model_file(model))
        own = ImportedModel(file, materials, turn).levels(scale, CARS_UNTIL[-1], DETAIL_LEVELS)
        return [Level(_repeated(meshes, len(near.table)), until) for meshes, until in own]
    vertices = near.vertices.copy()
    for unlit, lit in ((cars.HEADLAMP, HEAD_LIGHT), (cars.TAIL_LAMP, TAIL_LIGHT)):
        vertices["material"][vertices["material"] == unlit] = lit
    speck = fit([boxes(((-0.5, 0, -0.42), (0.5, 0.8, 0.42), PRIMARY))])
    meshes = [replace(near, vertices=vertices), *farther, _repeated(speck, len(near.table))]
    return list(map(Level, meshes, CARS_UNTIL))


def car_instances(ids: Seeds, model: str | None) -> Records:
    instances = _at_origin(ids).instances
    if model:
        instances["size"] = fit_car(model_file(model)).size
        instances["mesh"] = cars.BodyStyle.SALOON  # So that none is a van.
    return instances


def _at_origin(ids: Seeds) -> Batch:
    return cars.cars(np.zeros(len(ids), complex), np.ones(len(ids), complex), 0, ids)


def as_one_level(own: Sequence[Level]) -> tuple[Level, NDArray[np.float32]]:
    """For `agents/placing.glsl`: DETAIL_LEVELS meshes in a row for each variant, and where each ends."""
    levels = [*own, *[own[-1]] * DETAIL_LEVELS][:DETAIL_LEVELS]
    joined, variants = Meshes.join([level.meshes for level in own]), len(levels[0].meshes.table)
    rows = np.minimum(np.arange(DETAIL_LEVELS), len(own) - 1) * variants + np.arange(variants)[:, None]
    whole = Level(replace(joined, table=joined.table[rows.ravel()]), levels[-1].until)
    return whole, np.array([level.until for level in levels], np.float32)


def _repeated(single: Meshes, variants: int) -> Meshes:
    return replace(single, table=np.tile(single.table, variants))
